//! What each pattern of a rule matches.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::clients::claude::ScopeMatches;
use crate::model::{FileId, Files};
use crate::render::terminal::{Terminal, inert};
use crate::text::{clipped, counted, grouped, listed};

const MOST_EXAMPLES: usize = 3;
const MOST_PLACES: usize = 4;

#[derive(Default, Serialize)]
pub struct AppliesTo {
    /// How many files the patterns take in between them.
    #[serde(skip_serializing_if = "Option::is_none")]
    matches: Option<usize>,
    patterns: Vec<PatternRow>,
}

#[derive(Serialize)]
struct PatternRow {
    pattern: String,
    matches: usize,
    examples: Vec<String>,
    /// The outermost folders in which the matches part ways, each with its count, the largest first.
    #[serde(skip)]
    places: Vec<(String, usize)>,
}

impl AppliesTo {
    pub fn new(files: &Files, scopes: &ScopeMatches, rule: FileId) -> Self {
        let patterns = scopes.patterns(rule).into_iter().map(|pattern| {
            let places = places(&pattern.files);
            // One example from each place comes first, so that a match in an unexpected place shows.
            let mut seen = HashSet::new();
            let examples =
                places.iter().map(|(_, inside)| typical(inside)).chain(pattern.files.iter().map(|file| &**file));
            let examples = examples.filter(|&file| seen.insert(file)).take(MOST_EXAMPLES);
            PatternRow {
                pattern: pattern.written.to_owned(),
                matches: pattern.files.len(),
                examples: examples.map(|file| files.display(file)).collect(),
                places: places.iter().map(|(folder, inside)| (files.display(folder), inside.len())).collect(),
            }
        });
        Self { matches: scopes.files(rule).map(|files| files.len()), patterns: patterns.collect() }
    }

    /// Nothing for a file with no `paths`.
    pub fn human(&self, terminal: Terminal) -> String {
        let Some(matches) = self.matches else { return String::new() };
        let rows: String = self.patterns.iter().map(|row| row.human(terminal)).collect();
        terminal.section(&format!("Applies to {}", counted(matches, "file")), &rows)
    }
}

impl PatternRow {
    fn human(&self, terminal: Terminal) -> String {
        let verb = if self.pattern.starts_with('!') { "takes out" } else { "matches" };
        let count = if self.matches == 0 { "no file".into() } else { counted(self.matches, "file") };
        let mut line = format!("`{}` {verb} {count}", clipped(&self.pattern));
        if self.places.len() > 1 && self.matches > MOST_EXAMPLES {
            let (largest, rest) = self.places.split_at(self.places.len().min(MOST_PLACES));
            let elsewhere: usize = rest.iter().map(|(_, count)| count).sum();
            let places = largest.iter().map(|(folder, count)| match folder.as_str() {
                "." => format!("{} in the root", grouped(count)),
                _ => format!("{} in {folder}", grouped(count)),
            });
            let places = places.chain((elsewhere > 0).then(|| format!("{} elsewhere", grouped(elsewhere))));
            line += &format!(": {}", listed(places, usize::MAX));
        }
        let examples = self.examples.iter().map(|example| format!("    {}\n", inert(example)));
        terminal.paragraph(&line, 2) + &examples.collect::<String>()
    }
}

/// Divides files among the children of the folder that holds them all. Each part is named by the deepest folder that
/// holds all of it. The largest part is first.
fn places(files: &[PathBuf]) -> Vec<(&Path, Vec<&Path>)> {
    let files: Vec<&Path> = files.iter().map(PathBuf::as_path).collect();
    let depth = common_folder(&files).iter().count();
    let mut by_child: BTreeMap<_, Vec<&Path>> = BTreeMap::new();
    for file in files {
        by_child.entry(file.parent().and_then(|folder| folder.iter().nth(depth))).or_default().push(file);
    }
    let mut places: Vec<_> = by_child.into_values().map(|inside| (common_folder(&inside), inside)).collect();
    places.sort_by_key(|(_, inside)| Reverse(inside.len()));
    places
}

/// The file in the middle: the first ones tend to be hidden files and settings, which say little about a folder.
fn typical<'p>(files: &[&'p Path]) -> &'p Path {
    files[(files.len() - 1) / 2]
}

fn common_folder<'p>(files: &[&'p Path]) -> &'p Path {
    let mut folders = files.first().into_iter().flat_map(|&first| first.ancestors().skip(1));
    folders.find(|folder| files.iter().all(|file| file.starts_with(folder))).unwrap_or(Path::new(""))
}
