//! OpenCode behind `check`, `report` and `context`. What it loads is in the recorded cases.

use crate::sandbox::{Sandbox, prose, scoped};

#[test]
fn a_project_without_its_config_is_not_checked_for_it() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "Be brief.\n"), ("docs/CONTEXT.md", "A page.\n")]);
    let report = sandbox.json(&["report"]).to_string();
    assert!(!report.contains("opencode") && !report.contains("CONTEXT.md"), "{report}");
    let named = sandbox.json(&["report", "--profile", "opencode"]).to_string();
    assert!(named.contains("docs/CONTEXT.md"), "{named}");
}

#[test]
fn only_an_empty_file_that_hides_another_is_reported() {
    let sandbox = Sandbox::new(&[("opencode.json", "{}"), ("AGENTS.md", ""), ("CLAUDE.md", "Be brief.\n")]);
    assert_eq!(sandbox.findings(&["--profile", "opencode"]), ["warning unloaded-file CLAUDE.md:1"]);
    sandbox.run(&[]).says("the empty AGENTS.md takes its place");
    sandbox.write("AGENTS.md", "Be kind.\n");
    assert_eq!(sandbox.findings(&["--profile", "opencode"]), [""; 0]);
}

#[test]
fn an_entry_that_names_no_file_is_reported_and_the_config_is_not_quoted() {
    let config = "{ // ours\n\"key\": \"hunter2\", \"instructions\": [\"gone.md\",\n\"docs\",\n\"own.md\",\n\
                  \"docs/a.md\", \"later/*.md\", \"local.md\", \"~/x.md\", \"https://example.invalid/a.md\",],\n\
                  \"port\": {env:PORT} }";
    let sandbox = Sandbox::new(&[
        (".opencode/opencode.jsonc", config),
        (".opencode/own.md", "Own.\n"),
        ("docs/a.md", "A.\n"),
        (".gitignore", "local.md\n"),
    ]);
    let expected = [2, 3, 4].map(|line| format!("warning broken-import .opencode/opencode.jsonc:{line}"));
    assert_eq!(sandbox.findings(&[]), expected);
    sandbox.run(&[]).says("put `.opencode/` in front");
    assert!(!sandbox.json(&["check"]).to_string().contains("hunter2"));
    sandbox.run(&["context", "--profile", "opencode"]).says("docs/a.md").says("a URL");
}

