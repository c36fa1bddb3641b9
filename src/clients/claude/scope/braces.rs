//! Comma lists and brace expansion.

use crate::text::js_trim;

/// The client's limit on the patterns that one rule's braces may produce.
const MAX_PATTERNS: usize = 1_000;
/// Our own limit, on the text that expanding one rule's braces may go through.
const MAX_WORK_BYTES: usize = 8 << 20;

/// The items of a comma list, trimmed. A comma inside braces separates nothing.
pub fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_isize;
    let is_separator = move |c: char| {
        depth += isize::from(c == '{') - isize::from(c == '}');
        c == ',' && depth == 0
    };
    text.split(is_separator).map(js_trim)
}

/// What is left for the braces of one rule.
pub struct Budget {
    patterns: usize,
    work_bytes: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { patterns: MAX_PATTERNS, work_bytes: MAX_WORK_BYTES }
    }
}

impl Budget {
    /// The patterns that `pattern` stands for, or `None` if they do not fit.
    pub fn expand(&mut self, pattern: &str) -> Option<Vec<String>> {
        if first_group(pattern).is_none() {
            return Some(vec![pattern.to_owned()]);
        }
        let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
        while let Some(text) = pending.pop() {
            let Some((open, close)) = first_group(&text) else {
                done.push(text);
                continue;
            };
            let first_new = pending.len();
            for choice in split_list(&text[open + 1..close]) {
                self.work_bytes = self.work_bytes.checked_sub(text.len())?;
                pending.push([&text[..open], choice, &text[close + 1..]].concat());
                if done.len() + pending.len() > self.patterns {
                    return None;
                }
            }
            pending[first_new..].reverse();
        }
        self.patterns -= done.len();
        Some(done)
    }
}

/// The first opening brace, and the one that closes it.
fn first_group(text: &str) -> Option<(usize, usize)> {
    let open = text.find('{')?;
    let mut depth = 0_usize;
    let length = text[open..].bytes().position(|byte| {
        depth = depth + usize::from(byte == b'{') - usize::from(byte == b'}');
        depth == 0
    })?;
    (length > 1).then_some((open, open + length))
}
