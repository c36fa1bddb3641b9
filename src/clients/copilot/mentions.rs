//! Finds the `@path` imports in a text. Copilot CLI goes line by line, and knows only fences and code spans.

use std::ops::Range;

use crate::document::Document;
use crate::text::{same_spellings, without_bom};

/// The span of each import, with its `@`. Those that name the same path stand together.
pub(super) fn mentions(document: &Document) -> &[Vec<Range<usize>>] {
    struct Mentions(Vec<Vec<Range<usize>>>);
    let text = document.source.text();
    &document.derived(|| Mentions(same_spellings(text, find(text)))).0
}

fn find(text: &str) -> Vec<Range<usize>> {
    if !text.contains('@') {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut open_fence = None;
    let mut offset = text.len() - without_bom(text).len();
    for line in text[offset..].split_inclusive('\n') {
        let unindented = line.trim_start();
        let fence = ["```", "~~~"].into_iter().find(|fence| unindented.starts_with(fence));
        match (open_fence, fence) {
            (None, None) => found.extend(in_line(line).map(|span| offset + span.start..offset + span.end)),
            (None, Some(_)) => open_fence = fence,
            (Some(_), _) if open_fence == fence => open_fence = None,
            (Some(_), _) => {}
        }
        offset += line.len();
    }
    found
}

fn in_line(line: &str) -> impl Iterator<Item = Range<usize>> {
    // The length of the run of backticks that opened a code span. One that is never closed hides the rest of the line.
    let mut open_run = None;
    let mut passed = 0;
    memchr::memchr2_iter(b'`', b'@', line.as_bytes()).filter_map(move |start| {
        if start < passed {
            return None;
        }
        let run = line[start..].bytes().take_while(|&byte| byte == b'`').count();
        if run > 0 {
            passed = start + run;
            open_run = if open_run == Some(run) { None } else { open_run.or(Some(run)) };
        }
        if run > 0 || open_run.is_some() || line[..start].ends_with(is_part_of_an_address) {
            return None;
        }
        let ends_word = |c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '<' | '>' | '`' | '@');
        let word = line[start + 1..].split(ends_word).next()?;
        let path = word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '}']);
        path.contains(['.', '/']).then(|| start..start + 1 + path.len())
    })
}

/// As before the `@` of an email address.
fn is_part_of_an_address(c: char) -> bool {
    c.is_ascii_alphanumeric() || "._%+-".contains(c)
}
