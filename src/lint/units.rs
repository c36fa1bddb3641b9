//! The units in which budgets are set, and sizes as a baseline records them.

use crate::config::Budget;
use crate::text::{Chars, grouped};

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Chars,
    Bytes,
    Lines,
}

impl Unit {
    pub const ALL: [Self; 3] = [Self::Chars, Self::Bytes, Self::Lines];

    pub fn name(self) -> &'static str {
        match self {
            Self::Chars => "characters",
            Self::Bytes => "bytes",
            Self::Lines => "lines",
        }
    }

    pub fn measure(self, text: &str) -> u64 {
        (match self {
            Self::Chars => Chars::of(text).0,
            Self::Bytes => text.len(),
            Self::Lines => text.lines().count(),
        }) as u64
    }

    /// What a baseline records of a size that was measured on `text`.
    pub fn recorded(self, size: u64, text: &str) -> u64 {
        if self == Self::Lines { size } else { as_with_lf(size, text) as u64 }
    }

    pub fn limit(self, budget: &Budget) -> Option<u64> {
        match self {
            Self::Chars => budget.chars.map(|chars| chars.0 as u64),
            Self::Bytes => budget.bytes.map(|bytes| bytes.0),
            Self::Lines => budget.lines.map(|lines| lines as u64),
        }
    }

    pub fn against(self, size: u64, limit: u64) -> String {
        format!(
            "{} {}, {} over the project's budget of {}",
            grouped(size),
            self.name(),
            grouped(size - limit),
            grouped(limit)
        )
    }
}

/// A size less the CRs of the CRLFs in `text`, so that a baseline holds however git checks the file out.
pub fn as_with_lf(size: impl TryInto<usize>, text: &str) -> usize {
    size.try_into().unwrap_or(usize::MAX).saturating_sub(memchr::memmem::find_iter(text.as_bytes(), "\r\n").count())
}
