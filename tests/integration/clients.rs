//! What spans the clients: text that loads twice, who gets what, and edits that must harm nobody.

use serde_json::json;

use crate::sandbox::{Sandbox, prose, scoped};

#[test]
fn a_copy_further_down_loads_twice() {
    let text = prose(1_000);
    let sandbox = Sandbox::new(&[("CLAUDE.md", &text), ("a/CLAUDE.md", &text), ("b/CLAUDE.md", &format!("{text}\n"))]);
    assert_eq!(sandbox.findings(&[]), ["warning loaded-twice a/CLAUDE.md:1"]);
    sandbox.run(&["check"]).says("also loads twice: b/CLAUDE.md").says("delete a/CLAUDE.md. No text is then lost");
    let report = sandbox.json(&["report", "a", "--profile=1m"]);
    assert_eq!(report["files"][0]["loaded_twice"], json!(["1m"]));
}

#[test]
fn stubs_siblings_and_copies_for_other_clients_or_scopes_are_quiet() {
    let (text, other, rule) = (prose(1_000), prose(2_000), prose(3_000));
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", &text),
        ("AGENTS.md", &text),
        ("a/CLAUDE.md", &other),
        ("b/CLAUDE.md", &other),
        ("c/CLAUDE.md", "Be brief."),
        ("c/d/CLAUDE.md", "Be brief."),
        (".claude/rules/ts.md", &scoped("*.ts", &rule)),
        (".claude/rules/py.md", &scoped("*.py", &rule)),
    ]);
    assert!(sandbox.findings(&[]).iter().all(|finding| !finding.contains("loaded-twice")));
}

#[test]
fn advice_keeps_the_copy_that_another_client_needs() {
    let text = prose(1_000);
    let sandbox = Sandbox::new(&[("CLAUDE.md", "@AGENTS.md"), ("AGENTS.md", &text), (".claude/rules/a.md", &text)]);
    let run = sandbox.run(&["check"]).says("Claude Code gets .claude/rules/a.md");
    assert!(!run.stdout.contains("delete AGENTS.md"), "{}", run.stdout);
    run.says("delete .claude/rules/a.md. No text is then lost for Claude Code and Codex");
}

#[test]
fn a_repair_that_would_load_text_twice_is_held_back() {
    let text = prose(1_000);
    let sandbox = Sandbox::new(&[("CLAUDE.md", "@docs/a.md。"), ("docs/a.md", &text), (".claude/rules/a.md", &text)]);
    sandbox.run(&["check", "--fix"]).says("Claude Code would get .claude/rules/a.md twice");
    assert_eq!(sandbox.read("CLAUDE.md"), "@docs/a.md。");
}

#[test]
fn report_says_who_gets_what() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "One."), ("web/CLAUDE.md", "Two.")]);
    assert!(!sandbox.run(&["report"]).stdout.contains("Who gets what"));
    sandbox
        .run(&["report", "--all-clients"])
        .says("FILE claude codex")
        .says("web/CLAUDE.md demand -")
        .says("no sign of Codex");
    sandbox.write("web/AGENTS.md", "Three.");
    sandbox.run(&["report"]).says("CLAUDE.md launch - web/CLAUDE.md demand - web/AGENTS.md - subfolder");
}

#[test]
fn an_import_of_a_file_that_one_client_reads_anyway_gets_advice_for_all() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "@AGENTS.md\n\nBe brief.\n"), ("AGENTS.md", &prose(1_000))]);
    assert!(sandbox.findings(&[]).is_empty());
    // Without the import, Claude Code would not get AGENTS.md.
    sandbox
        .run(&["check", "--profile=1m,codex,copilot"])
        .says("Copilot CLI gets AGENTS.md")
        .says("help: move the rest of CLAUDE.md into AGENTS.md. Then make CLAUDE.md a symbolic link to AGENTS.md");
}

#[test]
fn a_repair_is_held_back_only_if_the_client_that_it_harms_is_checked() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "@AGENTS.md。"), ("AGENTS.md", &prose(1_000))]);
    sandbox.run(&["check", "--fix", "--profile=1m,copilot"]).says("Copilot CLI would get AGENTS.md twice");
    sandbox.run(&["check", "--fix", "--profile=1m"]).exits(0);
    assert_eq!(sandbox.read("CLAUDE.md"), "@AGENTS.md 。");
}

#[test]
fn a_split_may_rely_on_the_parts_that_another_client_reads() {
    let sandbox = Sandbox::new(&[("pkg/CLAUDE.md", &prose(60_000)), ("pkg/a.ts", "")]);
    let split = |profiles: &str| sandbox.run(&["split", "pkg/CLAUDE.md", "--profile", profiles]);
    split("200k,opencode").exits(2).says("OpenCode reads this file too, and would lose text");
    split("200k,copilot").exits(0);
}

#[test]
fn a_scope_that_another_client_reads_more_narrowly_is_held_back() {
    let rule = "---\nglobs: /src/**\n---\nUse tabs.\n";
    let sandbox = Sandbox::new(&[(".claude/rules/a.md", rule), ("src/a.ts", ""), ("src/b.ts", "")]);
    sandbox.run(&["check", "--fix", "--profile=1m,copilot"]).says("match 0 files there, and 2 for Claude Code");
    assert_eq!(sandbox.read(".claude/rules/a.md"), rule);
    sandbox.run(&["check", "--fix", "--profile=1m"]).exits(0);
    assert!(sandbox.read(".claude/rules/a.md").contains("paths"));

    sandbox.write("CLAUDE.md", "# Project\n\nBe brief.\n\n## Sources\n\nKeep files short.\n");
    let split = |pattern: &str| {
        sandbox.run(&["split", "CLAUDE.md", "--section=Sources", "--paths", pattern, "--profile=1m,copilot"])
    };
    // For Claude Code, a pattern that names a folder takes in all that is in it.
    sandbox.write("src/deep/c.ts", "");
    split("src/*").exits(2).says("Copilot CLI reads this file too").says("match 2 files there, and 3 for");
    split("src/**/*").exits(0);
}

#[test]
fn the_imports_of_one_file_that_load_anyway_are_all_named() {
    let rules = ["a", "b", "c"].map(|name| (format!(".claude/rules/{name}.md"), format!("{name}\n{}", prose(1_000))));
    let sandbox = Sandbox::new(&[("CLAUDE.md", "@.claude/rules/a.md\n@.claude/rules/b.md\n@.claude/rules/c.md\n")]);
    rules.iter().for_each(|(path, text)| sandbox.write(path, text));
    sandbox.run(&["check", "--profile=1m,copilot"]).says("2 more like it in this file, on lines 2 and 3");
}
