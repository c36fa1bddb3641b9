//! Which files `check` and `report` find, and which they must not be swayed by.

use crate::sandbox::{Sandbox, prose, text};

fn reported(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let report = sandbox.json(&[&["report"], args].concat());
    let mut paths: Vec<String> =
        report["files"].as_array().unwrap().iter().map(|file| text(&file["path"]).to_owned()).collect();
    paths.sort();
    paths
}

#[test]
fn the_walk_skips_ignored_folders_but_misses_nothing_that_matters() {
    let sandbox = Sandbox::new(&[(".gitignore", "node_modules/\nbuild/\n.claude/\nCLAUDE.local.md\n")]);
    let found = [".claude/rules/a.md", ".hidden/CLAUDE.md", "a/CLAUDE.local.md", "build/keep/CLAUDE.md"];
    let skipped = ["build/out/CLAUDE.md", "node_modules/p/CLAUDE.md", "nested/CLAUDE.md"];
    found.iter().chain(&skipped).for_each(|path| sandbox.write(path, "text"));
    sandbox.git(&["add", "--force", "build/keep"]);
    sandbox.git(&["init", "--quiet", "nested"]);
    assert_eq!(reported(&sandbox, &[]), found);
    assert_eq!(reported(&sandbox, &["--no-ignore"]).len(), found.len() + skipped.len());
}

#[test]
fn a_personal_file_is_checked_and_hides_nothing() {
    let sandbox = Sandbox::new(&[
        (".gitignore", "mine.md"),
        ("a/CLAUDE.md", &prose(50_000)),
        ("b/CLAUDE.md", &prose(50_000)),
        ("c/CLAUDE.md", &prose(50_000)),
        ("CLAUDE.md", "@mine.md"),
        ("mine.md", "@c/CLAUDE.md"),
        ("CLAUDE.local.md", "@a/CLAUDE.md\n\n@gone.md"),
        (".claude/settings.local.json", r#"{"claudeMdExcludes": ["**/b/CLAUDE.md"]}"#),
    ]);
    let cut = ["a", "b", "c"].map(|folder| format!("error prefix-only {folder}/CLAUDE.md:834"));
    assert_eq!(sandbox.findings(&[]), [&["error broken-import CLAUDE.local.md:3".to_owned()][..], &cut].concat());
}

#[test]
fn a_personal_import_does_not_excuse_a_shared_one() {
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", "See @a.json."),
        ("a.json", "{}"),
        (".claude/rules/r.txt", "r"),
        ("CLAUDE.local.md", "@a.json @.claude/rules/r.txt"),
    ]);
    assert_eq!(
        sandbox.findings(&[]),
        ["error inert-import CLAUDE.md:1", "warning unloaded-file .claude/rules/r.txt:1"]
    );
}

#[test]
fn an_ignored_path_is_looked_at_when_it_is_named() {
    let sandbox = Sandbox::new(&[(".gitignore", "vendor/"), ("vendor/a/b/CLAUDE.md", &prose(50_000))]);
    sandbox.run(&["."]).exits(0).says("No instruction files found");
    for path in ["vendor", "vendor/a", "vendor/a/b/CLAUDE.md"] {
        assert_eq!(sandbox.findings(&[path]), ["error prefix-only vendor/a/b/CLAUDE.md:834"]);
    }
    assert_eq!(sandbox.json(&["show", "vendor/a/b/CLAUDE.md"])["profiles"]["200k"]["status"], "prefix");
}

#[test]
fn home_and_parent_files_do_not_change_a_check() {
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", &prose(50_000)), ("CLAUDE.md", "@../outside.md")]);
    let alone = [sandbox.run(&[]).stdout, sandbox.run(&["report"]).stdout];
    sandbox.write("../CLAUDE.md", "@repo/a/CLAUDE.md");
    sandbox.write("../outside.md", prose(50_000));
    sandbox.write("../home/.claude/settings.json", r#"{"claudeMdExcludes": ["**"]}"#);
    sandbox.write("../home/.config/git/ignore", "a/\n");
    assert_eq!([sandbox.run(&[]).stdout, sandbox.run(&["report"]).stdout], alone);
    let outside = &sandbox.json(&["report"])["files"][2];
    assert_eq!(
        (text(&outside["path"]).ends_with("/outside.md"), text(&outside["profiles"]["1m"]["status"])),
        (true, "external")
    );
}

#[test]
fn a_target_in_a_submodule_may_be_absent() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "@shared/rules.md"), (".gitmodules", "")]);
    sandbox.git(&["add", "."]);
    sandbox.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},shared", "1".repeat(40))]);
    sandbox.prepare("shared/x");
    for args in [&[][..], &["--staged"]] {
        assert_eq!(sandbox.findings(args), ["note broken-import CLAUDE.md:1"]);
    }
}

#[test]
fn paths_narrow_the_report_and_not_the_analysis() {
    let sandbox = Sandbox::new(&[
        ("a/CLAUDE.md", "@../my docs/big.md @../my\\ docs/big.md"),
        ("my docs/big.md", &prose(50_000)),
        ("b/CLAUDE.md", "b"),
    ]);
    assert_eq!(sandbox.findings(&["my docs"]), ["error prefix-only my docs/big.md:834"]);
    sandbox.run(&["b/CLAUDE.md"]).exits(0).says("No findings in 1 instruction file");
    assert_eq!(sandbox.run_in("b", &[]).stdout, sandbox.run(&[]).stdout);
    assert_eq!(sandbox.run_in("../home", &["check", "../repo"]).stdout, sandbox.run(&[]).stdout);
    sandbox.run(&["my docs"]).says("loadlint split 'my docs/big.md'");
    sandbox.run(&["b", "gone"]).exits(2).says("gone: no such file or folder");
    sandbox.run(&["b", "../home"]).exits(2).says("lies outside");
    sandbox.run(&["reprot"]).exits(2).says("did you mean `report`?");
}

#[cfg(unix)]
#[test]
fn a_path_that_is_a_link_reports_its_target() {
    let sandbox = Sandbox::new(&[("shared/big.md", &crate::sandbox::scoped("*.md", &prose(50_000)))]);
    sandbox.link(".claude/rules/big.md", "../../shared/big.md");
    for path in [".claude", ".claude/rules/big.md", "shared"] {
        assert_eq!(reported(&sandbox, &[path]), ["shared/big.md"]);
    }
}

#[test]
fn a_folder_without_git_or_instructions() {
    let sandbox = Sandbox::without_git(&[("a.txt", "")]);
    sandbox.run(&[]).exits(0).says("No instruction files found");
    sandbox.run(&["report"]).exits(0).says("No instruction files found");
    sandbox.write("a/CLAUDE.md", prose(50_000));
    assert_eq!(sandbox.findings(&["a/CLAUDE.md"]), ["error prefix-only a/CLAUDE.md:834"]);
}
