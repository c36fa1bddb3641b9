//! `@` tokens: those that the client takes for imports, and those that only an author would.

use std::ops::Range;

use crate::text::{Source, is_js_space};

/// What the client drops after `.md`, from 2.1.339 on.
pub const CLOSING_PUNCTUATION: [char; 9] = ['.', ',', ':', ';', '!', '?', ')', ']', '}'];

#[derive(Clone, Debug)]
pub struct Mention {
    /// From the `@` to the end of the token.
    pub span: Range<usize>,
    /// Why the client does not take it for an import, if it does not.
    pub barrier: Option<Barrier>,
    /// Whether it stands in ordinary text. In a list item the client also imports from code spans and comments.
    pub is_prose: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Barrier {
    HtmlBlock,
    /// It is in a code fence that opens at this offset and never closes.
    OpenFence(usize),
    /// The `@` follows a quote, a bracket or a CJK character rather than white space.
    Glued,
    /// The path starts with a quote or a character that is not ASCII.
    FirstCharacter,
}

impl Mention {
    /// Whether its line holds nothing else but a list's or a quote's marker.
    pub fn stands_alone(&self, source: &Source) -> bool {
        let (text, line) = (source.text(), source.line_span(source.line_at(self.span.start)));
        let is_marker = |c: char| is_js_space(c) || c.is_ascii_digit() || "-*+>.)".contains(c);
        text[line.start..self.span.start].chars().rev().all(is_marker)
            && text[self.span.end..line.end.max(self.span.end)].chars().all(is_js_space)
    }

    /// The path that the token spells. `drops_punctuation` depends on the client's version.
    pub fn path(&self, source: &str, drops_punctuation: bool) -> String {
        let token = &source[self.span.start + 1..self.span.end];
        let path = token.split('#').next().unwrap_or(token);
        let bare = path.trim_end_matches(CLOSING_PUNCTUATION);
        let is_markdown = bare.as_bytes().last_chunk::<3>().is_some_and(|end| end.eq_ignore_ascii_case(b".md"));
        (if drops_punctuation && is_markdown { bare } else { path }).replace("\\ ", " ")
    }
}

/// The token that imports a relative path, given with `/`.
pub fn import_token(path: &str) -> String {
    format!("@{}{}", if can_start_path(path) && !path.starts_with('~') { "" } else { "./" }, path.replace(' ', "\\ "))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Context {
    Prose,
    /// Searched as it is written, markup and all.
    Raw,
    /// Not searched by the client.
    Html,
}

/// The tokens in `text`, which starts at `offset` in the source.
pub(super) fn search(text: &str, offset: usize, context: Context) -> Vec<Mention> {
    let (mut found, mut searched) = (Vec::new(), 0);
    for at in memchr::memchr_iter(b'@', text.as_bytes()) {
        let before = text[..at].chars().next_back().filter(|c| !is_js_space(*c));
        // After an ASCII letter it is an address or a version, and after a backslash it is escaped on purpose.
        let is_meant = |c: char| context != Context::Raw && !c.is_ascii_alphanumeric() && !"\\/_.-@`".contains(c);
        if at < searched || before.is_some_and(|c| !is_meant(c)) {
            continue;
        }
        searched = at + 1 + token_length(&text[at + 1..]);
        let barrier = match &text[at + 1..searched] {
            "" => continue,
            _ if context == Context::Html => Some(Barrier::HtmlBlock),
            _ if before.is_some() => Some(Barrier::Glued),
            path if !can_start_path(path) => Some(Barrier::FirstCharacter),
            _ => None,
        };
        if barrier.is_none() || context != Context::Raw {
            found.push(Mention { span: offset + at..offset + searched, barrier, is_prose: context != Context::Raw });
        }
    }
    found
}

/// Each distinct text in `span` from an `@` that is not part of a word up to a space. Every token is a start of such a
/// text. `None` if one is not quick to tell.
pub(super) fn rough_tokens(source: &str, span: Range<usize>) -> Option<Vec<Range<usize>>> {
    let mut seen = foldhash::HashSet::default();
    let tokens = each_rough_token(source, span);
    tokens.filter(|token| token.clone().is_none_or(|token| seen.insert(&source[token]))).collect()
}

/// The same with repeats, and with a `None` for each that is not quick to tell.
pub(super) fn each_rough_token(source: &str, span: Range<usize>) -> impl Iterator<Item = Option<Range<usize>>> {
    const LONGEST: usize = 200;
    let (bytes, start) = (source.as_bytes(), span.start);
    let signs = memchr::memchr_iter(b'@', &bytes[span]).map(move |at| start + at);
    signs.filter(move |&at| at == start || !bytes[at - 1].is_ascii_alphanumeric()).map(move |at| {
        let length = bytes[at + 1..].iter().chain(b" ").take(LONGEST).position(u8::is_ascii_whitespace)?;
        (bytes[at + length] != b'\\').then_some(at + 1..at + 1 + length)
    })
}

/// A token runs to white space or a backslash, but a backslash and a space together are part of it.
fn token_length(text: &str) -> usize {
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        if is_js_space(c) || (c == '\\' && chars.next().is_none_or(|(_, next)| next != ' ')) {
            return at;
        }
    }
    text.len()
}

fn can_start_path(path: &str) -> bool {
    path.starts_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-' | '/'))
        || path.starts_with("~/")
}
