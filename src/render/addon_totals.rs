//! What the listings of skills and subagents, and the output style, add to a launch.

use serde::Serialize;

use crate::model::{Described, LaunchFiles, Origin, Profile};
use crate::text::{Chars, Columns};

#[derive(Clone, Copy, Default, Serialize)]
pub struct AddonTotal {
    /// Absent if the project has no skill or command.
    pub(super) skills: Option<SkillTotal>,
    agents: usize,
    pub(super) agent_listing_chars: Chars,
    pub(super) output_style_chars: Chars,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub(super) struct SkillTotal {
    pub(super) descriptions: usize,
    /// How many of those arrive, whole or cut.
    pub(super) arriving: usize,
    pub(super) cut: usize,
    budget: Columns,
    pub(super) used: Columns,
    needed: Columns,
    bundled: Columns,
}

impl AddonTotal {
    pub fn of(launch: &LaunchFiles, profile: &Profile) -> Self {
        let skills = launch.skills.iter().find(|listing| listing.profile.name == profile.name).map(|listing| {
            let count = |status| listing.skills.iter().filter(|skill| skill.status == status).count();
            let arriving = count(Described::Whole) + count(Described::Prefix);
            SkillTotal {
                descriptions: arriving + count(Described::Dropped),
                arriving,
                cut: count(Described::Prefix),
                budget: listing.budget,
                used: listing.used,
                needed: listing.needed,
                bundled: listing.bundled,
            }
        });
        let styles = launch.addons.iter().filter(|delivery| delivery.route.origin == Origin::OutputStyle);
        Self {
            skills,
            agents: launch.agents.len(),
            agent_listing_chars: launch.agents.iter().map(|agent| Chars::of(&agent.text)).sum(),
            output_style_chars: styles.map(|delivery| delivery.fate(profile).loaded).sum(),
        }
    }
}
