//! Divides Markdown into blocks, as the client does.
//!
//! A CommonMark parser does not serve here, because the client ends list items, paragraphs and HTML in other places.
//! Like the client, this first finds the lines of a list item or a quote, takes the margin off them, and then reads
//! those lines as a document of their own. The result lists only the innermost blocks.

use std::collections::HashSet;
use std::ops::Range;

use super::line::{self, Bullet, HtmlEnd, Line, indent, unindented};
use crate::text::js_trim;

/// A list or a quote that lies deeper than this is read as text.
const MAX_DEPTH: usize = 1_000;
/// Each list item and quote reads its lines again. They may read this many times the document, and a fixed amount more.
const MAX_REREADS: usize = 16;
const SPARE_REREAD_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// A paragraph or a heading.
    Prose,
    /// Text that lies directly in a list item, and above any inner list.
    ItemText,
    Html,
    /// HTML in no list or quote.
    TopHtml,
    /// A fence in no list or quote that runs to the end of the document.
    OpenFence,
}

pub(super) struct Block {
    pub kind: Kind,
    /// The part of the source that each of its lines holds.
    pub lines: Vec<Range<usize>>,
}

#[derive(Default)]
pub(super) struct Blocks {
    pub blocks: Vec<Block>,
    /// The labels of the link definitions.
    pub labels: HashSet<String>,
    reread_bytes_left: usize,
}

/// What a line comes right after.
#[derive(Clone, Copy, PartialEq)]
enum Above {
    /// Text, which is the latest block so far.
    Text,
    Definition,
    /// A list or a quote that ends in text or a definition.
    InnerText,
    Other,
}

/// The reading of one document, list item or quote.
struct Container {
    depth: usize,
    /// The kind that its text has.
    text: Kind,
    above: Above,
    /// No heading's underline can be reached from the lines before this one.
    not_underlined: usize,
}

impl Blocks {
    pub fn of(source: &str, start: usize) -> Self {
        let mut blocks = Self { reread_bytes_left: source.len() * MAX_REREADS + SPARE_REREAD_BYTES, ..Self::default() };
        blocks.read(&mut line::lines(source, start), 0, Kind::Prose);
        blocks
    }

    /// Returns whether the lines end in text that a further line could continue.
    fn read(&mut self, lines: &mut [Line], depth: usize, text: Kind) -> bool {
        let mut container = Container { depth, text, above: Above::Other, not_underlined: 0 };
        let mut at = 0;
        while at < lines.len() {
            at += match self.list_or_quote(&mut lines[at..], &mut container) {
                Some(taken) => taken,
                None => self.leaf(&mut lines[at..], at, &mut container),
            };
        }
        container.above != Above::Other && lines.last().is_some_and(|last| !last.is_blank())
    }

    /// Each of these readers returns how many lines it took.
    fn list_or_quote(&mut self, lines: &mut [Line], container: &mut Container) -> Option<usize> {
        let first = &lines[0].text;
        if container.depth == MAX_DEPTH || self.reread_bytes_left == 0 || lines[0].is_lazy {
            return None;
        }
        let (taken, ends_in_text) = if line::quote(first).is_some() {
            self.quote(lines, container.depth + 1)
        } else {
            let bullet = first_bullet(first)?;
            container.text = Kind::Prose;
            self.list(lines, bullet.sign, container.depth + 1)
        };
        container.above = if ends_in_text { Above::InnerText } else { Above::Other };
        Some(taken)
    }

    fn reread(&mut self, lines: &mut [Line], depth: usize, text: Kind) -> bool {
        let bytes = lines.iter().map(|line| line.text.len() + 1).sum();
        self.reread_bytes_left = self.reread_bytes_left.saturating_sub(bytes);
        self.read(lines, depth, text)
    }

