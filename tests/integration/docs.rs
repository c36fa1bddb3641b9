//! The docs stay in step with the code.

use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::Sandbox;

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn page(path: &str) -> String {
    fs::read_to_string(in_checkout(path)).unwrap().replace("\r\n", "\n")
}

fn code_blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

fn files_under(folder: &str) -> Vec<PathBuf> {
    ignore::Walk::new(in_checkout(folder))
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file())
        .collect()
}

#[test]
fn the_readme_shows_real_output() {
    let readme = page("README.md");
    let sessions: Vec<&str> =
        code_blocks(&readme, "console").into_iter().flat_map(|block| block.split("$ loadlint ").skip(1)).collect();
    assert!(!sessions.is_empty());
    let demo = in_checkout("fixtures/demo");
    for (line, shown) in sessions.into_iter().map(|session| session.split_once('\n').unwrap()) {
        let args: Vec<&str> =
            line.split(' ').map(|word| if word == "fixtures/demo" { demo.to_str().unwrap() } else { word }).collect();
        assert_eq!(Sandbox::without_git(&[]).run(&args).stdout, shown);
    }
}

#[test]
fn the_rule_reference_is_generated() {
    let generated = Sandbox::without_git(&[]).run(&["explain", "--format", "markdown"]).stdout;
    assert!(page("docs/rules.md") == generated, "run: cargo run -- explain --format markdown > docs/rules.md");
    for rule in generated.split("\n## ").skip(1) {
        let headings: Vec<&str> = rule.lines().filter(|line| line.starts_with("### ")).collect();
        assert_eq!(headings, ["### Why", "### Example", "### What to do"], "{rule}");
    }
}

#[test]
fn the_configuration_page_is_valid_and_has_every_key() {
    let page = page("docs/configuration.md");
    let [config] = code_blocks(&page, "toml")[..] else { panic!("expected one config") };
    assert_eq!(Sandbox::without_git(&[("loadlint.toml", config)]).run(&["profiles"]).stderr, "");

    let error = Sandbox::without_git(&[("loadlint.toml", "zzz = 1")]).run(&["profiles"]).stderr;
    for key in error.split_once("use one of: ").unwrap().1.split(',').map(str::trim) {
        assert!(config.contains(key) && page.contains(&format!("| `{key}")), "{key}");
    }
}

#[test]
fn the_docs_name_the_verified_client_and_link_to_pages_that_exist() {
    let profiles = Sandbox::without_git(&[]).json(&["profiles"]);
    assert!(page("docs/loading.md").contains(profiles["client"].as_str().unwrap()));
    let link = regex::Regex::new(r"\]\(([\w/.-]+\.md)").unwrap();
    let pages = files_under("docs").into_iter().filter(|path| path.extension().is_some_and(|it| it == "md"));
    for path in pages.chain([in_checkout("README.md")]) {
        for found in link.captures_iter(&fs::read_to_string(&path).unwrap()) {
            assert!(path.with_file_name(&found[1]).exists(), "{} links to {}", path.display(), &found[1]);
        }
    }
}

#[test]
fn every_import_points_down_the_architecture_table() {
    let page = page("docs/architecture.md");
    let rows = page.lines().skip_while(|line| !line.starts_with("| `cli`")).take_while(|line| line.starts_with('|'));
    let rows: Vec<&str> = rows.map(|row| row.split('|').nth(1).unwrap()).collect();
    let row_of = |module: &str| rows.iter().position(|row| row.contains(&format!("`{module}`")));
    // A group such as `crate::{a, b}` would hide its members from this search, so it counts as a module of no row.
    let import = regex::Regex::new(r"crate::(\w+|\{)").unwrap();
    for path in files_under("src").iter().filter(|path| path.extension().is_some_and(|extension| extension == "rs")) {
        let inside = path.strip_prefix(in_checkout("src")).unwrap();
        let module = inside.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let source = fs::read_to_string(path).unwrap();
        for found in import.captures_iter(&source).filter(|found| &found[1] != module) {
            let is_below = row_of(&found[1]).is_some_and(|row| Some(row) > row_of(module));
            assert!(is_below, "{} imports crate::{}", path.display(), &found[1]);
        }
        // Enough `super`s lead to the crate's root too.
        let depth = inside.iter().count() - usize::from(inside.ends_with("mod.rs"));
        let code = source.split("#[cfg(").next().unwrap();
        assert!(!code.contains(&"super::".repeat(depth)), "{} reaches the root through super", path.display());
    }
}

#[test]
fn at_most_two_files_name_a_client_outside_its_folder() {
    let folders = fs::read_dir(in_checkout("src/clients")).unwrap().map(|entry| entry.unwrap().path());
    let others: Vec<PathBuf> = folders.filter(|path| path.is_dir() && !path.ends_with("claude")).collect();
    assert!(!others.is_empty());
    for folder in others {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let mut naming = files_under("src");
        // A file name such as GEMINI.md is no client, nor is its stem in a list beside those of CLAUDE.md and AGENTS.md.
        let names_client = |line: &str| {
            line.replace(&format!("{name}.md"), "").contains(name)
                && !(line.contains("claude") && line.contains("agents"))
        };
        naming.retain(|path| {
            !path.starts_with(&folder) && fs::read_to_string(path).unwrap().to_lowercase().lines().any(names_client)
        });
        assert!(naming.len() <= 2, "{name} is named in {naming:?}");
    }
}
