//! A document's headings.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::dialect::flattened;

#[derive(Clone, Debug)]
pub struct Heading {
    pub level: u8,
    pub title: String,
    pub span: Range<usize>,
}

pub(super) fn headings(source: &str, mut start: usize) -> Vec<Heading> {
    if source[start..].starts_with('\u{feff}') {
        start += '\u{feff}'.len_utf8();
    }
    let mut headings = Vec::new();
    let mut open: Option<Heading> = None;
    for (event, span) in Parser::new(&flattened(&source[start..])).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                let span = start + span.start..start + span.end;
                open = Some(Heading { level: level as u8, title: String::new(), span });
            }
            (Event::Text(text) | Event::Code(text), Some(heading)) => heading.title.push_str(&text),
            (Event::SoftBreak | Event::HardBreak, Some(heading)) => heading.title.push(' '),
            (Event::End(TagEnd::Heading(_)), _) => headings.extend(open.take()),
            _ => {}
        }
    }
    headings
}
