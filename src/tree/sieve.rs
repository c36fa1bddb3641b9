//! Finds the entries that a pattern matches, without trying every pattern on every entry.
//!
//! A pattern has [`Clue`]s, such as a text that some name on every matching path must contain. One pass finds the names
//! that hold each clue of all the patterns. A pattern is then tried only at or under the names that hold its rarest clue.

use std::ops::Range;
use std::sync::{Arc, PoisonError};

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input};
use foldhash::HashMap;

use super::clue::{Clue, Holder};
use super::index::{Folded, Index, ROOT};

/// Up to this many bytes of clues, the quickest kind of automaton is worth its memory.
const MOST_BYTES_FOR_A_TABLE: usize = 50_000;
/// How many clues are remembered besides those that were asked for last.
const MOST_SPARE_CLUES: usize = 10_000;

/// A client's pattern for the paths under some folder.
pub trait PathPattern {
    /// Patterns of one client that have the same text match the same paths.
    fn text(&self) -> &str;

    fn clues(&self) -> &[Clue];

    /// Whether it takes what it matches out of a scope.
    fn is_negated(&self) -> bool {
        false
    }

    /// Whether the path from `base` down to `at` matches. A folder that matches takes in all under it.
    fn matches_entry(&self, index: &Index, base: usize, at: usize) -> bool;
}

pub struct Match {
    pub at: usize,
    /// How many names the path from the base to `at` has.
    pub depth: usize,
    /// What it takes in of the folder that was searched.
    pub entries: Range<usize>,
}

pub struct Sieve<'a> {
    pub index: &'a Index,
    holders: HashMap<&'a Clue, Arc<[Holder]>>,
}

impl<'a> Sieve<'a> {
    /// Prepares to answer for these clues. Any other rules nothing out.
    pub fn new(index: &'a Index, clues: impl Iterator<Item = &'a Clue>) -> Self {
        let clues: foldhash::HashSet<&Clue> = clues.collect();
        let mut known = index.memory.0.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() > clues.len() + MOST_SPARE_CLUES {
            known.retain(|clue, _| clues.contains(clue));
        }
        let new: Vec<&Clue> = clues.iter().copied().filter(|clue| !known.contains_key(*clue)).collect();
        let found = new.iter().zip(find_holders(index, &new));
        known.extend(found.map(|(&clue, holders)| (clue.clone(), holders.into())));
        Self { index, holders: clues.into_iter().filter_map(|clue| Some((clue, known.get(clue)?.clone()))).collect() }
    }

    /// Whether an entry's name holds a clue, and no name above it does.
    pub fn is_holder(&self, clue: &Clue, at: usize) -> bool {
        let holders = self.holders.get(clue);
        holders.is_some_and(|holders| holders.binary_search_by_key(&at, |holder| holder.entry as usize).is_ok())
    }

    /// The outermost entries that a pattern matches, counting from `base`, as far as they bear on the folder `within`.
    /// That is `base` or lies under it.
    pub fn matches<'s>(
        &'s self,
        base: usize,
        within: usize,
        pattern: &'s dyn PathPattern,
    ) -> impl Iterator<Item = Match> + use<'s, 'a> {
        let index = self.index;
        let found =
            move |at, top| Match { at, depth: index.depth(at) - index.depth(base), entries: index.stretch(top) };
        let above = index.way_up(base, within).filter(|&at| pattern.matches_entry(index, base, at)).last();
        let mut stretches = self.candidates(within, pattern.clues());
        let mut rest = 0..0;
        let inside = std::iter::from_fn(move || {
            while above.is_none() {
                match rest.find(|&at| pattern.matches_entry(index, base, at)) {
                    Some(at) => {
                        rest.start = index.stretch(at).end;
                        return Some(found(at, at));
                    }
                    None => rest = stretches.next()?,
                }
            }
            None
        });
        above.map(|at| found(at, within)).into_iter().chain(inside)
    }

    /// The stretches of entries under `base` in which a pattern with these clues could match, in order.
    fn candidates(&self, base: usize, clues: &[Clue]) -> impl Iterator<Item = Range<usize>> + use<'_> {
        let index = self.index;
        let all = base + 1..index.stretch(base).end;
        let choices = clues.iter().filter_map(|clue| self.holders.get(clue)).filter_map(|holders| {
            let [from, to] =
                [all.start, all.end].map(|bound| holders.partition_point(|it| (it.entry as usize) < bound));
            // A holder at or above the base hides those under it.
            let is_hidden = holders[..from].last().is_some_and(|it| index.stretch(it.entry as usize).end > base);
            let covered = |count: usize| holders[..count].last().map_or(0, |holder| holder.covered);
            (!is_hidden).then(|| (covered(to) - covered(from), &holders[from..to]))
        });
        let rarest = choices.min_by_key(|(size, _)| *size).map(|(_, holders)| holders);
        let stretches = rarest.into_iter().flatten().map(move |holder| index.stretch(holder.entry as usize));
        stretches.chain(rarest.is_none().then_some(all))
    }
}

/// The holders of each clue, or nothing at all if there are too many clues to search for.
fn find_holders(index: &Index, clues: &[&Clue]) -> Vec<Vec<Holder>> {
    let (mut owners, mut texts, mut lengths) = (Vec::new(), Vec::new(), Vec::new());
    for (owner, clue) in clues.iter().enumerate() {
        match clue {
            Clue::Text(own) => {
                texts.extend(own);
                owners.resize(texts.len(), owner);
            }
            Clue::Length(own) => lengths.push((owner, own)),
        }
    }
    let mut holders: Vec<Vec<Holder>> = clues.iter().map(|_| Vec::new()).collect();
    let mut add = |owner: usize, at: usize| {
        let so_far = &mut holders[owner];
        if so_far.last().is_none_or(|last| index.stretch(last.entry as usize).end <= at) {
            let covered = so_far.last().map_or(0, |last| last.covered) + index.stretch(at).len() as u32;
            so_far.push(Holder { entry: at as u32, covered });
        }
    };
    if !texts.is_empty() {
        let Some(automaton) = automaton(index, &texts) else { return Vec::new() };
        let Folded { names, starts } = index.folded();
        // No text has a `/`, so none is found across two names.
        let mut at = ROOT + 1;
        for found in automaton.find_overlapping_iter(Input::new(names).range(starts[at] as usize..)) {
            while starts[at + 1] as usize <= found.start() {
                at += 1;
            }
            add(owners[found.pattern()], at);
        }
    }
    if !lengths.is_empty() {
        let mut by_length: HashMap<Option<usize>, Vec<usize>> = HashMap::default();
        for at in index.stretch(ROOT).skip(1) {
            let length = index.name(at).is_ascii().then(|| index.name(at).len());
            let fitting = lengths.iter().filter(|(_, wanted)| length.is_none_or(|length| wanted.contains(&length)));
            let owners = by_length.entry(length).or_insert_with(|| fitting.map(|(owner, _)| *owner).collect());
            owners.iter().for_each(|&owner| add(owner, at));
        }
    }
    holders
}

fn automaton(index: &Index, texts: &[&String]) -> Option<AhoCorasick> {
    let is_small = texts.iter().map(|text| text.len()).sum::<usize>() <= MOST_BYTES_FOR_A_TABLE;
    let is_worth_a_table = is_small && index.stretch(ROOT).len() > MOST_BYTES_FOR_A_TABLE;
    let kind = if is_worth_a_table { AhoCorasickKind::DFA } else { AhoCorasickKind::ContiguousNFA };
    AhoCorasick::builder().prefilter(false).kind(Some(kind)).build(texts).ok()
}
