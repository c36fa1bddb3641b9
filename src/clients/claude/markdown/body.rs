//! The text that is left once frontmatter and block comments are gone, with a map back to the source.

use std::ops::Range;

#[derive(Debug)]
pub(super) enum Body {
    /// The source from this offset on, as it is.
    From(usize),
    /// Each piece gives where a stretch starts in `text`, and in the source.
    Joined { text: String, pieces: Vec<(usize, usize)> },
}

impl Body {
    /// `removed` is sorted. The client rebuilds a text that loses a comment, and its line ends become LF.
    pub fn new(source: &str, start: usize, removed: &[Range<usize>]) -> Self {
        if removed.is_empty() {
            return Self::From(start);
        }
        let (mut text, mut pieces) = (String::with_capacity(source.len()), Vec::new());
        let mut at = start;
        for gap in removed.iter().chain([&(source.len()..source.len())]) {
            for stretch in source[at..gap.start.max(at)].split_inclusive('\r') {
                pieces.push((text.len(), at));
                at += stretch.len();
                text.push_str(stretch.strip_suffix('\r').unwrap_or(stretch));
                if stretch.ends_with('\r') && !source[at..].starts_with('\n') {
                    text.push('\n');
                }
            }
            at = gap.end.max(at);
        }
        pieces.push((text.len(), source.len()));
        Self::Joined { text, pieces }
    }

    pub fn text<'a>(&'a self, source: &'a str) -> &'a str {
        match self {
            Self::From(start) => &source[*start..],
            Self::Joined { text, .. } => text,
        }
    }

    pub fn source_offset(&self, offset: usize) -> usize {
        match self {
            Self::From(start) => start + offset,
            Self::Joined { pieces, .. } => {
                let (in_text, in_source) = pieces[pieces.partition_point(|piece| piece.0 <= offset) - 1];
                in_source + (offset - in_text)
            }
        }
    }
}
