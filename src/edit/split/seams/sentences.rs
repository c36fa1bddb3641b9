//! The places inside a paragraph at which it may be cut.

use std::ops::Range;

use super::Rank;

/// After each sentence that ends within `span`: where it ends, where the next starts, and how sure that is.
pub(super) fn sentence_breaks(text: &str, span: Range<usize>) -> impl Iterator<Item = (usize, usize, Rank)> {
    text[span.clone()].match_indices(is_full_stop).filter_map(move |(at, stop)| {
        let after = text[span.start + at + stop.len()..].trim_start_matches(is_closing_mark);
        let rest = after.trim_start_matches([' ', '\t']);
        // Chinese and Japanese put no space after a sentence. An `@` that followed none must not gain one.
        let is_parted = rest.len() < after.len() || (!stop.is_ascii() && !rest.starts_with('@'));
        let (end, start) = (text.len() - after.len(), text.len() - rest.len());
        if !is_parted || start > span.end || rest.starts_with(is_full_stop) || !can_open_paragraph(rest) {
            return None;
        }
        let is_doubtful = rest.starts_with(char::is_lowercase)
            || ["e.g.", "i.e.", "vs.", "cf."].iter().any(|short| text[..end].ends_with(short));
        Some((end, start, if is_doubtful { Rank::DoubtfulSentence } else { Rank::Sentence }))
    })
}

pub(super) fn is_full_stop(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '。' | '！' | '？' | '।' | '؟' | '۔' | '።' | '։')
}

fn is_closing_mark(c: char) -> bool {
    matches!(c, ')' | '"' | '\'' | '”' | '’' | '»' | '）' | '」' | '』')
}

/// Whether text from the middle of a paragraph is still a paragraph when it comes first.
pub(super) fn can_open_paragraph(rest: &str) -> bool {
    let blocks = ["\r", "\n", "<", ">", "```", "~~~", "---", "# ", "##", "- ", "* ", "+ "];
    !rest.is_empty() && !blocks.iter().any(|opening| rest.starts_with(opening))
}
