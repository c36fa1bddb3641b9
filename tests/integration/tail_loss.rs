//! `tail-loss`, in the hook and in CI.
#![cfg(unix)]

use crate::commits::{commit, hooked};
use crate::sandbox::{Run, Sandbox, prose};

const FILE: &str = "api/CLAUDE.md";
const QUIET: [&str; 0] = [];

/// A repository whose last commit holds a file that `200k` cuts.
fn with_cut_file() -> Sandbox {
    let sandbox = hooked(&[(FILE, &prose(60_000))]);
    sandbox.commit_all();
    sandbox
}

fn losses(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    sandbox.git(&["add", "--all"]);
    let all = sandbox.findings(args);
    all.iter()
        .filter(|finding| finding.contains("tail-loss"))
        .map(|finding| finding.split(':').next().unwrap().to_owned())
        .collect()
}

fn line_with<'a>(run: &'a Run, start: &str) -> &'a str {
    run.stdout.lines().map(str::trim).find(|line| line.starts_with(start)).unwrap()
}

/// Rewrites the file, and adds the comment that the finding asks for.
fn shorten_and_confirm(sandbox: &Sandbox, content: &str, args: &[&str]) {
    sandbox.write(FILE, content);
    sandbox.git(&["add", "--all"]);
    sandbox.write(FILE, format!("{content}{}\n", line_with(&sandbox.run(args), "<!--")));
}

#[test]
fn a_tidy_up_that_drops_the_unseen_part_is_refused_and_can_be_undone() {
    let sandbox = with_cut_file();
    sandbox.write(FILE, prose(35_000));
    commit(&sandbox, &["--all"]).exits(1).says("error[tail-loss]");
    sandbox.git(&["add", "--all"]);
    let run = sandbox.run(&["--staged"]).exits(1);
    insta::assert_snapshot!("tail-loss", run.stdout);
    Run::of(sandbox.command("sh").current_dir(sandbox.root.join("api")).args(["-c", line_with(&run, "git restore")]))
        .exits(0);
    assert_eq!(sandbox.read(FILE), prose(60_000));
}

#[test]
fn a_confirmation_holds_in_the_hook_and_in_ci() {
    let sandbox = with_cut_file();
    sandbox.git(&["switch", "--quiet", "--create", "work"]);
    // The version that the confirmation names is then not the merge base's.
    sandbox.write(FILE, format!("# Edited\n{}", prose(60_000)));
    sandbox.commit_all();
    shorten_and_confirm(&sandbox, &prose(30_000), &["--staged"]);
    assert_eq!(losses(&sandbox, &["--since", "main"]), QUIET);
    commit(&sandbox, &["--all"]).exits(0);
    sandbox.write(FILE, sandbox.read(FILE) + "One more rule.\n");
    commit(&sandbox, &["--all"]).exits(0);
    sandbox.run(&["--since", "main"]).exits(0);
}

#[test]
fn a_confirmation_covers_one_loss_only() {
    let sandbox = hooked(&[(FILE, &prose(120_000))]);
    sandbox.commit_all();
    sandbox.git(&["switch", "--quiet", "--create", "work"]);
    shorten_and_confirm(&sandbox, &prose(60_000), &["--staged"]);
    assert_eq!(losses(&sandbox, &["--staged"]), QUIET);
    sandbox.commit_all();

    let comment = sandbox.read(FILE).lines().last().unwrap().to_owned();
    sandbox.write(FILE, prose(30_000) + &comment);
    assert_eq!(losses(&sandbox, &["--staged"]), ["error tail-loss api/CLAUDE.md"]);
    sandbox.commit_all();
    assert_eq!(losses(&sandbox, &["--since", "main"]), ["error tail-loss api/CLAUDE.md"]);
    shorten_and_confirm(&sandbox, &sandbox.read(FILE), &["--since", "main"]);
    sandbox.commit_all();
    assert_eq!(losses(&sandbox, &["--since", "main"]), QUIET);
}

