//! Units of size, and text with a way from offsets to lines.

use std::borrow::Cow;
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Range, Sub};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

macro_rules! unit {
    ($(#[$doc:meta])* $name:ident($count:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub $count);

        impl Add for $name {
            type Output = Self;
            fn add(self, other: Self) -> Self {
                Self(self.0.saturating_add(other.0))
            }
        }

        impl AddAssign for $name {
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        /// Stops at zero: no size is negative.
        impl Sub for $name {
            type Output = Self;
            fn sub(self, other: Self) -> Self {
                Self(self.0.saturating_sub(other.0))
            }
        }

        impl Sum for $name {
            fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
                sizes.fold(Self(0), Add::add)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&grouped(self.0))
            }
        }
    };
}

unit! {
    /// UTF-16 code units, which is what Claude Code counts: 中 is one, 😀 is two.
    Chars(usize)
}
unit! {
    /// Bytes on disk.
    Bytes(u64)
}
unit! {
    /// Cells of a terminal: 中 and 😀 take two each, and a combining mark none.
    Columns(usize)
}
unit! {
    /// Model tokens.
    Tokens(usize)
}

impl Chars {
    pub fn of(text: &str) -> Self {
        if text.is_ascii() {
            return Self(text.len());
        }
        // One unit for each byte that starts a character, and another where that character has four bytes.
        Self(text.bytes().map(|byte| usize::from(byte & 0xC0 != 0x80) + usize::from(byte >= 0xF0)).sum())
    }

    /// The longest start of `text` that has at most this many characters and splits none.
    pub fn prefix(self, text: &str) -> &str {
        let mut used = 0;
        let past = text.char_indices().find(|(_, c)| {
            used += c.len_utf16();
            used > self.0
        });
        past.map_or(text, |(end, _)| &text[..end])
    }
}

impl Columns {
    pub fn of(text: &str) -> Self {
        Self(if text.is_ascii() { text.len() } else { unicode_width::UnicodeWidthStr::width(text) })
    }
}

impl Bytes {
    pub fn of(content: impl AsRef<[u8]>) -> Self {
        Self(content.as_ref().len() as u64)
    }
}

/// A whole number with thousands separators.
pub fn grouped(number: impl ToString) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// "1 file", "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c", with the items past `most` counted rather than named.
pub fn listed<T: fmt::Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut names: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    match items.count() {
        0 => {}
        more => names.push(format!("{} more", grouped(more))),
    }
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

/// A user's text, cut short enough to quote in a message. No visible character is split.
pub fn clipped(text: &str) -> Cow<'_, str> {
    const MOST_GRAPHEMES: usize = 80;
    // One grapheme can be as long as its author likes.
    let head = Chars(MOST_GRAPHEMES * 8).prefix(text);
    let end = head.grapheme_indices(true).nth(MOST_GRAPHEMES).map_or(head.len(), |(end, _)| end);
    if end == text.len() { text.into() } else { format!("{}…", &text[..end]).into() }
}

/// The share that `part` is of `whole`, rounded down so that a loss never reads as 100%.
pub fn percent(part: Chars, whole: Chars) -> usize {
    (part.0.saturating_mul(100)).checked_div(whole.0).unwrap_or(100)
}

/// In lower case, one character at a time. Where a pattern ignores case, both it and the paths go through this.
pub fn fold_case(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.chars().flat_map(char::to_lowercase).collect())
    }
}

/// Without the one byte order mark that may open a file.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The line break to write into a text: the one that most of its lines have, as editors choose it.
pub fn line_end(text: &str) -> &'static str {
    if text.matches("\r\n").count() * 2 > text.matches('\n').count() { "\r\n" } else { "\n" }
}

/// White space as JavaScript defines it: with the byte order mark, without U+0085.
pub fn is_js_space(c: char) -> bool {
    c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}')
}

pub fn js_trim(text: &str) -> &str {
    text.trim_matches(is_js_space)
}

/// Where `js_trim(text)` lies in `text`.
pub fn js_trimmed_span(text: &str) -> Range<usize> {
    let start = text.len() - text.trim_start_matches(is_js_space).len();
    start..start + js_trim(text).len()
}

