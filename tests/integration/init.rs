//! `loadlint init`. `.ci/init-commits` makes commits through the real hook managers.

use crate::sandbox::{LOADLINT, Run, Sandbox};

const BROKEN: (&str, &str) = ("CLAUDE.md", "Follow @docs/gone.md\n");
const BASELINE: &str = "loadlint-baseline.toml";
const HOOK: &str = ".git/hooks/pre-commit";

/// The file after `init`, with the long shell line shortened to `CALL`. A second run must leave it alone.
fn after_init(name: &str, before: &str) -> String {
    let sandbox = Sandbox::new(&[(name, before)]);
    sandbox.run(&["init"]).exits(0).says("does not run yet");
    let after = sandbox.read(name);
    sandbox.run(&["init"]).exits(0).says("already in");
    assert_eq!(sandbox.read(name), after);
    regex::Regex::new("if ! command.*; fi( # Added by `loadlint init`.)?").unwrap().replace(&after, "CALL").into()
}

#[test]
fn a_dry_run_writes_nothing() {
    let sandbox = Sandbox::new(&[BROKEN]);
    sandbox.run(&["init", "--dry-run"]).exits(0).says("Would write").says("+ #!/bin/sh");
    assert!(!sandbox.root.join(BASELINE).exists() && !sandbox.root.join(HOOK).exists());
}

#[test]
fn a_baseline_is_written_only_for_errors_and_never_loosened() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "Be brief.\n")]);
    sandbox.run(&["init"]).exits(0);
    assert!(!sandbox.root.join(BASELINE).exists());

    let sandbox = Sandbox::new(&[BROKEN]);
    sandbox.run(&["init"]).exits(0).says("broken-import in CLAUDE.md");
    sandbox.run(&["check"]).exits(0);
    assert_eq!(sandbox.read("CLAUDE.md"), BROKEN.1);
    let baseline = sandbox.read(BASELINE);
    sandbox.write("src/CLAUDE.md", "Follow @docs/also-gone.md\n");
    sandbox.run(&["init"]).exits(1).says("The hook fails on these errors");
    assert_eq!(sandbox.read(BASELINE), baseline);
}

#[test]
fn an_error_that_only_the_hook_would_see_is_reported() {
    let sandbox = Sandbox::new(&[BROKEN]);
    sandbox.commit_all();
    sandbox.write("docs/gone.md", "Never added.\n");
    sandbox.run(&["init"]).exits(1).says("loadlint check --staged");
}

#[test]
fn a_script_gets_the_line_before_its_first_command() {
    for (before, after) in [
        ("npm test", "CALL\nnpm test"),
        ("#!/bin/sh", "#!/bin/sh\nCALL\n"),
        (
            "#!/bin/sh\r\n# Ours.\r\n\r\n# Test.\r\nexit 0\r\n",
            "#!/bin/sh\r\n# Ours.\r\nCALL\r\n\r\n# Test.\r\nexit 0\r\n",
        ),
        ("#!/bin/sh\n\n. \"$d/_/husky.sh\"\nexec x\n", "#!/bin/sh\n\n. \"$d/_/husky.sh\"\nCALL\nexec x\n"),
        ("# loadlint check --staged\n", "# loadlint check --staged\nCALL\n"),
    ] {
        assert_eq!(after_init(".husky/pre-commit", before), after);
    }
}

#[test]
fn a_yaml_config_keeps_its_comments_and_layout() {
    let added = "pre-commit:\n  commands:\n    loadlint:\n      run: CALL\n";
    for (before, after) in [
        ("", added),
        ("pre-commit:", added),
        ("\u{feff}# é\ncolors: false", &format!("\u{feff}# é\ncolors: false\n{added}")),
        (
            "pre-commit: # ours\n    piped: true\n",
            "pre-commit: # ours\n    commands:\n      loadlint:\n        run: CALL\n    piped: true\n",
        ),
        (
            "pre-commit:\r\n  jobs:\r\n  - run: x\r\n",
            "pre-commit:\r\n  jobs:\r\n  - name: loadlint\r\n    run: CALL\r\n  - run: x\r\n",
        ),
    ] {
        assert_eq!(after_init("lefthook.yml", before), after);
    }
    let after = after_init(".pre-commit-config.yaml", "repos: []  # none yet\n");
    assert!(after.starts_with("repos:  # none yet\n  - repo: local\n"), "{after}");
}

