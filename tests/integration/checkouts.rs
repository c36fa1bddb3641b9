//! `--staged` and `--since` judge what a checkout holds, wherever git keeps the repository.
#![cfg(unix)]

use std::fs;

use fastrand::Rng;
use serde_json::Value;

use crate::sandbox::{LOADLINT, Run, Sandbox, prose, scoped};

const NOTHING: [&str; 0] = [];
const ROT13: &str = "tr a-zA-Z n-za-mN-ZA-M";

fn configure(sandbox: &Sandbox, settings: &[(&str, &str)]) {
    for (key, value) in settings {
        sandbox.git(&["config", "--global", key, value]);
    }
}

/// A project whose commit holds a file that is cut, and whose index holds only its start.
fn truncated(attributes: &str, settings: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", &prose(70_000)), (".gitattributes", attributes)]);
    configure(&sandbox, settings);
    sandbox.commit_all();
    sandbox.write("a/CLAUDE.md", prose(20_000));
    sandbox.git(&["add", "."]);
    sandbox
}

/// Random instruction files with sizes near the cap, where a line ending decides.
fn write_random_project(sandbox: &Sandbox, rng: &mut Rng, root: &str) {
    const PATTERNS: [&str; 7] = ["*", "*.md", "CLAUDE.md", "a/**", "/b?é/*", "[gC]*.md", "\"guide.md\""];
    const ATTRIBUTES: [&str; 12] = [
        "text",
        "-text",
        "text=auto",
        "text eol=crlf",
        "text=auto eol=crlf",
        "eol=lf",
        "ident",
        "filter=rot",
        "filter=grow",
        "filter=undefined",
        "-filter",
        "windows",
    ];
    for folder in [".", root, &format!("{root}/a")] {
        let mut lines = String::from(if folder == "." { "[attr]windows text eol=crlf\n" } else { "" });
        for _ in 0..rng.usize(..4) {
            lines += &format!("{} {}\n", rng.choice(PATTERNS).unwrap(), rng.choice(ATTRIBUTES).unwrap());
        }
        sandbox.write(format!("{folder}/.gitattributes"), lines + ".git* -filter -text\n*.toml -filter\n");
        if rng.bool() {
            sandbox.write(
                format!("{folder}/.gitignore"),
                rng.choice(["mine.md", "MINE.md", "gone.md", "!mine.md"]).unwrap(),
            );
        }
    }
    sandbox.write(format!("{root}/loadlint.toml"), "");
    sandbox.write(format!("{root}/CLAUDE.md"), "@guide.md @./mine.md @./gone.md @a/mine.md\n");
    for path in ["guide.md", "a/CLAUDE.md", "b é/CLAUDE.md", "a/deep/AGENTS.md", ".claude/rules/r.md"] {
        let size = *rng.choice(&[300, 39_700, 39_700, 41_000]).unwrap();
        let text = format!("$Id$\n{}", prose(size));
        let text = if path.contains("rules") { scoped("a/**", &text) } else { text };
        let crlf_lines = rng.choice([0, 0, 3, usize::MAX]).unwrap();
        sandbox.write(format!("{root}/{path}"), text.replacen('\n', "\r\n", crlf_lines));
    }
    if rng.bool() {
        sandbox.link(&format!("{root}/c/CLAUDE.md"), rng.choice(["../guide.md", "../a/CLAUDE.md", "nowhere"]).unwrap());
    }
    if rng.bool() {
        sandbox.write(format!("{root}/e/.gitattributes"), "*.md -filter working-tree-encoding=UTF-16LE\n");
        sandbox.write(
            format!("{root}/e/CLAUDE.md"),
            prose(25_000).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
        );
    }
}

