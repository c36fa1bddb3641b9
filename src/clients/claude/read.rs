//! What it takes for the model to fetch a file itself, with Read or `cat`.
//!
//! The API counts tokens, and no tokenizer for current models is public, so token figures here are ranges.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::limits;
use crate::document::Document;
use crate::model::{Content, File};
use crate::text::{Bytes, Chars, Source, Tokens};

/// An estimate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct TokenRange {
    pub low: Tokens,
    pub high: Tokens,
}

impl TokenRange {
    /// From 4 down to 2.1 characters a token for ASCII, and from 0.7 to 1.5 tokens a character for CJK and emoji.
    pub fn of(text: &str) -> Self {
        let (mut narrow, mut accented, mut wide) = (0, 0, 0);
        // Most stretches are ASCII alone, which is many times quicker to tell than to count.
        for stretch in text.as_bytes().chunks(64) {
            if stretch.is_ascii() {
                narrow += stretch.len();
                continue;
            }
            for &byte in stretch {
                narrow += usize::from(byte < 0x80);
                accented += usize::from((0xC0..0xE0).contains(&byte));
                wide += usize::from(byte >= 0xE0) + usize::from(byte >= 0xF0);
            }
        }
        let low = (narrow + accented).div_ceil(4) + (wide * 7).div_ceil(10);
        Self { low: Tokens(low), high: Tokens((narrow * 10).div_ceil(21) + accented + (wide * 3).div_ceil(2)) }
    }
}

impl std::fmt::Display for TokenRange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // More digits would claim a precision that an estimate lacks.
        let step = if self.high.0 < 2_000 { 10 } else { 100 };
        write!(f, "{} to {}", Tokens(self.low.0 / step * step), Tokens(self.high.0.next_multiple_of(step)))
    }
}

/// How Read copes with a whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    OneCall,
    /// The estimate lies on both sides of the limit.
    MaybePages,
    /// Even the low estimate is over the limit.
    ProbablyPages,
    /// Over the limit in bytes, which is exact.
    Pages,
    /// This line alone is over the limit, even by the low estimate.
    Unpageable {
        line: usize,
    },
}

pub fn reading(file: &File) -> Reading {
    match &file.content {
        Content::Text(document) => reading_of(document),
        Content::Unreadable => Reading::OneCall,
        Content::TooLarge(_) => Reading::Pages,
    }
}

pub fn reading_of(document: &Document) -> Reading {
    let (limits, text) = (limits(), document.source.text());
    *document.derived(|| {
        if is_never_counted(text) {
            return Reading::OneCall;
        }
        let tokens = TokenRange::of(text);
        let is_over = |line: &str| !is_never_counted(line) && TokenRange::of(line).low > limits.read_tokens;
        let long_line = if tokens.low > limits.read_tokens { text.lines().position(is_over) } else { None };
        match long_line {
            Some(index) => Reading::Unpageable { line: index + 1 },
            None if document.size() > limits.read_bytes => Reading::Pages,
            None if tokens.low > limits.read_tokens => Reading::ProbablyPages,
            None if tokens.high > limits.read_tokens => Reading::MaybePages,
            None => Reading::OneCall,
        }
    })
}

/// Up to as many characters as the limit has tokens, the client does not ask for a count.
fn is_never_counted(text: &str) -> bool {
    let limit = limits().read_tokens.0;
    text.len() <= limit || (text.len() <= 3 * limit && Chars::of(text).0 <= limit)
}

/// One Read call, in lines on disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Page {
    pub offset: usize,
    pub limit: usize,
    /// False for a single line that may be over the limit by itself.
    pub fits: bool,
}

/// Calls that fetch `lines`, each sized to fit even by the high estimate.
pub fn pages(source: &Source, lines: RangeInclusive<usize>) -> Vec<Page> {
    let mut pages: Vec<Page> = Vec::new();
    let mut used = Tokens(0);
    for line in lines {
        let text = source.line(line);
        let cost = TokenRange::of(text).high + Tokens(1);
        used += cost;
        match pages.last_mut() {
            Some(page) if used <= limits().read_tokens => page.limit += 1,
            _ => {
                pages.push(Page {
                    offset: line,
                    limit: 1,
                    fits: cost <= limits().read_tokens || is_never_counted(text),
                });
                used = cost;
            }
        }
    }
    pages
}

/// Whether `cat` of a file this large gives the model only a preview.
pub fn cat_is_previewed(size: Bytes) -> bool {
    size > limits().bash_output_bytes
}
