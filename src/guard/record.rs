//! The entries of the record, and what they add up to. None holds a path or any text.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::content::Digest;
use super::lines::Lines;
use super::revision::Revision;

/// Entries only ever add to what was seen, so losing one is safe.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub file: Digest,
    /// The content that the line numbers belong to.
    pub content: Digest,
    /// A rewind takes whole prompts back.
    pub prompt: Option<Digest>,
    pub sight: Sight,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Sight {
    Load(Load),
    /// A page that the model read, or text that it wrote.
    Lines(Lines),
    Edit(Revision),
}

/// The client gave the file as instructions.
#[derive(Serialize, Deserialize)]
pub(super) struct Load {
    pub lines: Lines,
    pub at_launch: bool,
    pub is_cut: bool,
    /// What the client should have sent, to be held against its transcript.
    pub text: Digest,
    pub text_bytes: usize,
}

impl Entry {
    pub fn load(&self) -> Option<&Load> {
        if let Sight::Load(load) = &self.sight { Some(load) } else { None }
    }
}

/// The lines of one content that were seen, given the entries of its file in order.
pub(super) fn seen<'a>(entries: impl IntoIterator<Item = &'a Entry>, content: Digest) -> Lines {
    let mut by_content: HashMap<Digest, Lines> = HashMap::new();
    for entry in entries {
        let lines = match &entry.sight {
            Sight::Load(Load { lines, .. }) | Sight::Lines(lines) => lines,
            Sight::Edit(revision) => &revision.carry(by_content.entry(revision.before).or_default()),
        };
        by_content.entry(entry.content).or_default().add(lines);
    }
    by_content.remove(&content).unwrap_or_default()
}
