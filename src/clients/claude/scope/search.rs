//! Which of a project's files a rule's `paths` take in, without trying every pattern on every file.
//!
//! A file is known by its position in the listing's [`Index`]. A [`Sieve`] gives the few that a pattern could match.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::Pattern;
use crate::clients::claude::Scope;
use crate::paths;
use crate::text::fold_case;
use crate::tree::{Index, Kind, Listing, Sieve};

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

    /// The files under `within` that `pattern` names, or whose folders it names, counting from `folder`.
    pub fn hits<'s>(
        &'s self,
        folder: &Path,
        within: &Path,
        pattern: &'s Pattern,
    ) -> impl Iterator<Item = Hit> + use<'s, 'a> {
        let index = self.index;
        let base = index.position(folder).filter(|_| pattern.is_possible());
        let inner = if paths::is_within(folder, within) { index.position(within) } else { base };
        base.zip(inner).into_iter().flat_map(move |(base, inner)| {
            let depth_of = move |at: usize| index.depth(at) - index.depth(base);
            let is_match = move |at: usize| {
                pattern.may_end_in(&self.folded_name(at), depth_of(at)) && {
                    let names: Vec<_> = index.way(base, at).into_iter().map(|step| self.folded_name(step)).collect();
                    pattern.matches(&names, !self.is_file(at))
                }
            };
            // A folder that matches takes in all under it, so the search goes on after it.
            let matched_above = index.way(base, inner).into_iter().find(|&at| is_match(at));
            let mut covered = matched_above.map_or(0, |_| index.stretch(inner).end);
            let matched = self.sieve.candidates(inner, pattern.clues()).flatten().filter(move |&at| {
                let is_new = at >= covered && is_match(at);
                covered = if is_new { index.stretch(at).end } else { covered };
                is_new
            });
            let stretches = matched_above.map(|at| (at, inner)).into_iter().chain(matched.map(|at| (at, at)));
            stretches.flat_map(move |(at, top)| {
                let files = index.stretch(top).filter(|&file| self.is_file(file));
                files.map(move |file| Hit { file, matched: at, base, depth: depth_of(at) })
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
        let mut holders = scope.positive_patterns().flat_map(Pattern::clues).flat_map(|clue| self.sieve.holders(clue));
        holders.any(|at| {
            index.kind(at) != Kind::File && !index.is_entered(at) && paths::is_within(folder, &index.path(at))
        })
    }

    /// The files under a folder, in order, each with its own folder.
    pub fn files_under(&self, folder: &Path) -> impl Iterator<Item = (usize, usize)> {
        let under = self.index.position(folder).into_iter().flat_map(|base| self.index.stretch(base));
        under.filter(|&at| self.is_file(at)).map(|at| (at, self.index.parent(at)))
    }

    pub fn is_link(&self, at: usize) -> bool {
        self.index.kind(at) == Kind::Link
    }

    pub fn path(&self, at: usize) -> PathBuf {
        self.index.path(at)
    }

    fn is_file(&self, at: usize) -> bool {
        self.index.kind(at) != Kind::Folder
    }

    fn folded_name(&self, at: usize) -> Cow<'a, str> {
        match String::from_utf8_lossy(self.index.name(at)) {
            Cow::Borrowed(name) => fold_case(name),
            Cow::Owned(name) => fold_case(&name).into_owned().into(),
        }
    }
}
