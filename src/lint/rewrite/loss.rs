//! Decides whether the end of a file is gone.
//!
//! A model that overwrites a file cannot keep an end that it never saw. So if the end survives, whoever made the
//! change saw it, and what they removed above it was their choice.

use std::collections::HashSet;
use std::ops::Range;

use super::words::{Pool, added_text, lines, words};

/// An unbroken ending of this many words is a loss, however much of the unseen part is left.
const LONG_ENDING_WORDS: usize = 300;
/// A shorter ending is a loss if most of the unseen part went with it. Fewer words than this are an edit to a last line.
const LEAST_ENDING_WORDS: usize = 10;
/// This many words of the very end show that it was kept.
const KEPT_END_WORDS: usize = 2;
/// This many words in a row interrupt a lost ending. Fewer, such as a heading, can match by chance.
const INTERRUPTING_WORDS: usize = 8;
/// An unseen part with fewer words than this may be a last line that was only reworded.
const SHORT_TAIL_WORDS: usize = 30;
/// A changed line is judged in pieces of this many words, since one line can be a whole section.
const PIECE_WORDS: usize = 16;

pub struct Loss {
    /// In the unseen part.
    pub words: usize,
    pub lost_words: usize,
    /// The stretches of the earlier version that are mostly gone, in order.
    pub spans: Vec<Range<usize>>,
    /// Where the unbroken lost ending starts.
    pub ending: usize,
}

/// Lines that may hold the text now.
#[derive(Clone, Copy)]
pub struct Addition<'a> {
    pub text: &'a str,
    /// The lines that the same file lost. The words that an edited line already had did not move there.
    pub replaced: &'a str,
}

impl<'a> Addition<'a> {
    pub fn whole(text: &'a str) -> Self {
        Self { text, replaced: "" }
    }
}

/// Which words of an earlier version are still somewhere in the change.
pub(super) struct Survival<'a> {
    before: &'a str,
    after: &'a str,
    lines: Vec<Line<'a>>,
}

struct Line<'a> {
    text: &'a str,
    /// Whether the earlier version had it only once. A line that repeats may be left over from the seen part.
    is_unique: bool,
    /// For each word, whether it is gone. Empty if the line is there unchanged.
    lost: Vec<bool>,
}

/// A line, or a part of a long one.
struct Piece {
    span: Range<usize>,
    words: usize,
    lost_words: usize,
    is_unique: bool,
}

impl Piece {
    fn is_lost(&self) -> bool {
        self.lost_words * 2 > self.words
    }
}

/// A quick test that needs no model. If it says no, `after` has the end of `before`, wherever that was cut.
pub fn may_lose_ending(before: &str, after: &str) -> bool {
    let Some(last) = content_lines(before).next_back() else { return false };
    let count = |text| lines(text).filter(|line| *line == last).count();
    let keeps_the_end = words(last).count() >= KEPT_END_WORDS && count(before) == 1 && count(after) > 0;
    !keeps_the_end && !added_text(after, before).is_empty()
}

/// The lines with words, but not our own comments: those come and go at the end of a file.
fn content_lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let is_ours = |line: &str| line.starts_with("<!-- loadlint-") && line.ends_with("-->");
    lines(text).filter(move |line| !is_ours(line) && words(line).next().is_some())
}

/// Each word with the one before it.
fn pairs<'a>(previous: &mut &'a str, line: &'a str) -> Vec<(&'a str, &'a str)> {
    words(line).map(|word| (std::mem::replace(previous, word), word)).collect()
}

