//! A file's sections, by size.

use std::cmp::Reverse;

use serde::Serialize;

use crate::document::{Document, Heading};
use crate::render::terminal::{bar, inert};
use crate::text::{Chars, clipped, counted, grouped};

const MOST_SHOWN: usize = 8;

#[derive(Serialize)]
pub struct Section {
    heading: String,
    line: usize,
    chars: Chars,
}

/// The headings that start a section. A file is divided at the highest level that has several headings, so a lone
/// title does not count as the whole file, and no text counts twice.
pub fn dividers(document: &Document) -> Vec<&Heading> {
    let headings = document.headings();
    let has_several = |&level: &u8| headings.iter().filter(|heading| heading.level == level).count() > 1;
    let deepest = (1..=6).find(has_several).unwrap_or(6);
    headings.iter().filter(|heading| heading.level <= deepest).collect()
}

/// The largest first.
pub fn by_size(document: &Document) -> Vec<Section> {
    let (source, dividers) = (&document.source, dividers(document));
    let ends = dividers.iter().skip(1).map(|next| next.span.start).chain([source.text().len()]);
    let sections = dividers.iter().zip(ends).map(|(heading, end)| Section {
        heading: heading.title.clone(),
        line: source.line_at(heading.span.start),
        chars: Chars::of(&source.text()[heading.span.start..end]),
    });
    let mut sections: Vec<Section> = sections.collect();
    sections.sort_by_key(|section| Reverse(section.chars));
    sections
}

/// Each bar is the section's share of the `whole` file.
pub fn human(sections: &[Section], whole: Chars) -> String {
    let (shown, rest) = sections.split_at(sections.len().min(MOST_SHOWN));
    let width = shown.first().map_or(0, |largest| grouped(largest.chars.0).len());
    let rows = shown.iter().map(|Section { heading, line, chars }| {
        let (size, share) = (grouped(chars.0), bar(chars.0, whole.0));
        format!("  {size:>width$} {share} line {}: {}\n", grouped(line), inert(&clipped(heading)))
    });
    let mut text: String = rows.collect();
    if !rest.is_empty() {
        let size = grouped(rest.iter().map(|section| section.chars.0).sum::<usize>());
        text += &format!("  and {size} in {}\n", counted(rest.len(), "smaller section"));
    }
    text
}
