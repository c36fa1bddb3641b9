//! Where the client's Markdown departs from CommonMark.
//!
//! The parser is given a stand-in for the text, of the same length, in which CommonMark finds what the client finds.
//! Offsets therefore hold for the real text too.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use crate::document::flattened;

/// To the client, the closing tag of one of these opens no block.
const VERBATIM_ENDS: [&str; 4] = ["</pre", "</script", "</style", "</textarea"];
/// How far ahead an underline is sought.
const MAX_HEADING_LINES: usize = 32;

/// A place that the parser read otherwise than the client does.
pub(super) enum Misreading {
    /// The line that holds this byte is text.
    Text(usize),
    /// This tag opens an HTML block.
    Block(Range<usize>),
    /// This stretch is as good as spaces.
    Blank(Range<usize>),
}

/// A BOM is white space, a lone CR ends a line, and the name of a tag may hold `_`, as in `<code_style>`.
pub(super) fn stand_in(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let mut stand_in = match flattened(text) {
        Cow::Borrowed(text) => Cow::Borrowed(text.as_bytes()),
        Cow::Owned(text) => Cow::Owned(text.into_bytes()),
    };
    if text.starts_with('\u{feff}') {
        stand_in.to_mut()[..3].copy_from_slice("\u{2003}".as_bytes());
    }
    for at in memchr::memchr2_iter(b'\r', b'<', bytes) {
        let next = bytes.get(at + 1);
        if bytes[at] == b'<' {
            let name = at + 1 + usize::from(next == Some(&b'/'));
            let in_name = |&at: &usize| bytes[at].is_ascii_alphanumeric() || matches!(bytes[at], b'_' | b'-');
            for underscore in (name..bytes.len()).take_while(in_name).filter(|&at| at > name && bytes[at] == b'_') {
                stand_in.to_mut()[underscore] = b'-';
            }
        } else if next != Some(&b'\n') {
            stand_in.to_mut()[at] = b'\n';
        }
    }
    as_text(stand_in, text)
}

fn as_text<'a>(bytes: Cow<'_, [u8]>, unchanged: &'a str) -> Cow<'a, str> {
    match bytes {
        Cow::Borrowed(_) => unchanged.into(),
        Cow::Owned(bytes) => into_text(bytes).into(),
    }
}

pub(super) fn corrected(stand_in: Cow<'_, str>, misreadings: &[Misreading]) -> String {
    let mut bytes = stand_in.into_owned().into_bytes();
    for misreading in misreadings {
        match misreading {
            Misreading::Text(at) => bytes[*at] = b'x',
            Misreading::Blank(span) => bytes[span.clone()].fill(b' '),
            Misreading::Block(tag) => {
                bytes[tag.clone()].fill(b' ');
                bytes[tag.start..][..3].copy_from_slice(b"<p>");
            }
        }
    }
    into_text(bytes)
}

fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).expect("only whole characters are replaced, and by ASCII")
}

/// Follows the parser's events, and notes where the client would disagree.
pub(super) struct Proofreader<'a> {
    text: &'a str,
    open_items: usize,
    /// Where the latest paragraph ends, as the client sees it.
    paragraph_end: Option<usize>,
    /// Where the latest text in a list item ends.
    item_text_end: Option<usize>,
    /// Where the latest block ends. Only blank lines and link definitions lie between that and the next.
    block_end: usize,
    is_line_start: bool,
    pub misreadings: Vec<Misreading>,
}

