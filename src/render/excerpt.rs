//! The few lines around a place, clipped and made inert, in the form that miette reads.
//!
//! miette panics past column 65,535, prints long lines whole and passes escapes through, so it never sees a real file.

use std::ops::Range;

use miette::{MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};
use unicode_segmentation::UnicodeSegmentation;

use super::terminal::{inert, width};
use crate::text::{CharBoundaries, Source};

pub(super) struct Excerpt {
    text: String,
    /// Where the place lies in `text`.
    pub span: Range<usize>,
    first_line: usize,
    line: usize,
    column: usize,
}

impl Excerpt {
    /// With `shows_previous`, the line before comes too: at a cut, that is the last one to arrive.
    pub fn new(source: &Source, span: &Range<usize>, columns: usize, shows_previous: bool) -> Self {
        let line = source.line_at(span.start);
        let (text, bounds) = (source.text(), source.line_span(line));
        let start = span.start.min(bounds.end);
        let end = span.end.clamp(start, bounds.end);
        let first_line = if shows_previous && start == bounds.start { line.saturating_sub(1).max(1) } else { line };

        let mut shown = if first_line < line { head(source.line(first_line), columns) + "\n" } else { String::new() };
        let before = tail(&text[bounds.start..start], columns / 2);
        let marked = head(&text[start..end], columns - width(&before));
        let rest = if marked.ends_with('…') { "" } else { &text[end..bounds.end] };
        let after = head(rest, columns.saturating_sub(width(&before) + width(&marked)));
        shown += &before;
        let at = shown.len();
        shown.extend([&marked, &after, "\n"]);
        Self { text: shown, span: at..at + marked.len(), first_line, line, column: source.column_at(span.start) }
    }
}

/// No line shows more than this, so no more is segmented.
const MOST_BYTES: usize = 2_000;

fn head(text: &str, columns: usize) -> String {
    let near = &text[..text.floor_boundary(MOST_BYTES)];
    let (pieces, is_whole) = fitting(near.graphemes(true), columns);
    pieces.concat() + if is_whole && near.len() == text.len() { "" } else { "…" }
}

fn tail(text: &str, columns: usize) -> String {
    let near = &text[text.ceil_boundary(text.len().saturating_sub(MOST_BYTES))..];
    let (pieces, is_whole) = fitting(near.graphemes(true).rev(), columns);
    let mark = if is_whole && near.len() == text.len() { "" } else { "…" };
    std::iter::once(mark).chain(pieces.iter().rev().map(String::as_str)).collect()
}

/// As many graphemes as fit with room for an ellipsis, and whether that was all of them.
fn fitting<'a>(graphemes: impl Iterator<Item = &'a str>, columns: usize) -> (Vec<String>, bool) {
    let (mut pieces, mut used) = (Vec::new(), 1);
    for grapheme in graphemes.filter(|grapheme| *grapheme != "\u{feff}") {
        let piece = if grapheme == "\t" { " ".into() } else { inert(grapheme).into_owned() };
        used += width(&piece);
        if used > columns {
            return (pieces, false);
        }
        pieces.push(piece);
    }
    (pieces, true)
}

impl SourceCode for Excerpt {
    /// miette asks once with context for the lines to draw, and once without for the position in the header.
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        before: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (line, column) = if before == 0 { (self.line, self.column) } else { (self.first_line, 1) };
        let (whole, count) = ((0, self.text.len()).into(), self.line - self.first_line + 1);
        Ok(Box::new(MietteSpanContents::new(self.text.as_bytes(), whole, line - 1, column - 1, count)))
    }
}
