//! The places at which a document may be cut, how good each is, and what a part must say first to start there.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::document::{Document, Heading};
use crate::edit::change::line_end;
use crate::text::Chars;

/// Blocks nested deeper than this are kept whole.
const MAX_DEPTH: usize = 24;
/// The most bytes of a heading or a list item that a later part repeats.
const MAX_REPEATED: usize = 160;
const CONTINUED: &str = "(continued)";

/// The best place to cut comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Heading(u8),
    /// Before a block or a list item, this deep.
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
    lead: Option<usize>,
}

/// A line that a part repeats so that it stands alone: a heading, a list item's opening, or a table's header.
struct Lead {
    outer: Option<usize>,
    text: String,
    /// Where the source has this very text, if it may hold links and imports.
    copied: Option<Range<usize>>,
    /// With those further out.
    chars: Chars,
}

/// A heading that is in no list or quote.
pub struct Section<'d> {
    pub heading: &'d Heading,
    /// Before the comments that stand right above the heading.
    pub start: usize,
    lead: Option<usize>,
}

#[derive(Default)]
pub struct Seams<'d> {
    pub seams: Vec<Seam>,
    pub sections: Vec<Section<'d>>,
    /// The comments that the client removes, which take no room.
    pub weightless: Vec<Range<usize>>,
    /// What is never cut, and what to call it.
    pub solid: Vec<(Range<usize>, &'static str)>,
    leads: Vec<Lead>,
}

impl<'d> Seams<'d> {
    pub fn of(document: &'d Document) -> Self {
        let text = document.source.text();
        let start = markdown_start(document);
        let mut scanner = Scanner {
            document,
            text,
            line_end: line_end(text),
            found: Self::default(),
            open: Vec::new(),
            trail: Vec::new(),
            previous: Previous::Nothing,
            comments_from: None,
            prose: None,
            inline_depth: 0,
        };
        for (event, span) in Parser::new_ext(&text[start..], Options::ENABLE_TABLES).into_offset_iter() {
            scanner.take(&event, start + span.start..start + span.end);
        }
        scanner.found
    }

    /// What a part that starts at `seam` opens with. `copy` gives a stretch of the source as that part must spell it.
    pub fn lead(&self, seam: &Seam, copy: impl Fn(&Range<usize>) -> String) -> String {
        let leads = std::iter::successors(seam.lead, |&index| self.leads[index].outer);
        let text = |lead: &Lead| lead.copied.as_ref().map_or_else(|| lead.text.clone(), &copy);
        let texts: Vec<String> = leads.map(|index| text(&self.leads[index])).collect();
        texts.into_iter().rev().collect()
    }

    pub fn lead_chars(&self, seam: &Seam) -> Chars {
        seam.lead.map_or(Chars(0), |index| self.leads[index].chars)
    }

    /// The innermost section that holds an offset.
    pub fn section_at(&self, offset: usize) -> Option<&Section<'d>> {
        self.sections[..self.sections.partition_point(|section| section.start <= offset)].last()
    }
}

impl Seam {
    /// The edge of a stretch of text, where nothing needs repeating.
    pub fn edge(offset: usize) -> Self {
        Self { end: offset, start: offset, rank: Rank::Heading(0), lead: None }
    }
}

/// Past the frontmatter and a byte order mark.
pub fn markdown_start(document: &Document) -> usize {
    let text = document.source.text();
    text.len() - text[document.body_start()..].trim_start_matches('\u{feff}').len()
}

struct Open {
    tag: TagEnd,
    lead: Option<usize>,
    has_child: bool,
}

/// The last block at the top level, comments aside.
#[derive(Clone, Copy, PartialEq)]
enum Previous {
    Nothing,
    Heading(u8),
    Other,
}

/// The paragraph that is being read.
#[derive(Clone, Copy)]
struct Prose {
    lead: usize,
    /// It is written as a table's row, though the parser sees no table.
    is_in_row: bool,
}

