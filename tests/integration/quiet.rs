//! What people see of the findings: notes and related files under `--verbose`, and only what is new under `--staged`.

use crate::sandbox::{LOADLINT, Run, Sandbox, prose, scoped};

const OLD: &str = "warning[dead-scope] .claude/rules/old.md";
const NEW: &str = "warning[dead-scope] .claude/rules/new.md";
const NONE: [&str; 0] = [];

/// The heading of each finding that is drawn, without its line and column.
fn drawn(run: Run) -> Vec<String> {
    let is_heading = |line: &&str| ["error[", "warning[", "note["].iter().any(|start| line.starts_with(start));
    run.stdout.lines().filter(is_heading).map(|line| line.split(':').next().unwrap().to_owned()).collect()
}

fn staged(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.git(&["add", "--all"]);
    sandbox.run(&[&["check", "--staged"], args].concat())
}

fn with_old_warning(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(files);
    sandbox.write(".claude/rules/old.md", scoped("gone/**", "Be brief.\n"));
    sandbox.write("src/a.ts", "one\n");
    sandbox.commit_all();
    sandbox
}

#[test]
fn notes_are_a_count_for_people() {
    let sandbox = with_old_warning(&[("loadlint.toml", "rules.dead-scope = 'note'")]);
    assert_eq!(drawn(sandbox.run(&["check", "--strict"]).exits(0).says("1 note in").says("--verbose")), NONE);
    assert_eq!(drawn(sandbox.run(&["check", "--verbose"])), ["note[dead-scope] .claude/rules/old.md"]);
    assert_eq!(sandbox.findings(&[]).len(), 1);
    assert!(!sandbox.run(&["check", "--format=github"]).says("1 note").stdout.contains("::notice"));
    sandbox.run(&["check", "--format=github", "--verbose"]).says("::notice file=.claude/rules/old.md");
    assert_eq!(sandbox.run(&["check", "--format=sarif"]).json()["runs"][0]["results"][0]["level"], "note");
}

#[test]
fn a_new_warning_beside_an_older_one_has_advice_that_was_tried() {
    let sandbox = with_old_warning(&[("CLAUDE.md", &prose(1_000))]);
    sandbox.write("a/CLAUDE.md", prose(1_000));
    let run = staged(&sandbox, &[]).says("delete a/CLAUDE.md. No text is then lost");
    assert_eq!(drawn(run), ["warning[loaded-twice] a/CLAUDE.md"]);
}

#[test]
fn an_unrelated_commit_prints_one_line() {
    let sandbox = with_old_warning(&[]);
    for path in ["src/a.ts", "src/b.ts", "CLAUDE.md"] {
        sandbox.write(path, "two\n");
        let run = staged(&sandbox, &[]).exits(0);
        assert_eq!(run.stdout + &run.stderr, "Nothing new. `loadlint check --verbose` shows 1 older warning.\n");
    }
    assert_eq!(drawn(staged(&sandbox, &["--strict"]).exits(1)), [OLD]);
    assert_eq!(drawn(staged(&sandbox, &["--verbose"]).exits(0)), [OLD]);
    assert_eq!(sandbox.findings(&["--staged"]).len(), 1);
}

#[test]
fn a_usual_commit_starts_git_three_times() {
    let sandbox = with_old_warning(&[]);
    for path in ["src/a.ts", "CLAUDE.md"] {
        sandbox.write(path, "two\n");
        sandbox.git(&["add", "--all"]);
        let trace = sandbox.base.join("trace");
        std::fs::write(&trace, "").unwrap();
        Run::of(sandbox.command(LOADLINT).env("GIT_TRACE", &trace).args(["check", "--staged"])).exits(0);
        let trace = std::fs::read_to_string(trace).unwrap();
        assert!((1..=3).contains(&trace.matches("built-in: git").count()), "{trace}");
    }
}

#[test]
fn an_older_error_is_shown() {
    let sandbox = with_old_warning(&[("CLAUDE.md", "See @./gone.md\n")]);
    sandbox.write("src/a.ts", "two\n");
    assert_eq!(drawn(staged(&sandbox, &[]).exits(1)), ["error[broken-import] CLAUDE.md"]);
}