#[test]
fn staged_agrees_with_check_on_a_checkout() {
    let seeds = std::env::var("LOADLINT_SEEDS").map_or(12, |count| count.parse().unwrap());
    let mut differs_from_work_tree = 0;
    for seed in 0..seeds {
        let rng = &mut Rng::with_seed(seed);
        let sandbox = Sandbox::new(&[]);
        let config = format!(
            "[core]\nautocrlf={}\neol={}\nignorecase={}\n[filter \"rot\"]\nclean={ROT13}\nsmudge={ROT13}\n\
             [filter \"grow\"]\nsmudge=sed p\n",
            rng.choice(["false", "false", "true", "input"]).unwrap(),
            rng.choice(["native", "lf", "crlf"]).unwrap(),
            rng.bool(),
        );
        fs::write(sandbox.home.join(".gitconfig"), config).unwrap();
        let root = rng.choice([".", "app"]).unwrap();
        write_random_project(&sandbox, rng, root);
        sandbox.commit_all();
        sandbox.git(&["clone", "--quiet", "--template=", ".", "../clone"]);
        let answers = |top: &str, flags: &[&str]| -> Vec<Value> {
            let run =
                |command| sandbox.run_in(&format!("{top}/{root}"), &[&[command, "--format=json"], flags].concat());
            ["check", "report"].map(|command| run(command).json()).into()
        };
        let expected = answers("../clone", &[]);
        differs_from_work_tree += usize::from(answers(".", &[]) != expected);

        // None of this is in the commit.
        sandbox.write(".git/info/exclude", "gone.md\nmine.md\n");
        sandbox.write(".gitignore", "*.md\n");
        for folder in [".", "b é", "app/b é"].into_iter().filter(|_| rng.bool()) {
            sandbox.write(format!("{folder}/.gitattributes"), "* text eol=crlf filter=grow\n");
        }
        assert_eq!(answers(".", &["--staged"]), expected, "seed {seed}");
    }
    assert!(differs_from_work_tree > 0);
}

#[test]
fn attributes_outside_the_commit_apply_as_they_do_in_git() {
    for file in [".git/info/attributes", "../home/.config/git/attributes", "../home/named"] {
        let sandbox = Sandbox::new(&[("a/CLAUDE.md", &prose(39_700))]);
        sandbox.git(&["add", "."]);
        sandbox.run(&["--staged"]).exits(0);
        sandbox.write(file, "*.md eol=crlf");
        if file.ends_with("named") {
            configure(&sandbox, &[("core.attributesFile", "~/named")]);
        }
        sandbox.run(&["--staged"]).exits(1).says("error[prefix-only]");
    }
}

#[test]
fn an_earlier_version_is_converted_too() {
    let sandbox = truncated("*.md filter=zip", &[("filter.zip.clean", "gzip -n"), ("filter.zip.smudge", "gzip -d")]);
    sandbox.run(&["--staged"]).exits(1).says("error[tail-loss]");
    sandbox.run(&["--since", "HEAD"]).exits(1).says("error[tail-loss]");
}

#[test]
fn a_filter_runs_in_the_top_of_the_work_tree() {
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", "a"), (".gitattributes", "*.md filter=x"), ("text", &prose(50_000))]);
    sandbox.git(&["add", "."]);
    for command in ["cat text", r#"cat "$(git rev-parse --show-toplevel)/text""#] {
        configure(&sandbox, &[("filter.x.smudge", command)]);
        sandbox.run(&["--staged"]).exits(1).says("error[prefix-only]");
    }
}

#[test]
fn a_filter_that_fails_is_an_error() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "a"), (".gitattributes", "*.md filter=x")]);
    sandbox.git(&["add", "."]);
    configure(&sandbox, &[("filter.x.smudge", "echo no key >&2; false")]);
    sandbox.run(&["--staged"]).exits(2).says("CLAUDE.md: git cannot check it out: no key");
}

#[test]
fn converting_runs_no_hook_and_no_program_that_only_the_repository_names() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "a\n"), (".gitattributes", "*.md filter=./run eol=crlf")]);
    sandbox.write(".gitconfig", "[filter \"./run\"]\nsmudge = ./run\n");
    sandbox.git(&["add", "."]);
    for program in ["run", ".git/hooks/post-index-change", ".git/hooks/post-checkout"] {
        sandbox.write(program, "#!/bin/sh\ntouch \"$HOME/ran\"\n");
        fs::set_permissions(sandbox.root.join(program), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    }
    sandbox.run(&["--staged"]).exits(0);
    assert!(!sandbox.home.join("ran").exists());
}

#[test]
fn an_lfs_pointer_stands_for_its_object() {
    let (text, hash) = (prose(50_000), "ab".repeat(32));
    let pointer = |size: usize| format!("version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize {size}\n");
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", &pointer(5 << 20)), (".gitattributes", "*.md filter=lfs")]);
    sandbox.git(&["add", "."]);
    sandbox.run(&["--staged"]).exits(1).says("error[skipped-file]");
    sandbox.write("a/CLAUDE.md", pointer(text.len()));
    sandbox.git(&["add", "."]);
    sandbox.run(&["--staged"]).exits(2).says("a/CLAUDE.md: its content is in Git LFS and not in this clone");
    sandbox.write(format!(".git/lfs/objects/ab/ab/{hash}"), text);
    sandbox.run(&["--staged"]).exits(1).says("error[prefix-only]");
}

