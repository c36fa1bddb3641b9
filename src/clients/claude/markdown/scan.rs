//! What the client does with each block of a document: which comments go, and which text is searched for imports.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::OnceLock;

use pulldown_cmark::{BrokenLink, Event, Options, Parser, Tag, TagEnd};

use super::blocks::{Block, Blocks, Kind};
use super::line;
use super::mentions::{self, Barrier, Context, Mention};
use crate::document::{COMMENT_CLOSE, COMMENT_OPEN, comments_in};
use crate::text::js_trim;

pub(super) struct Scan {
    /// What the client takes out of the text, in order.
    pub removed: Vec<Range<usize>>,
    /// The blocks that hold an `@`, each with its tokens. A block is searched at the first need.
    blocks: Vec<(Block, OnceLock<Vec<Mention>>)>,
    labels: HashSet<String>,
}

impl Scan {
    pub fn of(source: &str, start: usize) -> Self {
        let Blocks { blocks, labels, .. } = Blocks::of(source, start);
        let html = blocks.iter().filter(|block| block.kind == Kind::TopHtml);
        let removed = html.flat_map(|block| removed_from(source, span_of(block))).collect();
        let blocks = blocks.into_iter().filter(|block| source[span_of(block)].contains('@'));
        Self { removed, blocks: blocks.map(|block| (block, OnceLock::new())).collect(), labels }
    }

    /// The tokens of each block in which `may_matter` accepts a rough token.
    pub fn mentions(&self, source: &str, may_matter: &dyn Fn(&str) -> bool) -> Vec<&Mention> {
        let mut found = Vec::new();
        for (block, known) in &self.blocks {
            let mut tokens = mentions::each_rough_token(source, span_of(block));
            if tokens.any(|token| token.is_none_or(|token| may_matter(&source[token]))) {
                found.extend(known.get_or_init(|| match block.kind {
                    Kind::OpenFence => mentions_in_open_fence(source, block),
                    _ => mentions_in(source, block, &self.labels),
                }));
            }
        }
        found
    }
}

fn span_of(block: &Block) -> Range<usize> {
    block.lines[0].start..block.lines[block.lines.len() - 1].end
}

fn is_comment_block(html: &str) -> bool {
    html.trim_start().starts_with(COMMENT_OPEN) && html.contains(COMMENT_CLOSE)
}

/// The stretches of `html` before, between and after its comments.
fn around_comments(html: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    let comments = comments_in(html, 0..html.len()).chain(std::iter::once(html.len()..html.len()));
    comments.map(move |comment| std::mem::replace(&mut at, comment.end)..comment.start)
}

fn removed_from(source: &str, block: Range<usize>) -> Vec<Range<usize>> {
    let html = &source[block.clone()];
    if !is_comment_block(html) {
        return Vec::new();
    }
    if around_comments(html).all(|stretch| js_trim(&html[stretch]).is_empty()) {
        let end = source.len() - source[block.end..].trim_start_matches(['\r', '\n']).len();
        return Vec::from_iter(Some(block.start..end));
    }
    // `<!-->` loses nothing, but the client still rebuilds the text. The empty range stands for that.
    std::iter::once(block.start..block.start).chain(comments_in(source, block)).collect()
}

/// In order.
fn mentions_in(source: &str, block: &Block, labels: &HashSet<String>) -> Vec<Mention> {
    if !block.lines.iter().any(|line| source[line.clone()].contains('@')) {
        return Vec::new();
    }
    let (text, start) = (as_one_line(source, block), block.lines[0].start);
    let mut found = Vec::new();
    let mut search = |stretch: Range<usize>, context| {
        found.extend(mentions::search(&text[stretch.clone()], start + stretch.start, context));
    };
    match block.kind {
        Kind::Prose | Kind::ItemText => {
            plain_runs(&text, labels).into_iter().for_each(|run| search(run, Context::Prose));
            if block.kind == Kind::ItemText {
                search(0..text.len(), Context::Raw);
            }
        }
        _ if is_comment_block(&text) => around_comments(&text).for_each(|stretch| search(stretch, Context::Raw)),
        // After a comment that never closes, the rest is commented out, not mislaid.
        _ if text.trim_start().starts_with(COMMENT_OPEN) => {}
        _ => around_comments(&text).for_each(|stretch| search(stretch, Context::Html)),
    }
    // A list item is searched twice, so some tokens were found twice.
    found.sort_by_key(|mention| (mention.span.start, mention.span.end, !mention.is_prose));
    found.dedup_by(|later, earlier| later.span == earlier.span && later.barrier == earlier.barrier);
    found
}

