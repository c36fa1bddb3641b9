//! Versions of Claude Code, and what each does.

use serde::Deserialize;

use super::DATA;
use crate::version::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Behaviour {
    /// Newer models may Write over a file that they never read.
    OverwritesUnread,
    AgentsMd,
    /// Read takes `allow_large`.
    AllowLarge,
    OnDemandCap,
    /// After a prefix, only one full Read lets a Write through.
    WriteNeedsFullRead,
    /// A repeated Read returns the content again, not a stub.
    RepeatedReadCosts,
    /// Punctuation after `.md` does not break an import.
    DropsPunctuation,
}

impl Behaviour {
    pub fn since(self) -> Version {
        DATA.since[&self]
    }

    pub fn is_in(self, version: Version) -> bool {
        version >= self.since()
    }
}
