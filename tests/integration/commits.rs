//! Real commits through a real git hook that runs `check --staged`.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use crate::sandbox::{LOADLINT, Run, Sandbox, prose};

pub fn hooked(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(files);
    install_hook(&sandbox, ".");
    sandbox
}

fn install_hook(sandbox: &Sandbox, folder: &str) {
    let path = sandbox.prepare(".git/hooks/pre-commit");
    std::fs::write(&path, format!("#!/bin/sh\ncd '{folder}' && exec '{LOADLINT}' check --staged\n")).unwrap();
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

pub fn commit(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.try_git(&[&["commit", "--message=change"], args].concat())
}

#[test]
fn the_first_commit_is_judged_by_what_is_staged() {
    let sandbox = hooked(&[("a/CLAUDE.md", &prose(50_000))]);
    sandbox.git(&["add", "."]);
    sandbox.write("a/CLAUDE.md", "small");
    commit(&sandbox, &[]).exits(1).says("error[prefix-only] a/CLAUDE.md");
    sandbox.git(&["add", "."]);
    sandbox.write("a/CLAUDE.md", prose(50_000));
    commit(&sandbox, &[]).exits(0);
}

#[test]
fn commit_all_and_commit_path_use_their_own_index() {
    let sandbox = hooked(&[("a/CLAUDE.md", "small"), ("b.txt", "1")]);
    sandbox.commit_all();
    sandbox.write("a/CLAUDE.md", prose(50_000));
    sandbox.write("b.txt", "2");
    commit(&sandbox, &["--all"]).exits(1).says("prefix-only");
    commit(&sandbox, &["a/CLAUDE.md"]).exits(1).says("prefix-only");
    sandbox.git(&["add", "a"]);
    commit(&sandbox, &["b.txt"]).exits(0);
}

#[test]
fn an_import_target_must_be_in_the_commit_unless_it_is_ignored() {
    let sandbox = hooked(&[
        ("CLAUDE.md", "@docs/a.md @mine.md"),
        ("docs/a.md", "a"),
        ("mine.md", "m"),
        (".gitignore", "mine.md"),
    ]);
    sandbox.git(&["add", "CLAUDE.md", ".gitignore"]);
    commit(&sandbox, &[]).exits(1).says("there is no docs/a.md").says("1 error and 1 note");
    sandbox.git(&["add", "--intent-to-add", "docs"]);
    commit(&sandbox, &[]).exits(1).says("there is no docs/a.md");
    sandbox.git(&["add", "docs"]);
    commit(&sandbox, &[]).exits(0);

    sandbox.git(&["rm", "--quiet", "--cached", "docs/a.md"]);
    commit(&sandbox, &[]).exits(1).says("there is no docs/a.md");
    sandbox.git(&["reset", "--quiet"]);
    sandbox.write("CLAUDE.md", "@docs/b.md");
    sandbox.write("docs/b.md", "b");
    sandbox.git(&["add", "CLAUDE.md", "--intent-to-add", "docs"]);
    sandbox.git(&["add", "CLAUDE.md"]);
    commit(&sandbox, &[]).exits(1).says("there is no docs/b.md");
}

#[test]
fn links_and_the_config_come_from_the_index_too() {
    let sandbox = hooked(&[("big.md", &prose(50_000)), ("small.md", "s")]);
    sandbox.link("a/CLAUDE.md", "../big.md");
    sandbox.git(&["add", "."]);
    std::fs::remove_file(sandbox.root.join("a/CLAUDE.md")).unwrap();
    sandbox.link("a/CLAUDE.md", "../small.md");
    sandbox.write("loadlint.toml", "profiles = ['1m']");
    commit(&sandbox, &[]).exits(1).says("error[prefix-only] big.md");
    sandbox.git(&["add", "loadlint.toml"]);
    commit(&sandbox, &[]).exits(0);
}

#[test]
fn a_merge_is_judged_once_its_conflicts_are_resolved() {
    let sandbox = hooked(&[("a/CLAUDE.md", "base")]);
    sandbox.commit_all();
    for (branch, content) in [("theirs", "theirs"), ("ours", "ours")] {
        sandbox.git(&["switch", "--quiet", "--create", branch, "main"]);
        sandbox.write("a/CLAUDE.md", content);
        sandbox.commit_all();
    }
    sandbox.try_git(&["merge", "theirs"]).exits(1);
    sandbox.run(&["--staged"]).exits(2).says("a/CLAUDE.md: has a merge conflict");
    sandbox.write("a/CLAUDE.md", prose(50_000));
    commit(&sandbox, &["--all"]).exits(1).says("prefix-only");
    sandbox.write("a/CLAUDE.md", "both");
    commit(&sandbox, &["--all"]).exits(0);
}

#[test]
fn a_linked_worktree_and_a_project_in_a_subfolder() {
    let sandbox =
        Sandbox::new(&[("app/loadlint.toml", ""), ("app/a/CLAUDE.md", "small"), ("other/a/CLAUDE.md", &prose(50_000))]);
    sandbox.commit_all();
    install_hook(&sandbox, "app/a");
    sandbox.git(&["worktree", "add", "--quiet", "../linked"]);
    for top in ["../linked", "."] {
        let commit = || sandbox.try_git(&["-C", &format!("{top}/app"), "commit", "--all", "--message=change"]);
        sandbox.write(format!("{top}/app/a/CLAUDE.md"), prose(50_000));
        commit().exits(1).says("error[prefix-only] a/CLAUDE.md").says("1 error in 1 instruction file");
        sandbox.write(format!("{top}/app/a/CLAUDE.md"), "changed");
        commit().exits(0);
    }
}

#[test]
fn a_sparse_checkout_is_judged_whole() {
    let rule = crate::sandbox::scoped("b/*.ts", "rule");
    let sandbox = hooked(&[
        ("CLAUDE.md", "@b/guide.md"),
        ("a/x", ""),
        ("b/guide.md", "g"),
        ("b/x.ts", ""),
        (".claude/rules/r.md", &rule),
    ]);
    sandbox.write("b/CLAUDE.md", "@../a/x");
    sandbox.commit_all();
    sandbox.git(&["sparse-checkout", "set", "--sparse-index", "a", ".claude"]);
    assert!(!sandbox.root.join("b").exists());
    assert_eq!(sandbox.findings(&[]), ["note broken-import CLAUDE.md:1"]);
    assert_eq!(sandbox.findings(&["--staged"]), [""; 0]);
    sandbox.write("a/x", prose(50_000));
    commit(&sandbox, &["--all"]).exits(1).says("error[prefix-only] a/x");
}

#[test]
fn staged_needs_a_repository() {
    Sandbox::without_git(&[("CLAUDE.md", "a")]).run(&["--staged"]).exits(2).says("not in a git repository");
}

#[test]
fn an_index_that_is_sparse_and_split_is_judged_whole() {
    let sandbox = Sandbox::new(&[("a/x", ""), ("b/CLAUDE.md", &prose(50_000))]);
    sandbox.commit_all();
    sandbox.git(&["config", "core.splitIndex", "true"]);
    sandbox.git(&["sparse-checkout", "set", "--sparse-index", "a"]);
    assert_ne!(sandbox.run(&["--staged"]).code, 0);
}
