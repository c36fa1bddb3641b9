//! Text as lines, words and phrases, so that it can be found again after it was rewrapped or moved.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::FixedState;

/// A multiset: text that repeats survives only as often as it is still there.
pub(super) struct Pool<T>(HashMap<T, usize>);

impl<T: Hash + Eq> Pool<T> {
    pub fn of(items: impl IntoIterator<Item = T>) -> Self {
        let mut counts = HashMap::default();
        for item in items {
            *counts.entry(item).or_default() += 1;
        }
        Self(counts)
    }

    /// Removes one such item, and says whether there was one.
    pub fn take(&mut self, item: &T) -> bool {
        let Some(count @ 1..) = self.0.get_mut(item) else { return false };
        *count -= 1;
        true
    }

    pub fn count(&self, item: &T) -> usize {
        self.0.get(item).copied().unwrap_or(0)
    }
}

/// The lines that are not empty, trimmed.
pub(super) fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

/// The lines that `later` has more often than `earlier`.
pub fn added_text(earlier: &str, later: &str) -> String {
    let mut old = Pool::of(lines(earlier));
    lines(later).filter(|line| !old.take(line)).flat_map(|line| [line, "\n"]).collect()
}

/// A hash of each four words in a row, across lines. Texts that share many have one origin.
pub fn phrases(text: &str) -> impl Iterator<Item = u64> {
    const WORDS: usize = 4;
    let mut phrase = [0; WORDS];
    let hashes = words(text).map(move |word| {
        phrase.rotate_left(1);
        phrase[WORDS - 1] = FixedState::default().hash_one(word);
        // Each word is hashed once. The rotation makes their order count.
        phrase.iter().fold(0, |hash: u64, &word| hash.rotate_left(13).wrapping_add(word))
    });
    hashes.skip(WORDS - 1)
}

/// Runs of ASCII letters and digits, in pieces of bounded length, and each other letter or symbol alone.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    const MAX_WORD: usize = 16;
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || (c.is_ascii() && !c.is_ascii_alphanumeric()));
        let ascii = rest.bytes().take(MAX_WORD).take_while(u8::is_ascii_alphanumeric).count();
        let (word, after) = rest.split_at(ascii.max(rest.chars().next()?.len_utf8()));
        rest = after;
        Some(word)
    })
}
