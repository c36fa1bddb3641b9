//! File names for parts: the one that the user chose, or short ones made from their headings.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::text::{CharBoundaries, clipped};
use crate::tree::{Kind, Tree};

/// The most that a name takes from a heading. Its first word may be longer, up to `MAX_WORD_BYTES`.
const MAX_SLUG_BYTES: usize = 24;
const MAX_SLUG_WORDS: usize = 3;
const MAX_WORD_BYTES: usize = 36;
/// A name that the stem and the heading make longer than this takes fewer words from the heading.
const GOOD_NAME_BYTES: usize = 40;
const MAX_CHOSEN_BYTES: usize = 64;
/// The most that a part's name is longer than the original's.
pub const MAX_SUFFIX_BYTES: usize = MAX_CHOSEN_BYTES + "-9999.md".len();
const FILLER_WORDS: [&str; 17] =
    ["a", "an", "and", "are", "at", "by", "for", "from", "in", "is", "its", "of", "on", "or", "the", "to", "with"];

pub enum Naming {
    /// Each name is `stem`, which may be empty, and then a few words of the part's heading.
    AfterHeadings { stem: String },
    /// The first part has this name, and the others add a number.
    Chosen(String),
}

impl Naming {
    /// From the value of `--name`.
    pub fn chosen(name: Option<&str>) -> Result<Option<Self>> {
        let Some(name) = name else { return Ok(None) };
        let stem = name.strip_suffix(".md").unwrap_or(name);
        let is_allowed = |c: char| is_in_word(c) || matches!(c, '-' | '_' | '.');
        if !stem.starts_with(is_in_word) || stem.len() > MAX_CHOSEN_BYTES || !stem.chars().all(is_allowed) {
            return Err(Error::with_help(
                format!("`{}` cannot be the name of a part", clipped(name)),
                format!(
                    "give --name a file name with no folder: letters, digits, `-`, `_` and `.`, in at most {MAX_CHOSEN_BYTES} bytes"
                ),
            ));
        }
        Ok(Some(Self::Chosen(stem.to_owned())))
    }
}

pub struct Namer<'a> {
    folder: &'a Path,
    naming: &'a Naming,
    /// In lower case: on macOS and Windows, names that differ in case are one file.
    taken: HashSet<String>,
    last_numbers: HashMap<String, usize>,
}

impl<'a> Namer<'a> {
    pub fn new(tree: &dyn Tree, folder: &'a Path, naming: &'a Naming) -> Result<Self> {
        let listing = match tree.kind(folder) {
            Ok(Some(Kind::Folder)) => tree.list(folder),
            other => other.map(|_| Vec::new()),
        };
        let listing = listing.map_err(|cause| Error::file(folder, cause))?;
        let mut taken: HashSet<String> =
            listing.iter().map(|(name, _)| name.to_string_lossy().to_lowercase()).collect();
        // Clients look for the first four by name, and Windows keeps the rest for devices.
        let reserved = ["claude", "claude.local", "agents", "gemini", "con", "prn", "aux", "nul"];
        taken.extend(reserved.map(|stem| format!("{stem}.md")));
        Ok(Self { folder, naming, taken, last_numbers: HashMap::new() })
    }

    /// A free path for a part under this heading. If a pattern such as `*secret*` would hide it, a number names it.
    pub fn name(
        &mut self,
        heading: Option<&str>,
        is_continued: bool,
        is_hidden: impl Fn(&Path) -> bool,
    ) -> Result<PathBuf> {
        let stem = match self.naming {
            Naming::Chosen(name) if self.last_numbers.is_empty() && self.is_taken(name) => {
                let path = self.folder.join(format!("{name}.md"));
                return Err(Error::file(&path, "this name is in use or reserved: give --name another"));
            }
            Naming::Chosen(name) => return Ok(self.free(name.clone(), false)),
            // An import ends at `#` or a backslash.
            Naming::AfterHeadings { stem } => stem[..stem.floor_boundary(128)].replace(['#', '\\'], "-"),
        };
        let titled = heading.and_then(|heading| after_heading(&stem, heading));
        let titled = titled.map(|base| self.free(base, is_continued)).filter(|path| !is_hidden(path));
        Ok(titled.unwrap_or_else(|| self.free(if stem.is_empty() { "part".into() } else { stem }, true)))
    }

    fn is_taken(&self, stem: &str) -> bool {
        self.taken.contains(&format!("{stem}.md").to_lowercase())
    }

    fn free(&mut self, base: String, is_continued: bool) -> PathBuf {
        let number = self.last_numbers.entry(base.clone()).or_insert(usize::from(is_continued));
        loop {
            *number += 1;
            let name = if *number == 1 { format!("{base}.md") } else { format!("{base}-{number}.md") };
            if self.taken.insert(name.to_lowercase()) {
                return self.folder.join(name);
            }
        }
    }
}

/// The stem, then the first words of a heading that say something new, in lower case and joined by hyphens.
fn after_heading(stem: &str, heading: &str) -> Option<String> {
    let heading = heading.to_lowercase().replace(['\'', '’'], "");
    // "3.2 Caching (advanced): why" is about caching, and "Step 3: Caching" too.
    let is_numbering = |phrase: &&str| {
        let is_counter = |word: &str| ["step", "phase", "part", "section", "chapter"].contains(&word);
        words(phrase).all(|word| is_counter(word) || word.chars().all(char::is_numeric))
    };
    let phrases = heading.split(['(', ':', '—', '–', '（', '：']).flat_map(|phrase| phrase.split(" - "));
    let phrase = phrases.into_iter().find(|phrase| !is_numbering(phrase)).unwrap_or(&heading);
    let unnumbered = words(phrase).skip_while(|word| word.chars().all(char::is_numeric));

    let lower_stem = stem.to_lowercase();
    let mut said: HashSet<&str> = words(&lower_stem).chain(FILLER_WORDS).collect();
    let mut telling = unnumbered.filter(|word| said.insert(word)).take(MAX_SLUG_WORDS);
    let first = telling.next()?;
    let mut slug = first[..first.floor_boundary(MAX_WORD_BYTES)].to_owned();
    let room = MAX_SLUG_BYTES.min(GOOD_NAME_BYTES.saturating_sub(stem.len() + 1));
    for word in telling {
        if slug.len() + 1 + word.len() > room {
            break;
        }
        slug.extend(["-", word]);
    }
    Some(if stem.is_empty() { slug } else { format!("{stem}-{slug}") })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_word(c)).filter(|word| !word.is_empty())
}

/// A letter, a digit, or an accent that is written apart from its letter.
fn is_in_word(c: char) -> bool {
    let is_accent = unicode_width::UnicodeWidthChar::width(c) == Some(0) && c < '\u{2000}' && !c.is_control();
    c.is_alphanumeric() || is_accent
}

#[cfg(test)]
mod tests {
    use super::after_heading;

    #[test]
    fn a_name_is_short_and_says_each_word_once() {
        let cases = [
            ("", "State", "state"),
            ("", "3.2 The Install State (and its lock file)", "install-state"),
            ("", "Step 3: Review", "review"),
            ("big", "Section 21", "big-section-21"),
            ("cypress-mock", "Cypress mock patterns for the API", "cypress-mock-patterns-api"),
            ("subsystem-file-structure", "Install layout of global targets", "subsystem-file-structure-install-layout"),
            ("", "状态管理", "状态管理"),
        ];
        for (stem, heading, name) in cases {
            assert_eq!(after_heading(stem, heading).as_deref(), Some(name));
        }
        assert_eq!(after_heading("state", "The State"), None);
    }
}