#[test]
fn a_bad_config_is_named_with_the_cause() {
    let sandbox = Sandbox::new(&[("opencode.json", "{\n\"instructions\": \"a.md\"}"), ("AGENTS.md", "Be brief.\n")]);
    sandbox.run(&[]).exits(2).says("opencode.json").says("line 2 is not valid");
    sandbox.write("opencode.json", format!(r#"{{"instructions": ["{}"]}}"#, "{a,b}".repeat(40)));
    sandbox.run(&[]).exits(2).says("over 1,000 alternatives");
}

#[test]
fn a_list_that_takes_in_credentials_or_a_copy_is_reported() {
    let sandbox = Sandbox::new(&[
        ("opencode.json", r#"{"instructions": [".env*", "AGENTS.md"]}"#),
        (".env", "KEY=hunter2\n"),
        (".env.example", "KEY=\n"),
        ("AGENTS.md", &prose(3_000)),
        ("copy.md", &prose(3_000)),
    ]);
    assert_eq!(sandbox.findings(&[]), ["warning secret-import opencode.json:1"]);
    assert!(!sandbox.run(&[]).stdout.contains("hunter2"));
    sandbox.write("opencode.json", r#"{"instructions": ["copy.md"]}"#);
    sandbox.run(&[]).says("loaded-twice").says("OpenCode");
}

fn listing(entry: &str) -> String {
    serde_json::json!({ "instructions": [entry] }).to_string()
}

#[test]
fn credentials_are_reported_in_a_clone_that_lacks_them() {
    let sandbox = Sandbox::new(&[(".gitignore", ".env\n"), ("venv/.env/a.md", "A.\n")]);
    for entry in [".env", "./api/.env.local", ".env*", "**/*.pem", "~/.aws/credentials"] {
        sandbox.write("opencode.json", listing(entry));
        assert_eq!(sandbox.findings(&[]), ["warning secret-import opencode.json:1"], "{entry}");
    }
    for entry in ["docs/*", "*.md", ".env.example", "!api/.env", "venv/.env", "https://example.invalid/.env"] {
        sandbox.write("opencode.json", listing(entry));
        assert!(!sandbox.run(&[]).stdout.contains("secret-import"), "{entry}");
    }
}

#[test]
fn findings_and_summaries_do_not_quote_listed_credentials() {
    let sandbox = Sandbox::new(&[("opencode.json", &listing(".env")), (".env", "# hunter2\nKEY=hunter2 @a.md\n")]);
    for command in [&["check"][..], &["report"], &["show", ".env"]] {
        for format in ["human", "json"] {
            let run = sandbox.run(&[command, &["--format", format]].concat()).says(".env");
            assert!(!run.stdout.contains("hunter2"), "{command:?} {format}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_link_to_credentials_is_reported_once() {
    let sandbox = Sandbox::new(&[("opencode.json", "{}"), (".env", "KEY=hunter2\n"), ("CLAUDE.md", "Be brief.\n")]);
    let leaks = || Vec::from_iter(sandbox.findings(&[]).into_iter().filter(|found| found.contains("secret-import")));
    sandbox.link("AGENTS.md", ".env");
    assert_eq!(leaks().len(), 1);
    sandbox.run(&[]).says("sent to the model by Codex and OpenCode");
    std::fs::remove_file(sandbox.prepare("CLAUDE.md")).unwrap();
    assert_eq!(leaks().len(), 1);
}

#[test]
fn a_folder_with_a_config_is_checked_as_a_start() {
    let sandbox = Sandbox::new(&[
        ("api/opencode.json", r#"{"instructions": ["style.md", "docs/all.md", "gone.md"]}"#),
        ("api/style.md", "Style.\n"),
        ("docs/all.md", "All.\n"),
        ("web/.opencode/opencode.jsonc", &listing(".env")),
    ]);
    let expected =
        ["warning broken-import api/opencode.json:1", "warning secret-import web/.opencode/opencode.jsonc:1"];
    assert_eq!(sandbox.findings(&[]), expected);
    sandbox.run(&[]).says("`gone.md`");
    sandbox.run(&["report"]).says("api/style.md").says("docs/all.md");
}

#[test]
fn a_config_for_use_elsewhere_is_read_only_from_a_named_start() {
    let config = listing("gone.md");
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", "Be brief.\n"),
        ("templates/app/opencode.json", "{{ not JSON }}"),
        (".github/opencode.json", &config),
        ("docker/opencode/opencode.json", &config),
    ]);
    assert!(!sandbox.run(&[]).exits(0).stdout.contains("opencode"));
    sandbox.write("loadlint.toml", "start-folders = [\"docker/opencode\"]\n");
    assert_eq!(sandbox.findings(&[]), ["warning broken-import docker/opencode/opencode.json:1"]);
}

#[test]
fn a_listed_file_is_split_only_if_the_list_takes_in_the_parts() {
    const RULE: &str = ".claude/rules/big.md";
    let text = scoped("*.ts", &prose(50_000));
    let sandbox = Sandbox::new(&[("opencode.json", &listing(RULE)), (RULE, &text), ("a.ts", "")]);
    sandbox.run(&["split", RULE, "--write"]).exits(2).says("OpenCode reads this file too, and would lose text");
    assert_eq!(sandbox.read(RULE), text);

    sandbox.write("opencode.json", listing(".claude/rules/*.md"));
    sandbox.run(&["split", RULE, "--write"]).exits(0);
    assert_ne!(sandbox.read(RULE), text);
    let received = sandbox.run(&["context", "--profile", "opencode", "--text"]).stdout;
    assert!(text.lines().all(|line| received.contains(line)));
}

#[test]
fn a_split_into_parts_that_it_would_not_read_is_refused() {
    let text = prose(50_000);
    for (path, config) in [("pkg/AGENTS.md", "opencode.json"), ("pkg/CLAUDE.md", "pkg/opencode.json")] {
        let sandbox = Sandbox::new(&[(config, "{}"), ("pkg/CLAUDE.md", "@AGENTS.md\n")]);
        sandbox.write(path, &text);
        sandbox.run(&["split", path, "--write"]).exits(2).says("OpenCode reads this file too, and would lose text");
        assert_eq!(sandbox.read(path), text);
        sandbox.run(&["split", path, "--write", "--profile", "200k"]).exits(0).says("OpenCode, which is not checked");
    }
}

#[test]
fn a_repair_is_held_back_only_if_it_harms_opencode() {
    let faulty = prose(3_000) + "\n@my notes.md\n";
    let repaired = faulty.replace("@my notes", r"@my\ notes");
    let sandbox = Sandbox::new(&[("CLAUDE.md", &faulty), ("copy.md", &repaired), ("my notes.md", "Notes.\n")]);
    sandbox.write("opencode.json", listing("copy.md"));
    sandbox.run(&["check", "--fix"]).says("OpenCode would get CLAUDE.md");
    assert_eq!(sandbox.read("CLAUDE.md"), faulty);

    sandbox.write("opencode.json", listing("my notes.md"));
    sandbox.run(&["check", "--fix"]).exits(0);
    assert_eq!(sandbox.read("CLAUDE.md"), repaired);
    assert_eq!(sandbox.findings(&[]), [""; 0]);
}
