//! Every command gives the same account of a file that a hook prints, of the working folder, and of the launch total.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, prose, scoped, text};

const SETTINGS: &str = ".claude/settings.json";
const NONE: [&str; 0] = [];

fn hook(matcher: &str, command: &str) -> String {
    let group = json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]});
    json!({"hooks": {"SessionStart": [group]}}).to_string()
}

fn row<'a>(output: &'a Value, path: &str) -> &'a Value {
    output["files"].as_array().unwrap().iter().find(|file| file["path"] == path).unwrap()
}

fn findings_in(sandbox: &Sandbox, folder: &str, args: &[&str]) -> Vec<String> {
    let output = sandbox.run_in(folder, &[&["check", "--format", "json"], args].concat()).json();
    let findings = output["findings"].as_array().unwrap().iter();
    findings.map(|it| format!("{} {} {}", text(&it["severity"]), text(&it["rule"]), text(&it["path"]))).collect()
}

#[test]
fn four_commands_agree_on_where_a_hooks_preview_stops() {
    let sandbox = Sandbox::new(&[("notes.md", &prose(12_000)), (SETTINGS, &hook("", "cat notes.md"))]);
    let (show, report, context) =
        (sandbox.json(&["show", "notes.md"]), sandbox.json(&["report"]), sandbox.json(&["context"]));
    let fate = row(&context, "notes.md");
    assert_eq!((text(&fate["when"]), text(&fate["status"])), ("launch", "preview"));
    for key in ["when", "status", "loaded_chars", "first_lost_line"] {
        assert_eq!(show["profiles"]["1m"][key], fate[key]);
        assert_eq!(row(&report, "notes.md")["profiles"]["1m"][key], fate[key]);
    }
    assert_eq!(sandbox.findings(&[]), [format!("error preview-only notes.md:{}", fate["first_lost_line"])]);
    assert_eq!(show["reasons"], json!(["At launch: the SessionStart hook in .claude/settings.json prints it."]));
    assert_eq!(report["launch"]["1m"]["chars"], fate["loaded_chars"]);
    assert_eq!(report["launch"]["1m"]["counted_chars"], 0);
}

#[test]
fn the_files_of_a_glob_are_one_finding_that_a_baseline_follows() {
    let sandbox = Sandbox::new(&[("docs/b.md", &prose(6_000)), (SETTINGS, &hook("", "cat docs/*.md"))]);
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.write("docs/c.md", prose(7_000));
    sandbox.commit_all();
    assert_eq!(findings_in(&sandbox, ".", &["--staged"]), ["error preview-only docs/b.md"]);
    sandbox.run(&["check"]).exits(1).says("docs/c.md");

    sandbox.run(&["baseline"]).exits(0);
    sandbox.write("docs/a.md", prose(3_000));
    sandbox.write("docs/b.md", prose(2_500));
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.write("docs/d.md", prose(3_000));
    assert_eq!(findings_in(&sandbox, ".", &[]), ["error preview-only docs/a.md"]);
}

#[test]
fn a_hook_counts_if_it_is_personal_or_runs_only_after_a_compaction() {
    let sandbox = Sandbox::new(&[("notes.md", &prose(12_000)), (SETTINGS, &hook("compact", "cat notes.md"))]);
    assert_eq!(sandbox.json(&["context"])["files"], json!([]));
    assert_eq!(sandbox.json(&["show", "notes.md"])["profiles"]["1m"]["when"], "demand");
    assert_eq!(findings_in(&sandbox, ".", &[]), ["error preview-only notes.md"]);

    sandbox.write(SETTINGS, "{}");
    sandbox.write(".claude/settings.local.json", hook("", "cat notes.md"));
    assert_eq!(sandbox.json(&["show", "notes.md"])["profiles"]["1m"]["status"], "preview");
    assert_eq!(findings_in(&sandbox, ".", &[]), ["error preview-only notes.md"]);
}

#[test]
fn a_file_that_also_loads_whole_at_launch_loses_nothing_by_a_hook() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", &prose(12_000)), (SETTINGS, &hook("", "cat CLAUDE.md"))]);
    assert_eq!(sandbox.json(&["show", "CLAUDE.md"])["profiles"]["1m"]["status"], "whole");
    assert_eq!(findings_in(&sandbox, ".", &[]), ["note preview-only CLAUDE.md"]);
}

#[test]
fn a_printed_file_is_loaded_and_imports_nothing() {
    let agents = format!("@missing.md\n\n{}", prose(900));
    let sandbox = Sandbox::new(&[("CLAUDE.md", "a"), ("AGENTS.md", &agents), (SETTINGS, &hook("", "cat AGENTS.md"))]);
    assert_eq!(sandbox.findings(&["--profile", "1m"]), NONE);
}

