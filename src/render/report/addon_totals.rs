//! What the listings of skills and subagents, and the output style, add to a launch.

use serde::Serialize;

use crate::model::{Delivery, Described, LaunchFiles, Origin, Profile};
use crate::text::{Chars, Columns};

#[derive(Clone, Copy, Default, Serialize)]
pub struct AddonTotal {
    /// Absent if the project has no skill or command.
    pub skills: Option<SkillTotal>,
    pub agents: usize,
    pub agent_listing_chars: Chars,
    pub output_style_chars: Chars,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct SkillTotal {
    pub descriptions: usize,
    /// How many of those arrive, whole or cut.
    pub arriving: usize,
    pub cut: usize,
    pub budget: Columns,
    pub used: Columns,
    pub needed: Columns,
    pub bundled: Columns,
}

impl SkillTotal {
    /// How many descriptions are dropped or cut.
    pub fn short(self) -> usize {
        self.descriptions - self.arriving + self.cut
    }
}

pub fn output_styles<'a, 'p>(launch: &'a LaunchFiles<'p>) -> impl Iterator<Item = &'a Delivery<'p>> {
    launch.addons.iter().filter(|delivery| delivery.route.origin == Origin::OutputStyle)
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
        Self {
            skills,
            agents: launch.agents.len(),
            agent_listing_chars: launch.agents.iter().map(|agent| Chars::of(&agent.text)).sum(),
            output_style_chars: output_styles(launch).map(|delivery| delivery.fate(profile).loaded).sum(),
        }
    }
}
