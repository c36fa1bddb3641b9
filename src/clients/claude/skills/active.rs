//! The text in a body that the client acts on: the commands that it runs, and the numbered arguments that it fills in.
//!
//! The client looks for both in the raw text, so a code fence or a comment hides neither. Spans count in the source.

use std::ops::Range;

use super::body::is_escaped;
use crate::clients::claude::ClaudeText;
use crate::document::Document;
use crate::text::is_js_space;

const FENCE: &str = "```";

/// Each `` !`command` ``, and each fence that opens with `!`, in order.
pub fn commands(document: &Document) -> Vec<Range<usize>> {
    let (source, start) = (document.source.text(), document.body_start());
    let (mut found, mut spans) = (Vec::<Range<usize>>::new(), CodeSpans { source, searched: start, last: 0..0 });
    for at in memchr::memchr_iter(b'!', source.as_bytes()) {
        if at < found.last().map_or(start, |last| last.end) {
            continue;
        }
        let (before, after) = (&source[start..at], &source[at + 1..]);
        if before.ends_with(FENCE) {
            found.extend(after.find(FENCE).map(|length| at - FENCE.len()..at + 1 + length + FENCE.len()));
        } else if let Some(inside) = after.strip_prefix('`')
            && before.chars().next_back().is_none_or(is_js_space)
            && let Some(length) = inside.find('`')
            && !inside[..length].trim().is_empty()
            && !spans.hold(at)
        {
            found.push(at..at + length + 3);
        }
    }
    found
}

/// The code spans that hide a command: those within one line that open with a single backtick.
struct CodeSpans<'s> {
    source: &'s str,
    searched: usize,
    last: Range<usize>,
}

impl CodeSpans<'_> {
    /// Must be asked about rising offsets, so that the text is read once.
    fn hold(&mut self, at: usize) -> bool {
        while self.searched < at
            && let Some(distance) = self.source[self.searched..at].find('`')
        {
            let inside = self.searched + distance + 1;
            let length = self.source[inside..].find(['`', '\n']).unwrap_or(0);
            self.searched = inside + length;
            if length > 0 && self.source[self.searched..].starts_with('`') {
                self.searched += 1;
                if !self.source[..inside - 1].ends_with(['`', '!']) {
                    self.last = inside..self.searched;
                }
            }
        }
        self.searched = self.searched.max(at);
        self.last.contains(&at)
    }
}

/// Where `$0` to `$9` stand, unless they are escaped or the client takes them for an amount of money.
pub fn numbered_arguments(document: &Document) -> Vec<usize> {
    let (source, start) = (document.source.text(), document.body_start());
    let is_argument = |&at: &usize| {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let digits = |bytes: &[u8]| bytes.iter().take(4).take_while(|byte| byte.is_ascii_digit()).count();
        let is_number_alone = match &source.as_bytes()[at + 1..] {
            [b'0'..=b'9', b'.', rest @ ..] => digits(rest) == 0,
            [b'0'..=b'9', b',', rest @ ..] => digits(rest) != 3,
            [b'0'..=b'9', rest @ ..] => !rest.first().is_some_and(is_word),
            _ => false,
        };
        let word: Vec<u8> = source[..at].bytes().rev().take(3).take_while(is_word).collect();
        let is_currency = matches!(word.len(), 1 | 2) && word.iter().all(u8::is_ascii_uppercase);
        is_number_alone && !is_currency && !is_escaped(source, at)
    };
    memchr::memchr_iter(b'$', &source.as_bytes()[start..]).map(|at| start + at).filter(is_argument).collect()
}
