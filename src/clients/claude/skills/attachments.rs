//! The files that `@path` in the body of a skill or a command attaches when it is invoked.
//!
//! These are not imports. The client looks in the raw text, so code and comments hide nothing, and it takes any
//! extension. Measured on 2.1.358.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::active;
use crate::clients::claude::ClaudeText;
use crate::document::Document;
use crate::paths;
use crate::text::{CharBoundaries, is_js_space, same_spellings};

/// Longer than any path that a system opens.
const LONGEST_NAME_BYTES: usize = 4_096;

pub struct Attachment {
    /// Each place that spells it so, from the `@` on.
    pub spans: Vec<Range<usize>>,
    name: String,
}

impl Attachment {
    /// Where the client looks, when it found the skill at `skill` and works in `start`. A leading `~` stays.
    pub fn path(&self, skill: &Path, start: &Path) -> PathBuf {
        if self.name.starts_with("~/") {
            return PathBuf::from(&self.name);
        }
        let folders = [("${CLAUDE_SKILL_DIR}/", paths::parent(skill)), ("${CLAUDE_PROJECT_DIR}/", start)];
        let placed = folders.into_iter().find_map(|(prefix, folder)| Some((folder, self.name.strip_prefix(prefix)?)));
        let (folder, name) = placed.unwrap_or((start, &self.name));
        paths::join(folder, name)
    }
}

/// Every name that the client tries, in order.
pub fn find(document: &Document) -> &[Attachment] {
    document.derived::<Vec<Attachment>>(|| {
        let source = document.source.text();
        let attachment =
            |spans: Vec<Range<usize>>| Some(Attachment { name: name_at(source, spans[0].start)?.0.into(), spans });
        same_spellings(source, tokens(document)).into_iter().filter_map(attachment).collect()
    })
}

fn tokens(document: &Document) -> Vec<Range<usize>> {
    let (source, start) = (document.source.text(), document.body_start());
    let mut found: Vec<Range<usize>> = Vec::new();
    for at in memchr::memchr_iter(b'@', source.as_bytes()) {
        if at >= found.last().map_or(start, |last| last.end)
            && source[start..at].chars().next_back().is_none_or(|c| is_js_space(c) || "。、？！".contains(c))
        {
            found.extend(name_at(source, at).map(|(_, end)| at..end));
        }
    }
    if !found.is_empty() {
        // A command is replaced by its output first.
        let commands = active::commands(document);
        found.retain(|token| {
            let next = commands.partition_point(|command| command.end <= token.start);
            commands.get(next).is_none_or(|command| token.start < command.start)
        });
    }
    found
}

/// The name after the `@` at this offset, and where its token ends.
fn name_at(source: &str, at: usize) -> Option<(&str, usize)> {
    let rest = &source[at + 1..source.floor_boundary(at + LONGEST_NAME_BYTES)];
    let (written, length) = if let Some(quoted) = rest.strip_prefix('"') {
        let (inside, _) = quoted.split_once('"')?;
        (inside, inside.len() + 2)
    } else {
        let word = rest.split(is_js_space).next()?.trim_end_matches(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        (word, word.len())
    };
    let name = written.split('#').next()?;
    (!name.is_empty()).then_some((name, at + 1 + length))
}
