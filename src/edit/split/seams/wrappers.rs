//! Pairs of tags, such as `<never_do>` and `</never_do>`.
//!
//! To Markdown they are HTML that hides the text between them. To a model they are structure, with Markdown inside.
//! So they are found first, line by line, and the text between them is then parsed by itself.

use std::collections::HashMap;
use std::ops::Range;

use crate::text::CharBoundaries;

/// Deeper pairs are kept whole.
const MAX_DEPTH: usize = 24;
const MAX_TAG_BYTES: usize = 1_000;
/// HTML whose content is not prose, or whose halves would not stand alone.
const SOLID_NAMES: [&str; 7] = ["pre", "script", "style", "textarea", "table", "svg", "code"];

pub(super) struct Wrapper {
    pub name: String,
    pub opening: Range<usize>,
    pub closing: Range<usize>,
}

#[derive(Default)]
pub(super) struct Pairs {
    /// The pairs that a part can close and the next can open again, in the order in which they open.
    pub wrappers: Vec<Wrapper>,
    /// The outermost of the others, in order. Nothing between their tags is cut.
    pub solid: Vec<Range<usize>>,
}

struct Tag {
    span: Range<usize>,
    /// In lower case.
    name: String,
    is_closing: bool,
    /// Only tags stand before it on its line, and no list item holds it.
    starts_line: bool,
    /// Only tags follow it on its line.
    ends_line: bool,
}

pub(super) fn pairs(text: &str, start: usize) -> Pairs {
    let tags = tags(text, start);
    let (mut found, mut open_ends) = (Pairs::default(), Vec::new());
    for (opening, closing) in matched(&tags) {
        if found.solid.last().is_some_and(|solid| solid.contains(&opening.span.start)) {
            continue;
        }
        open_ends.retain(|&end| end > opening.span.start);
        let is_block = opening.starts_line && closing.ends_line && !SOLID_NAMES.contains(&opening.name.as_str());
        if is_block && open_ends.len() < MAX_DEPTH {
            open_ends.push(closing.span.end);
            let name = opening.name.clone();
            found.wrappers.push(Wrapper { name, opening: opening.span.clone(), closing: closing.span.clone() });
        } else {
            found.solid.push(opening.span.start..closing.span.end);
        }
    }
    found
}

/// Each opening tag with its closing tag, in order. Placeholders such as `<name>` have none, and are left out.
fn matched(tags: &[Tag]) -> Vec<(&Tag, &Tag)> {
    let mut open: Vec<usize> = Vec::new();
    // For each name, and for those that start a line apart, the places in `open`.
    let mut places: HashMap<(&str, bool), Vec<usize>> = HashMap::new();
    let mut pairs = Vec::new();
    for (index, tag) in tags.iter().enumerate() {
        if !tag.is_closing {
            places.entry((&tag.name, tag.starts_line)).or_default().push(open.len());
            open.push(index);
            continue;
        }
        let last = |starts_line| places.get(&(tag.name.as_str(), starts_line))?.last().copied();
        // A tag that a sentence only mentions must not take the closing tag of the wrapper around it.
        let place = if tag.starts_line { last(true).or(last(false)) } else { last(true).max(last(false)) };
        let Some(place) = place else { continue };
        pairs.push((&tags[open[place]], tag));
        for closed in open.drain(place..).map(|index| &tags[index]) {
            places.entry((&closed.name, closed.starts_line)).or_default().pop();
        }
    }
    pairs.sort_by_key(|(opening, _)| opening.span.start);
    pairs
}

