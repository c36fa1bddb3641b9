//! Finds the `@` tokens that Gemini CLI takes for imports. It does not parse Markdown: only backticks protect a token.
//!
//! One stray backtick shifts the pairs after it. That hides tokens in ordinary text, and exposes those in code.

use std::ops::Range;

use crate::document::Document;

const SPACES: [char; 4] = [' ', '\t', '\n', '\r'];

/// Each token with its `@`, in order.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let code = code_spans(text);
    tokens(text).filter(|token| span_at(&code, token.start).is_none()).collect()
}

/// Where the client pairs the backticks of a document otherwise than Markdown does.
struct Mispairing {
    /// What the client takes for code, although it is not within one piece of Markdown's code.
    spans: Vec<Range<usize>>,
    /// For each of them, the backtick with which the pairs began to go wrong.
    causes: Vec<usize>,
}

impl Mispairing {
    fn of(document: &Document) -> &Self {
        document.derived(|| {
            let (mut found, mut cause) = (Self { spans: Vec::new(), causes: Vec::new() }, None);
            for span in code_spans(document.source.text()) {
                let code = document.code();
                if span_at(code, span.start).is_some_and(|index| span.end <= code[index].end) {
                    cause = None;
                } else {
                    found.causes.push(*cause.get_or_insert(span.start));
                    found.spans.push(span);
                }
            }
            found
        })
    }
}

/// The tokens in ordinary text that the client takes for code, each with the offset of the backtick that causes it.
pub(super) fn hidden(document: &Document) -> Vec<(Range<usize>, usize)> {
    let is_in_text = |at: usize| span_at(document.code(), at).or(span_at(document.comments(), at)).is_none();
    let in_text = tokens(document.source.text()).filter(|token| is_in_text(token.start));
    let with_cause = in_text.filter_map(|token| {
        let wrong = Mispairing::of(document);
        span_at(&wrong.spans, token.start).map(|index| (token, wrong.causes[index]))
    });
    with_cause.collect()
}

/// Why the client sees a token that is code in Markdown.
pub(super) enum Exposure {
    /// The offset of the backtick that causes it.
    StrayBacktick(usize),
    BlockWithoutBackticks,
}

/// For a token that the client takes for an import. `None` if it is in ordinary text.
pub(super) fn exposure(document: &Document, token: &Range<usize>) -> Option<Exposure> {
    let code = &document.code()[span_at(document.code(), token.start)?];
    let wrong = Mispairing::of(document);
    let last_before = wrong.spans.partition_point(|span| span.start < token.start).checked_sub(1);
    Some(match last_before.filter(|&index| wrong.spans[index].end > code.start) {
        Some(index) => Exposure::StrayBacktick(wrong.causes[index]),
        None => Exposure::BlockWithoutBackticks,
    })
}

/// What would be an import if no backticks protected it.
fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let starts = text.match_indices('@').map(|(start, _)| start).filter(|&start| {
        (start == 0 || text[..start].ends_with(SPACES))
            && text[start + 1..].starts_with(|c: char| c.is_ascii_alphabetic() || c == '.' || c == '/')
    });
    starts.map(|start| start..text[start..].find(SPACES).map_or(text.len(), |length| start + length))
}

/// Which of some ordered spans holds an offset.
fn span_at(spans: &[Range<usize>], offset: usize) -> Option<usize> {
    let index = spans.partition_point(|span| span.end <= offset);
    spans.get(index)?.contains(&offset).then_some(index)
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
