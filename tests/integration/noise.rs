//! How loud a finding is, and that one cause is one finding.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, prose, text};

/// The findings for Claude Code alone.
fn findings(sandbox: &Sandbox) -> Vec<String> {
    sandbox.findings(&["--profile", "200k"])
}

fn first(sandbox: &Sandbox) -> Value {
    sandbox.json(&["check", "--profile", "200k"])["findings"][0].clone()
}

#[test]
fn a_payload_gives_a_note() {
    let long = prose(50_000);
    for (path, beside, severity) in [
        ("templates/CLAUDE.md", "templates/a.txt", "note"),
        ("docs/ja-JP/CLAUDE.md", "docs/ja-JP/a.txt", "note"),
        ("docs/tr/CLAUDE.md", "docs/tr/README.md", "note"),
        ("docs/tr/CLAUDE.md", "docs/tr/a.txt", "error"),
        ("docs/ui/CLAUDE.md", "docs/ui/README.md", "error"),
    ] {
        let sandbox = Sandbox::new(&[("CLAUDE.md", "Rules."), (path, &long), (beside, "")]);
        let found = first(&sandbox);
        assert_eq!((text(&found["rule"]), text(&found["severity"])), ("prefix-only", severity), "{path}");
    }
}

#[test]
fn codex_cutting_only_a_skills_agents_md_is_a_note() {
    let sandbox = Sandbox::new(&[
        ("AGENTS.md", &prose(25_000)),
        ("skills/a/AGENTS.md", &prose(10_000)),
        ("skills/a/SKILL.md", "A."),
        ("skills/b/AGENTS.md", &prose(10_000)),
        ("skills/b/SKILL.md", "B."),
    ]);
    assert_eq!(sandbox.findings(&["--profile", "codex"]), ["note prefix-only AGENTS.md:1"]);
}

#[test]
fn a_skill_named_like_a_template_is_the_projects_own() {
    let sandbox = Sandbox::new(&[(".claude/skills/pr-template/skill.md", "---\ndescription: Write a PR.\n---\nText.")]);
    assert_eq!(findings(&sandbox), ["warning unloaded-file .claude/skills/pr-template/skill.md:1"]);
}

#[test]
fn nested_files_lead_and_a_root_pair_is_a_note() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "Rules for Claude."), ("AGENTS.md", "Rules for Codex.")]);
    for folder in ["a", "b", "c", "d", "e"] {
        sandbox.write(format!("{folder}/AGENTS.md"), format!("Rules of {folder}."));
    }
    assert_eq!(findings(&sandbox), ["warning unloaded-file a/AGENTS.md:1", "note unloaded-file AGENTS.md:1"]);
    assert_eq!(first(&sandbox)["related"], json!(["b/AGENTS.md", "c/AGENTS.md", "d/AGENTS.md", "e/AGENTS.md"]));

    // Version 1 had one entry for all six.
    let entry = r#"{ path = "CLAUDE.md", rule = "unloaded-file", subject = "AGENTS.md", size = 6 }"#;
    sandbox.write("loadlint-baseline.toml", format!("version = 1\nfinding = [{entry}]\n"));
    assert_eq!(findings(&sandbox), [""; 0]);
}

#[test]
fn a_stub_that_hides_the_real_instructions_is_a_warning() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "# Notes"), ("AGENTS.md", &prose(3_000))]);
    assert_eq!(findings(&sandbox), ["warning unloaded-file AGENTS.md:1"]);
}

#[test]
fn files_that_the_root_points_to_are_not_loaded_automatically() {
    for pointer in ["Before you change a package, read its `AGENTS.md`.", "For the API, see api/AGENTS.md."] {
        let sandbox = Sandbox::new(&[("CLAUDE.md", pointer), ("api/AGENTS.md", "Rules of the API.")]);
        assert_eq!(findings(&sandbox), ["note unloaded-file api/AGENTS.md:1"]);
        assert!(text(&first(&sandbox)["message"]).contains("not loaded automatically"));
        sandbox.write("web/AGENTS.md", "Rules of the site.");
        sandbox.write("web/CLAUDE.md", "@AGENTS.md");
        assert_eq!(findings(&sandbox), ["warning unloaded-file api/AGENTS.md:1"]);
    }
}

#[test]
fn the_help_holds_back_exactly_the_files_whose_import_would_bring_an_error() {
    let (long, longest) = (prose(50_000), prose(120_000));
    for body in ["Plain.", "Ask @alice.", "@gone.md", "@.env", "@docs/a.md", "@big.md", &long, &longest] {
        let sandbox = Sandbox::new(&[
            ("CLAUDE.md", "@AGENTS.md"),
            ("AGENTS.md", "Rules."),
            ("docs/a.md", "A."),
            ("api/big.md", &long),
            ("api/AGENTS.md", body),
        ]);
        let help = text(&first(&sandbox)["help"]).to_owned();
        let has_error = || findings(&sandbox).iter().any(|finding| finding.starts_with("error"));
        sandbox.write("api/CLAUDE.md", "@AGENTS.md");
        assert_eq!(help.contains("first mend api/AGENTS.md"), has_error(), "{help}");
        sandbox.git(&["add", "-A"]);
        sandbox.git(&["rm", "-qf", "CLAUDE.md", "api/CLAUDE.md"]);
        assert_eq!(help.contains("remove CLAUDE.md"), !has_error(), "{help}");
    }
}

#[test]
fn six_like_notes_in_a_file_are_one() {
    let imports: String = (1..=6).map(|number| format!("@~/notes/{number}.md\n")).collect();
    let sandbox = Sandbox::new(&[("CLAUDE.md", &imports)]);
    assert_eq!(findings(&sandbox), ["note external-import CLAUDE.md:1"]);
    assert!(text(&first(&sandbox)["message"]).ends_with("5 more like it in this file, on lines 2, 3, 4, 5 and 6"));
}

#[test]
fn a_see_also_is_a_note_for_a_client_without_imports() {
    for (line, severity) in [("For details, see @a.md", "note"), ("@a.md", "warning")] {
        let sandbox = Sandbox::new(&[("AGENTS.md", line), ("a.md", "A.")]);
        assert_eq!(sandbox.findings(&["--profile", "codex"]), [format!("{severity} inert-import AGENTS.md:1")]);
    }
}
