//! The pages of `report`.

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::sandbox::{Sandbox, prose, scoped};

fn assert_fits(page: &str) {
    assert!(page.lines().count() <= 50 && page.lines().all(|line| line.width() <= 80), "{page}");
}

#[test]
fn a_crowded_project_fits_with_seven_profiles() {
    let sandbox = Sandbox::new(&[("README.md", "")]);
    sandbox.commit_all();
    let config: String = (1..=3).map(|n| format!("[custom-profiles.team-{n}]\nwindow = {n}50000\n")).collect();
    sandbox.write("loadlint.toml", config);
    let long = "很长的名字-".repeat(12);
    for n in 0..20 {
        sandbox.write(format!(".claude/rules/{long}{n}.md"), prose(1_000 + n));
        sandbox.write(format!("{long}/{n}/CLAUDE.md"), prose(3_000 * (n + 1)));
        sandbox.write(format!("{long}/{n}/AGENTS.md"), prose(2_000 * (n + 1)));
    }
    let report = |args: &[&str]| {
        let profiles = "--profile=200k,1m,1m-4.6,codex,team-1,team-2,team-3";
        sandbox.run(&[&["report", profiles], args].concat()).exits(0).stdout
    };
    assert_fits(&report(&[]));
    assert_fits(&report(&["--all-clients"]));
    assert_fits(&report(&["--since=HEAD"]));
    let all = report(&["--all"]);
    assert!((0..20).all(|n| all.contains(&format!("{long}/{n}/AGENTS.md\n"))), "{all}");
}

#[test]
fn a_launch_is_named_for_the_client_that_has_it() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "One."), ("AGENTS.md", "Three"), ("web/AGENTS.md", "Eleven")]);
    sandbox
        .run(&["report"])
        .says("Loaded by Claude Code at launch: 4 characters in 1 file")
        .says("Loaded by Codex at launch: 5 characters in 1 file")
        .says("Loaded by Codex when started in a subfolder: 6 characters in 1 file");
}

#[test]
fn the_heaviest_touch_adds_up_rules_and_folders() {
    let rule = scoped("*.ts", "12345");
    let sandbox = Sandbox::new(&[
        (".claude/rules/a.md", &rule),
        ("b/CLAUDE.md", "123"),
        ("a.ts", ""),
        ("b/c.ts", ""),
        ("b/d", ""),
    ]);
    assert_eq!(sandbox.json(&["report"])["heaviest_touch"]["1m"], json!({"path": "b/c.ts", "files": 2, "chars": 8}));
}

#[test]
fn every_client_that_loads_on_a_read_has_a_heaviest_touch() {
    let sandbox = Sandbox::new(&[
        ("a/AGENTS.md", "123"),
        ("a/GEMINI.md", "12345"),
        ("a/b/AGENTS.md", "1234"),
        // OpenCode sends nothing with an image, and does not send a file with a read of that file.
        ("a/b/a.png", ""),
        ("a/b/c.ts", ""),
    ]);
    let touches = &sandbox.json(&["report", "--all-clients"])["heaviest_touch"];
    assert_eq!(touches["opencode"], json!({"path": "a/b/c.ts", "files": 2, "chars": 7}));
    assert_eq!(touches["gemini"], json!({"path": "a/AGENTS.md", "files": 1, "chars": 5}));
    assert_eq!(touches["codex"], json!(null));
}

#[test]
fn the_heaviest_touch_obeys_a_negation_and_counts_a_file_once() {
    let sandbox = Sandbox::new(&[
        (".claude/rules/big.md", "---\npaths: ['*.ts', '!x.ts']\n---\n1234567890123456789012345678901234567890"),
        (".claude/rules/shared.md", &scoped("*.rs", "123456789012345678901234567890")),
        ("a/CLAUDE.md", "@../.claude/rules/shared.md"),
        ("a/m.rs", ""),
        ("a/x.ts", ""),
        ("b/CLAUDE.md", "123456789012345678"),
        ("b/y.ts", ""),
    ]);
    assert_eq!(sandbox.json(&["report"])["heaviest_touch"]["1m"], json!({"path": "b/y.ts", "files": 2, "chars": 58}));
}

#[test]
fn since_counts_scopes_against_todays_files() {
    let sandbox = Sandbox::new(&[("a/1.ts", ""), ("a/2.js", ""), ("b/3.ts", ""), (".gitignore", "CLAUDE.local.md")]);
    sandbox.write(".claude/rules/r.md", scoped("a/**", "Rule."));
    sandbox.commit_all();
    sandbox.write("a/4.js", "");
    sandbox.write("CLAUDE.local.md", "Mine.");
    sandbox.run(&["report", "--since=HEAD"]).says("Nothing changed for the agent");

    sandbox.write(".claude/rules/r.md", scoped("**/*.ts", "Rule."));
    let change = json!({
        "path": ".claude/rules/r.md", "profiles": ["200k", "1m", "1m-4.6"],
        "kind": "scope", "before": 3, "after": 2, "added": 1, "removed": 2,
    });
    assert_eq!(sandbox.json(&["report", "--since=HEAD"])["since"]["changes"], json!([change]));

    sandbox.write(".claude/rules/r.md", "Rule.");
    sandbox.run(&["report", "--since=HEAD"]).says("Now loads at launch, no longer on demand").says("Scope widens");
}

#[test]
fn since_sees_a_client_lose_its_last_file() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "One."), ("AGENTS.md", "Three")]);
    sandbox.commit_all();
    sandbox.git(&["rm", "--quiet", "AGENTS.md"]);
    sandbox.run(&["report", "--since=HEAD"]).says("No longer loads at launch (Codex)");
}

#[test]
fn since_names_the_descriptions_that_a_new_skill_pushes_out() {
    let sandbox = Sandbox::new(&[]);
    let skill = |name: &str| {
        let text = format!("---\ndescription: {}\n---\nBody.\n", "x".repeat(1_000));
        sandbox.write(format!(".claude/skills/{name}/SKILL.md"), text);
    };
    skill("z");
    sandbox.commit_all();
    (0..9).for_each(|n| skill(&format!("a{n}")));
    let kinds_of_z = || -> Vec<String> {
        let report = sandbox.json(&["report", "--since=HEAD", "--profile=200k", ".claude/skills/z"]);
        report["since"]["changes"].as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap().into()).collect()
    };
    assert_eq!(kinds_of_z(), ["description-dropped"]);
    sandbox.commit_all();
    sandbox.git(&["rm", "--quiet", "-r", ".claude/skills/a*"]);
    assert_eq!(kinds_of_z(), ["description-returned"]);
}
