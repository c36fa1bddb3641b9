//! Copilot CLI behind `check` and `report`. What it loads is in the recorded cases.

use serde_json::json;

use crate::sandbox::{Sandbox, prose, text};

const OWN: &str = ".github/copilot-instructions.md";
const RULE: &str = ".github/instructions/a.instructions.md";

#[test]
fn only_its_own_files_are_a_sign_of_use() {
    let sandbox = Sandbox::new(&[("AGENTS.md", &prose(2_000)), ("CLAUDE.md", "@AGENTS.md\n")]);
    sandbox.write(".github/instructions/notes.md", "Notes");
    assert!(sandbox.findings(&[]).is_empty());
    assert_eq!(sandbox.json(&["report"])["files"].as_array().unwrap().len(), 2);
    assert_eq!(sandbox.findings(&["--profile", "copilot"]), ["warning loaded-twice CLAUDE.md:1"]);
    sandbox.write(OWN, "Text");
    assert_eq!(sandbox.findings(&[]), ["warning loaded-twice CLAUDE.md:1"]);
}

#[test]
fn an_import_from_the_root_fails_and_the_advice_mends_it() {
    let sandbox = Sandbox::new(&[(OWN, "@docs/a.md\nAsk @sam about @types/node.\n"), ("docs/a.md", "Text")]);
    assert_eq!(sandbox.findings(&[]), [format!("warning broken-import {OWN}:1")]);
    assert_eq!(text(&sandbox.json(&["check"])["findings"][0]["help"]), "write `@../docs/a.md`");
    sandbox.write(OWN, "@../docs/a.md\n");
    assert!(sandbox.findings(&[]).is_empty());
}

#[test]
fn a_scope_that_is_misread_is_reported() {
    for (frontmatter, expected) in [
        ("---\napplyTo: /src/**", Some(("dead-scope", 2))),
        ("---\napplyTo: src/", Some(("dead-scope", 2))),
        ("---\napplyTo: \"src/**, !src/gen/**\"", Some(("scope-leak", 2))),
        ("---\nglobs: src/**", Some(("scope-ignored", 2))),
        ("\n---\napplyTo: src/**", Some(("scope-ignored", 3))),
        ("\n---\napplyTo: \"**\"", None),
        ("---\napplyTo: **/*.ts", None),
    ] {
        let sandbox = Sandbox::new(&[(RULE, &format!("{frontmatter}\n---\nText\n")), ("src/a.ts", "")]);
        let expected = Vec::from_iter(expected.map(|(rule, line)| format!("warning {rule} {RULE}:{line}")));
        assert_eq!(sandbox.findings(&[]), expected, "{frontmatter}");
    }
}

#[test]
fn a_rule_with_the_wrong_ending_is_reported_unless_a_file_points_to_it() {
    let sandbox = Sandbox::new(&[(OWN, "Text"), (".github/instructions/ts.md", "---\napplyTo: src/**\n---\nText\n")]);
    sandbox.write(".github/instructions/README.md", "About these files");
    assert_eq!(sandbox.findings(&[]), ["warning unloaded-file .github/instructions/ts.md:1"]);
    sandbox.write(OWN, "Read .github/instructions/ts.md first.");
    assert!(sandbox.findings(&[]).is_empty());
}

#[test]
fn an_import_of_credentials_is_reported() {
    let sandbox = Sandbox::new(&[(OWN, "@../.env\n"), (".env", "KEY=value")]);
    assert_eq!(sandbox.findings(&[]), [format!("warning secret-import {OWN}:1")]);
    assert_eq!(sandbox.findings(&["--profile", "copilot"]), [format!("error secret-import {OWN}:1")]);
}

#[test]
fn an_import_of_credentials_is_reported_once_whichever_clients_see_it() {
    let sandbox = Sandbox::new(&[(OWN, "Text"), ("CLAUDE.md", "@.env\n"), (".env", "KEY=value")]);
    assert_eq!(sandbox.findings(&[]), ["error secret-import CLAUDE.md:1"]);
    // Claude Code imports nothing from a comment.
    sandbox.write("CLAUDE.md", "Text\n\n<!-- @.env -->\n");
    assert_eq!(sandbox.findings(&[]), ["warning secret-import CLAUDE.md:3"]);
}

