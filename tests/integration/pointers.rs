//! Whether the agent finds, and can read, the documents that loaded text points it to.

use crate::sandbox::{Sandbox, prose, text};

const NONE: [&str; 0] = [];

fn project(instructions: &str) -> Sandbox {
    Sandbox::new(&[
        ("CLAUDE.md", instructions),
        (".gitignore", "docs/built/\n"),
        ("docs/guides/unit-tests.md", "# Tests\n"),
        ("docs/two words.md", "# Words\n"),
    ])
}

fn message(sandbox: &Sandbox) -> String {
    text(&sandbox.json(&["check"])["findings"][0]["message"]).to_owned()
}

#[test]
fn one_finding_lists_each_dead_pointer_and_its_new_place() {
    let sandbox = project(
        "\u{feff}# A\r\n\r\nSee `docs/unit-tests.md`.\r\n\r\n[Setup](docs/安装.md#top), [again](docs/安装.md)\r\n",
    );
    assert_eq!(sandbox.findings(&[]), ["warning dead-pointer CLAUDE.md:3"]);
    assert_eq!(
        message(&sandbox),
        "the model is pointed to docs/unit-tests.md, which is not there. A file of that name is at docs/guides/unit-tests.md\n\
         line 5: docs/安装.md is not there either"
    );
}

#[test]
fn look_alikes_are_quiet() {
    let lines = [
        "See [a](docs/two%20words.md), [b](<docs/two words.md>) and [c](/docs/guides/unit-tests.md).",
        "See `guides/unit-tests.md`.",
        "See https://example.com/docs/gone.md and [a](https://example.com/docs/gone.md).",
        "See `docs/<topic>.md`, `docs/*.md`, `$HOME/docs/gone.md` and [a](docs/NNN-title.md).",
        "See [the report](docs/built/report.md).",
        "See [theirs](../sibling/docs/gone.md) and `vendor/docs/gone.md`.",
        "See `docs/gone.md` if it exists.",
        "Create `docs/gone.md`.\n\n# Later\n\nRead `docs/gone.md`.",
        "```\nSee [a](docs/gone.md)\n```\n\n<!-- See docs/gone.md -->\n\nUse `[a](docs/gone.md)`.",
        "Prefer \"see [setup](docs/gone.md)\" to a bare link.",
    ];
    for line in lines {
        assert_eq!(project(line).findings(&[]), NONE, "{line}");
    }
}

#[test]
fn text_that_only_codex_or_a_skill_delivers_is_checked() {
    let sandbox = Sandbox::new(&[
        ("loadlint.toml", "profiles = [\"codex\"]\n"),
        ("AGENTS.md", "[Setup](setup.md)\n"),
        (".claude/skills/ship/SKILL.md", "---\ndescription: Ships\n---\n[Steps](steps.md)\n"),
    ]);
    assert_eq!(sandbox.findings(&[]), ["warning dead-pointer AGENTS.md:1"]);
    sandbox.write("loadlint.toml", "profiles = [\"200k\"]\n");
    assert!(sandbox.findings(&[]).contains(&"warning dead-pointer .claude/skills/ship/SKILL.md:4".to_owned()));
}

#[test]
fn a_baseline_accepts_each_pointer_by_itself() {
    let sandbox = project("[a](one.md) [b](two.md)\n");
    sandbox.run(&["baseline"]).exits(0);
    sandbox.write("CLAUDE.md", "[b](two.md)\n");
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.write("CLAUDE.md", "[b](two.md) [c](three.md)\n");
    assert_eq!(sandbox.findings(&[]), ["warning dead-pointer CLAUDE.md:1"]);
}

#[test]
fn a_document_to_read_must_fit_in_one_call() {
    let sandbox = project("Read `docs/design.md` first.\n");
    sandbox.write("docs/design.md", prose(90_000));
    assert_eq!(sandbox.findings(&[]), NONE, "the estimate lies on both sides of the limit");
    sandbox.write("docs/design.md", prose(120_000));
    assert_eq!(sandbox.findings(&[]), ["warning paginated-read docs/design.md:1"]);
    assert!(message(&sandbox).ends_with("CLAUDE.md:1 tells the model to read it"));
    for line in
        ["See `docs/design.md`.", "Read the section on caching in `docs/design.md`.", "Never read docs/design.md."]
    {
        sandbox.write("CLAUDE.md", line);
        assert_eq!(sandbox.findings(&[]), NONE, "{line}");
    }
}
