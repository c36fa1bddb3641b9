//! Finds the instruction files in a transcript, and takes the client's wrapping off them.

use std::path::Path;

use regex::Regex;

use super::Transcript;
use crate::support::Result;
use crate::support::load::{Load, Status, When};
use crate::support::scratch::Scratch;

const REMINDER_END: &str = "\n</system-reminder>";
const PREVIEW_START: &str = "Preview (first 2KB):\n";
const PREVIEW_END: &str = "\n</persisted-output>";
const PREVIEW_CUT: &str = "\n...";
const CUT_NOTE: &str = "\n\n> Only the start of this file is shown.";
const MEMORY_QUOTING_NOTE: &str = "Each line's leading \"> \" was added here";
const MEMORY_CUT_NOTE: &str = "WARNING: MEMORY.md is ";
/// What may follow a nested AGENTS.md, which has no closing tag of its own.
const NEXT_ITEM: [&str; 3] = ["\ntool.call hook additional context: ", "\n<persisted-output>", "\n<total_tokens>"];

pub fn find(transcript: &Transcript, scratch: &Scratch) -> Result<Vec<Load>> {
    let base = regex::escape(&scratch.base.to_string_lossy());
    let header = Regex::new(&format!(r"Contents of ({base}/[^\n]*?)( \([^\n()]*\))?:\n\n"))?;
    let mut loads = Vec::new();
    for (when, text) in transcript.texts() {
        let headers: Vec<_> = header.captures_iter(text).collect();
        for (index, found) in headers.iter().enumerate() {
            let span = found.get_match().range();
            let next = headers.get(index + 1).map(|next| next.get_match().start());
            let body = &text[span.end..next.unwrap_or(text.len())];
            let body = match when {
                // Launch files share one reminder, and may themselves hold its closing tag.
                When::Launch if next.is_some() => body,
                When::Launch => body.rsplit_once(REMINDER_END).map_or(body, |(inside, _)| inside),
                When::Demand => NEXT_ITEM.iter().fold(before(body, REMINDER_END), |body, item| before(body, item)),
            };
            let (status, body) = if is_in_preview(&text[..span.start]) {
                preview(body)
            } else if found.get(2).is_some_and(|label| label.as_str().contains("auto-memory")) {
                memory(body)
            } else {
                let kept = before(body, CUT_NOTE);
                (if kept.len() < body.len() { Status::Prefix } else { Status::Whole }, kept.to_owned())
            };
            let path = Path::new(&found[1]);
            let real = path.canonicalize().map_err(|error| format!("the client named {}: {error}", path.display()))?;
            loads.push(Load::new(scratch.relative(&real), when, status, &body));
        }
    }
    Ok(loads)
}

/// Several files may share one preview.
fn is_in_preview(text_so_far: &str) -> bool {
    text_so_far.rsplit_once(PREVIEW_START).is_some_and(|(_, preview)| !preview.contains(PREVIEW_END))
}

/// A file's share of a preview is whole if the next file's header follows it, even in part.
fn preview(body: &str) -> (Status, String) {
    let Some((shown, _)) = body.split_once(PREVIEW_END) else { return (Status::Whole, body.into()) };
    let Some(shown) = shown.strip_suffix(PREVIEW_CUT) else { return (Status::Whole, shown.into()) };
    match shown.rsplit_once("\n\n").filter(|(_, last)| last.starts_with("Contents of /")) {
        Some((whole, _)) => (Status::Whole, whole.into()),
        None => (Status::Preview, shown.into()),
    }
}

fn before<'a>(text: &'a str, marker: &str) -> &'a str {
    text.split_once(marker).map_or(text, |(start, _)| start)
}

/// Auto memory arrives as a block quote, whose last line is a warning if it was cut.
fn memory(body: &str) -> (Status, String) {
    let mut lines: Vec<&str> = body.trim_end_matches('\n').split('\n').collect();
    if lines[0].starts_with(MEMORY_QUOTING_NOTE) {
        lines = lines.iter().skip(2).map(|line| line.strip_prefix("> ").unwrap_or(line)).collect();
    }
    let warning = lines.pop_if(|line| line.trim_start_matches("> ").starts_with(MEMORY_CUT_NOTE));
    (if warning.is_some() { Status::Prefix } else { Status::Whole }, lines.join("\n"))
}
