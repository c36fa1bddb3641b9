//! `report`, `context`, `show`, `profiles`, `explain` and `completions`.

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::sandbox::{LOADLINT, Run, Sandbox, prose, scoped, text};

fn project() -> Sandbox {
    Sandbox::new(&[
        ("CLAUDE.md", "# Project\n\n@docs/风格指南.md\n\n@gone.md\n"),
        ("docs/风格指南.md", "简短。👩‍💻\r\n"),
        (".claude/rules/a-rule-with-a-very-long-name-for-the-table.md", &scoped("src/**", &prose(45_000))),
        ("src/CLAUDE.md", "Source.\n"),
        ("src/a.ts", ""),
        ("data/CLAUDE.md", &"1234567\n".repeat(600_000)),
    ])
}

#[test]
fn report_fits_80_columns_and_puts_losses_first() {
    let sandbox = project();
    let table = sandbox.run(&["report"]).exits(0).stdout;
    assert!(table.lines().all(|line| line.width() <= 80), "{table}");
    insta::assert_snapshot!(table);

    let report = sandbox.json(&["report"]);
    let whole = json!({"when": "launch", "status": "whole", "loaded_chars": 8, "first_lost_line": null});
    let row = json!({
        "path": "docs/风格指南.md", "chars": 10, "bytes": 22, "text_chars": 8, "read": "one-call",
        "profiles": {"200k": whole, "1m": whole, "1m-4.6": whole},
    });
    assert_eq!((&report["schema"], &report["files"][3]), (&json!(1), &row));
    assert_eq!(report["files"][0]["profiles"]["1m"]["status"], "skipped");
}

#[test]
fn report_since_shows_the_change_in_size() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "12345"), ("a/CLAUDE.md", "a"), ("b/CLAUDE.md", "b")]);
    sandbox.commit_all();
    sandbox.write("CLAUDE.md", "中2345678");
    sandbox.git(&["mv", "b", "c"]);
    let report = sandbox.json(&["report", "--since", "HEAD"]);
    assert_eq!(report["files"][0]["change"], json!({"chars": 3, "bytes": 5, "is_new": false}));
    assert_eq!(
        (&report["files"][2]["change"]["is_new"], &report["since"]["removed"][0]["path"]),
        (&json!(true), &json!("b/CLAUDE.md"))
    );
    sandbox.run(&["report", "--since", "HEAD"]).says("Edited, and loads at launch").says("+3 CLAUDE.md");
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let sandbox = project();
    for command in ["check", "report"] {
        let is_coloured = |variables: &[(&str, &str)]| {
            Run::of(sandbox.command(LOADLINT).arg(command).envs(variables.iter().copied())).stdout.contains('\u{1b}')
        };
        assert!(!is_coloured(&[]));
        assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
        assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
    }
}

#[test]
fn context_gives_order_reasons_and_text() {
    let sandbox = project();
    insta::assert_snapshot!(
        sandbox.run(&["context", "--model", "claude-haiku-4-5", "--touch", "src/a.ts", "data/new.csv"]).exits(0).stdout
    );
    let text = sandbox.run_in("src", &["context", "--text"]).stdout;
    assert_eq!(
        text,
        "==> CLAUDE.md (whole) <==\n# Project\n\n@docs/风格指南.md\n\n@gone.md\n\n==> src/CLAUDE.md (whole) <==\nSource.\n"
    );
    sandbox.run_in("src", &["context"]).says("docs/风格指南.md: it lies outside the start folder");
    sandbox.run(&["context", "--touch", "src"]).exits(2).says("src: is a folder");
    sandbox.run(&["context", "--profile", "1m", "--profile", "200k"]).exits(2).says("one session has one model");
}

