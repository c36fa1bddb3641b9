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

/// The path of each page under docs/, from the top of the checkout.
fn manual() -> Vec<String> {
    let names = files_under("docs").into_iter().map(|path| format!("docs/{}", path.file_name().unwrap().display()));
    names.filter(|name| name.ends_with(".md")).collect()
}

#[test]
fn the_examples_show_real_output() {
    let demo = in_checkout("fixtures/demo");
    for name in ["README.md", "docs/report.md"] {
        let page = page(name);
        let [session] = code_blocks(&page, "console")[..] else { panic!("expected one example in {name}") };
        let (line, shown) = session.strip_prefix("$ loadlint ").unwrap().split_once('\n').unwrap();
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
        let required = headings.strip_suffix(&["### Notes by client"]).unwrap_or(&headings);
        assert_eq!(required, ["### Why", "### Example", "### What to do"], "{rule}");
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
fn the_table_of_verified_versions_has_every_client() {
    let page = page("docs/live-check.md");
    let listed = Sandbox::without_git(&[]).json(&["profiles"]);
    for profile in listed["profiles"].as_array().unwrap() {
        let version = profile["source"].as_str().unwrap().strip_prefix("measured on ").unwrap();
        assert!(page.contains(&format!("\n| {version} |")), "{version}");
    }
}

/// GitHub's names for the headings of a page.
fn anchors(page: &str) -> Vec<String> {
    let prose = page.split("```").step_by(2).flat_map(str::lines);
    let headings = prose.filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches('#').trim());
    let is_dropped = |letter: char| !letter.is_alphanumeric() && !"-_ ".contains(letter);
    headings.map(|heading| heading.to_lowercase().replace(is_dropped, "").replace(' ', "-")).collect()
}

#[test]
fn links_lead_to_pages_and_headings_that_exist() {
    let link = regex::Regex::new(r"\]\((|[\w/.-]*[/.][\w-]+)(?:#([\w-]+))?\)").unwrap();
    for name in manual().into_iter().chain(["README.md".into(), "CHANGELOG.md".into()]) {
        let path = in_checkout(&name);
        for found in link.captures_iter(&page(&name)) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            // The packaged crate has no workflows.
            assert!(target.exists() || found[1].contains(".github"), "{name} links to {}", &found[1]);
            if let Some(anchor) = found.get(2) {
                let anchors = anchors(&fs::read_to_string(target).unwrap());
                assert!(anchors.iter().any(|known| known == anchor.as_str()), "{name} links to {}", &found[0]);
            }
        }
    }
}

#[test]
fn the_readme_lists_every_page() {
    let readme = page("README.md");
    let index = readme.split_once("\n## Docs\n").unwrap().1;
    for name in manual() {
        assert!(index.contains(&format!("]({name})")), "{name}");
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
