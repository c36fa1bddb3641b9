//! Where the parts go for each kind of file, and the cases that must be refused.

use super::{ROOM, RULE, assert_arrives, loaded, refused, split};
use crate::sandbox::{Sandbox, prose, scoped, text};

const NONE: [&str; 0] = [];

#[test]
fn a_scoped_rule_becomes_siblings_with_its_scope() {
    let body = prose(100_000);
    let sandbox = Sandbox::new(&[(RULE, &scoped("src/**", &body)), ("src/a.ts", ""), ("b.ts", "")]);
    sandbox.commit_all();
    let parts = split(&sandbox, &[RULE]);
    assert_eq!(parts.len(), 3);
    assert!(parts[1].starts_with(".claude/rules/big-section-"), "{parts:?}");
    assert_arrives(&sandbox, ".", &["src/a.ts"], "demand", &body);
    assert!(loaded(&sandbox, ".", &["b.ts"]).is_empty());
    sandbox.git(&["add", "--all"]);
    assert_eq!(sandbox.findings(&["--staged"]), NONE);
    sandbox.run(&["split", RULE]).exits(0).says("already fits");
}

#[test]
fn a_plan_writes_nothing_and_its_diff_is_what_write_does() {
    let files = [("a b/CLAUDE.md", "See @big.md."), ("a b/big.md", &prose(80_000))];
    let (patched, written) = (Sandbox::new(&files), Sandbox::new(&files));
    patched.commit_all();
    patched.run(&["split", "a b/big.md"]).exits(0).says("+++ b/a b/big-section-").says("Nothing was written");
    let plan = patched.json(&["split", "a b/big.md"]);
    assert_eq!((text(&plan["status"]), text(&plan["importers"][0])), ("planned", "a b/CLAUDE.md"));
    assert!(plan["parts"].as_array().unwrap().iter().all(|part| part["chars"].as_u64().unwrap() <= ROOM));
    assert_eq!(patched.git(&["status", "--porcelain"]), "");
    patched.write("../plan.diff", text(&plan["diff"]));
    patched.git(&["apply", "../plan.diff"]);
    for path in split(&written, &["a b/big.md"]).iter().map(String::as_str).chain(["a b/CLAUDE.md"]) {
        assert_eq!(patched.read(path), written.read(path));
    }
}

#[test]
fn a_nested_claude_md_loads_whole_from_above_and_below() {
    let body = prose(90_000);
    let sandbox = Sandbox::new(&[("pkg/CLAUDE.md", &body), ("pkg/deep/a.ts", ""), ("b.ts", "")]);
    let parts = split(&sandbox, &["pkg/CLAUDE.md"]);
    assert!(parts[1..].iter().all(|part| part.starts_with("pkg/.claude/rules/section-")), "{parts:?}");
    assert!(body.starts_with(&sandbox.read("pkg/CLAUDE.md")));
    assert_arrives(&sandbox, ".", &["pkg/deep/a.ts"], "demand", &body);
    assert_arrives(&sandbox, "pkg/deep", &[], "launch", &body);
    assert!(loaded(&sandbox, ".", &["b.ts"]).is_empty());
}

#[test]
fn a_file_at_the_fourth_hop_is_imported_in_parts() {
    let body = prose(90_000);
    let sandbox = Sandbox::new(&[
        ("pkg/CLAUDE.md", "@1.md"),
        ("pkg/1.md", "@2.md"),
        ("pkg/2.md", "@3.md"),
        ("pkg/3.md", "Read:\r\n\r\n- @big.md\r\n- the rest\r\n"),
        ("pkg/big.md", &body),
        ("other/CLAUDE.md", "See @../pkg/big.md, always."),
        ("pkg/a.ts", ""),
        ("other/a.ts", ""),
    ]);
    let parts = split(&sandbox, &["pkg/big.md"]);
    let [second, third] = [1, 2].map(|index| parts[index].trim_start_matches("pkg/"));
    assert_eq!(
        sandbox.read("pkg/3.md"),
        format!("Read:\r\n\r\n- @big.md\r\n- @{second}\r\n- @{third}\r\n- the rest\r\n")
    );
    assert_eq!(
        sandbox.read("other/CLAUDE.md"),
        format!("See @../pkg/big.md @../pkg/{second} @../pkg/{third}, always.")
    );
    assert_arrives(&sandbox, ".", &["pkg/a.ts"], "demand", &body);
    assert_arrives(&sandbox, ".", &["other/a.ts"], "demand", &body);
}

#[test]
fn whatever_imported_a_rule_imports_all_its_parts() {
    let body = prose(60_000);
    let rule = scoped("src/**", &body);
    let importer = "@../.claude/rules/big.md\n";
    let sandbox = Sandbox::new(&[(RULE, &rule), ("lib/CLAUDE.md", importer), ("src/a.ts", ""), ("lib/a.ts", "")]);
    split(&sandbox, &[RULE]);
    assert_arrives(&sandbox, ".", &["lib/a.ts"], "demand", &body);
    assert_arrives(&sandbox, ".", &["src/a.ts"], "demand", &body);
}

