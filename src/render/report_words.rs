//! The words in which output says what becomes of a file.

use super::report::{Cell, ReadClass};
use crate::model::{Status, Timing};
use crate::text::grouped;

/// To follow "loads".
pub(super) fn timing(timing: Timing) -> &'static str {
    match timing {
        Timing::Launch => "at launch",
        Timing::Demand => "on demand",
        Timing::SubfolderLaunch => "when started in a subfolder",
        Timing::Use => "when the skill or subagent is used",
        Timing::Never => "never",
    }
}

pub(super) fn status(status: Status) -> &'static str {
    match status {
        Status::Whole => "whole",
        Status::Prefix => "prefix",
        Status::Preview => "preview",
        Status::Skipped => "skipped",
        Status::Never => "never",
        Status::External => "external",
    }
}

pub(super) fn read_class(read: ReadClass) -> &'static str {
    match read {
        ReadClass::OneCall => "1 call",
        ReadClass::MaybePaged => "1 call?",
        ReadClass::ProbablyPaged => "paged?",
        ReadClass::Paged => "paged",
        ReadClass::Unpageable => "no page",
    }
}

/// How much arrives of a file that is cut, and where the loss begins.
pub(super) fn loss(cell: &Cell) -> String {
    match (cell.status, cell.first_lost_line) {
        (Status::Never, _) => "dropped: the files above it use up the budget".into(),
        (_, Some(line)) => {
            format!("{} of {} characters, lost from line {}", cell.loaded_chars, cell.fate.whole, grouped(line))
        }
        (other, None) => status(other).into(),
    }
}
