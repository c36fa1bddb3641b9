//! What counts as seen, and the advice when something is not.

use serde_json::{Value, json};

use super::hook::{Hook, lines};
use crate::sandbox::{Sandbox, scoped};

const NESTED: &str = "sub/CLAUDE.md";

fn nested(content: &str) -> Sandbox {
    Sandbox::new(&[(NESTED, content)])
}

#[test]
fn pages_add_up() {
    let sandbox = nested(&lines(30));
    let hook = Hook::new(&sandbox);
    assert_eq!(hook.misses(NESTED, "lines 1-30"), [json!({})]);
    hook.read(NESTED, 11, 10);
    let pages = [json!({ "offset": 1, "limit": 10 }), json!({ "offset": 21, "limit": 10 })];
    assert_eq!(hook.misses(NESTED, "lines 1-10 and 21-30"), pages);
    hook.read(NESTED, 21, 10);
    hook.read(NESTED, 1, 9);
    hook.misses(NESTED, "line 10");
    hook.read(NESTED, 10, 1);
    hook.allows(NESTED);
}

#[test]
fn a_load_on_demand_counts_up_to_the_cap_of_the_model() {
    let sandbox = nested(&lines(3_500));
    for (model, window, missing) in [
        ("claude-haiku-4-5", 200_000, Some("lines 801-3500")),
        ("claude-opus-5-6", 1_000_000, Some("lines 3001-3500")),
        ("claude-opus-4-6", 1_000_000, None),
    ] {
        let hook = Hook::new(&sandbox).with("session_id", model).on_model(model, window);
        hook.demand(NESTED, "sub/a.ts");
        match missing {
            Some(lines) => assert_eq!(hook.misses(NESTED, lines), [json!({ "allow_large": true })]),
            None => hook.allows(NESTED),
        }
    }
}

#[test]
fn an_old_client_names_its_model_only_in_the_transcript() {
    let sandbox = nested(&lines(1_000));
    let hook = Hook::new(&sandbox).on_old_client();
    hook.demand(NESTED, "sub/a.ts");
    // The first call keeps the second from getting a "file unchanged" stub.
    let calls = [json!({ "offset": 1000, "limit": 1 }), json!({ "offset": 801, "limit": 200 })];
    assert_eq!(hook.misses(NESTED, "lines 801-1000"), calls);
    hook.with_transcript(&[json!({ "message": { "model": "claude-opus-5-5" } })]).demand(NESTED, "sub/a.ts");
    hook.allows(NESTED);
}

#[test]
fn a_launch_file_is_never_cut() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", &lines(5_000))]);
    let hook = Hook::new(&sandbox);
    hook.launch("CLAUDE.md");
    hook.allows("CLAUDE.md");
}

#[test]
fn a_load_with_no_trigger_is_whole_only_if_the_file_loads_at_launch() {
    let sandbox = Sandbox::new(&[("sub/CLAUDE.md", "@../big.md"), ("big.md", &lines(900))]);
    let hook = Hook::new(&sandbox);
    hook.tell("InstructionsLoaded", json!({ "file_path": hook.path("big.md"), "load_reason": "include" }));
    hook.misses("big.md", "lines 801-900");
}

#[test]
fn a_nested_agents_file_is_whole_or_a_preview() {
    let sandbox = Sandbox::new(&[("a/AGENTS.md", &lines(1_900)), ("b/AGENTS.md", &lines(2_100))]);
    let hook = Hook::new(&sandbox).on_model("claude-haiku-4-5", 200_000);
    hook.demand("a/AGENTS.md", "a/x.ts");
    hook.demand("b/AGENTS.md", "b/x.ts");
    hook.allows("a/AGENTS.md");
    let header = format!("Contents of {}:\n\n", hook.path("b/AGENTS.md").display());
    hook.misses("b/AGENTS.md", &format!("lines {}-2100", (2_000 - header.len()) / 50 + 1));
}

#[test]
fn stripped_text_is_unseen_and_blank_lines_need_no_seeing() {
    const RULE: &str = ".claude/rules/a.md";
    let body = scoped("*.ts", "\nOne.\n\n<!-- a\n\nb -->\n\nTwo <!-- stays -->.\n\n<!-- c --> Three.\n\n\n");
    for content in [body.clone(), format!("\u{feff}{}", body.replace('\n', "\r\n"))] {
        let sandbox = Sandbox::new(&[(RULE, &content)]);
        let hook = Hook::new(&sandbox);
        hook.demand(RULE, "a.ts");
        for call in hook.misses(RULE, "lines 1-4, 8-10 and 14") {
            hook.read(RULE, call["offset"].as_u64().unwrap() as usize, call["limit"].as_u64().unwrap() as usize);
        }
        hook.allows(RULE);
    }
}

