//! Whether the words around a mention may tell the model to stay away from the file.
//!
//! This is a guess from a list of words. A wrong yes only leaves a fix to the author, so the list is generous.

use crate::text::CharBoundaries;

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "never", "not", "dont", "avoid", "ignore", "skip", "forbidden", "prohibited", "deprecated", "obsolete", "outdated",
    "nicht", "nie", "niemals", "jamais", "pas", "nunca", "no", "não", "non", "не", "никогда",
];
/// For contractions, and for scripts that do not set words apart.
#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "n't", "n’t", "不要", "不得", "不可", "不能", "不准", "勿", "禁", "忽略", "ない", "ません", "금지", "마세요", "말 것",
];

/// How many bytes are read on each side of the mention.
const REACH: usize = 1_000;

/// Reads the mention's paragraph or list item, the line that leads into it, and the heading or tag above it.
pub fn may_forbid(text: &str, mention: std::ops::Range<usize>) -> bool {
    let before = &text[text.ceil_boundary(mention.start.saturating_sub(REACH))..mention.start];
    let rest_of_line = text[mention.end..text.floor_boundary(mention.end + REACH)].lines().next().unwrap_or_default();

    let mut governing = vec![rest_of_line];
    let mut is_same_block = true;
    for (distance, line) in before.rsplit('\n').map(str::trim).enumerate() {
        let is_title = line.starts_with(['#', '<']);
        if is_same_block || is_title || line.trim_end_matches('*').ends_with([':', '：']) {
            governing.push(line);
        }
        if is_title {
            break;
        }
        let starts_item = line.starts_with(|c: char| "-*+".contains(c) || c.is_ascii_digit());
        is_same_block &= !starts_item && (distance == 0 || !line.is_empty());
    }
    governing.into_iter().any(has_negation)
}

fn has_negation(line: &str) -> bool {
    let line = line.to_lowercase();
    FRAGMENTS.iter().any(|fragment| line.contains(fragment))
        || line.split(|c: char| !c.is_alphanumeric()).any(|word| WORDS.contains(&word))
}
