//! A document's Markdown: which comments go, and which stretches are searched for imports.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::dialect::{self, Proofreader};
use super::mentions::{Context, Mentions};
use crate::clients::claude::Mention;
use crate::document::{COMMENT_OPEN, comments_in};
use crate::text::js_trim;

/// One correction can uncover the need for another. Only a contrived text needs more passes than this.
const MAX_PASSES: usize = 4;

#[derive(Default)]
pub(super) struct Scan {
    /// What the client takes out of the text, in order.
    pub removed: Vec<Range<usize>>,
    pub mentions: Vec<Mention>,
}

pub(super) fn scan(source: &str, start: usize) -> Scan {
    let body = &source[start..];
    let mut stand_in = dialect::stand_in(body);
    let mut passes = 1;
    loop {
        let mut scanner = Scanner {
            source,
            start,
            open: Vec::new(),
            opaque: 0,
            run: None,
            item_text: None,
            scan: Scan::default(),
            mentions: Mentions::new(source),
        };
        let mut proofreader = Proofreader::new(&stand_in);
        for (event, span) in Parser::new(&stand_in).into_offset_iter() {
            proofreader.take(&event, span.clone());
            scanner.take(&event, start + span.start..start + span.end);
        }
        let misreadings = proofreader.misreadings;
        if misreadings.is_empty() || passes == MAX_PASSES {
            return Scan { mentions: scanner.mentions.finish(), ..scanner.scan };
        }
        stand_in = dialect::corrected(stand_in, &misreadings).into();
        passes += 1;
    }
}

struct Scanner<'a> {
    source: &'a str,
    start: usize,
    /// The blocks around the current event, outermost first.
    open: Vec<TagEnd>,
    /// How many code blocks and images are open. Nothing in them is an import.
    opaque: usize,
    /// Plain text so far. The parser splits it at `_`, `[` and the like, where the client does not.
    run: Option<Range<usize>>,
    /// The text so far of a paragraph that lies directly in a list item.
    item_text: Option<Range<usize>>,
    scan: Scan,
    mentions: Mentions<'a>,
}

impl Scanner<'_> {
    fn take(&mut self, event: &Event, span: Range<usize>) {
        match event {
            Event::Text(_) | Event::SoftBreak if self.opaque == 0 => self.extend_run(span.clone()),
            _ => self.end_run(),
        }
        match event {
            Event::Start(tag) if !is_inline(tag.to_end()) => {
                self.end_item_text();
                if matches!(tag, Tag::HtmlBlock) {
                    self.html_block(span);
                }
                self.open.push(tag.to_end());
            }
            Event::End(tag) if !is_inline(*tag) => {
                self.end_item_text();
                self.open.pop();
            }
            Event::Rule => self.end_item_text(),
            _ => {
                if matches!(self.open[..], [.., TagEnd::Item] | [.., TagEnd::Item, TagEnd::Paragraph]) {
                    let so_far = self.item_text.get_or_insert(span.clone());
                    so_far.end = so_far.end.max(span.end);
                }
            }
        }
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Image { .. }) => self.opaque += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::Image) => self.opaque -= 1,
            _ => {}
        }
    }

    fn extend_run(&mut self, mut span: Range<usize>) {
        if let Some(run) = self.run.as_mut().filter(|run| run.end == span.start) {
            run.end = span.end;
            return;
        }
        self.end_run();
        // The parser leaves out the backslash of an escape. To the client the escaped character is not plain text.
        if self.source[..span.start].ends_with('\\') && self.source.as_bytes()[span.start].is_ascii_punctuation() {
            span.start += 1;
        }
        self.run = Some(span);
    }

    fn end_run(&mut self) {
        if let Some(run) = self.run.take() {
            self.mentions.search(run, Context::Prose);
        }
    }

    fn end_item_text(&mut self) {
        if let Some(mut text) = self.item_text.take() {
            if self.source[..text.start].ends_with('\\') {
                text.start -= 1;
            }
            self.mentions.search(text, Context::Raw);
        }
    }

    fn html_block(&mut self, span: Range<usize>) {
        let comments: Vec<Range<usize>> = comments_in(self.source, span.clone()).collect();
        let opens_with_comment = self.source[span.clone()].trim_start().starts_with(COMMENT_OPEN);
        let mut at = span.start;
        let mut is_all_comment = true;
        for comment in comments.iter().chain([&(span.end..span.end)]) {
            is_all_comment &= js_trim(&self.source[at..comment.start]).is_empty();
            // After a comment that never closes, the rest is commented out, not mislaid.
            if !opens_with_comment || !comments.is_empty() {
                self.mentions.search(at..comment.start, if opens_with_comment { Context::Raw } else { Context::Html });
            }
            at = comment.end;
        }
        if opens_with_comment && !comments.is_empty() && self.open.is_empty() {
            if is_all_comment {
                let from = self.source[..span.start].trim_end_matches(' ').len().max(self.start);
                let to = self.source.len() - self.source[span.end..].trim_start_matches(['\r', '\n']).len();
                self.scan.removed.push(from..to);
            } else {
                self.scan.removed.extend(comments.iter().cloned());
            }
        }
    }
}

fn is_inline(tag: TagEnd) -> bool {
    matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image)
}
