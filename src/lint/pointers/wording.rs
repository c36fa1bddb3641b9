//! What the words around a pointer say about its document.
//!
//! This is a guess from lists of words. A word that excuses a missing document only makes a rule quiet, so those lists
//! are generous.

use std::ops::Range;

use crate::document::Document;
use crate::text::CharBoundaries;

/// How many bytes are read on each side of a pointer.
const REACH: usize = 300;

/// The document is yet to be made, may be absent, is known to be gone, is an example, or is somewhere else.
const EXCUSES: &str = "create creates created creating write writes written writing generate generates generated \
    save saves saved output outputs produce produces produced emit emits append appends scaffold store stored new \
    exist exists present absent missing optional available removed deleted retired former formerly renamed old legacy \
    example examples e.g eg like such sample bad good wrong incorrect placeholder repo repos repository upstream \
    planned future todo branch migrated ported relocated moved original relative";
/// The same, for phrases and for scripts that do not set words apart.
const EXCUSING_FRAGMENTS: [&str; 14] = [
    "no longer",
    "not yet",
    "if any",
    "例",
    "作成",
    "生成",
    "出力",
    "存在",
    "创建",
    "输出",
    "保存",
    "생성",
    "예:",
    "있으면",
];
const REFERRALS: &str = "see read refer consult follow load references documented described defined details \
    guide docs documentation spec source canonical per related resources siehe voir ver bkz";
const REFERRING_FRAGMENTS: [&str; 9] = ["指南", "参照", "参考", "参见", "详见", "詳細", "참조", "참고", "読"];
const READING_FRAGMENTS: [&str; 5] = ["必読", "必读", "阅读", "読む", "読んで"];
/// The model is to look something up, and needs only a part.
const PARTS: &str = "section sections grep search entry entries relevant only offset top tail not never don't row rows";

/// The line of a pointer, in lower case and without paths.
pub struct Wording<'a> {
    /// Where the pointer starts.
    start: usize,
    /// The text above the pointer and before it on its line, as it is written.
    above: &'a str,
    line: String,
    /// The sentence up to the pointer.
    opening: String,
    /// The rest of that sentence.
    closing: String,
}

impl<'a> Wording<'a> {
    pub(super) fn around(text: &'a str, span: Range<usize>) -> Self {
        let (before, after) = rest_of_line(text, &span);
        Self {
            start: span.start,
            above: &text[text.ceil_boundary(span.start.saturating_sub(4 * REACH))..span.start],
            line: line_without_pointer(before, after),
            closing: without_paths(after.split(". ").next().unwrap_or_default()),
            opening: without_paths(opening_of(before)),
        }
    }

    /// The line above a wrapped one or the one that leads into a list, and the heading. This parses the document.
    fn lead(&self, document: &Document) -> String {
        let mut lines = self.above.rsplit('\n');
        let is_item = |line: &str| line.trim_start().starts_with(|c: char| "-*+|".contains(c) || c.is_ascii_digit());
        let leading = if lines.next().is_some_and(is_item) {
            lines.find(|line| !is_item(line) && !line.trim().is_empty())
        } else {
            lines.next()
        };
        let headings = document.headings();
        let heading = headings[..headings.partition_point(|heading| heading.span.start < self.start)].last();
        without_paths(&format!("{} {}", leading.unwrap_or_default(), heading.map_or("", |heading| &heading.title)))
    }

    /// Whether the author may well know that the document is not there.
    pub fn excuses_absence(&self, document: &Document) -> bool {
        let has_excuse = |text: &str| has_any(text, EXCUSES, &EXCUSING_FRAGMENTS);
        // A plain "see" outweighs what other sentences say.
        if self.opening.split_whitespace().next_back() == Some("see") {
            return has_excuse(&self.opening) || has_excuse(&self.closing);
        }
        has_excuse(&self.line) || has_excuse(&self.lead(document))
    }

    pub fn creates(&self) -> bool {
        has_any(
            &self.opening,
            "create creates write writes generate generates save saves output",
            &["作成", "生成", "创建"],
        )
    }

    pub fn is_about_an_example(&self) -> bool {
        let is_quoted = self.opening.matches('"').count() % 2 == 1;
        is_quoted || has_any(&self.opening, "e.g eg example like format pattern", &["例", "예:"])
    }

    /// Whether the model is sent to the document for what it says.
    pub fn refers(&self, document: &Document) -> bool {
        let has_referral = |text: &str| has_any(text, REFERRALS, &REFERRING_FRAGMENTS);
        has_referral(&self.line) || has_referral(&self.lead(document))
    }
}

/// Whether the words around `span` tell the model to read all of the document.
pub(super) fn orders_reading(text: &str, span: &Range<usize>) -> bool {
    // This is asked of every pointer, so no text is copied before a quick test.
    let (before, after) = rest_of_line(text, span);
    let has_fragment = |part: &str| !part.is_ascii() && READING_FRAGMENTS.iter().any(|word| part.contains(word));
    let opening = opening_of(before);
    let has_verb = ["read", "Read", "READ"].iter().any(|verb| opening.contains(verb))
        && has_any(&without_paths(opening), "read", &[]);
    if !has_verb && !has_fragment(before) && !has_fragment(after) {
        return false;
    }
    let line = line_without_pointer(before, after);
    (has_verb || has_fragment(&line)) && !has_any(&line, PARTS, &["§"])
}

/// What stands before and after `span` on its line, as far as [`REACH`].
fn rest_of_line<'a>(text: &'a str, span: &Range<usize>) -> (&'a str, &'a str) {
    let before = &text[text.ceil_boundary(span.start.saturating_sub(REACH))..span.start];
    let after = &text[span.end..text.floor_boundary(span.end + REACH)];
    (before.rsplit('\n').next().unwrap_or_default(), after.lines().next().unwrap_or_default())
}

/// The last sentence in the text before a pointer.
fn opening_of(before: &str) -> &str {
    let stop = memchr::memrchr_iter(b'.', before.as_bytes()).find(|&at| before[at + 1..].starts_with(' '));
    stop.map_or(before, |at| &before[at + 2..])
}

/// The slashes make a path of whatever touches the pointer, so that it goes too.
fn line_without_pointer(before: &str, after: &str) -> String {
    without_paths(&format!("{before}/ /{after}"))
}

fn without_paths(text: &str) -> String {
    let is_path = |word: &str| word.contains(".md") || (word.is_ascii() && word.contains('/'));
    let words = text.split([' ', '`', '(', ')', '[', ']']).filter(|word| !is_path(word));
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}

fn has_any(text: &str, words: &str, fragments: &[&str]) -> bool {
    let written = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '\'' | '-'));
    let written: Vec<&str> = written.map(|word| word.trim_matches(['.', '\'', '-'])).collect();
    words.split_ascii_whitespace().any(|word| written.contains(&word))
        || fragments.iter().any(|fragment| text.contains(fragment))
}