#[test]
fn a_line_counts_only_whole() {
    let long = "z".repeat(150_000);
    let sandbox = nested(&format!("{long}\nb\n"));
    let hook = Hook::new(&sandbox);
    hook.read_as(NESTED, 1, &long[..85_000]);
    hook.read(NESTED, 2, 1);
    assert_eq!(hook.misses(NESTED, "line 1"), [json!({ "offset": 1, "limit": 1, "allow_large": true })]);
}

#[test]
fn what_no_read_can_show_is_left_to_edit() {
    let sandbox = Sandbox::new(&[(NESTED, &lines(90_000)), ("CLAUDE.md", &lines(8_000))]);
    sandbox.write("AGENTS.md", b"\xff\xfea\0\n\0b\0");
    let hook = Hook::new(&sandbox).on_model("claude-haiku-4-5", 200_000);
    for (path, cause) in [(NESTED, "too large"), ("CLAUDE.md", "too large"), ("AGENTS.md", "not UTF-8")] {
        let reason = hook.refusal(path).unwrap();
        assert!(reason.contains(cause) && reason.contains("Use Edit") && !reason.contains("\nRead "), "{reason}");
    }
}

#[test]
fn content_decides_and_not_the_mtime() {
    let sandbox = nested(&lines(5));
    let hook = Hook::new(&sandbox);
    hook.read_all(NESTED);
    sandbox.write(NESTED, lines(5));
    hook.allows(NESTED);

    let modified = hook.path(NESTED).metadata().unwrap().modified().unwrap();
    sandbox.write(NESTED, lines(5).replace("Line 3", "Line 9"));
    std::fs::File::options().write(true).open(hook.path(NESTED)).unwrap().set_modified(modified).unwrap();
    let stub = json!({ "type": "file_unchanged", "file": { "filePath": hook.path(NESTED) } });
    hook.tell("PostToolUse", json!({ "tool_name": "Read", "tool_response": stub }));
    hook.misses(NESTED, "lines 1-5");
}

#[test]
fn a_change_before_the_hook_runs_is_unseen() {
    let sandbox = Sandbox::new(&[(NESTED, "a\nadded\nc\n"), ("CLAUDE.md", "a\nadded\n")]);
    let hook = Hook::new(&sandbox);
    hook.read_as(NESTED, 1, "a\nb\nc\n");
    hook.misses(NESTED, "line 2");

    hook.launch("CLAUDE.md");
    let given = |text: &str| {
        let files = json!([{ "path": hook.path("CLAUDE.md"), "content": text }]);
        hook.with_transcript(&[json!({ "attachment": { "type": "instructions", "files": files } })])
    };
    given("a").misses("CLAUDE.md", "lines 1-2");
    given("a\nadded").allows("CLAUDE.md");
}

#[test]
fn an_edit_carries_over_what_was_seen() {
    let sandbox = nested(&lines(30).replace('\n', "\r\n"));
    let hook = Hook::new(&sandbox);
    hook.read(NESTED, 1, 10);
    hook.edit(NESTED, "Line 5 ", "Five\r\nand a half ");
    hook.misses(NESTED, "lines 12-31");
    // The model wrote one of the two new lines in full. The other ends in text that it never saw.
    hook.read(NESTED, 12, 9);
    hook.edit(NESTED, "Line 20 ", "Twenty\r\nand a half ");
    hook.misses(NESTED, "lines 22-32");
    hook.read(NESTED, 22, 11);
    hook.edit(NESTED, "xxxx", "y");
    hook.allows(NESTED);
}

#[test]
fn a_deletion_moves_the_lines_after_it() {
    let sandbox = nested("a\ngone\nb\nhidden\nc\n");
    let hook = Hook::new(&sandbox);
    hook.read(NESTED, 3, 1);
    hook.change("Edit", NESTED, json!({ "old_string": "gone", "new_string": "" }), "a\nb\nhidden\nc\n");
    hook.misses(NESTED, "lines 1 and 3-4");
    hook.edit(NESTED, "hidden\n", "");
    hook.misses(NESTED, "lines 1 and 3");
}

