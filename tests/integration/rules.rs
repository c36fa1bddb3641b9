//! Each rule: a case that fires, with a snapshot of what the user reads, and look-alikes that stay quiet.

use crate::sandbox::{Sandbox, prose, scoped, text};

const NONE: [&str; 0] = [];

/// Checks that the findings are exactly `expected`, and snapshots the human output under the rule's name.
#[track_caller]
pub fn fires(rule: &str, sandbox: &Sandbox, expected: &[&str]) {
    assert_eq!(sandbox.findings(&[]), expected);
    let is_error = expected.iter().any(|finding| finding.starts_with("error"));
    insta::assert_snapshot!(rule, sandbox.run(&["check", "--verbose"]).exits(is_error.into()).stdout);
}

fn findings(files: &[(&str, &str)]) -> Vec<String> {
    Sandbox::new(files).findings(&[])
}

#[test]
fn prefix_only() {
    let rule = scoped("src/**", &format!("<!-- not counted -->\n\n{}", prose(160_000)));
    let sandbox = Sandbox::new(&[(".claude/rules/api.md", &rule), ("src/a.ts", "")]);
    fires(
        "prefix-only",
        &sandbox,
        &["error prefix-only .claude/rules/api.md:840", "warning paginated-read .claude/rules/api.md:1"],
    );
    assert_eq!(sandbox.json(&["check"])["findings"][0]["profiles"], serde_json::json!(["200k", "1m"]));

    // The line is the one on disk: the text received ends with the line before it.
    let received = sandbox.json(&["context", "--profile", "200k", "--touch", "src/a.ts"]);
    assert_eq!(text(&received["files"][0]["text"]).lines().last(), rule.lines().nth(838));
    assert_eq!(sandbox.findings(&["--profile", "1m-4.6"]), ["warning paginated-read .claude/rules/api.md:1"]);
    assert_eq!(sandbox.findings(&["--client", "2.1.308"]), ["warning paginated-read .claude/rules/api.md:1"]);
}

#[test]
fn prefix_only_counts_what_loads_not_what_is_on_disk() {
    let commented = format!("<!--\n{}-->\n{}", prose(30_000), prose(30_000));
    assert_eq!(findings(&[("a/CLAUDE.md", &commented), ("b/CLAUDE.md", &"中".repeat(30_000))]), NONE);
    assert_eq!(findings(&[("a/CLAUDE.md", &"😀\n".repeat(13_334))]), ["error prefix-only a/CLAUDE.md:13334"]);
    let imported = findings(&[("CLAUDE.md", "@a/CLAUDE.md"), ("a/CLAUDE.md", &prose(50_000))]);
    assert_eq!(imported, ["error oversized-launch a/CLAUDE.md:1"]);
}

#[test]
fn preview_only() {
    let sandbox = Sandbox::new(&[
        ("loadlint.toml", "profiles = ['1m']\nrules.paginated-read = 'off'"),
        ("a/AGENTS.md", &"x".repeat(100_001)),
    ]);
    assert_eq!(sandbox.findings(&[]), ["error preview-only a/AGENTS.md:1"]);
    sandbox.write("a/AGENTS.md", prose(60_000));
    assert_eq!(sandbox.findings(&[]), NONE);

    let hook = |event: &str, command: &str| {
        serde_json::json!({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}}).to_string()
    };
    let sandbox = Sandbox::new(&[("style.md", &prose(12_000)), ("short.md", &format!("{}\n\n", "中".repeat(10_000)))]);
    sandbox.write(".claude/settings.json", hook("SessionStart", "cat \"$CLAUDE_PROJECT_DIR\"/style.md"));
    fires("preview-only", &sandbox, &["error preview-only style.md:44"]);
    for (event, command) in
        [("SessionStart", "cat short.md"), ("Stop", "cat style.md"), ("SessionStart", "cat style.md | head; touch ran")]
    {
        sandbox.write(".claude/settings.json", hook(event, command));
        assert_eq!(sandbox.findings(&[]), NONE, "{command}");
    }
    assert!(!sandbox.root.join("ran").exists());
}

