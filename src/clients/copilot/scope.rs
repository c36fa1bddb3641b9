//! What a rule's frontmatter says: the files that it is for, and whether it is for this client at all.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use globset::{Candidate, GlobBuilder, GlobSet, GlobSetBuilder};
use yaml_rust2::parser::Parser;
use yaml_rust2::{Event, Yaml, YamlLoader};

use crate::document::Document;
use crate::model::MAX_GLOB_BYTES;
use crate::text::without_bom;

/// Frontmatter with more lists and maps than this, or with an alias, is read line by line. That bounds time and stack.
const MAX_COLLECTIONS: usize = 200;
const MAX_BRACES: usize = 50;
/// A set of very many globs would pass the size limit of its regular expression.
const GLOBS_IN_A_SET: usize = 256;

#[derive(Default)]
pub(super) struct Scope {
    /// Empty if the rule is for every file.
    pub patterns: Vec<String>,
    /// Whether `excludeAgent` keeps it from this client.
    pub is_excluded: bool,
    matcher: OnceLock<Matcher>,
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

    /// The first pattern that takes in a file, given from the root.
    pub fn matching(&self, file: &Path) -> Option<&str> {
        let matcher = self.matcher.get_or_init(|| Matcher::new(&self.patterns));
        matcher.taking_in(file).first().map(|&index| self.patterns[index].as_str())
    }
}

/// Tries many patterns on a file at once.
pub(super) struct Matcher {
    /// By the folder that they spell out first, so that a file meets only those that can match it. With each set come
    /// the indices of its patterns.
    sets: HashMap<PathBuf, Vec<(GlobSet, Vec<usize>)>>,
    /// The indices of the patterns that start with `!`.
    negated: Vec<usize>,
}

impl Matcher {
    pub fn new(patterns: &[String]) -> Self {
        let mut by_folder: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, glob) in patterns.iter().map(|pattern| glob_of(pattern)).enumerate() {
            let literal = glob.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default();
            by_folder.entry(literal.rsplit_once('/').map_or("", |(folder, _)| folder)).or_default().push(index);
        }
        let set_of =
            |indices: &[usize]| (compile(indices.iter().map(|&index| glob_of(&patterns[index]))), indices.to_vec());
        let mut sets: HashMap<PathBuf, Vec<_>> = HashMap::new();
        for (folder, indices) in by_folder {
            sets.entry(folder.into()).or_default().extend(indices.chunks(GLOBS_IN_A_SET).map(set_of));
        }
        let negated = (0..patterns.len()).filter(|&index| patterns[index].starts_with('!')).collect();
        Self { sets, negated }
    }

    /// The sorted indices of the patterns that take in a file, given from the root.
    ///
    /// Each is tried on the path and on the name alone, and one success is enough.
    pub fn taking_in(&self, file: &Path) -> Vec<usize> {
        let mut taking = Vec::new();
        for tried in [file, Path::new(file.file_name().unwrap_or_default())] {
            let (candidate, mut matched) = (Candidate::new(tried), Vec::new());
            for (set, indices) in tried.ancestors().skip(1).filter_map(|folder| self.sets.get(folder)).flatten() {
                matched.extend(set.matches_candidate(&candidate).into_iter().map(|position| indices[position]));
            }
            matched.sort_unstable();
            taking.extend(matched.iter().filter(|index| self.negated.binary_search(index).is_err()));
            taking.extend(self.negated.iter().filter(|index| matched.binary_search(index).is_err()));
        }
        taking.sort_unstable();
        taking.dedup();
        taking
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

/// Without its `!` and `./`.
fn glob_of(pattern: &str) -> &str {
    let glob = pattern.strip_prefix('!').unwrap_or(pattern);
    if glob.len() > MAX_GLOB_BYTES || glob.matches('{').count() > MAX_BRACES {
        ""
    } else {
        glob.strip_prefix("./").unwrap_or(glob)
    }
}

/// An empty glob, which matches no file, stands for a malformed one.
fn compile<'g>(globs: impl Iterator<Item = &'g str>) -> GlobSet {
    let build = |glob: &str| {
        GlobBuilder::new(glob).literal_separator(true).backslash_escape(true).empty_alternates(true).build().ok()
    };
    let mut set = GlobSetBuilder::new();
    for glob in globs.filter_map(|glob| build(glob).or_else(|| build(""))) {
        set.add(glob);
    }
    set.build().unwrap_or_default()
}
