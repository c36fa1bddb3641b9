//! Finds the files that took over the text of another: by a rename, a copy, a split or a merge of files.
//!
//! Git calls a change a rename only if half of the file is the same. An overwrite can keep far less.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::clients::claude::{AGENTS_MD, CLAUDE_MD};
use crate::lint::phrases;
use crate::paths;
use crate::tree::Tree;

/// A file that takes this many phrases is an heir, however long the original was.
const MANY_PHRASES: usize = 2_000;
/// How many phrases make up the start of a file.
const OPENING_PHRASES: usize = 40;
/// A phrase in more files than this is boilerplate. The limit keeps the search linear.
const MAX_HOLDERS: usize = 16;

/// The lines that a change adds to one file.
pub(super) struct Gain {
    pub path: PathBuf,
    pub is_new: bool,
    pub text: String,
    /// The lines that it removes.
    pub replaced: String,
}

pub(super) struct Heirs<'a> {
    gains: &'a [Gain],
    earlier: &'a dyn Tree,
    later: &'a dyn Tree,
    /// For each phrase, the gains that hold it.
    holders: HashMap<u64, Vec<usize>>,
    /// For each gain, how many different phrases it has.
    sizes: Vec<usize>,
}

impl<'a> Heirs<'a> {
    pub fn new(gains: &'a [Gain], earlier: &'a dyn Tree, later: &'a dyn Tree) -> Self {
        let (mut holders, mut sizes) = (HashMap::<u64, Vec<usize>>::new(), Vec::new());
        for (index, gain) in gains.iter().enumerate() {
            let own: HashSet<u64> = phrases(&gain.text).collect();
            sizes.push(own.len());
            for phrase in own {
                let holders = holders.entry(phrase).or_default();
                if holders.len() < MAX_HOLDERS {
                    holders.push(index);
                }
            }
        }
        Self { gains, earlier, later, holders, sizes }
    }

    /// The heirs of the file at `path`, which held `text`. The likeliest new name of that file comes first.
    ///
    /// A file that takes only a section is no heir: to keep one section and delete the file is a choice.
    pub fn of(&self, path: &Path, text: &str) -> Vec<&'a Path> {
        if self.gains.is_empty() {
            return Vec::new();
        }
        let mut own: Vec<u64> = phrases(text).collect();
        own.sort_unstable();
        own.dedup();
        let holders = |phrase: u64| self.holders.get(&phrase).into_iter().flatten().copied();
        let mut shared = vec![0; self.gains.len()];
        own.iter().flat_map(|&phrase| holders(phrase)).for_each(|index| shared[index] += 1);
        let mut shared_opening = vec![0; self.gains.len()];
        let opening: HashSet<u64> = phrases(text).take(OPENING_PHRASES).collect();
        opening.iter().flat_map(|&phrase| holders(phrase)).for_each(|index| shared_opening[index] += 1);

        let mut heirs = Vec::new();
        for (index, gain) in self.gains.iter().enumerate().filter(|(_, gain)| gain.path != path) {
            let takes_much = shared[index] * 4 > own.len() || shared[index] >= MANY_PHRASES;
            let is_its_start = shared_opening[index] * 4 > opening.len() && shared[index] * 2 > self.sizes[index];
            let takes_its_place = gain.is_new && self.takes_the_place_of(path, &gain.path);
            if takes_much || (gain.is_new && is_its_start) || takes_its_place {
                heirs.push((Reverse((takes_its_place, shared[index])), gain.path.as_path()));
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