#[test]
fn random_edits_never_make_an_unseen_line_seen() {
    let mut random = fastrand::Rng::with_seed(1);
    let sandbox = nested("");
    for round in 0..8 {
        let hook = Hook::new(&sandbox).with("session_id", round.to_string());
        sandbox.write(NESTED, lines(12));
        let hidden = random.usize(1..=12);
        hook.read(NESTED, 1, hidden - 1);
        hook.read(NESTED, hidden + 1, 12);
        for _ in 0..4 {
            let line = random.usize(1..=12);
            hook.edit(NESTED, &format!("Line {line} "), &format!("{}Line {line} y", "New\n".repeat(random.usize(..3))));
        }
        let now = sandbox.read(NESTED).lines().position(|line| line.starts_with(&format!("Line {hidden} "))).unwrap();
        hook.misses(NESTED, &format!("line {}", now + 1));
    }
}

#[test]
fn the_models_own_text_is_seen_and_a_formatters_is_not() {
    let sandbox = Sandbox::new(&[]);
    let hook = Hook::new(&sandbox);
    hook.write(NESTED, "a\nb\n");
    hook.allows(NESTED);
    hook.change("Edit", NESTED, json!({ "old_string": "b", "new_string": "c" }), "a\nc\nAdded.\n");
    hook.misses(NESTED, "line 3");
    hook.change("Write", NESTED, json!({ "content": "a\n" }), "a\nAdded.\n");
    hook.misses(NESTED, "line 2");
}

#[test]
fn a_new_epoch_voids_every_entry() {
    let sandbox = nested("a\n");
    let hook = Hook::new(&sandbox);
    let other = hook.with("session_id", "other");
    other.read_all(NESTED);
    for source in ["compact", "clear", "startup"] {
        hook.read_all(NESTED);
        hook.start("resume");
        hook.allows(NESTED);
        hook.start(source);
        hook.misses(NESTED, "line 1");
    }
    other.allows(NESTED);
}

#[test]
fn a_launch_file_may_be_announced_before_the_start() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "a\n")]);
    let hook = Hook::new(&sandbox);
    hook.launch("CLAUDE.md");
    hook.start("startup");
    hook.allows("CLAUDE.md");
    hook.start("compact");
    hook.misses("CLAUDE.md", "line 1");
}

#[test]
fn a_subagent_has_its_own_record() {
    let sandbox = Sandbox::new(&[(NESTED, "a\n"), ("AGENTS.md", "b\n"), ("CLAUDE.md", "c\n")]);
    let main = Hook::new(&sandbox).with_transcript(&[]);
    let agent = main.with("agent_id", "a1");
    main.read_all(NESTED);
    agent.read_all("AGENTS.md");
    agent.misses(NESTED, "line 1");
    main.misses("AGENTS.md", "line 1");
    agent.allows("AGENTS.md");
    agent.start("compact");
    agent.misses("AGENTS.md", "line 1");
    main.allows(NESTED);

    main.launch("CLAUDE.md");
    agent.misses("CLAUDE.md", "line 1");
    let files = json!([{ "path": main.path("CLAUDE.md"), "content": "c" }]);
    let row = json!({ "attachment": { "type": "instructions", "files": files } });
    sandbox.write("../home/s/subagents/agent-a1.jsonl", row.to_string());
    agent.allows("CLAUDE.md");
}

#[test]
fn a_rewind_voids_the_prompts_that_it_takes_back() {
    let sandbox = nested(&lines(2));
    let hook = Hook::new(&sandbox);
    hook.with("prompt_id", "first").read(NESTED, 1, 1);
    hook.with("prompt_id", "second").read(NESTED, 2, 1);
    let after = |parent: Value| {
        hook.with_transcript(&[
            json!({ "uuid": "1", "parentUuid": null, "promptId": "first" }),
            json!({ "uuid": "2", "parentUuid": "1" }),
            json!({ "uuid": "3", "parentUuid": "2", "promptId": "second" }),
            json!({ "uuid": "4", "parentUuid": "3" }),
            json!({ "uuid": "5", "parentUuid": parent, "promptId": "p" }),
        ])
    };
    after("4".into()).allows(NESTED);
    after("2".into()).misses(NESTED, "line 2");
    after(Value::Null).misses(NESTED, "lines 1-2");
}
