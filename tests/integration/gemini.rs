//! Gemini CLI behind `check` and `context`. What it loads is in the recorded cases.

use serde_json::json;

use crate::codex::bytes;
use crate::sandbox::Sandbox;

const NONE: [&str; 0] = [];

#[test]
fn the_profile_is_on_only_with_its_own_files() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "a"), (".gemini/styleguide.md", "a"), ("docs/gemini.md", "@gone.md")]);
    assert_eq!(sandbox.json(&["check"])["profiles"], json!(["200k", "1m", "1m-4.6"]));
    sandbox.write("GEMINI.md", "a");
    assert!(sandbox.json(&["check"])["profiles"].as_array().unwrap().contains(&json!("gemini")));
}

#[test]
fn a_failed_import_of_a_document_is_a_warning_and_an_error_once_the_profile_is_named() {
    let sandbox = Sandbox::new(&[("GEMINI.md", "See @a.md, then\n`@gone.md`\nask @alice\n"), ("a.md", "a")]);
    assert_eq!(sandbox.findings(&[]), ["warning broken-import GEMINI.md:1", "note broken-import GEMINI.md:3"]);
    assert_eq!(sandbox.findings(&["--profile", "gemini"])[0], "error broken-import GEMINI.md:1");
    sandbox.run(&[]).says("punctuation");
}

#[test]
fn an_import_of_a_secret_is_reported_and_its_text_is_not_shown() {
    let sandbox = Sandbox::new(&[("GEMINI.md", "~~~\nNever read @.env\n~~~\n"), (".env", "KEY=hunter2 @gone.md")]);
    assert_eq!(sandbox.findings(&["--profile", "gemini"]), ["error secret-import GEMINI.md:2"]);
    assert!(!sandbox.json(&["check"]).to_string().contains("hunter2"));
    sandbox.write("GEMINI.md", "Never read `@.env`\n");
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn a_nested_file_is_cut_for_certain_or_on_a_stated_condition() {
    let sandbox = Sandbox::new(&[("GEMINI.md", &bytes(80_000)), ("a/GEMINI.md", &bytes(30_000))]);
    let args = ["--profile", "gemini"];
    assert_eq!(sandbox.findings(&args), NONE);
    sandbox.write("a/GEMINI.md", bytes(50_000));
    assert_eq!(sandbox.findings(&args), ["warning near-cap a/GEMINI.md:1"]);
    sandbox.run(&args).says("15,400");
    sandbox.write("a/GEMINI.md", bytes(70_000));
    assert_eq!(sandbox.findings(&args), ["error prefix-only a/GEMINI.md:8160"]);
}

#[test]
fn context_says_that_a_large_read_loses_a_file() {
    let sandbox = Sandbox::new(&[("a/GEMINI.md", "a"), ("a/big.txt", &format!("{}\n", "x".repeat(99)).repeat(700))]);
    let context = sandbox.json(&["context", "--profile", "gemini", "--touch", "a/big.txt"]);
    assert_eq!(context["files"], json!([]));
    assert!(context["not_loaded"][0]["reason"].as_str().unwrap().starts_with("the read gives 70,000 bytes"));
}

#[test]
fn settings_that_leave_it_without_instructions_are_reported() {
    let sandbox = Sandbox::new(&[("AGENTS.md", "a"), (".gemini/settings.json", "{}")]);
    assert_eq!(sandbox.findings(&[]), ["warning unloaded-file .gemini/settings.json:1"]);
    sandbox.write(".gemini/settings.json", r#"{"contextFileName": "AGENTS.md"}"#);
    sandbox.run(&[]).says("ignores `contextFileName`");
    sandbox.write(".gemini/settings.json", r#"{"context": {"fileName": "AGENTS.md"}} // for all"#);
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.write(".gemini/GEMINI.md", "b");
    assert_eq!(sandbox.findings(&[]), ["warning unloaded-file .gemini/GEMINI.md:1"]);
    sandbox.write(".gemini/settings.json", "{\n,}");
    sandbox.run(&[]).exits(2).says("line 2 is not valid JSON");
}

#[test]
fn imports_that_multiply_are_refused() {
    let sandbox = Sandbox::new(&[("GEMINI.md", &"@a.md ".repeat(500)), ("a.md", &"@a.md ".repeat(500))]);
    sandbox.run(&[]).exits(2).says("more than 200,000 imports");
}
