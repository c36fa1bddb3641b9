//! What the rules about `paths` share: where a pattern is written, and how to tie one to the top folder.

use std::ops::Range;

use super::Facts;
use super::wording::key_span;
use crate::clients::claude::{ClaudeFile, ClaudeText};

/// Respells a pattern that matches at any depth so that it counts from the top, for every client in use if that can be.
pub fn anchored(facts: &Facts, pattern: &str) -> String {
    let mut clients = facts.shared.project.profiles.iter().map(|profile| profile.client);
    let is_slash_safe = !clients.any(|client| client.misreads_leading_slash);
    // Claude Code drops a final `/**`, but keeps `/**/*`, and any slash inside a pattern anchors it.
    if !is_slash_safe && pattern.ends_with("/**") { format!("{pattern}/*") } else { format!("/{pattern}") }
}

/// A file's text, and where its YAML is.
fn yaml(file: &ClaudeFile) -> (&str, Range<usize>) {
    let document = file.document();
    let span = document.and_then(|document| document.frontmatter()).map(|frontmatter| frontmatter.yaml.clone());
    (document.map_or("", |document| document.source.text()), span.unwrap_or_default())
}

pub fn paths_key_span(file: &ClaudeFile) -> Range<usize> {
    let (text, yaml) = yaml(file);
    key_span(text, yaml, "paths").unwrap_or_default()
}

/// `None` if YAML's escapes make the pattern look different in the file.
pub fn exact_entry_span(file: &ClaudeFile, written: &str) -> Option<Range<usize>> {
    let ((text, yaml), key) = (yaml(file), paths_key_span(file));
    let is_edge = |c: Option<char>| c.is_none_or(|c| c.is_whitespace() || "\"',[]".contains(c));
    let mut found =
        text[key.end..yaml.end].match_indices(written).map(|(at, _)| key.end + at..key.end + at + written.len());
    found.find(|at| is_edge(text[..at.start].chars().next_back()) && is_edge(text[at.end..].chars().next()))
}

/// Where a pattern is written, or else the `paths` key.
pub fn entry_span(file: &ClaudeFile, written: &str) -> Range<usize> {
    exact_entry_span(file, written).unwrap_or_else(|| paths_key_span(file))
}
