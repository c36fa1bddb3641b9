//! Why files do not load. The files that have one cause make one finding.

use std::path::{Path, PathBuf};

use crate::rule::Severity;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cause {
    /// The file or folder to change.
    pub owner: PathBuf,
    pub subject: String,
    /// What happens to the files.
    pub effect: &'static str,
    pub why: String,
    pub help: String,
    pub severity: Severity,
}

pub(super) fn cause(owner: &Path, subject: &str, why: impl Into<String>, help: impl Into<String>) -> Cause {
    Cause {
        owner: owner.to_owned(),
        subject: subject.into(),
        effect: "Claude Code never loads this",
        why: why.into(),
        help: help.into(),
        severity: Severity::Warning,
    }
}
