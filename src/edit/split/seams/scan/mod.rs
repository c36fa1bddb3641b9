//! One pass over a document that notes every seam, and what governs it.
//!
//! This file holds the state of the scan, and hands each event of the parser to one of the other files.

mod blocks;
mod prose;
mod reach;
mod tags;

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, TagEnd};

use self::prose::Prose;
use super::governors::{Block, Reach};
use super::leads::{Form, Lead, LeadId};
use super::markup::{MAX_REPEATED, indentation, is_empty_line, without_id};
use super::passage::Passage;
use super::wrappers::{self, Wrapper};
use super::{Rank, Region, Seam, Seams, markdown_start};
use crate::document::Document;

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
}

fn line_lead(prefix: String, words: Range<usize>, is_marked: bool) -> Lead {
    let blank = indentation(&prefix).trim_end().to_owned();
    Lead { prefix, words, form: Form::Line { is_marked, blank } }
}
