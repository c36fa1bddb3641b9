//! Copilot CLI behind `check` and `report`. What it loads is in the recorded cases.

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
}
