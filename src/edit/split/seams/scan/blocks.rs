//! The part of the scan that enters a block of Markdown, such as a list item, a table or a piece of HTML.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Tag};

use super::{Container, MAX_DEPTH, Previous, Scanner, line_lead};
use crate::edit::split::seams::Rank;
use crate::edit::split::seams::governors::{Block, Tone};
use crate::edit::split::seams::leads::{Form, Lead};
use crate::edit::split::seams::markup::{MAX_REPEATED, item_marker, opening_words};

impl Scanner<'_> {
    pub(super) fn open_block(&mut self, tag: &Tag, span: Range<usize>) {
        self.end_prose();
        let is_kept_whole = self.depth() >= MAX_DEPTH || matches!(tag, Tag::TableCell);
        let base = if is_kept_whole { None } else { self.note_block(tag, span) };
        self.containers.push(Container { tag: Some(tag.to_end()), ..base.unwrap_or_default() });
    }

    /// Notes the seam before a block, and gives the container that the block is.
    fn note_block(&mut self, tag: &Tag, span: Range<usize>) -> Option<Container> {
        let first = self.text.len() - self.text[span.start..].trim_start().len();
        let line = self.line_start(first);
        if matches!(tag, Tag::HtmlBlock) && self.depth() == 0 && self.is_only_comments(line, &span) {
            self.attached_from.get_or_insert(line);
            return None;
        }
        let (block, rank) = match tag {
            Tag::Heading { level, .. } if self.depth() == 0 && !self.is_in_solid_pair(line) => {
                (Block::Heading(*level as u8), Some(Rank::Heading(*level as u8)))
            }
            Tag::Heading { level, .. } if self.depth() > 0 => (Block::Heading(*level as u8), self.block_rank()),
            Tag::Paragraph => (Block::Paragraph(Tone::of(&self.text[span.clone()])), self.block_rank()),
            Tag::List(_) | Tag::Table(_) => (Block::ListOrTable, self.block_rank()),
            Tag::FootnoteDefinition(_) => (Block::Divider, self.block_rank()),
            // The first row stays under its header.
            Tag::TableHead => return None,
            // The client drops the white space that a file starts with, and indented code would be code no more.
            Tag::CodeBlock(CodeBlockKind::Indented) if self.depth() == 0 => (Block::Other, None),
            _ => (Block::Other, self.block_rank()),
        };
        let from = self.start_block(block, line, rank);
        if !matches!(tag, Tag::Paragraph) {
            self.container().item = None;
        }
        let mut container = Container { base: self.lead(), ..Container::default() };
        match tag {
            Tag::Heading { .. } => self.heading(block, from, first..span.end),
            Tag::Item => {
                let (marker, content) = item_marker(self.text, line, first);
                let words = content..content + opening_words(&self.text[content..span.end.max(content)]).len();
                container.item = Some((marker.clone(), container.base));
                container.base = Some(self.add_lead(line_lead(marker, words, true)));
            }
            Tag::Table(_) => {
                let header: usize = self.text[line..].split_inclusive('\n').take(2).map(str::len).sum();
                container.base = Some(self.add_lead(verbatim_lead(line..line + header)));
            }
            Tag::TableRow => self.found.solid.push((span, "table row")),
            Tag::CodeBlock(_) => self.found.solid.push((span, "code block")),
            Tag::FootnoteDefinition(label) => {
                self.found.solid.push((span.clone(), "footnote"));
                let end = first + self.text[first..span.end.max(first)].trim_end().len();
                self.found.footnotes.push((label.to_lowercase(), first..end));
            }
            Tag::HtmlBlock => self.html_block(line, span),
            _ => {}
        }
        Some(container)
    }

    fn block_rank(&self) -> Option<Rank> {
        let follows_wrapper = self.containers.last().is_some_and(|it| matches!(it.previous, Previous::Wrapper));
        Some(if follows_wrapper { Rank::Wrapper } else { Rank::Block(self.depth()) })
    }

    /// Whether a block holds nothing but comments. Notes those that the client removes.
    fn is_only_comments(&mut self, line: usize, span: &Range<usize>) -> bool {
        if !self.text[span.clone()].trim_start().starts_with("<!--") {
            return false;
        }
        let comments = self.comments_in(span);
        if line >= self.html_end && self.text[line..].len() - self.text[line..].trim_start().len() < 4 {
            self.found.weightless.extend_from_slice(&self.document.comments()[comments.clone()]);
        }
        let last = self.document.comments()[comments].last();
        last.is_some_and(|last| self.text[last.end.min(span.end)..span.end].trim().is_empty())
    }

    /// The lines below a tag that is never closed may be parted if it is repeated: without it they would be Markdown.
    fn html_block(&mut self, line: usize, span: Range<usize>) {
        let block = &self.text[line..span.end];
        let opening = block.split_inclusive('\n').next().unwrap_or(block);
        let tag = opening.trim().to_lowercase();
        let is_verbatim = ["<!", "<?", "<pre", "<script", "<style", "<textarea"].iter().any(|it| tag.starts_with(it));
        let is_plain = tag.starts_with('<') && tag.ends_with('>') && opening.len() <= MAX_REPEATED && !is_verbatim;
        let holds_whole_things = ["```", "~~~", "<pre", "<tr"].iter().any(|it| block.contains(it));
        if !is_plain || holds_whole_things || !self.comments_in(&span).is_empty() {
            return self.found.solid.push((span, "HTML block"));
        }
        let lead = Some(self.add_lead(verbatim_lead(line..line + opening.len())));
        for at in block.trim_end().match_indices('\n').skip(1).map(|(at, _)| line + at + 1) {
            self.push(self.seam(at, at, Rank::Line, lead));
        }
    }

    fn comments_in(&self, span: &Range<usize>) -> Range<usize> {
        let index = |offset: usize| self.document.comments().partition_point(|comment| comment.start < offset);
        index(span.start)..index(span.end)
    }
}

fn verbatim_lead(words: Range<usize>) -> Lead {
    Lead { prefix: String::new(), words, form: Form::Verbatim }
}
