//! `guard install` and `guard uninstall`.

use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::{LOADLINT, Run, Sandbox};

const SETTINGS: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";
const USER: &str = "../home/.claude/settings.json";

fn parsed(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(sandbox.read(path).trim_start_matches('\u{feff}')).unwrap()
}

#[test]
fn each_settings_file_gets_the_same_portable_entries() {
    let ours = json!([{ "type": "command", "command": "loadlint guard" }]);
    let expected = json!({ "hooks": {
        "SessionStart": [{ "hooks": ours }],
        "InstructionsLoaded": [{ "hooks": ours }],
        "PreToolUse": [{ "matcher": "Write", "hooks": ours }, { "matcher": "Bash", "hooks": ours }],
        "PostToolUse": [{ "matcher": "Read|Write|Edit", "hooks": ours }, { "matcher": "Bash", "hooks": ours }],
    }});
    let sandbox = Sandbox::new(&[("sub/a.ts", "")]);
    for (flags, path) in [
        (&[][..], SETTINGS),
        (&["--local"], ".claude/settings.local.json"),
        (&["--user"], "../home/.claude/settings.json"),
    ] {
        sandbox.run_in("sub", &[&["guard", "uninstall"], flags].concat()).exits(0).says("is not in");
        assert!(!sandbox.root.join(path).exists());
        sandbox.run_in("sub", &[&["guard", "install"], flags].concat()).exits(0).says("Installed");
        assert_eq!(sandbox.read(path), format!("{expected:#}\n"));
    }
}

#[test]
fn every_other_byte_stays() {
    for original in [
        "{}\n",
        "",
        "{ }",
        r#"{"hooks": {
}}"#,
        r#"{"hooks": {"PreToolUse": [ ], "Stop": [], "SessionStart": []}}"#,
        r#"{"z":1e3,"a":123456789012345678901234567890,"s":"\u00e9 }, \"hooks\":"}"#,
        "\u{feff}{\r\n\t\"model\": \"opus\",\r\n\t\"env\": {}\r\n}\r\n",
        r#"{"hooks": 1, "hooks": {"PreToolUse": [{"matcher": "Write", "hooks": [{"type": "command", "command": "loadlint guard | tee x"}]}]}, "b": []}"#,
    ] {
        let sandbox = Sandbox::new(&[(SETTINGS, original)]);
        sandbox.run(&["guard", "install"]).exits(0).says("Installed");
        let installed = sandbox.read(SETTINGS);
        assert_eq!(
            parsed(&sandbox, SETTINGS)["hooks"].as_object().unwrap().keys().filter(|key| *key != "Stop").count(),
            4
        );
        assert_eq!(installed.matches("\r\n").count() == installed.matches('\n').count(), original.contains('\r'));
        sandbox.run(&["guard", "install"]).exits(0).says("already");
        assert_eq!(sandbox.read(SETTINGS), installed);
        for outcome in ["Removed", "is not in"] {
            sandbox.run(&["guard", "uninstall"]).exits(0).says(outcome);
            assert_eq!(sandbox.read(SETTINGS), original);
        }
    }
}

#[test]
fn a_handler_beside_ours_stays() {
    let settings = |handlers: Value| json!({ "hooks": { "PreToolUse": [{ "matcher": "Write", "hooks": handlers }] } });
    let (ours, theirs) = (
        json!({ "type": "command", "command": "/opt/bin/loadlint guard" }),
        json!({ "type": "command", "command": "echo loadlint guard" }),
    );
    let sandbox = Sandbox::new(&[(SETTINGS, &settings(json!([ours, theirs])).to_string())]);
    sandbox.run(&["guard", "install"]).exits(0);
    assert_eq!(parsed(&sandbox, SETTINGS)["hooks"]["PreToolUse"].as_array().unwrap().len(), 2);
    sandbox.run(&["guard", "uninstall"]).exits(0);
    assert_eq!(parsed(&sandbox, SETTINGS), settings(json!([theirs])));
}

