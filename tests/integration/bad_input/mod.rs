//! Hostile and damaged input ends with a right answer or a clear error, within a memory cap, with bounded output.
#![cfg(target_os = "linux")]

mod readers;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::process::Stdio;

use crate::sandbox::{LOADLINT, Run, Sandbox, prose, scoped};

const MIB: usize = 1 << 20;

/// The time limit turns a hang into a failure. It is far too loose to test speed.
fn capped(sandbox: &Sandbox, args: &[&str]) -> Run {
    capped_with_input(sandbox, args, Stdio::null())
}

fn capped_with_input(sandbox: &Sandbox, args: &[&str], input: Stdio) -> Run {
    let script = "ulimit -v 1048576; exec timeout 120 \"$0\" \"$@\"";
    let run = Run::of(sandbox.command("sh").args(["-c", script, LOADLINT]).args(args).stdin(input));
    assert!(run.code <= 2 && !run.stderr.contains("panicked"), "{args:?} ended with {}: {}", run.code, run.stderr);
    run
}

/// Runs the commands that read the project, and gives what `check` said.
fn survives(sandbox: &Sandbox, file: &str) -> Run {
    let commands = [&["report"][..], &["context", "--touch", "a/x.ts"], &["show", file], &["check"]];
    let mut runs = commands.map(|args| capped(sandbox, args)).into_iter().inspect(|run| {
        assert!(run.stdout.len() + run.stderr.len() < 200_000, "{} bytes of output", run.stdout.len());
        assert!(!run.stdout.contains(|c: char| c.is_control() && c != '\n'));
    });
    runs.by_ref().fold(None, |_, run| Some(run)).unwrap()
}

#[test]
fn fifos_devices_and_link_loops_are_never_opened() {
    let sandbox = Sandbox::new(&[("b/CLAUDE.md", "@pipe.md @zero.md @loop.md")]);
    for path in [
        "CLAUDE.md",
        "b/pipe.md",
        ".claude/rules/pipe.md",
        ".claude/settings.json",
        ".gitignore",
        "a/AGENTS.md",
        ".codex/config.toml",
    ] {
        Run::of(sandbox.command("mkfifo").arg(sandbox.prepare(path))).exits(0);
    }
    for (path, target) in [
        ("a/CLAUDE.md", "/dev/zero"),
        ("b/zero.md", "/dev/zero"),
        ("b/loop.md", "loop.md"),
        (".claude/rules/up", ".."),
        ("c", "c"),
    ] {
        sandbox.link(path, target);
    }
    survives(&sandbox, "CLAUDE.md")
        .exits(1)
        .says("b/pipe.md is not a regular file")
        .says("leads in a circle")
        .says("it is not a regular file");
    Run::of(sandbox.command("mkfifo").arg("loadlint.toml")).exits(0);
    capped(&sandbox, &[]).exits(2).says("loadlint.toml: not a regular file");
}

#[test]
fn a_sparse_20_gib_file_is_not_read() {
    let sandbox = Sandbox::new(&[]);
    for path in ["a/CLAUDE.md", "AGENTS.md", ".gitignore"] {
        std::fs::File::create(sandbox.prepare(path)).unwrap().set_len(20 << 30).unwrap();
    }
    survives(&sandbox, "a/CLAUDE.md").exits(1).says("21,474,836,480 bytes");
}

#[test]
fn one_line_of_4_mib() {
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", &format!("{} @gone.md", "é".repeat(2 * MIB - 10)))]);
    survives(&sandbox, "a/CLAUDE.md")
        .exits(1)
        .says("prefix-only] a/CLAUDE.md:1:40001")
        .says("broken-import] a/CLAUDE.md:1:2097144");
}

#[test]
fn deep_nesting_and_expansion_bombs() {
    let aliases: String =
        (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1)).collect();
    let sandbox = Sandbox::new(&[
        ("a/CLAUDE.md", &format!("{} @x.md\n\n{} @x.md", "> - ".repeat(20_000), "[*".repeat(20_000))),
        (".claude/rules/deep.md", &format!("---\npaths: {}\n---\nx", "[".repeat(50_000))),
        (".claude/rules/block.md", &format!("---\npaths:\n{} x\n---\nx", "- ".repeat(30_000))),
        (".claude/rules/alias.md", &format!("---\na0: &a0 [x]\n{aliases}paths: *a39\n---\nx")),
        (".claude/rules/braces.md", &scoped(&"{a,b}".repeat(200), "x")),
        (".claude/rules/stars.md", &scoped(&format!("{}b", "**/*a".repeat(200)), "x")),
        (".claude/settings.json", &"[".repeat(50_000)),
        (&format!("{}x.ts", "aaaaaaaaaaaaaaaaaaaa/".repeat(40)), ""),
    ]);
    survives(&sandbox, "a/CLAUDE.md").says("limit of 1,000 patterns");
    sandbox.write("loadlint.toml", format!("exclude = {}", "[".repeat(50_000)));
    capped(&sandbox, &[]).exits(2).says("loadlint.toml:1:");
}

