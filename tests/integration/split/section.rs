//! `split --paths`, for one section or for a whole rule.

use super::{assert_arrives, loaded, refused, split};
use crate::sandbox::{Sandbox, prose, scoped};

const GUIDE: &str =
    "# Guide\n\nIntro.\n\n## API `v2`\n\nSee [docs](docs/api.md).\n\n### Errors\n\nBe kind.\n\n## Style\n\nTabs.\n";

#[test]
fn a_section_moves_into_a_scoped_rule() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", GUIDE), ("docs/api.md", ""), ("src/api/a.ts", ""), ("b.ts", "")]);
    sandbox.write("docs/api.md", "");
    let parts =
        split(&sandbox, &["CLAUDE.md", "--section", "## api v2", "--paths", "src/api/**", "--paths", "*.{proto,gql}"]);
    assert_eq!(parts, ["CLAUDE.md", ".claude/rules/api-v2.md"]);
    assert_eq!(sandbox.read("CLAUDE.md"), "# Guide\n\nIntro.\n\n## Style\n\nTabs.\n");
    assert_eq!(
        sandbox.read(&parts[1]),
        "---\npaths:\n  - \"src/api/**\"\n  - \"*.{proto,gql}\"\n---\n\n# Guide\n\n## API `v2`\n\nSee [docs](../../docs/api.md).\n\n### Errors\n\nBe kind.\n"
    );
    assert_eq!(loaded(&sandbox, ".", &["b.ts"]).len(), 1);
    assert_arrives(&sandbox, ".", &["src/api/a.ts"], "demand", "Be kind.");
}

#[test]
fn a_section_over_the_cap_becomes_several_rules() {
    let section = prose(80_000);
    let sandbox = Sandbox::new(&[("CLAUDE.md", &format!("# Keep\n\nThis.\n\n# Move\n\n{section}")), ("a.ts", "")]);
    assert_eq!(split(&sandbox, &["CLAUDE.md", "--section", "Move", "--paths", "*.ts"]).len(), 4);
    assert_arrives(&sandbox, ".", &["a.ts"], "demand", &section);
    assert_eq!(sandbox.findings(&[]), [""; 0]);
}

#[test]
fn a_wrong_heading_or_pattern_is_refused() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", &format!("{GUIDE}\n### Errors\n\nMore.\n")), ("src/a.ts", "")]);
    refused(&sandbox, &["CLAUDE.md", "--section", "Nope", "--paths", "src/**"]).says("its headings are \"Guide\"");
    let attempt = |heading, glob| sandbox.run(&["split", "CLAUDE.md", "--section", heading, "--paths", glob]);
    attempt("Errors", "src/**").exits(2).says("lines 9 and 17");
    attempt("Style", "**").exits(2).says("every file");
    attempt("Style", "./src/**").exits(2).says("write `/src/**`");
    attempt("Style", "later/**").exits(0).says("no file in the project matches");
    sandbox.run(&["split", "CLAUDE.md", "--section", "Style"]).exits(2).says("--paths");
}

#[test]
fn a_section_is_not_taken_from_codex() {
    let sandbox = Sandbox::new(&[("AGENTS.md", GUIDE), ("a.ts", "")]);
    refused(&sandbox, &["AGENTS.md", "--section", "Style", "--paths", "*.ts"]).says("would lose the section");
}

/// What stays in CLAUDE.md, and the body of the new rule.
#[track_caller]
fn moved(text: &str, heading: &str) -> (String, String) {
    let sandbox = Sandbox::new(&[("CLAUDE.md", text), ("a.ts", "")]);
    let parts = split(&sandbox, &["CLAUDE.md", "--section", heading, "--paths", "*.ts"]);
    (sandbox.read("CLAUDE.md"), sandbox.read(&parts[1]).strip_prefix(&scoped("*.ts", "\n")).unwrap().to_owned())
}