#[test]
fn a_file_that_is_not_understood_is_left_alone() {
    for (command, content, cause) in [
        ("install", "{\"a\": 1,}", "not valid JSON"),
        ("uninstall", "{ // note\n}", "not valid JSON"),
        ("install", "[]", "not a JSON object"),
        ("install", r#"{"hooks": []}"#, "`hooks` is not an object"),
        ("install", r#"{"hooks": {"PostToolUse": {}}}"#, "`hooks.PostToolUse` is not an array"),
    ] {
        let sandbox = Sandbox::new(&[(SETTINGS, content)]);
        sandbox.run(&["guard", command]).exits(2).says("settings.json").says(cause);
        assert_eq!(sandbox.read(SETTINGS), content);
    }
}

#[cfg(unix)]
#[test]
fn linked_settings_stay_linked() {
    let sandbox = Sandbox::new(&[("../home/dotfiles.json", "{}")]);
    sandbox.link("../home/.claude/settings.json", "../dotfiles.json");
    sandbox.run(&["guard", "install", "--user"]).exits(0);
    assert!(sandbox.read("../home/dotfiles.json").contains("loadlint guard"));
    sandbox.run(&["guard", "uninstall", "--user"]).exits(0);
    assert_eq!(sandbox.read("../home/.claude/settings.json"), "{}");
}

#[test]
fn a_node_project_runs_its_own_copy() {
    for (folder, written) in [(".", "node_modules/.bin"), ("Jo's web", r"'Jo'\''s web/node_modules/.bin'")] {
        let sandbox = Sandbox::new(&[]);
        sandbox.run(&["guard", "install"]).exits(0);
        let before = sandbox.read(SETTINGS);
        sandbox.write(format!("{folder}/node_modules/.bin/loadlint"), "");
        sandbox.run_in(folder, &["guard", "install"]).exits(0).says("Updated");
        let command = json!(format!("\"$CLAUDE_PROJECT_DIR\"/{written}/loadlint guard")).to_string();
        assert_eq!(sandbox.read(SETTINGS), before.replace("\"loadlint guard\"", &command));
        sandbox.run_in(folder, &["guard", "install"]).exits(0).says("already in");
        sandbox.run(&["guard", "uninstall"]).exits(0);
        assert!(!sandbox.root.join(SETTINGS).exists());

        sandbox.run_in(folder, &["guard", "install", "--user"]).exits(0);
        assert_eq!(sandbox.read(USER), before);
    }
}

#[test]
fn install_says_when_the_hook_could_not_run() {
    let sandbox = Sandbox::new(&[]);
    let install =
        |path: &Path| Run::of(sandbox.command(LOADLINT).env("PATH", path).args(["guard", "install"])).exits(0);
    install(&sandbox.home).says("`loadlint` is not on PATH");
    assert_eq!(install(Path::new(LOADLINT).parent().unwrap()).stderr, "");
}

#[test]
fn install_fails_where_the_client_would_not_run_the_hook() {
    let (off, on) = (r#"{"disableAllHooks":true}"#, r#"{"disableAllHooks":false}"#);
    let void = r#"{"disableAllHooks":true,"cleanupPeriodDays":"30"}"#;
    for (files, cause) in [
        (&[(SETTINGS, void)][..], Some("`cleanupPeriodDays`")),
        (&[(SETTINGS, off), (USER, on)], Some("`disableAllHooks`")),
        (&[(LOCAL, off)], Some("settings.local.json")),
        (&[(USER, off)], Some("`disableAllHooks`")),
        (&[(USER, off), (SETTINGS, on)], Some("`disableAllHooks`")),
        (&[(USER, off), (LOCAL, on)], None),
        (&[(SETTINGS, off), (LOCAL, on)], None),
        (&[(LOCAL, void)], None),
        (&[(SETTINGS, r#"{"allowManagedHooksOnly":true}"#)], None),
    ] {
        let sandbox = Sandbox::new(files);
        let settings = || std::fs::read(sandbox.root.join(SETTINGS)).ok();
        let (before, run) = (settings(), sandbox.run(&["guard", "install"]));
        match cause {
            Some(cause) => run.exits(2).says(cause),
            None => run.exits(0).says("Installed"),
        };
        assert_eq!(settings() == before, cause.is_some());
    }
    Sandbox::new(&[(SETTINGS, off)]).run(&["guard", "install", "--user"]).exits(0).says("`disableAllHooks`");
    Sandbox::new(&[(USER, off)]).run(&["guard", "install", "--user"]).exits(2).says("`disableAllHooks`");
}

#[test]
fn uninstall_leaves_nothing_that_install_made_and_names_the_other_places() {
    let sandbox = Sandbox::new(&[]);
    let folder = sandbox.root.join(".claude");
    for had_folder in [false, true] {
        sandbox.run(&["guard", "install", "--local"]).exits(0);
        sandbox.run(&["guard", "uninstall"]).exits(0).says("still in .claude/settings.local.json").says("--local");
        assert!(!sandbox.run(&["guard", "uninstall", "--local"]).exits(0).stdout.contains("still"));
        assert_eq!((folder.exists(), sandbox.root.join(LOCAL).exists()), (had_folder, false));
        std::fs::create_dir_all(&folder).unwrap();
    }
}

#[test]
fn the_entries_of_the_first_release_are_updated_and_removed() {
    let ours = json!([{ "type": "command", "command": "loadlint guard" }]);
    let released = json!({ "hooks": {
        "SessionStart": [{ "hooks": ours }],
        "InstructionsLoaded": [{ "hooks": ours }],
        "PreToolUse": [{ "matcher": "Write", "hooks": ours }],
        "PostToolUse": [{ "matcher": "Read|Write|Edit", "hooks": ours }],
    }});
    let released = format!("{released:#}\n");
    let sandbox = Sandbox::new(&[(SETTINGS, &released), (LOCAL, &released)]);
    sandbox.run(&["guard", "install"]).exits(0).says("Updated");
    sandbox.run(&["guard", "install", "--user"]).exits(0);
    assert_eq!(sandbox.read(SETTINGS), sandbox.read(USER));
    sandbox.run(&["guard", "uninstall"]).exits(0);
    sandbox.run(&["guard", "uninstall", "--local"]).exits(0).says("uninstall --user");
    assert!(!sandbox.root.join(".claude").exists());
}
