//! Finds the `@path` imports in a text. Copilot CLI goes line by line, and knows only fences and code spans.

use std::ops::Range;

use crate::text::without_bom;

/// The span of each import, with its `@`.
pub(super) fn mentions(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut open_fence = None;
    let mut offset = text.len() - without_bom(text).len();
    for line in text[offset..].split_inclusive('\n') {
        let fence = ["```", "~~~"].into_iter().find(|fence| line.trim_start().starts_with(fence));
        match (open_fence, fence) {
            (None, None) => found.extend(in_line(line).into_iter().map(|span| offset + span.start..offset + span.end)),
            (None, Some(_)) => open_fence = fence,
            (Some(_), _) if open_fence == fence => open_fence = None,
            (Some(_), _) => {}
        }
        offset += line.len();
    }
    found
}

fn in_line(line: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    // The length of the run of backticks that opened a code span. One that is never closed hides the rest of the line.
    let mut open_run = None;
    let mut at = 0;
    while let Some(distance) = line[at..].find(['`', '@']) {
        let start = at + distance;
        let run = line[start..].bytes().take_while(|&byte| byte == b'`').count();
        at = start + run.max(1);
        if run > 0 {
            open_run = if open_run == Some(run) { None } else { open_run.or(Some(run)) };
        } else if open_run.is_none() && !line[..start].ends_with(is_part_of_an_address) {
            let word = line[at..].split(|c: char| c.is_whitespace() || "\"'<>`@".contains(c)).next().unwrap_or("");
            let path = word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '}']);
            if path.contains(['.', '/']) {
                found.push(start..at + path.len());
            }
            at += word.len();
        }
    }
    found
}

/// As before the `@` of an email address.
fn is_part_of_an_address(c: char) -> bool {
    c.is_ascii_alphanumeric() || "._%+-".contains(c)
}
