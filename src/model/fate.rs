//! How much of a file reaches the model.

use std::sync::{Mutex, PoisonError};

use serde::Serialize;

use crate::document::Document;
use crate::text::Chars;

/// How many limits a document remembers its fate under.
const MOST_REMEMBERED: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum When {
    Launch,
    Demand,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Whole,
    Prefix,
    Preview,
    Skipped,
    Never,
    External,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fate {
    pub when: When,
    pub status: Status,
    pub loaded: Chars,
    /// What a whole load would be. Zero for a file too large to read.
    pub whole: Chars,
    pub cut: Option<Cut>,
}

/// Where a file stops reaching the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cut {
    /// How many bytes arrive of the text that the client makes of the file.
    pub kept: usize,
    /// The first lost character, in the source.
    pub offset: usize,
    /// Its line in the file on disk.
    pub line: usize,
}

impl Fate {
    pub fn whole(when: When, chars: Chars) -> Self {
        Self { when, status: Status::Whole, loaded: chars, whole: chars, cut: None }
    }

    pub fn unloaded(status: Status) -> Self {
        Self { when: When::Never, status, loaded: Chars(0), whole: Chars(0), cut: None }
    }

    /// Whether text that was meant to load does not.
    pub fn loses_text(&self) -> bool {
        self.cut.is_some() || matches!(self.status, Status::Prefix | Status::Preview | Status::Skipped)
    }

    /// The fate of a document under one limit, worked out once. A survey meets the root's files again in every folder.
    pub fn remembered<Key: PartialEq + Send + 'static>(
        document: &Document,
        key: Key,
        cut: impl FnOnce() -> Self,
    ) -> Self {
        let known = document.derived(|| Mutex::new(Vec::<(Key, Self)>::new()));
        let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, fate)) = known.iter().find(|(other, _)| *other == key) {
            return *fate;
        }
        let fate = cut();
        // A limit can depend on the size of another file, which in an editor changes with each keystroke.
        if known.len() == MOST_REMEMBERED {
            known.remove(0);
        }
        // Most documents meet one limit, and a first push would make room for four.
        known.reserve_exact(1);
        known.push((key, fate));
        fate
    }
}
