//! Findings and dimmed text, as buffers, the disk, the config and the baseline change.

use serde_json::{Value, json};

use super::{NONE, offsets};
use crate::sandbox::{Sandbox, prose, scoped, text};

const RULE: &str = ".claude/rules/a.md";

#[test]
fn a_cut_comes_and_goes_without_saving() {
    let (short, long) = (scoped("src/**", "Be brief.\n"), scoped("src/**", &prose(50_000)));
    let sandbox = Sandbox::new(&[(RULE, &short), ("src/a.ts", "")]);
    let mut client = sandbox.editor();
    client.open(RULE, &short);
    client.await_diagnostics(RULE, <[Value]>::is_empty);
    client.change(RULE, &long);
    assert_eq!(client.rules(RULE), ["prefix-only"]);
    let dimmed = client.dimmed(RULE);
    let line = dimmed[0]["range"]["start"]["line"].as_u64().unwrap() + 1;
    assert_eq!(dimmed[0]["message"], format!("lost on 200k: the file is cut at line {line} when it loads on demand"));
    client.change(RULE, &short);
    assert!(client.diagnostics(RULE).is_empty());
    client.change(RULE, &long);
    client.close(RULE);
    assert!(client.diagnostics(RULE).is_empty());

    sandbox.write(RULE, &long);
    let line = sandbox.json(&["check"])["findings"][0]["line"].as_u64().unwrap();
    assert_eq!((dimmed.len(), &dimmed[0]["range"]["start"]), (1, &json!({ "line": line - 1, "character": 0 })));
    assert_eq!(offsets(&long, &dimmed[0]["range"]).end, long.trim_end().len());
}

#[test]
fn the_diagnostics_are_the_findings_of_check() {
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", "\u{feff}😀 @gone.md\r\n\r\n中 \"@docs/a b.md\" @CLAUDE.md\r\n"),
        ("docs/a b.md", "Text.\n"),
        ("a b/规则#/CLAUDE.md", &prose(45_000)),
        ("near/CLAUDE.md", &prose(39_000)),
        (RULE, &scoped("nothing/**", "Text.\n")),
        (".claude/settings.json", r#"{"claudeMdExcludes": ["nowhere.md"]}"#),
    ]);
    let mut client = sandbox.editor();
    let findings = sandbox.json(&["check"])["findings"].as_array().unwrap().clone();
    for finding in &findings {
        let [line, character] = ["line", "column"].map(|key| finding[key].as_u64().unwrap() - 1);
        let diagnostics = client.diagnostics(text(&finding["path"]));
        let same = diagnostics.iter().find(|it| text(&it["message"]).starts_with(text(&finding["message"]))).unwrap();
        let severity = ["", "error", "warning", "", "note"][same["severity"].as_u64().unwrap() as usize];
        assert_eq!((&same["code"], severity), (&finding["rule"], text(&finding["severity"])));
        assert_eq!(same["range"]["start"], json!({ "line": line, "character": character }), "{finding}");
    }
    assert!(findings.len() >= 5);
    assert_eq!(client.shown.values().flatten().count(), findings.len());
}

#[test]
fn each_cut_is_dimmed_once_even_if_its_finding_is_accepted() {
    let config = "profiles = ['200k', 'same', 'small']\n[custom-profiles]\nsame.cap = 40000\nsmall.cap = 10000\n";
    let long = prose(50_000);
    let sandbox = Sandbox::new(&[("loadlint.toml", config), ("a/CLAUDE.md", &long)]);
    let mut client = sandbox.editor();
    client.open("a/CLAUDE.md", &long);
    assert_eq!(client.rules("a/CLAUDE.md"), ["prefix-only"]);
    sandbox.run(&["baseline"]).exits(0);
    client.tell_of_changes_on_disk();
    assert_eq!(client.rules("a/CLAUDE.md"), NONE);
    let dimmed = client.dimmed("a/CLAUDE.md");
    let names: Vec<&str> = dimmed.iter().map(|it| text(&it["message"]).split(':').next().unwrap()).collect();
    assert_eq!(names, ["lost on small", "lost on 200k and same"]);
    client.change("a/CLAUDE.md", &prose(60_000));
    assert_eq!(client.rules("a/CLAUDE.md"), ["prefix-only"]);
}

