//! `check --fix` and `check --diff`.

use crate::sandbox::{Sandbox, prose, scoped};

const RULE: &str = ".claude/rules/r.md";
const NONE: [&str; 0] = [];

/// Fixes, and checks that a second run has nothing to do.
#[track_caller]
fn fix(sandbox: &Sandbox) -> crate::sandbox::Run {
    let run = sandbox.run(&["check", "--fix"]);
    assert!(run.code < 2, "{}", run.stderr);
    assert_eq!(sandbox.run(&["check", "--diff"]).exits(0).stdout, "");
    run
}

#[test]
fn each_mechanical_fault_is_repaired() {
    let cases = [
        ("CLAUDE.md", "See @docs/a.md—then go.\n", "See @docs/a.md —then go.\n"),
        ("CLAUDE.md", "请看 @docs/a.md。\n", "请看 @docs/a.md 。\n"),
        ("CLAUDE.md", "@docs/my notes.md\n", "@docs/my\\ notes.md\n"),
        ("src/CLAUDE.md", "@docs/a.md", "@../docs/a.md"),
        (RULE, "---\nglobs: src/**\n---\nText.\n", "---\npaths: src/**\n---\nText.\n"),
        (RULE, "---\npaths:\n  - **/*.ts\n---\nText.\n", "---\npaths:\n  - \"**/*.ts\"\n---\nText.\n"),
        (RULE, "---\npaths:\n  - ./src/*.ts\n---\nText.\n", "---\npaths:\n  - src/*.ts\n---\nText.\n"),
        (
            RULE,
            "---\nglobs:\n  - ./src/*.ts\n  - *.json\n---\nText.\n",
            "---\npaths:\n  - src/*.ts\n  - \"*.json\"\n---\nText.\n",
        ),
        (
            ".claude/settings.json",
            "{\"claudeMdExcludes\": [\"old/CLAUDE.md\"]}",
            "{\"claudeMdExcludes\": [\"**/old/CLAUDE.md\"]}",
        ),
    ];
    for (path, wrong, right) in cases {
        for dress in [|text: &str| text.to_owned(), |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let others = ["docs/a.md", "docs/my notes.md", "src/a.ts", "old/CLAUDE.md"];
            let sandbox = Sandbox::new(&others.map(|path| (path, "1")));
            sandbox.write(path, dress(wrong));
            fix(&sandbox).says("Fixed");
            assert_eq!(sandbox.read(path), dress(right));
            assert_eq!(sandbox.findings(&[]), NONE);
        }
    }
}

#[test]
fn a_repair_that_uncovers_another_is_followed_up_and_the_gain_is_told() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "@a b.md"), ("a b.md", "@c d.md"), ("c d.md", "Text.")]);
    fix(&sandbox).says("Fixed 2 findings in 2 files").says("More text loads: c d.md (5 characters), at launch.");
}

#[test]
fn the_diff_is_one_that_git_applies() {
    let lines = "Filler.\n\n".repeat(5);
    let content = format!("@my notes.md\r\n\n{lines}\u{1b}[1m ::x ##[y]\n@a.md。\n\n{lines}@b.md；");
    let files = [
        ("a \"b\"/CLAUDE.md", content.as_str()),
        ("a \"b\"/my notes.md", "1"),
        ("a \"b\"/a.md", "1"),
        ("a \"b\"/b.md", "1"),
    ];
    let files =
        files.map(|(path, content)| (if cfg!(unix) { path.to_owned() } else { path.replace('"', "") }, content));
    let files = files.each_ref().map(|(path, content)| (path.as_str(), *content));
    let (patched, fixed) = (Sandbox::new(&files), Sandbox::new(&files));
    let preview = patched.run(&["check", "--diff"]).exits(1).says("Would fix 3 findings");
    assert_eq!(patched.read(files[0].0), content);
    patched.write("../fix.diff", preview.stdout);
    patched.git(&["apply", "../fix.diff"]);
    fix(&fixed);
    assert_eq!(patched.read(files[0].0), fixed.read(files[0].0));
}