#[cfg(unix)]
#[test]
fn a_link_to_credentials_is_reported_even_where_they_are_missing() {
    for (link, target) in [(OWN, "../.env"), (RULE, "../../.env"), ("pkg/GEMINI.md", "../.env")] {
        let sandbox = Sandbox::new(&[(".github/instructions/b.instructions.md", "Text"), (".gitignore", ".env\n")]);
        sandbox.link(link, target);
        for _ in ["missing", "there"] {
            let findings = sandbox.findings(&["--profile", "copilot"]);
            assert_eq!(findings, [format!("error secret-import {link}:1")]);
            sandbox.write(".env", "KEY=value");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_link_to_nothing_is_reported() {
    let sandbox = Sandbox::new(&[("AGENTS.md", "Text")]);
    sandbox.link(OWN, "AGENTS.md");
    assert_eq!(sandbox.findings(&[]), [format!("warning unloaded-file {OWN}:1")]);
    sandbox.run(&["context", "--profile", "copilot"]).says("it is a link that leads to no file");
}

#[test]
fn the_claude_md_in_dot_claude_loads_on_demand_and_is_no_repeat() {
    let sandbox = Sandbox::new(&[(OWN, &prose(2_000)), (".claude/CLAUDE.md", &prose(2_000))]);
    let report = sandbox.json(&["report", "--profile", "copilot"]);
    let file = report["files"].as_array().unwrap().iter().find(|file| file["path"] == ".claude/CLAUDE.md").unwrap();
    assert_eq!(file["profiles"]["copilot"]["when"], "demand", "{file}");
    assert!(sandbox.findings(&[]).is_empty());
    sandbox.run(&["context", "--profile", "copilot"]).says("only when a file in .claude is read");
}

fn rule(patterns: &str, chars: usize) -> String {
    let frontmatter = format!("---\napplyTo: \"{patterns}\"\n---\n");
    format!("{frontmatter:x<chars$}")
}

#[test]
fn the_heaviest_touch_adds_up_folders_and_scopes_and_is_held_to_the_budget() {
    let sandbox = Sandbox::new(&[
        (OWN, "Text"),
        (RULE, &rule("*.ts, **/*.ts", 100)),
        (".github/instructions/b.instructions.md", &rule("*.py", 250)),
        (".github/instructions/c.instructions.md", &rule("*.log", 900)),
        ("pkg/GEMINI.md", "<>"),
        ("pkg/.github/instructions/d.instructions.md", &rule("pkg/deep/*.ts", 200)),
        (".gitignore", "*.log\n"),
    ]);
    ["a.py", "pkg/a.ts", "pkg/deep/a.ts", "pkg/ignored.log"].iter().for_each(|path| sandbox.write(path, ""));
    // Each rule has two quotes, which arrive as `&quot;`.
    let heaviest = json!({ "path": "pkg/deep/a.ts", "files": 3, "chars": 110 + 8 + 210 });
    assert_eq!(sandbox.json(&["report"])["heaviest_touch"]["copilot"], heaviest);

    sandbox.write("loadlint.toml", "[budgets]\ntouch = { chars = 328 }\nlaunch = { chars = 4 }\n");
    assert!(sandbox.findings(&[]).is_empty());
    sandbox.write("loadlint.toml", "[budgets]\ntouch = { chars = 327 }\nlaunch = { chars = 3 }\n");
    let over = [OWN, "pkg/.github/instructions/d.instructions.md"].map(|path| format!("warning over-budget {path}:1"));
    assert_eq!(sandbox.findings(&[]), over);
    sandbox.run(&["check"]).says("reading pkg/deep/a.ts brings in 328 characters");
    sandbox.run(&["baseline"]).exits(0);
    assert!(sandbox.findings(&[]).is_empty());
}

#[test]
fn a_changed_scope_is_counted_in_files() {
    let sandbox =
        Sandbox::new(&[(RULE, &rule("src/**", 50)), ("src/a.ts", ""), ("src/b.py", ""), ("c.ts", ""), ("d.ts", "")]);
    sandbox.commit_all();
    sandbox.write(RULE, rule("*.ts", 50));
    sandbox.run(&["report", "--since", "HEAD"]).says("+2 -1").says("2 → 3 files");
}