#[test]
fn a_previewed_agents_md_loads_whole_and_codex_keeps_what_it_had() {
    let body = prose(250_000);
    let sandbox = Sandbox::new(&[("pkg/AGENTS.md", &body), ("pkg/deep/a.ts", "")]);
    sandbox.run(&["split", "pkg/AGENTS.md", "--write"]).exits(0).says("This does nothing for Codex");
    assert_arrives(&sandbox, ".", &["pkg/deep/a.ts"], "demand", &body);
    assert_arrives(&sandbox, "pkg/deep", &[], "launch", &body);
    assert!(sandbox.read("pkg/AGENTS.md").starts_with(&body[..32_768]));
}

#[test]
fn codex_is_offered_no_split() {
    for path in ["AGENTS.md", "pkg/AGENTS.md"] {
        refused(&Sandbox::new(&[(path, &prose(50_000))]), &[path]).says("does nothing for Codex");
    }
    let sandbox = Sandbox::new(&[("pkg/AGENTS.md", &prose(150_000)), (".codex/config.toml", "")]);
    refused(&sandbox, &["pkg/AGENTS.md"]).says("Codex cuts it too").says("--profile 200k");
    sandbox.run(&["split", "pkg/AGENTS.md", "--profile", "codex"]).exits(2).says("does nothing for Codex");
    split(&sandbox, &["pkg/AGENTS.md", "--profile", "200k"]);
}

#[test]
fn text_that_codex_receives_is_not_moved_away() {
    let sandbox = Sandbox::new(&[
        ("pkg/CLAUDE.md", "@AGENTS.md"),
        ("pkg/AGENTS.md", &prose(60_000)),
        (".codex/config.toml", "project_doc_max_bytes = 100000"),
    ]);
    refused(&sandbox, &["pkg/AGENTS.md"]).says("Codex").says("would lose text");
}

