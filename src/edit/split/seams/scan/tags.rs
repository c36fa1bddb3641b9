//! The part of the scan that enters and leaves wrappers.

use super::{Container, Previous, Scanner};
use crate::edit::split::seams::Rank;
use crate::edit::split::seams::governors::{Block, Tone};
use crate::edit::split::seams::leads::{Form, Lead};
use crate::edit::split::seams::markup::{is_empty_line, opening_heading};
use crate::edit::split::seams::wrappers::Wrapper;

impl Scanner<'_> {
    pub(super) fn open_wrapper(&mut self, wrapper: &Wrapper) {
        let (text, line) = (self.text, self.line_start(wrapper.opening.start));
        let inside = &text[wrapper.opening.end..wrapper.closing.start];
        let whole = &text[wrapper.opening.start..wrapper.closing.end];
        // `<b>Never run these:</b>` is a paragraph to a reader, and `<safety>` above `## Safety` starts a section.
        let is_paragraph = !whole.contains('\n') && Tone::of(whole).introduces();
        let is_sample =
            ["example", "sample", "template", "output", "format"].iter().any(|it| wrapper.name.contains(it));
        let block = match opening_heading(inside) {
            _ if is_paragraph => Block::Paragraph(Tone::of(whole)),
            Some(level) if !is_sample => Block::Heading(level),
            _ => Block::Other,
        };
        let from = self.start_block(block, line, Some(Rank::Wrapper));
        self.container().previous = if is_paragraph {
            Previous::Paragraph(wrapper.opening.start..wrapper.closing.end)
        } else {
            Previous::Wrapper
        };
        let form = Form::Wrapper {
            closing: text[wrapper.closing.clone()].to_owned(),
            opens_loosely: inside.split_inclusive('\n').nth(1).is_some_and(is_empty_line),
            closes_loosely: inside[inside.trim_end().len()..].matches('\n').count() > 1,
        };
        let prefix = text[line..wrapper.opening.start].to_owned();
        let base = self.add_lead(Lead { prefix, words: wrapper.opening.clone(), form });
        let region = self.add_region(from, wrapper.opening.end, Some(wrapper.name.clone()));
        self.containers.push(Container { base: Some(base), region: Some(region), ..Container::default() });
    }

    pub(super) fn close_wrapper(&mut self, wrapper: &Wrapper) {
        self.attached_from = None;
        let inner_end = self.line_start(wrapper.closing.start);
        let inner_end = if self.text[inner_end..wrapper.closing.start].trim().is_empty() {
            inner_end
        } else {
            wrapper.closing.start
        };
        self.end_governors(0, inner_end);
        let after = &self.text[wrapper.closing.end..];
        let blank = &after[..after.len() - after.trim_start().len()];
        if let Some(region) = self.containers.pop().and_then(|container| container.region) {
            let region = &mut self.found.regions[region];
            region.inner.end = inner_end;
            region.end = wrapper.closing.end + blank.rfind('\n').map_or(0, |at| at + 1);
        }
    }
}
