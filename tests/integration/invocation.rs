//! The body of a skill: `context --skill` and `--compact`, and the rules on what is cut, replaced or run.

use serde_json::json;

use crate::rules::fires;
use crate::sandbox::{Sandbox, prose, text};

const NONE: [&str; 0] = [];
const SKILL: &str = ".claude/skills/a/SKILL.md";

/// The body starts on line 4.
fn skill(body: &str) -> String {
    format!("---\ndescription: d\n---\n{body}")
}

#[test]
fn context_says_what_a_compaction_takes_and_when_it_returns() {
    let sandbox = Sandbox::new(&[
        ("AGENTS.md", "root"),
        ("a/CLAUDE.md", &"x".repeat(20_000)),
        ("a/b/CLAUDE.md", &"中".repeat(6_667)),
        ("a/b/c/AGENTS.md", "nested"),
        (".claude/commands/long.md", &prose(30_000)),
    ]);
    let args = ["context", "--touch", "a/b/c/x", "--skill", "/long", "--compact"];
    let context = sandbox.json(&args);
    let expected = json!([
        {"path": "a/b/c/AGENTS.md", "returns": "next-touch"},
        {"path": "a/CLAUDE.md", "returns": "if-recent"},
        {"path": "a/b/CLAUDE.md", "returns": "next-touch"},
    ]);
    let compacted = context["compacted"].as_array().unwrap();
    assert!(compacted.len() == 3 && expected.as_array().unwrap().iter().all(|file| compacted.contains(file)));
    let [root, long] = &context["files"].as_array().unwrap()[..] else { panic!("{context}") };
    assert_eq!((text(&root["text"]), text(&long["text"])), ("root", &prose(30_000)[..19_900]));
    assert_eq!(long["first_lost_line"], prose(30_000)[..19_900].matches('\n').count() + 1);
    assert_eq!(context["skills"][0]["name"], "long");
    sandbox.run(&args).exits(0).says("a/CLAUDE.md: depends on timing");
}

#[test]
fn context_runs_no_command_and_refuses_an_unknown_skill() {
    let sandbox = Sandbox::new(&[(SKILL, &skill("!`touch ran`"))]);
    sandbox.run(&["context", "--skill", "a"]).exits(0).says("it runs 1 shell command");
    assert!(!sandbox.root.join("ran").exists());
    sandbox.run(&["context", "--skill", "b"]).exits(2).says("--skill b: no skill or command has that name");
    sandbox.write(SKILL, "---\npaths: src/**\n---\nx");
    sandbox.run(&["context", "--skill", "a"]).exits(2).says("until a file that its `paths` match is touched");
    sandbox.run(&["context", "--compact", "--profile", "codex"]).exits(2).says("--compact is modelled for Claude");
}

