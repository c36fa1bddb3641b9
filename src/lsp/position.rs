//! Places in a text as the protocol counts them: from zero, in UTF-16 units, with LF, CRLF and CR as line ends.
//!
//! A byte order mark takes no column, unless an editor sends one: most hide it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::text::{Chars, without_bom};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub line: usize,
    pub character: Chars,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

impl Span {
    pub fn touches(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    pub fn holds(self, position: Position) -> bool {
        (self.start..=self.end).contains(&position)
    }
}

pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let breaks = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes());
        let later = breaks.filter(|&at| !text[at..].starts_with("\r\n")).map(|at| at + 1);
        Self { text, starts: [text.len() - without_bom(text).len()].into_iter().chain(later).collect() }
    }

    /// The same, for the text of a file that is open with `buffer` as its text.
    pub fn as_in(buffer: &str, text: &'a str) -> Self {
        let mut lines = Self::new(text);
        if buffer.starts_with('\u{feff}') {
            lines.starts[0] = 0;
        }
        lines
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset).saturating_sub(1);
        let content = self.content(line);
        let before = self.text.get(content.start..offset.min(content.end)).unwrap_or_default();
        Position { line, character: Chars::of(before) }
    }

    pub fn span(&self, offsets: &Range<usize>) -> Span {
        Span { start: self.position(offsets.start), end: self.position(offsets.end) }
    }

    /// The same, but a span of no width goes on to the end of its line, so that it shows.
    pub fn visible_span(&self, offsets: &Range<usize>) -> Span {
        let span = self.span(offsets);
        if span.start == span.end {
            Span { end: self.position(self.content(span.start.line).end), ..span }
        } else {
            span
        }
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let content = self.content(position.line);
        content.start + position.character.prefix(&self.text[content]).len()
    }

    /// Where a line lies, without its line end.
    pub fn content(&self, line: usize) -> Range<usize> {
        let start_of = |line: usize| self.starts.get(line).copied().unwrap_or(self.text.len());
        let (start, end) = (start_of(line), start_of(line.saturating_add(1)));
        start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_end_counts_and_the_byte_order_mark_does_not() {
        let text = "\u{feff}a😀b\r\nc\rd\n";
        let lines = Lines::new(text);
        for (letter, line, character) in [('a', 0, 0), ('b', 0, 3), ('c', 1, 0), ('d', 2, 0)] {
            let (offset, position) = (text.find(letter).unwrap(), Position { line, character: Chars(character) });
            assert_eq!((lines.position(offset), lines.offset(position)), (position, offset));
        }
        assert_eq!(Lines::as_in(text, text).position(3), Position { line: 0, character: Chars(1) });
        assert_eq!(lines.position(text.len()), Position { line: 3, character: Chars(0) });
        assert_eq!(lines.offset(Position { line: 1, character: Chars(99) }), text.find("\rd").unwrap());
        assert_eq!(lines.offset(Position { line: usize::MAX, character: Chars(0) }), text.len());
    }
}
