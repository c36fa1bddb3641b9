//! Finding the links of a Markdown text, and the places in it that a link can lead to.
//!
//! CommonMark takes the inside of a wrapper such as `<rules>` for raw HTML, and a short footnote for a link definition.
//! A model reads both as Markdown. So the parser is given a stand-in for the text, of the same length, in which
//! wrappers and footnotes are plain blocks. Offsets in the stand-in hold for the real text too.

use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::anchors::Anchors;
use crate::model::Destination;
use crate::text::CharBoundaries;

/// What these elements hold is not Markdown.
const VERBATIM: [&str; 4] = ["pre", "script", "style", "textarea"];
/// How far the end of an HTML tag or of a footnote's label is sought.
const MAX_TAG_BYTES: usize = 2048;

#[derive(Default)]
pub struct Links {
    /// In order.
    pub destinations: Vec<Destination>,
    /// Each link in reference style, in order: its offset, and where its definition lies.
    pub references: Vec<(usize, Range<usize>)>,
    pub anchors: Anchors,
}

impl Links {
    /// The Markdown begins at `start`, past any frontmatter.
    pub fn of(text: &str, start: usize) -> Self {
        let wrappers = wrappers(text, start);
        let mut links = Self::default();
        let code = links.read_markdown(text, start, &stand_in(text, start, &wrappers));
        let examples = wrappers.into_iter().filter(|(name, _)| name.to_lowercase().contains("example"));
        links.read_html(text, start, &merged(code.into_iter().chain(examples.map(|(_, span)| span))));
        links.destinations.sort_by_key(|destination| destination.path.start);
        links.destinations.dedup_by(|later, earlier| later.path.start < earlier.fragment.end);
        links
    }

    /// Gives the stretches that are code, or a comment.
    fn read_markdown(&mut self, text: &str, start: usize, stand_in: &str) -> Vec<Range<usize>> {
        let mut events = Parser::new_ext(&stand_in[start..], Options::ENABLE_TABLES).into_offset_iter();
        let shifted = |span: &Range<usize>| start + span.start..start + span.end;
        let after = |mark: &str, span: Range<usize>| {
            Destination::in_markdown(text, span.start + text.get(span.clone())?.find(mark)? + mark.len()..span.end)
        };
        let definitions = events.reference_definitions().iter();
        self.destinations.extend(definitions.filter_map(|(_, definition)| after("]:", shifted(&definition.span))));

        let (mut code, mut open, mut read) = (Vec::new(), Vec::new(), start);
        let mut title: Option<String> = None;
        while let Some((event, span)) = events.next() {
            let span = shifted(&span);
            match &event {
                Event::Start(
                    Tag::Link { link_type, id, dest_url, .. } | Tag::Image { link_type, id, dest_url, .. },
                ) => {
                    open.push(*link_type == LinkType::Inline && !is_call(&text[..span.start], dest_url));
                    if let Some(definition) = events.reference_definitions().get(id) {
                        self.references.push((span.start, shifted(&definition.span)));
                    }
                }
                Event::End(TagEnd::Link | TagEnd::Image) if open.pop() == Some(true) => {
                    self.destinations.extend(after("](", read.clamp(span.start, span.end)..span.end));
                }
                // A line that starts with a tag is a heading only in the stand-in.
                Event::Start(Tag::Heading { .. }) if !text[span.start..].starts_with('<') => {
                    title = Some(String::new())
                }
                Event::End(TagEnd::Heading(_)) => {
                    if let Some(title) = title.take() {
                        self.anchors.add_heading(span.start, &title);
                    }
                }
                Event::Start(Tag::CodeBlock(_)) | Event::Code(_) => code.push(span.clone()),
                Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) if is_verbatim(&text[span.clone()]) => {
                    code.push(span.clone());
                }
                _ => {}
            }
            if let (Event::Text(words) | Event::Code(words), Some(title)) = (&event, &mut title) {
                title.push_str(words);
            }
            read = if matches!(event, Event::Start(_)) { span.start } else { span.end };
        }
        code
    }

    /// Only the elements that a page of Markdown shows are links. A `<script src>` is always an example.
    fn read_html(&mut self, text: &str, start: usize, skipped: &[Range<usize>]) {
        for at in memchr::memchr_iter(b'<', text.as_bytes()).filter(|&at| at >= start && !covers(skipped, at)) {
            let Some(name) = tag_name(&text[at..]) else { continue };
            let rest = &text[at + 1..text.floor_boundary(at + MAX_TAG_BYTES)];
            let tag = at..at + 1 + rest.find(['<', '>']).unwrap_or_default();
            let value = |attribute: &str| attribute_value(text, tag.clone(), attribute);
            let destination = match name.to_ascii_lowercase().as_str() {
                "a" => value("href"),
                "img" | "video" | "source" => value("src"),
                _ => None,
            };
            self.destinations.extend(destination.map(|span| Destination::at(text, span)));
            let old_style = if name.eq_ignore_ascii_case("a") { value("name") } else { None };
            if let Some(id) = value("id").or(old_style) {
                self.anchors.add_id(at, &text[id]);
            }
        }
    }
}

/// Whether a link is code such as `handlers[name](src)`, which stays as it is even beside a folder called `src`.
fn is_call(before: &str, destination: &str) -> bool {
    before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ']') && !destination.contains(['.', '/', '#'])
}

