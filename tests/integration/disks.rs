//! Disks that ignore letter case or Unicode form. Every test here gives the same result on any disk.

use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::{LOADLINT, Run, Sandbox, prose, scoped, text};
use crate::support::case::{self, Case};
use crate::support::load::{Load, Status, difference_in_order};
use crate::support::scratch::Scratch;
use crate::support::{disk, loadlint::ask};

const ON_MACOS_AND_WINDOWS: &str = "this holds on macOS and Windows";
const COMPOSED: &str = "caf\u{e9}.md";
const DECOMPOSED: &str = "cafe\u{301}.md";

/// What the real client loaded on a disk that ignores case.
fn recorded_cases() -> Vec<Case> {
    case::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/any-case.jsonl")).unwrap()
}

#[test]
fn report_is_never_more_hopeful_than_a_disk_that_ignores_case() {
    // That case is a limit which docs/platforms.md states.
    for case in recorded_cases().into_iter().filter(|case| case.name != "any-case/exclude-by-name-on-disk") {
        let scratch = Scratch::new(&case).unwrap();
        let mut command = scratch.command(LOADLINT);
        let report = Run::of(command.args(["report", "--format", "json"])).json();
        for load in case.recorded_loads().unwrap() {
            let mut files = report["files"].as_array().unwrap().iter();
            let file = files.find(|file| text(&file["path"]).to_lowercase() == load.path.to_lowercase());
            let status = &file.unwrap_or_else(|| panic!("{}: {}", case.name, load.path))["profiles"]["200k"]["status"];
            assert_eq!(status, if load.status == Status::Prefix { "prefix" } else { "whole" }, "{}", case.name);
        }
    }
}

#[test]
fn context_follows_the_disk_that_it_is_on() {
    if !disk::ignores_case() {
        let sandbox = Sandbox::new(&[("claude.md", "a"), (".claude/Rules/a.md", "b")]);
        return assert_eq!(sandbox.json(&["context"])["files"], json!([]));
    }
    for case in recorded_cases() {
        let scratch = Scratch::new(&case).unwrap();
        let touches = case.touch.iter().flat_map(|path| ["--touch", path]);
        let args: Vec<&str> = ["context", "--model", &case.model].into_iter().chain(touches).collect();
        let context: Value = ask(&case, &scratch, &args).unwrap();
        let load = |file: &Value| {
            let (when, status) = serde_json::from_value(json!([file["when"], file["status"]])).unwrap();
            Load::new(text(&file["path"]).into(), when, status, text(&file["text"]))
        };
        let predicted: Vec<Load> = context["files"].as_array().unwrap().iter().map(load).collect();
        let recorded = case.recorded_loads().unwrap();
        let difference = difference_in_order(case.ordered, ("recorded", recorded), ("loadlint", &predicted));
        assert_eq!(difference, None, "{}", case.name);
    }
}

#[test]
fn a_file_in_other_letter_case_is_held_to_the_size_rules() {
    let rule = scoped("sub", &prose(50_000));
    let sandbox = Sandbox::new(&[("sub/Claude.md", &prose(50_000)), (".claude/Rules/a.md", &rule)]);
    sandbox.run(&["check"]).exits(1).says("which take sub/Claude.md for sub/CLAUDE.md").says("misses this on Linux");
    assert_eq!(
        rules_and_paths(&sandbox, &[]),
        [
            "error prefix-only .claude/Rules/a.md",
            "error prefix-only sub/Claude.md",
            "warning unloaded-file .claude/Rules",
            "warning unloaded-file sub/Claude.md"
        ]
    );
}

