//! Finds pointers by the ending of a document's name, without parsing Markdown.

use memchr::memmem;

use super::{Pointer, wording};
use crate::model::Destination;
use crate::text::CharBoundaries;

/// No real path is longer, and the limit keeps the search linear.
const MAX_PATH_BYTES: usize = 400;

pub fn pointers(text: &str) -> Vec<Pointer> {
    memmem::find_iter(text.as_bytes(), ".md").filter_map(|dot| pointer_at(text, dot)).collect()
}

fn pointer_at(text: &str, dot: usize) -> Option<Pointer> {
    let end = dot + ".md".len() + usize::from(text[dot + ".md".len()..].starts_with(['x', 'c']));
    let after = &text[end..];
    let goes_on = after.strip_prefix('.').unwrap_or(after).starts_with(|c: char| c.is_ascii_alphanumeric());
    if goes_on || after.starts_with(['/', '-', '_']) {
        return None;
    }
    let from = text.ceil_boundary(dot.saturating_sub(MAX_PATH_BYTES));
    let from = memchr::memrchr(b'\n', &text.as_bytes()[from..dot]).map_or(from, |at| from + at + 1);
    let line = &text[from..dot];
    let pointer =
        |span, path, is_link| Pointer { orders_reading: wording::orders_reading(text, &span), span, path, is_link };

    if let Some(bracket) = line.rfind(']')
        && line[bracket + 1..].starts_with(['(', ':'])
        && let Some(link) =
            Destination::in_markdown(text, from + bracket + 2..text.floor_boundary(end + MAX_PATH_BYTES))
        && link.path.end == end
    {
        let path = link.decoded_path(text);
        let is_plain = path.chars().all(|c| is_in_a_path(c) || matches!(c, ' ' | '(' | ')')) && !path.starts_with("//");
        return is_plain.then(|| pointer(link.path, path, true));
    }

    let before = line.trim_end_matches(is_in_a_path);
    let span = from + before.len()..end;
    // After any other mark, this is the end of an import, a URL, a pattern or a path with a variable in it.
    let lead = before.strip_suffix("**").unwrap_or(before);
    let stands_alone =
        lead.chars().next_back().is_none_or(|c| c.is_whitespace() || !c.is_ascii() || "`(\"'|".contains(c));
    let is_label = after.trim_start_matches(['`', '*']).starts_with(']');
    let path = &text[span.clone()];
    (stands_alone && !is_label && !path.starts_with('/') && span.start < dot)
        .then(|| pointer(span, path.to_owned(), false))
}

fn is_in_a_path(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '/' | '.' | '-' | '_' | '+')
}