#[test]
fn folders_nested_past_the_limit_are_an_error() {
    let sandbox = Sandbox::new(&[(&format!("{}CLAUDE.md", "d/".repeat(300)), "x")]);
    capped(&sandbox, &[]).exits(2).says("nested more than 256 deep");
    sandbox.git(&["add", "."]);
    capped(&sandbox, &["--staged"]).exits(2).says("nested more than 256 deep");
}

#[test]
fn fifty_thousand_imports_and_a_dense_graph() {
    let missing: String = (0..50_000).map(|number| format!("@gone{number}.md ")).collect();
    survives(&Sandbox::new(&[("CLAUDE.md", &missing)]), "CLAUDE.md").exits(1).says("and 49,980 more like it");

    capped(&Sandbox::new(&[("CLAUDE.md", &"@./a ".repeat(400_001))]), &[]).exits(2).says("more than 400,000 imports");

    let all: String = (0..150).map(|number| format!("@{number}.md\n")).collect();
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", &all)]);
    (0..150).for_each(|number| sandbox.write(format!("a/{number}.md"), &all));
    assert_eq!(survives(&sandbox, "a/7.md").code, 0);
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "its disk takes no name that is not UTF-8")]
fn names_and_text_stay_text() {
    let sandbox = Sandbox::new(&[]);
    let content = format!(
        "# \u{1b}[2J\u{202e}\n{}\n::error::forged\n## \u{1b}]0;title\u{7}\n@\u{0}.md @./\u{1b}[31m.md",
        "a".repeat(39_980)
    );
    for folder in [&b"\x1b[31mred"[..], b"two\nlines", b"caf\xe9", b"::error::x", b"##[error]x"] {
        sandbox.write(std::path::Path::new(OsStr::from_bytes(folder)).join("CLAUDE.md"), &content);
    }
    let check = survives(&sandbox, "two\nlines/CLAUDE.md")
        .exits(1)
        .says("two\\nlines/CLAUDE.md")
        .says("\\u{1b}[31mred/CLAUDE.md");
    for output in [check.stdout, sandbox.run(&["report"]).stdout, sandbox.run(&["--format", "json"]).stdout] {
        assert!(!output.contains("##[") && !output.lines().any(|line| line.trim_start().starts_with("::")), "{output}");
    }
    let in_work_tree = sandbox.findings(&[]);
    assert!(in_work_tree.contains(&"error prefix-only two\nlines/CLAUDE.md:3".to_owned()));
    sandbox.git(&["add", "."]);
    assert_eq!(sandbox.findings(&["--staged"]), in_work_tree);
    sandbox.run(&["baseline"]).exits(0);
    sandbox.run(&[]).exits(0);
}

#[test]
fn a_pull_request_cannot_print_what_is_not_the_projects() {
    let secret = "# hunter2\nhunter2 = @hunter2.md\n".repeat(3);
    let sandbox =
        Sandbox::new(&[("../secret.md", &secret), (".git/token", &secret), (".env", &secret), (".gitignore", ".env")]);
    sandbox.write("loadlint.toml", "profiles = ['tiny', 'codex']\ncustom-profiles.tiny.cap = 12");
    sandbox.write(
        "a/CLAUDE.md",
        format!("@../../secret.md @{}/secret.md @../.git/token @../.env @up/secret.md", sandbox.base.display()),
    );
    sandbox.write(
        ".codex/config.toml",
        "project_doc_max_bytes = 5\nproject_doc_fallback_filenames = ['.env', '../secret.md']",
    );
    for (path, target) in [
        ("a/up", "../.."),
        ("b/CLAUDE.md", "../../secret.md"),
        ("c/CLAUDE.md", "../.git/token"),
        ("d/CLAUDE.md", "../.env"),
        (".claude/rules", "../.."),
    ] {
        sandbox.link(path, target);
    }
    let says_nothing = |args: &[&str]| {
        let run = sandbox.run(args);
        assert!(!format!("{}{}", run.stdout, run.stderr).contains("hunter2"), "{args:?}: {}{}", run.stdout, run.stderr);
        run
    };
    for args in [&["check"][..], &["report"], &["--format", "json"], &["--format", "sarif"], &["--diff"]] {
        says_nothing(args);
    }
    for name in ["loadlint-baseline.toml", "loadlint.toml"] {
        for target in ["../secret.md", ".git/token", ".env"] {
            std::fs::remove_file(sandbox.root.join(name)).ok();
            sandbox.link(name, target);
            says_nothing(&[]).exits(2).says(name);
        }
    }
}

