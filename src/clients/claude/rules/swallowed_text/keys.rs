//! The part of `swallowed-text` that is about the frontmatter of skills, commands, subagents and styles.

use std::ops::Range;

use crate::clients::claude::markdown::Frontmatter;
use crate::clients::claude::rules::wording::key_span;
use crate::clients::claude::{ClaudeFile, ClaudeText};
use crate::document::Document;
use crate::lint::Finding;
use crate::rule::Rule;
use crate::text::{Chars, clipped, listed};

const USER_ONLY: &str = "disable-model-invocation";
/// The keys whose loss changes what the model is given, or what it may do.
const KEYS: [&str; 6] = ["description", "when_to_use", USER_ONLY, "paths", "allowed-tools", "name"];
/// Frontmatter that starts further down than this is taken for an example.
const LATEST_START_LINE: usize = 6;

/// Frontmatter of which the client reads no key.
pub(super) fn lost_whole(file: &ClaudeFile) -> Option<Finding> {
    let document = file.document()?;
    let text = document.source.text();
    let (yaml, why, help) = match document.frontmatter() {
        Some(Frontmatter { fields: Ok(_), .. }) => return None,
        Some(Frontmatter { yaml, fields: Err(_), .. }) => (
            yaml.clone(),
            "it is not valid YAML, even after the client's repairs",
            "quote each value that holds `: ` or starts with a quote or a bracket, and indent every line that continues a value",
        ),
        None => match unread_frontmatter(document)? {
            (1, yaml) => (yaml, "it is never closed", "add a line with `---` after its last key"),
            (_, yaml) => (yaml, "it does not start on line 1", "move it to the very top of the file"),
        },
    };
    let keys = KEYS.iter().filter_map(|&key| Some((key, key_span(text, yaml.clone(), key)?)));
    let keys: Vec<(&str, Range<usize>)> = keys.collect();
    let (_, first) = keys.first()?;
    let names = listed(keys.iter().map(|(key, _)| format!("`{key}`")), usize::MAX);
    let mut message = format!("the client reads none of this frontmatter, since {why}\nlost: {names}");
    let user_only = keys.iter().find(|(key, _)| *key == USER_ONLY);
    let is_exposed =
        user_only.is_some_and(|(_, span)| document.source.line(document.source.line_at(span.start)).contains("true"));
    if is_exposed {
        message += "\nthe model can therefore invoke what only people were meant to";
    }
    let finding = Finding::new(Rule::SwallowedText, &file.path, message, help);
    let group = (!is_exposed).then_some("the frontmatter is also lost in");
    Some(Finding { group, ..finding.at(file, first.clone(), "not read").about("frontmatter") })
}

/// The line of a `---` near the top that keys follow, and the text from there to the next `---` or the end.
fn unread_frontmatter(document: &Document) -> Option<(usize, Range<usize>)> {
    let source = &document.source;
    let mut lines = (1..=LATEST_START_LINE).take_while(|&line| !source.line(line).starts_with(['`', '~']));
    let fence = lines.find(|&line| source.line(line).trim_start_matches('\u{feff}').trim_end() == "---")?;
    let (key, _) = source.line(fence + 1).split_once(':')?;
    let start = source.line_span(fence + 1).start;
    let end = source.text()[start..].find("\n---").map_or(source.text().len(), |length| start + length);
    key.chars().all(|c| c.is_ascii_lowercase() || "-_".contains(c)).then_some((fence, start..end))
}

/// Each description that an unquoted ` #` ends early.
pub(super) fn ended_by_hash(file: &ClaudeFile) -> impl Iterator<Item = Finding> {
    ["description", "when_to_use"].into_iter().filter_map(move |key| {
        let document = file.document()?;
        let span = comment_in_value(document, key)?;
        let lost = &document.source.text()[span.clone()];
        let message = format!(
            "`{key}` ends at this `#`, which starts a comment in YAML. The model never sees \"{}\"",
            clipped(lost)
        );
        let finding = Finding::new(Rule::SwallowedText, &file.path, message, "put the whole value in quotes");
        Some(finding.at(file, span.start..span.start + 1, "the value ends here").about(key).sized(Chars::of(lost).0))
    })
}

/// The rest of the line from the ` #` that ends the plain value of `key`, unless it looks like a real comment.
fn comment_in_value(document: &Document, key: &str) -> Option<Range<usize>> {
    let (text, yaml) = (document.source.text(), &document.frontmatter()?.yaml);
    if !text[yaml.clone()].contains('#') {
        return None;
    }
    let after_key = key_span(text, yaml.clone(), key)?.end;
    let start = after_key + text[after_key..].find(':')? + 1;
    let written = text.get(start..yaml.end)?;
    let (before, after) = written.split_once(" #")?;
    let rest = after.lines().next()?.trim_end();
    // The value stops at this `#` only if it is all that stands before it. Quotes, blocks and the repair keep more.
    let value = document.value(key).unwrap_or_default();
    let ends_here = value.split_whitespace().eq(before.split_whitespace());
    let is_set_apart = before.ends_with([' ', '\n', '.', '。']) && rest.starts_with(' ');
    let hash = start + before.len() + 1;
    (ends_here && !is_set_apart && !rest.is_empty()).then(|| hash..hash + 1 + rest.len())
}