#[test]
fn neither_a_baseline_nor_a_suppression_covers_it() {
    let sandbox = with_cut_file();
    sandbox.write(FILE, format!("<!-- loadlint-ignore tail-loss -->\n{}", prose(30_000)));
    sandbox.write("loadlint-baseline.toml", format!("version = 1\n[[finding]]\npath = '{FILE}'\nrule = 'tail-loss'"));
    assert_eq!(losses(&sandbox, &["--staged"]), ["error tail-loss api/CLAUDE.md"]);
}

#[test]
fn text_that_is_still_there_is_not_lost() {
    let whole = prose(60_000);
    let (head, tail) = whole.split_at(whole.find("## Section 30").unwrap());
    let rewrapped: String =
        whole.split_whitespace().collect::<Vec<_>>().chunks(7).map(|words| words.join(" ") + "\r\n").collect();
    let changes: [&[(&str, &str)]; 5] = [
        &[(FILE, head), ("docs/rest.md", tail)],
        &[(FILE, tail)],
        &[(FILE, &rewrapped)],
        &[(FILE, &prose(59_000))],
        &[(FILE, &format!("{tail}{head}"))],
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let sandbox = with_cut_file();
        change.iter().for_each(|(path, content)| sandbox.write(path, content));
        assert_eq!(
            sandbox.findings(&["--since", "HEAD"]).iter().find(|it| it.contains("tail-loss")),
            None,
            "change {index}"
        );
        assert_eq!(losses(&sandbox, &["--staged"]), QUIET, "change {index}");
    }
    for args in [&["mv", FILE, "api/NOTES.md"][..], &["rm", "--quiet", FILE]] {
        let sandbox = with_cut_file();
        sandbox.git(args);
        commit(&sandbox, &[]).exits(0);
    }
}

#[test]
fn text_that_another_file_already_had_has_not_moved() {
    let sandbox = hooked(&[(FILE, &prose(60_000)), ("copy.md", &prose(60_000))]);
    sandbox.commit_all();
    sandbox.write(FILE, prose(30_000));
    sandbox.write("copy.md", prose(60_000) + "More.\n");
    assert_eq!(losses(&sandbox, &["--staged"]), ["error tail-loss api/CLAUDE.md"]);
    sandbox.write("copy.md", prose(60_000).replace("- Rule", "* Rule"));
    assert_eq!(losses(&sandbox, &["--staged"]), ["error tail-loss api/CLAUDE.md"]);
}

#[test]
fn every_way_of_not_being_seen_counts_and_a_launch_file_was_seen() {
    let repeated = |count: usize| "123456789\n".repeat(count);
    let cases = [
        ("a/CLAUDE.md", repeated(6_000), repeated(4_000), true),
        ("a/CLAUDE.md", "规则".repeat(30_000), "规则".repeat(20_000), true),
        ("a/CLAUDE.md", prose(190_000), prose(150_000), true),
        ("a/AGENTS.md", prose(110_000), prose(1_900), true),
        ("CLAUDE.md", repeated(420_000), "short".into(), true),
        ("CLAUDE.md", prose(60_000), "short".into(), false),
        ("a/CLAUDE.md", prose(30_000), "short".into(), false),
    ];
    for (path, before, after, is_lost) in cases {
        let sandbox = hooked(&[(path, &before)]);
        sandbox.commit_all();
        sandbox.write(path, after);
        assert_eq!(
            losses(&sandbox, &["--staged"]),
            Vec::from_iter(is_lost.then(|| format!("error tail-loss {path}"))),
            "{}",
            before.len()
        );
    }
}

#[test]
fn a_file_that_cannot_hold_a_comment_is_confirmed_in_the_config() {
    let sandbox = hooked(&[("a/CLAUDE.md", "@data.csv"), ("a/data.csv", &prose(60_000))]);
    sandbox.commit_all();
    sandbox.git(&["switch", "--quiet", "--create", "work"]);
    sandbox.write("a/data.csv", prose(61_000));
    sandbox.commit_all();
    sandbox.write("a/data.csv", prose(30_000));
    sandbox.git(&["add", "--all"]);
    sandbox.write("loadlint.toml", line_with(&sandbox.run(&["--staged"]).exits(1), "accept-tail-loss"));
    assert_eq!(losses(&sandbox, &["--staged"]), QUIET);
    sandbox.commit_all();
    assert_eq!(losses(&sandbox, &["--since", "main"]), QUIET);
}