#[test]
fn an_import_in_other_letter_case_fails_on_linux_and_is_cut_elsewhere() {
    let sandbox = Sandbox::new(&[("sub/CLAUDE.md", "@Docs/Guide.md\n"), ("sub/docs/guide.md", &prose(50_000))]);
    assert_eq!(
        rules_and_paths(&sandbox, &[]),
        ["error inert-import sub/CLAUDE.md", "error prefix-only sub/docs/guide.md"]
    );
    sandbox.run(&["check"]).says("fails on Linux").says(ON_MACOS_AND_WINDOWS);

    sandbox.write("sub/docs/guide.md", "short");
    sandbox.run(&["check", "--fix"]);
    assert_eq!(sandbox.read("sub/CLAUDE.md"), "@docs/guide.md\n");
}

#[test]
fn an_import_in_the_other_unicode_form_works_on_macos_alone() {
    for (written, stored) in [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)] {
        let sandbox = Sandbox::new(&[("sub/CLAUDE.md", &format!("@{written}\n"))]);
        sandbox.write(format!("sub/{stored}"), prose(50_000));
        // Enough names for the folder to be indexed.
        (0..70).for_each(|number| sandbox.write(format!("sub/{number}"), ""));
        sandbox.run(&["check"]).exits(1).says("only the start of this file").says("this holds on macOS, which finds");
    }
    let sandbox = Sandbox::new(&[("CLAUDE.md", &format!("@{COMPOSED}\n")), (DECOMPOSED, "a")]);
    sandbox.run(&["check"]).exits(1).says("the import works on macOS, and not on Linux or Windows");
}

#[test]
fn a_secret_that_only_some_disks_find_is_still_a_leak() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "@Config/prod/.env\n"), ("config/prod/.env", "KEY=1")]);
    assert!(rules_and_paths(&sandbox, &[]).contains(&"error secret-import CLAUDE.md".into()));
}

#[test]
fn what_only_linux_loads_keeps_its_findings() {
    let sandbox = Sandbox::new(&[("claude.md", "a"), ("AGENTS.md", "@missing.md\n")]);
    assert!(rules_and_paths(&sandbox, &["--profile", "200k"]).contains(&"error broken-import AGENTS.md".into()));
}

#[test]
fn a_page_about_an_agent_blocks_no_commit() {
    let page = format!("@missing.md\n\n{}", prose(50_000));
    let sandbox = Sandbox::new(&[("CLAUDE.md", "a"), ("docs/claude.md", &page), ("docs/agents.md", "About agents")]);
    assert_eq!(rules_and_paths(&sandbox, &[]), ["note prefix-only docs/claude.md"]);
    sandbox.run(&["check"]).says("on 200k, 1m and 1m-4.6.");
}

#[test]
fn two_spellings_of_a_folder_are_one_folder_on_some_disks() {
    let sandbox = Sandbox::new(&[(".claude/rules/a.md", "a"), ("big", &scoped("big", &prose(50_000)))]);
    sandbox.git(&["add", ".claude"]);
    let blob = sandbox.git(&["hash-object", "-w", "big"]);
    let entry = format!("100644,{},.claude/Rules/b.md", blob.trim());
    sandbox.git(&["-c", "core.ignorecase=false", "update-index", "--add", "--cacheinfo", &entry]);
    sandbox.run(&["check", "--staged"]).exits(1).says("only the start of this file").says("the two names are one");
}

#[test]
fn tail_loss_covers_what_is_cut_on_any_disk() {
    for (path, other) in [("sub/Claude.md", "a"), ("sub/AGENTS.md", "claude.md")] {
        let sandbox = Sandbox::new(&[(path, &prose(150_000)), (other, "a")]);
        sandbox.commit_all();
        sandbox.write(path, prose(30_000));
        sandbox.git(&["add", "--all"]);
        let findings = rules_and_paths(&sandbox, &["--staged", "--profile", "200k"]);
        assert!(findings.contains(&format!("error tail-loss {path}")), "{findings:?}");
    }
}

