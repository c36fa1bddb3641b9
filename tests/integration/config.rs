//! `loadlint.toml`.

use crate::sandbox::{Sandbox, prose};

fn project(config: &str) -> Sandbox {
    Sandbox::new(&[
        ("loadlint.toml", config),
        ("a/CLAUDE.md", &prose(50_000)),
        ("vendor/lib/CLAUDE.md", &prose(80_000)),
    ])
}

fn rules_and_paths(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    sandbox.findings(args).iter().map(|finding| finding.split(':').next().unwrap().to_owned()).collect()
}

#[test]
fn profiles_exclusions_and_severities() {
    let cases: [(&str, &[&str]); 7] = [
        ("profiles = ['1m']", &[]),
        ("client = '2.1.308'", &[]),
        ("profiles = ['half']\n[custom-profiles.half]\nwindow = 500_000", &["error prefix-only vendor/lib/CLAUDE.md"]),
        ("\u{feff}exclude = ['vendor']\r\n", &["error prefix-only a/CLAUDE.md"]),
        ("exclude = ['**/lib/**']\n[rules]\nprefix-only = 'note'", &["note prefix-only a/CLAUDE.md"]),
        (
            "rules.prefix-only = 'off'\n[[overrides]]\npaths = ['a/*.md']\nrules.prefix-only = 'warning'",
            &["warning prefix-only a/CLAUDE.md"],
        ),
        (
            "exclude = ['vendor']\nstart-folders = ['*']",
            &["error prefix-only a/CLAUDE.md", "error oversized-launch a/CLAUDE.md"],
        ),
    ];
    for (config, expected) in cases {
        assert_eq!(rules_and_paths(&project(config), &[]), expected, "{config}");
    }
    assert_eq!(rules_and_paths(&project("profiles = ['1m']"), &["--profile", "200k"]).len(), 2);
}

#[test]
fn a_mild_finding_stays_mild_whatever_the_rule_is_set_to() {
    let sandbox = Sandbox::new(&[
        ("loadlint.toml", "rules.broken-import = 'error'"),
        ("CLAUDE.md", "@mine.md"),
        (".gitignore", "mine.md"),
    ]);
    assert_eq!(sandbox.findings(&[]), ["note broken-import CLAUDE.md:1"]);
}

#[test]
fn a_fault_gives_its_place_and_a_suggestion() {
    let faults = [
        ("\nprofils = ['1m']", "loadlint.toml:2:1: unknown key `profils`", "did you mean `profiles`?"),
        ("profiles = ['200K']", "loadlint.toml:1:13: unknown profile `200K`", "did you mean `200k`?"),
        ("[rules]\nprefix_only = 'off'", "loadlint.toml:2:1", "did you mean `prefix-only`?"),
        ("[rules]\nnear-cap = 'warn'", "loadlint.toml:2:12", "did you mean `warning`?"),
        ("exclude = 'vendor'", "loadlint.toml:1:11", "expected a list"),
        ("exclude = ['a/[']", "bad glob", "from the project's root"),
        ("profiles = []", "no profile to check", "remove the key"),
        ("client = 'new'", "loadlint.toml:1:10", "three numbers"),
        ("[custom-profiles.x]\ncap = 0", "loadlint.toml:2:7", "above zero"),
        ("[custom-profiles.x]", "needs one limit", "`window`"),
        ("[custom-profiles.1m]\ncap = 5", "built-in", "another name"),
        ("[budgets]\nlaunch = {}", "sets no limit", "`chars`"),
        ("[budgets]\nlaunch = 5000", "loadlint.toml:2:10", "chars = "),
        ("[budgets]\nlaunch = { chars = -1 }", "loadlint.toml:2:20", "whole number"),
        ("start-folders = ['pakages/*']", "`pakages/*` in start-folders names no folder", "packages/*"),
        ("profiles = [", "loadlint.toml:1:", "`]`"),
    ];
    for (config, place, suggestion) in faults {
        let run = project(config).run(&[]).exits(2).says(place).says(suggestion);
        assert_eq!(run.stdout, "");
    }
    insta::assert_snapshot!(project("[rules]\nnear-cup = 'off'\n").run(&["report"]).exits(2).stderr);
}
