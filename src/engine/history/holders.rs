//! Finds the texts that share phrases with another, without comparing every pair.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

/// A phrase in more texts than this is boilerplate. The limit keeps the search linear.
const MAX_HOLDERS: usize = 16;

/// The different [`crate::lint::phrases`] of a text.
pub(super) type Phrases = HashSet<u64>;

/// For each phrase, the texts that hold it. A text is known by its position.
pub(super) struct Holders(HashMap<u64, Vec<usize>>);

impl Holders {
    pub fn new<'a>(texts: impl Iterator<Item = &'a Phrases>) -> Self {
        let mut all: HashMap<u64, Vec<usize>> = HashMap::default();
        for (index, phrases) in texts.enumerate() {
            for &phrase in phrases {
                let holders = all.entry(phrase).or_default();
                if holders.len() < MAX_HOLDERS {
                    holders.push(index);
                }
            }
        }
        Self(all)
    }

    /// How many of these phrases each text holds, for the texts that hold any.
    pub fn counts(&self, phrases: &Phrases) -> BTreeMap<usize, usize> {
        let mut counts = BTreeMap::new();
        for &index in phrases.iter().filter_map(|phrase| self.0.get(phrase)).flatten() {
            *counts.entry(index).or_default() += 1;
        }
        counts
    }
}