#[test]
fn compacted_skill() {
    let body = format!("{}# Before you push\n\nRun the tests.\n", "A rule of twenty ch\n".repeat(1_100));
    let sandbox = Sandbox::new(&[(SKILL, &skill(&body))]);
    fires("compacted-skill", &sandbox, &["note compacted-skill .claude/skills/a/SKILL.md:996"]);
    sandbox.write(SKILL, format!("---\ndescription: d\ncontext: fork\n---\n{body}"));
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn compacted_skill_does_not_count_the_path_of_the_checkout() {
    let header = "Base directory for this skill: .claude/skills/a\n\n";
    let sandbox = Sandbox::new(&[(SKILL, &skill(&"x".repeat(20_001 - header.len())))]);
    assert_eq!(sandbox.findings(&[]), NONE);
    assert_eq!(sandbox.json(&["context", "--skill", "a", "--compact"])["files"][0]["status"], "prefix");
    sandbox.write(SKILL, skill(&"x".repeat(20_002 - header.len())));
    assert_eq!(sandbox.findings(&[]), ["note compacted-skill .claude/skills/a/SKILL.md:4"]);
}

#[test]
fn many_compacted_skills_are_one_note() {
    let sandbox = Sandbox::new(&[]);
    for name in ["a", "b", "c", "d", "e", "f"] {
        sandbox.write(format!(".claude/commands/{name}.md"), "x\n".repeat(11_000));
    }
    assert_eq!(sandbox.findings(&[]), ["note compacted-skill .claude/commands/a.md:9951"]);
    assert_eq!(sandbox.findings(&[".claude/commands/f.md"]), ["note compacted-skill .claude/commands/f.md:9951"]);
}

#[test]
fn mangled_skill() {
    let body = "Check $ARGUMENTS.\n\n```sh\nawk '$1 > 3'\nawk '/x/ {print $2}'\n```\n\n<!-- !`make clean` -->\n";
    let expected = [7, 11].map(|line| format!("warning mangled-skill {SKILL}:{line}"));
    fires("mangled-skill", &Sandbox::new(&[(SKILL, &skill(body))]), &[&expected[0], &expected[1]]);
}

#[test]
fn mangled_skill_is_sure_before_it_warns() {
    let cases = [
        (Some("warning"), "$ARGUMENTS costs $1/mo."),
        (Some("warning"), "$ARGUMENTS\n```\nf() {\r\n  echo \"$1\"\r\n}\n```"),
        (Some("warning"), "$ARGUMENTS cd \"$(dirname \"$0\")\""),
        (Some("warning"), "$ARGUMENTS awk -F'|' -v a=b '{\n  print $1\n}'"),
        (Some("warning"), "Write `` !`date` `` to run it."),
        (Some("warning"), "```md\n---\ndescription: x\n---\n!`git diff`\n```"),
        (Some("warning"), "````md\n```!\ndate\n```\n````"),
        (Some("note"), "SELECT a FROM b WHERE c = $1"),
        (Some("note"), "```\n#!/bin/bash\nP=$1\n```"),
        (None, "Fix issue $1 in $2/src, and $0/module."),
        (None, "```sh\ngh issue view \"$1\" | awk '{print $2}'\n```"),
        (None, "```sh\nf() {\n  ls\n}\nf \"$1\"\n```"),
        (None, "$ARGUMENTS SELECT a FROM b WHERE c = $1"),
        (None, "awk -F, '{print $1, $0}' and awk '\\$1 > 3'"),
        (None, "$1.50/mo, US$1/mo, $1,000/mo and $1k/mo"),
        (None, "Status: !`git status`\n```\n!`git diff`\n```\n```!\ndate\n```"),
        (None, "<!-- `println!` and `a !` or `b`, ! `date` -->"),
    ];
    let sandbox = Sandbox::new(&[]);
    for (index, (_, body)) in cases.iter().enumerate() {
        sandbox.write(format!(".claude/skills/s{index}/SKILL.md"), skill(body));
    }
    let findings = sandbox.findings(&[]);
    for (index, (severity, body)) in cases.into_iter().enumerate() {
        let finding = findings.iter().find(|it| it.contains(&format!("mangled-skill .claude/skills/s{index}/")));
        assert_eq!(finding.and_then(|finding| finding.split(' ').next()), severity, "{body}");
    }
}

#[test]
fn a_mention_in_a_skill_counts_from_the_working_folder() {
    let quiet = "@${CLAUDE_SKILL_DIR}/ref.md, @both.md, `@ref.md`, @sam and @docs\n```\n@ref.md\n```\n";
    let sandbox = Sandbox::new(&[
        (SKILL, &skill(quiet)),
        (".claude/skills/a/ref.md", "x"),
        (".claude/skills/a/docs/b.md", "x"),
        (".claude/skills/a/both.md", "x"),
        ("both.md", "x"),
    ]);
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.write(SKILL, skill("See @ref.md.\nAnd @./docs/b.md#top, and @ref.md again."));
    assert_eq!(sandbox.findings(&[]), [format!("warning inert-import {SKILL}:4")]);
    sandbox.run(&[]).exits(0).says("@${CLAUDE_SKILL_DIR}/ref.md").says("the same holds for docs/b.md");
}

/// Each form was tried on 2.1.358.
#[test]
fn context_lists_the_attached_files() {
    let attaching = ["%", "`cat %`", "```\n%\n```", "<!-- % -->", "(see %).", "%#L1", "。%", "%。次"];
    let inert = ["`%`", "<!--%-->", "(%)", "**%**", "\"%\"", "x%", "\\%", "%'s", "%:12", "%_"];
    let names: Vec<String> = (0..attaching.len() + inert.len()).map(|index| format!("f{index}.txt")).collect();
    let forms = attaching.iter().chain(&inert).zip(&names);
    let lines: Vec<String> = forms.map(|(form, name)| form.replace('%', &format!("@{name}"))).collect();
    let body = skill(&(lines.join("\n\n") + " @missing.txt @f0.txt"));
    let mut files: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), "dummy")).collect();
    files.push((SKILL, &body));
    assert_eq!(Sandbox::new(&files).json(&["context", "--skill", "a"])["attached"], json!(names[..attaching.len()]));
}

#[test]
fn an_attached_secret_is_reported_and_repaired() {
    let sandbox = Sandbox::new(&[
        (
            SKILL,
            &skill("Never read @.env.local.\n\n```\ncurl -d @secrets.json\n```\n\n@.npmrc `@.env` @acme/credentials\n"),
        ),
        (".claude/settings.json", r#"{"permissions":{"deny":["Read(./.npmrc)"]}}"#),
    ]);
    assert_eq!(sandbox.json(&["check"])["findings"].as_array().unwrap().len(), 2);
    sandbox.run(&["check", "--fix"]);
    let repaired =
        "Never read `@.env.local`.\n\n```\ncurl -d \"@secrets.json\"\n```\n\n@.npmrc `@.env` @acme/credentials\n";
    assert_eq!(sandbox.read(SKILL), skill(repaired));
}
