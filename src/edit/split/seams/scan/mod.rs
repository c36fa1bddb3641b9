//! One pass over a document that notes every seam, and what governs it.

mod prose;
mod tags;

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use self::prose::Prose;
use super::governors::{Block, Reach, Tone};
use super::leads::{Form, Lead, LeadId};
use super::markup::{MAX_REPEATED, heading_words, indentation, is_empty_line, item_marker, opening_words, without_id};
use super::passage::Passage;
use super::wrappers::{self, Wrapper};
use super::{Rank, Region, Seam, Seams, Section, markdown_start};
use crate::document::{Document, Heading};

/// Blocks nested deeper than this are kept whole.
const MAX_DEPTH: usize = 24;

pub(super) fn scan(document: &Document) -> Seams {
    let (text, start) = (document.source.text(), markdown_start(document));
    let pairs = wrappers::pairs(text, start);
    let mut scanner = Scanner {
        document,
        text,
        solid_pairs: &pairs.solid,
        found: Seams::default(),
        containers: vec![Container::default()],
        passage_start: start,
        html_end: start,
        attached_from: None,
        prose: None,
        inline_depth: 0,
        heading: None,
    };
    let mut open: Vec<&Wrapper> = Vec::new();
    let mut read = start;
    for next in pairs.wrappers.iter().map(Some).chain([None]) {
        let position = next.map_or(text.len(), |wrapper| wrapper.opening.start);
        while let Some(wrapper) = open.pop_if(|wrapper| wrapper.closing.start < position) {
            scanner.passage(read..wrapper.closing.start, true);
            scanner.close_wrapper(wrapper);
            read = wrapper.closing.end;
        }
        scanner.passage(read..position, !open.is_empty());
        match next {
            // `<a id="setup"></a>` names what follows it.
            Some(empty) if empty.opening.end == empty.closing.start => {
                scanner.attached_from.get_or_insert(scanner.line_start(empty.opening.start));
                read = empty.closing.end;
            }
            Some(wrapper) => {
                scanner.open_wrapper(wrapper);
                open.push(wrapper);
                read = wrapper.opening.end;
            }
            None => {}
        }
    }
    scanner.end_governors(0, text.len());
    scanner.found.solid.extend(pairs.solid.iter().map(|pair| (pair.clone(), "pair of tags")));
    scanner.found
}

/// The document, a wrapper, or a block, with the state of the blocks directly in it.
#[derive(Default)]
struct Container {
    /// `None` for the document and for a wrapper.
    tag: Option<TagEnd>,
    /// What governs all of it.
    base: Option<LeadId>,
    /// The headings and lead-ins in force, outermost first.
    governors: Vec<Governor>,
    previous: Previous,
    /// For a wrapper, its index among the regions.
    region: Option<usize>,
    /// For a list item whose first paragraph is still to come: its marker, and what governs the item.
    item: Option<(String, Option<LeadId>)>,
}

struct Governor {
    lead: LeadId,
    reach: Reach,
    region: Option<usize>,
}

/// The last block in a container, comments aside.
#[derive(Clone, Default)]
enum Previous {
    #[default]
    Nothing,
    Heading(u8),
    Paragraph(Range<usize>),
    Wrapper,
    Other,
}

struct Scanner<'d> {
    document: &'d Document,
    text: &'d str,
    solid_pairs: &'d [Range<usize>],
    found: Seams,
    containers: Vec<Container>,
    passage_start: usize,
    /// The first empty line after the last tag, where the client's HTML block ends.
    html_end: usize,
    /// Where the comments and anchors right above the next block start. They speak of it, so they stay with it.
    attached_from: Option<usize>,
    prose: Option<Prose>,
    inline_depth: usize,
    /// The section whose title is being read.
    heading: Option<usize>,
}

