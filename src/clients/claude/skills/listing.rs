//! Fitting the descriptions of skills into the listing's budget. Names always stay, and a description goes whole.

use std::borrow::Cow;
use std::collections::HashSet;

use super::description::{cut, description};
use super::registry::Skill;
use super::settings::Visibility;
use super::skill_limits;
use crate::clients::claude::ClaudeText;
use crate::clients::claude::session::View;
use crate::clients::claude::settings::Settings;
use crate::model::{Described, ListedSkill, Origin, Profile, SkillListing};
use crate::text::Columns;

/// One line of the listing: `- NAME: TEXT`.
struct Line {
    /// With its line break, and with the description if that cannot be dropped.
    fixed: Columns,
    /// What the description adds, if it can be dropped.
    optional: Option<Columns>,
}

impl Line {
    fn bare(name: &str) -> Self {
        Self { fixed: Columns::of(name) + Columns("- \n".len()), optional: None }
    }
}

/// The listing at launch, for each profile.
pub fn listings<'p>(view: View<'p>, skills: &[Skill<'p>], profiles: &[&'p Profile]) -> Vec<SkillListing<'p>> {
    let settings = &view.settings.addons;
    let cap = settings.description_chars.unwrap_or(skill_limits().description_chars);
    let names: HashSet<&str> = skills.iter().map(|skill| skill.name).collect();
    let (mut listed, mut unlisted, mut lines) = (Vec::new(), Vec::new(), Vec::new());
    for skill in skills {
        let whole = description(skill.document, skill.route.origin);
        let (status, description) =
            cut(whole, cap).map_or((Described::Whole, whole.into()), |it| (Described::Prefix, it.into()));
        let entry = ListedSkill { name: skill.name, file: skill.file, status, description };
        let is_hidden = skill.is_for_user_only() || skill.waits_for_touch();
        let line = Line::bare(&shown_name(skill, &names));
        match if is_hidden { Visibility::Unlisted } else { settings.visibility(skill.name) } {
            Visibility::Unlisted => unlisted.push(ListedSkill { status: Described::Unlisted, ..entry }),
            Visibility::NameOnly => {
                lines.push(line);
                listed.push(ListedSkill { status: Described::NameOnly, ..entry });
            }
            Visibility::Listed => {
                lines.push(Line { optional: Some(Columns(": ".len()) + Columns::of(&entry.description)), ..line });
                listed.push(entry);
            }
        }
    }
    lines.extend(bundled_lines(view, &names));

    let fit = |&profile: &&'p Profile| {
        let budget = budget(view.settings, profile);
        let widths = widths_within(&lines, budget);
        let mut skills: Vec<ListedSkill> = listed.iter().chain(&unlisted).cloned().collect();
        for (skill, (line, width)) in skills.iter_mut().zip(lines.iter().zip(&widths)).take(listed.len()) {
            if line.optional.is_some() && *width == line.fixed {
                skill.status = Described::Dropped;
            }
        }
        // The last line has no line break.
        let total = |widths: &mut dyn Iterator<Item = Columns>| widths.sum::<Columns>() - Columns(1);
        SkillListing {
            profile,
            skills,
            budget,
            needed: total(&mut lines.iter().map(|line| line.fixed + line.optional.unwrap_or_default())),
            used: total(&mut widths.iter().copied()),
            bundled: total(&mut widths[listed.len()..].iter().copied()),
        }
    };
    profiles.iter().map(fit).collect()
}

/// The width that each line is given. A short description can still fit after a long one was dropped.
fn widths_within(lines: &[Line], budget: Columns) -> Vec<Columns> {
    let mut room = (budget + Columns(1)) - lines.iter().map(|line| line.fixed).sum();
    let widths = lines.iter().map(|line| match line.optional {
        Some(cost) if cost <= room => {
            room = room - cost;
            line.fixed + cost
        }
        _ => line.fixed,
    });
    widths.collect()
}

fn budget(settings: &Settings, profile: &Profile) -> Columns {
    let fixed = settings.variables.get("SLASH_COMMAND_TOOL_CHAR_BUDGET").and_then(|text| text.parse().ok());
    let fraction = settings.addons.budget_fraction.unwrap_or(skill_limits().budget_fraction);
    Columns(
        fixed
            .filter(|&columns| columns > 0)
            .unwrap_or((profile.window.unwrap_or_default().0 as f64 * fraction) as usize),
    )
}

/// A skill whose frontmatter gives it another name is shown with both.
fn shown_name<'p>(skill: &Skill<'p>, taken: &HashSet<&str>) -> Cow<'p, str> {
    match skill.document.value("name") {
        Some(other)
            if skill.route.origin == Origin::Skill
                && !other.is_empty()
                && !taken.contains(other)
                && !other.contains([' ', '/']) =>
        {
            format!("{} ({other})", skill.name).into()
        }
        _ => skill.name.into(),
    }
}

fn bundled_lines(view: View, taken: &HashSet<&str>) -> Vec<Line> {
    let Settings { addons, variables, .. } = view.settings;
    let are_off = addons.disables_bundled == Some(true) || variables.is_on("CLAUDE_CODE_DISABLE_BUNDLED_SKILLS");
    let all = skill_limits().bundled(view.project.version).iter();
    let present = all.filter(|skill| !taken.contains(skill.name.as_str()) && (skill.is_always_on || !are_off));
    let lines = present.filter_map(|skill| {
        let (bare, whole) = (Line::bare(&skill.name), skill.columns + Columns(1));
        match addons.visibility(&skill.name) {
            Visibility::Unlisted => None,
            Visibility::NameOnly => Some(bare),
            Visibility::Listed if skill.is_unprotected => Some(Line { optional: Some(whole - bare.fixed), ..bare }),
            Visibility::Listed => Some(Line { fixed: whole, optional: None }),
        }
    });
    lines.collect()
}
