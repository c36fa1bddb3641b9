//! Gemini CLI behind `check` and `context`. What it loads is in the recorded cases.

use serde_json::json;

use crate::codex::bytes;
use crate::sandbox::{Sandbox, prose};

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
    sandbox.run(&["context", "--profile", "gemini"]).says("named by `context.fileName`");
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

#[test]
fn an_import_that_a_stray_backtick_hides_is_reported_with_that_backtick() {
    let text = "Use `a`.\n\nIt`s short.\n\nRun `b`.\n\n@a.md\n\n@gone.md @.env <!-- @b.md -->\n\nRun `c @b.md`.\n";
    let sandbox = Sandbox::new(&[("GEMINI.md", text), ("a.md", "a"), ("b.md", "b"), (".env", "KEY=1")]);
    assert_eq!(sandbox.findings(&[]), ["warning broken-import GEMINI.md:11", "warning inert-import GEMINI.md:7"]);
    sandbox.run(&[]).says("does not import a.md").says("the pairs go wrong on line 3");
    for quiet in ["It`s short.\n\n@a.md\n", "@a.md\n\nIt`s short.\n\n@a.md\n\n`b`", "```\n@a.md\n```\n` @a.md `"] {
        sandbox.write("GEMINI.md", quiet);
        assert_eq!(sandbox.findings(&[]), NONE, "{quiet}");
    }
}

#[test]
fn code_that_is_taken_for_an_import_gets_advice_that_fits() {
    let sandbox = Sandbox::new(&[("GEMINI.md", "# A\n\nIt`s short.\n\nRun `npm i @types/node`.\n")]);
    sandbox.run(&["check", "--verbose"]).says("the pairs go wrong on line 3");
    sandbox.write("GEMINI.md", "~~~\nnpm i @types/node\n~~~\n");
    sandbox.run(&["check", "--verbose"]).says("a fence of three backticks");
}

#[test]
fn files_for_an_extension_or_a_home_folder_are_not_strays() {
    let sandbox = Sandbox::new(&[("gemini.md", "a"), (".gemini/GEMINI.md", "b"), (".gemini/settings.json", "{}")]);
    assert_eq!(sandbox.findings(&[]).len(), 2);
    sandbox.write("gemini-extension.json", r#"{"contextFileName": "gemini.md"}"#);
    sandbox.write(".zshrc", "");
    sandbox.write("AGENTS.md", "c");
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn a_stray_that_the_old_setting_names_is_one_finding() {
    let settings = r#"{"contextFileName": ".gemini/GEMINI.md"}"#;
    let sandbox = Sandbox::new(&[(".gemini/GEMINI.md", "a"), (".gemini/settings.json", settings)]);
    assert_eq!(sandbox.findings(&[]), ["warning unloaded-file .gemini/settings.json:1"]);
    sandbox.write(".gemini/settings.json", r#"{"context": {"fileName": ".gemini/GEMINI.md"}}"#);
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn a_repair_that_would_give_it_text_twice_is_held_back() {
    let files = [("CLAUDE.md", "@docs/a.md。"), ("docs/a.md", &prose(1_000)), ("GEMINI.md", "@CLAUDE.md @docs/a.md")];
    let sandbox = Sandbox::new(&files);
    sandbox.run(&["check", "--fix"]).says("Gemini CLI would get docs/a.md twice");
    assert_eq!(sandbox.read("CLAUDE.md"), "@docs/a.md。");
    sandbox.write("GEMINI.md", "@CLAUDE.md");
    sandbox.run(&["check", "--fix"]).exits(0);
    assert_eq!(sandbox.read("CLAUDE.md"), "@docs/a.md 。");
}

#[test]
fn a_repair_that_would_push_its_text_past_the_cut_is_held_back() {
    let own = format!("@CLAUDE.md\n\n{}", prose(50_000));
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", "@b.md。"), ("a/b.md", &prose(20_000)), ("a/GEMINI.md", &own)]);
    sandbox.run(&["check", "--fix"]).says("a/GEMINI.md would be cut");
    assert_eq!(sandbox.read("a/CLAUDE.md"), "@b.md。");
}

#[test]
fn a_split_into_parts_that_it_would_not_read_is_refused() {
    let (text, settings) = (prose(60_000), r#"{"context": {"fileName": "CLAUDE.md"}}"#);
    let sandbox = Sandbox::new(&[("pkg/CLAUDE.md", &text), ("pkg/a.ts", ""), (".gemini/settings.json", settings)]);
    sandbox.run(&["split", "pkg/CLAUDE.md"]).exits(2).says("Gemini CLI reads this file too, and would lose text");
    assert_eq!(sandbox.read("pkg/CLAUDE.md"), text);
}

#[test]
fn a_repair_that_would_send_it_credentials_is_held_back() {
    // Claude Code takes a `~~~` fence for code, and Gemini CLI does not.
    let sandbox = Sandbox::new(&[("CLAUDE.md", "@a.md。"), ("a.md", "~~~\n@.env\n~~~\n"), ("GEMINI.md", "@CLAUDE.md")]);
    sandbox.run(&["check", "--fix"]).says("Gemini CLI would import .env");
    sandbox.write(".env", "KEY=1");
    sandbox.run(&["check", "--fix"]).says("Gemini CLI would import .env");
    assert_eq!(sandbox.read("CLAUDE.md"), "@a.md。");
}
