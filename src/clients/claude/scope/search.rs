//! Which of a project's files a rule's `paths` take in, without trying every pattern on every file.
//!
//! A file is known by its position in the listing's [`Index`]. A [`Sieve`] gives the few that a pattern could match.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::Pattern;
use crate::clients::claude::Scope;
use crate::tree::{Clue, Index, Kind, Listing, Sieve};

pub struct Search<'a> {
    index: &'a Index,
    sieve: Sieve<'a>,
    /// The folders and links that the walk did not enter.
    unentered: OnceLock<Vec<usize>>,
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
        let sieve = Sieve::new(index, scopes.flat_map(Scope::patterns).flat_map(Pattern::clues));
        Self { index, sieve, unentered: OnceLock::new() }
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

    /// The files that `scope` takes in, counting from `base`, as sorted indices.
    pub fn files_in_scope(&self, base: &Path, scope: &Scope) -> Vec<usize> {
        // Only a file that a negation names needs the slow, exact answer.
        let negations = scope.patterns().iter().filter(|pattern| pattern.is_negated());
        let negated = negations.flat_map(|pattern| self.hits(base, pattern));
        let left_out = negated.filter(|hit| scope.matching(&self.relative_path(hit)).is_none());
        let left_out = in_order(left_out.map(|hit| hit.file).collect());
        let mut files = self.files_named(base, scope.positive_patterns());
        files.retain(|file| left_out.binary_search(file).is_err());
        files
    }

    /// The files that any of these patterns names, as sorted indices.
    pub(super) fn files_named<'p>(&self, base: &Path, patterns: impl Iterator<Item = &'p Pattern>) -> Vec<usize> {
        in_order(patterns.flat_map(|pattern| self.hits(base, pattern)).map(|hit| hit.file).collect())
    }

    /// The path of a hit from the folder that was searched, with `/`.
    pub fn relative_path(&self, hit: &Hit) -> String {
        String::from_utf8_lossy(&self.index.relative_path(hit.base, hit.file)).into_owned()
    }

    /// Whether a folder that the walk did not enter lies under `folder` with a name that `scope` asks for.
    pub fn may_match_unlisted(&self, folder: &Path, scope: &Scope) -> bool {
        let index = self.index;
        let Some(under) = index.position(folder).map(|base| index.stretch(base)) else { return false };
        let is_unentered = |&at: &usize| index.kind(at) != Kind::File && !index.is_entered(at);
        let unentered = self.unentered.get_or_init(|| index.stretch(0).filter(is_unentered).collect());
        let mut clues = scope.positive_patterns().flat_map(Pattern::clues).filter(|clue| matches!(clue, Clue::Text(_)));
        clues.any(|clue| unentered.iter().any(|at| under.contains(at) && self.sieve.is_holder(clue, *at)))
    }

    /// The files under a folder, in order.
    pub(super) fn files_under(&self, folder: &Path) -> impl Iterator<Item = usize> {
        self.index.position(folder).into_iter().flat_map(|base| self.index.files_in(self.index.stretch(base)))
    }

    pub fn path(&self, at: usize) -> PathBuf {
        self.index.path(at)
    }
}

pub(super) fn in_order(mut files: Vec<usize>) -> Vec<usize> {
    files.sort();
    files.dedup();
    files
}