impl<'a> Survival<'a> {
    /// Whole lines are matched first. What is left is matched by pairs of words, so that rewrapping loses nothing.
    pub fn of(before: &'a str, after: &'a str, elsewhere: &[Addition<'a>]) -> Self {
        let additions = [&[Addition::whole(after)], elsewhere].concat();
        let mut spare_lines = Pool::of(additions.iter().flat_map(|addition| content_lines(addition.text)));
        let earlier: Vec<(&str, bool)> = content_lines(before).map(|line| (line, spare_lines.take(&line))).collect();

        let mut spare_pairs = Vec::new();
        for addition in additions {
            let (mut previous_old, mut previous_new) = ("", "");
            let mut old = Pool::of(lines(addition.replaced).flat_map(|line| pairs(&mut previous_old, line)));
            let new_lines = content_lines(addition.text).filter(|line| spare_lines.take(line));
            spare_pairs
                .extend(new_lines.flat_map(|line| pairs(&mut previous_new, line)).filter(|pair| !old.take(pair)));
        }
        let mut pool = Pool::of(spare_pairs);
        let (counts, mut previous) = (Pool::of(content_lines(before)), "");
        let lines = earlier.into_iter().map(|(text, is_unchanged)| {
            let pairs = if is_unchanged { Vec::new() } else { pairs(&mut previous, text) };
            let lost = pairs.iter().map(|pair| !pool.take(pair)).collect();
            Line { text, is_unique: counts.count(&text) == 1, lost }
        });
        Self { before, after, lines: lines.collect() }
    }

    /// The loss, if the change has the marks of an overwrite by a model that saw the file only up to `from`.
    pub fn lost_tail(&self, from: usize) -> Option<Loss> {
        let pieces = self.pieces(from);
        let words: usize = pieces.iter().map(|piece| piece.words).sum();
        let lost_words: usize = pieces.iter().map(|piece| piece.lost_words).sum();
        let ending = lost_ending(&pieces);
        let start = ending.iter().find(|piece| piece.is_lost())?.span.start;
        let ending_words: usize = ending.iter().filter(|piece| piece.is_lost()).map(|piece| piece.lost_words).sum();
        let is_overwrite = ending_words >= LONG_ENDING_WORDS
            || (ending_words >= LEAST_ENDING_WORDS && lost_words * 2 > words)
            || pieces.iter().all(Piece::is_lost);
        if !is_overwrite || (words < SHORT_TAIL_WORDS && self.is_reworded(from)) {
            return None;
        }
        let spans = pieces.into_iter().filter(Piece::is_lost).map(|piece| piece.span).collect();
        Some(Loss { words, lost_words, spans, ending: start })
    }

    fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.before.as_ptr().addr()
    }

    fn lines_from(&self, from: usize) -> &[Line<'a>] {
        &self.lines[self.lines.partition_point(|line| self.offset(line.text) + line.text.len() <= from)..]
    }

    fn pieces(&self, from: usize) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for line in self.lines_from(from) {
            let all = words(line.text).enumerate().map(|(index, word)| (word, line.lost.get(index) == Some(&true)));
            let unseen: Vec<(&str, bool)> = all.filter(|(word, _)| self.offset(word) + word.len() > from).collect();
            // From the end, so that the piece which decides most is a whole one.
            for piece in unseen.rchunks(PIECE_WORDS).rev() {
                let (first, last) = (piece[0].0, piece[piece.len() - 1].0);
                pieces.push(Piece {
                    span: self.offset(first)..self.offset(last) + last.len(),
                    words: piece.len(),
                    lost_words: piece.iter().filter(|(_, is_lost)| *is_lost).count(),
                    is_unique: line.is_unique,
                });
            }
        }
        pieces
    }

    /// Whether new last lines have a third of the words of the old ones. Numbers are left out, as dates change.
    fn is_reworded(&self, from: usize) -> bool {
        let vocabulary = |line| words(line).filter(|word| word.contains(char::is_alphabetic)).map(str::to_lowercase);
        let old_lines = self.lines_from(from);
        let old: HashSet<String> = old_lines.iter().flat_map(|line| vocabulary(line.text)).collect();
        let known: HashSet<&str> = content_lines(self.before).collect();
        let last_lines = content_lines(self.after).rev().take(old_lines.len() + 2);
        let new: HashSet<String> = last_lines.filter(|line| !known.contains(line)).flat_map(vocabulary).collect();
        // A line that is far longer than the tail keeps most of its words even when its end is cut off.
        let is_short = old_lines.iter().map(|line| words(line.text).count()).sum::<usize>() < 3 * SHORT_TAIL_WORDS;
        is_short && !new.is_empty() && old.intersection(&new).count() * 3 >= old.len()
    }
}

/// The pieces after the last text that was kept.
fn lost_ending(pieces: &[Piece]) -> &[Piece] {
    let (mut kept_words, mut lost_unique_text) = (0, false);
    for (index, piece) in pieces.iter().enumerate().rev().filter(|(_, piece)| piece.is_unique) {
        if piece.is_lost() {
            (kept_words, lost_unique_text) = (0, true);
            continue;
        }
        kept_words += piece.words - piece.lost_words;
        if !lost_unique_text && kept_words >= KEPT_END_WORDS {
            return &[];
        }
        if kept_words >= INTERRUPTING_WORDS {
            return &pieces[index + 1..];
        }
    }
    pieces
}
