//! Skills and commands. The model is first given a listing of their descriptions, and a body only when it is invoked.
//!
//! - `registry` says which of the files count in a session, and under what names. `later` adds those that a
//!   touch brings.
//! - `description` makes the one line that stands for a skill, and `listing` fits those lines into the budget,
//!   beside the client's own (`bundled`) and by the user's `usage`.
//! - `body` is the text that an invocation brings, and `active` finds what the client runs or replaces in it.
//!   `attachments` finds the files that come with it.

pub mod active;
pub mod attachments;
pub mod body;
mod bundled;
pub mod description;
pub mod later;
pub mod listing;
mod order;
pub mod registry;
pub mod settings;
pub mod usage;
mod visible;
mod width;

use std::sync::LazyLock;

use serde::Deserialize;

use self::bundled::BundledSet;
pub use self::order::collation_key;
pub use self::visible::is_invisible;
use crate::text::{Bytes, Chars};

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct SkillLimits {
    pub skill_bytes: Bytes,
    pub other_bytes: Bytes,
    pub description_chars: Chars,
    pub fallback_chars: Chars,
    pub budget_fraction: f64,
    built_in_commands: Vec<String>,
    unlisted_skills: Vec<String>,
    /// The oldest first.
    bundled: Vec<BundledSet>,
}

pub fn skill_limits() -> &'static SkillLimits {
    static LIMITS: LazyLock<SkillLimits> =
        LazyLock::new(|| toml::from_str(include_str!("data.toml")).expect("the embedded data is read by every test"));
    &LIMITS
}
