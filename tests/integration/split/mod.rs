//! `loadlint split`.

mod layouts;
mod links;
mod meaning;
mod random;
mod referrers;
mod section;
mod text;

use std::collections::BTreeMap;

use crate::sandbox::{Run, Sandbox, text};

const RULE: &str = ".claude/rules/big.md";
/// What a part may have on `200k`.
const ROOM: u64 = 36_000;

/// Splits for real, and gives the paths of the parts, the original first.
#[track_caller]
fn split(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let plan = sandbox.json(&[&["split", "--write"], args].concat());
    assert_eq!(plan["status"], "written");
    plan["parts"].as_array().unwrap().iter().map(|part| text(&part["path"]).to_owned()).collect()
}

/// Checks that a split is refused, and that git sees no change.
#[track_caller]
fn refused(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.commit_all();
    let run = sandbox.run(&[&["split", "--write"], args].concat()).exits(2);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    run
}

/// What a session on `200k` is given, all of it whole: each file's moment and text.
#[track_caller]
fn loaded(sandbox: &Sandbox, start: &str, touched: &[&str]) -> BTreeMap<String, (String, String)> {
    let mut args = vec!["context", "--profile", "200k", "--format", "json"];
    args.extend(touched.iter().flat_map(|file| ["--touch", file]));
    let context = sandbox.run_in(start, &args).json();
    let files = context["files"].as_array().unwrap().iter().map(|file| {
        assert_eq!(file["status"], "whole", "{}", file["path"]);
        (text(&file["path"]).to_owned(), (text(&file["when"]).to_owned(), text(&file["text"]).to_owned()))
    });
    files.collect()
}

/// Checks that every line of `body` reaches a session at `when`.
#[track_caller]
fn assert_arrives(sandbox: &Sandbox, start: &str, touched: &[&str], when: &str, body: &str) {
    let loaded = loaded(sandbox, start, touched);
    let lines: std::collections::HashSet<&str> =
        loaded.values().filter(|(moment, _)| moment == when).flat_map(|(_, text)| text.lines()).collect();
    let missing = body.lines().find(|line| !line.is_empty() && !lines.contains(line));
    assert_eq!(missing, None, "from {start}, with {:?}", loaded.keys());
}