#[test]
fn a_merge_answers_only_for_what_it_drops_itself() {
    let sandbox = with_cut_file();
    sandbox.git(&["switch", "--quiet", "--create", "shorter"]);
    sandbox.write(FILE, prose(30_000));
    sandbox.commit_all();
    for (branch, file) in [("one", "1.txt"), ("two", "2.txt")] {
        sandbox.git(&["switch", "--quiet", "--create", branch, "main"]);
        sandbox.write(file, "");
        sandbox.commit_all();
    }
    sandbox.git(&["merge", "--quiet", "--no-commit", "one"]);
    sandbox.write(FILE, prose(30_000));
    assert_eq!(losses(&sandbox, &["--staged"]), ["error tail-loss api/CLAUDE.md"]);
    sandbox.git(&["reset", "--quiet", "--hard"]);
    sandbox.git(&["merge", "--quiet", "--no-commit", "shorter"]);
    commit(&sandbox, &[]).exits(0);
}

#[test]
fn since_compares_with_the_merge_base_and_explains_a_shallow_clone() {
    let sandbox = hooked(&[(FILE, &prose(30_000))]);
    sandbox.commit_all();
    sandbox.git(&["branch", "work"]);
    sandbox.write(FILE, prose(60_000));
    sandbox.commit_all();
    sandbox.git(&["switch", "--quiet", "work"]);
    sandbox.write("a.txt", "");
    sandbox.commit_all();
    sandbox.run(&["--since", "main"]).exits(0);
    sandbox.run(&["--since", "nowhere"]).exits(2).says("`nowhere` names no commit");
    sandbox.run(&["--since=--output=x"]).exits(2).says("names no commit");

    sandbox.git(&["clone", "--quiet", "--depth=1", &format!("file://{}", sandbox.root.display()), "../shallow"]);
    let run = sandbox.run_in("../shallow", &["--since", "origin/main"]).exits(2).says("shallow clone");
    let advice = run.stderr.lines().find(|line| line.contains("git fetch --unshallow")).unwrap();
    Run::of(sandbox.command("sh").current_dir(sandbox.base.join("shallow")).args(["-c", advice])).exits(0);
    sandbox.run_in("../shallow", &["--since", "origin/main"]).exits(0);
}

#[test]
fn a_confirmation_outlives_a_merge_a_rebase_and_a_squash() {
    let routes: [&[&[&str]]; 3] = [
        &[&["switch", "--detach", "main"], &["merge", "--no-edit", "work"]],
        &[&["switch", "work"], &["rebase", "main"]],
        &[&["switch", "--detach", "main"], &["merge", "--squash", "work"], &["commit", "--message=squashed"]],
    ];
    for route in routes {
        let sandbox = with_cut_file();
        sandbox.git(&["switch", "--quiet", "--create", "work"]);
        shorten_and_confirm(&sandbox, &prose(30_000), &["--staged"]);
        sandbox.commit_all();
        sandbox.git(&["switch", "--quiet", "main"]);
        sandbox.write(FILE, format!("# Edited on main\n{}", prose(60_000)));
        sandbox.commit_all();
        route.iter().for_each(|args| drop(sandbox.git(args)));
        assert_eq!(losses(&sandbox, &["--since", "main"]), QUIET, "{route:?}");
    }
}

#[test]
fn a_wrong_or_spent_confirmation_covers_nothing() {
    let repeated = |count: usize| "123456789\n".repeat(count);
    let sandbox = hooked(&[(FILE, &repeated(12_000))]);
    sandbox.commit_all();
    sandbox.write(FILE, repeated(6_000) + "<!-- loadlint-accept-tail-loss 000000000000 -->\n");
    assert_eq!(losses(&sandbox, &["--since", "HEAD"]), ["error tail-loss api/CLAUDE.md"]);
    // At the top, the comment leaves the shorter version with the same ending as the longer.
    let comment = line_with(&sandbox.run(&["--staged"]), "<!--").to_owned();
    sandbox.write(FILE, format!("{comment}\n{}", repeated(6_000)));
    assert_eq!(losses(&sandbox, &["--staged"]), QUIET);
    sandbox.commit_all();
    sandbox.write(FILE, format!("{comment}\n{}", repeated(3_000)));
    assert_eq!(losses(&sandbox, &["--staged"]), ["error tail-loss api/CLAUDE.md"]);
}

