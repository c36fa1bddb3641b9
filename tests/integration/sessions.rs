//! How `context` tells of worktrees, added folders and repeated touches. What loads is in the recorded cases.

use serde_json::Value;

use crate::sandbox::{Sandbox, text};

fn column<'a>(context: &'a Value, list: &str, key: &str) -> Vec<&'a str> {
    context[list].as_array().unwrap().iter().map(|entry| text(&entry[key])).collect()
}

#[test]
fn a_worktree_made_by_git_skips_the_main_checkout_and_says_so() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "shared"), (".claude/rules/a.md", "rule")]);
    sandbox.commit_all();
    sandbox.git(&["worktree", "add", "--quiet", ".claude/worktrees/w"]);
    sandbox.write("CLAUDE.local.md", "mine");
    let context = sandbox.run_in(".claude/worktrees/w", &["context", "--format", "json"]).json();
    assert_eq!(column(&context, "files", "text"), ["mine", "shared", "rule"]);
    let reason = "it belongs to the main checkout, and the session is in a worktree";
    assert_eq!(column(&context, "not_loaded", "reason"), [reason, reason]);
}

#[test]
fn a_file_that_arrives_by_any_route_is_not_listed_as_not_loaded() {
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", "@AGENTS.md @gone.md"),
        ("CLAUDE.local.md", "@gone.md"),
        ("AGENTS.md", "root"),
        ("later/AGENTS.md", "imported by a later touch"),
        ("lost/AGENTS.md", "never imported"),
        ("sub/CLAUDE.md", "@../later/AGENTS.md"),
    ]);
    let context = sandbox.json(&["context", "--touch", "later/a", "lost/a", "sub/a"]);
    assert!(column(&context, "files", "path").contains(&"later/AGENTS.md"));
    assert_eq!(column(&context, "not_loaded", "path"), ["gone.md", "lost/AGENTS.md"]);
}

#[cfg(unix)]
#[test]
fn a_file_that_arrives_through_a_link_is_not_listed_as_not_loaded() {
    let sandbox = Sandbox::new(&[("AGENTS.md", "text")]);
    sandbox.link("CLAUDE.md", "AGENTS.md");
    let context = sandbox.json(&["context"]);
    assert_eq!(column(&context, "files", "path"), ["AGENTS.md"]);
    assert!(column(&context, "not_loaded", "path").is_empty());
}

#[test]
fn a_second_touch_of_one_file_shows_nothing() {
    let sandbox = Sandbox::new(&[("sub/CLAUDE.md", "text")]);
    let run = sandbox.run(&["context", "--touch", "sub/a", "--touch", "sub/a"]);
    assert_eq!(run.stdout.matches("sub/CLAUDE.md").count(), 1);
    run.says("After touching sub/a nothing");
}

#[test]
fn an_added_folder_names_the_variable_that_loads_it() {
    let sandbox = Sandbox::new(&[("app/a.ts", ""), ("lib/CLAUDE.md", "text")]);
    let run = || sandbox.run_in("app", &["context", "--add-dir", "../lib"]).exits(0);
    run().says("lib/CLAUDE.md: an added folder's files load only with CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD=1");
    sandbox.write("app/.claude/settings.json", r#"{"env": {"CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD": "1"}}"#);
    run().says("1. lib/CLAUDE.md (4 characters) its folder is given to --add-dir");
}

#[test]
fn an_added_folder_must_be_one() {
    let sandbox = Sandbox::new(&[("file", "")]);
    sandbox.run(&["context", "--add-dir", "file"]).exits(2).says("file: is not a folder");
    sandbox.run(&["context", "--add-dir", "gone"]).exits(2).says("gone: ");
    sandbox.run(&["context", "--add-dir", ".", "--profile", "codex"]).exits(2).says("for Claude Code only");
}