#[test]
fn a_section_takes_what_governs_it_and_ends_with_its_wrapper() {
    let cases = [
        (
            "Hi.\n\n<a id=\"a\"></a>\n## API\n\nREST.\n\n<a id=\"g\"></a>\n\n## Git\n",
            "Hi.\n\n<a id=\"g\"></a>\n\n## Git\n",
            "<a id=\"a\"></a>\n## API\n\nREST.\n",
        ),
        (
            "<rules>\n\n## API\n\nREST.\n\n</rules>\n\n<safety>\nNo push.\n</safety>\n",
            "<safety>\nNo push.\n</safety>\n",
            "<rules>\n\n## API\n\nREST.\n\n</rules>\n",
        ),
        (
            "<never_do why=\"x\">\n## Git\nPush.\n## API\nSOAP.\n</never_do>\nBe kind.\n",
            "<never_do why=\"x\">\n## Git\nPush.\n</never_do>\nBe kind.\n",
            "<never_do why=\"x\">\n## API\nSOAP.\n</never_do>\n",
        ),
        ("# P\n\n## Never\n\n### API\n\nSOAP.\n", "# P\n", "# P\n\n## Never\n\n### API\n\nSOAP.\n"),
        (
            "# P\n\nNever use these:\n\n## API\n\nSOAP.\n\n## Git\n\nPush.\n",
            "# P\n\nNever use these:\n\n## Git\n\nPush.\n",
            "# P\n\nNever use these:\n\n## API\n\nSOAP.\n",
        ),
        (
            "Hi.\n\n## API\n\nREST.\n\n<example>\n# Title\n</example>\n\n<safety>\n## Safety\nNo push.\n</safety>\n",
            "Hi.\n\n<safety>\n## Safety\nNo push.\n</safety>\n",
            "## API\n\nREST.\n\n<example>\n# Title\n</example>\n",
        ),
        (
            "Hi[^b].\n\n## API\n\nDrop it[^a].\n\n[^b]: Mine.\n\n## Git\n\n[^a]: On staging[^c].\n[^c]: Ask first.\n",
            "Hi[^b].\n\n## Git\n\n[^b]: Mine.\n",
            "## API\n\nDrop it[^a].\n\n[^a]: On staging[^c].\n\n[^c]: Ask first.\n",
        ),
        (
            "Hi.\n\n## API\n\n```\n<a>\n```\n\n## Git\n\n`</a>`\n",
            "Hi.\n\n## Git\n\n`</a>`\n",
            "## API\n\n```\n<a>\n```\n",
        ),
    ];
    for (text, stays, rule) in cases {
        assert_eq!(moved(text, "API"), (stays.into(), rule.into()));
    }
}

#[test]
fn a_whole_rule_is_scoped_in_place() {
    const JIRA: &str = ".claude/rules/jira.md";
    let paths = "paths:\n  - \"src/**\"\n";
    let cases = [
        ("# Jira\n\nUse X.\n", format!("---\n{paths}---\n\n# Jira\n\nUse X.\n")),
        ("# All\n\n## Jira\n\nUse X.\n", format!("---\n{paths}---\n\n# All\n\n## Jira\n\nUse X.\n")),
        ("---\nname: j\n---\n# Jira\n", format!("---\nname: j\n{paths}---\n# Jira\n")),
        ("---\npaths:\n- a\n- b\n# why\nname: j\n---\n# Jira\n", format!("---\n{paths}# why\nname: j\n---\n# Jira\n")),
        ("\u{feff}# Jira\r\n", format!("\u{feff}---\n{paths}---\n\n# Jira\n").replace('\n', "\r\n")),
    ];
    for (before, after) in cases {
        for section in [&[][..], &["--section", "Jira"]] {
            let sandbox = Sandbox::new(&[(JIRA, before), ("src/a.ts", "")]);
            assert_eq!(split(&sandbox, &[&[JIRA, "--paths", "src/**"], section].concat()), [JIRA]);
            assert_eq!(sandbox.read(JIRA), after);
            assert!(loaded(&sandbox, ".", &[]).is_empty());
            assert_eq!(loaded(&sandbox, ".", &["src/a.ts"]).len(), 1);
        }
    }
}

#[test]
fn a_large_rule_is_divided_as_it_is_scoped() {
    let body = prose(60_000);
    let sandbox = Sandbox::new(&[(".claude/rules/big.md", &body), ("a.ts", "")]);
    assert_eq!(split(&sandbox, &[".claude/rules/big.md", "--paths", "*.ts"]).len(), 2);
    assert!(loaded(&sandbox, ".", &[]).is_empty());
    assert_arrives(&sandbox, ".", &["a.ts"], "demand", &body);
}

#[test]
fn what_cannot_be_scoped_in_place_is_refused() {
    let files = [("CLAUDE.md", "# All\n\n@.claude/rules/a.md\n"), (".claude/rules/a.md", "A."), ("a.ts", "")];
    let sandbox = Sandbox::new(&files);
    refused(&sandbox, &["CLAUDE.md", "--section", "All", "--paths", "*.ts"]).says("would be left empty");
    sandbox.run(&["split", "CLAUDE.md", "--paths", "*.ts"]).exits(2).says("count only in a rule");
    sandbox.run(&["split", ".claude/rules/a.md", "--paths", "*.ts"]).exits(2).says("also loads through CLAUDE.md");
}

#[test]
fn a_section_of_a_rule_stays_in_its_folder_under_a_chosen_name() {
    const TEAM: &str = ".claude/rules/team/guide.md";
    let sandbox = Sandbox::new(&[(TEAM, &format!("{GUIDE}\n## State {{#state}}\n\nKeep it.\n")), ("a.ts", "")]);
    let attempt =
        |heading, name| sandbox.run(&["split", TEAM, "--section", heading, "--paths", "*.ts", "--name", name]);
    attempt("Style", "Guide.md").exits(2).says("in use");
    attempt("Style", "../x").exits(2).says("cannot be the name");
    let parts = split(&sandbox, &[TEAM, "--section", "Style", "--paths", "*.ts", "--name", "ts.md"]);
    assert_eq!(parts[1], ".claude/rules/team/ts.md");
    assert_eq!(split(&sandbox, &[TEAM, "--section", "State", "--paths", "*.ts"])[1], ".claude/rules/team/state.md");
}
