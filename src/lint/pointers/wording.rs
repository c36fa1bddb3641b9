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

/// The text that governs a pointer, in lower case and without paths.
pub struct Wording {
    /// The pointer's own line.
    line: String,
    /// The line above a wrapped one or the one that leads into a list, and the heading.
    lead: String,
    /// The sentence up to the pointer.
    opening: String,
    /// The rest of that sentence.
    closing: String,
}

impl Wording {
    pub(super) fn around(document: &Document, span: Range<usize>) -> Self {
        let text = document.source.text();
        let above = &text[text.ceil_boundary(span.start.saturating_sub(4 * REACH))..span.start];
        let mut lines = above.rsplit('\n');
        let before = lines.next().unwrap_or_default();
        let after = text[span.end..text.floor_boundary(span.end + REACH)].lines().next().unwrap_or_default();
        let is_item = |line: &str| line.trim_start().starts_with(|c: char| "-*+|".contains(c) || c.is_ascii_digit());
        let leading =
            if is_item(before) { lines.find(|line| !is_item(line) && !line.trim().is_empty()) } else { lines.next() };
        let headings = document.headings();
        let heading = headings[..headings.partition_point(|heading| heading.span.start < span.start)].last();
        let before = &before[before.ceil_boundary(before.len().saturating_sub(REACH))..];
        Self {
            line: without_paths(&format!("{before}/ /{after}")),
            lead: without_paths(&format!(
                "{} {}",
                leading.unwrap_or_default(),
                heading.map_or("", |heading| &heading.title)
            )),
            closing: without_paths(after.split(". ").next().unwrap_or_default()),
            opening: without_paths(before.rsplit(". ").next().unwrap_or_default()),
        }
    }

    /// Whether the author may well know that the document is not there.
    pub fn excuses_absence(&self) -> bool {
        let has_excuse = |text: &str| has_any(text, EXCUSES, &EXCUSING_FRAGMENTS);
        // A plain "see" outweighs what other sentences say.
        if self.opening.split_whitespace().next_back() == Some("see") {
            return has_excuse(&self.opening) || has_excuse(&self.closing);
        }
        has_excuse(&self.line) || has_excuse(&self.lead)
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
    pub fn refers(&self) -> bool {
        [&self.line, &self.lead].into_iter().any(|text| has_any(text, REFERRALS, &REFERRING_FRAGMENTS))
    }

    /// Whether the model is told to read all of the document.
    pub fn orders_reading(&self) -> bool {
        let is_ordered = has_any(&self.opening, "read", &[]) || has_any(&self.line, "", &READING_FRAGMENTS);
        is_ordered && !has_any(&self.line, PARTS, &["§"])
    }
}

pub(super) fn mentions_reading(text: &str, span: &Range<usize>) -> bool {
    let before = &text[text.ceil_boundary(span.start.saturating_sub(REACH))..span.start];
    let after = &text[span.end..text.floor_boundary(span.end + REACH)];
    let line = [before.rsplit('\n').next().unwrap_or_default(), after.lines().next().unwrap_or_default()];
    ["read", "Read", "READ"].iter().any(|word| line[0].contains(word))
        || line.iter().any(|part| !part.is_ascii() && READING_FRAGMENTS.iter().any(|word| part.contains(word)))
}

fn without_paths(text: &str) -> String {
    let is_path = |word: &str| word.contains(".md") || (word.is_ascii() && word.contains('/'));
    let words = text.split([' ', '`', '(', ')', '[', ']']).filter(|word| !is_path(word));
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}

fn has_any(text: &str, words: &str, fragments: &[&str]) -> bool {
    let written = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '\'' | '-'));
    let mut written = written.map(|word| word.trim_matches(['.', '\'', '-']));
    fragments.iter().any(|fragment| text.contains(fragment))
        || written.any(|word| words.split_whitespace().any(|listed| listed == word))
}