#[test]
fn the_guard_protects_a_file_in_other_letter_case() {
    let long = prose(50_000);
    let sandbox = Sandbox::new(&[("claude.md", &long), ("sub/Claude.md", &long), ("sub/other.md", &long)]);
    let send = |name: &str, mut event: Value| {
        event["hook_event_name"] = json!(name);
        event["session_id"] = json!("s");
        event["cwd"] = json!(sandbox.root);
        sandbox.write("../event", event.to_string());
        let mut command = sandbox.command(LOADLINT);
        command.arg("guard").stdin(std::fs::File::open(sandbox.base.join("event")).unwrap());
        Run::of(&mut command).exits(0).stdout
    };
    let is_denied = |path: &str| {
        let input = json!({ "file_path": sandbox.prepare(path), "content": "" });
        send("PreToolUse", json!({ "tool_name": "Write", "tool_input": input })).contains("\"deny\"")
    };
    assert!(is_denied("sub/Claude.md") && is_denied("claude.md"));
    assert!(!is_denied("sub/other.md"));

    // The client names a file as it asked for it. Where that finds the file, the model has seen all of it.
    send("InstructionsLoaded", json!({ "file_path": sandbox.prepare("CLAUDE.md"), "load_reason": "session_start" }));
    assert_eq!(is_denied("claude.md"), !disk::ignores_case());
}

#[test]
fn split_makes_no_second_spelling_of_the_rules_folder() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", &prose(3_000)), (".claude/Rules/a.md", "a"), ("src/a", "")]);
    let run = sandbox.run(&["split", "CLAUDE.md", "--section", "Section 2", "--paths", "src/**", "--write"]);
    run.exits(2).says("is spelled .claude/Rules");
}

#[test]
fn a_read_rule_from_the_top_names_a_drive_as_a_folder() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "a"), (".claude/rules/a.md", "b")]);
    let root = sandbox.root.to_str().unwrap().replace('\\', "/").replacen(':', "", 1);
    let rule = format!("Read(//{}/CLAUDE.md)", root.trim_start_matches('/'));
    sandbox.write(".claude/settings.json", json!({ "permissions": { "deny": [rule] } }).to_string());
    let context = sandbox.json(&["context"]);
    let paths: Vec<&Value> = context["files"].as_array().unwrap().iter().map(|file| &file["path"]).collect();
    assert_eq!(paths, [".claude/rules/a.md"]);
}

#[test]
fn a_folder_that_nothing_reads_is_reported_until_something_points_there() {
    let files = [("CLAUDE.md", "a"), (".claude/memories/log.md", "b"), (".claude/plans/a.md", "c")];
    assert_eq!(rules_and_paths(&Sandbox::new(&files), &[]), ["warning unloaded-file .claude/memories/log.md"]);
    for pointer in [
        ("CLAUDE.md", "Read `.claude/memories` first."),
        ("CLAUDE.md", "@.claude/memories/log.md"),
        (".claude/hooks/start.sh", "cat .claude/memories/*"),
        (".gitignore", ".claude/memories"),
    ] {
        let sandbox = Sandbox::new(&[&files[..], &[pointer]].concat());
        assert_eq!(sandbox.findings(&[]), [""; 0], "{pointer:?}");
    }
}

#[test]
fn a_plugin_ships_no_claude_md_and_no_rules() {
    let manifest = r#"{"name":"p"}"#;
    let files = [("p/.claude-plugin/plugin.json", manifest), ("p/CLAUDE.md", "a"), ("p/rules/a.md", "b")];
    let sandbox = Sandbox::new(&[&files[..], &[(".claude-plugin/plugin.json", manifest), ("CLAUDE.md", "c")]].concat());
    assert_eq!(rules_and_paths(&sandbox, &[]), ["note unloaded-file p/CLAUDE.md"]);
    sandbox.run(&["check", "--format", "json"]).exits(0).says("p/rules/a.md");
}

/// Each finding as "severity rule path".
fn rules_and_paths(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    sandbox.findings(args).iter().map(|finding| finding.rsplit_once(':').unwrap().0.to_owned()).collect()
}