struct Scanner<'d> {
    document: &'d Document,
    text: &'d str,
    line_end: &'static str,
    found: Seams<'d>,
    open: Vec<Open>,
    /// The sections around the current block, outermost first.
    trail: Vec<usize>,
    previous: Previous,
    /// A comment speaks of what follows it, so the two stay together.
    comments_from: Option<usize>,
    prose: Option<Prose>,
    inline_depth: usize,
}

impl Scanner<'_> {
    fn take(&mut self, event: &Event, span: Range<usize>) {
        let is_inline = |tag: TagEnd| matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image);
        match event {
            Event::Start(tag) if !is_inline(tag.to_end()) => self.open_block(tag, span),
            Event::End(tag) if !is_inline(*tag) => {
                self.prose = None;
                self.open.pop();
            }
            // A part that began with `---` would have it taken for frontmatter.
            Event::Rule => (self.prose, self.comments_from) = (None, None),
            Event::End(_) => self.inline_depth -= 1,
            _ => {
                let is_prose = matches!(self.open.last().map(|it| it.tag), Some(TagEnd::Paragraph | TagEnd::Item));
                if is_prose && self.inline_depth == 0 && self.open.len() <= MAX_DEPTH {
                    self.inline(event, span);
                }
                self.inline_depth += usize::from(matches!(event, Event::Start(_)));
            }
        }
    }

    fn open_block(&mut self, tag: &Tag, span: Range<usize>) {
        self.prose = None;
        if self.open.len() >= MAX_DEPTH || matches!(tag, Tag::TableCell) {
            return self.open.push(Open { tag: tag.to_end(), lead: None, has_child: false });
        }
        let first = self.text.len() - self.text[span.start..].trim_start().len();
        let line = self.line_start(first);
        let mut lead = self.lead();
        match self.open.last_mut() {
            None => self.top_level_block(tag, line, &span),
            // The first row stays under its header.
            Some(_) if matches!(tag, Tag::TableHead) => {}
            Some(parent) => {
                if std::mem::replace(&mut parent.has_child, true) {
                    self.push(line, line, Rank::Block(self.open.len()), lead);
                }
            }
        }
        match tag {
            Tag::Item => lead = Some(self.add_lead(lead, self.item_opening(line, first))),
            Tag::Table(_) => {
                let header: usize = self.text[line..].split_inclusive('\n').take(2).map(str::len).sum();
                lead = Some(self.add_copied_lead(lead, line..line + header));
            }
            Tag::TableRow | Tag::TableHead => self.found.solid.push((span, "table row")),
            Tag::CodeBlock(_) => self.found.solid.push((span, "code block")),
            Tag::HtmlBlock => self.html_block(line, span, lead),
            _ => {}
        }
        self.open.push(Open { tag: tag.to_end(), lead, has_child: false });
    }

    fn top_level_block(&mut self, tag: &Tag, line: usize, span: &Range<usize>) {
        if matches!(tag, Tag::HtmlBlock) && self.text[span.clone()].trim_start().starts_with("<!--") {
            let comments = self.comments_in(span);
            self.found.weightless.extend_from_slice(&self.document.comments[comments.clone()]);
            let last = self.document.comments[comments].last();
            if last.is_some_and(|last| self.text[last.end..span.end].trim().is_empty()) {
                self.comments_from.get_or_insert(line);
                return;
            }
        }
        let start = self.comments_from.take().unwrap_or(line);
        let heading = self.document.headings_from(span.start).first().filter(|it| it.span.start == span.start);
        let Some(heading) = heading.filter(|_| matches!(tag, Tag::Heading { .. })) else {
            // The client drops the white space that a file starts with, and indented code would be code no more.
            if self.previous == Previous::Other && !matches!(tag, Tag::CodeBlock(CodeBlockKind::Indented)) {
                self.push(start, start, Rank::Block(0), self.lead());
            }
            self.previous = Previous::Other;
            return;
        };
        let sections = &self.found.sections;
        self.trail.retain(|&outer| sections[outer].heading.level < heading.level);
        let outer = self.lead();
        // A heading stays with the first thing under it.
        if self.previous != Previous::Nothing && !matches!(self.previous, Previous::Heading(it) if it < heading.level) {
            self.push(start, start, Rank::Heading(heading.level), outer);
        }
        self.previous = Previous::Heading(heading.level);
        let written = self.text[span.clone()].trim();
        let title = match written.starts_with('#') && !written.ends_with('#') && is_safe_to_repeat(written) {
            true => written.to_owned(),
            false => format!("{} {}", "#".repeat(heading.level.into()), opening_words(&heading.title)),
        };
        let lead = Some(self.add_lead(outer, format!("{title} {CONTINUED}{0}{0}", self.line_end)));
        self.trail.push(self.found.sections.len());
        self.found.sections.push(Section { heading, start, lead });
    }

    /// Lines between tags may be parted if the opening tag is repeated: without it they would be read as Markdown.
    fn html_block(&mut self, line: usize, span: Range<usize>, outer: Option<usize>) {
        let block = &self.text[line..span.end];
        let opening = block.split_inclusive('\n').next().unwrap_or(block);
        let tag = opening.trim().to_lowercase();
        let is_verbatim = ["<!", "<?", "<pre", "<script", "<style", "<textarea"].iter().any(|it| tag.starts_with(it));
        let is_plain = tag.starts_with('<') && tag.ends_with('>') && opening.len() <= MAX_REPEATED && !is_verbatim;
        let holds_whole_things = ["```", "~~~", "<pre", "<tr"].iter().any(|it| block.contains(it));
        if !is_plain || holds_whole_things || !self.comments_in(&span).is_empty() {
            return self.found.solid.push((span, "HTML block"));
        }
        let lead = Some(self.add_copied_lead(outer, line..line + opening.len()));
        for at in block.trim_end().match_indices('\n').skip(1).map(|(at, _)| line + at + 1) {
            self.push(at, at, Rank::Line, lead);
        }
    }

    fn inline(&mut self, event: &Event, span: Range<usize>) {
        let prose = self.prose.unwrap_or_else(|| {
            let indent = indentation(&self.text[self.line_start(span.start)..span.start]);
            Prose { lead: self.add_lead(self.lead(), indent), is_in_row: self.text[span.start..].starts_with('|') }
        });
        self.prose = Some(prose);
        self.open.last_mut().into_iter().for_each(|parent| parent.has_child = true);
        match event {
            Event::SoftBreak | Event::HardBreak => {
                let rest = self.text[span.end..].trim_start_matches([' ', '\t', '>']);
                self.prose = Some(Prose { is_in_row: rest.starts_with('|'), ..prose });
                let follows_sentence = self.text[..span.start].ends_with(is_full_stop);
                let rank = if follows_sentence { Rank::LineAfterSentence } else { Rank::Line };
                if can_open_paragraph(rest) {
                    self.push(span.end, self.text.len() - rest.len(), rank, Some(prose.lead));
                }
            }
            Event::Text(_) if !prose.is_in_row => self.sentences(span, prose.lead),
            _ => {}
        }
    }

    fn sentences(&mut self, span: Range<usize>, lead: usize) {
        for (at, stop) in self.text[span.clone()].match_indices(is_full_stop) {
            let after = self.text[span.start + at + stop.len()..].trim_start_matches(is_closing_mark);
            let rest = after.trim_start_matches([' ', '\t']);
            // Chinese and Japanese put no space after a sentence. An `@` that followed none must not gain one.
            let is_parted = rest.len() < after.len() || (!stop.is_ascii() && !rest.starts_with('@'));
            let (end, start) = (self.text.len() - after.len(), self.text.len() - rest.len());
            if is_parted && start <= span.end && !rest.starts_with(is_full_stop) && can_open_paragraph(rest) {
                let is_doubtful = rest.starts_with(char::is_lowercase)
                    || ["e.g.", "i.e.", "vs.", "cf."].iter().any(|it| self.text[..end].ends_with(it));
                self.push(end, start, if is_doubtful { Rank::DoubtfulSentence } else { Rank::Sentence }, Some(lead));
            }
        }
    }

    /// The item's marker and its first words. Without it, what is indented under the item would turn into code.
    fn item_opening(&self, line: usize, marker: usize) -> String {
        let after = self.text[marker..].trim_start_matches(|c: char| c.is_ascii_digit());
        let after = after.get(1..).unwrap_or(after);
        let content = after.trim_start_matches([' ', '\t']);
        let gap = &after[..after.len() - content.len()];
        let gap = if (1..=4).contains(&gap.len()) && !content.starts_with(['\r', '\n']) { gap } else { " " };
        let marker = &self.text[line..self.text.len() - after.len()];
        let head = content[..content.floor_char_boundary(MAX_REPEATED)].lines().next().unwrap_or_default();
        let term = ["**", "`"].iter().find_map(|mark| {
            let length = head.strip_prefix(mark)?.find(mark).filter(|&length| length > 0)?;
            Some(&head[..length + 2 * mark.len()]).filter(|term| is_safe_to_repeat(term))
        });
        let label = term.map_or_else(|| opening_words(head), str::to_owned);
        format!("{marker}{gap}{label} {CONTINUED}{0}{1}{0}", self.line_end, indentation(marker).trim_end())
    }

    fn lead(&self) -> Option<usize> {
        match self.open.last() {
            Some(open) => open.lead,
            None => self.trail.last().and_then(|&section| self.found.sections[section].lead),
        }
    }

    fn add_lead(&mut self, outer: Option<usize>, text: String) -> usize {
        let chars = outer.map_or(Chars(0), |outer| self.found.leads[outer].chars) + Chars::of(&text);
        self.found.leads.push(Lead { outer, text, copied: None, chars });
        self.found.leads.len() - 1
    }

    fn add_copied_lead(&mut self, outer: Option<usize>, span: Range<usize>) -> usize {
        let index = self.add_lead(outer, self.text[span.clone()].to_owned());
        self.found.leads[index].copied = Some(span);
        index
    }

    fn push(&mut self, end: usize, start: usize, rank: Rank, lead: Option<usize>) {
        if self.found.seams.last().is_none_or(|last| last.start < end) {
            self.found.seams.push(Seam { end, start, rank, lead });
        }
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind(['\n', '\r']).map_or(0, |at| at + 1).max(markdown_start(self.document)).min(offset)
    }

    fn comments_in(&self, span: &Range<usize>) -> Range<usize> {
        let index = |offset: usize| self.document.comments.partition_point(|comment| comment.start < offset);
        index(span.start)..index(span.end)
    }
}