#[test]
fn scoping_a_large_rule_waits_for_its_split() {
    for frontmatter in ["globs: src/**", "globs:\n  - **/*.ts", "paths:\n  - ./src/**"] {
        let large = format!("---\n{frontmatter}\n---\n{}", prose(50_000));
        let sandbox = Sandbox::new(&[(RULE, &large), ("CLAUDE.md", "@a b.md"), ("a b.md", "Text."), ("src/a.ts", "")]);
        fix(&sandbox).says("Held back").says("would be cut: 200k").says("loadlint split .claude/rules/r.md");
        assert_eq!((sandbox.read(RULE), sandbox.read("CLAUDE.md")), (large, "@a\\ b.md".into()));
        sandbox.run(&["split", RULE, "--write"]).exits(0);
        fix(&sandbox).says("in 2 files");
        assert_eq!(sandbox.findings(&[]), NONE);
    }
}

#[test]
fn an_import_of_a_file_that_would_be_cut_waits_for_its_split() {
    let sandbox = Sandbox::new(&[
        ("pkg/CLAUDE.md", "@big.md。 and @a b.md"),
        ("pkg/big.md", &prose(50_000)),
        ("pkg/a b.md", "Text."),
    ]);
    fix(&sandbox).says("Held back").says("loadlint split pkg/big.md");
    assert_eq!(sandbox.read("pkg/CLAUDE.md"), "@big.md。 and @a\\ b.md");
    sandbox.run(&["split", "pkg/big.md", "--write"]).exits(0);
    fix(&sandbox).says("More text loads: pkg/big-section-");
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn an_agents_md_can_be_split_for_the_import_that_awaits_it() {
    let sandbox = Sandbox::new(&[("pkg/CLAUDE.md", "@AGENTS.md。"), ("pkg/AGENTS.md", &prose(50_000))]);
    fix(&sandbox).says("loadlint split pkg/AGENTS.md");
    sandbox.run(&["split", "pkg/AGENTS.md", "--write"]).exits(0);
    fix(&sandbox).says("Fixed 1 finding");
}

#[test]
fn a_repair_that_pushes_a_file_past_the_fourth_hop_is_held_back() {
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", "@1.md。\n\n@4.md\n"),
        ("1.md", "@2.md"),
        ("2.md", "@3.md"),
        ("3.md", "@4.md"),
        ("4.md", "@5.md"),
        ("5.md", "Text."),
    ]);
    fix(&sandbox).says("5.md would be more than 4 imports away");
    assert_eq!(sandbox.read("CLAUDE.md"), "@1.md。\n\n@4.md\n");
}

#[test]
fn a_repair_that_pushes_its_own_file_over_the_cap_is_held_back() {
    let full = format!("@a b.md\n\n{}", "x".repeat(39_991));
    let sandbox =
        Sandbox::new(&[("pkg/CLAUDE.md", &full), ("pkg/a b.md", "1"), ("CLAUDE.md", "@c d.md"), ("c d.md", "1")]);
    fix(&sandbox).says("Fixed 1 finding").says("pkg/CLAUDE.md would be cut");
    assert_eq!(sandbox.read("pkg/CLAUDE.md"), full);
}

#[test]
fn a_rule_is_not_given_a_scope_that_nothing_can_match() {
    let sandbox = Sandbox::new(&[(RULE, "---\nglobs: ../src/**\n---\nText.\n")]);
    fix(&sandbox).says("would never load");
}