    fn quote(&mut self, lines: &mut [Line], depth: usize) -> (usize, bool) {
        let mut taken = 0;
        let mut is_below_marker = false;
        while taken < lines.len() {
            let marker = line::quote(&lines[taken].text);
            if let Some(marker) = marker {
                lines[taken].skip(marker);
            } else if lines[taken].is_lazy
                || (may_continue_quote(&lines[taken..])
                    && (!is_below_marker || self.ends_in_text(&lines[..taken], depth)))
            {
                lines[taken].is_lazy = true;
            } else {
                break;
            }
            is_below_marker = marker.is_some();
            taken += 1;
        }
        (taken, self.reread(&mut lines[..taken], depth, Kind::Prose))
    }

    /// A trial reading, of which no block is kept.
    fn ends_in_text(&mut self, lines: &[Line], depth: usize) -> bool {
        let count = self.blocks.len();
        let ends_in_text = self.reread_bytes_left > 0 && self.reread(&mut lines.to_vec(), depth, Kind::Prose);
        self.blocks.truncate(count);
        ends_in_text
    }

    fn list(&mut self, lines: &mut [Line], sign: char, depth: usize) -> (usize, bool) {
        let bullet_of =
            |line: &Line| line::bullet(&line.text).filter(|it| it.sign == sign && !line::is_rule(&line.text));
        let (mut taken, mut ends_in_text) = (0, false);
        while let Some(bullet) = lines.get(taken).and_then(bullet_of) {
            let mut end = taken + unwrap_item(&mut lines[taken..], bullet);
            if lines.get(end).and_then(bullet_of).is_none() {
                // The blank lines after the last item are not part of the list.
                end -= lines[taken + 1..end].iter().rev().take_while(|line| js_trim(&line.text).is_empty()).count();
            }
            ends_in_text = self.reread(&mut lines[taken..end], depth, Kind::ItemText);
            taken = end;
        }
        (taken, ends_in_text)
    }

    /// Reads a block that holds no other. `at` is the place of `lines` in the container.
    fn leaf(&mut self, lines: &mut [Line], at: usize, container: &mut Container) -> usize {
        let above = std::mem::replace(&mut container.above, Above::Other);
        let first = &lines[0].text;
        if lines[0].is_blank() {
            return 1;
        }
        if let Some((label, length)) = line::definition(lines) {
            if above == Above::Text {
                let empty = lines[length..].iter().take_while(|line| line.text.is_empty()).count();
                return self.text(&lines[..length + empty], true, container);
            }
            self.labels.insert(label);
            container.above = Above::Definition;
            return length;
        }
        if lines[0].is_lazy {
            return self.heading_or_text(lines, at, above, container);
        }
        if line::is_code(first) {
            let length = lines.iter().take_while(|line| line.is_blank() || line::is_code(&line.text)).count();
            return if above == Above::Text { self.text(&lines[..length], true, container) } else { length };
        }
        if let Some(fence) = line::fence(first) {
            let close = lines[1..].iter().position(|line| line::closes_fence(&line.text, fence));
            if close.is_none() && container.depth == 0 {
                self.push(Kind::OpenFence, lines);
            }
            return close.map_or(lines.len(), |close| close + 2);
        }
        if let Some(marker) = line::heading(first) {
            lines[0].skip(marker);
            self.push(Kind::Prose, &lines[..1]);
            return 1;
        }
        if line::is_rule(first) {
            return 1;
        }
        if let Some((end, from)) = line::html(first, has_line_end(lines)) {
            return self.html(lines, &end, from, if container.depth == 0 { Kind::TopHtml } else { Kind::Html });
        }
        self.heading_or_text(lines, at, above, container)
    }

    fn heading_or_text(&mut self, lines: &[Line], at: usize, above: Above, container: &mut Container) -> usize {
        if at >= container.not_underlined {
            match underline(lines) {
                Ok(underline) => {
                    self.push(Kind::Prose, &lines[..underline]);
                    return underline + 1;
                }
                Err(searched) => container.not_underlined = at + searched,
            }
        }
        match container.text {
            // In a list item any block may open on any line, so text is taken a line at a time.
            Kind::ItemText => self.text(&lines[..1], above == Above::Text, container),
            _ => self.text(&lines[..paragraph_length(lines)], above == Above::Text && lines[0].is_lazy, container),
        }
    }

