//! Telling the words of a heading or a list item from the marks around them.

use std::ops::Range;

use crate::text::Chars;

/// The most bytes of one heading, list item or lead-in that a later part repeats.
pub(super) const MAX_REPEATED: usize = 1_000;

pub(super) fn is_empty_line(line: &str) -> bool {
    line.ends_with('\n') && line.trim().is_empty()
}

/// The level of the heading that a text starts with.
pub(super) fn opening_heading(text: &str) -> Option<u8> {
    let text = text.trim_start();
    let title = text.trim_start_matches('#');
    u8::try_from(text.len() - title.len()).ok().filter(|level| (1..=6).contains(level) && title.starts_with(' '))
}

/// A heading's own words, without its marks, its underline or an id such as `{#state}`.
pub(super) fn heading_words(text: &str, span: Range<usize>) -> Range<usize> {
    let written = text[span.clone()].trim_end();
    let (start, words) = match written.rsplit_once('\n') {
        Some((above_underline, _)) => (span.start, above_underline),
        None => {
            let words = written.trim_start_matches('#').trim_start();
            let unclosed = words.trim_end_matches('#');
            (span.start + written.len() - words.len(), if unclosed.ends_with(' ') { unclosed } else { words })
        }
    };
    let words = without_id(words);
    start..start + if words.len() <= MAX_REPEATED { words } else { opening_words(words) }.len()
}

pub fn without_id(title: &str) -> &str {
    let title = title.trim_end();
    match title.rsplit_once("{#") {
        Some((words, id)) if id.ends_with('}') => words.trim_end(),
        _ => title,
    }
}

/// The item's line up to its text, and where that text starts.
pub(super) fn item_marker(text: &str, line: usize, marker: usize) -> (String, usize) {
    let after = text[marker..].trim_start_matches(|c: char| c.is_ascii_digit());
    let after = after.get(1..).unwrap_or(after);
    let content = after.trim_start_matches([' ', '\t']);
    let gap = &after[..after.len() - content.len()];
    let gap = if (1..=4).contains(&gap.len()) && !content.starts_with(['\r', '\n']) { gap } else { " " };
    (format!("{}{gap}", &text[line..text.len() - after.len()]), text.len() - content.len())
}

/// The first few words of a text that is too long to repeat: a term in bold or code, or else up to any markup.
pub(super) fn opening_words(text: &str) -> &str {
    const MOST: Chars = Chars(60);
    let head = MOST.prefix(text).lines().next().unwrap_or_default();
    let term = ["**", "`"].iter().find_map(|mark| {
        let length = head.strip_prefix(mark)?.find(mark).filter(|&length| length > 0)?;
        Some(&head[..length + 2 * mark.len()]).filter(|term| !term.contains(['@', '[', '<']))
    });
    let plain = head.split(['@', '[', '<', '>', '`', '*', '\\', '~', '#', '|']).next().unwrap_or_default();
    let is_cut = text[plain.len()..].starts_with(char::is_alphanumeric);
    let whole_words = match plain.rsplit_once(' ') {
        Some((words, _)) if is_cut => words,
        _ => plain,
    };
    term.unwrap_or(whole_words).trim_end()
}

/// What keeps a further line inside the lists and quotes that `markers` open.
pub(super) fn indentation(markers: &str) -> String {
    markers.chars().filter(|&c| c != '\\').map(|c| if matches!(c, '>' | '\t') { c } else { ' ' }).collect()
}
