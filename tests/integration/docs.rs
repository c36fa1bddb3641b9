//! The docs stay in step with the code.

use std::fs;
use std::path::{Path, PathBuf};

use loadlint::config::Config;
use loadlint::lint::baseline::Baseline;
use loadlint::profile::Client;
use loadlint::rule::Rule;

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
    for rule in Rule::ALL {
        let headings: Vec<&str> = rule.doc().lines().filter(|line| line.starts_with("### ")).collect();
        assert_eq!(headings, ["### Why", "### Example", "### What to do"], "{rule}");
    }
}

#[test]
fn the_configuration_page_is_valid_and_has_every_key() {
    let page = page("docs/configuration.md");
    let [config] = code_blocks(&page, "toml")[..] else { panic!("expected one config") };
    assert_eq!(Config::parse(Path::new("loadlint.toml"), config).unwrap().profiles.unwrap().len(), 3);

    let error = Config::parse(Path::new("loadlint.toml"), "zzz = 1").unwrap_err();
    for key in error.help().unwrap().strip_prefix("use one of: ").unwrap().split(", ") {
        assert!(config.contains(key) && page.contains(&format!("| `{key}")), "{key}");
    }
}

#[test]
fn the_baseline_page_shows_the_format_as_it_is_written() {
    let page = page("docs/baseline.md");
    let [example] = code_blocks(&page, "toml")[..] else { panic!("expected one baseline") };
    assert!(Baseline::parse(Path::new("baseline"), example.as_bytes()).unwrap().to_toml().ends_with(example));
}

#[test]
fn the_docs_name_the_verified_client_and_link_to_pages_that_exist() {
    assert!(page("docs/loading.md").contains(&Client::verified().to_string()));
    let link = regex::Regex::new(r"\]\(([\w/.-]+\.md)").unwrap();
    for path in files_under("docs").into_iter().chain([in_checkout("README.md")]) {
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
    let import = regex::Regex::new(r"crate::(\w+)").unwrap();
    for path in files_under("src").iter().filter(|path| path.extension().is_some_and(|extension| extension == "rs")) {
        let first = path.strip_prefix(in_checkout("src")).unwrap().iter().next().unwrap();
        let module = first.to_str().unwrap().trim_end_matches(".rs");
        for found in import.captures_iter(&fs::read_to_string(path).unwrap()).filter(|found| &found[1] != module) {
            assert!(row_of(&found[1]).unwrap() > row_of(module).unwrap(), "{} imports {}", path.display(), &found[1]);
        }
    }
}
