//! Imports and scopes that a slip in Markdown or a line ending switches off, and the limits on nesting.

use crate::sandbox::Sandbox;

const NONE: [&str; 0] = [];

fn with_docs(instructions: &str) -> Sandbox {
    Sandbox::new(&[("CLAUDE.md", instructions), ("docs/a.md", "a"), ("docs/b.json", "{}"), ("theme.css", "")])
}

fn loads_the_doc(sandbox: &Sandbox) -> bool {
    sandbox.json(&["context"])["files"].as_array().unwrap().iter().any(|file| file["path"] == "docs/a.md")
}

#[test]
fn a_word_before_the_path_is_reported_and_removed() {
    for (written, fixed) in [
        ("@import docs/a.md\n", "@docs/a.md\n"),
        ("- Style: @include \"./docs/a.md\"\r\n", "- Style: @docs/a.md\r\n"),
        ("See @Import: docs/a.md.\n", "See @docs/a.md.\n"),
    ] {
        let sandbox = with_docs(written);
        sandbox.run(&[]).exits(1).says("does not import docs/a.md: the path must come right after");
        sandbox.run(&["check", "--fix"]).exits(0);
        assert_eq!(sandbox.read("CLAUDE.md"), fixed);
        assert!(loads_the_doc(&sandbox));
    }
    assert_eq!(with_docs("@import docs/b.json\n").findings(&[]), ["error inert-import CLAUDE.md:1"]);
}

#[test]
fn other_uses_of_the_word_are_quiet() {
    let text = "@import \"theme.css\";\n\n@import @docs/a.md\n\n@import gone.md\n\nUse `@import docs/a.md`.\n\n\
        We @import docs/b.json in Sass.\n\n@import\ndocs/a.md\n\n```\n@import docs/a.md\n```\n";
    assert_eq!(with_docs(text).findings(&[]), NONE);
}

#[test]
fn an_import_below_a_fence_that_never_closes_is_reported() {
    let nested = with_docs("```markdown\n```sh\nmake\n```\n```\n@docs/a.md\n");
    assert_eq!(nested.findings(&[]), ["error inert-import CLAUDE.md:6"]);
    nested.run(&[]).says("fence on line 5 never closes");
    assert!(!loads_the_doc(&nested));

    let forgotten = with_docs("~~~sh\r\nmake\r\n\r\n## More\r\n\r\nSee @docs/a.md\r\n");
    assert_eq!(forgotten.findings(&[]), ["error inert-import CLAUDE.md:6"]);
}

#[test]
fn what_is_meant_as_code_in_an_open_fence_is_quiet() {
    for text in [
        "```\n@docs/a.md\n",
        "```markdown\n# Example\n\n@docs/a.md\n",
        "```sh\nmake\n\n`@docs/a.md` and @gone.md\n",
        "````sh\nmake\n\n```\n@docs/a.md\n```\n",
    ] {
        assert_eq!(with_docs(text).findings(&[]), NONE, "{text:?}");
    }
}

#[test]
fn a_rule_with_lone_carriage_returns_is_reported_and_mended() {
    let rule = ".claude/rules/a.md";
    let sandbox = Sandbox::new(&[(rule, "---\rpaths: src\r---\rbody\r"), ("src/a.ts", "")]);
    assert_eq!(sandbox.findings(&[]), ["warning scope-ignored .claude/rules/a.md:1"]);
    sandbox.run(&[]).says("its lines end in CR alone");
    sandbox.run(&["check", "--fix"]).exits(0);
    assert_eq!(sandbox.read(rule), "---\npaths: src\n---\nbody\n");

    for unscoped in ["---\rdescription: x\r---\rbody\r", "---\rglobs: src\ralwaysApply: true\r---\rbody\r"] {
        sandbox.write(rule, unscoped);
        assert_eq!(sandbox.findings(&[]), NONE);
    }
}

#[test]
fn nesting_is_followed_to_its_limit_and_is_text_past_it() {
    let indented = |depth: usize| with_docs(&format!("{}    @docs/a.md\n", "> ".repeat(depth)));
    assert!(!loads_the_doc(&indented(1_000)));
    assert!(loads_the_doc(&indented(1_001)));
    // Each line without a marker has every quote around it read again, which must not grow without bound.
    assert!(loads_the_doc(&with_docs(&format!("{}\n@docs/a.md\n", format!("{}a\nb\n", "> ".repeat(40)).repeat(40)))));
}
