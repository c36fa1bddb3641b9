//! Text for a terminal or a log: its width, its colours, and keeping users' text inert.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::text::grouped;

/// Lines of prose longer than this are hard to read, however wide the window.
const MAX_PROSE_WIDTH: usize = 100;
/// A longer list ends with the number of the rest.
const MOST_LISTED: usize = 50;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();

#[derive(Clone, Copy, Debug)]
pub struct Terminal {
    pub width: usize,
    pub has_colour: bool,
}

impl Terminal {
    /// `text` must already be inert.
    pub fn paint(self, style: Style, text: &str) -> String {
        if self.has_colour && style != PLAIN { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    /// Makes `text` inert and breaks it at spaces, `indent` columns in. A line that starts with two spaces is a
    /// command, and stays whole so that it can be copied.
    pub fn wrap(self, text: &str, indent: usize) -> Vec<String> {
        let options = textwrap::Options::new(self.width.min(MAX_PROSE_WIDTH).saturating_sub(indent).max(20))
            .break_words(false)
            .word_separator(textwrap::WordSeparator::AsciiSpace)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let lines = text.split('\n').map(inert).flat_map(|line| match line.starts_with("  ") {
            true => vec![line.into_owned()],
            false => textwrap::wrap(&line, &options).into_iter().map(Cow::into_owned).collect(),
        });
        lines.collect()
    }

    /// Wrapped, indented, and ended with a line break.
    pub fn paragraph(self, text: &str, indent: usize) -> String {
        self.wrap(text, indent).iter().map(|line| format!("{:indent$}{line}\n", "")).collect()
    }

    /// A paragraph for each of the first lines, and the number of the rest.
    pub(super) fn list(self, lines: impl ExactSizeIterator<Item = String>, indent: usize) -> String {
        let more = lines.len().saturating_sub(MOST_LISTED);
        let rest = (more > 0).then(|| format!("and {} more, which `--format json` lists", grouped(more)));
        lines.take(MOST_LISTED).chain(rest).map(|line| self.paragraph(&line, indent)).collect()
    }

    /// An empty line, a title and a body that is already laid out. Nothing, if the body is empty.
    pub(super) fn section(self, title: &str, body: &str) -> String {
        if body.is_empty() { String::new() } else { format!("\n{}\n{body}", self.paint(BOLD, &inert(title))) }
    }
}

/// Control characters, and the marks that reorder or break what is shown.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line of a user's text, with all that a terminal would act on spelled out.
pub fn inert(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars().map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// The same, but tabs stay.
pub(super) fn inert_with_tabs(line: &str) -> String {
    line.split('\t').map(inert).collect::<Vec<_>>().join("\t")
}

/// Keeps a CI runner from taking a line of our output for one of its commands.
pub fn without_workflow_commands(output: &str) -> Cow<'_, str> {
    if !output.contains("::") && !output.contains("##[") {
        return output.into();
    }
    let defuse = |line: &str| match line.trim_start().starts_with("::") {
        true => line.replacen("::", "\\::", 1).replace("##[", "##\\["),
        false => line.replace("##[", "##\\["),
    };
    output.split_inclusive('\n').map(defuse).collect()
}

pub fn width(text: &str) -> usize {
    text.width()
}

/// The spaces that bring `text` to `columns` wide.
pub fn padding(text: &str, columns: usize) -> String {
    " ".repeat(columns.saturating_sub(width(text)))
}

/// A share as ten cells. Only a whole fills them all, and only nothing leaves them all empty.
pub fn bar(part: usize, whole: usize) -> String {
    const CELLS: usize = 10;
    let filled = match part {
        0 => 0,
        _ if part >= whole => CELLS,
        _ => ((part * CELLS + whole / 2) / whole).clamp(1, CELLS - 1),
    };
    "█".repeat(filled) + &"░".repeat(CELLS - filled)
}
