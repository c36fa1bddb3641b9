//! What every command that writes keeps, and runs at the same time. `.ci/interrupted-writes` interrupts them.

use std::fs;
use std::process::Stdio;

use crate::sandbox::{LOADLINT, Sandbox, prose};

const SPLIT: &[&str] = &["split", "CLAUDE.md", "--section", "Section 2", "--paths", "api/**", "--write"];
const FIX: &[&str] = &["check", "--fix"];

/// Each command that writes, with the file that it replaces in `project`.
const WRITERS: [(&[&str], &str); 4] = [
    (SPLIT, "CLAUDE.md"),
    (FIX, ".claude/rules/api.md"),
    (&["baseline"], "loadlint-baseline.toml"),
    (&["guard", "install"], ".claude/settings.json"),
];

fn project() -> Sandbox {
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", &prose(4000)),
        ("api/a.ts", ""),
        ("api/CLAUDE.md", "@gone.md\n"),
        (".claude/rules/api.md", "---\nglobs: api/**\n---\nUse REST.\n"),
        (".claude/settings.json", "{}\n"),
    ]);
    sandbox.run(&["baseline"]).exits(0);
    sandbox.write("api/CLAUDE.md", "Mended.\n");
    sandbox.commit_all();
    sandbox
}

fn assert_each_is_refused(sandbox: &Sandbox, cause: &str) {
    for (command, _) in WRITERS {
        sandbox.run(command).exits(2).says(cause);
    }
    assert_eq!(sandbox.git(&["status", "--short", "--ignored"]), "");
}

#[test]
fn a_read_only_file_is_left_alone() {
    let sandbox = project();
    for (_, file) in WRITERS {
        let mut mode = sandbox.root.join(file).metadata().unwrap().permissions();
        mode.set_readonly(true);
        fs::set_permissions(sandbox.root.join(file), mode).unwrap();
    }
    assert_each_is_refused(&sandbox, "it is read-only");
}

#[cfg(unix)]
#[test]
fn a_hard_link_gets_the_new_text_too() {
    let sandbox = project();
    // Both names of this one are repaired.
    fs::hard_link(sandbox.root.join(".claude/rules/api.md"), sandbox.root.join(".claude/rules/twin.md")).unwrap();
    for (number, (command, file)) in WRITERS.into_iter().enumerate() {
        let (twin, before) = (sandbox.base.join(number.to_string()), sandbox.read(file));
        fs::hard_link(sandbox.root.join(file), &twin).unwrap();
        sandbox.run(command).exits(0);
        assert_ne!(sandbox.read(file), before);
        assert_eq!(sandbox.read(file), fs::read_to_string(twin).unwrap());
        assert!(!sandbox.read(file).ends_with("\n\n\n"));
    }
}

#[test]
fn a_journal_that_came_with_the_repository_stops_only_writes() {
    let sandbox = project();
    sandbox.write(".loadlint-write/1-1.json", "{}");
    sandbox.commit_all();
    assert_each_is_refused(&sandbox, "not a journal that your loadlint made here");
    sandbox.run(&SPLIT[..SPLIT.len() - 1]).exits(0);
    sandbox.run(&["check", "--diff"]).exits(1);
}

#[cfg(target_os = "linux")]
#[test]
fn owner_mode_and_attributes_are_kept_and_given_to_parts() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

    let sandbox = project();
    let access = |file: &str| {
        let (path, mut value) = (sandbox.root.join(file), [0; 4]);
        rustix::fs::getxattr(&path, "user.team", &mut value[..]).ok();
        let metadata = path.metadata().unwrap();
        (metadata.uid(), metadata.gid(), metadata.mode(), value)
    };
    for (command, file) in WRITERS {
        let path = sandbox.root.join(file);
        // Only root can give a file away, and not every file system has attributes.
        chown(&path, Some(1234), Some(5678)).ok();
        rustix::fs::setxattr(&path, "user.team", b"docs", rustix::fs::XattrFlags::empty()).ok();
        fs::set_permissions(&path, PermissionsExt::from_mode(0o660)).unwrap();
        let (before, text) = (access(file), sandbox.read(file));
        sandbox.run(command).exits(0);
        assert_ne!(sandbox.read(file), text);
        assert_eq!(access(file), before);
    }
    assert_eq!(access(".claude/rules/section-2.md"), access("CLAUDE.md"));
}

#[test]
fn runs_at_once_all_apply_in_git_in_a_linked_worktree_and_outside_git() {
    let text = prose(6000);
    let files = [("CLAUDE.md", text.as_str()), ("api/a.ts", "")];
    let (repository, plain) = (Sandbox::new(&files), Sandbox::without_git(&files));
    repository.commit_all();
    repository.git(&["worktree", "add", "--quiet", "../linked"]);
    for root in [&repository.root, &repository.base.join("linked"), &plain.root] {
        let runs = ["Section 2", "Section 3", "Section 4"].map(|section| {
            let mut command = plain.command(LOADLINT);
            command.args(["split", "CLAUDE.md", "--section", section, "--paths", "api/**", "--write"]);
            command.current_dir(root).stdout(Stdio::null()).spawn().unwrap()
        });
        assert_eq!(runs.map(|mut run| run.wait().unwrap().code()), [Some(0); 3]);
        let parts = fs::read_dir(root.join(".claude/rules")).unwrap().map(|entry| entry.unwrap().path());
        let all: String = parts.chain([root.join("CLAUDE.md")]).map(|path| fs::read_to_string(path).unwrap()).collect();
        assert_eq!(all.matches("- Rule").count(), text.matches("- Rule").count());
        assert!(!root.join(".loadlint-write").exists());
    }
}
