//! What becomes of a file, as the JSON and the words that `report`, `show` and `context` share.

use serde::{Serialize, Serializer};

use crate::clients::claude::ClaudeText;
use crate::clients::claude::read::{Reading, reading};
use crate::model::{Fate, File, FileId, Profile, Status, Survey, Timing, When};
use crate::text::{Chars, grouped};

/// A JSON object whose keys are profiles, in their order.
pub struct ByProfile<'a, T>(pub Vec<(&'a Profile, T)>);

impl<'a, T> ByProfile<'a, T> {
    pub fn new(profiles: &'a [Profile], value: impl Fn(&Profile) -> T) -> Self {
        Self(profiles.iter().map(|profile| (profile, value(profile))).collect())
    }
}

impl<T: Serialize> Serialize for ByProfile<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(profile, value)| (&profile.name, value)))
    }
}

/// What one profile receives of one file.
#[derive(Clone, Copy, Serialize)]
pub struct Cell {
    pub when: When,
    pub status: Status,
    pub loaded_chars: Chars,
    pub first_lost_line: Option<usize>,
    #[serde(skip)]
    pub fate: Fate,
}

impl From<Fate> for Cell {
    fn from(fate: Fate) -> Self {
        let first_lost_line = fate.cut.map(|cut| cut.line).or((fate.status == Status::Skipped).then_some(1));
        Self { when: fate.when, status: fate.status, loaded_chars: fate.loaded, first_lost_line, fate }
    }
}

/// How the Read tool returns a file.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReadClass {
    OneCall,
    MaybePaged,
    ProbablyPaged,
    Paged,
    Unpageable,
}

impl ReadClass {
    pub fn of(file: &File) -> Self {
        match reading(file) {
            Reading::OneCall => Self::OneCall,
            Reading::MaybePages => Self::MaybePaged,
            Reading::ProbablyPages => Self::ProbablyPaged,
            Reading::Pages => Self::Paged,
            Reading::Unpageable { .. } => Self::Unpageable,
        }
    }
}

/// What Claude Code loads of a file when it loads whole. A skill and its kin keep their comments.
pub(super) fn text_chars(survey: &Survey, id: FileId) -> Option<Chars> {
    let mut arrivals = survey.clients.iter().flat_map(|client| client.every_arrival(id));
    match arrivals.next() {
        Some(delivery) if survey.is_only_addon(id) => Some(delivery.usual.whole),
        _ => survey.project[id].document().map(|document| document.chars()),
    }
}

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