fn is_full_stop(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '。' | '！' | '？' | '।' | '؟' | '۔' | '።' | '։')
}

fn is_closing_mark(c: char) -> bool {
    matches!(c, ')' | '"' | '\'' | '”' | '’' | '»' | '）' | '」' | '』')
}

/// Whether text from the middle of a paragraph is still a paragraph when it comes first.
fn can_open_paragraph(rest: &str) -> bool {
    let blocks = ["\r", "\n", "<", ">", "```", "~~~", "---", "# ", "##", "- ", "* ", "+ "];
    !rest.is_empty() && !blocks.iter().any(|opening| rest.starts_with(opening))
}

/// What keeps a further line inside the lists and quotes that `markers` open.
fn indentation(markers: &str) -> String {
    markers.chars().filter(|&c| c != '\\').map(|c| if matches!(c, '>' | '\t') { c } else { ' ' }).collect()
}

/// An import, a link or a tag may mean something else in another file.
fn is_safe_to_repeat(markdown: &str) -> bool {
    markdown.len() <= MAX_REPEATED && !markdown.contains(['@', '[', '<', '\n', '\r'])
}

/// The first few words, without markup.
fn opening_words(text: &str) -> String {
    const MOST: Chars = Chars(60);
    let head = MOST.prefix(text);
    let is_cut = head.len() < text.len();
    let head = head.rsplit_once(' ').filter(|_| is_cut).map_or(head, |(words, _)| words);
    let plain = head.replace(['@', '[', ']', '<', '>', '`', '*', '\\', '~', '#', '\r', '\n'], "");
    plain.trim_start_matches(|c: char| !c.is_alphanumeric()).trim_end().to_owned() + if is_cut { "…" } else { "" }
}
