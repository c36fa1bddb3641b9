//! The part of the scan that reads one paragraph, and notes the seams between its lines and sentences.

use std::ops::Range;

use pulldown_cmark::Event;

use super::{Previous, Scanner, line_lead};
use crate::edit::split::seams::Rank;
use crate::edit::split::seams::governors::Tone;
use crate::edit::split::seams::leads::{Form, Lead, LeadId};
use crate::edit::split::seams::markup::{MAX_REPEATED, indentation};
use crate::edit::split::seams::sentences::{can_open_paragraph, is_full_stop, sentence_breaks};
use crate::text::CharBoundaries;

/// The paragraph that is being read.
pub(super) struct Prose {
    span: Range<usize>,
    /// What governs the paragraph, and what governs its current line.
    outer: Option<LeadId>,
    lead: LeadId,
    /// It is written as a table's row, though the parser sees no table.
    is_in_row: bool,
}

impl Scanner<'_> {
    pub(super) fn inline(&mut self, event: &Event, span: Range<usize>) {
        let mut prose = self.prose.take().unwrap_or_else(|| {
            let start = span.start - usize::from(self.text[..span.start].ends_with('\\'));
            let outer = self.lead();
            let lead = self.indent_lead(outer, start);
            Prose { span: start..start, outer, lead, is_in_row: self.text[start..].starts_with('|') }
        });
        match event {
            Event::SoftBreak | Event::HardBreak => self.line_break(&mut prose, span),
            _ => {
                prose.span.end = prose.span.end.max(span.end);
                if matches!(event, Event::Text(_)) && !prose.is_in_row {
                    for (end, start, rank) in sentence_breaks(self.text, span) {
                        self.push(self.seam(end, start, rank, Some(prose.lead)));
                    }
                }
            }
        }
        self.prose = Some(prose);
    }

    fn line_break(&mut self, prose: &mut Prose, span: Range<usize>) {
        let rest = self.text[span.end..].trim_start_matches([' ', '\t', '>']);
        prose.is_in_row = rest.starts_with('|');
        let line = self.line_start(span.start).max(prose.span.start)..prose.span.end;
        if line.start < line.end && Tone::of(&self.text[line.clone()]).has_colon {
            // A line such as "Never run:" governs the lines below it.
            let indent = indentation(&self.text[self.line_start(prose.span.start)..prose.span.start]);
            if let Some(words) = self.last_sentences(line) {
                let lead_in = self.found.leads.add(prose.outer, line_lead(indent, words, false));
                prose.lead = self.indent_lead(Some(lead_in), prose.span.start);
            }
        } else if can_open_paragraph(rest) {
            let next_line = rest[..rest.floor_boundary(MAX_REPEATED)].lines().next().unwrap_or_default();
            if Tone::of(next_line).has_colon {
                prose.lead = self.indent_lead(prose.outer, prose.span.start);
            }
            let follows_sentence = self.text[..span.start].ends_with(is_full_stop);
            let rank = if follows_sentence { Rank::LineAfterSentence } else { Rank::Line };
            self.push(self.seam(span.end, self.text.len() - rest.len(), rank, Some(prose.lead)));
        }
    }

    /// The indentation that keeps the rest of the paragraph at `start` inside its lists and quotes.
    fn indent_lead(&mut self, outer: Option<LeadId>, start: usize) -> LeadId {
        let prefix = indentation(&self.text[self.line_start(start)..start]);
        self.found.leads.add(outer, Lead { prefix, words: start..start, form: Form::Verbatim })
    }

    pub(super) fn end_prose(&mut self) {
        let Some(Prose { span, .. }) = self.prose.take() else { return };
        let has_colon = Tone::of(&self.text[span.clone()]).has_colon;
        match self.container().item.take() {
            // An item's first paragraph governs the whole item.
            Some((marker, outer)) if span.len() <= MAX_REPEATED => {
                let base = self.found.leads.add(outer, line_lead(marker, span, !has_colon));
                let container = self.container();
                container.base = Some(base);
                container.previous = if has_colon { Previous::Nothing } else { Previous::Other };
            }
            _ => self.container().previous = Previous::Paragraph(span),
        }
    }
}
