//! Every file that some client or command reads, made hostile in each way, through every command that reads a project.

use std::fs::{self, File};

use serde_json::{Value, json};

use super::{MIB, capped, capped_with_input};
use crate::sandbox::{Run, Sandbox};

const CANARY: &str = "hunter2";
const SETTINGS: &str = ".claude/settings.json";
const GEMINI: &str = ".gemini/settings.json";
const CODEX: &str = ".codex/config.toml";
const OPENCODE: &str = "opencode.json";
const SKILL: &str = ".claude/skills/s/SKILL.md";
const AGENT: &str = ".claude/agents/a.md";
const RULE: &str = ".github/instructions/r.instructions.md";

/// The files that are found by their names.
const FOUND: [(&str, &str); 15] = [
    (
        SETTINGS,
        r#"{"outputStyle": "o", "hooks": {"SessionStart": [{"hooks": [
            {"type": "command", "command": "cat printed.md || true"}, {"type": "command", "command": "touch ran"}]}]}}"#,
    ),
    (SKILL, "---\ndescription: d\n---\n!`touch ran` @document.md"),
    (".claude/commands/c.md", "Command."),
    (AGENT, "---\nname: a\ndescription: d\nmemory: project\nskills: s\n---\nAgent."),
    ("CLAUDE.md", "Always read [this](document.md) first."),
    ("AGENTS.md", "Agents."),
    (CODEX, "project_doc_fallback_filenames = ['printed.md']"),
    (OPENCODE, r#"{"instructions": ["listed/*.md"]}"#),
    (GEMINI, "{}"),
    ("GEMINI.md", "@imported.md"),
    (".github/copilot-instructions.md", "@../imported.md"),
    (RULE, "---\napplyTo: a/**\n---\nRule."),
    (".pre-commit-config.yaml", "repos: []\n"),
    ("package.json", r#"{"scripts": {"prepare": "touch ran"}}"#),
    (".geminiignore", "*.log"),
];
/// The files that those lead to.
const NAMED: [(&str, &str); 6] = [
    (".claude/output-styles/o.md", "Style."),
    (".claude/agent-memory/a/MEMORY.md", "Memory."),
    ("printed.md", "Printed."),
    ("document.md", "Document."),
    ("imported.md", "Imported."),
    ("listed/x.md", "Listed."),
];

/// A project with all those files, beside a folder of files that must never be shown.
fn project() -> Sandbox {
    let sandbox = Sandbox::new(&[&FOUND[..], &NAMED].concat());
    let secret = format!("---\nname: {CANARY}\ndescription: {CANARY}\n---\n# {CANARY}\n@{CANARY}.md\n");
    for name in ["x.md", "o.md", "SKILL.md", "MEMORY.md", "r.instructions.md", "pre-commit"] {
        sandbox.write(format!("../outside/{name}"), &secret);
    }
    sandbox
}

fn with_input(sandbox: &Sandbox, command: &str, input: &str) -> Run {
    sandbox.write("../input", input);
    capped_with_input(sandbox, &[command], File::open(sandbox.base.join("input")).unwrap().into())
}

/// An editor opens these files empty, and asks about each.
fn in_an_editor(sandbox: &Sandbox, names: &[&str]) -> Run {
    let root = format!("file://{}", sandbox.root.display());
    let document = |name: &str| json!({ "uri": format!("{root}/{name}"), "version": 1, "text": "" });
    let mut messages = vec![json!({ "id": 1, "method": "initialize", "params": { "rootUri": root } })];
    for name in names {
        let params = json!({ "textDocument": document(name) });
        messages.push(json!({ "method": "textDocument/didOpen", "params": params }));
        messages.push(json!({ "id": 2, "method": "textDocument/codeLens", "params": params }));
    }
    messages.extend([json!({ "id": 3, "method": "shutdown" }), json!({ "method": "exit" })]);
    let frame = |body: String| format!("Content-Length: {}\r\n\r\n{body}", body.len());
    with_input(sandbox, "lsp", &messages.iter().map(Value::to_string).map(frame).collect::<String>()).exits(0)
}

/// Gives what `check` said. Without `--project-only`, `context` and `show` are meant to follow links anywhere.
fn every_command_survives(sandbox: &Sandbox) -> Run {
    let mut runs = vec![in_an_editor(sandbox, &[SKILL])];
    for command in [
        "check --staged",
        "report --all",
        "report --format html",
        "show --project-only printed.md",
        "init --dry-run",
        "context --project-only --text --skill s --compact",
        "context --project-only --text --agent a",
        "context --project-only --text --touch a/x.ts --profile gemini",
        "context --project-only --text --touch a/x.ts --profile copilot",
        "context --project-only --text --profile opencode",
        "check --verbose",
    ] {
        runs.push(capped(sandbox, &command.split(' ').collect::<Vec<_>>()));
    }
    for Run { stdout, stderr, .. } in &runs {
        assert!(!stdout.contains(CANARY) && !stderr.contains(CANARY), "{stdout}{stderr}");
    }
    assert!(!sandbox.root.join("ran").exists());
    runs.pop().unwrap()
}

#[test]
fn the_project_of_these_tests_reaches_each_file() {
    let sandbox = project();
    let report = sandbox.run(&["report", "--all", "--format", "json"]).stdout;
    let (skill, agent) = (sandbox.run(&["context", "--skill", "s"]), sandbox.run(&["context", "--agent", "a"]));
    for (name, _) in NAMED {
        assert!([&report, &skill.stdout, &agent.stdout].iter().any(|output| output.contains(name)), "{name}");
    }
}

#[test]
fn what_is_no_regular_file_of_the_project_is_never_opened() {
    let kinds: [fn(&Sandbox, &str); 4] = [
        |sandbox, path| drop(Run::of(sandbox.command("mkfifo").arg(path)).exits(0)),
        |sandbox, path| fs::create_dir(sandbox.root.join(path)).unwrap(),
        |sandbox, path| sandbox.link(path, path.rsplit('/').next().unwrap()),
        |sandbox, path| sandbox.link(path, &format!("{}/outside/x.md", sandbox.base.display())),
    ];
    for (make, files) in kinds.iter().flat_map(|make| [(make, &FOUND[..]), (make, &NAMED)]) {
        let sandbox = project();
        for (path, _) in files {
            fs::remove_file(sandbox.root.join(path)).unwrap();
            make(&sandbox, path);
        }
        sandbox.git(&["add", "."]);
        assert!(every_command_survives(&sandbox).code < 2);
    }
}

#[test]
fn a_folder_that_is_a_link_out_of_the_project_is_not_entered() {
    let sandbox = project();
    let folders = ["skills/s", "commands", "output-styles", "agent-memory/a"].map(|name| format!(".claude/{name}"));
    for folder in folders.iter().map(String::as_str).chain(["listed", ".github/instructions", ".husky"]) {
        fs::remove_dir_all(sandbox.root.join(folder)).ok();
        sandbox.link(folder, &format!("{}/outside", sandbox.base.display()));
    }
    sandbox.write(OPENCODE, r#"{"instructions": ["listed/*", "../outside/*"]}"#);
    sandbox.write(SETTINGS, hooks(&["cat listed/* ../outside/* ~/../outside/x.md".into()]));
    sandbox.git(&["add", "."]);
    every_command_survives(&sandbox).exits(0);

    sandbox.link(".loadlint-write", "../outside");
    capped(&sandbox, &["baseline"]).exits(2).says("not a journal that your loadlint made here");
}

#[test]
fn a_file_of_20_gib_is_not_read() {
    for (files, phrase) in [(&FOUND[..], "opencode.json: larger than the limit"), (&NAMED, "preview-only] printed.md")]
    {
        let sandbox = project();
        for (path, _) in files {
            File::create(sandbox.root.join(path)).unwrap().set_len(20 << 30).unwrap();
        }
        every_command_survives(&sandbox).says(phrase);
    }
}

#[test]
fn damaged_and_deeply_nested_text_is_named() {
    let aliases: String = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let bomb = format!("---\na0: &a0 [x]\n{aliases}description: *a39\napplyTo: *a39\nhooks: *a39\n---\n");
    let deep = "[".repeat(2_000);
    let deep_yaml = format!("---\napplyTo: {deep}\n---\n");
    for (markdown, config) in [
        (&b"---\nname: \0\xff\n---\n@\0\xc3.md"[..], &b"{\"\0\xff"[..]),
        (bomb.as_bytes(), format!("a = {deep}").as_bytes()),
        (deep_yaml.as_bytes(), "{\"a\":".repeat(2_000).as_bytes()),
    ] {
        let sandbox = project();
        for (path, _) in FOUND {
            sandbox.write(path, if path.ends_with(".md") { markdown } else { config });
        }
        sandbox.git(&["add", "."]);
        let check = every_command_survives(&sandbox).exits(2).says("not strict JSON");
        [CODEX, GEMINI, OPENCODE].iter().fold(check, |check, path| check.says(&format!("{path}: line 1 is not valid")));
    }
}

/// `count` texts, each with its own number in place of `#`.
fn numbered(count: usize, text: &str) -> Vec<String> {
    (0..count).map(|number| text.replace('#', &number.to_string())).collect()
}

fn hooks(commands: &[String]) -> String {
    let hooks: Vec<Value> = commands.iter().map(|command| json!({ "type": "command", "command": command })).collect();
    json!({ "hooks": { "SessionStart": [{ "hooks": hooks }] } }).to_string()
}

#[test]
fn a_config_that_asks_for_too_much_is_refused() {
    let (names, listing) = (numbered(101, "n#"), |entries: Vec<String>| json!({ "instructions": entries }).to_string());
    for (path, text, cause) in [
        (CODEX, format!("project_doc_fallback_filenames = {names:?}"), "instruction files to more than 100"),
        (GEMINI, json!({ "context": { "fileName": names } }).to_string(), "instruction files to more than 100"),
        (OPENCODE, listing(numbered(1_001, "n#")), "more than 1,000 entries"),
        (OPENCODE, listing(vec!["}".repeat(4_097)]), "longer than 4,096 bytes"),
        (OPENCODE, listing(numbered(900, &format!("{}#/*", "{a,b}".repeat(9)))), "more than 65,536 bytes"),
        (OPENCODE, listing(vec![format!("loops/{}x", "*/".repeat(30))]), "more than 5,000,000 names"),
        (SETTINGS, hooks(&[format!("cat {}", "*a".repeat(100_000))]), "longer than 4,096 bytes"),
        (SETTINGS, hooks(&[format!("cat {}", numbered(10_001, "n#").join(" "))]), "more than 10,000 paths"),
        (SETTINGS, hooks(&numbered(17, "cat printed.md n#")), "printed.md is printed more than 16 times"),
        (SETTINGS, json!({ "availableModels": numbered(501, "m#") }).to_string(), "more than 500 entries"),
    ] {
        let sandbox = Sandbox::new(&[(path, &text), ("printed.md", "Printed.")]);
        (0..30).for_each(|number| sandbox.link(&format!("loops/{number}"), "."));
        capped(&sandbox, &[]).exits(2).says(&format!("{path}: ")).says(cause);
    }
}

#[test]
fn long_paths_and_lists_cost_no_more_than_their_size() {
    let deep = format!("@{}x.md", "a/".repeat(100_000));
    let names = numbered(9_000, "n#").join(" ");
    let sandbox = Sandbox::new(&[
        ("GEMINI.md", &deep),
        (".github/copilot-instructions.md", &deep),
        (RULE, &format!("---\napplyTo: \"{}\"\n---\nRule.", "**/".repeat(1_400) + "x.ts")),
        (SKILL, &format!("---\ndescription: d\narguments: {names}\n---\n{}", "$".repeat(50_000))),
        ("CLAUDE.md", &numbered(300, "Read [a](n#.md)\n").concat()),
    ]);
    sandbox.git(&["add", "."]);
    capped(&sandbox, &["--staged"]).says("broken-import] GEMINI.md").says("not there either and 279 more");
    let touch = capped(&sandbox, &["context", "--text", "--profile", "copilot", "--touch", "a/x.ts"]).exits(0);
    assert!(!touch.stdout.contains("Rule."), "a pattern past the limit matches nothing");
    in_an_editor(&sandbox, &[&deep]);
}

#[test]
fn a_config_that_every_start_meets_is_held_once() {
    let sandbox = Sandbox::new(&[(OPENCODE, &json!({ "instructions": [], "a": "a".repeat(3 * MIB) }).to_string())]);
    (0..400).for_each(|number| sandbox.write(format!("p{number}/{OPENCODE}"), "{}"));
    capped(&sandbox, &[]).exits(0);
}

#[test]
fn the_guard_answers_a_huge_command() {
    let sandbox = Sandbox::new(&[]);
    let to_many_files = format!("tee {} <<X\n{}\nX", numbered(5_000, "n#").join(" "), "a".repeat(MIB));
    for command in [to_many_files, format!("> a {}", "| ".repeat(8 * MIB)), format!("> {}", "$(".repeat(100_000))] {
        let event = json!({
            "hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": { "command": command }
        });
        assert_eq!(with_input(&sandbox, "guard", &event.to_string()).exits(0).stdout, "");
    }
}
