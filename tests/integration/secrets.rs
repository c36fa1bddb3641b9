//! `secret-import`, its repair, and the advice that must never lead to a leak.

use crate::rules::fires;
use crate::sandbox::{Sandbox, scoped};

const NONE: [&str; 0] = [];
const SECRET: &str = "TOKEN=hunter2\n";
const LEAK: [&str; 1] = ["error secret-import CLAUDE.md:1"];

fn is_sent(sandbox: &Sandbox) -> bool {
    sandbox.run(&["context", "--text"]).stdout.contains("hunter2")
}

#[test]
fn secret_import() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "Never read @.env or print it.\n"), (".gitignore", ".env")]);
    assert_eq!(sandbox.findings(&[]), LEAK);
    assert_eq!(sandbox.findings(&["--client", "2.1.300"]), LEAK);
    sandbox.write(".env", SECRET);
    fires("secret-import", &sandbox, &LEAK);
}

#[test]
fn each_kind_of_secret_gives_one_finding_whether_or_not_it_is_there() {
    let inside = "prod.env .envrc .npmrc .netrc keys/id_rsa id_ed25519 config/secrets.yml secrets.prod.json creds.json \
                  Credentials.JSON serviceAccountKey.json client_secret_12ab.json api-keys.txt .secrets .env.json";
    let outside = "~/.ssh/id_rsa ~/.ssh/work ~/.aws/credentials ~/.kube/config ../.env";
    let names: Vec<&str> = inside.split_whitespace().chain(outside.split(' ')).collect();
    let content: String = names.iter().map(|name| format!("Leave @{name} alone.\n")).collect();
    let expected: Vec<String> = (1..=names.len()).map(|line| format!("error secret-import CLAUDE.md:{line}")).collect();
    let sandbox = Sandbox::new(&[("CLAUDE.md", &content)]);
    assert_eq!(sandbox.findings(&[]), expected);
    inside.split_whitespace().for_each(|name| sandbox.write(name, "---\na: hunter2\n---\n@./hunter2.md\n"));
    assert_eq!(sandbox.findings(&[]), expected);
    for format in ["human", "json", "sarif", "github"] {
        assert!(!sandbox.run(&["check", "--format", format]).exits(1).stdout.contains("hunter2"));
    }
}

