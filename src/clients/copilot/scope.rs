//! What a rule's frontmatter says: the files that it is for, and whether it is for this client at all.

use std::path::Path;
use std::sync::OnceLock;

use yaml_rust2::parser::Parser;
use yaml_rust2::{Event, Yaml, YamlLoader};

use super::pattern::Pattern;
use crate::document::Document;
use crate::text::without_bom;

/// Frontmatter with more lists and maps than this, or with an alias, is read line by line. That bounds time and stack.
const MAX_COLLECTIONS: usize = 200;

#[derive(Default)]
pub(super) struct Scope {
    /// Empty if the rule is for every file.
    pub patterns: Vec<String>,
    /// Whether `excludeAgent` keeps it from this client.
    pub is_excluded: bool,
    parsed: OnceLock<Vec<(usize, Pattern)>>,
}

impl Scope {
    pub fn of(document: &Document) -> &Self {
        document.derived(|| frontmatter(without_bom(document.source.text())).map(Self::parse).unwrap_or_default())
    }

    fn parse(frontmatter: &str) -> Self {
        let is_costly = is_costly(frontmatter);
        let yaml = if is_costly { None } else { YamlLoader::load_from_str(frontmatter).ok() };
        let value = |key: &str| match &yaml {
            Some(documents) => documents.first().map(|top| top[key].clone()).filter(|value| !value.is_badvalue()),
            None => value_on_line(frontmatter, key).map(|text| Yaml::String(text.into())),
        };
        let mut patterns = value("applyTo").or_else(|| value("paths")).map(items).unwrap_or_default();
        if patterns.iter().all(|pattern| ["*", "**", "**/*"].contains(&pattern.as_str())) {
            patterns.clear();
        }
        // Only the scope is still read from frontmatter that is not valid YAML.
        let is_valid = is_costly || yaml.is_some();
        let excluded = value("excludeAgent").map(items).unwrap_or_default();
        let is_excluded = is_valid && excluded.iter().any(|agent| agent == "cloud-agent" || agent == "coding-agent");
        Self { patterns, is_excluded, ..Self::default() }
    }

    /// The patterns that the written ones stand for, each with the index of its written one.
    pub fn parsed(&self) -> &[(usize, Pattern)] {
        self.parsed.get_or_init(|| {
            let each = self.patterns.iter().map(|written| Pattern::all_in(written)).enumerate();
            each.flat_map(|(index, patterns)| patterns.into_iter().map(move |pattern| (index, pattern))).collect()
        })
    }

    /// The first pattern that takes in a file, given from the root.
    pub fn matching(&self, file: &Path) -> Option<&str> {
        let names = file.iter().rev().map(|name| name.as_encoded_bytes());
        let (index, _) = self.parsed().iter().find(|(_, pattern)| pattern.takes_in(names.clone()))?;
        Some(&self.patterns[*index])
    }
}

pub(super) fn frontmatter(text: &str) -> Option<&str> {
    let (first, rest) = text.split_once('\n')?;
    if first.trim_end() != "---" {
        return None;
    }
    if rest.starts_with("---") { Some("") } else { rest.find("\n---").map(|end| &rest[..end]) }
}

fn is_costly(yaml: &str) -> bool {
    let mut parser = Parser::new_from_str(yaml);
    let mut collections = 0;
    while collections <= MAX_COLLECTIONS {
        match parser.next_token() {
            Ok((Event::StreamEnd, _)) | Err(_) => return false,
            Ok((Event::SequenceStart(..) | Event::MappingStart(..), _)) => collections += 1,
            Ok((Event::Alias(_), _)) => return true,
            Ok(_) => {}
        }
    }
    true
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