#[test]
fn skipped_file() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "@data.txt"), ("data.txt", &"a".repeat(4 * 1024 * 1024 + 1))]);
    fires("skipped-file", &sandbox, &["error skipped-file data.txt:1"]);
    sandbox.write("CLAUDE.md", "See `data.txt`.");
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn oversized_launch() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", &prose(50_000))]);
    fires("oversized-launch", &sandbox, &["error oversized-launch CLAUDE.md:1"]);
    assert_eq!(sandbox.findings(&["--model", "opus"]), NONE);
    assert_eq!(findings(&[("CLAUDE.md", &"a".repeat(40_000))]), NONE);
}

#[test]
fn broken_import() {
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", "# Setup\n\nSee @docs/setup.md.\n\n@private/me.md\n"),
        (".gitignore", "private/"),
    ]);
    fires("broken-import", &sandbox, &["error broken-import CLAUDE.md:3", "note broken-import CLAUDE.md:5"]);
    for path in
        ["./notes", "package.json", "src/gone.ts", "README.md，and", "src/设计.md", "src/Überblick.md", "src/*.md"]
    {
        let found = findings(&[("CLAUDE.md", &format!("See @{path} here")), ("src/a.ts", "")]);
        assert_eq!(found, ["error broken-import CLAUDE.md:1"], "{path}");
    }
}

#[test]
fn mentions_are_not_imports() {
    let mentions = "Use @types/node, @pytest.mark.slow and @app.route. Ask @sam or sam@example.org, or @example.org.\n\
                    Import from @/components/ui or @/lib/utils.ts, @vue/runtime.js, @tsconfig/node20/tsconfig.json, @app/core.\n\
                    `@docs/gone.md`, \\@docs/gone.md, @path/to/file.md, @{name}.md, @response.json, @docs and @v1.2.\n\n\
                    Run curl -d @payload.json, name it @filename.md or @docs/YYYY-MM-DD.md, use the alias @lib/ here.\n\n\
                    - @solana/web3.js\n- in a list: `run @docs/gone.md now`\n\n```\n@docs/gone.md\n```\n\n<!-- @docs/gone.md -->\n\n@tool.py\n";
    let files = [
        ("CLAUDE.md", mentions),
        ("types/a.ts", ""),
        ("app/core/a.ts", ""),
        ("docs/a.md", ""),
        ("lib/a.ts", ""),
        ("tool.py", "x = 1 # @gone.md"),
    ];
    assert_eq!(findings(&files), NONE);
}

#[test]
fn inert_import() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "详见 @docs/api.md。\n"), ("docs/api.md", "api")]);
    fires("inert-import", &sandbox, &["error inert-import CLAUDE.md:1"]);

    let files = ["a.md", "c.json", "README", "my notes.md", "规则.md", "page.mdx", "docs/guide.md"];
    files.iter().for_each(|path| sandbox.write(path, "text"));
    let causes = [
        ("See @c.json.", "takes the `.` for part of the path"),
        ("See @README, then", "takes the `,`"),
        ("See @a.md:12", "takes the `:`"),
        ("See @my notes.md now", "ends at the first space"),
        ("See @\"my notes.md\"", "quotes"),
        ("See \"@a.md\"", "quotes"),
        ("见@a.md", "only after white space"),
        ("<important>\n@a.md\n</important>", "HTML block"),
        ("@规则.md", "must start with an ASCII letter"),
        ("@page.mdx", "does not load `.mdx`"),
        ("See @docs/ too", "it is a folder"),
        ("@Docs/Guide.md", "letter case"),
        ("@docs\\guide.md", "backslash"),
        ("@/docs/guide.md", "written from the root"),
    ];
    for (content, cause) in causes {
        sandbox.write("CLAUDE.md", content);
        sandbox.run(&[]).exits(1).says("error[inert-import]").says(cause).says("1 error in");
    }
    sandbox.write(
        "CLAUDE.md",
        "See @a.md. (And @my\\ notes.md), **@./规则.md**, @docs/guide.md#part. Edit @CLAUDE.md，too",
    );
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn words_before_a_path_are_no_part_of_its_name() {
    let rule = "Ask @sam, see @../../docs/b.md. Or @sam at [this](../../docs/b.md) or @sam in x/../../../docs/b.md";
    assert_eq!(
        findings(&[("pkg/.claude/rules/e.md", rule), ("pkg/docs/b.md", "b"), ("docs/b.md", "b"), ("samples.txt", "")]),
        NONE
    );
}

