//! The part of the scan that puts headings and lead-ins in force, and ends them where their reach ends.

use std::ops::Range;

use super::{Governor, Previous, Scanner, line_lead};
use crate::document::Heading;
use crate::edit::split::seams::governors::{Block, Reach, Tone};
use crate::edit::split::seams::markup::{MAX_REPEATED, heading_words, indentation};
use crate::edit::split::seams::{Rank, Seam, Section};

impl Scanner<'_> {
    /// Settles what governs a block that starts on `line`, and notes the seam before it unless it must stay with the last.
    pub(super) fn start_block(&mut self, block: Block, line: usize, rank: Option<Rank>) -> Seam {
        let start = self.attached_from.take().unwrap_or(line);
        let previous = std::mem::replace(&mut self.container().previous, Previous::Other);
        let governors_before =
            self.container().governors.iter().filter(|it| matches!(it.reach, Reach::Section(_))).count();
        self.end_reach(block, start);
        let has_ended_section = self.container().governors.len() < governors_before;
        let is_glued = match previous {
            Previous::Nothing => true,
            // A heading stays with the first thing under it.
            Previous::Heading(own) => !matches!(block, Block::Heading(level) if level <= own),
            Previous::Paragraph(paragraph) => !has_ended_section && self.introduce(paragraph, block),
            Previous::Wrapper | Previous::Other => false,
        };
        let rank = match block {
            Block::Heading(level) if self.depth() == 0 => Some(Rank::Heading(level)),
            _ => rank,
        };
        let seam = self.seam(start, start, rank.unwrap_or(Rank::Block(0)), self.lead());
        if rank.is_some() && !is_glued {
            self.push(seam);
        }
        seam
    }

    /// Puts a paragraph in force as a lead-in, if it introduces the block below it.
    fn introduce(&mut self, paragraph: Range<usize>, next: Block) -> bool {
        let tone = Tone::of(&self.text[paragraph.clone()]);
        let Some(reach) = tone.reach_over(next) else { return false };
        let Some(words) = self.last_sentences(paragraph.clone()) else { return true };
        let line = self.line_start(paragraph.start);
        let from = self.seam(line, line, Rank::Block(0), self.lead());
        let lead = self.add_lead(line_lead(indentation(&self.text[line..paragraph.start]), words, !tone.has_colon));
        let region = (self.depth() == 0).then(|| self.add_region(from, paragraph.end, None));
        self.container().governors.push(Governor { lead, reach, region });
        true
    }

    /// As much of the end of a stretch of prose as may be repeated.
    pub(super) fn last_sentences(&self, span: Range<usize>) -> Option<Range<usize>> {
        let earliest = span.end.saturating_sub(MAX_REPEATED);
        if earliest <= span.start {
            return Some(span);
        }
        let seams = &self.found.seams;
        let seam = seams.get(seams.partition_point(|seam| seam.start < earliest))?;
        (seam.start < span.end).then_some(seam.start..span.end)
    }

    pub(super) fn heading(&mut self, block: Block, from: Seam, span: Range<usize>) {
        let Block::Heading(level) = block else { return };
        let words = heading_words(self.text, span.clone());
        let prefix = indentation(&self.text[self.line_start(span.start)..span.start]) + &"#".repeat(level.into()) + " ";
        let lead = self.add_lead(line_lead(prefix, words, true));
        let region = (self.depth() == 0).then(|| self.add_region(from, span.end, None));
        if let Some(region) = region {
            self.heading = Some(self.found.sections.len());
            self.found.sections.push(Section { heading: Heading { level, title: String::new(), span }, region });
        }
        let container = self.container();
        container.governors.push(Governor { lead, reach: Reach::Section(level), region });
        container.previous = Previous::Heading(level);
    }

    pub(super) fn end_reach(&mut self, block: Block, offset: usize) {
        if let Some(first) = self.container().governors.iter().position(|governor| governor.reach.ends_at(block)) {
            self.end_governors(first, offset);
        }
    }

    pub(super) fn end_governors(&mut self, first: usize, offset: usize) {
        for region in self.container().governors.split_off(first).into_iter().filter_map(|governor| governor.region) {
            let region = &mut self.found.regions[region];
            (region.end, region.inner.end) = (offset, offset.max(region.inner.start));
        }
    }
}