    fn text(&mut self, lines: &[Line], continues: bool, container: &mut Container) -> usize {
        match self.blocks.last_mut() {
            Some(block) if continues => block.lines.extend(spans(lines)),
            _ => self.push(container.text, lines),
        }
        container.above = Above::Text;
        lines.len()
    }

    fn html(&mut self, lines: &mut [Line], end: &HtmlEnd, from: usize, kind: Kind) -> usize {
        let find = |sought: &str| {
            lines.iter().enumerate().find_map(|(index, line)| {
                let from = if index == 0 { from } else { 0 };
                let mut windows = line.text.as_bytes()[from..].windows(sought.len());
                let at = windows.position(|window| window.eq_ignore_ascii_case(sought.as_bytes()))?;
                Some((index, from + at + sought.len()))
            })
        };
        let length = match end {
            HtmlEnd::BlankLine => {
                // After a bare `<div` the line end counts as part of the tag, so the next line cannot end the block.
                let least = if lines[0].text[from..].contains([' ', '>']) { 1 } else { 2 };
                (least..lines.len()).find(|&at| lines[at].is_blank())
            }
            HtmlEnd::LineWith(sought) => find(sought).map(|(last, _)| last + 1),
            HtmlEnd::After(sought) => match find(sought) {
                Some((last, after)) => {
                    let start = lines[last].start();
                    lines[last].skip(after);
                    let last_part = start..lines[last].start();
                    self.blocks.push(Block { kind, lines: spans(&lines[..last]).chain([last_part]).collect() });
                    return last;
                }
                None => None,
            },
        };
        let lines = &lines[..length.unwrap_or(lines.len())];
        self.push(kind, lines);
        lines.len()
    }

    fn push(&mut self, kind: Kind, lines: &[Line]) {
        self.blocks.push(Block { kind, lines: spans(lines).collect() });
    }
}

fn spans(lines: &[Line]) -> impl Iterator<Item = Range<usize>> {
    lines.iter().map(|line| line.start()..line.end)
}

/// A bullet and one space is no start of a list, though it may be a later item.
fn first_bullet(text: &str) -> Option<Bullet> {
    line::bullet(text).filter(|bullet| text.len() != bullet.end + 1 && !line::is_rule(text))
}

/// Takes the margin off the lines of the list item that opens `lines`, and returns how many they are.
fn unwrap_item(lines: &mut [Line], bullet: Bullet) -> usize {
    let first = &mut lines[0];
    first.skip(bullet.end);
    let mut has_blank = js_trim(&first.text).is_empty();
    let gap = if has_blank || indent(&first.text) > 4 { 1 } else { indent(&first.text) };
    let margin = bullet.end + gap;
    // Tabs right after the bullet are three spaces each, and add nothing to the margin.
    let tabs = first.text.bytes().take_while(|&byte| byte == b'\t').count();
    if tabs > 0 {
        first.text = ("   ".repeat(tabs) + &first.text[tabs..]).into();
    }
    let mut is_below_text = allows_lazy_line(&first.text, margin);
    first.skip(if has_blank { first.text.len() } else { gap });
    if has_blank && lines.get(1).is_some_and(Line::is_blank) {
        return 2;
    }
    for (index, line) in lines.iter_mut().enumerate().skip(1) {
        if line.is_lazy {
            has_blank = false;
            continue;
        }
        let (spaced, is_blank) = (line::without_tabs(&line.text), js_trim(&line.text).is_empty());
        let is_inside = is_blank || indent(&spaced) >= margin;
        if ends_item(&line.text, margin) || (!is_inside && (has_blank || !is_below_text)) {
            return index;
        }
        has_blank |= is_blank;
        // The client looks past the margin's width even in a line that has no margin.
        let cut = spaced.char_indices().nth(margin).map_or(spaced.len(), |(at, _)| at);
        is_below_text = allows_lazy_line(&spaced[cut..], margin);
        if is_inside {
            if spaced.len() > line.text.len() {
                line.text = spaced.into_owned().into();
            }
            line.skip(cut);
        }
    }
    lines.len()
}

