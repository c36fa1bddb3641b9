//! Which of a project's files a rule's `paths` take in, without trying every pattern on every file.
//!
//! One pass finds the names that contain each literal text of any pattern. A pattern is then tried only on the files
//! at or under the names that hold its rarest text.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use rayon::prelude::*;

use super::{Pattern, fold_case};
use crate::clients::claude::Scope;
use crate::paths;
use crate::tree::{Kind, Listing, Node};

/// How many names one thread searches at a time.
const CHUNK: usize = 4096;

pub struct Search<'a> {
    root: &'a Path,
    /// Depth first, so all that a folder holds comes right after it. The root is first.
    entries: Vec<Entry<'a>>,
    /// For each literal text, the outermost entries whose names contain it, in order.
    holders: HashMap<String, Vec<Holder>>,
}

struct Entry<'a> {
    node: &'a Node,
    parent: usize,
    depth: usize,
    /// The first entry that is not this one or under it.
    end: usize,
}

impl<'a> Entry<'a> {
    fn folded_name(&self) -> Cow<'a, str> {
        match self.node.name.to_str() {
            Some(name) => fold_case(name),
            None => fold_case(&self.node.name.to_string_lossy()).into_owned().into(),
        }
    }
}

pub struct Hit {
    /// Its index, as [`Search::files_under`] gives it.
    pub file: usize,
    /// The index of what the pattern matched: the file itself, or a folder above it.
    pub matched: usize,
    base: usize,
    /// How many names into the path the pattern matched.
    pub depth: usize,
}

struct Holder {
    entry: usize,
    /// How many entries lie at or under this holder and those before it.
    covered: usize,
}

