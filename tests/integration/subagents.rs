//! Subagents and output styles: what `check` says of them, and how `context --agent` reads. What the client does is
//! in the recorded cases.

use crate::sandbox::{Sandbox, prose, text};

const SETTINGS: &str = ".claude/settings.json";
const NONE: [&str; 0] = [];

fn agent(name: &str, more: &str) -> String {
    format!("---\nname: {name}\ndescription: Reviews code.\n{more}---\nReview it.\n")
}

#[test]
fn a_subagent_that_is_not_registered_is_reported_with_its_cause() {
    let cases = [
        (format!("\n{}", agent("a", "")), "starts on line 1"),
        ("# Reviewer\n\nYou are a reviewer.\n".into(), "no frontmatter"),
        (agent("a", "<example>\nuser: hi\n</example>\n"), "not valid YAML"),
        ("---\ndescription: Reviews code.\n---\n".into(), "no `name`"),
        ("---\r\nname: a\r\n---\r\n".into(), "no `description`"),
        ("# Reviewer\n\n## 1. Role\n".into(), "no frontmatter"),
        (agent("team:a", ""), "colon"),
        (agent("a", "hooks:\n  PreToolUse:\n    - command: x\n"), "`hooks.PreToolUse[0]` has no `hooks`"),
    ];
    let sandbox = Sandbox::new(&[]);
    for (source, cause) in cases {
        sandbox.write(".claude/agents/a.md", source);
        assert_eq!(sandbox.findings(&[]), ["warning unloaded-file .claude/agents/a.md:1"], "{cause}");
        sandbox.run(&["check"]).says(cause);
    }
}

#[test]
fn supporting_documents_are_quiet() {
    let sandbox = Sandbox::new(&[
        (".claude/agents/README.md", "You are welcome to add one.\n"),
        (".claude/agents/_base.md", "You are careful.\n"),
        (".claude/agents/agent-template.md", "---\nname:\ndescription:\n---\n"),
        (".claude/agents/guide.md", "# Guide\n\n```\n---\nname: a\ndescription: b\n---\n```\n"),
        (".claude/agents/references/list.md", "---\ndescription: A checklist.\n---\nYou are done when it is empty.\n"),
    ]);
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn a_namesake_is_reported_unless_it_is_a_copy() {
    let sandbox = Sandbox::new(&[(".claude/agents/a.md", &agent("x", "")), (".claude/agents/b/a.md", &agent("x", ""))]);
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.write(".claude/agents/a.md", agent("x", "model: haiku\n"));
    assert_eq!(sandbox.findings(&[]), ["warning unloaded-file .claude/agents/a.md:2"]);
    sandbox.run(&["check"]).says(".claude/agents/b/a.md");
}

#[test]
fn an_output_style_must_be_named_to_the_letter() {
    let sandbox = Sandbox::new(&[(".claude/output-styles/terse.md", "---\nname: Very Terse\n---\nBe brief.\n")]);
    for quiet in ["Very Terse", "explanatory", "default", "plugin:terse"] {
        sandbox.write(SETTINGS, format!(r#"{{"outputStyle": "{quiet}"}}"#));
        assert_eq!(sandbox.findings(&[]), NONE, "{quiet}");
    }
    sandbox.write(SETTINGS, r#"{"outputStyle": "other", "enabledPlugins": {"a@b": true}}"#);
    sandbox.write(".claude/settings.local.json", r#"{"outputStyle": "mine"}"#);
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.write(SETTINGS, "{\n\"outputStyle\": \"terse\"}");
    assert_eq!(sandbox.findings(&[]), ["warning unloaded-file .claude/settings.json:2"]);
    sandbox.run(&["check"]).says("write \"Very Terse\"");
}

#[test]
fn a_skill_that_is_not_preloaded_is_reported() {
    let sandbox = Sandbox::new(&[
        (".claude/agents/a.md", &agent("a", "skills: [one, alias, simplify, plugin:x]\n")),
        (".claude/skills/one/SKILL.md", "---\nname: alias\ndescription: One.\n---\nOne.\n"),
        (".claude/skills/manual/SKILL.md", "---\ndisable-model-invocation: true\n---\nManual.\n"),
    ]);
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.write(".claude/agents/a.md", agent("a", "skills:\n  - gone\n  - manual\n"));
    assert_eq!(sandbox.findings(&[]), [5, 6].map(|line| format!("warning unloaded-file .claude/agents/a.md:{line}")));
}

#[cfg(unix)]
#[test]
fn a_name_that_may_be_in_a_subfolder_or_behind_a_link_is_quiet() {
    let sandbox = Sandbox::new(&[
        (".claude/agents/a.md", &agent("a", "skills: [nested, linked]\n")),
        ("sub/.claude/skills/nested/SKILL.md", "Nested.\n"),
        (SETTINGS, r#"{"outputStyle": "terse"}"#),
    ]);
    sandbox.link(".claude/skills/linked", "../../../elsewhere/linked");
    sandbox.link(".claude/output-styles", "../../elsewhere/styles");
    let findings = sandbox.findings(&[]);
    assert!(findings.iter().all(|it| !it.contains("agents/a.md") && !it.contains(SETTINGS)), "{findings:?}");
}

#[test]
fn context_says_plainly_that_explore_has_no_claude_md() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "Root."), (".claude/agents/a.md", &agent("reviewer", ""))]);
    sandbox.run(&["context", "--agent", "Explore"]).exits(0).says("given no CLAUDE.md at launch");
    sandbox.run(&["context", "--agent", "a"]).exits(2).says("no subagent is registered as `a`").says("reviewer");
    sandbox.run(&["context", "--agent", "Plan", "--profile", "codex"]).exits(2).says("Claude Code only");
}

#[test]
fn a_subagent_has_the_skill_budget_of_its_own_model_if_it_has_the_tool() {
    let sandbox = Sandbox::new(&[
        (".claude/agents/a.md", &agent("small", "model: claude-haiku-4-5\n")),
        (".claude/agents/b.md", &agent("bare", "tools: Read\n")),
        (".claude/skills/one/SKILL.md", &prose(100)),
    ]);
    let context = |name| sandbox.json(&["context", "--model", "opus", "--agent", name]);
    assert_eq!(text(&context("small")["profile"]), "200k");
    assert_eq!(context("small")["skill_listing"]["budget"], 8_000);
    assert_eq!(context("Plan")["skill_listing"]["budget"], 30_000);
    assert!(context("bare")["skill_listing"].is_null());

    sandbox.write("sub/.claude/skills/nested/SKILL.md", "Nested.\n");
    sandbox.write("sub/x.ts", "x");
    let after_touch = |name| sandbox.json(&["context", "--agent", name, "--touch", "sub/x.ts"])["skills"].clone();
    assert_eq!(after_touch("small")[1]["name"], "nested");
    assert_eq!(after_touch("bare"), serde_json::json!([]));
}