#[test]
fn dropping_the_import_too_hides_nothing_and_a_new_date_is_no_loss() {
    let dated = |date: &str| format!("{}\nLast updated: {date}\n", "a".repeat(39_990));
    let sandbox =
        hooked(&[("a/CLAUDE.md", "@big.md"), ("a/big.md", &prose(60_000)), ("b/CLAUDE.md", &dated("2026-01-01"))]);
    sandbox.commit_all();
    sandbox.write("a/CLAUDE.md", "See big.md");
    sandbox.write("a/big.md", prose(30_000));
    sandbox.write("b/CLAUDE.md", dated("2027-02-03"));
    assert_eq!(losses(&sandbox, &["--staged"]), ["error tail-loss a/big.md"]);
}

fn lost(path: &str) -> [String; 1] {
    [format!("error tail-loss {path}")]
}

fn on_a_branch() -> Sandbox {
    let sandbox = with_cut_file();
    sandbox.git(&["switch", "--quiet", "--create", "work"]);
    sandbox
}

/// Adds the comment that the staged finding asks for.
fn confirm(sandbox: &Sandbox, path: &str) {
    sandbox.git(&["add", "--all"]);
    sandbox.write(path, format!("{}{}\n", sandbox.read(path), line_with(&sandbox.run(&["--staged"]), "<!--")));
}

#[test]
fn since_sees_every_kind_of_unstaged_change() {
    let whole = prose(60_000);
    let (start, rest) = whole.split_at(whole[..30_000].rfind('\n').unwrap() + 1);
    let sandbox = hooked(&[("a/CLAUDE.md", "@data.csv"), ("a/data.csv", &whole), ("notes.txt", ""), (FILE, &whole)]);
    sandbox.commit_all();
    let has_loss = || sandbox.findings(&["--since", "main"]).iter().any(|finding| finding.contains("tail-loss"));
    for path in ["a/data.csv", FILE] {
        sandbox.write(path, start);
        assert!(has_loss(), "{path}");
        for home in ["notes.txt", "new/[n]otes.txt", "a/[n]otes.txt"] {
            sandbox.write(home, rest);
            assert!(!has_loss(), "{path} to {home}");
            sandbox.write(home, "");
        }
        sandbox.write(path, &whole);
    }

    // The rename alone is staged, and nothing loads the new name.
    sandbox.git(&["mv", FILE, "api/rules.txt"]);
    assert!(!has_loss());
    sandbox.write("api/rules.txt", start);
    assert!(has_loss());
}

#[test]
fn the_end_decides_and_the_middle_does_not() {
    let whole = prose(60_000);
    let at = |section: usize| whole.find(&format!("## Section {section}\n")).unwrap();
    let short_tail = |last: &str| format!("{}\n{last}\n", "a".repeat(39_995));
    let cases = [
        (whole.clone(), prose(55_000), true),
        (whole.clone(), prose(55_000) + "## Notes\n\nKeep this file short.\n", true),
        (whole.clone(), whole[..at(39)].to_owned() + &whole[at(54)..], false),
        (whole.clone(), whole[..at(54)].to_owned(), false),
        (short_tail("Never force-push."), short_tail(""), true),
        (short_tail("Never force-push."), short_tail("Do not force-push."), false),
        (short_tail("Version: 1.0.0"), short_tail("Version: 2.3.4"), false),
    ];
    for (index, (before, after, is_lost)) in cases.into_iter().enumerate() {
        let sandbox = hooked(&[(FILE, &before)]);
        sandbox.commit_all();
        sandbox.write(FILE, after);
        assert_eq!(losses(&sandbox, &["--staged"]) == lost(FILE), is_lost, "case {index}");
    }
}

