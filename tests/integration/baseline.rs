//! `loadlint baseline`.

use crate::sandbox::{Sandbox, prose};

const FILE: &str = "loadlint-baseline.toml";

fn lines(count: usize) -> String {
    "123456789\n".repeat(count)
}

#[test]
fn it_accepts_today_and_fails_on_growth_or_anything_new() {
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", &lines(5_000)), ("CLAUDE.md", "@gone.md")]);
    sandbox.run(&["baseline"]).exits(0).says("accepts 2 findings");
    sandbox.run(&["--strict"]).exits(0).says("The baseline accepts 2 more");
    assert_eq!(sandbox.findings(&["--no-baseline"]).len(), 2);

    sandbox.write("CLAUDE.md", "Moved down.\n\n@gone.md");
    sandbox.run(&[]).exits(0);
    sandbox.write("CLAUDE.md", "@gone.md\n\n@lost.md");
    sandbox.write("a/CLAUDE.md", lines(5_001));
    assert_eq!(sandbox.findings(&[]), ["error broken-import CLAUDE.md:3", "error prefix-only a/CLAUDE.md:4001"]);
    sandbox.run(&[]).says("grown past the baseline: 49,999 to 50,009");
}

#[test]
fn it_only_goes_down_unless_told() {
    let sandbox =
        Sandbox::new(&[("a/CLAUDE.md", &lines(5_000)), ("b/CLAUDE.md", &lines(5_000)), ("c/CLAUDE.md", &lines(5_000))]);
    sandbox.run(&["baseline"]).exits(0);
    sandbox.write("a/CLAUDE.md", lines(4_500));
    sandbox.write("b/CLAUDE.md", "mended");
    sandbox.write("c/CLAUDE.md", lines(6_000));
    sandbox.write("d/CLAUDE.md", lines(5_000));
    sandbox
        .run(&["baseline"])
        .exits(1)
        .says("prefix-only in c/CLAUDE.md and prefix-only in d/CLAUDE.md")
        .says("--loosen");
    let entries = |sandbox: &Sandbox| {
        sandbox.read(FILE).lines().filter(|line| line.starts_with(['p', 's'])).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(entries(&sandbox), r#"path = "a/CLAUDE.md" size = 44999 path = "c/CLAUDE.md" size = 49999"#);

    sandbox.run(&["baseline", "--loosen"]).exits(0);
    assert!(entries(&sandbox).ends_with(r#"size = 59999 path = "d/CLAUDE.md" size = 49999"#));
    sandbox.run(&["baseline"]).exits(0).says("unchanged");
    sandbox.run(&[]).exits(0);
}

/// Users have this text in their repositories: every later release must read it.
#[test]
fn format_version_1_opens() {
    let stored = "version = 1\r\n\r\n[[finding]]\r\npath = \"CLAUDE.md\"\r\nrule = \"broken-import\"\r\nsubject = \"gone.md\"\r\n\r\n\
                  [[finding]]\r\npath = \"a \\\"中\\\"/CLAUDE.md\"\r\nrule = \"a-rule-of-a-later-release\"\r\n\r\n\
                  [[finding]]\r\npath = \"a/CLAUDE.md\"\r\nrule = \"prefix-only\"\r\nsize = 49999\r\n";
    let sandbox = Sandbox::new(&[(FILE, stored), ("a/CLAUDE.md", &lines(5_000)), ("CLAUDE.md", "@gone.md")]);
    sandbox.run(&[]).exits(0).says("The baseline accepts 2 more");
}

#[test]
fn a_damaged_or_newer_file_is_an_error_and_is_kept() {
    for (content, cause) in [
        ("version = 2\nnew = true\n", "upgrade loadlint"),
        ("version = 1\n<<<<<<< HEAD\n", "loadlint-baseline.toml:2:"),
    ] {
        let sandbox = Sandbox::new(&[(FILE, content), ("CLAUDE.md", "fine")]);
        sandbox.run(&[]).exits(2).says(cause);
        sandbox.run(&["baseline", "--loosen"]).exits(2).says(cause);
        assert_eq!(sandbox.read(FILE), content);
    }
}

#[test]
fn two_branches_that_tighten_neighbours_merge() {
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", &lines(6_000)), ("b/CLAUDE.md", &lines(6_000))]);
    sandbox.run(&["baseline"]).exits(0);
    sandbox.commit_all();
    for folder in ["a", "b"] {
        sandbox.git(&["switch", "--quiet", "--create", folder, "main"]);
        sandbox.write(format!("{folder}/CLAUDE.md"), lines(5_500));
        sandbox.run(&["baseline"]).exits(0);
        sandbox.commit_all();
    }
    sandbox.git(&["merge", "--quiet", "--no-edit", "a"]);
    sandbox.run(&["baseline"]).exits(0).says("unchanged");
}

#[test]
fn it_leaves_out_personal_files_and_is_read_from_the_index() {
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", &prose(50_000)), ("CLAUDE.local.md", "@secret-plan.md")]);
    sandbox.run(&["baseline"]).exits(0).says("accepts 1 finding");
    sandbox.git(&["add", "a"]);
    sandbox.run(&["--staged"]).exits(1);
    sandbox.git(&["add", FILE]);
    sandbox.run(&["--staged"]).exits(0);
}

#[test]
fn line_ends_other_profiles_and_shrinking_do_not_upset_it() {
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", &lines(5_000).replace('\n', "\r\n"))]);
    sandbox.run(&["baseline"]).exits(0);
    sandbox.write("a/CLAUDE.md", lines(5_001));
    sandbox.run(&[]).exits(1);
    sandbox.write("a/CLAUDE.md", lines(5_000));
    sandbox.run(&["baseline", "--profile", "1m"]).exits(0).says("unchanged");

    sandbox.write("a/CLAUDE.md", lines(3_900));
    sandbox.run(&["--strict"]).exits(0);
    sandbox.run(&["baseline"]).exits(0);
    assert!(sandbox.read(FILE).ends_with("rule = \"near-cap\"\nsize = 38999\n"));
}