#[test]
fn a_warning_caused_at_a_distance_is_new() {
    let rule = scoped("lib/**", "Be plain.\n");
    let sandbox = with_old_warning(&[(".claude/rules/new.md", &rule), ("lib/a.ts", "")]);
    sandbox.git(&["rm", "--quiet", "lib/a.ts"]);
    assert_eq!(drawn(staged(&sandbox, &[]).exits(0).says("1 new warning").says("all 2 warnings")), [NEW]);

    for level in ["off", "note"] {
        let sandbox = with_old_warning(&[("loadlint.toml", &format!("rules.dead-scope = '{level}'"))]);
        sandbox.write("loadlint.toml", "");
        assert_eq!(drawn(staged(&sandbox, &[])), [OLD]);
    }
}

#[test]
fn a_warning_is_new_if_it_grows_and_not_if_it_moves() {
    let sandbox = with_old_warning(&[("api/CLAUDE.md", &prose(38_000))]);
    sandbox.git(&["mv", ".claude/rules/old.md", ".claude/rules/new.md"]);
    assert_eq!(drawn(staged(&sandbox, &[])), NONE);
    sandbox.write("api/CLAUDE.md", prose(39_000));
    assert_eq!(drawn(staged(&sandbox, &[])), ["warning[near-cap] api/CLAUDE.md"]);
}

#[test]
fn with_no_earlier_version_to_check_every_warning_is_new() {
    let sandbox = Sandbox::new(&[(".claude/rules/old.md", &scoped("gone/**", "Be brief.\n"))]);
    assert_eq!(drawn(staged(&sandbox, &[])), [OLD]);
    sandbox.write("loadlint.toml", "not TOML");
    sandbox.commit_all();
    sandbox.write("loadlint.toml", "");
    assert_eq!(drawn(staged(&sandbox, &[]).exits(0)), [OLD]);
}

#[test]
fn a_range_is_compared_with_its_base_and_a_merge_with_each_parent() {
    let sandbox = with_old_warning(&[]);
    sandbox.git(&["checkout", "--quiet", "-b", "topic"]);
    sandbox.write(".claude/rules/new.md", scoped("lib/**", "Be plain.\n"));
    sandbox.commit_all();
    assert_eq!(drawn(staged(&sandbox, &["--since", "main"])), [NEW]);

    sandbox.git(&["checkout", "--quiet", "main"]);
    sandbox.write("CLAUDE.md", "Be kind.\n");
    sandbox.commit_all();
    let range = [("PRE_COMMIT", "1"), ("PRE_COMMIT_FROM_REF", "main"), ("PRE_COMMIT_TO_REF", "topic")];
    assert_eq!(drawn(Run::of(sandbox.command(LOADLINT).envs(range).args(["check", "--staged"]))), [NEW]);

    sandbox.git(&["merge", "--quiet", "--no-commit", "topic"]);
    assert_eq!(drawn(staged(&sandbox, &[]).says("2 older warnings")), NONE);
}

#[test]
fn a_group_lists_its_files_when_asked_and_a_commit_shows_its_new_member() {
    let sandbox = Sandbox::new(&[("loadlint.toml", "profiles = ['200k']")]);
    let add_skill = |number: usize| {
        let skill = format!("---\ndescription: {}\n---\nDo it.\n", "word ".repeat(200));
        sandbox.write(format!(".claude/skills/s{number}/SKILL.md"), skill);
    };
    (10..30).for_each(add_skill);
    sandbox.commit_all();
    let related = sandbox.json(&["check"])["findings"][0]["related"].as_array().unwrap().clone();
    assert!(related.len() > 10);
    sandbox.run(&["check"]).says(&format!("`--verbose` lists the {} other files", related.len()));
    for args in [["check", "--verbose"], ["check", "--format=github"], ["check", "--format=sarif"]] {
        let output = sandbox.run(&args).stdout;
        assert!(related.iter().all(|path| output.contains(path.as_str().unwrap())), "{output}");
    }
    add_skill(30);
    assert_eq!(drawn(staged(&sandbox, &[])), ["warning[dropped-description] .claude/skills/s30/SKILL.md"]);
}
