//! Skills and commands. The model is first given a listing of their descriptions, and a body only when it is invoked.
//!
//! - `registry` says which of the files count in a session, and under what names.
//! - `description` makes the one line that stands for a skill, and `listing` fits those lines into the budget.
//! - `body` is the text that an invocation brings, and `active` finds what the client runs or replaces in it.

pub mod active;
pub mod body;
pub mod description;
pub mod listing;
mod order;
pub mod registry;
pub mod settings;

use std::sync::LazyLock;

use serde::Deserialize;

pub use self::order::collation_key;
use crate::text::{Bytes, Chars, Columns};
use crate::version::Version;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct SkillLimits {
    pub skill_bytes: Bytes,
    pub other_bytes: Bytes,
    pub description_chars: Chars,
    pub fallback_chars: Chars,
    pub budget_fraction: f64,
    /// The oldest first.
    bundled: Vec<BundledSet>,
}

#[derive(Deserialize)]
struct BundledSet {
    since: Version,
    skills: Vec<Bundled>,
}

/// A skill that comes with the client.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Bundled {
    pub name: String,
    pub columns: Columns,
    #[serde(default)]
    pub is_unprotected: bool,
    #[serde(default)]
    pub is_always_on: bool,
}

impl SkillLimits {
    /// For a version older than any that was measured, those of the oldest that was.
    pub fn bundled(&self, version: Version) -> &[Bundled] {
        &self.bundled.iter().rfind(|set| set.since <= version).unwrap_or(&self.bundled[0]).skills
    }
}

pub fn skill_limits() -> &'static SkillLimits {
    static LIMITS: LazyLock<SkillLimits> =
        LazyLock::new(|| toml::from_str(include_str!("data.toml")).expect("the embedded data is read by every test"));
    &LIMITS
}
