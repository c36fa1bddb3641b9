//! What a session is told it may call on: skills and subagents, each by a name and a description.

use serde::Serialize;

use super::{FileId, Profile};
use crate::text::Columns;

/// One list of skills, as one profile receives it.
#[derive(Clone, Debug)]
pub struct SkillListing<'p> {
    pub profile: &'p Profile,
    /// In the order of the listing, and then those that are not in it. The client's own skills are left out.
    pub skills: Vec<ListedSkill<'p>>,
    pub budget: Columns,
    /// What the listing would take with every description, the client's own skills included.
    pub needed: Columns,
    /// What it takes as it is sent.
    pub used: Columns,
    /// How much of `used` goes to the client's own skills.
    pub bundled: Columns,
}

#[derive(Clone, Debug)]
pub struct ListedSkill<'p> {
    /// The name to invoke it by.
    pub name: &'p str,
    /// What its line calls it: the name, and in brackets a second one if it has one.
    pub label: std::borrow::Cow<'p, str>,
    pub file: FileId,
    pub status: Described,
    /// The description that it has if there is room, already cut at the cap for one description.
    pub description: std::borrow::Cow<'p, str>,
}

impl ListedSkill<'_> {
    /// The description that the model receives.
    pub fn text(&self) -> &str {
        if matches!(self.status, Described::Whole | Described::Prefix) { &self.description } else { "" }
    }
}

/// How much of a skill's description reaches the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Described {
    Whole,
    Prefix,
    /// The budget had no room for it.
    #[serde(rename = "name-only")]
    Dropped,
    /// A setting asks for the name alone.
    NameOnly,
    Unlisted,
}

impl Described {
    /// Whether the description is meant to be in the listing.
    pub fn is_offered(self) -> bool {
        matches!(self, Self::Whole | Self::Prefix | Self::Dropped)
    }
}

#[derive(Clone, Debug)]
pub struct ListedAgent<'p> {
    pub name: &'p str,
    pub file: FileId,
    pub text: String,
}