#[test]
fn context_models_the_model_that_the_user_has_selected() {
    let sandbox = project();
    let profile = |variables: &[(&str, &str)]| {
        let run =
            Run::of(sandbox.command(LOADLINT).args(["context", "--format", "json"]).envs(variables.iter().copied()));
        text(&run.json()["profile"]).to_owned()
    };
    assert_eq!(profile(&[]), "1m");
    assert_eq!(profile(&[("CLAUDE_CODE_DISABLE_1M_CONTEXT", "1")]), "200k");
    sandbox.write("../home/.claude/settings.json", r#"{"model": "claude-sonnet-4-6[1m]"}"#);
    assert_eq!(profile(&[]), "1m-4.6");
    assert_eq!(profile(&[("ANTHROPIC_MODEL", "claude-haiku-4-5")]), "200k");
}

#[test]
fn show_says_how_to_fetch_the_rest() {
    let sandbox = project();
    let rule = ".claude/rules/a-rule-with-a-very-long-name-for-the-table.md";
    insta::assert_snapshot!(sandbox.run(&["show", rule]).exits(0).stdout);
    let risk = |client: &str| sandbox.json(&["show", rule, "--client", client])["write"]["could_drop_unseen"].clone();
    assert_eq!([risk("2.1.308"), risk("2.1.311"), risk("2.1.312")], [json!(null), json!(true), json!(false)]);
    assert_eq!(sandbox.json(&["show", "data/CLAUDE.md"])["write"]["could_drop_unseen"], true);

    let small = sandbox.json(&["show", "docs/风格指南.md"]);
    let sizes = ["chars", "bytes", "graphemes", "lines", "cat_is_preview"].map(|key| small[key].to_string());
    assert_eq!(sizes, ["10", "22", "5", "1", "false"]);
    sandbox.run(&["show", "src/a.ts"]).exits(0).says("Claude Code never loads it");
    sandbox.run(&["show", "src"]).exits(2).says("src: not a regular file");
    sandbox.run(&["show", "gone.md"]).exits(2).says("gone.md: no such file");
}

#[test]
fn the_read_calls_cover_every_lost_line_once() {
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", &format!("---\na: 1\n---\n<!--\nc\n-->\n{}", prose(400_000)))]);
    let show = sandbox.json(&["show", "a/CLAUDE.md"]);
    let lost = &show["profiles"]["200k"];
    let mut next = lost["first_lost_line"].as_u64().unwrap();
    for read in lost["reads"].as_array().unwrap() {
        assert_eq!(read["offset"], next);
        next += read["limit"].as_u64().unwrap();
    }
    assert_eq!((next - 1, lost["reads"].as_array().unwrap().len()), (show["lines"].as_u64().unwrap(), 8));
}

#[test]
fn profiles_resolve_models_and_windows() {
    let sandbox = Sandbox::new(&[]);
    insta::assert_snapshot!(sandbox.run(&["profiles"]).stdout);
    let cap = |args: &[&str]| sandbox.json(&[&["profiles"], args].concat())["profiles"][0]["cap"].clone();
    assert_eq!(cap(&["--model", "claude-opus-4-6[1m]"]), 200_000);
    assert_eq!(cap(&["--window", "500000"]), 75_000);
    assert_eq!(cap(&["--model", "claude-sonnet-4-5", "--window", "500000"]), 100_000);
    assert_eq!(cap(&["--client", "2.1.308"]), json!(null));
    sandbox.run(&["--model", "mystery"]).exits(0).says("unknown model `mystery`: assumed").says("150,000");
    assert_eq!(sandbox.run(&["--model", "opus"]).stderr, "");
    sandbox.run(&["--profile", "2OOk"]).exits(2).says("unknown profile");
    sandbox.run(&["--client", "latest"]).exits(2).says("three numbers");
}

#[test]
fn options_may_stand_before_the_command() {
    let sandbox = project();
    assert_eq!(sandbox.run(&["--format", "json", "report"]).json(), sandbox.json(&["report"]));
    assert_eq!(sandbox.run(&["--format", "json"]).json(), sandbox.json(&["check"]));
    sandbox.run(&["--since", "report"]).exits(2).says("`report` names no commit");
}

#[test]
fn explain_and_completions() {
    let sandbox = Sandbox::without_git(&[]);
    insta::assert_snapshot!(sandbox.run(&["explain", "scope-leak"]).exits(0).stdout);
    sandbox.run(&["explain", "near-cup"]).exits(2).says("near-cap");
    assert!(sandbox.run(&["explain"]).says("import-cycle note").stdout.lines().all(|line| line.width() <= 80));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        sandbox.run(&["completions", shell]).exits(0).says("staged");
    }
}
