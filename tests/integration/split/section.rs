//! `split --section`.

use super::{assert_arrives, loaded, refused, split};
use crate::sandbox::{Sandbox, prose};

const GUIDE: &str =
    "# Guide\n\nIntro.\n\n## API `v2`\n\nSee [docs](docs/api.md).\n\n### Errors\n\nBe kind.\n\n## Style\n\nTabs.\n";

#[test]
fn a_section_moves_into_a_scoped_rule() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", GUIDE), ("src/api/a.ts", ""), ("b.ts", "")]);
    sandbox.write("docs/api.md", "");
    let parts =
        split(&sandbox, &["CLAUDE.md", "--section", "## api v2", "--paths", "src/api/**", "--paths", "*.{proto,gql}"]);
    assert_eq!(parts, ["CLAUDE.md", ".claude/rules/api-v2.md"]);
    assert_eq!(sandbox.read("CLAUDE.md"), "# Guide\n\nIntro.\n\n## Style\n\nTabs.\n");
    assert_eq!(
        sandbox.read(&parts[1]),
        "---\npaths:\n  - \"src/api/**\"\n  - \"*.{proto,gql}\"\n---\n\n## API `v2`\n\nSee [docs](../../docs/api.md).\n\n### Errors\n\nBe kind.\n"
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
