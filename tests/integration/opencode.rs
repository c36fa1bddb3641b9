//! OpenCode behind `check`, `report` and `context`. What it loads is in the recorded cases.

use crate::sandbox::{Sandbox, prose};

#[test]
fn a_project_without_its_config_is_not_checked_for_it() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "Be brief.\n"), ("docs/CONTEXT.md", "A page.\n")]);
    let report = sandbox.json(&["report"]).to_string();
    assert!(!report.contains("opencode") && !report.contains("CONTEXT.md"), "{report}");
    let named = sandbox.json(&["report", "--profile", "opencode"]).to_string();
    assert!(named.contains("docs/CONTEXT.md"), "{named}");
}

#[test]
fn only_an_empty_file_that_hides_another_is_reported() {
    let sandbox = Sandbox::new(&[("opencode.json", "{}"), ("AGENTS.md", ""), ("CLAUDE.md", "Be brief.\n")]);
    assert_eq!(sandbox.findings(&["--profile", "opencode"]), ["warning unloaded-file CLAUDE.md:1"]);
    sandbox.run(&[]).says("the empty AGENTS.md takes its place");
    sandbox.write("AGENTS.md", "Be kind.\n");
    assert_eq!(sandbox.findings(&["--profile", "opencode"]), [""; 0]);
}

#[test]
fn an_entry_that_names_no_file_is_reported_and_the_config_is_not_quoted() {
    let config = "{ // ours\n\"key\": \"hunter2\", \"instructions\": [\"gone.md\",\n\"docs\",\n\"own.md\",\n\
                  \"docs/a.md\", \"later/*.md\", \"local.md\", \"~/x.md\", \"https://example.invalid/a.md\",],\n\
                  \"port\": {env:PORT} }";
    let sandbox = Sandbox::new(&[
        (".opencode/opencode.jsonc", config),
        (".opencode/own.md", "Own.\n"),
        ("docs/a.md", "A.\n"),
        (".gitignore", "local.md\n"),
    ]);
    let expected = [2, 3, 4].map(|line| format!("warning broken-import .opencode/opencode.jsonc:{line}"));
    assert_eq!(sandbox.findings(&[]), expected);
    sandbox.run(&[]).says("put `.opencode/` in front");
    assert!(!sandbox.json(&["check"]).to_string().contains("hunter2"));
    sandbox.run(&["context", "--profile", "opencode"]).says("docs/a.md").says("a URL");
}

#[test]
fn a_bad_config_is_named_with_the_cause() {
    let sandbox = Sandbox::new(&[("opencode.json", "{\n\"instructions\": \"a.md\"}"), ("AGENTS.md", "Be brief.\n")]);
    sandbox.run(&[]).exits(2).says("opencode.json").says("line 2 is not valid");
    sandbox.write("opencode.json", format!(r#"{{"instructions": ["{}"]}}"#, "{a,b}".repeat(40)));
    sandbox.run(&[]).exits(2).says("over 1,000 alternatives");
}

#[test]
fn a_list_that_takes_in_credentials_or_a_copy_is_reported() {
    let sandbox = Sandbox::new(&[
        ("opencode.json", r#"{"instructions": [".env*", "AGENTS.md"]}"#),
        (".env", "KEY=hunter2\n"),
        (".env.example", "KEY=\n"),
        ("AGENTS.md", &prose(3_000)),
        ("copy.md", &prose(3_000)),
    ]);
    assert_eq!(sandbox.findings(&[]), ["warning secret-import opencode.json:1"]);
    assert!(!sandbox.run(&[]).stdout.contains("hunter2"));
    sandbox.write("opencode.json", r#"{"instructions": ["copy.md"]}"#);
    sandbox.run(&[]).says("loaded-twice").says("OpenCode");
}
