//! Two parts of `show`: what each pattern of a rule matches, and a file's sections by size.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::terminal::{Terminal, bar, inert};
use crate::clients::claude::ScopeMatches;
use crate::document::{Document, Heading};
use crate::model::{FileId, Files};
use crate::text::{Chars, clipped, counted, grouped, listed};

const MOST_EXAMPLES: usize = 3;
const MOST_PLACES: usize = 4;
const MOST_SECTIONS_SHOWN: usize = 8;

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

    /// A title and a body. `None` for a file with no `paths`.
    pub fn human(&self, terminal: Terminal) -> Option<(String, String)> {
        let title = format!("Applies to {}", counted(self.matches?, "file"));
        Some((title, self.patterns.iter().map(|row| row.human(terminal)).collect()))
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

#[derive(Serialize)]
pub struct Section {
    heading: String,
    line: usize,
    chars: Chars,
}

/// The headings that start a section. A file is divided at the highest level that has several headings, so a lone
/// title does not count as the whole file, and no text counts twice.
pub fn dividers(document: &Document) -> Vec<&Heading> {
    let headings = document.headings();
    let has_several = |&level: &u8| headings.iter().filter(|heading| heading.level == level).count() > 1;
    let deepest = (1..=6).find(has_several).unwrap_or(6);
    headings.iter().filter(|heading| heading.level <= deepest).collect()
}

/// The largest first.
pub fn sections(document: &Document) -> Vec<Section> {
    let (source, dividers) = (&document.source, dividers(document));
    let ends = dividers.iter().skip(1).map(|next| next.span.start).chain([source.text().len()]);
    let sections = dividers.iter().zip(ends).map(|(heading, end)| Section {
        heading: heading.title.clone(),
        line: source.line_at(heading.span.start),
        chars: Chars::of(&source.text()[heading.span.start..end]),
    });
    let mut sections: Vec<Section> = sections.collect();
    sections.sort_by_key(|section| Reverse(section.chars));
    sections
}

/// Each bar is the section's share of the `whole` file.
pub fn human_sections(sections: &[Section], whole: Chars) -> String {
    let (shown, rest) = sections.split_at(sections.len().min(MOST_SECTIONS_SHOWN));
    let width = shown.first().map_or(0, |largest| grouped(largest.chars.0).len());
    let rows = shown.iter().map(|Section { heading, line, chars }| {
        let (size, share) = (grouped(chars.0), bar(chars.0, whole.0));
        format!("  {size:>width$} {share} line {}: {}\n", grouped(line), inert(&clipped(heading)))
    });
    let mut text: String = rows.collect();
    if !rest.is_empty() {
        let size = grouped(rest.iter().map(|section| section.chars.0).sum::<usize>());
        text += &format!("  and {size} in {}\n", counted(rest.len(), "smaller section"));
    }
    text
}