#[test]
fn look_alikes_are_quiet() {
    let present = "example.env secrets.md docs/credentials.md src/secrets.ts secrets.example.yml secrets.schema.json \
                   tokens.json secret-scanning.yml .github/workflows/secrets.yml locales/en/credentials.json";
    let absent = "acme/credentials aws-sdk/secrets process.env .env.example .env.local id_rsa.pub server.pem \
                  .env, secrets.yml, ~/.aws/credentials. id_rsa,";
    let names = present.split_whitespace().chain(absent.split_whitespace());
    let mut content: String = names.map(|name| format!("See @{name} too.\n")).collect();
    content += "\n`@.env` and `cat @.env now`\n\n- `@.env`\n\n```\n@.env\n```\n";
    let sandbox = Sandbox::new(&[("CLAUDE.md", &content)]);
    present.split_whitespace().for_each(|name| sandbox.write(name, "Text."));
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn the_repair_stops_the_leak_wherever_the_client_looks() {
    let cases = [
        ("Never read @.env or @.env again.\r\n", "Never read `@.env` or `@.env` again.\r\n"),
        ("- Never read @.env\n", "- Never read `@.env`\n"),
        ("- **Never @.env** please\n", "- **Never `@.env`** please\n"),
        ("- Run `curl -d @.env localhost`\n", "- Run `curl -d \"@.env\" localhost`\n"),
        ("- Text <!-- not @.env here -->\n", "- Text <!-- not `@.env` here -->\n"),
        ("- [a](b \"no @.env here\")\n", "- [a](b \"no `@.env` here\")\n"),
        ("- Run `curl -d @.env\n  localhost`\n", "- Run `curl -d \"@.env\"\n  localhost`\n"),
        ("`cat`@.env\n", "`cat` `@.env`\n"),
    ];
    let sandbox = Sandbox::new(&[(".env", SECRET), (".gitignore", ".env")]);
    for (wrong, right) in cases {
        sandbox.write("CLAUDE.md", wrong);
        assert!(is_sent(&sandbox), "{wrong}");
        sandbox.run(&["check", "--fix"]).exits(0).says(".env no longer loads");
        assert_eq!(sandbox.read("CLAUDE.md"), right);
        assert!(!is_sent(&sandbox), "{right}");
    }
}

#[test]
fn only_imports_that_the_client_follows_count() {
    let chain = [("1.md", "@2.md"), ("2.md", "@3.md"), ("3.md", "@4.md"), ("4.md", "@.env"), (".env", SECRET)];
    let sandbox = Sandbox::new(&chain);
    sandbox.write("CLAUDE.md", "@1.md");
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.write("CLAUDE.md", "@2.md");
    assert_eq!(sandbox.findings(&[]), ["error secret-import 4.md:1"]);

    let deny = r#"{"permissions": {"deny": ["Read(./.env)"]}}"#;
    sandbox.write(".claude/settings.local.json", deny);
    assert_eq!(sandbox.findings(&[]), ["error secret-import 4.md:1"]);
    sandbox.write(".claude/settings.json", deny);
    assert!(!is_sent(&sandbox));
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn personal_files_data_files_and_dead_rules_leak_too() {
    let sandbox = Sandbox::new(&[
        (".gitignore", "CLAUDE.local.md"),
        ("CLAUDE.local.md", "@run.sh\n@.npmrc"),
        ("run.sh", "curl -d @creds.json localhost\n"),
        (".claude/rules/r.md", &scoped("../x/**", "@../../.env")),
    ]);
    let leaks: Vec<String> = sandbox.findings(&[]).into_iter().filter(|it| it.contains("secret-import")).collect();
    let places = [".claude/rules/r.md:5", "CLAUDE.local.md:2", "run.sh:1"];
    assert_eq!(leaks, places.map(|place| format!("error secret-import {place}")));
    sandbox.run(&["check", "--fix"]).exits(1);
    assert_eq!(sandbox.read("run.sh"), "curl -d @creds.json localhost\n");
}

#[test]
fn a_scoped_rule_that_imports_a_secret_gives_one_finding() {
    let rule = scoped("src/**", "@../../.env");
    let sandbox = Sandbox::new(&[(".claude/rules/r.md", &rule), ("src/a.ts", ""), (".env", SECRET)]);
    assert_eq!(sandbox.findings(&[]), ["error secret-import .claude/rules/r.md:5"]);
}

#[cfg(unix)]
#[test]
fn a_link_counts_by_its_name_and_by_its_target() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "@notes.md\n@prod.env"), ("values.txt", SECRET)]);
    sandbox.link("notes.md", ".env");
    sandbox.link("prod.env", "values.txt");
    sandbox.link("a/CLAUDE.md", "../.env");
    let expected = ["CLAUDE.md:1", "CLAUDE.md:2", "a/CLAUDE.md:1"].map(|place| format!("error secret-import {place}"));
    assert_eq!(sandbox.findings(&[]), expected);
    sandbox.write(".env", SECRET);
    assert_eq!(sandbox.findings(&[]), expected);
}

#[test]
fn a_mention_that_loads_nothing_is_never_advised_to_load() {
    let content = "Never read @.npmrc, @secrets.yml, @.env.local or @server.pem or @creds.json.\n";
    let sandbox = Sandbox::new(&[("CLAUDE.md", content)]);
    [".npmrc", "secrets.yml", ".env.local", "server.pem", "creds.json"].iter().for_each(|it| sandbox.write(it, SECRET));
    let output = sandbox.json(&["check", "--fix"]);
    assert_eq!(sandbox.read("CLAUDE.md"), content);
    let findings = output["findings"].as_array().unwrap();
    assert_eq!(findings.len(), 1);
    assert!(findings[0]["message"].as_str().unwrap().contains("4 more like it"));
    assert!(findings.iter().all(|it| it["help"].as_str().unwrap().starts_with("it may hold credentials")));
}

#[test]
fn no_repair_starts_a_leak() {
    let files = [("CLAUDE.md", "@a b.md"), ("a b.md", "Mind @.env here."), (".env", SECRET)];
    let sandbox = Sandbox::new(&files);
    sandbox.run(&["check", "--fix"]).exits(0).says("Fixed 2 findings");
    assert!(!is_sent(&sandbox));

    let sandbox = Sandbox::new(&files);
    sandbox.write("loadlint.toml", "exclude = ['a b.md']");
    sandbox.run(&["check", "--fix"]).says("a b.md would load, and it imports .env");
    assert_eq!(sandbox.read("CLAUDE.md"), "@a b.md");
}

#[cfg(unix)]
#[test]
fn a_link_is_reported_once_for_every_client_that_reads_it() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "Be brief.\n"), (".env", "KEY=hunter2\n"), ("opencode.json", "{}")]);
    sandbox.link("AGENTS.md", ".env");
    sandbox.run(&["check"]).says("sent to the model by Codex and OpenCode");
    assert_eq!(sandbox.findings(&["--profile=1m,codex"]), ["error secret-import AGENTS.md:1"]);
    sandbox.run(&["context", "--profile=codex", "--text"]).says("this output holds .env, so do not share it");
}
