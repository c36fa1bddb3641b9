//! What a rule's frontmatter says: the files that it is for, and whether it is for this client at all.

use std::path::Path;
use std::sync::OnceLock;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use yaml_rust2::parser::Parser;
use yaml_rust2::{Event, Yaml, YamlLoader};

use super::without_bom;
use crate::document::Document;

/// Frontmatter with more lists and maps than this, or with an alias, is read line by line. That bounds time and stack.
const MAX_COLLECTIONS: usize = 200;
const MAX_BRACES: usize = 50;

#[derive(Default)]
pub(super) struct Scope {
    /// Empty if the rule is for every file.
    pub patterns: Vec<String>,
    /// Whether `excludeAgent` keeps it from this client.
    pub is_excluded: bool,
    globs: OnceLock<GlobSet>,
}

impl Scope {
    pub fn of(document: &Document) -> &Self {
        document.derived(|| frontmatter(without_bom(document.source.text())).map(Self::parse).unwrap_or_default())
    }

    fn parse(frontmatter: &str) -> Self {
        let yaml = if is_simple(frontmatter) { YamlLoader::load_from_str(frontmatter).ok() } else { None };
        let value = |key: &str| match &yaml {
            Some(documents) => documents.first().map(|top| top[key].clone()).filter(|value| !value.is_badvalue()),
            None => value_on_line(frontmatter, key).map(|text| Yaml::String(text.into())),
        };
        let mut patterns = value("applyTo").or_else(|| value("paths")).map(items).unwrap_or_default();
        if patterns.iter().all(|pattern| ["*", "**", "**/*"].contains(&pattern.as_str())) {
            patterns.clear();
        }
        let excluded = value("excludeAgent").map(items).unwrap_or_default();
        let is_excluded = excluded.iter().any(|agent| agent == "cloud-agent" || agent == "coding-agent");
        Self { patterns, is_excluded, ..Self::default() }
    }

    /// The first pattern that takes in a file, given from the root. Each is tried on the path and on the name alone.
    pub fn matching(&self, file: &Path) -> Option<&str> {
        let globs = self.globs.get_or_init(|| compile(&self.patterns));
        let tries = [globs.matches(file), globs.matches(file.file_name()?)];
        let takes_in = |(index, pattern): &(usize, &String)| {
            tries.iter().any(|matches| matches.binary_search(index).is_ok() != pattern.starts_with('!'))
        };
        self.patterns.iter().enumerate().find(takes_in).map(|(_, pattern)| pattern.as_str())
    }
}

pub(super) fn frontmatter(text: &str) -> Option<&str> {
    let (first, rest) = text.split_once('\n')?;
    if first.trim_end() != "---" {
        return None;
    }
    if rest.starts_with("---") { Some("") } else { rest.find("\n---").map(|end| &rest[..end]) }
}

fn is_simple(yaml: &str) -> bool {
    let mut parser = Parser::new_from_str(yaml);
    let mut collections = 0;
    while collections <= MAX_COLLECTIONS {
        match parser.next_token() {
            Ok((Event::StreamEnd, _)) => return true,
            Ok((Event::SequenceStart(..) | Event::MappingStart(..), _)) => collections += 1,
            Ok((Event::Alias(_), _)) | Err(_) => return false,
            Ok(_) => {}
        }
    }
    false
}

/// How a key is read from frontmatter that is not valid YAML.
pub(super) fn value_on_line<'t>(frontmatter: &'t str, key: &str) -> Option<&'t str> {
    let value = frontmatter.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?.trim();
    let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    Some(unquoted.unwrap_or(value))
}

/// The strings of a list, or the parts of one string between the commas that are outside braces.
fn items(value: Yaml) -> Vec<String> {
    let mut depth = 0_usize;
    let is_separator = |c: char| {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    let parts: Vec<&str> = match &value {
        Yaml::String(text) => text.split(is_separator).collect(),
        Yaml::Array(list) => list.iter().filter_map(Yaml::as_str).collect(),
        _ => Vec::new(),
    };
    parts.into_iter().map(str::trim).filter(|part| !part.is_empty()).map(str::to_owned).collect()
}

/// One glob for each pattern, without its `!`. An empty glob, which matches no file, stands for a malformed pattern.
fn compile(patterns: &[String]) -> GlobSet {
    let build = |glob: &str| {
        GlobBuilder::new(glob).literal_separator(true).backslash_escape(true).empty_alternates(true).build().ok()
    };
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let glob = pattern.strip_prefix('!').unwrap_or(pattern);
        let glob = if glob.matches('{').count() > MAX_BRACES { "" } else { glob.strip_prefix("./").unwrap_or(glob) };
        if let Some(glob) = build(glob).or_else(|| build("")) {
            set.add(glob);
        }
    }
    set.build().unwrap_or_default()
}