#[test]
fn inert_import_depends_on_the_client_and_on_other_routes() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "@a.md, @b.md, @c.md"), ("a.md", "a"), ("b.md", "b"), ("c.md", "c")]);
    assert_eq!(sandbox.findings(&[]), NONE);
    assert_eq!(sandbox.findings(&["--client", "2.1.337"]), ["error inert-import CLAUDE.md:1"; 2]);
    sandbox.write(".claude/rules/r.md", "@a.md");
    assert_eq!(sandbox.findings(&[]), ["note inert-import .claude/rules/r.md:1"]);

    let chain = [
        ("CLAUDE.md", "@1.md"),
        ("1.md", "@2.md"),
        ("2.md", "@3.md"),
        ("3.md", "@4.md"),
        ("4.md", "@5.md"),
        ("5.md", "five"),
    ];
    assert_eq!(findings(&chain), ["error inert-import 4.md:1"]);
    assert_eq!(findings(&[&chain[1..], &[("CLAUDE.md", "@2.md")]].concat()), NONE);
}

#[test]
fn garbled_text() {
    let sandbox = Sandbox::new(&[("c/CLAUDE.md", "\u{feff}héllo \u{fffd} 中文\r\n")]);
    let utf16: Vec<u8> = "# Rules\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write("CLAUDE.md", [&[0xFF, 0xFE], &utf16[..]].concat());
    sandbox.write("a/CLAUDE.md", b"# Rules\nCaf\xE9 only.\n");
    sandbox.write("b/CLAUDE.md", utf16);
    sandbox.write("d/CLAUDE.md", b"<!-- \xA9 us -->\nRules\n");
    let expected =
        ["error garbled-text CLAUDE.md:1", "error garbled-text a/CLAUDE.md:2", "error garbled-text b/CLAUDE.md:1"];
    fires("garbled-text", &sandbox, &expected);
}

#[test]
fn paginated_read() {
    let config = "profiles = ['big']\ncustom-profiles.big.cap = 900000";
    let bytes = |count: usize| format!("<!--\n{}-->x", "123456789\n".repeat(count / 10));
    let sandbox =
        Sandbox::new(&[("loadlint.toml", config), ("a/CLAUDE.md", &bytes(270_000)), ("b/CLAUDE.md", &prose(120_000))]);
    sandbox.write("c/CLAUDE.md", format!("# One line\n{}", "word ".repeat(21_000)));
    sandbox.write("d/CLAUDE.md", prose(70_000));
    let expected =
        ["a/CLAUDE.md:1", "b/CLAUDE.md:1", "c/CLAUDE.md:2"].map(|place| format!("warning paginated-read {place}"));
    fires("paginated-read", &sandbox, &expected.each_ref().map(String::as_str));
}

#[test]
fn launch_total() {
    let sandbox = Sandbox::new(&[]);
    (0..4).for_each(|rule| sandbox.write(format!(".claude/rules/{rule}.md"), rule.to_string().repeat(30_000)));
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.write("CLAUDE.md", "a");
    fires("launch-total", &sandbox, &["warning launch-total .claude/rules/0.md:1"]);
    // The client leaves a file that is itself over the cap out of the total.
    sandbox.write("CLAUDE.md", "a".repeat(41_000));
    assert_eq!(sandbox.findings(&["--profile", "200k"]), ["error oversized-launch CLAUDE.md:1"]);
}

#[test]
fn near_cap() {
    let sandbox = Sandbox::new(&[
        ("a/CLAUDE.md", &"a".repeat(38_500)),
        ("b/CLAUDE.md", &"a".repeat(36_000)),
        ("CLAUDE.md", &"a".repeat(39_000)),
    ]);
    fires("near-cap", &sandbox, &["warning near-cap a/CLAUDE.md:1"]);
    sandbox.run(&["--strict"]).exits(1);
}