#[test]
fn only_findings_that_stand_within_the_paths_are_repaired() {
    let (wrong, suppressed) = ("@../a b.md", "<!-- loadlint-ignore inert-import -->\n@../a b.md");
    let sandbox = Sandbox::new(&[
        ("a b.md", "Text."),
        ("in/CLAUDE.md", wrong),
        ("out/CLAUDE.md", wrong),
        ("excluded/CLAUDE.md", wrong),
        ("quiet/CLAUDE.md", suppressed),
        ("loadlint.toml", "exclude = [\"excluded\"]"),
    ]);
    sandbox.run(&["baseline"]).exits(0);
    let run = sandbox.run(&["check", "in", "excluded", "quiet", "--fix", "--format", "json"]);
    assert_eq!(run.json()["findings"], serde_json::json!([]));
    let contents = ["in", "out", "excluded", "quiet"].map(|folder| sandbox.read(&format!("{folder}/CLAUDE.md")));
    assert_eq!(contents, ["@../a\\ b.md", wrong, wrong, suppressed]);
}

#[test]
fn files_that_must_not_be_rewritten_are_left_alone() {
    let latin = b"caf\xe9 @a b.md\n";
    let sandbox = Sandbox::new(&[("a b.md", "Text."), ("CLAUDE.local.md", "@a b.md"), (".gitignore", "*.local.md")]);
    sandbox.write("CLAUDE.md", latin);
    fix(&sandbox).says("not UTF-8").says("git ignores the file");
    assert_eq!(std::fs::read(sandbox.root.join("CLAUDE.md")).unwrap(), latin);
    assert_eq!(sandbox.read("CLAUDE.local.md"), "@a b.md");
}

#[cfg(unix)]
#[test]
fn links_and_modes_are_kept() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new(&[("shared/r.md", &scoped("./src/*.ts", "Text.")), ("src/a.ts", "")]);
    let real = sandbox.root.join("shared/r.md");
    std::fs::set_permissions(&real, std::fs::Permissions::from_mode(0o750)).unwrap();
    sandbox.link(RULE, "../../shared/r.md");
    fix(&sandbox).says("More text loads: shared/r.md");
    assert!(sandbox.root.join(RULE).is_symlink());
    assert_eq!(sandbox.read(RULE), scoped("src/*.ts", "Text."));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn a_mention_of_a_secret_or_a_large_data_file_is_not_made_an_import() {
    let content = "Never read @.env, @.env.test, or (@config/keys.yml). Do not edit @package-lock.json.\n";
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", content),
        (".gitignore", ".env\nconfig/"),
        ("package-lock.json", &"{}\n".repeat(20_000)),
    ]);
    [".env", ".env.test", "config/keys.yml"].iter().for_each(|path| sandbox.write(path, "TOKEN=hunter2"));
    sandbox.run(&["--fix", "--verbose"]).says("To send its text to the model").says("may be private");
    assert_eq!(sandbox.read("CLAUDE.md"), content);

    sandbox.write("CLAUDE.md", "@a b.md");
    sandbox.write("a b.md", "Leave @package-lock.json alone.");
    fix(&sandbox).says("package-lock.json would take 59,999 characters");
}

#[test]
fn only_markdown_that_the_model_misses_and_may_read_is_switched_on() {
    let others = ["a.json", "a.ts", "a.txt", "old.md", "templates/t.md", ".claude/rules/style.md"];
    let sandbox = Sandbox::new(&others.map(|path| (path, "Text.")));
    for content in [
        "See @a.json, @a.ts, and @a.txt, please.",
        "See @.claude/rules/style.md。",
        "Copy @templates/t.md。",
        "Never read @old.md。",
        "Do not\nread @old.md。",
        "不要读 @old.md。",
        "**Don't open these:**\n\n- one\n- @old.md。",
        "## Deprecated\n\nSee @old.md。",
    ] {
        sandbox.write("CLAUDE.md", content);
        let run = sandbox
            .run(&["check", "--fix", "--verbose"])
            .says("put it in backticks. To send its text to the model, write");
        assert!(!run.stdout.contains("--fix"), "{}", run.stdout);
        assert_eq!(sandbox.read("CLAUDE.md"), content);
    }
    sandbox.write("CLAUDE.md", "- Never guess.\n- Read @old.md。");
    fix(&sandbox).says("Fixed 1 finding");
}