#[test]
fn a_preview_a_skipped_file_and_the_end_of_a_description_are_dimmed() {
    let (huge, long, skill) = ("word ".repeat(900_000), prose(110_000), ".claude/skills/a/SKILL.md");
    let described = format!("---\ndescription: >\n  {}\n  the end\nname: a\n---\nBody.\n", "abcd ".repeat(307).trim());
    let sandbox = Sandbox::new(&[("AGENTS.md", "Be brief.\n"), ("loadlint.toml", "profiles = ['200k']")]);
    let mut client = sandbox.editor();
    client.open("a/AGENTS.md", &long);
    assert!(text(&client.dimmed("a/AGENTS.md")[0]["message"]).contains("only a preview"));
    client.open(skill, &described);
    assert_eq!(described[offsets(&described, &client.dimmed(skill)[0]["range"])].trim(), "the end");
    client.open(RULE, &huge);
    assert_eq!(offsets(&huge, &client.dimmed(RULE)[0]["range"]), 0..huge.trim_end_matches('\n').len());
}

#[test]
fn a_change_in_one_buffer_updates_the_files_that_it_affects() {
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", "Be brief.\n"), ("a/long.md", &prose(50_000))]);
    let mut client = sandbox.editor();
    client.open("a/CLAUDE.md", "@long.md @new.md\n");
    assert_eq!([client.rules("a/long.md"), client.rules("a/CLAUDE.md")], [["prefix-only"], ["broken-import"]]);
    client.open("a/new.md", "Never saved.\n");
    assert_eq!(client.rules("a/CLAUDE.md"), NONE);
    client.change("a/CLAUDE.md", "Be brief.\n");
    assert_eq!(client.rules("a/long.md"), NONE);
}

#[test]
fn changes_on_disk_arrive_with_no_event() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "@a/b/new.md\n"), ("a/b/other.ts", "")]);
    let mut client = sandbox.editor();
    assert_eq!(client.rules("CLAUDE.md"), ["broken-import"]);
    sandbox.write("a/b/new.md", "Text.\n");
    client.await_diagnostics("CLAUDE.md", <[Value]>::is_empty);
}

#[test]
fn each_kind_of_change_on_disk_is_seen() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "@out/a.md\n"), ("out/a.md", "Text.\n"), (".gitignore", "#ut\n")]);
    let mut client = sandbox.editor();
    let mut seen = Vec::new();
    // The changes that keep a file's size come within one step of the disk's clock.
    for (path, content) in [
        ("CLAUDE.md", "@out/b.md\n"),
        (".gitignore", "out\n"),
        ("out/b.md", "@../gone.md\n"),
        ("out/b.md", "No import..\n"),
        ("CLAUDE.md", "@gone/b.md\n"),
        ("loadlint.toml", "[rules]\nbroken-import = 'off'\n"),
    ] {
        client.settle();
        sandbox.write(path, content);
        client.notify("textDocument/didSave", json!({ "textDocument": { "uri": client.uri("other.md") } }));
        client.settle();
        seen.push(client.shown.values().flatten().count());
        assert_eq!(seen.last(), Some(&sandbox.findings(&[]).len()), "{path}");
    }
    assert!(seen.windows(2).filter(|pair| pair[0] != pair[1]).count() >= 3, "{seen:?}");
}

#[test]
fn a_broken_config_or_baseline_is_shown_and_text_is_still_dimmed() {
    for (name, broken) in [
        ("loadlint.toml", "\nprofiles = [\n"),
        ("loadlint.toml", "start-folders = ['nowhere']\n"),
        ("loadlint-baseline.toml", "version = [\n"),
    ] {
        let sandbox = Sandbox::new(&[(name, broken)]);
        let mut client = sandbox.editor();
        client.open("a/CLAUDE.md", &prose(50_000));
        assert_eq!(client.diagnostics(name)[0]["severity"], 1);
        assert_eq!((client.dimmed("a/CLAUDE.md").len(), client.rules("a/CLAUDE.md").len()), (1, 0));
        assert!(text(&client.diagnostics("a/CLAUDE.md")[1]["message"]).contains(name));
        std::fs::remove_file(sandbox.root.join(name)).unwrap();
        client.tell_of_changes_on_disk();
        assert_eq!((client.diagnostics(name).len(), client.rules("a/CLAUDE.md")), (0, vec!["prefix-only".into()]));
    }
}

