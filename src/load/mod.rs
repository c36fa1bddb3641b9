//! The loader model: which files a session is given, by which route, and how much of each. No I/O.

mod agents;
mod codex;
mod defuse;
mod fit;
mod gather;
mod heaviest;
pub mod read;
mod selection;
mod session;
mod survey;

use std::path::Path;

pub use codex::codex_session;
pub use fit::{Cut, Fate, Status, When, fit, fit_document, preview, received_text};
pub use heaviest::{Heaviest, heaviest_touches};
pub use selection::Selection;
pub use session::{Launch, Refusal, Session};
pub use survey::{LaunchFiles, Survey};

use crate::project::settings::Ban;
use crate::project::{FileId, Import, Reference};
use crate::text::Bytes;

/// One file, handed to the model once.
#[derive(Clone, Debug)]
pub struct Delivery<'p> {
    pub file: FileId,
    pub channel: Channel,
    pub route: Route<'p>,
}

/// The way in, which decides the size rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    Launch,
    /// Cut at the profile's cap.
    Demand,
    /// A nested AGENTS.md, or an import of one, that fits.
    Agents,
    /// The same when it does not fit: only the first `kept` bytes of its text arrive.
    Preview {
        kept: usize,
    },
    Memory,
    /// Codex's chain, with `room` left of its `budget`.
    Codex {
        room: Bytes,
        budget: Bytes,
    },
    /// The user's own file for Codex, which has no limit.
    CodexUser,
}

impl Channel {
    pub fn when(self) -> When {
        if matches!(self, Self::Demand | Self::Agents | Self::Preview { .. }) { When::Demand } else { When::Launch }
    }

    pub fn is_codex(self) -> bool {
        matches!(self, Self::Codex { .. } | Self::CodexUser)
    }
}

/// Why a file is there.
#[derive(Clone, Debug)]
pub struct Route<'p> {
    pub origin: Origin,
    /// The folder that offered `entry`.
    pub folder: &'p Path,
    /// The file that the client looked for by name.
    pub entry: &'p Reference,
    /// The files whose imports lead from `entry` to this one. Empty for `entry` itself.
    pub importers: Vec<FileId>,
    /// The entry of its `paths` that matched.
    pub pattern: Option<&'p str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Managed,
    User,
    UserRule,
    /// `CLAUDE.md` or `.claude/CLAUDE.md`.
    Project,
    Local,
    Rule,
    Agents,
    Memory,
    Codex,
}

impl Origin {
    pub fn is_rule(self) -> bool {
        matches!(self, Self::Rule | Self::UserRule)
    }
}

/// A path that a session tried and got nothing from.
#[derive(Clone, Debug)]
pub struct Omission<'p> {
    pub reference: &'p Reference,
    /// The import that named it, unless the client looked for it by name.
    pub import: Option<&'p Import>,
    pub route: Route<'p>,
    pub reason: Reason<'p>,
    pub start: &'p Path,
}

#[derive(Clone, Copy, Debug)]
pub enum Reason<'p> {
    /// The reference's target says what is there instead.
    NoFile,
    TooLarge,
    /// No text is left once frontmatter and comments are gone.
    Empty,
    TooDeep,
    /// It imports itself, or a file that imports it.
    Cycle,
    /// Outside the start folder, and not approved.
    External,
    Excluded(Ban<'p>),
    Denied(Ban<'p>),
    /// An AGENTS.md that gives way to this CLAUDE.md.
    Displaced(&'p Reference),
    /// An AGENTS.md with the same text as a launch file.
    SameText,
}

/// What one step of a session came to.
#[derive(Debug, Default)]
pub struct Outcome<'p> {
    pub deliveries: Vec<Delivery<'p>>,
    pub omissions: Vec<Omission<'p>>,
}
