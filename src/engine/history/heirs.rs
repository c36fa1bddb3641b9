//! Finds the files that took over the text of another: by a rename, a copy, a split or a merge of files.
//!
//! Git calls a change a rename only if half of the file is the same. An overwrite can keep far less.

use std::cmp::Reverse;
use std::path::Path;

use super::gains::Gain;
use super::holders::{Holders, Phrases};
use crate::clients::claude::{AGENTS_MD, CLAUDE_MD};
use crate::lint::phrases;
use crate::paths;
use crate::tree::Tree;

/// A file that takes this many phrases is an heir, however long the original was.
const MANY_PHRASES: usize = 2_000;
/// How many phrases make up the start of a file.
const OPENING_PHRASES: usize = 40;

pub(super) struct Heirs<'a> {
    gains: &'a [Gain],
    earlier: &'a dyn Tree,
    later: &'a dyn Tree,
    holders: Holders,
    /// For each gain, how many different phrases it has.
    sizes: Vec<usize>,
}

impl<'a> Heirs<'a> {
    pub fn new(gains: &'a [Gain], earlier: &'a dyn Tree, later: &'a dyn Tree) -> Self {
        let texts: Vec<Phrases> = gains.iter().map(|gain| phrases(&gain.text).collect()).collect();
        let (holders, sizes) = (Holders::new(texts.iter()), texts.iter().map(Phrases::len).collect());
        Self { gains, earlier, later, holders, sizes }
    }

    /// The heirs of the file at `path`, which held `text`. The likeliest new name of that file comes first.
    ///
    /// A file that takes only a section is no heir: to keep one section and delete the file is a choice.
    pub fn of(&self, path: &Path, text: &str) -> Vec<&'a Path> {
        if self.gains.is_empty() {
            return Vec::new();
        }
        let own: Phrases = phrases(text).collect();
        let opening: Phrases = phrases(text).take(OPENING_PHRASES).collect();
        let counts = [&own, &opening].map(|phrases| self.holders.counts(phrases));

        let mut heirs = Vec::new();
        for (index, gain) in self.gains.iter().enumerate().filter(|(_, gain)| gain.path != path) {
            let [shared, shared_opening] = counts.each_ref().map(|counts| counts.get(&index).copied().unwrap_or(0));
            let takes_much = shared * 4 > own.len() || shared >= MANY_PHRASES;
            let is_its_start = shared_opening * 4 > opening.len() && shared * 2 > self.sizes[index];
            let takes_its_place = gain.is_new && self.takes_the_place_of(path, &gain.path);
            if takes_much || (gain.is_new && is_its_start) || takes_its_place {
                heirs.push((Reverse((takes_its_place, shared)), gain.path.as_path()));
            }
        }
        heirs.sort();
        heirs.into_iter().map(|(_, heir)| heir).collect()
    }

    /// Whether the names alone show a rename: to the other client's name, or along with the rest of the folder.
    fn takes_the_place_of(&self, old: &Path, new: &Path) -> bool {
        let (old_folder, new_folder) = (paths::parent(old), paths::parent(new));
        if old_folder == new_folder {
            return [old, new].iter().all(|path| path.ends_with(CLAUDE_MD) || path.ends_with(AGENTS_MD));
        }
        let lacks = |tree: &dyn Tree, folder| matches!(tree.kind(folder), Ok(None));
        if old.file_name() != new.file_name() || !lacks(self.later, old_folder) || !lacks(self.earlier, new_folder) {
            return false;
        }
        // Any two packages share a few names, such as README.md, so all must have come along.
        let names = self.earlier.list(old_folder).unwrap_or_default();
        names.len() > 1 && names.iter().all(|(name, _)| matches!(self.later.kind(&new_folder.join(name)), Ok(Some(_))))
    }
}