/// The tags outside code and comments.
fn tags(text: &str, start: usize) -> Vec<Tag> {
    let mut tags = Vec::new();
    let (mut fence, mut is_in_comment, mut next_start) = (None::<&str>, false, start);
    // The indentation of the outermost list item that is still open.
    let mut item_indent: Option<usize> = None;
    for line in text[start..].split_inclusive('\n') {
        let line_start = next_start;
        next_start += line.len();
        let marks = fence_marks(line);
        if let Some(open) = fence {
            let closes = marks.is_some_and(|marks| marks.starts_with(open) && line.trim_end().ends_with(marks));
            fence = (!closes).then_some(open);
            continue;
        }
        let indent = line.len() - line.trim_start().len();
        if indent < line.len() && item_indent.is_none_or(|item| indent <= item) {
            item_indent = opens_item(line.trim_start()).then_some(indent);
        }
        if marks.is_some() && !is_in_comment {
            fence = marks;
            continue;
        }
        let mut own = tags_in_line(line, &mut is_in_comment);
        mark_edges(&mut own, line);
        for tag in &mut own {
            tag.span = line_start + tag.span.start..line_start + tag.span.end;
            tag.starts_line &= item_indent.is_none() || tag.is_closing;
        }
        tags.extend(own);
    }
    tags
}

/// The backticks or tildes with which a line opens or closes a fence.
fn fence_marks(line: &str) -> Option<&str> {
    let content = line.trim_start_matches(|c: char| c.is_whitespace() || c.is_ascii_digit() || ">-*+.)".contains(c));
    let mark = content.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (marks, info) = content.split_at(content.len() - content.trim_start_matches(mark).len());
    (marks.len() >= 3 && !(mark == '`' && info.contains('`'))).then_some(marks)
}

pub(super) fn opens_item(content: &str) -> bool {
    let unnumbered = content.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[char] = if unnumbered.len() < content.len() { &['.', ')'] } else { &['-', '*', '+'] };
    unnumbered.strip_prefix(markers).is_some_and(|rest| rest.starts_with([' ', '\t']))
}

fn tags_in_line(line: &str, is_in_comment: &mut bool) -> Vec<Tag> {
    let (mut tags, mut at) = (Vec::new(), 0);
    // Once a run of backticks has found no partner, neither will a later run of that length.
    let mut lone_runs: Vec<&str> = Vec::new();
    loop {
        if *is_in_comment {
            let Some(length) = line[at..].find("-->") else { return tags };
            (at, *is_in_comment) = (at + length, false);
        }
        let Some(distance) = line[at..].find(['<', '`']) else { return tags };
        at += distance;
        let rest = &line[at..];
        if rest.starts_with('`') {
            let (run, after) = rest.split_at(rest.len() - rest.trim_start_matches('`').len());
            let partner = if lone_runs.contains(&run) { None } else { after.find(run) };
            lone_runs.extend(partner.is_none().then_some(run));
            at += run.len() + partner.map_or(0, |length| length + run.len());
        } else if let Some(tag) = tag_at(line, at) {
            at = tag.span.end;
            tags.push(tag);
        } else {
            *is_in_comment = rest.starts_with("<!--") && line[..at].trim().is_empty();
            at += 1;
        }
    }
}

fn tag_at(line: &str, start: usize) -> Option<Tag> {
    let rest = &line[start + 1..line.floor_boundary(start + MAX_TAG_BYTES)];
    let inside = &rest[..rest.find(['>', '<']).filter(|&end| rest[end..].starts_with('>'))?];
    let named = inside.strip_prefix('/').unwrap_or(inside);
    let name = named.split_whitespace().next()?;
    let is_name = named.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | ':' | '.'));
    (is_name && !inside.ends_with('/') && !line[..start].ends_with('\\')).then(|| Tag {
        span: start..start + inside.len() + 2,
        name: name.to_lowercase(),
        is_closing: named.len() < inside.len(),
        starts_line: false,
        ends_line: false,
    })
}

fn mark_edges(tags: &mut [Tag], line: &str) {
    let mut from = 0;
    for tag in tags.iter_mut() {
        if !line[from..tag.span.start].trim().is_empty() {
            break;
        }
        (tag.starts_line, from) = (true, tag.span.end);
    }
    let mut to = line.len();
    for tag in tags.iter_mut().rev() {
        if !line[tag.span.end..to].trim().is_empty() {
            break;
        }
        (tag.ends_line, to) = (true, tag.span.start);
    }
}
