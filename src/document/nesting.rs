//! A limit on nesting, which keeps the time to parse Markdown linear in its length.

use std::borrow::Cow;

/// How far into a line a list or a quote may open.
const MAX_MARGIN_BYTES: usize = 128;

/// The text with each marker that lies too far into its line turned into a letter. Its length stays the same.
///
/// Each line costs the parser a step for every list and quote that is open.
pub(super) fn flattened(text: &str) -> Cow<'_, str> {
    let (bytes, mut flat) = (text.as_bytes(), Cow::Borrowed(text));
    for start in std::iter::once(0).chain(memchr::memchr2_iter(b'\n', b'\r', bytes).map(|end| end + 1)) {
        let margin = bytes[start..].iter().take_while(|byte| b" \t>-+*.)0123456789".contains(byte)).count();
        let is_marker = |&at: &usize| match bytes[at] {
            b'>' => true,
            b' ' | b'\t' => false,
            _ => matches!(bytes.get(at + 1), Some(b' ' | b'\t')),
        };
        if let Some(marker) = (start + MAX_MARGIN_BYTES..start + margin).find(is_marker) {
            flat.to_mut().replace_range(marker..=marker, "x");
        }
    }
    flat
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Parser, Tag};

    use super::*;

    #[test]
    fn nesting_stops_at_the_limit() {
        let text = format!("{}a\n{}\n", "> - ".repeat(1_000), "-".repeat(1_000));
        let flat = flattened(&text);
        let is_container = |event: &Event| matches!(event, Event::Start(Tag::Item | Tag::BlockQuote(_)));
        assert_eq!(Parser::new(&flat).filter(is_container).count(), MAX_MARGIN_BYTES / 2);
        assert_eq!(flat.lines().last(), text.lines().last());
    }
}