impl Scanner<'_> {
    fn passage(&mut self, span: Range<usize>, is_wrapped: bool) {
        if span.start > markdown_start(self.document) {
            let lines = self.text[span.clone()].split_inclusive('\n').enumerate();
            let in_html = lines.take_while(|(index, line)| *index == 0 || !is_empty_line(line));
            self.html_end = span.start + in_html.map(|(_, line)| line.len()).sum::<usize>();
        }
        self.passage_start = span.start;
        let passage = Passage::new(self.text, span, is_wrapped);
        let parser = Parser::new_ext(&passage.text, Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES);
        for (event, span) in parser.into_offset_iter() {
            self.take(&event, passage.in_source(span));
        }
    }

    fn take(&mut self, event: &Event, span: Range<usize>) {
        let is_inline = |tag: TagEnd| matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image);
        match event {
            Event::Start(tag) if !is_inline(tag.to_end()) => self.open_block(tag, span),
            Event::End(tag) if !is_inline(*tag) => {
                // A paragraph's end is noted in the container around it, and an item's own text in the item.
                if *tag == TagEnd::Paragraph {
                    self.containers.pop();
                    self.end_prose();
                } else {
                    self.end_prose();
                    self.containers.pop();
                }
                self.heading = None;
            }
            // There is no seam here: a part that began with `---` would have it taken for frontmatter.
            Event::Rule => {
                self.end_prose();
                self.attached_from = None;
                self.end_reach(Block::Divider, self.line_start(span.start));
                if matches!(self.container().previous, Previous::Paragraph(_)) {
                    self.container().previous = Previous::Other;
                }
            }
            Event::End(_) => self.inline_depth -= 1,
            _ => {
                self.read_title(event);
                let is_prose = matches!(self.container().tag, Some(TagEnd::Paragraph | TagEnd::Item));
                if is_prose && self.inline_depth == 0 && self.depth() <= MAX_DEPTH {
                    self.inline(event, span);
                }
                self.inline_depth += usize::from(matches!(event, Event::Start(_)));
            }
        }
    }

    fn read_title(&mut self, event: &Event) {
        let Some(section) = self.heading.map(|index| &mut self.found.sections[index]) else { return };
        match event {
            Event::Text(text) | Event::Code(text) => section.heading.title += text,
            Event::SoftBreak | Event::HardBreak => section.heading.title.push(' '),
            _ => return,
        }
        if section.heading.title.len() <= MAX_REPEATED {
            self.found.regions[section.region].title = Some(without_id(&section.heading.title).to_owned());
        }
    }

    fn open_block(&mut self, tag: &Tag, span: Range<usize>) {
        self.end_prose();
        let base = match self.depth() >= MAX_DEPTH || matches!(tag, Tag::TableCell) {
            true => None,
            false => self.note_block(tag, span),
        };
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

    /// Settles what governs a block that starts on `line`, and notes the seam before it unless it must stay with the last.
    fn start_block(&mut self, block: Block, line: usize, rank: Option<Rank>) -> Seam {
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
    fn last_sentences(&self, span: Range<usize>) -> Option<Range<usize>> {
        let earliest = span.end.saturating_sub(MAX_REPEATED);
        if earliest <= span.start {
            return Some(span);
        }
        let seams = &self.found.seams;
        let seam = seams.get(seams.partition_point(|seam| seam.start < earliest))?;
        (seam.start < span.end).then_some(seam.start..span.end)
    }

    fn heading(&mut self, block: Block, from: Seam, span: Range<usize>) {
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

    fn end_reach(&mut self, block: Block, offset: usize) {
        if let Some(first) = self.container().governors.iter().position(|governor| governor.reach.ends_at(block)) {
            self.end_governors(first, offset);
        }
    }

    fn end_governors(&mut self, first: usize, offset: usize) {
        for region in self.container().governors.split_off(first).into_iter().filter_map(|governor| governor.region) {
            let region = &mut self.found.regions[region];
            (region.end, region.inner.end) = (offset, offset.max(region.inner.start));
        }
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

    fn container(&mut self) -> &mut Container {
        self.containers.last_mut().expect("the document's own container is never closed")
    }

    /// How many blocks are open. Wrappers do not count.
    fn depth(&self) -> usize {
        self.containers.len() - self.containers.partition_point(|container| container.tag.is_none())
    }

    fn lead(&self) -> Option<LeadId> {
        let container = self.containers.last()?;
        container.governors.last().map(|governor| governor.lead).or(container.base)
    }

    fn add_lead(&mut self, lead: Lead) -> LeadId {
        let outer = self.lead();
        self.found.leads.add(outer, lead)
    }

    /// Its end is set when it is reached.
    fn add_region(&mut self, from: Seam, inner_start: usize, title: Option<String>) -> usize {
        self.found.regions.push(Region { from, end: inner_start, inner: inner_start..inner_start, title });
        self.found.regions.len() - 1
    }

    fn seam(&self, end: usize, start: usize, rank: Rank, lead: Option<LeadId>) -> Seam {
        Seam { end, start, rank, lead, is_in_html: start < self.html_end }
    }

    fn push(&mut self, seam: Seam) {
        let is_in_footnote = self.found.footnotes.last().is_some_and(|(_, span)| seam.end < span.end);
        let is_in_order = self.found.seams.last().is_none_or(|last| last.start < seam.end);
        if is_in_order && !is_in_footnote && !self.is_in_solid_pair(seam.start) {
            self.found.seams.push(seam);
        }
    }

    fn is_in_solid_pair(&self, offset: usize) -> bool {
        let pair = self.solid_pairs.get(self.solid_pairs.partition_point(|pair| pair.end <= offset));
        pair.is_some_and(|pair| pair.start < offset)
    }

    /// A line that holds a tag starts anew after it.
    fn line_start(&self, offset: usize) -> usize {
        let from = self.passage_start.min(offset);
        self.text[from..offset].rfind(['\n', '\r']).map_or(from, |at| from + at + 1)
    }

    fn comments_in(&self, span: &Range<usize>) -> Range<usize> {
        let index = |offset: usize| self.document.comments().partition_point(|comment| comment.start < offset);
        index(span.start)..index(span.end)
    }
}

fn line_lead(prefix: String, words: Range<usize>, is_marked: bool) -> Lead {
    let blank = indentation(&prefix).trim_end().to_owned();
    Lead { prefix, words, form: Form::Line { is_marked, blank } }
}

fn verbatim_lead(words: Range<usize>) -> Lead {
    Lead { prefix: String::new(), words, form: Form::Verbatim }
}