#[test]
fn the_work_tree_supplies_an_lfs_file_only_while_it_matches() {
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", &prose(50_000)), (".gitattributes", "*.md filter=lfs")]);
    configure(&sandbox, &[("filter.lfs.clean", "cksum")]);
    sandbox.git(&["add", "."]);
    sandbox.run(&["--staged"]).exits(1).says("error[prefix-only]");
    sandbox.write("a/CLAUDE.md", "edited");
    sandbox.run(&["--staged"]).exits(2).says("in Git LFS");
}

#[test]
fn an_earlier_version_that_git_lacks_is_an_error() {
    let sandbox = truncated("", &[]);
    let object = sandbox.git(&["rev-parse", "HEAD:a/CLAUDE.md"]);
    fs::remove_file(sandbox.root.join(format!(".git/objects/{}/{}", &object[..2], object[2..].trim()))).unwrap();
    sandbox.run(&["--staged"]).exits(2).says("a/CLAUDE.md");
}

#[test]
fn info_exclude_excuses_only_a_personal_import() {
    let sandbox =
        Sandbox::new(&[("CLAUDE.md", "@./notes.md\n@./CLAUDE.local.md\n"), ("a/CLAUDE.local.md", "@./notes.md")]);
    sandbox.write(".git/info/exclude", "notes.md\nCLAUDE.local.md\n");
    sandbox.git(&["add", "."]);
    let shared = ["error broken-import CLAUDE.md:1", "note broken-import CLAUDE.md:2"];
    assert_eq!(sandbox.findings(&["--staged"]), shared);
    assert_eq!(sandbox.findings(&[]), [&shared[..], &["note broken-import a/CLAUDE.local.md:1"]].concat());
}

#[test]
fn ignore_patterns_follow_core_ignorecase() {
    let sandbox = Sandbox::new(&[(".gitignore", "Build/"), ("build/CLAUDE.md", "@./gone.md")]);
    for (value, ignores) in [("true", true), ("false", false), ("yes", true)] {
        sandbox.git(&["config", "core.ignoreCase", value]);
        assert_eq!(sandbox.findings(&[]).is_empty(), ignores, "{value}");
    }
    sandbox.git(&["config", "--unset", "core.ignorecase"]);
    configure(&sandbox, &[("core.ignorecase", "true")]);
    assert_eq!(sandbox.findings(&[]), NOTHING);
}

fn finds_the_loss(sandbox: &Sandbox, folder: &str, variables: &[(&str, &str)]) {
    for args in [&["--staged"][..], &["--since", "HEAD"]] {
        let mut command = sandbox.command(LOADLINT);
        command.current_dir(sandbox.root.join(folder)).envs(variables.iter().copied());
        Run::of(command.args(args)).exits(1).says("error[tail-loss] a/CLAUDE.md");
    }
}

#[test]
fn the_pathspec_variables_change_nothing() {
    let sandbox = truncated("*.md eol=crlf", &[]);
    for kind in ["LITERAL", "GLOB", "NOGLOB", "ICASE"] {
        finds_the_loss(&sandbox, ".", &[(&format!("GIT_{kind}_PATHSPECS"), "1")]);
    }
}

#[test]
fn the_git_folder_and_the_index_may_lie_elsewhere() {
    let sandbox = truncated("*.md eol=crlf", &[]);
    finds_the_loss(&sandbox, "a", &[("GIT_DIR", ".git"), ("GIT_WORK_TREE", ".")]);
    fs::rename(sandbox.root.join(".git"), sandbox.base.join("apart")).unwrap();
    finds_the_loss(&sandbox, ".", &[("GIT_DIR", "../apart")]);
    finds_the_loss(&sandbox, "a", &[("GIT_DIR", "../../apart"), ("GIT_WORK_TREE", "..")]);
    sandbox.git(&["--git-dir=../apart", "config", "core.worktree", "../repo"]);
    finds_the_loss(&sandbox, "a", &[("GIT_DIR", "../../apart")]);
    fs::rename(sandbox.base.join("apart/index"), sandbox.base.join("index")).unwrap();
    finds_the_loss(&sandbox, ".", &[("GIT_DIR", "../apart"), ("GIT_INDEX_FILE", "../index")]);
}