/// The decoded content of a file. Lines and columns count from 1.
#[derive(Debug, Default)]
pub struct Source {
    text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(text: String) -> Self {
        Self { text, line_starts: OnceLock::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1)).collect()
        })
    }

    /// A final line break ends the last line; it does not start another.
    pub fn line_count(&self) -> usize {
        self.line_starts().len() - usize::from(self.text.is_empty() || self.text.ends_with('\n'))
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The column in UTF-16 units, as editors and SARIF count it. A byte order mark takes none.
    pub fn column_at(&self, offset: usize) -> usize {
        let start = self.line_span(self.line_at(offset)).start;
        let before = &self.text[start..offset];
        Chars::of(if start == 0 { before.trim_start_matches('\u{feff}') } else { before }).0 + 1
    }

    /// Where a line lies, without its line break. Lines past the last are empty, at the end.
    pub fn line_span(&self, line: usize) -> Range<usize> {
        let start_of = |index: usize| self.line_starts().get(index).copied().unwrap_or(self.text.len());
        let start = start_of(line.saturating_sub(1));
        let whole = &self.text[start..start_of(line)];
        let bare = whole.strip_suffix('\n').map_or(whole, |rest| rest.strip_suffix('\r').unwrap_or(rest));
        start..start + bare.len()
    }

    pub fn line(&self, line: usize) -> &str {
        &self.text[self.line_span(line)]
    }
}

/// Moves a byte offset to where a string can be sliced. An offset past the end gives the end.
///
/// These stand in for `str::floor_char_boundary` and `str::ceil_char_boundary`, which need Rust 1.91.
pub trait CharBoundaries {
    /// The last boundary at or before `offset`.
    fn floor_boundary(&self, offset: usize) -> usize;
    /// The first boundary at or after `offset`.
    fn ceil_boundary(&self, offset: usize) -> usize;
}

impl CharBoundaries for str {
    fn floor_boundary(&self, offset: usize) -> usize {
        (0..=offset.min(self.len())).rfind(|&at| self.is_char_boundary(at)).unwrap_or(0)
    }

    fn ceil_boundary(&self, offset: usize) -> usize {
        (offset..self.len()).find(|&at| self.is_char_boundary(at)).unwrap_or(self.len())
    }
}

/// The spans of `text` that spell the same, together, in the order of the first of each.
///
/// A file can mention one name thousands of times, and so that name is looked up once.
pub fn same_spellings(text: &str, spans: impl IntoIterator<Item = Range<usize>>) -> Vec<Vec<Range<usize>>> {
    let (mut groups, mut positions) = (Vec::<Vec<_>>::new(), foldhash::HashMap::default());
    for span in spans {
        let position = *positions.entry(&text[span.clone()]).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => group.push(span),
            None => groups.push(vec![span]),
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_move_to_the_nearest_boundary() {
        let offsets = [0, 1, 2, 4, 5, 6, 7, usize::MAX];
        assert_eq!(offsets.map(|offset| "a😀é".floor_boundary(offset)), [0, 1, 1, 1, 5, 5, 7, 7]);
        assert_eq!(offsets.map(|offset| "a😀é".ceil_boundary(offset)), [0, 1, 5, 5, 5, 7, 7, 7]);
    }

    #[test]
    fn characters_are_utf16_units() {
        assert_eq!(Chars::of("aé中😀"), Chars(5));
        assert_eq!(Chars(2).prefix("a😀b"), "a");
        assert_eq!(Chars(3).prefix("a😀b"), "a😀");
    }

    #[test]
    fn lines_and_columns_count_from_one() {
        let source = Source::new("\u{feff}ab\r\n中x\n".into());
        assert_eq!((source.line_count(), source.line(2)), (2, "中x"));
        assert_eq!((source.line_at(4), source.column_at(4)), (1, 2));
        assert_eq!((source.line_at(10), source.column_at(10)), (2, 2));
    }

    #[test]
    fn a_new_line_ends_as_most_do() {
        assert_eq!(["", "a\r\n", "a\nb\r\nc\r\n", "a\r\nb\nc\n"].map(line_end), ["\n", "\r\n", "\r\n", "\n"]);
    }

    #[test]
    fn lists_read_as_english() {
        assert_eq!(listed(["a"], 3), "a");
        assert_eq!(listed(["a", "b", "c"], 3), "a, b and c");
        assert_eq!(listed(["a", "b", "c", "d"], 2), "a, b and 2 more");
        assert_eq!(grouped(1_234_567), "1,234,567");
    }
}
