//! What `check` and `context` say about the ways in which people set Codex up. What loads is in the recorded cases.

use serde_json::json;

use crate::codex::bytes;
use crate::sandbox::{Sandbox, prose, text};

const NONE: [&str; 0] = [];

/// Each line under "Not loaded" for a session that starts in `folder`.
fn not_loaded(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let run = sandbox.run_in(folder, &["context", "--profile", "codex", "--format", "json"]);
    let context: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    let name = |path: &str| path.rsplit('/').next().unwrap().to_owned();
    let entries = context["not_loaded"].as_array().unwrap().iter();
    entries.map(|entry| format!("{}: {}", name(text(&entry["path"])), text(&entry["reason"]))).collect()
}

#[test]
fn a_start_folder_has_its_own_budget() {
    let sandbox = Sandbox::new(&[
        ("AGENTS.md", &bytes(4_000)),
        ("svc/.codex/config.toml", "project_doc_max_bytes = 1000"),
        ("svc/api/main.rs", ""),
    ]);
    assert_eq!(sandbox.findings(&[]), ["warning prefix-only AGENTS.md:126"]);
    sandbox.write("loadlint.toml", "start-folders = ['svc']");
    assert_eq!(sandbox.findings(&[]), ["error prefix-only AGENTS.md:126"]);
    sandbox.run(&[]).says("when started in svc, Codex cuts this file at line 126");
}

#[test]
fn a_dot_codex_that_is_a_file_does_not_show_use() {
    let sandbox = Sandbox::new(&[("AGENTS.md", &bytes(24_000)), ("src/AGENTS.md", &bytes(16_000)), (".codex", "")]);
    assert_eq!(sandbox.findings(&[]), ["warning prefix-only src/AGENTS.md:1097"]);
}

#[test]
fn a_personal_override_that_hides_the_teams_file_is_reported() {
    let team = prose(2_000);
    let sandbox = Sandbox::new(&[("AGENTS.md", &team), (".gitignore", "AGENTS.override.md")]);
    let findings = |own: &str| {
        sandbox.write("AGENTS.override.md", own);
        sandbox.findings(&["--profile", "codex"])
    };
    for own in ["@AGENTS.md", "@./AGENTS.md\nBe brief.", "Be brief.", ""] {
        assert_eq!(findings(own), ["warning unloaded-file AGENTS.override.md:1"], "{own}");
    }
    assert_eq!(findings("Read AGENTS.md first."), NONE);
    assert_eq!(findings(&format!("{team}\nBe brief.")), NONE);
    sandbox.write(".gitignore", "");
    assert_eq!(findings("Be brief."), NONE);
    assert_eq!(findings(""), ["warning unloaded-file AGENTS.md:1"]);
}

#[test]
fn a_file_inside_dot_codex_is_reported_unless_its_text_arrives() {
    let sandbox = Sandbox::new(&[(".codex/AGENTS.md", &bytes(40_000))]);
    assert_eq!(sandbox.findings(&[]), ["warning unloaded-file .codex/AGENTS.md:1"]);
    assert_eq!(not_loaded(&sandbox, "."), ["AGENTS.md: Codex looks for it beside .codex, not inside"]);
    sandbox.write("AGENTS.md", "Read .codex/AGENTS.md first.");
    assert_eq!(sandbox.findings(&[]), NONE);
    let dotfiles = Sandbox::new(&[(".codex/AGENTS.md", "a"), (".zshrc", ""), ("stow/.codex/AGENTS.md", "b")]);
    assert_eq!(dotfiles.findings(&["--profile", "codex"]), NONE);
}

#[test]
fn a_name_in_lower_case_is_reported_once() {
    let sandbox = Sandbox::new(&[("docs/agents.md", "A page about agents.")]);
    assert_eq!(sandbox.json(&["check"])["profiles"], json!(["200k", "1m", "1m-4.6"]));
    sandbox.write("agents.md", "a");
    assert_eq!(sandbox.findings(&[]), ["warning unloaded-file agents.md:1"]);
    sandbox.write("CLAUDE.md", "@agents.md");
    assert_eq!(sandbox.findings(&[]), ["warning unloaded-file agents.md:1"]);
    sandbox.run(&["--profile", "codex"]).says("Codex misses this on Linux");
}

#[test]
fn context_names_what_keeps_a_file_out() {
    let sandbox = Sandbox::new(&[("AGENTS.md", "a"), ("svc/AGENTS.md", "s"), ("svc/AGENTS.override.md", "o")]);
    sandbox.write("svc/.git/description", "");
    assert_eq!(
        not_loaded(&sandbox, "svc"),
        [
            "AGENTS.md: Codex takes the folder with svc/.git for the project's root, and reads nothing above it",
            "AGENTS.md: Codex takes one file from each folder, and here that is AGENTS.override.md"
        ]
    );
    // On Windows, Codex writes its keys in lower case.
    let root = sandbox.root.to_str().unwrap();
    let key = if cfg!(windows) { root.to_ascii_lowercase() } else { root.to_owned() };
    sandbox.write("../home/.codex/config.toml", format!("projects.'{key}'.trust_level = 'untrusted'"));
    assert!(not_loaded(&sandbox, ".")[0].ends_with(&format!("config.toml marks {key} as untrusted")));
}

#[test]
fn cuts_that_need_a_start_in_a_subfolder_are_one_finding() {
    let big = bytes(33_000);
    let sandbox =
        Sandbox::new(&[("a/AGENTS.md", &big), ("b/AGENTS.md", &big), ("b/x/AGENTS.md", "x"), ("c/AGENTS.md", &big)]);
    assert_eq!(sandbox.findings(&[]), ["warning prefix-only a/AGENTS.md:4097"]);
    let finding = &sandbox.json(&["check"])["findings"][0];
    assert_eq!(finding["related"], json!(["b/AGENTS.md", "b/x/AGENTS.md", "c/AGENTS.md"]));
    assert!(text(&finding["message"]).contains("only when Codex is started in a subfolder"));
    assert_eq!(sandbox.findings(&["c"]), ["warning prefix-only c/AGENTS.md:4097"]);

    // People do start in a start folder, so its finding stands alone.
    sandbox.write("loadlint.toml", "start-folders = ['c']");
    assert_eq!(sandbox.findings(&[]), ["warning prefix-only a/AGENTS.md:4097", "warning prefix-only c/AGENTS.md:4097"]);
}

#[test]
fn a_baseline_of_the_first_release_accepts_each_cut_by_itself() {
    let big = bytes(33_000);
    let sandbox = Sandbox::new(&[("a/AGENTS.md", &big), ("b/AGENTS.md", &big)]);
    let entry = |path| format!("[[finding]]\npath = '{path}'\nrule = 'prefix-only'\nsubject = 'codex'\nsize = 33000\n");
    sandbox.write("loadlint-baseline.toml", format!("version = 1\n{}{}", entry("a/AGENTS.md"), entry("b/AGENTS.md")));
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.write("b/AGENTS.md", bytes(34_000));
    assert_eq!(sandbox.findings(&[]), ["warning prefix-only b/AGENTS.md:4097"]);
}
