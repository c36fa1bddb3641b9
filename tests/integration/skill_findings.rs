//! What `check`, `report` and `show` say about skills and commands.

use serde_json::{Value, json};

use crate::rules::fires;
use crate::sandbox::{Sandbox, text};

const NONE: [&str; 0] = [];

fn path_of(name: &str) -> String {
    format!(".claude/skills/{name}/SKILL.md")
}

fn skill(description: &str) -> String {
    format!("---\ndescription: {description}\n---\nBody.\n")
}

/// Skills `s1`, `s2` and so on, each with a description of 300 characters. Five fit on `200k`.
fn with_skills(count: usize) -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    (1..=count).for_each(|number| sandbox.write(path_of(&format!("s{number}")), skill(&"d".repeat(300))));
    sandbox
}

fn only_finding(sandbox: &Sandbox, args: &[&str]) -> Value {
    let findings = sandbox.json(&[&["check"], args].concat())["findings"].clone();
    assert_eq!(findings.as_array().unwrap().len(), 1, "{findings}");
    findings[0].clone()
}

/// The settings that the help gives for copying.
fn advised_settings(sandbox: &Sandbox) -> String {
    let finding = only_finding(sandbox, &[]);
    format!("{{{}}}", text(&finding["help"]).lines().filter(|line| line.starts_with("  ")).collect::<String>())
}

#[test]
fn dropped_description() {
    assert_eq!(with_skills(5).findings(&[]), NONE);
    let sandbox = with_skills(8);
    fires("dropped-description", &sandbox, &["warning dropped-description .claude/skills/s6/SKILL.md:2"]);
    let finding = only_finding(&sandbox, &[]);
    assert_eq!(finding["related"], json!([path_of("s7"), path_of("s8")]));
    assert_eq!(finding["profiles"], json!(["200k"]));
    assert_eq!(sandbox.findings(&["--profile", "1m"]), NONE);
    assert_eq!(only_finding(&sandbox, &[".claude/skills/s8"])["path"], path_of("s8"));
}