#[test]
fn unloaded_file() {
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", "Rules for Claude."),
        (".claude/rules/a.mdc", "a"),
        (".claude/rules/deep/b.mdc", "b"),
        (".claude/CLAUDE.local.md", "mine"),
        ("AGENTS.md", "Rules for agents."),
        ("api/AGENTS.md", "More."),
        ("web/claude.md", "web"),
    ]);
    let expected = [".claude/CLAUDE.local.md", ".claude/rules/a.mdc", "api/AGENTS.md", "web/claude.md"]
        .map(|path| format!("warning unloaded-file {path}:1"));
    let expected: Vec<&str> = expected.iter().map(String::as_str).chain(["note unloaded-file AGENTS.md:1"]).collect();
    fires("unloaded-file", &sandbox, &expected);

    assert_eq!(findings(&[("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "a")]), ["warning unloaded-file CLAUDE.md:1"]);
    let personal = [("AGENTS.md", "The team's rules."), ("CLAUDE.local.md", "Mine.")];
    assert_eq!(findings(&personal), ["warning unloaded-file CLAUDE.local.md:1"]);
    assert_eq!(findings(&[personal[0], ("CLAUDE.local.md", "Mine. @AGENTS.md")]), NONE);
    assert_eq!(findings(&[personal[0], ("AGENTS.override.md", "")]), ["warning unloaded-file AGENTS.md:1"]);
    assert_eq!(findings(&[personal[0], ("AGENTS.override.md", "Other rules.")]), NONE);
    let denial = (".claude/settings.json", r#"{"permissions": {"deny": ["Read(.claude/**)", "Read(.env)"]}}"#);
    assert_eq!(
        findings(&[denial, (".claude/rules/a.md", "a"), (".claude/rules/b.md", "b")]),
        ["warning unloaded-file .claude/rules/a.md:1"]
    );
    assert_eq!(findings(&[(".claude/rules/A.MD", "a")]), ["warning unloaded-file .claude/rules/A.MD:1"]);
}

#[test]
fn unloaded_file_look_alikes() {
    assert_eq!(findings(&[("CLAUDE.md", "@AGENTS.md"), ("AGENTS.md", "a")]), NONE);
    assert_eq!(findings(&[("CLAUDE.md", "rules"), ("AGENTS.md", "Read CLAUDE.md.")]), NONE);
    assert_eq!(
        findings(&[
            ("CLAUDE.md", &format!("# Claude\n{}", prose(900))),
            ("AGENTS.md", &format!("# Agents\n{}", prose(900)))
        ]),
        NONE
    );
    let pages = [
        ("CLAUDE.md", "r"),
        ("docs/claude.md", "p"),
        ("src/agents.md", "p"),
        (".claude/rules/a.png", ""),
        ("tests/fixtures/one/AGENTS.md", "x"),
    ];
    assert_eq!(findings(&pages), NONE);
    assert_eq!(
        findings(&[
            (".claude/settings.json", r#"{"claudeMdExcludes": ["**/a/CLAUDE.md"]}"#),
            ("a/CLAUDE.md", &prose(50_000))
        ]),
        NONE
    );
}

#[cfg(unix)]
#[test]
fn unloaded_links() {
    let sandbox = Sandbox::new(&[("../shared.md", "shared"), ("AGENTS.md", "a")]);
    sandbox.link("CLAUDE.md", "AGENTS.md");
    sandbox.link("a/CLAUDE.md", "../../shared.md");
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.link(".claude/rules/gone.md", "nowhere.md");
    sandbox.link(".claude/rules/outside.md", "../../../shared.md");
    assert_eq!(
        sandbox.findings(&[]),
        ["warning unloaded-file .claude/rules/gone.md:1", "warning unloaded-file .claude/rules/outside.md:1"]
    );
}

#[test]
fn swallowed_text() {
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", "---\nNever push to main.\n---\nBe brief.\n"),
        ("a/CLAUDE.md", "---\ndescription: before --- after\nowner: us\n---\nText\n"),
        ("b/CLAUDE.md", "---\ntitle: Fine\ntags:\n  - a\n---\nText\n\n---\n\nMore\n"),
        ("c/CLAUDE.md", "---\n# paths: later\n---\nText\n"),
        ("d/CLAUDE.md", "---\n---\nText\n"),
    ]);
    fires("swallowed-text", &sandbox, &["warning swallowed-text CLAUDE.md:2", "warning swallowed-text a/CLAUDE.md:2"]);
}

#[test]
fn scope_ignored() {
    let rule = |content: &str| Sandbox::new(&[(".claude/rules/r.md", content), ("src/a.ts", "")]);
    fires(
        "scope-ignored",
        &rule("---\nglobs: \"src/**\"\n---\nText\n"),
        &["warning scope-ignored .claude/rules/r.md:2"],
    );
    let causes = [
        ("---\napplyTo: \"**/*.ts\"\n---\nText", "not `applyTo`"),
        ("---\npaths:src/**\n---\nText", "space after the colon"),
        ("---\nPaths: src/**\n---\nText", "not `Paths`"),
        ("---\npaths:\n  - src/**\n  - !**/*.test.ts\n---\nText", "needs quotes"),
        ("---\npaths:\n  - **/*.ts\n---\nText", "needs quotes"),
        ("---\npaths: \"a/**\", \"src/**\"\n---\nText", "not valid YAML"),
        ("\n---\npaths: src/**\n---\nText", "opens line 1"),
        ("<!-- ours -->\n---\npaths: src/**\n---\nText", "opens line 1"),
        ("---\npaths: src/**\nText", "never closed"),
        ("---\npaths:\n  a: src/**\n---\nText", "neither a string nor a list"),
    ];
    for (content, cause) in causes {
        rule(content).run(&[]).says("warning[scope-ignored]").says(cause).says("1 warning in");
    }
    let imported = rule(&scoped("src/**", "Text"));
    imported.write("CLAUDE.md", "@.claude/rules/r.md");
    imported.run(&[]).says("CLAUDE.md imports it");

    let quiet = [
        "globs: \"**/*\"",
        "globs: src/**\nalwaysApply: true",
        "globs: src/**\npaths: src/**",
        "paths: []",
        "globs:",
        "paths: **/*.ts",
    ];
    for yaml in quiet {
        assert_eq!(rule(&format!("---\n{yaml}\n---\nText")).findings(&[]), NONE, "{yaml}");
    }
    assert_eq!(rule("# Rules\n\nFor example:\n\n```\n---\npaths: src/**\n---\n```\n").findings(&[]), NONE);
}

#[test]
fn scope_leak() {
    let sandbox = Sandbox::new(&[
        (".claude/rules/api.md", &scoped("api/**", "@../../guide.md\n")),
        ("guide.md", "Guide"),
        ("api/a.ts", ""),
    ]);
    fires("scope-leak", &sandbox, &["warning scope-leak .claude/rules/api.md:5"]);
    sandbox.write("guide.md", scoped("api/**", "Guide"));
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.write("guide.md", "Guide");
    sandbox.write("CLAUDE.md", "@guide.md");
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn dead_scope() {
    let files = [
        ("src/a.ts", ""),
        ("src/gen/b.ts", ""),
        ("app/[id]/page.ts", ""),
        ("文档/说明.md", ""),
        (".gitignore", "dist/\n.env*"),
    ];
    let sandbox = Sandbox::new(&files);
    sandbox.write(".claude/rules/a.md", scoped("./src/**", "Text"));
    sandbox.write(".claude/rules/b.md", scoped("lib/**", "Text"));
    fires(
        "dead-scope",
        &sandbox,
        &["warning dead-scope .claude/rules/a.md:3", "warning dead-scope .claude/rules/b.md:2"],
    );

    let sandbox = Sandbox::new(&files);
    let with = |paths: &str| {
        sandbox.write(".claude/rules/a.md", format!("---\npaths: {paths}\n---\nText"));
        sandbox.run(&[])
    };
    let causes = [
        ("['src/**', '../x/**']", "only files under"),
        ("'src\\*.ts'", "backslash"),
        ("'**/*.+(ts|js)'", "extglobs"),
        ("'app/[id]/**'", "one character"),
        ("['src/**', '!src/gen/**']", "stay in the scope"),
        ("\n  - src/**/*.ts\n  - !src/gen/*.ts", "YAML drops it"),
        ("[**/*.ts]", "whole list as one pattern"),
        ("lib/** src/**", "white space does not separate"),
        ("/home/me/project/src/**", "not absolute paths"),
    ];
    for (paths, cause) in causes {
        with(paths).says(cause).says("1 warning in");
    }
    for paths in [
        "['lib/**', 'SRC/**']",
        "'*.{js,ts}'",
        "['src/**/*.ts', '!src/gen/**/*.ts']",
        "'app/\\[id\\]/**'",
        "'文档/??.md'",
        "dist/**",
        "'.env*'",
    ] {
        with(paths).says("No findings");
    }
    // Patterns count from the folder that holds the rule's `.claude`.
    sandbox.write("src/.claude/rules/in.md", scoped("/gen/*.ts", "Text"));
    sandbox.write("src/.claude/rules/out.md", scoped("src/gen/*.ts", "Text"));
    assert_eq!(sandbox.findings(&[]), ["warning dead-scope src/.claude/rules/out.md:2"]);
}

#[test]
fn dead_exclude() {
    let sandbox = Sandbox::new(&[
        (
            ".claude/settings.json",
            "{\n  \"claudeMdExcludes\": [\n    \"vendor/CLAUDE.md\",\n    \"**/vendor\",\n    \"**/later/**\"\n  ]\n}",
        ),
        (".claude/settings.local.json", "{\n  \"env\": {\"TOKEN\": \"hunter2\",}\n}"),
        ("vendor/CLAUDE.md", "theirs"),
    ]);
    let expected = ["settings.json:3", "settings.json:4", "settings.local.json:2"]
        .map(|place| format!("warning dead-exclude .claude/{place}"));
    fires("dead-exclude", &sandbox, &expected.each_ref().map(String::as_str));
    assert!(!sandbox.run(&[]).stdout.contains("hunter2"));
    Sandbox::new(&[(".claude/settings.json", r#"{"claudeMdExcludes": "**/a.md"}"#)])
        .run(&[])
        .says("is not a list of strings");
    assert_eq!(
        findings(&[(
            ".claude/settings.json",
            "\u{feff}{\"claudeMdExcludes\": [\"**/a/CLAUDE.md\", \"/srv/CLAUDE.md\"], \"new\": 1}"
        )]),
        NONE
    );
}

#[test]
fn external_import() {
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", "@~/.claude/mine.md\n\n@docs/a.md\n\n@web/b.md\n"),
        ("docs/a.md", "a"),
        ("web/b.md", "b"),
    ]);
    assert_eq!(sandbox.findings(&[]), ["note external-import CLAUDE.md:1"]);
    sandbox.run(&["--strict"]).exits(0);
    sandbox.write("loadlint.toml", "start-folders = ['web']");
    fires("external-import", &sandbox, &["warning external-import CLAUDE.md:3", "note external-import CLAUDE.md:1"]);
}

#[test]
fn import_cycle() {
    let sandbox =
        Sandbox::new(&[("CLAUDE.md", "@a.md"), ("a.md", "@b.md"), ("b.md", "@a.md"), ("sub/CLAUDE.md", "@../b.md")]);
    fires("import-cycle", &sandbox, &["note import-cycle b.md:1"]);
    assert_eq!(findings(&[("CLAUDE.md", "@a.md @b.md"), ("a.md", "@c.md"), ("b.md", "@c.md"), ("c.md", "c")]), NONE);
}

#[test]
fn unused_suppression() {
    let content = "<!-- loadlint-ignore near-cap, prefix-onyl -->\n<!-- loadlint-ignore-next-line broken-import -- generated -->\n\n@gone.md\n\n@lost.md\n";
    let sandbox = Sandbox::new(&[("CLAUDE.md", content)]);
    let unused = "warning unused-suppression CLAUDE.md:1";
    fires("unused-suppression", &sandbox, &["error broken-import CLAUDE.md:6", unused, unused]);

    let big = format!(
        "<!-- loadlint-ignore prefix-only -->\n{}\n```\n<!-- loadlint-ignore near-cap -->\n```\n",
        prose(50_000)
    );
    let sandbox = Sandbox::new(&[("a/CLAUDE.md", &big)]);
    assert_eq!(sandbox.findings(&[]), NONE);
    assert_eq!(sandbox.findings(&["--profile", "1m"]), NONE);
}