impl<'a> Search<'a> {
    /// Prepares to answer for `scopes`, and no others.
    pub fn new<'s>(root: &'a Path, listing: &'a Listing, scopes: impl Iterator<Item = &'s Scope>) -> Self {
        let mut texts: Vec<String> = scopes.flat_map(Scope::patterns).flat_map(Pattern::required_texts).collect();
        texts.sort_unstable();
        texts.dedup();
        let mut entries = Vec::new();
        flatten(listing.top(), 0, &mut entries);

        let mut holders: Vec<Vec<Holder>> = texts.iter().map(|_| Vec::new()).collect();
        // With no automaton no text has holders on record, and every file is tried.
        let Ok(automaton) = AhoCorasick::builder().ascii_case_insensitive(true).build(&texts) else {
            return Self { root, entries, holders: HashMap::new() };
        };
        let find_in = |(chunk, entries): (usize, &[Entry])| {
            let mut found = Vec::new();
            for (index, entry) in (chunk * CHUNK..).zip(entries) {
                let mut note =
                    |name: &[u8]| found.extend(automaton.find_overlapping_iter(name).map(|it| (it.pattern(), index)));
                match entry.node.name.as_encoded_bytes() {
                    name if name.is_ascii() => note(name),
                    _ => note(entry.folded_name().as_bytes()),
                }
            }
            found
        };
        let found: Vec<Vec<_>> = entries.par_chunks(CHUNK).enumerate().map(find_in).collect();
        for (text, index) in found.into_iter().flatten() {
            let so_far = &mut holders[text];
            if so_far.last().is_none_or(|last| entries[last.entry].end <= index) {
                let covered = so_far.last().map_or(0, |last| last.covered) + (entries[index].end - index);
                so_far.push(Holder { entry: index, covered });
            }
        }
        Self { root, entries, holders: texts.into_iter().zip(holders).collect() }
    }

    /// The files under `within` that `pattern` names, or whose folders it names, counting from `folder`.
    pub fn hits<'s>(
        &'s self,
        folder: &Path,
        within: &Path,
        pattern: &'s Pattern,
    ) -> impl Iterator<Item = Hit> + use<'s, 'a> {
        let base = self.index_of(folder).filter(|_| pattern.is_possible());
        let inner = if paths::is_within(folder, within) { self.index_of(within) } else { base };
        base.zip(inner).into_iter().flat_map(move |(base, inner)| {
            let depth_of = move |index: usize| self.entries[index].depth - self.entries[base].depth;
            let is_match = move |index: usize| {
                let name_of = |at: usize| self.entries[at].folded_name();
                pattern.may_end_in(&name_of(index), depth_of(index)) && {
                    let names: Vec<Cow<str>> = self.way(base, index).into_iter().map(name_of).collect();
                    pattern.matches(&names, !self.is_file(index))
                }
            };
            // A folder that matches takes in all under it, so the search goes on after it.
            let above = self.way(base, inner);
            let matched_above = above.into_iter().find(|&at| is_match(at));
            let mut covered = matched_above.map_or(0, |_| self.entries[inner].end);
            let matched = self.candidates(inner, pattern).flatten().filter(move |&index| {
                let is_new = index >= covered && is_match(index);
                covered = if is_new { self.entries[index].end } else { covered };
                is_new
            });
            let stretches = matched_above.map(|at| (at, inner)).into_iter().chain(matched.map(|at| (at, at)));
            stretches.flat_map(move |(at, top)| {
                let files = (top..self.entries[top].end).filter(|&index| self.is_file(index));
                files.map(move |file| Hit { file, matched: at, base, depth: depth_of(at) })
            })
        })
    }

    /// The path of a hit from the folder that was searched, with `/`.
    pub fn relative_path(&self, hit: &Hit) -> String {
        let names = self.way(hit.base, hit.file).into_iter().map(|at| self.entries[at].node.name.to_string_lossy());
        names.collect::<Vec<_>>().join("/")
    }

    /// Whether a folder that the walk did not enter lies under `folder` with a name that `scope` asks for.
    pub fn may_match_unlisted(&self, folder: &Path, scope: &Scope) -> bool {
        let texts = scope.positive_patterns().flat_map(Pattern::required_texts);
        let mut holders = texts.filter_map(|text| self.holders.get(&text)).flatten();
        holders.any(|holder| {
            let node = self.entries[holder.entry].node;
            node.kind != Kind::File && !node.is_entered() && paths::is_within(folder, &self.path(holder.entry))
        })
    }

    /// The files under a folder, in order, each by its index and that of its own folder.
    pub fn files_under(&self, folder: &Path) -> impl Iterator<Item = (usize, usize)> {
        let under = self.index_of(folder).into_iter().flat_map(|base| base..self.entries[base].end);
        under.filter(|&index| self.is_file(index)).map(|index| (index, self.entries[index].parent))
    }

    pub fn is_link(&self, index: usize) -> bool {
        self.entries[index].node.kind == Kind::Link
    }

    pub fn path(&self, index: usize) -> PathBuf {
        let mut path = self.root.to_owned();
        path.extend(self.way(0, index).into_iter().map(|at| &self.entries[at].node.name));
        path
    }

    fn is_file(&self, index: usize) -> bool {
        self.entries[index].node.kind != Kind::Folder
    }

    fn index_of(&self, folder: &Path) -> Option<usize> {
        folder.strip_prefix(self.root).ok()?.iter().try_fold(0, |parent, name| {
            // Siblings are sorted by name, and everything under one lies before the next.
            let under = &self.entries[parent + 1..self.entries[parent].end];
            let sibling_of = |mut index: usize| {
                while self.entries[index].parent != parent {
                    index = self.entries[index].parent;
                }
                index
            };
            let is_before = |entry: &Entry| {
                let sibling = if entry.parent == parent { entry } else { &self.entries[sibling_of(entry.parent)] };
                sibling.node.name.as_encoded_bytes() < name.as_encoded_bytes()
            };
            let at = under.partition_point(is_before);
            under.get(at).filter(|entry| entry.node.name == name).map(|_| parent + 1 + at)
        })
    }

    /// The stretches of entries under `base` in which `pattern` could match.
    fn candidates(&self, base: usize, pattern: &Pattern) -> impl Iterator<Item = Range<usize>> + use<'_> {
        let all = base + 1..self.entries[base].end;
        let under_base = |holders: &'_ [Holder]| -> Option<(usize, Range<usize>)> {
            let [from, to] = [all.start, all.end].map(|bound| holders.partition_point(|holder| holder.entry < bound));
            // A holder at or above the base hides those under it.
            let before = holders[..from].last();
            let is_hidden = before.is_some_and(|holder| self.entries[holder.entry].end > base);
            let covered = |count: usize| holders[..count].last().map_or(0, |holder| holder.covered);
            (!is_hidden).then(|| (covered(to) - covered(from), from..to))
        };
        let texts = pattern.required_texts();
        let choices = texts.iter().filter_map(|text| self.holders.get(text));
        let rarest =
            choices.filter_map(|holders| Some((under_base(holders)?, holders))).min_by_key(|((size, _), _)| *size);
        let holders = rarest.map(|((_, range), holders)| &holders[range]);
        let stretches = holders.into_iter().flatten().map(|holder| holder.entry..self.entries[holder.entry].end);
        stretches.chain(holders.is_none().then_some(all))
    }

    /// The entries from just under `base` down to `index`.
    fn way(&self, base: usize, index: usize) -> Vec<usize> {
        let mut way = vec![index; self.entries[index].depth - self.entries[base].depth];
        for step in (1..way.len()).rev() {
            way[step - 1] = self.entries[way[step]].parent;
        }
        way
    }
}

fn flatten<'a>(node: &'a Node, parent: usize, entries: &mut Vec<Entry<'a>>) {
    let index = entries.len();
    let depth = entries.get(parent).map_or(0, |parent| parent.depth + 1);
    entries.push(Entry { node, parent, depth, end: index + 1 });
    for child in node.children() {
        flatten(child, index, entries);
    }
    entries[index].end = entries.len();
}
