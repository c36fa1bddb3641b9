//! Lenses, links, completion and quick fixes.

use serde_json::{Value, json};

use super::offsets;
use crate::sandbox::{Sandbox, prose, text};

#[test]
fn the_lens_says_when_a_file_loads_its_size_and_its_headroom() {
    let sandbox = Sandbox::new(&[("src/a.ts", ""), ("src/b.ts", ""), ("src/b.test.ts", "")]);
    let (mut client, rule) = (sandbox.editor(), ".claude/rules/a.md");
    client.open(rule, "---\npaths:\n  - \"src/**/*.ts\"\n  - \"!**/*.test.ts\"\n  - \"lib/**\"\n---\nBe brief.\n");
    let top = "0: Loads on demand in Claude Code · 9 characters · 39,991 characters of headroom on 200k";
    let patterns = ["2: src/**/*.ts matches 2 files", "3: !**/*.test.ts takes out 1 file", "4: lib/** matches no file"];
    assert_eq!(client.lenses(rule), [&[top][..], &patterns].concat());
    let hover = json!({ "kind": "plaintext", "value": "src/**/*.ts matches 2 files\nsrc/a.ts\nsrc/b.ts" });
    assert_eq!(client.ask("hover", rule, 2, 8)["contents"], hover);
    assert_eq!(client.ask("inlayHint", rule, 2, 8)[0]["position"], json!({ "line": 2, "character": 17 }));

    client.open("CLAUDE.md", "Be brief.\n");
    let launch = "0: Loads at launch in Claude Code · 9 characters · it is not cut at any length up to 4 MiB";
    assert_eq!(client.lenses("CLAUDE.md"), [launch]);
    client.open("src/CLAUDE.md", &prose(50_000));
    assert!(client.lenses("src/CLAUDE.md")[0].ends_with("onward is lost on 200k"));
}

#[test]
fn the_lens_says_why_a_file_never_loads() {
    let sandbox = Sandbox::new(&[(".claude/settings.json", r#"{"claudeMdExcludes": ["**/a/CLAUDE.md"]}"#)]);
    let mut client = sandbox.editor();
    client.open("a/CLAUDE.md", "Be brief.\n");
    let lens = &client.lenses("a/CLAUDE.md")[0];
    assert!(lens.contains("Claude Code never loads it") && lens.contains("**/a/CLAUDE.md"), "{lens}");
}

#[test]
fn imports_are_links_with_a_definition() {
    let sandbox = Sandbox::new(&[("docs/a b.md", "Text.\n")]);
    let (mut client, content) = (sandbox.editor(), "😀 @docs/a\\ b.md @gone.md `@docs/a\\ b.md`\n");
    client.open("CLAUDE.md", content);
    let (links, target) = (client.ask("documentLink", "CLAUDE.md", 0, 0), client.uri("docs/a b.md"));
    assert_eq!((links.as_array().unwrap().len(), text(&links[0]["target"])), (1, target.as_str()));
    assert_eq!(&content[offsets(content, &links[0]["range"])], "@docs/a\\ b.md");
    assert_eq!(client.ask("definition", "CLAUDE.md", 0, 5)["uri"], target);
    assert_eq!(client.ask("definition", "CLAUDE.md", 0, 20), Value::Null);
}

#[test]
fn a_completed_path_is_an_import_that_works() {
    let names = ["docs/a b.md", "docs/a c/d.md", "docs/a.png", "docs/.env", "规则.md", "../outside.md"];
    let sandbox = Sandbox::new(&names.map(|name| (name, "Text.\n")));
    let mut client = sandbox.editor();
    client.open("CLAUDE.md", "");
    for (typed, expected) in [
        ("See @", &["See @docs", "See @./规则.md"][..]),
        ("@docs/", &["@docs/a\\ b.md", "@docs/a\\ c"]),
        ("@./docs/A\\ B", &["@./docs/a\\ b.md"]),
        ("@docs/a\\ c/", &["@docs/a\\ c/d.md"]),
        ("@../", &[]),
        ("@.git/", &[]),
        ("sam@", &[]),
        ("docs/", &[]),
    ] {
        client.change("CLAUDE.md", typed);
        let list = client.ask("completion", "CLAUDE.md", 0, typed.len());
        let edits = list["items"].as_array().into_iter().flatten().map(|item| &item["textEdit"]);
        let completed: Vec<String> = edits.map(|edit| edited(typed, edit)).collect();
        assert_eq!(completed, expected);
        for import in completed.iter().filter(|import| import.ends_with(".md")) {
            client.change("CLAUDE.md", import);
            assert_eq!(client.ask("documentLink", "CLAUDE.md", 0, 0).as_array().unwrap().len(), 1, "{import}");
        }
    }
}

fn edited(content: &str, edit: &Value) -> String {
    let mut content = content.to_owned();
    content.replace_range(offsets(&content, &edit["range"]), text(&edit["newText"]));
    content
}

#[test]
fn a_quick_fix_does_to_the_buffer_what_fix_does_to_the_file() {
    let rule = ".claude/rules/a.md";
    for (name, line, content) in [
        ("CLAUDE.md", 2, "# 😀\r\n\r\n😀 @docs/a.md。\r\n"),
        ("CLAUDE.md", 0, "\u{feff}See @docs/a.md。"),
        (rule, 1, "---\r\nglobs: docs/**\r\n---\r\nText.\r\n"),
    ] {
        let sandbox = Sandbox::new(&[("docs/a.md", "Words.\n")]);
        let mut client = sandbox.editor_with(json!({ "workspace": { "workspaceEdit": { "documentChanges": true } } }));
        client.open(name, content);
        let actions = client.ask("codeAction", name, line, 0);
        assert_eq!(actions.as_array().map(Vec::len), Some(1), "{name}: {:?}", client.shown);
        let change = &actions[0]["edit"]["documentChanges"][0];
        assert_eq!(change["textDocument"], json!({ "uri": client.uri(name), "version": 0 }));
        assert!(!sandbox.root.join(name).exists());

        sandbox.write(name, content);
        sandbox.run(&["check", "--fix"]);
        assert_ne!(sandbox.read(name), content);
        assert_eq!(edited(content, &change["edits"][0]), sandbox.read(name));
        let (_, new_line) = text(&actions[0]["title"]).split_once(": write `").unwrap();
        assert!(sandbox.read(name).contains(&new_line[..new_line.len() - 1]), "{new_line}");
    }
}

#[test]
fn a_repair_that_would_lose_text_is_not_offered() {
    let sandbox = Sandbox::new(&[("a/long.md", &prose(50_000)), ("a/one.md", "One.\n"), ("a/two.md", "Two.\n")]);
    let (mut client, content) = (sandbox.editor(), "@long.md。\n\n@one.md。\n\n@two.md。\n");
    client.open("a/CLAUDE.md", content);
    let uri = client.uri("a/CLAUDE.md");
    let mut results = |line| {
        let actions = client.ask("codeAction", "a/CLAUDE.md", line, 0);
        let edits = actions.as_array().unwrap().iter().map(|action| &action["edit"]["changes"][&uri][0]);
        edits.map(|edit| edited(content, edit).matches(".md。").count()).collect::<Vec<_>>()
    };
    // The last action of each repairs the other two imports.
    assert_eq!((results(0), results(2)), (vec![1], vec![2, 1]));
}