#[test]
fn a_rename_hides_no_loss_and_keeps_its_confirmation() {
    for (new, length) in [("svc/CLAUDE.md", 35_000), (".claude/rules/api.md", 600), ("docs/api.md", 5_000)] {
        let sandbox = on_a_branch();
        sandbox.git(&["rm", "--quiet", FILE]);
        sandbox.write(new, prose(length));
        assert!(sandbox.findings(&["--since", "main"]).iter().any(|finding| finding.contains("tail-loss")));
        assert_eq!(losses(&sandbox, &["--staged"]), lost(new));
        confirm(&sandbox, new);
        assert_eq!(losses(&sandbox, &["--staged"]), QUIET);
        sandbox.commit_all();
        sandbox.git(&["mv", new, "moved.md"]);
        sandbox.commit_all();
        assert_eq!(losses(&sandbox, &["--since", "main"]), QUIET);
    }
}

#[test]
fn a_new_name_is_known_without_shared_text_but_a_deleted_file_has_none() {
    let whole = prose(60_000);
    let section = &whole[whole.find("## Section 9").unwrap()..whole.find("## Section 11").unwrap()];
    for (new, text, is_lost) in
        [("api/AGENTS.md", "Be brief.", true), ("web/CLAUDE.md", "Be brief.", false), ("docs/part.md", section, false)]
    {
        let sandbox = with_cut_file();
        sandbox.git(&["rm", "--quiet", FILE]);
        sandbox.write(new, text);
        assert_eq!(losses(&sandbox, &["--staged"]) == lost(new), is_lost, "{new}");
    }
}

#[test]
fn links_and_imports_are_followed() {
    const AGENTS: &str = "api/AGENTS.md";
    for (length, is_lost) in [(30_000, true), (60_000, false)] {
        let into_link = with_cut_file();
        into_link.git(&["rm", "--quiet", FILE]);
        into_link.write(AGENTS, prose(length));
        into_link.link(FILE, "AGENTS.md");
        assert_eq!(losses(&into_link, &["--staged"]) == lost(AGENTS), is_lost);

        let out_of_link = hooked(&[("docs/api.md", &prose(60_000))]);
        out_of_link.link(FILE, "../docs/api.md");
        out_of_link.commit_all();
        out_of_link.git(&["rm", "--quiet", FILE]);
        out_of_link.write(FILE, prose(length));
        assert_eq!(losses(&out_of_link, &["--staged"]) == lost(FILE), is_lost);

        let import = hooked(&[(FILE, &prose(60_000)), ("api/copy.md", &prose(length))]);
        import.commit_all();
        import.write(FILE, "@copy.md\n");
        assert_eq!(losses(&import, &["--staged"]) == lost(FILE), is_lost);
    }
}

#[test]
fn a_range_finds_a_loss_in_any_of_its_commits_until_the_text_is_back() {
    let sandbox = hooked(&[(FILE, &prose(20_000))]);
    sandbox.commit_all();
    sandbox.git(&["switch", "--quiet", "--create", "work"]);
    for length in [60_000, 35_000] {
        sandbox.write(FILE, prose(length));
        sandbox.commit_all();
    }
    sandbox.git(&["mv", "api", "svc"]);
    sandbox.commit_all();
    assert_eq!(losses(&sandbox, &["--since", "main"]), lost("svc/CLAUDE.md"));
    sandbox.write("svc/CLAUDE.md", prose(60_000));
    assert_eq!(losses(&sandbox, &["--since", "main"]), QUIET);
}

#[test]
fn a_range_follows_a_rename_and_then_a_rewrite() {
    let sandbox = on_a_branch();
    sandbox.git(&["mv", "api", "svc"]);
    sandbox.commit_all();
    sandbox.write("svc/CLAUDE.md", "Be brief.\n");
    assert_eq!(losses(&sandbox, &["--since", "main"]), lost("svc/CLAUDE.md"));
    confirm(&sandbox, "svc/CLAUDE.md");
    sandbox.commit_all();
    assert_eq!(losses(&sandbox, &["--since", "main"]), QUIET);
}

