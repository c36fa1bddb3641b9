//! Codex and auto memory behind `check`, `report`, `context` and `show`. What they load is in the recorded cases.

use serde_json::json;

use crate::sandbox::{Sandbox, prose, text};

pub fn bytes(count: usize) -> String {
    "1234567\n".repeat(count / 8)
}

#[test]
fn an_ancestor_that_uses_up_the_budget_is_one_finding() {
    let sandbox = Sandbox::new(&[
        ("AGENTS.md", &bytes(33_000)),
        ("a/AGENTS.md", "a"),
        ("a/b/AGENTS.md", "b"),
        ("c/AGENTS.md", "c"),
    ]);
    crate::rules::fires("codex", &sandbox, &["warning prefix-only AGENTS.md:4097"]);
    let report = sandbox.json(&["report"]);
    assert_eq!(
        report["files"][0]["profiles"]["codex"],
        json!({"when": "launch", "status": "prefix", "loaded_chars": 32_768, "first_lost_line": 4097})
    );
    assert_eq!(report["files"][1]["profiles"]["codex"]["status"], "never");

    sandbox.write("AGENTS.md", bytes(32_768));
    sandbox.run(&[]).says("dropped whole: a/AGENTS.md, a/b/AGENTS.md and c/AGENTS.md").says("1 warning in");
    sandbox.write("AGENTS.md", bytes(32_000));
    ["a", "c"].iter().for_each(|folder| sandbox.write(format!("{folder}/AGENTS.md"), bytes(1_000)));
    sandbox.run(&[]).says("cut: a/AGENTS.md at line 97 and c/AGENTS.md at line 97").says("1 warning in");
    sandbox.write("c/AGENTS.md", bytes(768));
    assert_eq!(sandbox.findings(&[]), ["warning prefix-only a/AGENTS.md:97"]);
}

#[test]
fn findings_are_errors_once_the_project_shows_that_it_uses_codex() {
    let sandbox = Sandbox::new(&[("AGENTS.md", &"中文\n".repeat(5_000))]);
    assert_eq!(sandbox.findings(&[]), ["warning prefix-only AGENTS.md:4682"]);
    assert_eq!(sandbox.findings(&["--profile", "codex"]), ["error prefix-only AGENTS.md:4682"]);
    assert_eq!(sandbox.findings(&["--profile", "200k"]), [""; 0]);
    sandbox.write(".codex/config.toml", "");
    assert_eq!(sandbox.findings(&[]), ["error prefix-only AGENTS.md:4682"]);
    sandbox.run(&["baseline"]).exits(0);
    sandbox.run(&[]).exits(0);
    sandbox.write(".codex/config.toml", "project_doc_max_bytes = 65536");
    assert_eq!(sandbox.findings(&["--no-baseline"]), [""; 0]);
}

#[test]
fn the_profile_is_on_only_with_a_file_for_it() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "a"), ("TEAM.md", &bytes(40_000))]);
    assert_eq!(sandbox.json(&["check"])["profiles"], json!(["200k", "1m", "1m-4.6"]));
    sandbox.write(".codex/config.toml", "project_doc_fallback_filenames = ['TEAM.md']");
    assert_eq!(sandbox.findings(&[]), ["error prefix-only TEAM.md:4097"]);
}

#[test]
fn imports_are_one_warning_unless_codex_has_the_file_anyway() {
    let sandbox =
        Sandbox::new(&[("AGENTS.md", "Ask @sam."), ("a/AGENTS.md", "@../AGENTS.md"), ("x.md", "x"), ("y.md", "y")]);
    assert_eq!(sandbox.findings(&[]), [""; 0]);
    sandbox.write("AGENTS.md", "Rules\n\n@x.md @y.md");
    assert_eq!(sandbox.findings(&["--profile", "codex"]), ["warning inert-import AGENTS.md:3"]);
}

#[cfg(unix)]
#[test]
fn a_file_that_both_clients_cut_has_a_finding_for_each() {
    let sandbox = Sandbox::new(&[("a/AGENTS.md", &prose(50_000))]);
    sandbox.link("a/CLAUDE.md", "AGENTS.md");
    let check = sandbox.json(&["check"]);
    let profiles: Vec<_> = check["findings"].as_array().unwrap().iter().map(|it| &it["profiles"]).collect();
    assert_eq!(profiles, [&json!(["200k"]), &json!(["codex"])]);
}

#[test]
fn auto_memory_lists_the_entries_that_fall_off() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "rules")]);
    sandbox.run(&["show", "MEMORY.md"]).exits(2).says("auto memory is absent");
    let slug: String =
        sandbox.root.to_string_lossy().chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
    let file = sandbox.home.join(format!(".claude/projects/{slug}/memory/MEMORY.md"));
    sandbox.write(&file, (1..=202).map(|number| format!("- entry {number}\n")).collect::<String>());
    sandbox.write("../home/.claude/settings.json", r#"{"env": {"API_TOKEN": "hunter2"}, "apiKeyHelper": "hunter2"}"#);

    let lost = json!([{"line": 201, "text": "- entry 201"}, {"line": 202, "text": "- entry 202"}]);
    assert_eq!(sandbox.json(&["context"])["files"][1]["lost_entries"], lost);
    for name in ["MEMORY.md", file.to_str().unwrap()] {
        assert_eq!(sandbox.json(&["show", name])["profiles"]["1m"]["lost_entries"], lost);
    }
    assert!(!sandbox.run(&["context"]).says("falls off, line 202: - entry 202").stdout.contains("hunter2"));
    let project_only = sandbox.json(&["context", "--project-only"]);
    assert_eq!(
        project_only["files"].as_array().unwrap().iter().map(|file| text(&file["path"])).collect::<Vec<_>>(),
        ["CLAUDE.md"]
    );
}

#[test]
fn a_broken_codex_config_is_named_and_not_quoted() {
    let sandbox = Sandbox::new(&[("AGENTS.md", "a"), ("../home/.codex/config.toml", "model = 'x'\ntoken = hunter2")]);
    let run = sandbox.run(&["context", "--profile", "codex"]).exits(2).says("config.toml: line 2 is not valid");
    assert!(!run.stderr.contains("hunter2"));
    sandbox.run(&[]).exits(0);
}
