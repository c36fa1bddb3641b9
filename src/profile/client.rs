//! Versions of Claude Code, and what each does.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

use super::DATA;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Client([u32; 3]);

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
    pub fn since(self) -> Client {
        DATA.since[&self]
    }
}

impl Client {
    /// The newest version that the model has been verified against.
    pub fn verified() -> Self {
        DATA.client
    }

    pub fn has(self, behaviour: Behaviour) -> bool {
        self >= behaviour.since()
    }
}

impl FromStr for Client {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers: Option<Vec<u32>> = text.split('.').map(|number| number.parse().ok()).collect();
        let version = numbers.and_then(|numbers| numbers.try_into().ok()).map(Self);
        version.ok_or_else(|| "a Claude Code version is three numbers, such as 2.1.339".into())
    }
}

impl TryFrom<String> for Client {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}
