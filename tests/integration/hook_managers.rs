//! `check --staged` under the variables that pre-commit and prek set. `.ci/hook-commits` runs the real ones.

use std::fs;

use crate::sandbox::{LOADLINT, Run, Sandbox, prose, text};

const BROKEN: &str = "See @./gone.md\n";

fn hook(sandbox: &Sandbox, variables: &[(&str, &str)], args: &[&str]) -> Run {
    let mut command = sandbox.command(LOADLINT);
    command.env("PRE_COMMIT", "1").envs(variables.iter().copied());
    Run::of(command.args(["check", "--staged", "--format=json"]).args(args))
}

fn rules(run: Run) -> Vec<String> {
    run.json()["findings"].as_array().unwrap().iter().map(|finding| text(&finding["rule"]).to_owned()).collect()
}

fn range<'a>(from: &'a str, to: &'a str) -> [(&'a str, &'a str); 2] {
    [("PRE_COMMIT_FROM_REF", from), ("PRE_COMMIT_TO_REF", to)]
}

fn committed(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(files);
    sandbox.commit_all();
    sandbox
}

#[test]
fn a_commit_is_judged_by_its_index_whatever_else_is_set() {
    let sandbox = committed(&[("CLAUDE.md", "Be brief.\n")]);
    let commit = [("GIT_INDEX_FILE", ".git/index"), ("PRE_COMMIT_FROM_REF", "HEAD"), ("PRE_COMMIT_TO_REF", "HEAD")];
    sandbox.write("CLAUDE.md", BROKEN);
    hook(&sandbox, &commit[..1], &[]).exits(0);
    sandbox.git(&["add", "CLAUDE.md"]);
    assert_eq!(rules(hook(&sandbox, &commit, &[])), ["broken-import"]);
}

#[test]
fn all_files_are_the_tracked_files_as_they_are_on_disk() {
    let sandbox = committed(&[("CLAUDE.md", "See @./style.md\n"), ("style.md", "Be brief.\n")]);
    sandbox.write("style.md", "Be plain.\n");
    sandbox.write("untracked/CLAUDE.md", BROKEN);
    hook(&sandbox, &[], &[]).exits(0);

    fs::remove_file(sandbox.root.join("style.md")).unwrap();
    assert_eq!(rules(hook(&sandbox, &[], &[])), ["broken-import"]);

    sandbox.write("CLAUDE.md", BROKEN);
    sandbox.write("gone.md", "Not added.\n");
    assert_eq!(rules(hook(&sandbox, &[], &[])), ["broken-import"]);
    sandbox.git(&["add", "--intent-to-add", "gone.md"]);
    hook(&sandbox, &[], &[]).exits(0);
}

#[test]
fn judging_unstaged_changes_leaves_nothing_behind() {
    let sandbox = committed(&[("api/CLAUDE.md", &prose(60_000))]);
    sandbox.git(&["config", "core.splitIndex", "true"]);
    sandbox.git(&["update-index", "--split-index"]);
    sandbox.write("api/CLAUDE.md", prose(30_000));
    let state = || {
        let index = fs::read(sandbox.root.join(".git/index")).unwrap();
        let entries = [sandbox.root.join(".git"), sandbox.home.clone()].map(|at| fs::read_dir(at).unwrap().count());
        (index, entries, sandbox.git(&["count-objects"]))
    };
    let before = state();
    assert_eq!(rules(hook(&sandbox, &[("TMPDIR", sandbox.home.to_str().unwrap())], &[])), ["tail-loss"]);
    assert_eq!(state(), before);
}

#[test]
fn a_range_is_judged_at_its_end_wherever_head_is() {
    let sandbox = committed(&[("api/CLAUDE.md", &prose(60_000))]);
    sandbox.git(&["checkout", "--quiet", "-b", "topic"]);
    sandbox.write("api/CLAUDE.md", prose(30_000));
    sandbox.commit_all();
    assert_eq!(rules(hook(&sandbox, &range("main", "HEAD"), &[])), ["tail-loss"]);

    sandbox.git(&["checkout", "--quiet", "main"]);
    sandbox.write("CLAUDE.md", BROKEN);
    sandbox.commit_all();
    assert_eq!(rules(hook(&sandbox, &range("main", "topic"), &[]).says("in the commit `topic`")), ["tail-loss"]);
    hook(&sandbox, &range("topic", "topic"), &[]).exits(0);
    assert_eq!(rules(hook(&sandbox, &range("topic", "topic"), &["--since=main"])), ["tail-loss"]);
}

#[test]
fn a_push_of_a_whole_history_is_judged_by_the_pushed_commit() {
    let sandbox = committed(&[("CLAUDE.md", BROKEN)]);
    sandbox.git(&["branch", "pushed"]);
    sandbox.write("CLAUDE.md", "Be brief.\n");
    sandbox.commit_all();
    for name in ["PRE_COMMIT_LOCAL_BRANCH", "PRE_COMMIT_TO_REF"] {
        assert_eq!(rules(hook(&sandbox, &[(name, "refs/heads/pushed")], &[])), ["broken-import"]);
    }
}

#[test]
fn an_unrelated_history_can_be_pushed_but_is_not_a_range() {
    let sandbox = committed(&[("CLAUDE.md", "Be brief.\n")]);
    let unrelated = sandbox.git(&["commit-tree", "-m", "unrelated", "HEAD^{tree}"]);
    let [from, to] = range("main", unrelated.trim());
    hook(&sandbox, &[from, to, ("PRE_COMMIT_LOCAL_BRANCH", "refs/heads/new")], &[]).exits(0);
    hook(&sandbox, &[from, to], &[]).exits(2).says("share no history");
}

#[test]
fn a_revision_that_names_no_commit_is_an_error() {
    let sandbox = committed(&[("CLAUDE.md", "Be brief.\n")]);
    for variables in [range("nowhere", "HEAD"), range("HEAD", "nowhere")] {
        hook(&sandbox, &variables, &[]).exits(2).says("`nowhere`").says("check the name");
    }
}