/// The text of a line that starts to the left of an item's margin, or else nothing.
fn left_of_margin(text: &str, margin: usize) -> &str {
    if indent(text) < margin { unindented(text) } else { "" }
}

fn opens_fence_heading_or_rule(text: &str) -> bool {
    line::starts_like_fence(text) || text.starts_with('#') || (!text.starts_with(' ') && is_rule_without_tabs(text))
}

fn is_rule_without_tabs(text: &str) -> bool {
    line::is_rule(text) && !text.contains('\t')
}

fn ends_item(text: &str, margin: usize) -> bool {
    let text = left_of_margin(text, margin);
    let is_html = text.strip_prefix('<').is_some_and(|tag| {
        tag.starts_with("!--") || (tag.starts_with(|c: char| c.is_ascii_alphabetic()) && tag.contains('>'))
    });
    is_html || opens_fence_heading_or_rule(text) || (!text.starts_with(' ') && line::bullet(text).is_some())
}

/// Whether a line with too little margin stays in the item when it comes below this one.
fn allows_lazy_line(text: &str, margin: usize) -> bool {
    let is_code = indent(&line::without_tabs(text)) >= 4 && !line::is_blank(text);
    !is_code && !opens_fence_heading_or_rule(left_of_margin(text, margin))
}

/// Whether the first line has a line end. The marked lines of a quote are read before a line without `>` joins them.
fn has_line_end(lines: &[Line]) -> bool {
    lines.get(1).is_some_and(|next| !next.is_lazy)
}

fn paragraph_length(lines: &[Line]) -> usize {
    (1..lines.len()).find(|&at| lines[at].is_lazy || ends_paragraph(&lines[at..])).unwrap_or(lines.len())
}

fn ends_paragraph(lines: &[Line]) -> bool {
    let text = &*lines[0].text;
    indent(text) == text.len()
        || line::is_rule(text)
        || line::heading(text).is_some()
        || line::quote(text).is_some()
        || (line::fence(text).is_some() && has_line_end(lines))
        || ["* ", "+ ", "- ", "1. ", "1) "].iter().any(|bullet| unindented(text).starts_with(bullet))
        || line::is_interrupting_html(text, has_line_end(lines))
}

fn may_continue_quote(lines: &[Line]) -> bool {
    let text = &*lines[0].text;
    !(lines[0].is_blank()
        || ends_paragraph(lines)
        || first_bullet(text).is_some()
        || line::is_interrupting_html(&unindented(text).to_ascii_lowercase(), has_line_end(lines)))
}

/// The line that makes a heading of those above it, or else how many lines were searched.
///
/// The client looks for it before it looks for the end of the paragraph, so a heading may hold what would end one.
fn underline(lines: &[Line]) -> Result<usize, usize> {
    for (index, line) in lines.iter().enumerate() {
        if index > 0 && !line.is_lazy && line::is_underline(&line.text) {
            return Ok(index);
        }
        let (whole, text) = (&*line.text, unindented(&line.text));
        let is_one_tag = text.starts_with('<') && text.len() > 2 && text.find('>') == Some(text.len() - 1);
        let is_item = indent(whole) == 0 && line::bullet(whole).is_some_and(|it| whole[it.end..].starts_with(' '));
        let opens_block = line::is_code(whole) || line::starts_like_fence(text) || text.starts_with(['>', '#']);
        if js_trim(text).is_empty() || is_one_tag || is_item || opens_block {
            return Err(index);
        }
    }
    Err(lines.len())
}
