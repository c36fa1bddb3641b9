//! The texts that a sieve looks for in an index's names, and the entries in which it has found them.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;

/// Case-folded texts, of which a name must contain at least one. `[ab]1` has the clue `a1` or `b1`.
pub type Clue = Vec<String>;

/// An outermost entry whose name contains a clue.
pub(super) struct Holder {
    pub entry: u32,
    /// How many entries lie at or under this holder and those before it.
    pub covered: u32,
}

/// The holders of the clues that were looked for so far. They stand for as long as the listing does.
#[derive(Default)]
pub(super) struct Memory(pub Mutex<HashMap<Clue, Arc<[Holder]>>>);
