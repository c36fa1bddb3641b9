//! Which of a project's files a rule's `paths` take in, without trying every pattern on every file.
//!
//! A file is known by its position in the listing's [`Index`]. A [`Sieve`] gives the few that a pattern could match.

use std::path::{Path, PathBuf};

use super::Pattern;
use crate::clients::claude::Scope;
use crate::paths;
use crate::tree::{Clue, Index, Kind, Listing, Sieve};

pub struct Search<'a> {
    index: &'a Index,
    sieve: Sieve<'a>,
}

pub struct Hit {
    pub file: usize,
    /// What the pattern matched: the file itself, or a folder above it.
    pub matched: usize,
    base: usize,
    /// How many names into the path the pattern matched.
    pub depth: usize,
}

impl<'a> Search<'a> {
    /// Prepares to answer quickly for `scopes`.
    pub fn new(listing: &'a Listing, scopes: impl Iterator<Item = &'a Scope>) -> Self {
        let index = listing.index();
        Self { index, sieve: Sieve::new(index, scopes.flat_map(Scope::patterns).flat_map(Pattern::clues)) }
    }

    /// The files under `folder` that `pattern` names, or whose folders it names, counting from `folder`.
    pub fn hits<'s>(&'s self, folder: &Path, pattern: &'s Pattern) -> impl Iterator<Item = Hit> + use<'s, 'a> {
        let index = self.index;
        let base = index.position(folder).filter(|_| pattern.is_possible());
        base.into_iter().flat_map(move |base| {
            self.sieve.matches(base, base, pattern).flat_map(move |found| {
                index.files_in(found.entries).map(move |file| Hit { file, matched: found.at, base, depth: found.depth })
            })
        })
    }

    /// The path of a hit from the folder that was searched, with `/`.
    pub fn relative_path(&self, hit: &Hit) -> String {
        String::from_utf8_lossy(&self.index.relative_path(hit.base, hit.file)).into_owned()
    }

    /// Whether a folder that the walk did not enter lies under `folder` with a name that `scope` asks for.
    pub fn may_match_unlisted(&self, folder: &Path, scope: &Scope) -> bool {
        let index = self.index;
        let clues = scope.positive_patterns().flat_map(Pattern::clues).filter(|clue| matches!(clue, Clue::Text(_)));
        let mut holders = clues.flat_map(|clue| self.sieve.holders(clue));
        holders.any(|at| {
            index.kind(at) != Kind::File && !index.is_entered(at) && paths::is_within(folder, &index.path(at))
        })
    }

    /// The files under a folder, in order.
    pub fn files_under(&self, folder: &Path) -> impl Iterator<Item = usize> {
        self.index.position(folder).into_iter().flat_map(|base| self.index.files_in(self.index.stretch(base)))
    }

    pub fn path(&self, at: usize) -> PathBuf {
        self.index.path(at)
    }
}
