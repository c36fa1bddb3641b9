//! A document's headings, comments and code.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::nesting::flattened;

pub const COMMENT_OPEN: &str = "<!--";
pub const COMMENT_CLOSE: &str = "-->";

#[derive(Clone, Debug)]
pub struct Heading {
    pub level: u8,
    pub title: String,
    pub span: Range<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Outline {
    pub headings: Vec<Heading>,
    pub comments: Vec<Range<usize>>,
    pub code: Vec<Range<usize>>,
}

impl Outline {
    pub fn of(source: &str) -> Self {
        let start = after_frontmatter(source);
        let (mut outline, mut open) = (Self::default(), None::<Heading>);
        for (event, span) in Parser::new(&flattened(&source[start..])).into_offset_iter() {
            let span = start + span.start..start + span.end;
            if matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))) {
                outline.code.push(span.clone());
            }
            match (event, &mut open) {
                (Event::Start(Tag::Heading { level, .. }), _) => {
                    open = Some(Heading { level: level as u8, title: String::new(), span });
                }
                (Event::Text(text) | Event::Code(text), Some(heading)) => heading.title.push_str(&text),
                (Event::SoftBreak | Event::HardBreak, Some(heading)) => heading.title.push(' '),
                (Event::End(TagEnd::Heading(_)), _) => outline.headings.extend(open.take()),
                (Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_), _) => {
                    outline.comments.extend(comments_in(source, span));
                }
                _ => {}
            }
        }
        outline
    }
}

/// Past a byte order mark, and past the lines from a `---` on line 1 to the next line that starts with one.
fn after_frontmatter(source: &str) -> usize {
    let text = source.trim_start_matches('\u{feff}');
    let opens = text.lines().next().is_some_and(|line| line.trim_end() == "---");
    let rest = if opens { text.split_once("\n---").map_or(text, |(_, rest)| rest) } else { text };
    source.len() - rest.len()
}

/// The comments that open and close within a stretch of HTML.
pub fn comments_in(source: &str, mut span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let open = span.start + source[span.clone()].find(COMMENT_OPEN)?;
        let inside = open + COMMENT_OPEN.len();
        span.start = inside + source[inside..span.end].find(COMMENT_CLOSE)? + COMMENT_CLOSE.len();
        Some(open..span.start)
    })
}
