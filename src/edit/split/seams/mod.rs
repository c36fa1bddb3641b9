//! Where a document may be cut, and what a part must repeat in order to mean the same by itself.
//!
//! A line is governed by the headings above it, the tags that wrap it, the lead-in that introduces its list, and the
//! list items around it. Each such governor has a *lead*: the line that a part repeats. A *seam* is a place to cut, and
//! names the innermost lead that is in force there.

mod governors;
mod leads;
mod markup;
mod passage;
mod scan;
mod sentences;
mod wrappers;

use std::ops::Range;

use self::leads::LeadId;
pub use self::leads::Leads;
pub use self::markup::without_id;
use crate::clients::claude::ClaudeText;
use crate::document::{Document, Heading};

/// What kind of place a seam is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rank {
    Heading(u8),
    /// Right before or after a wrapper.
    Wrapper,
    /// Before a block or a list item, inside this many lists, items and quotes.
    Block(usize),
    LineAfterSentence,
    Line,
    Sentence,
    /// A full stop before a small letter may be that of an abbreviation.
    DoubtfulSentence,
}

#[derive(Clone, Copy, Debug)]
pub struct Seam {
    /// Where the part before it ends.
    pub end: usize,
    /// Where the part after it starts. Only white space and quote markers lie between.
    pub start: usize,
    pub rank: Rank,
    lead: Option<LeadId>,
    /// No empty line parts it from the tag above. The client sees no import or comment there, and a part must keep it so.
    is_in_html: bool,
}

/// A heading, a wrapper or a lead-in that is in no list or quote, with all that it governs.
pub struct Region {
    /// Where it starts, with what governs it in turn.
    pub from: Seam,
    pub end: usize,
    /// What it governs.
    pub inner: Range<usize>,
    /// A heading's title, or a wrapper's name.
    pub title: Option<String>,
}

/// A heading that is in no list or quote.
pub struct Section {
    pub heading: Heading,
    /// Its index in [`Seams::regions`].
    pub region: usize,
}

#[derive(Default)]
pub struct Seams {
    pub seams: Vec<Seam>,
    pub leads: Leads,
    /// In the order in which they start, so the outer comes before the inner.
    pub regions: Vec<Region>,
    pub sections: Vec<Section>,
    /// The comments that the client removes, which take no room.
    pub weightless: Vec<Range<usize>>,
    /// What is never cut, and what to call it.
    pub solid: Vec<(Range<usize>, &'static str)>,
    /// The label and the definition of each footnote.
    pub footnotes: Vec<(String, Range<usize>)>,
}

impl Seams {
    pub fn of(document: &Document) -> Self {
        scan::scan(document)
    }

    /// The last section that starts at or before an offset.
    pub fn section_at(&self, offset: usize) -> Option<&Section> {
        let started = self.sections.partition_point(|section| self.regions[section.region].from.start <= offset);
        self.sections[..started].last()
    }

    /// The regions that hold an offset, the innermost first.
    pub fn regions_at(&self, offset: usize) -> impl Iterator<Item = &Region> {
        let started = self.regions.partition_point(|region| region.from.start <= offset);
        self.regions[..started].iter().rev().filter(move |region| offset < region.end)
    }
}

impl Region {
    pub fn span(&self) -> Range<usize> {
        self.from.start..self.end
    }

    /// Its end, where the same governors are in force as at its start.
    pub fn to(&self) -> Seam {
        Seam { end: self.end, start: self.end, ..self.from }
    }
}

impl Seam {
    /// The edge of a document, where nothing needs repeating.
    pub fn edge(offset: usize) -> Self {
        Self { end: offset, start: offset, rank: Rank::Heading(0), lead: None, is_in_html: false }
    }
}

/// Past the frontmatter and a byte order mark.
pub fn markdown_start(document: &Document) -> usize {
    let text = document.source.text();
    text.len() - text[document.body_start()..].trim_start_matches('\u{feff}').len()
}
