//! A file before and after a change, and how much of a stretch of it survives.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::suppress::directives;
use crate::document::Document;
use crate::load::Status;
use crate::profile::Profile;

pub(super) const CONFIRMATION: &str = "loadlint-accept-tail-loss";

/// A file that some model could not see whole, and that the change under review rewrote.
pub struct Rewrite {
    pub path: PathBuf,
    /// From the top of the repository, with `/`.
    pub git_path: String,
    /// The commit that holds the earlier version.
    pub commit: String,
    pub is_prose: bool,
    pub before: Document,
    pub unseen: Vec<Unseen>,
    pub after: Document,
    /// Every other file of the change, before and after: text may have moved there.
    pub others: Arc<Vec<(PathBuf, String, String)>>,
    /// In a merge, the file at the merge base and on the other side. What that side removed is not lost here.
    pub merged: Option<(String, String)>,
}

/// The part of the earlier version that one profile never loaded.
pub struct Unseen {
    pub profile: Profile,
    pub status: Status,
    pub from: usize,
}

/// Names one version of a file, whatever its line ends. A confirmation in the config quotes it.
///
/// This is FNV-1a. Confirmations are stored in users' files, so it must never change.
pub fn version_id(version: &[u8]) -> String {
    let bytes = version.iter().filter(|&&byte| byte != b'\r');
    let hash =
        bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    format!("{:012x}", (hash ^ (hash >> 48)) & 0xffff_ffff_ffff)
}

/// Names how a version ends. A comment quotes it, so that edits further up, by a rebase or a squash, do not void it.
pub fn ending_id(document: &Document) -> String {
    const BYTES: usize = 400;
    let mut ending: Vec<u8> =
        document.bytes().iter().rev().filter(|byte| !byte.is_ascii_whitespace()).take(BYTES).copied().collect();
    ending.reverse();
    version_id(&ending)
}

/// The ids in the comments that `after` adds. One that was there already has been spent on an earlier loss.
pub fn new_confirmations<'a>(before: &'a Document, after: &'a Document) -> impl Iterator<Item = &'a str> {
    let ids = |document| directives(document, CONFIRMATION).flat_map(|(_, ids)| ids);
    let mut spent = Pool::of(ids(before));
    ids(after).filter(move |id| !spent.take(id))
}

pub(super) struct Loss {
    pub words: usize,
    pub lost_words: usize,
    /// The lines of the earlier version that are mostly gone.
    pub lost_lines: Vec<Range<usize>>,
}

/// A multiset: text that repeats survives only as often as it is still there.
struct Pool<T>(HashMap<T, usize>);

impl<T: Hash + Eq> Pool<T> {
    fn of(items: impl IntoIterator<Item = T>) -> Self {
        let mut counts = HashMap::new();
        items.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
        Self(counts)
    }

    fn take(&mut self, item: &T) -> bool {
        self.0.get_mut(item).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }
}

impl Rewrite {
    /// How much of the earlier version from `from` on is nowhere in the change.
    ///
    /// Whole lines are matched first. What is left is matched by runs of words, so that rewrapping loses nothing.
    pub(super) fn loss(&self, from: usize) -> Loss {
        let before = self.before.source.text();
        let mut present: Vec<&str> = lines(self.after.source.text()).collect();
        for (_, earlier, later) in self.others.iter().filter(|(path, ..)| *path != self.path) {
            present.extend(added_lines(earlier, later));
        }
        if let Some((base, other_side)) = &self.merged {
            present.extend(added_lines(other_side, base));
        }
        let mut pool = Pool::of(present.iter().copied());
        let changed_head: Vec<&str> = lines(&before[..from]).filter(|line| !pool.take(line)).collect();
        let changed_tail: Vec<&str> = lines(&before[from..]).filter(|line| !pool.take(line)).collect();
        present.retain(|line| pool.take(line));

        let mut runs = Runs::default();
        let mut pool = Pool::of(present.iter().flat_map(|line| runs.of(line)));
        let mut runs = Runs::default();
        for run in changed_head.iter().flat_map(|line| runs.of(line)) {
            pool.take(&run);
        }
        let mut loss = Loss { words: words(&before[from..]).count(), lost_words: 0, lost_lines: Vec::new() };
        for line in changed_tail {
            let runs = runs.of(line);
            let lost = runs.iter().filter(|run| !pool.take(run)).count();
            loss.lost_words += lost;
            if lost * 2 > runs.len() {
                let start = line.as_ptr().addr() - before.as_ptr().addr();
                loss.lost_lines.push(start..start + line.len());
            }
        }
        loss
    }
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

fn added_lines<'a>(earlier: &'a str, later: &'a str) -> impl Iterator<Item = &'a str> {
    let mut old = Pool::of(lines(earlier));
    lines(later).filter(move |line| !old.take(line))
}

/// Runs of ASCII letters and digits, in pieces of bounded length, and each other letter or symbol alone.
fn words(text: &str) -> impl Iterator<Item = &str> {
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

/// Hashes each word together with the one before it, across lines.
#[derive(Default)]
struct Runs<'a> {
    previous: &'a str,
}

impl<'a> Runs<'a> {
    fn of(&mut self, line: &'a str) -> Vec<u64> {
        let hashes = words(line).map(|word| {
            let mut hasher = DefaultHasher::new();
            (std::mem::replace(&mut self.previous, word), word).hash(&mut hasher);
            hasher.finish()
        });
        hashes.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_ids_are_a_stored_format() {
        // FNV-1a of "a" is af63dc4c8601ec8c.
        assert_eq!(version_id(b"a"), "dc4c860143ef");
        let ending = |text: String| ending_id(&Document::parse(text.into_bytes()));
        assert_eq!(ending(format!("top\n{}\r\n", "a ".repeat(400))), version_id(&[b'a'; 400]));
        assert_eq!(version_id(b"a\r\nb"), version_id(b"a\nb"));
    }
}
