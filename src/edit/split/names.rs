//! File names for parts, made from their headings.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::tree::{Kind, Tree};

const MAX_SLUG_BYTES: usize = 48;
/// The most that a part's name has besides its stem.
pub const MAX_SUFFIX_BYTES: usize = MAX_SLUG_BYTES + "--9999.md".len();

pub struct Namer<'a> {
    folder: &'a Path,
    /// What every name starts with. It may be empty.
    stem: String,
    /// In lower case: on macOS and Windows, names that differ in case are one file.
    taken: HashSet<String>,
    last_numbers: HashMap<String, usize>,
}

impl<'a> Namer<'a> {
    pub fn new(tree: &dyn Tree, folder: &'a Path, stem: &str) -> Result<Self> {
        let listing = match tree.kind(folder) {
            Ok(Some(Kind::Folder)) => tree.list(folder),
            other => other.map(|_| Vec::new()),
        };
        let listing = listing.map_err(|cause| Error::file(folder, cause))?;
        let mut taken: HashSet<String> =
            listing.iter().map(|(name, _)| name.to_string_lossy().to_lowercase()).collect();
        taken.extend(["claude.md", "agents.md", "con.md", "prn.md", "aux.md", "nul.md"].map(String::from));
        // An import ends at `#` or a backslash.
        let stem = stem[..stem.floor_char_boundary(128)].replace(['#', '\\'], "-");
        Ok(Self { folder, stem, taken, last_numbers: HashMap::new() })
    }

    /// A free path for a part under this heading. If a pattern such as `*secret*` would hide it, a number names it.
    pub fn name(&mut self, heading: Option<&str>, is_continued: bool, is_hidden: impl Fn(&Path) -> bool) -> PathBuf {
        let slug = heading.map(slug).filter(|slug| !slug.is_empty() && *slug != self.stem.to_lowercase());
        let titled = slug.map(|slug| if self.stem.is_empty() { slug } else { format!("{}-{slug}", self.stem) });
        let titled = titled.map(|base| self.free(base, is_continued)).filter(|path| !is_hidden(path));
        titled.unwrap_or_else(|| self.free(if self.stem.is_empty() { "part".into() } else { self.stem.clone() }, true))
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

/// The first words of a heading, in lower case, joined by hyphens.
fn slug(heading: &str) -> String {
    let heading = heading[..heading.floor_char_boundary(1024)].to_lowercase().replace(['\'', '’'], "");
    let is_in_word =
        |c: char| c.is_alphanumeric() || unicode_width::UnicodeWidthChar::width(c) == Some(0) && c < '\u{2000}';
    let mut words = heading.split(|c: char| !is_in_word(c) || c.is_control()).filter(|word| !word.is_empty());
    let first = words.next().unwrap_or_default();
    let mut slug = first[..first.floor_char_boundary(MAX_SLUG_BYTES)].to_owned();
    for word in words {
        if slug.len() + 1 + word.len() > MAX_SLUG_BYTES {
            break;
        }
        slug.extend(["-", word]);
    }
    slug
}