#[test]
fn a_folder_that_poses_as_a_repository_runs_nothing() {
    let sandbox = Sandbox::new(&[
        ("sub/loadlint.toml", ""),
        ("sub/.gitignore", "x/"),
        ("sub/x/a", ""),
        ("sub/CLAUDE.md", "a"),
        ("sub/objects/k", ""),
        ("sub/refs/k", ""),
    ]);
    sandbox.write("sub/HEAD", "ref: refs/heads/main\n");
    sandbox.write(
        "sub/config",
        "[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\nfsmonitor = \"touch ran; false\"\n",
    );
    for args in [&["sub"][..], &["sub", "--staged"]] {
        capped(&sandbox, args);
    }
    assert!(!sandbox.root.join("sub/ran").exists());
}

#[test]
fn an_unreadable_file_is_named_and_the_rest_is_checked() {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;

    let sandbox = Sandbox::without_git(&[("a/CLAUDE.md", "a"), ("b/CLAUDE.md", "b"), ("c/CLAUDE.md", &prose(50_000))]);
    let set_mode =
        |path: &str, mode| std::fs::set_permissions(sandbox.root.join(path), PermissionsExt::from_mode(mode)).unwrap();
    [("a/CLAUDE.md", 0), ("b", 0), ("..", 0o755)].into_iter().for_each(|(path, mode)| set_mode(path, mode));
    let mut command = sandbox.command(LOADLINT);
    // Root reads everything, so it runs a copy as nobody.
    if std::fs::read(sandbox.root.join("a/CLAUDE.md")).is_ok() {
        Run::of(sandbox.command("cp").arg(LOADLINT).arg("../loadlint")).exits(0);
        command = sandbox.command(sandbox.base.join("loadlint"));
        command.uid(65_534);
    }
    Run::of(&mut command)
        .exits(2)
        .says("a/CLAUDE.md: Permission denied")
        .says("b: Permission denied")
        .says("prefix-only] c/CLAUDE.md");
    set_mode("b", 0o755);
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_status() {
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", &prose(50_000))]);
    for (args, code) in [
        (&["check"][..], 1),
        (&["report"], 0),
        (&["completions", "bash"], 0),
        (&["context", "--text", "--touch", "a/x"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(Run::of(sandbox.command(LOADLINT).args(args).stdout(Stdio::from(writer))).exits(code).stderr, "");
    }
}

#[test]
fn without_git_on_path_only_the_git_options_fail() {
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", &prose(50_000)), (".gitignore", "out/"), ("out/x", "")]);
    let run = |args: &[&str]| Run::of(sandbox.command(LOADLINT).args(args).env("PATH", "/nowhere"));
    run(&[]).exits(1).says("prefix-only");
    run(&["--staged"]).exits(2).says("git is not on PATH");
    run(&["--since", "main"]).exits(2).says("git is not on PATH");
}

#[test]
fn output_does_not_depend_on_the_number_of_threads() {
    let sandbox = Sandbox::new(&[("loadlint.toml", "budgets.touch.chars = 1")]);
    for number in 0..60 {
        sandbox.write(format!("p{number}/CLAUDE.md"), format!("@../shared{}.md @gone.md @../Shared1.md", number % 7));
        sandbox.write(format!("p{number}/AGENTS.md"), "agents");
        sandbox.write(format!("shared{}.md", number % 7), format!("@shared{}.md", (number + 1) % 7));
        sandbox.write(format!(".claude/rules/{number}.md"), scoped(&format!("p{}/**", number * 2), "rule"));
    }
    for command in ["check", "report"] {
        let with = |threads: &str| {
            Run::of(sandbox.command(LOADLINT).args([command, "--format", "json"]).env("RAYON_NUM_THREADS", threads))
                .stdout
        };
        let first = with("1");
        assert!(first.len() > 10_000 && ["2", "7", "7"].iter().all(|threads| with(threads) == first));
    }
}
