//! Narrows the search for a glob to the entries that could match it, whatever its rules are.
//!
//! A glob has [`Clue`]s: texts that some name on every matching path must contain. One pass finds the names that contain
//! each clue of all the globs. A glob is then tried only at or under the names that hold its rarest clue.

use std::ops::Range;
use std::sync::{Arc, PoisonError};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::HashMap;

use super::clue::{Clue, Holder};
use super::index::{Index, ROOT};
use crate::text::fold_case;

/// Up to this many bytes of clues, the quickest kind of automaton is worth its memory.
const MOST_BYTES_FOR_A_TABLE: usize = 50_000;
/// How many clues are remembered besides those that were asked for last.
const MOST_SPARE_CLUES: usize = 10_000;

pub struct Sieve<'a> {
    index: &'a Index,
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

    /// The outermost entries whose names contain a clue, in order.
    pub fn holders(&self, clue: &Clue) -> impl Iterator<Item = usize> + use<'_> {
        self.holders.get(clue).into_iter().flat_map(|holders| holders.iter()).map(|holder| holder.entry as usize)
    }

    /// The stretches of entries under `base` in which a glob with these clues could match, in order.
    pub fn candidates(&self, base: usize, clues: &[Clue]) -> impl Iterator<Item = Range<usize>> + use<'_> {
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
    if clues.is_empty() {
        return Vec::new();
    }
    let texts = clues.iter().enumerate().flat_map(|(owner, clue)| clue.iter().map(move |text| (owner, text)));
    let (owners, texts): (Vec<usize>, Vec<&String>) = texts.unzip();
    let is_small = texts.iter().map(|text| text.len()).sum::<usize>() <= MOST_BYTES_FOR_A_TABLE;
    let is_worth_a_table = is_small && index.stretch(ROOT).len() > MOST_BYTES_FOR_A_TABLE;
    let kind = if is_worth_a_table { AhoCorasickKind::DFA } else { AhoCorasickKind::ContiguousNFA };
    let mut builder = AhoCorasick::builder();
    let Ok(automaton) = builder.ascii_case_insensitive(true).prefilter(false).kind(Some(kind)).build(&texts) else {
        return Vec::new();
    };

    let mut holders: Vec<Vec<Holder>> = clues.iter().map(|_| Vec::new()).collect();
    let mut search = |name: &[u8], at: usize| {
        for found in automaton.find_overlapping_iter(name) {
            let so_far = &mut holders[owners[found.pattern()]];
            if so_far.last().is_none_or(|last| index.stretch(last.entry as usize).end <= at) {
                let covered = so_far.last().map_or(0, |last| last.covered) + index.stretch(at).len() as u32;
                so_far.push(Holder { entry: at as u32, covered });
            }
        }
    };
    for at in index.stretch(ROOT).skip(1) {
        match index.name(at) {
            name if name.is_ascii() => search(name, at),
            name => search(fold_case(&String::from_utf8_lossy(name)).as_bytes(), at),
        }
    }
    holders
}