#[test]
fn a_launch_file_is_told_that_a_split_saves_nothing() {
    let body = prose(60_000);
    let sandbox = Sandbox::new(&[("CLAUDE.md", &body), ("pkg/a.ts", "")]);
    let run = sandbox.run(&["split", "CLAUDE.md", "--write"]).exits(0);
    run.says("saves no context").says("loadlint split CLAUDE.md --section HEADING --paths GLOB");
    assert_arrives(&sandbox, "pkg", &[], "launch", &body);
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn the_cap_is_that_of_the_checked_profiles() {
    let sandbox = Sandbox::new(&[(RULE, &scoped("*.ts", &prose(100_000))), ("a.ts", "")]);
    assert_eq!(sandbox.json(&["split", RULE, "--profile", "1m"])["status"], "fits");
    sandbox.write(RULE, scoped("*.ts", &prose(38_000)));
    assert_eq!(split(&sandbox, &[RULE]).len(), 2);
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn a_file_that_the_client_skips_is_split_with_its_imports() {
    let body = format!("{}\n@notes.md\n", prose(4_300_000));
    let sandbox = Sandbox::new(&[("pkg/CLAUDE.md", &body), ("pkg/notes.md", "A note."), ("pkg/a.ts", "")]);
    split(&sandbox, &["pkg/CLAUDE.md"]);
    assert_arrives(&sandbox, ".", &["pkg/a.ts"], "demand", &body.replace("@notes.md", "A note."));
}

#[test]
fn parts_take_no_name_that_is_in_use_or_hidden() {
    let body = format!("# One\n\n{0}\n# Two\n\n{0}\n# Secrets\n\n{0}", prose(30_000));
    let sandbox = Sandbox::new(&[
        (RULE, &scoped("*.ts", &body)),
        (".claude/rules/BIG-two.md", "Mine."),
        (".gitignore", "*secret*\n"),
        ("a.ts", ""),
    ]);
    assert_eq!(split(&sandbox, &[RULE]), [RULE, ".claude/rules/big-two-2.md", ".claude/rules/big-2.md"]);
    assert_eq!(sandbox.read(".claude/rules/BIG-two.md"), "Mine.");
}

#[test]
fn parts_never_go_where_git_or_the_client_ignores_them() {
    let body = prose(60_000);
    let sandbox = Sandbox::new(&[("pkg/CLAUDE.md", &body), (".gitignore", ".claude/\n")]);
    refused(&sandbox, &["pkg/CLAUDE.md"]).says("git ignores pkg/.claude/rules/");
    let sandbox = Sandbox::new(&[("pkg/CLAUDE.md", &body), ("../home/.config/git/ignore", ".claude/\n")]);
    refused(&sandbox, &["pkg/CLAUDE.md"]).says("git ignores pkg/.claude/rules/");
    sandbox.write(".gitignore", "!.claude/\n");
    split(&sandbox, &["pkg/CLAUDE.md"]);
    let settings = r#"{"claudeMdExcludes": ["**/pkg/.claude/**"]}"#;
    let sandbox = Sandbox::new(&[("pkg/CLAUDE.md", &body), (".claude/settings.json", settings)]);
    refused(&sandbox, &["pkg/CLAUDE.md"]).says("would not load");
    let sandbox = Sandbox::new(&[("pkg/CLAUDE.local.md", &body), (".gitignore", "CLAUDE.local.md\n")]);
    refused(&sandbox, &["pkg/CLAUDE.local.md"]).says("it is personal");
}

#[test]
fn a_split_that_would_change_how_an_import_loads_is_refused() {
    let body = format!("{}\n@style.md\n", prose(60_000));
    let sandbox = Sandbox::new(&[("pkg/CLAUDE.md", &body), ("pkg/style.md", &scoped("*.css", "Style."))]);
    refused(&sandbox, &["pkg/CLAUDE.md"]).says("pkg/style.md would not load for pkg/*");
}

#[test]
fn an_importer_is_not_pushed_over_the_cap() {
    let (body, full) = (prose(60_000), format!("@big.md\n\n{}", "x".repeat(39_985)));
    let sandbox = Sandbox::new(&[("pkg/CLAUDE.md", &full), ("pkg/big.md", &body), ("pkg/a.ts", "")]);
    split(&sandbox, &["pkg/big.md"]);
    assert_eq!(sandbox.read("pkg/CLAUDE.md"), full);
    assert_arrives(&sandbox, ".", &["pkg/a.ts"], "demand", &body);
}

#[test]
fn what_is_no_markdown_instruction_file_is_refused() {
    let sandbox = Sandbox::new(&[("pkg/CLAUDE.md", "@data.json"), ("pkg/data.json", &"1,\n".repeat(20_000))]);
    sandbox.write("notes.md", prose(60_000));
    sandbox.write("latin/CLAUDE.md", [prose(60_000).as_bytes(), b"caf\xe9\n"].concat());
    refused(&sandbox, &["pkg/data.json"]).says("not Markdown");
    sandbox.run(&["split", "notes.md"]).exits(2).says("no client loads it");
    sandbox.run(&["split", "latin/CLAUDE.md"]).exits(2).says("not UTF-8");
    sandbox.run(&["split", "absent.md"]).exits(2).says("no such file");
    sandbox.run(&["split", "pkg"]).exits(2).says("not a regular file");
}

#[cfg(unix)]
mod links {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_linked_rule_stays_a_link_and_keeps_its_mode() {
        let body = prose(60_000);
        let sandbox =
            Sandbox::new(&[("shared/big.md", &scoped("*.ts", &body)), ("a/x.ts", ""), ("b/x.ts", ""), ("a/y", "")]);
        sandbox.link("a/.claude/rules/big.md", "../../../shared/big.md");
        sandbox.link("b/.claude/rules/big.md", "../../../shared/big.md");
        fs::set_permissions(sandbox.root.join("shared/big.md"), fs::Permissions::from_mode(0o640)).unwrap();
        for part in split(&sandbox, &["a/.claude/rules/big.md"]) {
            assert_eq!(fs::metadata(sandbox.root.join(part)).unwrap().permissions().mode() & 0o777, 0o640);
        }
        assert!(sandbox.root.join("a/.claude/rules/big.md").is_symlink());
        assert_arrives(&sandbox, ".", &["a/x.ts"], "demand", &body);
        assert_arrives(&sandbox, ".", &["b/x.ts"], "demand", &body);
        assert!(loaded(&sandbox, ".", &["a/y"]).is_empty());
    }

    #[test]
    fn an_agents_md_link_keeps_what_codex_read() {
        let body = prose(50_000);
        let sandbox = Sandbox::new(&[("pkg/CLAUDE.md", &body), ("pkg/a.ts", "")]);
        sandbox.link("pkg/AGENTS.md", "CLAUDE.md");
        split(&sandbox, &["pkg/CLAUDE.md"]);
        assert!(sandbox.read("pkg/AGENTS.md").starts_with(&body[..32_768]));
        assert_arrives(&sandbox, ".", &["pkg/a.ts"], "demand", &body);
    }

    #[test]
    fn one_claude_md_for_two_folders_is_refused() {
        let sandbox = Sandbox::new(&[("a/CLAUDE.md", &prose(60_000))]);
        sandbox.link("b/CLAUDE.md", "../a/CLAUDE.md");
        refused(&sandbox, &["a/CLAUDE.md"]).says("would not load for b/*");
    }

    #[test]
    fn nothing_is_written_through_a_link_to_outside() {
        let body = prose(60_000);
        let sandbox = Sandbox::new(&[("pkg/CLAUDE.md", &body), ("../outside/CLAUDE.md", &body)]);
        sandbox.link("pkg/.claude", "../../outside");
        sandbox.link("other/CLAUDE.md", "../../outside/CLAUDE.md");
        refused(&sandbox, &["pkg/CLAUDE.md"]).says("leads outside the project");
        for path in ["other/CLAUDE.md", "pkg/.claude/CLAUDE.md"] {
            sandbox.run(&["split", path, "--write"]).exits(2).says("outside the project");
        }
        assert_eq!(fs::read_dir(sandbox.base.join("outside")).unwrap().count(), 1);
        assert_eq!(sandbox.read("../outside/CLAUDE.md"), body);
    }
}
