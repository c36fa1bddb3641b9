//! Users' text into HTML in which it stays text.

use std::borrow::Cow;
use std::fmt::{self, Write};

use serde::Serialize;
use unicode_segmentation::UnicodeSegmentation;

use crate::render::terminal::inert;

/// Prints a text safely, between tags or in a quoted attribute. Control characters and bidi marks are spelled out.
pub(super) struct Text<'a>(pub &'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        inert(self.0).chars().try_for_each(|c| match c {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            // If the page is printed into a CI log, `##[` would start a command there.
            '[' => out.write_str("&#91;"),
            _ => out.write_char(c),
        })
    }
}

/// A path as an element of its own, so that a right-to-left name cannot reorder the words around it.
pub(super) fn path(path: &str) -> String {
    let path = shortened(path);
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    format!("<bdi dir=\"ltr\" class=\"path\"><span>{}</span>{}</bdi>", Text(folder), Text(name))
}

/// A very long path loses its middle.
pub(super) fn shortened(path: &str) -> Cow<'_, str> {
    const GRAPHEMES_AT_EACH_END: usize = 80;
    if path.len() <= 2 * GRAPHEMES_AT_EACH_END {
        return path.into();
    }
    let mut starts = path.grapheme_indices(true).map(|(start, _)| start);
    match starts.nth(GRAPHEMES_AT_EACH_END).zip(starts.nth_back(GRAPHEMES_AT_EACH_END - 1)) {
        Some((head_end, tail_start)) => format!("{}…{}", &path[..head_end], &path[tail_start..]).into(),
        None => path.into(),
    }
}

/// JSON for a `<script>` element. With no `<` in it, nothing can end the element or open a comment.
pub(super) fn json(value: &impl Serialize) -> String {
    let text = serde_json::to_string(value).expect("output structs have string keys");
    text.replace('<', "\\u003c").replace("##[", "##\\u005b")
}
