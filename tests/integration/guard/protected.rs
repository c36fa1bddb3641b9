//! Which files are guarded, and which have a cap.

use serde_json::json;

use super::hook::{Hook, lines};
use crate::sandbox::{Sandbox, scoped};

const MEMORY: &str = "../home/memory/MEMORY.md";
const MOVED_MEMORY: (&str, &str) = ("../home/.claude/settings.json", r#"{"autoMemoryDirectory": "~/memory"}"#);

#[test]
fn instruction_files_and_their_imports_are_guarded_wherever_they_lie() {
    let guarded = [
        ("CLAUDE.local.md", "a"),
        ("AGENTS.md", "a"),
        ("deep/er/CLAUDE.md", "@../../docs/a\\ b.md"),
        ("docs/a b.md", "@../src/types.ts"),
        ("src/types.ts", "a"),
        ("pkg/.claude/rules/x/r.md", &scoped("*.ts", "@../../../../docs/规则.md")),
        ("docs/规则.md", "a"),
        ("../home/.claude/CLAUDE.md", "@~/mine.md"),
        ("../home/mine.md", "a"),
        ("../home/.claude/rules/r.md", "a"),
        (MEMORY, "a"),
    ];
    let others = [("README.md", "a"), ("src/main.ts", "a"), ("empty/CLAUDE.md", "\n \n"), MOVED_MEMORY];
    let sandbox = Sandbox::new(&[&guarded[..], &others].concat());
    let hook = Hook::new(&sandbox);
    for (path, _) in guarded {
        assert!(hook.refusal(path).is_some(), "{path}");
    }
    others.iter().for_each(|(path, _)| hook.allows(path));
    hook.allows("new/CLAUDE.md");
    hook.tell("PreToolUse", json!({ "tool_name": "Edit", "tool_input": { "file_path": hook.path("AGENTS.md") } }));
}

#[test]
fn a_file_of_another_client_is_ordinary_until_claude_code_imports_it() {
    let files = [("GEMINI.md", "@docs/a.md"), ("docs/a.md", "a"), ("pkg/GEMINI.md", "b"), ("CLAUDE.md", "c")];
    let sandbox = Sandbox::new(&files);
    let hook = Hook::new(&sandbox);
    ["GEMINI.md", "docs/a.md", "pkg/GEMINI.md"].iter().for_each(|path| hook.allows(path));
    assert_eq!(hook.write("pkg/GEMINI.md", &lines(2_000)), None);
    assert_eq!(sandbox.json(&["show", "GEMINI.md"])["write"]["is_guarded"], false);
    sandbox.write("CLAUDE.md", "@GEMINI.md");
    hook.misses("GEMINI.md", "line 1");
}

#[cfg(unix)]
#[test]
fn a_link_and_its_target_are_one_file() {
    let sandbox = Sandbox::new(&[("docs/shared.md", "a\n")]);
    sandbox.link("sub/CLAUDE.md", "../docs/shared.md");
    sandbox.link("alias.txt", "docs/shared.md");
    let (hook, names) = (Hook::new(&sandbox), ["sub/CLAUDE.md", "docs/shared.md", "alias.txt"]);
    names.iter().for_each(|name| drop(hook.misses(name, "line 1")));
    hook.demand("sub/CLAUDE.md", "sub/a.ts");
    names.iter().for_each(|name| hook.allows(name));
}

#[test]
fn the_config_adds_paths() {
    let sandbox = Sandbox::new(&[("loadlint.toml", "[guard]\npaths = ['docs']"), ("docs/a.txt", "a"), ("b.txt", "b")]);
    let hook = Hook::new(&sandbox);
    hook.misses("docs/a.txt", "line 1");
    hook.allows("b.txt");
    hook.read_all("docs/a.txt");
    hook.allows("docs/a.txt");
}

#[test]
fn files_that_no_event_announces_count_from_the_start() {
    let sandbox = Sandbox::new(&[("AGENTS.md", "a"), (MEMORY, &lines(250)), MOVED_MEMORY]);
    let hook = Hook::new(&sandbox).on_old_client();
    hook.start("startup");
    hook.allows("AGENTS.md");
    hook.misses(MEMORY, "lines 201-250");
}

#[test]
fn the_model_is_told_when_its_text_passes_a_cap() {
    let sandbox = Sandbox::new(&[("far/CLAUDE.md", "@../data.ts"), ("data.ts", ""), MOVED_MEMORY]);
    let hook = Hook::new(&sandbox).on_model("claude-haiku-4-5", 200_000);
    let told = |answer: Option<String>, phrase: &str| assert!(answer.as_ref().unwrap().contains(phrase), "{answer:?}");
    assert_eq!(hook.write("sub/CLAUDE.md", &lines(800)), None);
    told(hook.edit("sub/CLAUDE.md", "Line 1 ", "Two\nmore\nLine 1 "), "cap of 40,000 characters");
    told(hook.write("sub/CLAUDE.md", &lines(900)), "from line 801 on");
    told(hook.write("data.ts", &lines(900)), "from line 801 on");
    told(hook.write(MEMORY, &lines(201)), "from line 201 on");
    told(hook.write("CLAUDE.md", &lines(90_000)), "will not load any");

    assert_eq!(hook.write("sub/CLAUDE.md", &lines(850)), None, "it is getting shorter");
    assert_eq!(hook.on_model("claude-opus-5-6", 1_000_000).write("sub/CLAUDE.md", &lines(900)), None);
    told(hook.write("CLAUDE.local.md", &lines(900)), "It loads whole in every session");
    assert_eq!(hook.write("CLAUDE.local.md", &lines(950)), None, "once is enough, since nothing is lost");
    assert_eq!(hook.write("README.md", &lines(900)), None);
}
