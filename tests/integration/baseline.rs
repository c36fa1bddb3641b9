//! `loadlint baseline`.

use crate::sandbox::{Sandbox, prose, scoped, text};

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

    // An entry that has grown is kept as it is, and one that holds is measured anew.
    sandbox.write("a/CLAUDE.md", lines(5_001));
    sandbox.run(&["baseline"]).exits(1);
    sandbox.write("a/CLAUDE.md", lines(5_000));
    sandbox.run(&["baseline"]).exits(0).says("accepts 2 findings");
    assert!(sandbox.read(FILE).ends_with("size = 49999\nlost = { \"200k\" = 10000 }\n"));
}

#[test]
fn the_grouped_entries_of_version_1_open() {
    let stored = r#"version = 1
        finding = [
            { path = ".", rule = "over-budget", subject = "touch characters", size = 299 },
            { path = ".claude/rules", rule = "unloaded-file", subject = "mdc", size = 2 },
            { path = "c/AGENTS.md", rule = "prefix-only", subject = "codex", size = 33010 },
        ]"#;
    let sandbox = Sandbox::new(&[
        (FILE, stored),
        ("loadlint.toml", "budgets.touch.chars = 100"),
        (".claude/rules/x.mdc", "x"),
        (".claude/rules/y.mdc", "y"),
        ("a/CLAUDE.md", &lines(30)),
        ("a/x.ts", ""),
        ("b/CLAUDE.md", &lines(20)),
        ("b/x.ts", ""),
        (".claude/settings.json", r#"{"claudeMdExcludes": ["**/AGENTS.md"]}"#),
        ("c/AGENTS.md", &lines(3_300)),
        ("c/d/AGENTS.md", &lines(1)),
    ]);
    sandbox.run(&["--strict"]).exits(0).says("accepts 3 more");
    sandbox.run(&["baseline"]).exits(0).says("accepts 3 findings");
    assert_eq!(sandbox.read(FILE).matches("[[measure]]").count(), 6);
    sandbox.run(&["--strict"]).exits(0);
}

#[test]
fn a_damaged_or_newer_file_is_an_error_and_is_kept() {
    for (content, cause) in [
        ("version = 3\nnew = true\n", "upgrade loadlint"),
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

fn baselined(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(files);
    sandbox.run(&["baseline"]).exits(0);
    sandbox.commit_all();
    sandbox
}

#[track_caller]
fn assert_grown(sandbox: &Sandbox, cause: &str) {
    sandbox.run(&["--strict"]).exits(1).says("loadlint baseline --loosen");
    let check = sandbox.json(&["check"]);
    let first_line = text(&check["findings"][0]["message"]).lines().next().unwrap();
    assert_eq!(first_line, format!("this has grown past the baseline: {cause}"));
}

#[test]
fn the_loss_is_held_and_not_only_the_size() {
    let sandbox = baselined(&[("a/CLAUDE.md", &lines(5_000))]);
    // The same size with the cut a line higher, a shorter file, and another checkout.
    let shifted = format!("x{}", &lines(5_000)[..49_998]);
    for harmless in [shifted, lines(5_000)[3..].to_owned(), lines(5_000).replace('\n', "\r\n")] {
        sandbox.write("a/CLAUDE.md", harmless);
        sandbox.run(&[]).exits(0);
    }
    sandbox.write("a/CLAUDE.md", format!("# T\n{}", "x".repeat(45_000)));
    assert_grown(&sandbox, "the text lost on 200k went from 10,000 to 45,001");
    sandbox.run(&["baseline"]).exits(1);

    // More of a longer file can arrive.
    sandbox.run(&["baseline", "--loosen"]).exits(0);
    sandbox.write("a/CLAUDE.md", lines(5_000));
    sandbox.run(&[]).exits(0);
}

#[test]
fn a_file_that_is_dropped_behind_an_accepted_one_is_new() {
    for count in [3_300, 5_000] {
        let sandbox = baselined(&[
            ("p/AGENTS.md", &lines(count)),
            ("p/CLAUDE.md", "@AGENTS.md"),
            ("loadlint.toml", "rules.near-cap = 'off'"),
        ]);
        sandbox.write("p/AGENTS.md", lines(count - 5).replace('\n', "\r\n"));
        sandbox.run(&["--strict"]).exits(0);
        sandbox.write("p/sub/AGENTS.md", "One rule.");
        sandbox.write("p/sub/CLAUDE.md", "@AGENTS.md");
        assert_grown(&sandbox, "p/sub/AGENTS.md is new to it");
    }
}

#[test]
fn one_lost_file_cannot_be_swapped_for_another() {
    let sandbox = baselined(&[(".claude/rules/a.mdc", "A."), (".claude/rules/b.mdc", "B.")]);
    sandbox.git(&["rm", "--quiet", ".claude/rules/b.mdc"]);
    sandbox.write(".claude/rules/c.mdc", "C.");
    assert_grown(&sandbox, ".claude/rules/c.mdc is new to it");

    let sandbox = baselined(&[("a/CLAUDE.md", &lines(5_000))]);
    sandbox.git(&["rm", "--quiet", "a/CLAUDE.md"]);
    sandbox.write("b/CLAUDE.md", lines(5_000).replace('1', "x"));
    sandbox.run(&[]).exits(1);
}

#[test]
fn swallowed_and_garbled_text_may_not_grow() {
    let sandbox = baselined(&[("CLAUDE.md", "---\nSome prose.\n---\nMore prose.\n")]);
    sandbox.write("CLAUDE.md", "---\nSome prose.\nMore prose.\n---\nEnd.\n");
    sandbox.run(&["--strict"]).exits(1).says("grown past the baseline");

    sandbox.write("CLAUDE.md", b"caf\xe9");
    sandbox.run(&["baseline", "--loosen"]).exits(0);
    sandbox.write("CLAUDE.md", b"caf\xe9 and more");
    sandbox.run(&[]).exits(0);
    sandbox.write("CLAUDE.md", b"caf\xe9 caf\xe9");
    assert_grown(&sandbox, "1 to 2");
}

#[test]
fn a_move_carries_its_entries_once() {
    let sandbox = baselined(&[
        ("loadlint.toml", "budgets.touch.chars = 100"),
        ("api/CLAUDE.md", &format!("@./gone.md\n\n{}", prose(50_000))),
        ("api/.claude/rules/x.mdc", "X."),
        ("api/x.ts", ""),
    ]);
    sandbox.git(&["switch", "--quiet", "--create", "moved"]);
    sandbox.git(&["mv", "api", "svc"]);
    sandbox.run(&["--strict", "--staged"]).exits(0).says("accepts 4 more");
    sandbox.commit_all();
    sandbox.git(&["mv", "svc", "web app"]);
    sandbox.commit_all();
    sandbox.run(&["--strict"]).exits(0);
    sandbox.run(&["--strict", "--since", "main"]).exits(0);
    let url = format!("file://{}", loadlint::paths::slashed(&sandbox.root));
    sandbox.git(&["clone", "--quiet", "--depth=1", &url, "../shallow"]);
    sandbox.run_in("../shallow", &["--strict"]).exits(0);

    let moved = sandbox.read("web app/CLAUDE.md");
    sandbox.write("z/CLAUDE.md", &moved);
    assert_eq!(sandbox.findings(&[]).iter().filter(|finding| finding.contains(" z/CLAUDE.md")).count(), 2);
    sandbox.git(&["clean", "--quiet", "--force", "z"]);
    sandbox.write("web app/CLAUDE.md", format!("{moved}- One more.\n"));
    sandbox.run(&[]).exits(1).says("grown past the baseline");
    sandbox.write("web app/CLAUDE.md", moved);
    sandbox.run(&["baseline"]).exits(0).says("accepts 4 findings");
    assert!(!sandbox.read(FILE).contains("api"));
}

#[test]
fn a_split_carries_its_entries() {
    let content = format!("{}\nSee @./gone.md\n", prose(60_000));
    let config = "profiles = ['200k']\nbudgets.touch.chars = 100";
    let sandbox = baselined(&[("loadlint.toml", config), ("api/CLAUDE.md", &content), ("api/x.ts", "")]);
    sandbox.run(&["split", "api/CLAUDE.md", "--write"]).exits(0).says(FILE);
    sandbox.git(&["add", "--all"]);
    sandbox.run(&["--strict", "--staged"]).exits(0).says("accepts 2 more");
    sandbox.run(&["baseline"]).exits(0).says("unchanged");

    // What was not accepted before is not accepted by the way.
    sandbox.git(&["reset", "--quiet", "--hard"]);
    sandbox.write("loadlint.toml", "");
    sandbox.write("api/CLAUDE.md", content + "And @./new.md\n");
    sandbox.run(&["split", "api/CLAUDE.md", "--write"]).exits(0);
    sandbox.run(&[]).exits(1).says("new.md").says("accepts 1 more");
}

#[test]
fn it_settles_a_conflict_and_accepts_only_what_a_side_had() {
    let longer = prose(50_000).replace("Rule 800 says", "Rule 800 clearly says");
    for (style, command) in [("merge", "merge"), ("diff3", "rebase"), ("zdiff3", "cherry-pick")] {
        let sandbox = baselined(&[("a/CLAUDE.md", &prose(50_000))]);
        sandbox.git(&["branch", "other"]);
        for (branch, content) in [("other", prose(50_000) + "End.\n"), ("main", longer.clone())] {
            sandbox.git(&["switch", "--quiet", branch]);
            sandbox.write("a/CLAUDE.md", content);
            sandbox.write(format!("{branch}/CLAUDE.md"), "@./gone.md");
            sandbox.run(&["baseline", "--loosen"]).exits(0);
            sandbox.commit_all();
        }
        sandbox.try_git(&["-c", &format!("merge.conflictStyle={style}"), command, "other"]).exits(1);
        sandbox.run(&[]).exits(2).says("run `loadlint baseline`");
        // Together the two sides have made the file longer than either accepted.
        sandbox.run(&["baseline"]).exits(1).says("Settled").says("accepts 2 findings").says("prefix-only in a/");
        sandbox.write("a/CLAUDE.md", &longer);
        sandbox.run(&[]).exits(0).says("accepts 3 more");
    }
}

#[test]
fn each_folder_has_its_own_touch_total() {
    let sandbox = baselined(&[
        ("loadlint.toml", "budgets.touch.chars = 100"),
        ("a/CLAUDE.md", &lines(50)),
        ("b/CLAUDE.md", &lines(20)),
        (".claude/rules/c.md", &scoped("C/**", &lines(30))),
        (".claude/rules/d.md", &scoped("d/**/*.ts", &lines(15))),
        ("a/x.ts", ""),
        ("b/x.ts", ""),
        ("C/x.ts", ""),
        ("d/e/x.ts", ""),
    ]);
    assert_eq!(sandbox.findings(&["--no-baseline"]), ["error over-budget a/CLAUDE.md:1"]);
    // A new folder of source files, text moved into a scoped rule, and a narrower scope.
    sandbox.write("a/CLAUDE.md", lines(45));
    sandbox.write(".claude/rules/a.md", scoped("a/sub/**", &lines(5)));
    sandbox.write("a/sub/x.ts", "");
    sandbox.write("b/new/x.ts", "");
    sandbox.write(".claude/rules/d.md", scoped("d/e/*.ts", &lines(15)));
    sandbox.run(&[]).exits(0);
    sandbox.run(&["baseline"]).exits(0);

    sandbox.write(".claude/rules/d.md", scoped("d/e/*.ts", &lines(16)));
    assert_grown(&sandbox, "149 to 159 in d/e");
    sandbox.run(&["baseline", "--loosen"]).exits(0);
    sandbox.write("b/CLAUDE.md", lines(21));
    assert_grown(&sandbox, "199 to 209 in b");
    assert_eq!(sandbox.findings(&[]), ["error over-budget b/CLAUDE.md:1"]);
}
