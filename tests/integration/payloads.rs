//! Files that are meant for another project get no repair, and files that only look like them do.

use crate::sandbox::{Sandbox, prose, scoped};

const WRONG: &str = "@conf/team.md\n";

/// Whether `--fix` rewrites the import in `path`, which is written from the root.
fn is_repaired(path: &str, title: &str, others: &[(&str, &str)]) -> bool {
    let content = format!("{title}\n\n{WRONG}");
    let sandbox = Sandbox::new(&[others, &[("conf/team.md", "Rules."), (path, &content)]].concat());
    let run = sandbox.run(&["check", "--fix", "--format", "json"]).says("inert-import");
    let is_changed = sandbox.read(path) != content;
    assert!(is_changed || !run.stdout.contains("@../"), "a payload is advised to import from outside: {}", run.stdout);
    is_changed
}

#[test]
fn a_payload_is_left_alone() {
    for path in [
        "templates/CLAUDE.md",
        "internal/template/templates/.claude/rules/a.md",
        "tests/__fixtures__/one/CLAUDE.md",
        "examples/basic/CLAUDE.md",
        "project-template/CLAUDE.md",
        "create-app/template-vue/CLAUDE.md",
        "assets/CLAUDE.md",
        ".claude/skills/sql/CLAUDE.md",
    ] {
        assert!(!is_repaired(path, "# Project template", &[]), "{path}");
    }
    assert!(!is_repaired("templates/site/CLAUDE.md", "", &[("templates/site/index.html", "")]));
}

#[test]
fn the_projects_own_instructions_are_no_payload() {
    assert!(is_repaired("shop/templates/CLAUDE.md", "", &[("shop/templates/shop/cart.html", "")]));
    assert!(is_repaired("assets/CLAUDE.md", "", &[("assets/css/app.css", "")]));
    assert!(is_repaired("internal/template/CLAUDE.md", "# internal/template", &[]));
    assert!(is_repaired("tests/fixtures/CLAUDE.md", "# Writing fixtures", &[]));
    assert!(is_repaired(".claude/rules/templates/a.md", "", &[]));
    assert!(is_repaired("src/com/example/CLAUDE.md", "", &[]));
    assert!(is_repaired("templates/base.md", "", &[("CLAUDE.md", "@templates/base.md")]));
    assert!(is_repaired("examples/a/CLAUDE.md", "", &[("loadlint.toml", "start-folders = ['.', 'examples/a']")]));
}

#[test]
fn no_finding_in_a_payload_offers_a_command() {
    let sandbox = Sandbox::new(&[
        ("templates/CLAUDE.md", &format!("@.env\n\n{}", prose(50_000))),
        ("templates/.claude/rules/a.md", "---\nglobs: src/**\n---\nText.\n"),
        ("templates/.claude/rules/b.md", &scoped("./src/*.ts", "Text.")),
        ("templates/src/a.ts", ""),
    ]);
    let run = sandbox
        .run(&["check", "--format", "json"])
        .says("secret-import")
        .says("prefix-only")
        .says("scope-ignored")
        .says("dead-scope");
    assert!(!run.stdout.contains("--fix") && !run.stdout.contains("loadlint split"), "{}", run.stdout);
    assert_eq!(sandbox.run(&["check", "--diff"]).exits(0).stdout, "");
}
