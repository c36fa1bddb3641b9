//! The other files that link to the one that is split, or name it.

use serde_json::{Value, json};

use super::{refused, split};
use crate::sandbox::Sandbox;

const ZONES: &str = ".claude/rules/zones.md";
const GUIDE: &str = "# Guide\n\n## Setup\n\nOne.\n\n## API\n\n### Setup\n\n### State {#st}\n\n<a id=\"Old\"></a>\n\n\
                     ### Größe नमस्ते\n\nTwo.\n\n## End\n\n### Setup\n\nSee [this](#setup-2).\n";

fn args(file: &str) -> [&str; 5] {
    [file, "--section", "API", "--paths", "src/**"]
}

fn project(file: &str, others: &[(&str, &str)]) -> Sandbox {
    Sandbox::new(&[&[(file, GUIDE), ("src/a.ts", "")], others].concat())
}

fn plan(sandbox: &Sandbox, file: &str) -> Value {
    sandbox.json(&[&["split"], &args(file)[..]].concat())
}

fn paths(places: &Value) -> Vec<&str> {
    places.as_array().unwrap().iter().map(|place| place["path"].as_str().unwrap()).collect()
}

#[test]
fn links_in_other_files_follow_their_heading() {
    let links = [
        ("[a](../CLAUDE.md#api \"T\")", "[a](../.claude/rules/api.md#api \"T\")"),
        ("[a](../CLAUDE.md#setup-1)", "[a](../.claude/rules/api.md#setup)"),
        ("[a](../CLAUDE.md#setup-2)", "[a](../CLAUDE.md#setup-1)"),
        ("[a](/CLAUDE.md?plain=1#st)", "[a](/.claude/rules/api.md?plain=1#st)"),
        ("[a]: ../CLAUDE.md#Old", "[a]: ../.claude/rules/api.md#Old"),
        ("[a](../CLAUDE.md#gr%C3%B6%C3%9Fe-नमस्ते)", "[a](../.claude/rules/api.md#gr%C3%B6%C3%9Fe-नमस्ते)"),
        ("[a](../CLAUDE.md#setup) [b](../CLAUDE.md) [c](CLAUDE.md#api) `[d](../CLAUDE.md#api)` [e](#api)", ""),
    ];
    let before: String = links.iter().map(|(old, _)| format!("{old}\r\n\r\n")).collect();
    let after: String =
        links.iter().map(|(old, new)| format!("{}\r\n\r\n", if new.is_empty() { old } else { new })).collect();
    let sandbox = project("CLAUDE.md", &[("docs/a.md", &before)]);
    let plan = plan(&sandbox, "CLAUDE.md");
    assert_eq!((&plan["links_updated"], &plan["importers"]), (&json!(["docs/a.md"]), &json!([])));
    split(&sandbox, &args("CLAUDE.md"));
    assert_eq!(sandbox.read("docs/a.md"), after);
    assert!(sandbox.read("CLAUDE.md").contains("[this](#setup-1)"));
}

#[test]
fn links_in_files_that_must_not_change_are_listed() {
    let link = "\n[a](/CLAUDE.md#api)\n";
    let sandbox = project("CLAUDE.md", &[(".gitignore", "mine.md"), ("mine.md", link), ("templates/a.md", link)]);
    sandbox.write("latin.md", [b"\xe9", link.as_bytes()].concat());
    let plan = plan(&sandbox, "CLAUDE.md");
    assert_eq!(paths(&plan["links_left"]), ["latin.md", "mine.md", "templates/a.md"]);
    assert_eq!(plan["links_updated"], json!([]));
    assert!(plan["notes"].to_string().contains("mine.md:2 (the file is personal)"));
}