#[test]
fn husky_is_found_in_a_project_below_the_top() {
    let sandbox = Sandbox::new(&[("web/loadlint.toml", ""), ("web/.husky/pre-commit", "npm test\n")]);
    sandbox.run_in("web", &["init"]).exits(0).says("npm --prefix web run prepare");
    assert!(sandbox.read("web/.husky/pre-commit").contains(r#"--staged "./web""#));
}

#[test]
fn the_published_hooks_count() {
    let on_path = std::path::Path::new(LOADLINT).parent().unwrap().to_owned();
    let usual = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([on_path].into_iter().chain(std::env::split_paths(&usual))).unwrap();
    for (id, compiles) in [("loadlint", true), ("loadlint-system", false)] {
        let config = format!("repos:\n  - repo: somewhere\n    hooks:\n      - id: {id}\n");
        let sandbox = Sandbox::new(&[(".pre-commit-config.yaml", &config)]);
        let run = Run::of(sandbox.command(LOADLINT).env("PATH", &path).arg("init")).exits(0).says("already in");
        assert_eq!(run.stdout.contains("`loadlint-system`"), compiles);
    }
}

#[test]
fn a_node_project_runs_its_own_copy() {
    let sandbox = Sandbox::new(&[("my web/node_modules/.bin/loadlint", "")]);
    sandbox.run_in("my web", &["init"]).exits(0);
    assert!(sandbox.read(HOOK).contains(r#"(PATH="./my web/node_modules/.bin:$PATH"; if"#));
    sandbox.run_in("my web", &["init"]).exits(0).says("already in");
}

#[test]
fn a_file_that_cannot_be_edited_safely_is_left_alone() {
    for (name, text, cause) in [
        (".githooks/pre-commit", "#!/usr/bin/env python3\nprint()\n", "not a shell script"),
        (".githooks/pre-commit", "#!/bin/sh\n: $SKIP_SIMPLE_GIT_HOOKS\n", "simple-git-hooks writes"),
        (".pre-commit-config.yaml", "repos: [{repo: meta}]\n", "not written as a block"),
        (".pre-commit-config.yaml", "repos: [\n", "not valid YAML"),
        ("lefthook.yml", "a: &a\n  commands: {}\npre-commit:\n  <<: *a\n", "from elsewhere"),
        ("lefthook.yml", "a: 1\n---\nb: 2\n...\n", "more than one document"),
        ("package.json", r#"{"simple-git-hooks": {}}"#, "simple-git-hooks writes"),
        ("lefthook.json", "{}", "only YAML and TOML"),
        ("prek.toml", "repos = []\n", "does not fit"),
    ] {
        let sandbox = Sandbox::new(&[(name, text)]);
        sandbox.run(&["init"]).exits(2).says(cause).says("loadlint check --staged");
        assert_eq!(sandbox.read(name), text);
    }
}

#[test]
fn a_hook_folder_that_other_repositories_share_is_left_alone() {
    let sandbox = Sandbox::new(&[]);
    sandbox.git(&["config", "--global", "core.hooksPath", "~/hooks"]);
    sandbox.run(&["init"]).exits(2).says("outside this repository");
    assert!(!sandbox.home.join("hooks").exists() && !sandbox.root.join(HOOK).exists());
}

#[cfg(unix)]
mod with_real_hooks {
    use std::os::unix::fs::PermissionsExt;
    use std::path::Path;

    use super::*;
    use crate::sandbox::Run;

    fn commit(sandbox: &Sandbox, folder: &Path) -> Run {
        let binaries = Path::new(env!("CARGO_BIN_EXE_loadlint")).parent().unwrap();
        let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
        Run::of(sandbox.command("git").current_dir(folder).env("PATH", path).args(["commit", "-am", "change"]))
    }

    #[test]
    fn projects_below_the_top_of_a_linked_worktree_each_get_a_line() {
        let sandbox =
            Sandbox::new(&[("a/loadlint.toml", ""), ("a b/loadlint.toml", ""), ("a/CLAUDE.md", "Be brief.\n")]);
        sandbox.commit_all();
        sandbox.git(&["worktree", "add", "../linked"]);
        for project in ["../linked/a b", "../linked/a"] {
            sandbox.run_in(project, &["init"]).exits(0).says("Added the hook").says("each teammate");
        }
        sandbox.write("../linked/a/CLAUDE.md", BROKEN.1);
        commit(&sandbox, &sandbox.root.join("../linked")).exits(1).says("broken-import");
    }

    #[test]
    fn hooks_that_are_switched_off_stay_off() {
        let sandbox = Sandbox::new(&[]);
        sandbox.git(&["config", "core.hooksPath", "/dev/null"]);
        sandbox.run(&["init"]).exits(2).says("hooks are off");
    }

    #[test]
    fn a_link_is_followed_unless_other_hooks_share_its_target() {
        let sandbox = Sandbox::new(&[("tools/hook", "#!/bin/sh\nexit 0\n")]);
        sandbox.link(HOOK, "../../tools/hook");
        sandbox.run(&["init"]).exits(2).says("not executable");
        std::fs::set_permissions(sandbox.root.join("tools/hook"), PermissionsExt::from_mode(0o755)).unwrap();
        sandbox.link(".git/hooks/pre-push", "../../tools/hook");
        sandbox.run(&["init"]).exits(2).says("links to the same file");
        std::fs::remove_file(sandbox.root.join(".git/hooks/pre-push")).unwrap();
        sandbox.run(&["init"]).exits(0).says("git add tools/hook");
        assert!(sandbox.root.join(HOOK).is_symlink());
        sandbox.write(BROKEN.0, BROKEN.1);
        sandbox.git(&["add", "--all"]);
        commit(&sandbox, &sandbox.root).exits(1).says("broken-import");
    }

    #[test]
    fn a_hook_that_links_to_an_instruction_file_is_left_alone() {
        let sandbox = Sandbox::new(&[("CLAUDE.md", "Be brief.\n")]);
        sandbox.link(".husky/pre-commit", "../CLAUDE.md");
        sandbox.run(&["init"]).exits(2).says("instruction file");
        assert_eq!(sandbox.read("CLAUDE.md"), "Be brief.\n");
    }
}