fn is_verbatim(html: &str) -> bool {
    let html = html.trim_start();
    html.starts_with("<!") || tag_name(html).is_some_and(|name| VERBATIM.iter().any(|it| name.eq_ignore_ascii_case(it)))
}

/// The name in the opening or closing tag that `text` starts with.
fn tag_name(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("</").or_else(|| text.strip_prefix('<'))?;
    let end = rest.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-'))?;
    let is_tag = rest.starts_with(char::is_alphabetic) && rest[end..].starts_with([' ', '\t', '\r', '\n', '>', '/']);
    is_tag.then(|| &rest[..end])
}

fn attribute_value(text: &str, tag: Range<usize>, attribute: &str) -> Option<Range<usize>> {
    let lower = text[tag.clone()].to_ascii_lowercase();
    lower.match_indices(attribute).filter(|(at, _)| lower[..*at].ends_with(char::is_whitespace)).find_map(|(at, _)| {
        let rest = lower[at + attribute.len()..].trim_start().strip_prefix('=')?.trim_start();
        let (value, length) = match rest.strip_prefix(['"', '\'']) {
            Some(value) => (value, value.find(&rest[..1])?),
            None => (rest, rest.find(char::is_whitespace).unwrap_or(rest.len())),
        };
        let start = tag.end - value.len();
        Some(start..start + length)
    })
}

/// Each line without its indentation, and the offset at which that text starts.
fn lines(text: &str, start: usize) -> impl Iterator<Item = (usize, &str)> {
    let mut end = start;
    text[start..].split_inclusive('\n').map(move |line| {
        end += line.len();
        let content = line.trim_start_matches([' ', '\t']);
        (end - content.len(), content)
    })
}

/// The name and the inside of each element that opens at the start of a line, outside fenced code, and is closed.
fn wrappers(text: &str, start: usize) -> Vec<(&str, Range<usize>)> {
    let mut open: HashMap<&str, Vec<usize>> = HashMap::new();
    let (mut closed, mut fence) = (Vec::new(), None);
    for (at, line) in lines(text, start) {
        let marks = &line[..line.len() - line.trim_start_matches(['`', '~']).len()];
        match fence {
            Some(opening) if marks.starts_with(opening) && line.trim_end() == marks => fence = None,
            Some(_) => {}
            None if marks.len() >= 3 && !line[marks.len()..].contains('`') => fence = Some(marks),
            None => {
                if let Some(name) = tag_name(line)
                    && !line.starts_with("</")
                {
                    open.entry(name).or_default().push(at + 1);
                }
                for (offset, _) in line.match_indices("</") {
                    let Some(name) = tag_name(&line[offset..]) else { continue };
                    closed.extend(open.get_mut(name).and_then(Vec::pop).map(|from| (name, from..at + offset + 1)));
                }
            }
        }
    }
    closed
}

fn stand_in(text: &str, start: usize, wrappers: &[(&str, Range<usize>)]) -> String {
    let wrapped = merged(wrappers.iter().map(|(_, span)| span.clone()));
    let mut bytes = text.as_bytes().to_vec();
    for (at, _) in text.match_indices("[^") {
        let rest = &text[at + 2..text.floor_boundary(at + MAX_TAG_BYTES)];
        let Some(end) = rest.find(|c: char| c.is_whitespace() || matches!(c, '[' | ']')) else { continue };
        if rest[end..].starts_with(']') && !rest[end..].starts_with("](") {
            // Punctuation, which adds nothing to the anchor of a heading.
            (bytes[at], bytes[at + 2 + end]) = (b'^', b'^');
        }
    }
    for (at, line) in lines(text, start) {
        if let Some(name) = tag_name(line)
            && !is_verbatim(line)
        {
            // A heading is a block of one line, so any block can follow it.
            bytes[at..at + 1 + usize::from(line.starts_with("</")) + name.len()].fill(b' ');
            bytes[at] = b'#';
        } else if line.starts_with("[^") && line.split_once(']').is_some_and(|(_, rest)| rest.starts_with(':')) {
            // A footnote goes on in indented paragraphs, as a list item does.
            bytes[at..at + 2].copy_from_slice(b"- ");
        }
        // In a wrapper, indentation shows nesting, not code. It moves to the end of the line before.
        let margin = text[..at].trim_end_matches([' ', '\t']).len();
        if margin < at && covers(&wrapped, at) {
            let line_break = margin - if text[..margin].ends_with("\r\n") { 2 } else { 1 };
            bytes[line_break..at].fill(b' ');
            bytes[at - 1] = b'\n';
        }
    }
    String::from_utf8(bytes).expect("only whole characters are replaced")
}

/// The same stretches, in order and with no overlap.
fn merged(spans: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut spans: Vec<_> = spans.collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|later, earlier| {
        let overlaps = later.start <= earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    spans
}

fn covers(merged: &[Range<usize>], offset: usize) -> bool {
    merged.get(merged.partition_point(|span| span.end <= offset)).is_some_and(|span| span.contains(&offset))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_gives_spans_that_lie_in_it() {
        let pieces: Vec<&str> =
            "<a_b>|</a_b>|<中>|</中>|<a href=|<a id=\"|\"|>|<|\n|\n|\r\n|\r|  |\t|```|`|[^|]|]:|[a]|[a](|)|(|#|# |?|%|\\|中|<pre>"
                .split('|')
                .collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..16)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            for destination in Links::of(&text, 0).destinations {
                assert!(text.get(destination.path).and(text.get(destination.fragment)).is_some(), "{text:?}");
            }
        }
    }
}
