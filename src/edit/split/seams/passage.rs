//! The text between two tags, prepared so that the parser reads it as its author does.

use std::ops::Range;

use super::governors::Tone;
use super::wrappers::opens_item;

pub(super) struct Passage {
    pub text: String,
    /// For each line: where it starts in `text`, and its stretch of the source.
    lines: Vec<(usize, Range<usize>)>,
}

impl Passage {
    /// Text in a wrapper loses its margin, which would otherwise turn it into code.
    ///
    /// A lead-in right below a list gains an empty line above it. Without one it would be part of the last item, and
    /// the list that it introduces would pass for the rest of the list before.
    pub fn new(source: &str, span: Range<usize>, is_wrapped: bool) -> Self {
        let lines = || source[span.clone()].split_inclusive('\n');
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        // The first line is the rest of the tag's own.
        let margins = lines().skip(1).filter(|line| !line.trim().is_empty()).map(indent);
        let margin = if is_wrapped { margins.min().unwrap_or(0) } else { 0 };

        let mut passage = Self { text: String::with_capacity(span.len()), lines: Vec::new() };
        let (mut end, mut is_below_block) = (span.start, false);
        for line in lines() {
            end += line.len();
            let line = &line[margin.min(indent(line))..];
            if !line.starts_with(char::is_whitespace) {
                let is_in_block = opens_item(line) || line.starts_with(['|', '>']);
                if is_below_block && !is_in_block && Tone::of(line).introduces() {
                    passage.text.push('\n');
                }
                is_below_block = is_in_block;
            }
            passage.lines.push((passage.text.len(), end - line.len()..end));
            passage.text += line;
        }
        passage
    }

    pub fn in_source(&self, span: Range<usize>) -> Range<usize> {
        let place = |offset: usize, count: usize| {
            let (start, line) = &self.lines[count.saturating_sub(1)];
            (line.start + offset - start).min(line.end)
        };
        let start = place(span.start, self.lines.partition_point(|(start, _)| *start <= span.start));
        start..place(span.end, self.lines.partition_point(|(start, _)| *start < span.end)).max(start)
    }
}