#[test]
fn a_printed_file_that_is_too_large_to_read_is_a_preview() {
    let sandbox = Sandbox::new(&[("log.txt", &"a".repeat((4 << 20) + 1)), (SETTINGS, &hook("", "cat log.txt"))]);
    assert_eq!(sandbox.findings(&[]), ["error preview-only log.txt:1"]);
    assert_eq!(sandbox.json(&["show", "log.txt"])["profiles"]["1m"]["status"], "preview");
}

#[cfg(unix)]
#[test]
fn a_glob_through_links_that_loop_is_refused() {
    let sandbox = Sandbox::new(&[(SETTINGS, &hook("", "cat d/*/*/*/*/*/*/*/*/*"))]);
    (0..30).for_each(|number| sandbox.link(&format!("d/{number}"), "."));
    sandbox.run(&["check"]).exits(2).says("matches more than 10,000 paths");
}

fn package() -> Sandbox {
    Sandbox::new(&[("CLAUDE.md", "@docs/style.md"), ("docs/style.md", "Use tabs."), ("web/CLAUDE.md", "Web.")])
}

#[test]
fn the_working_folder_counts_as_a_start() {
    let sandbox = package();
    assert_eq!(findings_in(&sandbox, ".", &[]), NONE);
    assert_eq!(findings_in(&sandbox, "web", &[]), ["warning external-import CLAUDE.md"]);
    sandbox.run_in("web", &["report"]).says("Started in web, Claude Code does not load docs/style.md at launch.");
    sandbox.run_in("web", &["show", "../docs/style.md"]).says("Not at launch when Claude Code starts in web");
    let marked = |folder| {
        row(&sandbox.run_in(folder, &["report", "--format", "json"]).json(), "docs/style.md")["not_launched_here"]
            .clone()
    };
    assert_eq!((marked("."), marked("web")), (Value::Null, json!(["200k", "1m", "1m-4.6"])));

    sandbox.write("loadlint.toml", "start-folders = [\"web\"]");
    assert_eq!(sandbox.run_in("web", &["check", "--format", "json"]).json(), sandbox.json(&["check"]));
}

#[test]
fn an_import_of_a_rule_that_loads_anyway_is_not_dropped() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "@.claude/rules/a.md"), (".claude/rules/a.md", "a"), ("web/x", "")]);
    assert_eq!(findings_in(&sandbox, "web", &[]), NONE);
    sandbox.write(".claude/rules/a.md", scoped("web", "a"));
    assert!(findings_in(&sandbox, "web", &[]).contains(&"warning external-import CLAUDE.md".into()));
}

#[test]
fn the_working_folder_changes_no_hook_baseline_or_verdict() {
    let sandbox = package();
    // The root's settings do not hold in web, so only a session there meets this file.
    sandbox.write(SETTINGS, r#"{"claudeMdExcludes": ["**/old/**"]}"#);
    sandbox.write("web/old/CLAUDE.md", prose(50_000));
    sandbox.write("api/CLAUDE.md", prose(50_000));
    sandbox.commit_all();
    assert_eq!(findings_in(&sandbox, "web", &["--staged"]), findings_in(&sandbox, ".", &["--staged"]));

    sandbox.run_in("web", &["baseline"]).exits(0);
    let recorded = sandbox.read("loadlint-baseline.toml");
    assert!(recorded.contains("api/CLAUDE.md") && !recorded.contains("web"), "{recorded}");
    sandbox.run_in("web", &["check"]).exits(0);
    let expected = ["warning external-import CLAUDE.md", "warning prefix-only web/old/CLAUDE.md"];
    assert_eq!(findings_in(&sandbox, "web", &[]), expected);
}

#[test]
fn report_and_show_say_what_linux_misses() {
    let sandbox = Sandbox::new(&[("Claude.md", "@a.md"), ("a.md", "a"), (".claude/rules/b.md", "b")]);
    sandbox.run(&["report"]).says("a client misses Claude.md and a.md.");
    assert_eq!(sandbox.json(&["show", "a.md"])["missed_on_linux"], true);
    assert_eq!(sandbox.json(&["show", ".claude/rules/b.md"])["missed_on_linux"], Value::Null);
}

#[test]
fn report_and_check_give_one_launch_total() {
    let sandbox = Sandbox::new(&[("notes.md", "Printed."), (SETTINGS, &hook("", "cat notes.md"))]);
    for (name, chars) in [("a", 39_000), ("b", 39_000), ("c", 39_000), ("d", 39_000), ("e", 45_000)] {
        sandbox.write(format!(".claude/rules/{name}.md"), prose(chars));
    }
    let (report, check) = (sandbox.json(&["report"]), sandbox.json(&["check"]));
    let finding = check["findings"].as_array().unwrap().iter().find(|it| it["rule"] == "launch-total").unwrap();
    let message = text(&finding["message"]).replace(',', "");
    for profile in ["200k", "1m", "1m-4.6"] {
        let total = &report["launch"][profile];
        let words = format!("{} characters against {} on {profile}", total["counted_chars"], total["limit"]);
        assert!(message.contains(&words), "{words} is not in {message}");
    }
}
