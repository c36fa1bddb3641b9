//! The record on disk, and input that is wrong.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::hook::{Hook, lines};
use crate::sandbox::Sandbox;

const FILE: &str = "CLAUDE.md";

fn logs(sandbox: &Sandbox) -> Vec<PathBuf> {
    fs::read_dir(sandbox.home.join("cache/loadlint/guard")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn state_is_private_and_holds_no_text_whatever_the_ids() {
    let sandbox = Sandbox::new(&[(FILE, "A secret.\n")]);
    for id in ["../../../escape", "/", "a\0b", &"long".repeat(200)] {
        let hook = Hook::new(&sandbox).with("session_id", id).with("agent_id", id);
        hook.read_all(FILE);
        hook.allows(FILE);
    }
    assert_eq!(fs::read_dir(&sandbox.home).unwrap().count(), 1);
    for log in logs(&sandbox) {
        let text = fs::read_to_string(&log).unwrap();
        assert!(!text.contains("secret") && !text.contains(FILE), "{text}");
        #[cfg(unix)]
        for path in log.ancestors().take(2) {
            assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0);
        }
    }
}

#[test]
fn parallel_hooks_lose_nothing() {
    let sandbox = Sandbox::new(&[(FILE, &lines(24))]);
    let hook = &Hook::new(&sandbox);
    std::thread::scope(|scope| (1..=24).for_each(|line| drop(scope.spawn(move || hook.read(FILE, line, 1)))));
    hook.allows(FILE);
}

#[test]
fn damage_counts_as_unseen_and_heals() {
    let sandbox = Sandbox::new(&[(FILE, &lines(8))]);
    let hook = Hook::new(&sandbox);
    hook.read(FILE, 1, 2);
    let log = &logs(&sandbox)[0];
    let intact = fs::read_to_string(log).unwrap();
    let widened = intact.replace("[1,3]", "[1,9]");
    assert_ne!(widened, intact);
    for damaged in [widened.as_bytes(), &intact.as_bytes()[..intact.len() - 3], b"\xff\0{"] {
        fs::write(log, damaged).unwrap();
        hook.misses(FILE, "lines 1-8");
        hook.read_all(FILE);
        hook.allows(FILE);
    }
}

#[test]
fn without_a_place_for_state_the_advice_is_to_edit() {
    let sandbox = Sandbox::new(&[(FILE, "a"), ("a.ts", "a"), ("../home/cache", "not a folder")]);
    let hook = Hook::new(&sandbox);
    assert!(hook.refusal(FILE).unwrap().contains("cannot be kept.\nUse Edit"));
    assert_eq!(hook.send_bytes(hook.write_event("a.ts").as_bytes()).exits(1).says("cache").stdout, "");
}

#[test]
fn old_logs_are_pruned() {
    let sandbox = Sandbox::new(&[(FILE, "a")]);
    let [old, recent, new] = ["old", "recent", "new"].map(|id| Hook::new(&sandbox).with("session_id", id));
    old.read_all(FILE);
    let month_ago = SystemTime::now() - Duration::from_secs(30 * 24 * 60 * 60);
    fs::File::options().write(true).open(&logs(&sandbox)[0]).unwrap().set_modified(month_ago).unwrap();
    recent.read_all(FILE);
    new.start("startup");
    assert_eq!(logs(&sandbox).len(), 1);
    recent.allows(FILE);
}

#[test]
fn a_malformed_event_is_reported_and_blocks_nothing() {
    let sandbox = Sandbox::new(&[]);
    let hook = Hook::new(&sandbox);
    for (input, cause) in [
        ("", "is not JSON"),
        (&"[".repeat(100_000), "is not JSON"),
        ("[]", "has no `hook_event_name`"),
        (r#"{"hook_event_name": "SessionStart"}"#, "has no `session_id`"),
        (r#"{"hook_event_name": "PreToolUse", "tool_name": "Write"}"#, "has no `tool_input.file_path`"),
    ] {
        assert_eq!(hook.send_bytes(input.as_bytes()).exits(1).says(cause).stdout, "");
    }
    hook.tell("AnEventOfTheFuture", serde_json::json!({}));
}

#[test]
fn an_oddity_in_an_event_does_not_switch_the_guard_off() {
    let sandbox = Sandbox::new(&[(FILE, "a")]);
    let hook = Hook::new(&sandbox);
    hook.with("model", serde_json::json!({ "id": 1 })).with("context_window", "wide").misses(FILE, "line 1");
    hook.send_bytes(hook.write_event(FILE).replace("\"new\"", r#""half \ud83d""#).as_bytes()).exits(0).says("deny");
}

#[test]
fn a_broken_config_is_reported_and_instructions_stay_guarded() {
    let sandbox =
        Sandbox::new(&[("loadlint.toml", "[gaurd]"), ("x/CLAUDE.md", "@../a.md"), ("a.md", "a"), ("b.md", "b")]);
    let hook = Hook::new(&sandbox);
    let attempt = |path| hook.send_bytes(hook.write_event(path).as_bytes());
    let refusal = attempt("a.md").exits(0).json();
    assert_eq!(refusal["hookSpecificOutput"]["permissionDecision"], "deny");
    assert!(refusal["systemMessage"].as_str().unwrap().contains("loadlint.toml: unknown key `gaurd`"));
    assert_eq!(attempt("b.md").exits(1).says("unknown key `gaurd`").stdout, "");
    hook.read_all("a.md");
}
