//! Finding the section that the user names, and what has to move with it.

use super::draft::Original;
use super::input::Input;
use super::seams::{Region, without_id};
use crate::error::Result;
use crate::text::{clipped, listed};

/// A section, and each heading, wrapper and lead-in around it that governs nothing else, from the inside out.
///
/// Left behind, such a one would say nothing, or seem to govern what follows.
pub fn with_what_governs_it_alone<'o>(original: &'o Original, section: &'o Region) -> Vec<&'o Region> {
    let is_blank = |start: usize, end: usize| original.text()[start..end.max(start)].trim().is_empty();
    let mut nested = vec![section];
    for outer in original.seams.regions_at(section.from.start) {
        let inner = nested[nested.len() - 1];
        if outer.inner.start > inner.from.start {
            continue;
        }
        if !is_blank(outer.inner.start, inner.from.start) || !is_blank(inner.end, outer.inner.end) {
            break;
        }
        nested.push(outer);
    }
    nested
}

/// `wanted` is a title, with or without its `#` marks. Letter case and markup count only to tell two apart.
pub fn find<'o>(input: &Input, original: &'o Original, wanted: &str) -> Result<&'o Region> {
    let (sections, source) = (&original.seams.sections, &original.document.source);
    let (marks, title) =
        wanted.trim().split_once(' ').filter(|(marks, _)| marks.chars().all(|c| c == '#')).unwrap_or(("", wanted));
    let loosely = |title: &str| without_id(title).replace(['`', '*'], "").trim().to_lowercase();
    let named = |is_it: &dyn Fn(&str) -> bool| -> Vec<usize> {
        let is_level = |index: &usize| marks.is_empty() || marks.len() == usize::from(sections[*index].heading.level);
        (0..sections.len()).filter(is_level).filter(|&index| is_it(&sections[index].heading.title)).collect()
    };
    let exact = named(&|it| it == title.trim());
    let found = if exact.is_empty() { named(&|it| loosely(it) == loosely(title)) } else { exact };
    match found[..] {
        [index] => Ok(&original.seams.regions[sections[index].region]),
        [] => {
            let titles = listed(sections.iter().map(|it| format!("\"{}\"", clipped(&it.heading.title))), 20);
            let help = if sections.is_empty() {
                "give the text a heading".into()
            } else {
                format!("its headings are {titles}")
            };
            Err(input.refusal(&format!("it has no heading \"{}\"", clipped(wanted)), &help))
        }
        _ => {
            let lines = listed(found.iter().map(|&index| source.line_at(sections[index].heading.span.start)), 10);
            let cause = format!("\"{}\" is the heading of lines {lines}", clipped(wanted));
            Err(input.refusal(&cause, "give its level too, as in `## Title`, or rename one of them"))
        }
    }
}