#[test]
fn a_merge_of_a_rename_answers_only_for_what_it_drops_itself() {
    let sandbox = on_a_branch();
    shorten_and_confirm(&sandbox, &prose(50_000), &["--staged"]);
    sandbox.commit_all();
    sandbox.git(&["switch", "--quiet", "main"]);
    sandbox.git(&["mv", "api", "svc"]);
    sandbox.commit_all();
    sandbox.git(&["switch", "--quiet", "work"]);
    sandbox.git(&["merge", "--quiet", "--no-commit", "main"]);
    assert_eq!(losses(&sandbox, &["--staged"]), QUIET);
    let merged = sandbox.read("svc/CLAUDE.md");
    sandbox.write("svc/CLAUDE.md", prose(30_000));
    assert_eq!(losses(&sandbox, &["--staged"]), lost("svc/CLAUDE.md"));
    sandbox.write("svc/CLAUDE.md", merged);
    sandbox.commit_all();
    assert_eq!(losses(&sandbox, &["--since", "main"]), QUIET);
}

#[test]
fn text_in_a_file_that_is_not_staged_fails_the_commit_until_it_is_added() {
    let whole = prose(4_000);
    let (kept, moved) = whole.split_at(whole.find("## Section 3").unwrap());
    for (home, is_intended) in [("docs/new [1].md", false), ("docs/new.md", true), ("docs/old.md", false)] {
        let sandbox = hooked(&[("CLAUDE.md", &whole), ("docs/old.md", "Old.\n")]);
        sandbox.commit_all();
        sandbox.write("CLAUDE.md", kept);
        sandbox.write(home, moved);
        if is_intended {
            sandbox.git(&["add", "--intent-to-add", home]);
        }
        sandbox.git(&["add", "CLAUDE.md"]);
        let run = sandbox.run(&["--staged"]).exits(1).says("error[tail-loss] CLAUDE.md");
        let mut shell = sandbox.command("sh");
        Run::of(shell.current_dir(sandbox.root.join("docs")).args(["-c", line_with(&run, "git add")])).exits(0);
        commit(&sandbox, &[]).exits(0);
    }
}

#[test]
fn untracking_two_like_files_moves_no_text() {
    let sandbox = hooked(&[("a/CLAUDE.md", &prose(5_000)), ("b/CLAUDE.md", &prose(5_000))]);
    sandbox.commit_all();
    sandbox.git(&["rm", "--quiet", "--cached", "a/CLAUDE.md", "b/CLAUDE.md"]);
    assert_eq!(sandbox.findings(&["--staged"]), QUIET);
}

#[test]
fn a_backup_or_a_personal_file_need_not_be_staged() {
    let whole = prose(4_000);
    let (kept, removed) = whole.split_at(whole.find("## Section 3").unwrap());
    let sandbox = hooked(&[("CLAUDE.md", &whole), ("README.md", &whole.to_uppercase())]);
    sandbox.commit_all();
    sandbox.write("CLAUDE.md", kept);
    sandbox.write("README.md", "Short.");
    sandbox.write("backup.md", &whole);
    sandbox.write("CLAUDE.md.orig", removed);
    sandbox.write("CLAUDE.local.md", removed);
    sandbox.write("docs/manual.md", whole.to_uppercase());
    commit(&sandbox, &["--all"]).exits(0);
}

#[test]
fn a_missing_earlier_version_is_an_error_if_it_matters() {
    let sandbox = hooked(&[(FILE, &prose(60_000)), ("README.md", "Old.")]);
    sandbox.commit_all();
    for (path, status) in [("README.md", 0), (FILE, 2)] {
        let id = sandbox.git(&["rev-parse", &format!("HEAD:{path}")]);
        sandbox.write(FILE, prose(30_000));
        sandbox.write("docs/all.md", prose(61_000));
        sandbox.git(&["rm", "--quiet", "--ignore-unmatch", "README.md"]);
        sandbox.git(&["add", "--all"]);
        std::fs::remove_file(sandbox.root.join(".git/objects").join(&id[..2]).join(id[2..].trim())).unwrap();
        sandbox.run(&["--staged"]).exits(status);
        sandbox.run(&["--since", "HEAD"]).exits(status);
    }
}