/// The block's part of the source, with a tab for each byte of its line ends and margins, so that offsets still hold.
fn as_one_line(source: &str, block: &Block) -> String {
    let mut text = String::new();
    for line in &block.lines {
        text.extend(std::iter::repeat_n('\t', line.start - block.lines[0].start - text.len()));
        text += &source[line.clone()];
    }
    text
}

/// The stretches of one line that are plain text: no code, tag, image, link address or mark of emphasis.
fn plain_runs(text: &str, labels: &HashSet<String>) -> Vec<Range<usize>> {
    /// Keeps the parser from taking the line for anything but a paragraph.
    const LEAD: &str = "x ";
    let stand_in = LEAD.to_owned() + &as_common_mark(text);
    let resolve =
        |link: BrokenLink| labels.contains(&line::link_label(&link.reference)).then(|| ("".into(), "".into()));
    let (mut runs, mut open_images) = (Vec::<Range<usize>>::new(), 0);
    let mut is_in_run = false;
    let parser = Parser::new_with_broken_link_callback(&stand_in, Options::empty(), Some(resolve));
    for (event, span) in parser.into_offset_iter() {
        let span = span.start.saturating_sub(LEAD.len())..span.end.saturating_sub(LEAD.len());
        let is_text = matches!(event, Event::Text(_)) && open_images == 0;
        match (event, runs.last_mut()) {
            (Event::Start(Tag::Image { .. }), _) => open_images += 1,
            (Event::End(TagEnd::Image), _) => open_images -= 1,
            // The parser splits text at `_`, `[` and the like, where the client does not.
            (_, Some(run)) if is_text && is_in_run && run.end == span.start => run.end = span.end,
            _ if is_text => {
                // The parser leaves out the backslash of an escape. To the client the escaped character is not plain.
                let is_escaped = text[..span.start].ends_with('\\')
                    && text[span.clone()].starts_with(|c: char| c.is_ascii_punctuation());
                runs.push(span.start + usize::from(is_escaped)..span.end);
            }
            _ => {}
        }
        is_in_run = is_text;
    }
    runs
}

/// A text of the same length. To the client a BOM is white space, and the name of a tag may hold `_`.
fn as_common_mark(text: &str) -> String {
    let (mut before, mut is_in_name) = (' ', false);
    let replace = |c: char| {
        let opens_name = c == '<' || (c == '/' && before == '<');
        is_in_name = opens_name || (is_in_name && (c.is_ascii_alphanumeric() || matches!(c, '_' | '-')));
        let is_first = matches!(std::mem::replace(&mut before, c), '<' | '/');
        match c {
            '\u{feff}' => '\u{2003}',
            '_' if is_in_name && !is_first => '-',
            _ => c,
        }
    };
    text.chars().map(replace).collect()
}

/// The imports that a fence hides because it never closes.
///
/// What the author meant as code is left out: an example of Markdown, and otherwise all up to the first blank line. But
/// a bare fence below another may be meant to close that one, and then all that follows it is meant as prose.
fn mentions_in_open_fence(source: &str, fence: &Block) -> Vec<Mention> {
    let opening = &fence.lines[0];
    let marks = line::fence(&source[opening.clone()]).unwrap_or_default();
    let language = source[opening.clone()].trim_start()[marks.len()..].trim().to_lowercase();
    let may_be_a_close = language.is_empty() && source[..opening.start].contains(marks);
    let prose = fence.lines[1..].iter().find(|line| may_be_a_close || line::is_blank(&source[(*line).clone()]));
    let Some(prose) = prose.filter(|_| !matches!(&*language, "markdown" | "md" | "mdx")) else { return Vec::new() };
    let Blocks { blocks, labels, .. } = Blocks::of(source, prose.start);
    let blocks = blocks.iter().filter(|block| block.kind != Kind::OpenFence);
    let imports = blocks.flat_map(|block| mentions_in(source, block, &labels));
    let imports = imports.filter(|mention| mention.is_prose && mention.barrier.is_none());
    imports.map(|mention| Mention { barrier: Some(Barrier::OpenFence(opening.start)), ..mention }).collect()
}
