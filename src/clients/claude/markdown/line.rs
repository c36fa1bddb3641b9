//! One line of Markdown, and the kinds of block that it could open.
//!
//! These tests follow the client, which differs from CommonMark in many small ways. Recorded cases hold each of them.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_automata::meta::Regex;

use crate::text::{is_js_space, js_trim};

const BLANKS: [char; 2] = [' ', '\t'];
const TAB: &str = "    ";
/// The content of these tags runs to their closing tag, across blank lines.
const VERBATIM_TAGS: [&str; 4] = ["script", "pre", "style", "textarea"];
/// These tags open a block even if text follows them on their line.
const BLOCK_TAGS: &str = "address article aside base basefont blockquote body caption center col colgroup dd details \
    dialog dir div dl dt fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head header hr html \
    iframe legend li link main menu menuitem meta nav noframes ol optgroup option p param search section summary table \
    tbody td tfoot th thead title tr track ul";

#[derive(Clone)]
pub(super) struct Line<'a> {
    /// What is left once the lists and quotes around the line have taken their margins. Tabs may have become spaces.
    pub text: Cow<'a, str>,
    /// The same part of the source. It differs from `text` only in spaces and tabs.
    pub written: &'a str,
    /// Where `written` ends in the source.
    pub end: usize,
    /// It has no `>`, but belongs to a quote because it continues a paragraph there.
    pub is_lazy: bool,
}

/// The marker that opens a list item.
#[derive(Clone, Copy)]
pub(super) struct Bullet {
    /// Its last character, which all items of one list share.
    pub sign: char,
    /// Where it ends in the line.
    pub end: usize,
}

/// What ends a block of HTML.
pub(super) enum HtmlEnd {
    /// The line that holds this text, in any letter case.
    LineWith(String),
    /// This text. The rest of its line starts a new block.
    After(&'static str),
    BlankLine,
}

/// The lines of `source` from `start` on. A CR ends a line too, and a final line end is followed by an empty line.
pub(super) fn lines(source: &str, mut start: usize) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    loop {
        let rest = &source[start..];
        let written = &rest[..memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())];
        let end = start + written.len();
        lines.push(Line { text: written.into(), written, end, is_lazy: false });
        if end == source.len() {
            return lines;
        }
        start = end + if source[end..].starts_with("\r\n") { 2 } else { 1 };
    }
}

impl Line<'_> {
    pub fn start(&self) -> usize {
        self.end - self.written.len()
    }

    /// Drops the first `length` bytes of `text`.
    pub fn skip(&mut self, length: usize) {
        let marks = self.text[..length].chars().filter(|c| !BLANKS.contains(c));
        for mark in marks {
            self.written = &self.written.trim_start_matches(BLANKS)[mark.len_utf8()..];
        }
        match &mut self.text {
            Cow::Borrowed(text) => *text = &text[length..],
            Cow::Owned(text) => drop(text.drain(..length)),
        }
    }

    pub fn is_blank(&self) -> bool {
        is_blank(&self.text)
    }
}

pub(super) fn is_blank(text: &str) -> bool {
    text.trim_start_matches(BLANKS).is_empty()
}

pub(super) fn without_tabs(text: &str) -> Cow<'_, str> {
    if text.contains('\t') { text.replace('\t', TAB).into() } else { text.into() }
}

pub(super) fn indent(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte == b' ').count()
}

/// The text after up to three spaces. No block opens with a space, so a deeper indent fails every later test.
pub(super) fn unindented(text: &str) -> &str {
    &text[text.bytes().take(3).take_while(|&byte| byte == b' ').count()..]
}

pub(super) fn is_code(text: &str) -> bool {
    unindented(text).starts_with(BLANKS)
}

/// The backticks or tildes that open a fence.
pub(super) fn fence(text: &str) -> Option<&str> {
    let text = unindented(text);
    let mark = text.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let info = text.trim_start_matches(mark);
    let length = text.len() - info.len();
    (length >= 3 && (mark == '~' || !info.contains('`'))).then(|| &text[..length])
}

pub(super) fn closes_fence(text: &str, fence: &str) -> bool {
    let rest = unindented(text).strip_prefix(fence);
    rest.is_some_and(|rest| rest.trim_start_matches(['`', '~']).trim_start_matches(' ').is_empty())
}

pub(super) fn starts_like_fence(text: &str) -> bool {
    text.starts_with("```") || text.starts_with("~~~")
}

/// The length of the margin and the `#` signs of a heading.
pub(super) fn heading(text: &str) -> Option<usize> {
    let title = unindented(text).trim_start_matches('#');
    let level = unindented(text).len() - title.len();
    ((1..=6).contains(&level) && title.chars().next().is_none_or(is_js_space)).then(|| text.len() - title.len())
}

pub(super) fn is_rule(text: &str) -> bool {
    let text = unindented(text);
    ['-', '_', '*'].into_iter().any(|mark| {
        text.starts_with(mark)
            && text.chars().all(|c| c == mark || BLANKS.contains(&c))
            && text.matches(mark).count() >= 3
    })
}

pub(super) fn is_underline(text: &str) -> bool {
    let marks = unindented(text).trim_end_matches(' ');
    !marks.is_empty() && ['=', '-'].into_iter().any(|mark| marks.chars().all(|c| c == mark))
}

/// The length of a quote's marker, with the space after it.
pub(super) fn quote(text: &str) -> Option<usize> {
    let rest = unindented(text).strip_prefix('>')?;
    Some(text.len() - rest.strip_prefix(BLANKS).unwrap_or(rest).len())
}