#[test]
fn the_advised_settings_fit_every_description() {
    let sandbox = with_skills(90);
    sandbox.write(path_of("wide"), skill(&"中".repeat(2_000)));
    assert_eq!(only_finding(&sandbox, &[])["profiles"].as_array().unwrap().len(), 3);
    let advised = advised_settings(&sandbox);
    sandbox.write(".claude/settings.json", &advised);
    assert_eq!(sandbox.findings(&[]), NONE);

    let mut less: Value = serde_json::from_str(&advised).unwrap();
    assert_eq!(less["skillListingMaxDescChars"], 2_000);
    less["skillListingBudgetFraction"] = (less["skillListingBudgetFraction"].as_f64().unwrap() - 0.001).into();
    sandbox.write(".claude/settings.json", less.to_string());
    assert_eq!(sandbox.json(&["report"])["addons"]["200k"]["skills"]["arriving"], 90);

    // A fixed budget beats any fraction.
    sandbox.write(".claude/settings.json", r#"{"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "9000"}}"#);
    let advised = advised_settings(&sandbox);
    assert!(!advised.contains("Fraction"), "{advised}");
    sandbox.write(".claude/settings.json", advised);
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn a_commit_that_pushes_one_more_description_out_is_noticed() {
    let sandbox = with_skills(8);
    sandbox.run(&["baseline"]).exits(0);
    sandbox.commit_all();
    sandbox.write(path_of("s7"), skill(&"e".repeat(400)));
    sandbox.write(path_of("s1"), skill(&"e".repeat(500)));
    assert_eq!(sandbox.findings(&["--staged"]), NONE);
    sandbox.git(&["add", "--all"]);
    assert_eq!(sandbox.findings(&["--staged"]), ["warning dropped-description .claude/skills/s5/SKILL.md:2"]);
    sandbox.run(&["check", "--staged", "--strict"]).exits(1);
}

#[test]
fn a_comment_or_an_exclude_covers_one_skill() {
    let sandbox = with_skills(8);
    sandbox.write(path_of("s6"), skill(&"d".repeat(300)) + "\n<!-- loadlint-ignore dropped-description -->\n");
    sandbox.write("loadlint.toml", "exclude = ['.claude/skills/s7']");
    let finding = only_finding(&sandbox, &[]);
    assert_eq!((text(&finding["path"]), &finding["related"]), (path_of("s8").as_str(), &json!([])));
}

#[test]
fn a_budget_covers_skills_only_if_it_names_them() {
    let sandbox = with_skills(1);
    let budgets =
        "[budgets]\nlaunch.chars = 1\ntouch.chars = 1\nfiles = [{ paths = ['**/*.md', '.claude'], lines = 1 }";
    sandbox.write("loadlint.toml", format!("{budgets}]"));
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.write("loadlint.toml", format!("{budgets}, {{ paths = ['**/SKILL.md'], lines = 3 }}]"));
    assert_eq!(sandbox.findings(&[]), ["error over-budget .claude/skills/s1/SKILL.md:1"]);
}

#[test]
fn a_skill_that_is_never_found() {
    let text = skill("Deploys.");
    let lost = [
        ".claude/skill/a/SKILL.md",
        ".claude/skills/b.md",
        ".claude/skills/c/c.md",
        ".claude/skills/d/skill.md",
        ".claude/skills/group/e/SKILL.md",
        ".claude/skills/synced/SKILL.md",
    ];
    let sandbox = Sandbox::new(&lost.map(|path| (path, text.as_str())));
    assert_eq!(sandbox.findings(&[]), lost.map(|path| format!("warning unloaded-file {path}:1")));
    sandbox.run(&["show", lost[4]]).says("only one folder below").says("The guard does not protect this file");

    let sandbox = Sandbox::new(&[(".claude/skills/group/f.md", "---\nname: f\ndescription: Deploys.\n---\n")]);
    assert_eq!(sandbox.findings(&[]), ["warning unloaded-file .claude/skills/group/f.md:1"]);

    let sandbox = Sandbox::new(&[(&path_of("a"), &text), (".claude/commands/a.md", "Deploy.")]);
    sandbox.write(path_of("big"), text + &"x".repeat(1_000_000));
    let skipped = [".claude/commands/a.md", ".claude/skills/big/SKILL.md"];
    assert_eq!(sandbox.findings(&[]), skipped.map(|path| format!("warning unloaded-file {path}:1")));
    sandbox.run(&["show", skipped[0]]).says(".claude/skills/a/SKILL.md has the same name");
}

#[test]
fn files_that_are_no_skills_of_this_project_are_quiet() {
    let quiet = [
        ".claude/skills/a/SKILL.md",
        ".claude/skills/a/part/SKILL.md",
        ".claude/skills/a/reference.md",
        ".claude/skills/a.md",
        ".claude/skills/README.md",
        ".claude/skills/named.md",
        ".claude/skills/shared/style.md",
        ".claude/skills/_archive/old/SKILL.md",
        ".claude/skills/templates/new/SKILL.md",
        ".agents/skills/b/SKILL.md",
        "plugins/p/skills/c/SKILL.md",
        "templates/app/.claude/skills/d.md",
    ];
    let text = skill("Deploys.");
    let sandbox = Sandbox::new(&quiet.map(|path| (path, text.as_str())));
    sandbox.write(".claude/commands/a.md", "Follow .claude/skills/a/SKILL.md.");
    sandbox.write(".claude/skills/notes.md", "# Notes\n");
    sandbox.write("CLAUDE.md", "Before a release, read `.claude/skills/named.md`.\n");
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn frontmatter_that_loses_text() {
    let check = |content: &str| Sandbox::new(&[(&path_of("new-template"), content)]).run(&["check"]).exits(0);
    check(&skill("Fixes issue #12 and others")).says("never sees \"#12 and others\"");
    check("---\r\ndescription: Posts to\r\n  the #ops channel\r\n---\r\nBody.").says("never sees \"#ops channel\"");
    let broken = check("---\ndescription: \"Ships\" it\ndisable-model-invocation: true\n---\nBody.");
    assert!(!broken.stdout.contains("another project"));
    broken.says("not valid YAML").says("only people were meant to");
    check(&format!("\n{}", skill("Late."))).says("does not start on line 1");
    check("---\ndescription: Open.\n\nBody.").says("never closed");
    check(&skill("Before --- after")).says("the frontmatter ends at this `---`");
    for fine in ["\"Fixes #12\"", "Use when: issue #12", ">\n  Fixes #12", "For C# code", "Ships. # keep it short"] {
        check(&skill(fine)).says("No findings");
    }
    check("# Title\n\n```\n---\ndescription: An example.\n---\n```\n").says("No findings");
}

#[test]
fn a_skill_in_another_encoding_is_garbled() {
    let sandbox = Sandbox::new(&[]);
    sandbox.write(path_of("a"), skill("Ships.").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    assert_eq!(sandbox.findings(&[]), ["warning garbled-text .claude/skills/a/SKILL.md:1"]);
}

#[test]
fn report_and_show_give_the_listing() {
    let sandbox = with_skills(8);
    sandbox.write("CLAUDE.md", "Be brief.");
    let report = sandbox.json(&["report"]);
    assert_eq!(report["launch"]["200k"]["chars"], 9);
    assert_eq!(report["addons"]["1m"]["skills"]["arriving"], 8);
    let table =
        sandbox.run(&["report"]).says("On 200k the model gets 5 of 8 skill descriptions").says("lists all 9 files");
    assert!(!table.stdout.contains("SKILL.md"));
    sandbox.run(&["report", ".claude/skills"]).says(&path_of("s8"));

    let listing = &sandbox.json(&["show", &path_of("s8")])["listing"];
    assert_eq!([&listing[0]["status"], &listing[1]["status"]], ["name-only", "whole"]);
    assert_eq!(listing[1]["text"], "d".repeat(300));
}

#[test]
fn show_says_that_the_guard_protects_only_what_it_does() {
    let sandbox = Sandbox::new(&[("notes.md", "Notes.")]);
    assert_eq!(sandbox.json(&["show", "notes.md"])["write"]["is_guarded"], false);
    sandbox.write("loadlint.toml", "guard.paths = ['notes.md']");
    sandbox.run(&["show", "notes.md"]).says("`loadlint guard install` refuses such a Write");
}

#[cfg(unix)]
#[test]
fn a_link_to_a_skill_that_leads_nowhere() {
    let sandbox = Sandbox::new(&[(".agents/skills/a/SKILL.md", &skill("Ships.")), (".gitignore", "vendor/\n")]);
    sandbox.link(".claude/skills/a", "../../.agents/skills/a");
    sandbox.link(".claude/skills/installed", "../../vendor/skills/installed");
    sandbox.write(".claude/skills/LICENSE", "All rights reserved.");
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.link(".claude/skills/b", "../../.agents/skills/b");
    sandbox.write(".claude/skills/c", "../../.agents/skills/a");
    assert_eq!(sandbox.findings(&[]), ["b", "c"].map(|name| format!("warning unloaded-file .claude/skills/{name}:1")));
}

#[test]
fn the_skills_of_a_subfolder_are_checked_and_shown() {
    let path = "web/.claude/skills/a/SKILL.md";
    let sandbox = Sandbox::new(&[(path, &skill("Fixes #12")), ("web/.claude/commands/b.md", "Ship.")]);
    assert_eq!(sandbox.findings(&[]), [format!("warning swallowed-text {path}:2")]);
    sandbox.write(path, skill("Fixes #12") + "\n<!-- loadlint-ignore swallowed-text -->\n");
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.run(&["show", path]).says("starts in web or below it, or one that has touched a file there.");
    sandbox.run(&["show", "web/.claude/commands/b.md"]).says("starts in web or below it.");

    sandbox.write(path_of("waits"), "---\ndescription: Styles.\npaths: '*.css'\n---\nBody.");
    sandbox.run(&["show", &path_of("waits")]).says("once a file that its `paths` match is touched");
}

#[test]
fn the_listing_of_a_subfolder_has_its_own_budget() {
    let sandbox = with_skills(5);
    let add =
        |number: usize| sandbox.write(format!("web/{}", path_of(&format!("w{number}"))), skill(&"d".repeat(1_200)));
    (1..=6).for_each(add);
    assert_eq!(sandbox.findings(&[]), NONE);
    add(7);
    assert_eq!(sandbox.findings(&[]), ["warning dropped-description web/.claude/skills/w7/SKILL.md:2"]);
    sandbox.write(".claude/settings.json", advised_settings(&sandbox));
    assert_eq!(sandbox.findings(&[]), NONE);
}
