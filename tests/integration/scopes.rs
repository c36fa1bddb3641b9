//! What a rule applies to: `show`'s patterns and sections, patterns that leak, and patterns that a change empties.

use serde_json::json;

use crate::sandbox::{Sandbox, scoped, text};

const RULE: &str = ".claude/rules/a.md";
const NONE: [&str; 0] = [];

fn with_rule(paths: &str, files: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new(&[(RULE, &scoped(paths, "Text"))]);
    files.iter().for_each(|file| sandbox.write(file, file));
    sandbox
}

#[test]
fn show_counts_each_pattern_and_gives_an_example_from_each_place() {
    let files = ["src/a.rs", "src/b.rs", "src/c.rs", "src/d.rs", "web/src/e.md", "f.ts", "g.test.ts"];
    let sandbox = with_rule("src/**, *.ts, !*.test.ts, lib/**", &files);
    let shown = sandbox.json(&["show", RULE]);
    let expected = json!([
        {"pattern": "src/**", "matches": 5, "examples": ["src/b.rs", "web/src/e.md", "src/a.rs"]},
        {"pattern": "*.ts", "matches": 1, "examples": ["f.ts"]},
        {"pattern": "!*.test.ts", "matches": 1, "examples": ["g.test.ts"]},
        {"pattern": "lib/**", "matches": 0, "examples": []},
    ]);
    assert_eq!((&shown["patterns"], &shown["matches"]), (&expected, &json!(6)));
    sandbox.run(&["show", RULE]).says("Applies to 6 files").says("4 in src and 1 in web/src");

    sandbox.write("web/.claude/rules/b.md", scoped("/src/**", "Text"));
    assert_eq!(sandbox.json(&["show", "web/.claude/rules/b.md"])["patterns"][0]["examples"], json!(["web/src/e.md"]));
}

#[test]
fn show_ranks_sections_with_their_subsections() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "# T\n## A\na\n## B\n### C\n```\n## no\n```\n")]);
    let expected = json!([
        {"heading": "B", "line": 4, "chars": 25},
        {"heading": "A", "line": 2, "chars": 7},
        {"heading": "T", "line": 1, "chars": 4},
    ]);
    assert_eq!(sandbox.json(&["show", "CLAUDE.md"])["sections"], expected);
}

#[test]
fn a_leaking_pattern_is_one_finding_and_each_cure_works() {
    let sandbox = with_rule("src/**", &["src/a.rs", "src/deep/b.rs", "docs/src/page.md"]);
    sandbox.write(".claude/rules/b.md", scoped("src/**", "More"));
    assert_eq!(sandbox.findings(&[]), ["warning scope-leak .claude/rules/a.md:3"]);
    let finding = || sandbox.json(&["check"])["findings"][0].clone();
    assert_eq!(finding()["related"], json!([".claude/rules/b.md"]));
    assert!(text(&finding()["help"]).contains("`/src/**`"));
    sandbox.write(".github/copilot-instructions.md", "Text");
    assert!(text(&finding()["help"]).contains("`src/**/*`"));
    std::fs::remove_file(sandbox.prepare(".github/copilot-instructions.md")).unwrap();

    for (cure, matches) in [("/src/**", 2), ("src/**/*", 2), ("**/src/**", 3)] {
        sandbox.write(RULE, scoped(cure, "Text"));
        sandbox.write(".claude/rules/b.md", scoped(cure, "More"));
        assert_eq!(sandbox.findings(&[]), NONE);
        assert_eq!(sandbox.json(&["show", RULE])["matches"], matches);
    }
}

#[test]
fn matches_that_look_meant_are_quiet_or_notes() {
    assert_eq!(with_rule("src/**", &["web/src/a.ts"]).findings(&[]), NONE);
    assert_eq!(with_rule("src/**, web/**", &["src/a.ts", "web/src/a.ts"]).findings(&[]), NONE);
    assert_eq!(with_rule("Makefile", &["Makefile", "web/Makefile"]).findings(&[]), NONE);
    let note = ["note scope-leak .claude/rules/a.md:3"];
    assert_eq!(with_rule("tests/**", &["tests/a", "web/tests/a"]).findings(&[]), note);
    assert_eq!(
        with_rule("src/**", &["src/a", "a/src/a", "b/src/a", "c/src/a", "d/src/a", "e/src/a"]).findings(&[]),
        note
    );
}

#[test]
fn a_rule_that_waits_for_a_file_type_is_a_note() {
    assert_eq!(
        with_rule("**/*.dart, **/pubspec.yaml", &["a.rs"]).findings(&[]),
        ["note dead-scope .claude/rules/a.md:2"]
    );
    assert_eq!(with_rule("app/*.dart", &["lib/a.dart"]).findings(&[]), ["warning dead-scope .claude/rules/a.md:2"]);
}

#[test]
fn a_stray_match_does_not_hide_that_the_top_folder_has_moved() {
    let sandbox = with_rule("docs/**", &["docs/a.md", "web/docs/b.md"]);
    sandbox.commit_all();
    sandbox.git(&["mv", "docs", "site"]);
    assert_eq!(sandbox.findings(&["--staged"]), ["warning dead-scope .claude/rules/a.md:3"]);
}

#[test]
fn a_change_that_takes_a_patterns_last_match_is_reported() {
    let sandbox = with_rule("api/**, web/**, later/**", &["api/a.ts", "api/b.ts", "web/c.ts"]);
    sandbox.commit_all();
    sandbox.git(&["rm", "-q", "api/a.ts"]);
    assert_eq!(sandbox.findings(&["--staged"]), NONE);
    sandbox.git(&["mv", "api", "server"]);
    let dead = ["warning dead-scope .claude/rules/a.md:3"];
    assert_eq!(sandbox.findings(&["--staged"]), dead);
    sandbox.run(&["check", "--staged"]).says("server/b.ts");
    sandbox.commit_all();
    assert_eq!(sandbox.findings(&["--since", "HEAD~1"]), dead);
    assert_eq!(sandbox.findings(&["--staged"]), NONE);
    assert_eq!(sandbox.findings(&[]), NONE);

    // A file that git only stops tracking is still there for the client.
    sandbox.write(".gitignore", "web/\n");
    sandbox.git(&["add", ".gitignore"]);
    sandbox.git(&["rm", "-q", "--cached", "web/c.ts"]);
    assert_eq!(sandbox.findings(&["--staged"]), NONE);
}