#[test]
fn a_file_that_code_names_is_written_only_with_force() {
    let sandbox = project(ZONES, &[("load.go", "\nconst zones = \".claude/rules/zones.md\" // SECRET\n")]);
    assert_eq!(plan(&sandbox, ZONES)["named_by"], json!([{"path": "load.go", "line": 2}]));
    let shown = sandbox.run(&[&["split"], &args(ZONES)[..]].concat()).exits(0).says("load.go:2").says("--force");
    let refusal = refused(&sandbox, &args(ZONES)).says("load.go:2").says("--force");
    assert!(!shown.stdout.contains("SECRET") && !refusal.stderr.contains("SECRET"));
    assert_eq!(split(&sandbox, &[&args(ZONES)[..], &["--force"]].concat()).len(), 2);
}

#[test]
fn a_rule_is_named_by_its_path_or_its_unique_name() {
    let naming = [
        ("a.go", "filepath.Join(\n\t\".claude\", \"rules\",\n\t\"zones.md\")"),
        ("b.py", "RULES / 'zones.md'"),
        ("c.sh", "cat \"$TOP/.claude/rules/zones.md\""),
        ("d.json", r#"["a.md", ".claude\\rules\\zones.md"]"#),
        ("src/e.rs", "include_str!(\"../.claude/rules/zones.md\")"),
    ];
    let quiet = [
        (
            "f.go",
            "filepath.Join(\"docs\", \"zones.md\"), \"old-zones.md\", \"zones.mdx\", \"~/.claude/rules/zones.md\"",
        ),
        ("g.go", "// See .claude/rules/zones.md."),
        ("h.bin", "\0zones.md"),
        (".prettierignore", "zones.md"),
        ("lint.yml", "exclude:\n  - a.md\n  - zones.md\n"),
        ("package-lock.json", "\"zones.md\""),
        ("loadlint.toml", "start-folders = [\".\"]\n#zones.md\n"),
        ("templates/.claude/rules/zones.md", GUIDE),
    ];
    let plan = plan(&project(ZONES, &[&naming[..], &quiet[..]].concat()), ZONES);
    assert_eq!(paths(&plan["named_by"]), naming.map(|(path, _)| path));
    assert_eq!(paths(&plan["mentioned_by"]), ["g.go"]);
    assert_eq!(plan["copies"], json!(["templates/.claude/rules/zones.md"]));
}

#[test]
fn a_common_name_means_the_nearest_file() {
    let others = [
        ("pkg/CLAUDE.md", "Other."),
        ("pkg/a.sh", "cat CLAUDE.md"),
        ("pkg/b.sh", "cat ../CLAUDE.md"),
        ("src/c.go", "filepath.Join(tmp, \"CLAUDE.md\"); glob(\"**/CLAUDE.md\"); open(\"pkg/CLAUDE.md\")"),
        ("src/e.js", "log('Review CLAUDE.md first')"),
        ("src/f.js", "exec('grep Setup CLAUDE.md')"),
        ("src/d.ts", "read(join(repoRoot, 'CLAUDE.md'))"),
    ];
    let sandbox = project("CLAUDE.md", &others);
    assert_eq!(paths(&plan(&sandbox, "CLAUDE.md")["named_by"]), ["pkg/b.sh", "src/d.ts", "src/f.js"]);
}

#[cfg(unix)]
#[test]
fn links_to_the_file_lose_text_and_lead_to_its_headings() {
    let sandbox = project("CLAUDE.md", &[("README.md", "[a](GEMINI.md#api) [b](GEMINI.md#end)")]);
    sandbox.link("GEMINI.md", "CLAUDE.md");
    sandbox.link(".github/copilot-instructions.md", "../CLAUDE.md");
    std::fs::hard_link(sandbox.prepare("CLAUDE.md"), sandbox.prepare(".cursorrules")).unwrap();
    // The links put their clients in use, and a split may cost those text only when they are not checked.
    sandbox.write("loadlint.toml", "profiles = ['200k']");
    let plan = plan(&sandbox, "CLAUDE.md");
    assert_eq!(plan["aliases"], json!([".cursorrules", ".github/copilot-instructions.md", "GEMINI.md"]));
    assert!(plan["notes"].to_string().contains("GEMINI.md are links to this file, and lose the text"));
    assert!(plan["diff"].as_str().unwrap().contains("+[a](.claude/rules/api.md#api) [b](GEMINI.md#end)"));
}