pub(super) fn bullet(text: &str) -> Option<Bullet> {
    let unnumbered = unindented(text).trim_start_matches(|c: char| c.is_ascii_digit());
    let signs = match unindented(text).len() - unnumbered.len() {
        0 => "*+-",
        1..=9 => ".)",
        _ => return None,
    };
    let sign = unnumbered.chars().next().filter(|&c| signs.contains(c))?;
    let rest = &unnumbered[1..];
    (rest.is_empty() || rest.starts_with(BLANKS)).then(|| Bullet { sign, end: text.len() - rest.len() })
}

/// How the block of HTML that opens here ends, and from where in the line that end is sought.
pub(super) fn html(text: &str, has_line_end: bool) -> Option<(HtmlEnd, usize)> {
    let tag = unindented(text).strip_prefix('<')?;
    let at = text.len() - tag.len();
    let verbatim = verbatim_tag(tag).filter(|name| match tag[name.len()..].chars().next() {
        Some(next) => next == '>' || is_js_space(next),
        None => has_line_end,
    });
    let end = match (verbatim, tag.as_bytes()) {
        (Some(name), _) => HtmlEnd::LineWith(format!("</{name}>")),
        (_, [b'!', b'-', b'-', ..]) => HtmlEnd::LineWith("-->".into()),
        (_, [b'?', ..]) => HtmlEnd::After("?>"),
        (_, [b'!', letter, ..]) if letter.is_ascii_alphabetic() => HtmlEnd::After(">"),
        _ if starts_with_in_any_case(tag, "![CDATA[") => HtmlEnd::After("]]>"),
        _ if is_block_tag(&tag.to_ascii_lowercase(), has_line_end) || is_lone_tag(tag) => HtmlEnd::BlankLine,
        _ => return None,
    };
    Some((end, at + 1))
}

/// Whether the line starts with HTML of a kind that ends a paragraph. Here a tag must be in lower case.
pub(super) fn is_interrupting_html(text: &str, has_line_end: bool) -> bool {
    text.strip_prefix('<').is_some_and(|tag| {
        tag.starts_with("!--")
            || VERBATIM_TAGS.iter().any(|name| tag.starts_with(name))
            || is_block_tag(tag, has_line_end)
    })
}

fn starts_with_in_any_case(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start))
}

/// `tag` is the text after a `<`, here and below.
fn verbatim_tag(tag: &str) -> Option<&'static str> {
    VERBATIM_TAGS.into_iter().find(|name| starts_with_in_any_case(tag, name))
}

fn is_block_tag(tag: &str, has_line_end: bool) -> bool {
    let tag = tag.strip_prefix('/').unwrap_or(tag);
    let rest = tag.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    let name = &tag[..tag.len() - rest.len()];
    let is_whole_name = rest.starts_with([' ', '>']) || rest.starts_with("/>") || (rest.is_empty() && has_line_end);
    is_whole_name && BLOCK_TAGS.split(' ').any(|known| known == name)
}

/// Any tag opens a block if it is alone on its line. Its name may hold `_`, as in `<code_style>`.
fn is_lone_tag(tag: &str) -> bool {
    static ATTRIBUTES: LazyLock<Regex> = LazyLock::new(|| {
        let value = r#"("[^"]*"|'[^']*'|[^ \t"'=<>`]+)"#;
        Regex::new(&format!("^( +[a-zA-Z:_][a-zA-Z0-9_.:-]*( *= *{value})?)* */?$")).expect("the pattern is valid")
    });
    let Some(inside) = tag.trim_end_matches(BLANKS).strip_suffix('>') else { return false };
    let named = inside.strip_prefix('/').unwrap_or(inside);
    if !named.starts_with(|c: char| c.is_ascii_alphabetic()) || verbatim_tag(named).is_some() {
        return false;
    }
    let rest = named.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    js_trim(rest).is_empty() || (named.len() == inside.len() && ATTRIBUTES.is_match(rest))
}

/// The label of the link definition that opens `lines`, and how many lines it takes.
pub(super) fn definition(lines: &[Line]) -> Option<(String, usize)> {
    /// Enough for a label, an address and a title of several lines.
    const MAX_LINES: usize = 8;
    static AFTER_LABEL: LazyLock<Regex> = LazyLock::new(|| {
        let address = r"([^< \t\n][^ \t\n]*|<.*?>)";
        let title = r#"("(\\"?|[^"\\])*"|'[^'\n]*(\n[^'\n]+)*\n?'|\([^()]*\))"#;
        let pattern = format!(r"^: *(\n[ \t]*)?{address}(( +| *\n[ \t]*){title})? *(?m:$)");
        Regex::new(&pattern).expect("the pattern is valid")
    });
    let first = unindented(&lines[0].text).strip_prefix('[')?;
    if first.contains(']') && !first.contains("]:") {
        return None;
    }
    let later = lines[1..].iter().take(MAX_LINES - 1).map(|line| &*line.text);
    let text = std::iter::once(first).chain(later).collect::<Vec<&str>>().join("\n");
    let (close, _) = text.match_indices(['[', ']']).find(|(at, _)| !text[..*at].ends_with('\\'))?;
    let (label, rest) = (&text[..close], text[close..].strip_prefix(']')?);
    if js_trim(label).is_empty() || !rest.starts_with(':') {
        return None;
    }
    let end = close + 1 + AFTER_LABEL.find(rest)?.end();
    Some((link_label(label), 1 + text[..end].matches('\n').count()))
}

/// The form in which labels are compared.
pub(super) fn link_label(label: &str) -> String {
    label.split_whitespace().collect::<Vec<&str>>().join(" ").to_lowercase()
}