impl<'a> Proofreader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            open_items: 0,
            paragraph_end: None,
            item_text_end: None,
            block_end: 0,
            is_line_start: false,
            misreadings: Vec::new(),
        }
    }

    pub fn take(&mut self, event: &Event, span: Range<usize>) {
        if matches!(event, Event::End(_) | Event::Rule) {
            self.block_end = span.end;
        }
        match event {
            Event::Start(Tag::Paragraph) if self.open_items == 0 => self.paragraph(span.start),
            Event::Start(Tag::Item) => self.open_items += 1,
            Event::End(TagEnd::Item) => self.open_items -= 1,
            Event::End(TagEnd::Paragraph) if self.open_items == 0 => self.paragraph_end = Some(span.end),
            Event::End(TagEnd::BlockQuote(_)) => self.paragraph_end = None,
            Event::Text(_) | Event::Code(_) | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link)
                if self.open_items > 0 =>
            {
                self.item_text_end = Some(span.end);
            }
            Event::Start(Tag::HtmlBlock) => self.html_block(span),
            Event::InlineHtml(_) if self.open_items > 0 && self.is_line_start => self.tag_in_item(span),
            _ => {}
        }
        self.is_line_start = matches!(event, Event::SoftBreak | Event::HardBreak);
    }

    /// A link definition is no paragraph, so any block may open right below it.
    fn paragraph(&mut self, start: usize) {
        let Some((above, indent)) = self.text.get(self.block_end..start).and_then(|gap| gap.rsplit_once('\n')) else {
            return;
        };
        let line = above.rsplit('\n').next().unwrap_or(above);
        let may_open_block =
            !indent.is_empty() || self.text[start..].starts_with(|c: char| c == '<' || c.is_ascii_digit());
        if line.starts_with('[') && may_open_block {
            let end = self.block_end + above.len();
            self.misreadings.push(Misreading::Blank(end - line.len()..end));
        }
    }

    /// Outside lists, HTML that is indented or underlined does not end the paragraph above it.
    fn html_block(&mut self, block: Range<usize>) {
        let html = self.text[block.clone()].trim_start_matches(' ');
        let tag = block.end - html.len();
        let line_start = self.text[..tag].trim_end_matches(' ').len();
        if line_start < tag && self.paragraph_end == Some(line_start) {
            self.misreadings.push(Misreading::Text(tag - 1));
            self.paragraph_end = Some(block.end);
        } else if self.paragraph_end == Some(tag) && is_underlined(&self.text[tag..]) {
            let line_end = self.text[..tag].trim_end_matches(['\r', '\n']).len();
            self.misreadings.push(Misreading::Blank(line_end..tag));
            self.paragraph_end = Some(block.end);
        } else if is_verbatim_end(html) || (self.is_below_item(tag) && self.ends_with_its_item(tag)) {
            self.misreadings.push(Misreading::Text(tag));
        }
    }

    /// In a list item, any tag alone on its line opens a block, even right below text.
    fn tag_in_item(&mut self, tag: Range<usize>) {
        let is_alone = self.text[tag.end..].trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
        let html = &self.text[tag.clone()];
        if is_alone && !html.contains('\n') && !is_verbatim_end(html) && !self.ends_with_its_item(tag.start) {
            self.misreadings.push(Misreading::Block(tag));
        }
    }

    fn is_below_item(&self, tag: usize) -> bool {
        let gap = self.item_text_end.and_then(|end| self.text.get(end..tag));
        gap.is_some_and(|gap| matches!(gap.trim_start_matches(' '), "\n" | "\r\n"))
    }

    /// A closing tag right below a list stays in the last item, so it hides nothing if the next line ends that item.
    fn ends_with_its_item(&self, tag: usize) -> bool {
        let next_line = self.text[tag..].strip_prefix("</").and_then(|rest| rest.split_once('\n'));
        next_line.is_some_and(|(_, next)| opens_item_heading_or_fence(next) || next.starts_with("<!--"))
    }
}

/// Whether these lines run on to a heading's `===` or `---`. The client looks for that before it looks for HTML.
fn is_underlined(text: &str) -> bool {
    let ends_heading = |line: &str| {
        let content = line.trim_start_matches(' ');
        let is_one_tag = content.starts_with('<') && content.find('>') == Some(content.len() - 1);
        let opens_block = opens_item_heading_or_fence(content) || content.starts_with('>') || line.starts_with("    ");
        content.trim().is_empty() || is_one_tag || opens_block
    };
    let is_underline = |line: &str| ['=', '-'].iter().any(|&mark| line.trim_matches(' ').chars().all(|c| c == mark));
    text.lines().take(MAX_HEADING_LINES).take_while(|line| !ends_heading(line)).any(is_underline)
}

fn opens_item_heading_or_fence(line: &str) -> bool {
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[&str] =
        if unnumbered.len() < line.len() { &[". ", ") "] } else { &["- ", "* ", "+ ", "#", "```", "~~~"] };
    markers.iter().any(|marker| unnumbered.starts_with(marker))
}

fn is_verbatim_end(html: &str) -> bool {
    VERBATIM_ENDS.iter().any(|end| html.get(..end.len()).is_some_and(|start| start.eq_ignore_ascii_case(end)))
}
