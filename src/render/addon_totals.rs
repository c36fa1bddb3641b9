//! What the listings of skills and subagents, and the output style, add to a launch.

use serde::Serialize;

use super::report::ByProfile;
use crate::model::{Described, LaunchFiles, Origin, Profile};
use crate::text::{Chars, Columns, counted, grouped, listed};

#[derive(Clone, Copy, Default, Serialize)]
pub struct AddonTotal {
    /// Absent if the project has no skill or command.
    skills: Option<SkillTotal>,
    agents: usize,
    agent_listing_chars: Chars,
    output_style_chars: Chars,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
struct SkillTotal {
    descriptions: usize,
    /// How many of those arrive, whole or cut.
    arriving: usize,
    cut: usize,
    budget: Columns,
    used: Columns,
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

/// For the foot of a report.
pub(super) fn sentences(totals: &ByProfile<AddonTotal>) -> Vec<String> {
    let mut lines = Vec::new();
    let listings: Vec<_> = totals.0.iter().filter_map(|(profile, total)| Some((profile, total.skills?))).collect();
    if !listings.is_empty() {
        lines.push("Claude Code also lists skills at launch, its own among them. For a new user:".into());
    }
    lines.extend(listings.iter().map(|(profile, total)| {
        let cut = if total.cut > 0 { format!(" ({} cut)", grouped(total.cut)) } else { String::new() };
        format!(
            "On {} the model gets {} of {}{cut}, in {} of {} columns.",
            profile.name,
            grouped(total.arriving),
            counted(total.descriptions, "description"),
            total.used,
            total.budget
        )
    }));
    let most = |part: fn(&AddonTotal) -> usize| totals.0.iter().map(|(_, total)| part(total)).max().unwrap_or(0);
    let others = [
        (
            most(|total| total.agent_listing_chars.0),
            format!("the listing of {}", counted(most(|total| total.agents), "subagent")),
        ),
        (most(|total| total.output_style_chars.0), "the output style".into()),
    ];
    let others = others.iter().filter(|(chars, _)| *chars > 0);
    let others = listed(others.map(|(chars, what)| format!("{} for {what}", counted(*chars, "character"))), 2);
    lines.extend((!others.is_empty()).then(|| format!("A launch of Claude Code also costs {others}.")));
    lines
}
