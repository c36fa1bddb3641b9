//! What a sieve looks for in an index's names, and the entries in which it has found it.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

/// Something that holds for at least one name on every path that a glob matches.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Clue {
    /// The case-folded name contains one of these texts. `[ab]1` has `a1` and `b1`.
    Text(Vec<String>),
    /// The name has so many characters, or is not ASCII. Clients count other characters in different ways.
    Length(RangeInclusive<usize>),
}

impl Clue {
    #[cfg(any(test, fuzzing))]
    pub fn holds_for(&self, folded_name: &str) -> bool {
        match self {
            Self::Text(texts) => texts.iter().any(|text| folded_name.contains(text)),
            Self::Length(lengths) => !folded_name.is_ascii() || lengths.contains(&folded_name.len()),
        }
    }
}

/// An outermost entry for whose name a clue holds.
pub(super) struct Holder {
    pub entry: u32,
    /// How many entries lie at or under this holder and those before it.
    pub covered: u32,
}

/// The holders of the clues that were looked for so far. They stand for as long as the listing does.
#[derive(Default)]
pub(super) struct Memory(pub Mutex<HashMap<Clue, Arc<[Holder]>>>);