#[test]
fn an_unsaved_config_counts() {
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", &prose(50_000)), ("loadlint.toml", "")]);
    let mut client = sandbox.editor();
    client.open("loadlint.toml", "");
    assert_eq!(client.rules("a/CLAUDE.md"), ["prefix-only"]);
    client.change("loadlint.toml", "profiles = [");
    assert_eq!(client.diagnostics("loadlint.toml").len(), 1);
    client.change("loadlint.toml", "exclude = ['a']");
    client.open("a/CLAUDE.md", &prose(50_000));
    assert_eq!([client.diagnostics("a/CLAUDE.md").len(), client.diagnostics("loadlint.toml").len()], [0, 0]);
}

#[test]
fn what_an_editor_hides_of_a_file_still_counts() {
    // It fits with LF, and not with CRLF.
    let with_lf = prose(39_800);
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", &format!("\u{feff}{}", with_lf.replace('\n', "\r\n")))]);
    sandbox.write("b/CLAUDE.md", b"\xff\xfeH\0i\0");
    let mut client = sandbox.editor();
    client.open("a/CLAUDE.md", &with_lf);
    client.open("b/CLAUDE.md", "Hi");
    assert_eq!([client.rules("a/CLAUDE.md"), client.rules("b/CLAUDE.md")], [["prefix-only"], ["garbled-text"]]);
    client.change("a/CLAUDE.md", &format!("@gone.md\n{with_lf}"));
    let diagnostics = client.diagnostics("a/CLAUDE.md");
    let import = diagnostics.iter().find(|it| it["code"] == "broken-import").unwrap();
    assert_eq!((offsets("@gone.md\n", &import["range"]), client.dimmed("a/CLAUDE.md").len()), (0..8, 1));
}

#[test]
fn an_open_file_has_its_own_finding_where_check_shows_a_group() {
    let name = |number: usize| format!(".claude/skills/s{number}/SKILL.md");
    let (sandbox, skill) = (Sandbox::new(&[]), format!("---\ndescription: {}\n---\nBody.\n", "word ".repeat(400)));
    (0..3).for_each(|number| sandbox.write(name(number), &skill));
    let related = json!({ "textDocument": { "publishDiagnostics": { "relatedInformation": true } } });
    let mut client = sandbox.editor_with(related);
    assert_eq!(client.diagnostics(&name(0))[0]["relatedInformation"][1]["location"]["uri"], client.uri(&name(2)));
    client.open(&name(2), &skill);
    assert_eq!(client.rules(&name(2)), ["dropped-description"]);
}

#[test]
fn other_files_get_no_word() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "Be brief.\n"), (".gitignore", "out\n"), ("out/a.ts", "")]);
    let (mut client, long) = (sandbox.editor(), format!("@gone.md @\n{}", prose(50_000)));
    for name in ["README.md", "src/a.ts", "out/CLAUDE.md", ".git/CLAUDE.md", "../home/notes.md", "../home/CLAUDE.md"] {
        client.open(name, "");
        client.change(name, &long);
        for method in ["codeLens", "inlayHint", "hover", "documentLink", "definition", "completion", "codeAction"] {
            assert_eq!(client.ask(method, name, 0, 10), Value::Null, "{name} {method}");
        }
    }
    for uri in ["untitled:CLAUDE.md".into(), client.uri("a/CLAUDE.md").replace("file:", "git:")] {
        client.notify("textDocument/didOpen", json!({ "textDocument": { "uri": uri, "version": 1, "text": long } }));
    }
    client.settle();
    assert!(client.received.iter().all(|message| message.get("method").is_none()), "{:?}", client.received);
}
