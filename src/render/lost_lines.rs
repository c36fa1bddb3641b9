//! The lines of a file that lie past its cut, as `context` and `show` list them.

use serde::Serialize;

use super::terminal::Terminal;
use crate::text::{Source, clipped};

#[derive(Serialize)]
pub struct LostLine {
    pub line: usize,
    pub text: String,
}

/// The lines from `first` on that are not empty.
pub fn from(source: &Source, first: usize) -> Vec<LostLine> {
    let lost = |line| LostLine { line, text: clipped(source.line(line).trim()).into_owned() };
    (first..=source.line_count()).map(lost).filter(|lost| !lost.text.is_empty()).collect()
}

pub fn human(terminal: Terminal, lost: &[LostLine], indent: usize) -> String {
    terminal.list(lost.iter().map(|lost| format!("falls off, line {}: {}", lost.line, lost.text)), indent)
}
