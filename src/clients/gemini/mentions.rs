//! Finds the `@` tokens that Gemini CLI takes for imports. It does not parse Markdown: only backticks protect a token.

use std::ops::Range;

const SPACES: [char; 4] = [' ', '\t', '\n', '\r'];

/// Each token with its `@`, in order.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let starts = text.match_indices('@').map(|(start, _)| start).filter(|&start| {
        (start == 0 || text[..start].ends_with(SPACES))
            && text[start + 1..].starts_with(|c: char| c.is_ascii_alphabetic() || c == '.' || c == '/')
    });
    let code = code_spans(text);
    let is_in_code = |at: usize| code.get(code.partition_point(|span| span.end <= at)).is_some_and(|it| it.start <= at);
    let token = |start: usize| start..text[start..].find(SPACES).map_or(text.len(), |length| start + length);
    starts.filter(|&start| !is_in_code(start)).map(token).collect()
}

/// Backticks pair across the whole file. A span opens with as many of them as occur again, and ends where they do.
fn code_spans(text: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, _) in text.match_indices('`') {
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    let mut longest_from = vec![0; runs.len() + 1];
    for (index, run) in runs.iter().enumerate().rev() {
        longest_from[index] = longest_from[index + 1].max(run.len());
    }

    let mut spans: Vec<Range<usize>> = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        loop {
            let start = spans.last().map_or(0, |span| span.end).max(run.start);
            let left = run.end.saturating_sub(start);
            // A run can also close itself.
            let count = left.min(longest_from[index + 1]).max(left / 2);
            if count == 0 {
                break;
            }
            let Some(inside) = text[start + count..].find(&text[start..start + count]) else { break };
            spans.push(start..start + inside + 2 * count);
        }
    }
    spans
}
