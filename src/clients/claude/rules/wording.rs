//! Phrases that several rules use.

use std::ops::Range;

use super::Facts;
use crate::clients::claude::{ClaudeFile, Import};
use crate::lint::Command;
use crate::model::FileId;
use crate::text::clipped;

/// `advice` with the `split` command that follows it, or other advice for a file that `split` does not take.
pub fn split_advice(
    facts: &Facts,
    id: FileId,
    advice: &str,
    command: fn(String) -> Command,
) -> (String, Option<Command>) {
    let other = match &facts.project[id] {
        file if !file.is_prose() => {
            "import a shorter extract, or name the file without `@` so that the model reads what it needs"
        }
        file if file.is_personal => "shorten it, or move part of it into another file of your own",
        file if facts.is_payload(&file.path) => {
            "shorten it, or divide it by hand and make sure that every part is shipped"
        }
        _ => return (advice.into(), Some(command(facts.project.name(id)))),
    };
    (other.into(), None)
}

/// " when the client starts in X", unless that is the root.
pub fn when_started_in(facts: &Facts, start: &std::path::Path) -> String {
    if start == facts.project.root {
        String::new()
    } else {
        format!(" when the client starts in {}", facts.project.display(start))
    }
}

pub fn text_at(file: &ClaudeFile, span: Range<usize>) -> String {
    file.document().map(|document| clipped(&document.source.text()[span]).into_owned()).unwrap_or_default()
}

pub fn token(file: &ClaudeFile, import: &Import) -> String {
    text_at(file, import.mention.span.clone())
}

/// Where the first line that starts with `key:` has that key, within `span`.
pub fn key_span(text: &str, span: Range<usize>, key: &str) -> Option<Range<usize>> {
    let mut found = text[span.clone()].match_indices(key).map(|(at, _)| span.start + at..span.start + at + key.len());
    found.find(|at| {
        (at.start == span.start || text[..at.start].ends_with('\n'))
            && text[at.end..].trim_start_matches(' ').starts_with(':')
    })
}
