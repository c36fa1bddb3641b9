//! Which project a file belongs to, and under which URI the editor hears of it.

use serde_json::json;

use super::NONE;
use crate::sandbox::Sandbox;

const BROKEN: &str = "@gone.md\n";

#[test]
fn folders_come_and_go_each_with_its_own_config() {
    let sandbox = Sandbox::without_git(&[
        ("a/loadlint.toml", ""),
        ("a/CLAUDE.md", BROKEN),
        ("b/loadlint.toml", "[rules]\nbroken-import = 'warning'\n"),
        ("b/CLAUDE.md", BROKEN),
        ("c/loadlint.toml", ""),
        ("c/CLAUDE.md", BROKEN),
    ]);
    let mut client = sandbox.uninitialized_editor();
    let [a, b, c] = ["a", "b", "c"].map(|name| json!({ "uri": client.uri(name), "name": name }));
    client.initialize(json!({ "workspaceFolders": [a, b] }));
    let severities = |client: &mut super::Client| {
        ["a", "b", "c"].map(|name| client.diagnostics(&format!("{name}/CLAUDE.md")).first()?["severity"].as_u64())
    };
    assert_eq!(severities(&mut client), [Some(1), Some(2), None]);
    client.notify("workspace/didChangeWorkspaceFolders", json!({ "event": { "added": [c], "removed": [a] } }));
    assert_eq!(severities(&mut client), [None, Some(2), Some(1)]);
}

#[test]
fn a_nested_repository_and_a_file_outside_every_folder_are_projects_while_open() {
    let sandbox = Sandbox::new(&[("loadlint.toml", "[rules]\nbroken-import = 'off'\n"), ("inner/CLAUDE.md", BROKEN)]);
    sandbox.git(&["init", "--quiet", "--template=", "inner"]);
    sandbox.write("../loose/CLAUDE.md", BROKEN);
    let mut client = sandbox.editor();
    for name in ["inner/CLAUDE.md", "../loose/CLAUDE.md", "../loose/.claude/rules/new.md"] {
        assert_eq!(client.rules(name), NONE);
        client.open(name, BROKEN);
        assert_eq!(client.rules(name), ["broken-import"]);
        client.close(name);
        assert_eq!(client.rules(name), NONE);
    }
}

#[test]
fn an_open_subfolder_shows_only_its_own_files() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", BROKEN), ("a/CLAUDE.md", BROKEN)]);
    let mut client = sandbox.uninitialized_editor();
    client.initialize(json!({ "rootUri": client.uri("a") }));
    assert_eq!([client.rules("CLAUDE.md").len(), client.rules("a/CLAUDE.md").len()], [0, 1]);
}

#[test]
fn a_buffer_hears_under_its_own_spelling_of_the_uri() {
    let sandbox = Sandbox::new(&[("a@b/CLAUDE.md", BROKEN)]);
    let mut client = sandbox.editor();
    assert_eq!(client.rules("a@b/CLAUDE.md"), ["broken-import"]);
    let own = client.uri("a@b/CLAUDE.md").replace("%40", "@");
    client.notify("textDocument/didOpen", json!({ "textDocument": { "uri": own, "version": 1, "text": BROKEN } }));
    assert_eq!(client.rules("a@b/CLAUDE.md"), NONE);
    assert_eq!(client.shown[&own].len(), 1);
}

#[cfg(unix)]
#[test]
fn a_file_may_be_open_through_a_link_and_by_its_real_path() {
    let sandbox = Sandbox::new(&[("AGENTS.md", "Be brief.\n"), ("a/CLAUDE.md", BROKEN)]);
    sandbox.link("CLAUDE.md", "AGENTS.md");
    sandbox.link("../shortcut", "repo");
    let mut client = super::Client::start(sandbox.command(crate::sandbox::LOADLINT), &sandbox.base.join("shortcut"));
    assert_eq!(client.rules("a/CLAUDE.md"), ["broken-import"]);
    client.open("CLAUDE.md", "Be brief.\n");
    client.change("CLAUDE.md", BROKEN);
    client.open("AGENTS.md", "Be brief.\n");
    assert_eq!(client.rules("CLAUDE.md"), ["broken-import"]);
    client.change("AGENTS.md", "Be very brief.\n");
    assert_eq!([client.rules("CLAUDE.md"), client.rules("AGENTS.md")], [NONE, NONE]);
}
