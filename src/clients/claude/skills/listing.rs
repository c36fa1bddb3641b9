//! Fitting the descriptions of skills into the listing's budget. Names always stay, and a description goes whole.

use std::borrow::Cow;
use std::collections::HashSet;

use super::description::{as_text, cut, of_skill};
use super::registry::Skill;
use super::settings::Visibility;
use super::skill_limits;
use super::width::width;
use crate::clients::claude::session::View;
use crate::clients::claude::settings::Settings;
use crate::model::{Described, ListedSkill, Origin, Profile, SkillListing};
use crate::text::{Chars, Columns};

/// One line of the listing: `- NAME: TEXT`.
struct Line {
    /// With its line break, and with the description if that cannot be dropped.
    fixed: Columns,
    /// What the description adds, if it can be dropped.
    optional: Option<Columns>,
    /// How much the user has used the skill. The highest scores are served first.
    score: f64,
}

impl Line {
    fn new(view: View, name: &str, label: &str, description: Option<Columns>) -> Self {
        Self {
            fixed: width(label) + Columns("- \n".len()),
            optional: description.map(|text| Columns(": ".len()) + text),
            score: view.project.skill_usage.get(name).copied().unwrap_or_default(),
        }
    }

    fn whole(&self) -> Columns {
        self.fixed + self.optional.unwrap_or_default()
    }
}

/// The listing at launch, for each profile. Empty if the settings leave the model without one.
pub fn listings<'p>(view: View<'p>, skills: &[Skill<'p>], profiles: &[&'p Profile]) -> Vec<SkillListing<'p>> {
    let entries = entries(view, skills);
    let bundled = bundled_lines(view, &entries);
    fit(view, entries, bundled, profiles)
}

/// The listing of those among `callable` whose names are new. It has a budget of its own.
pub(super) fn later_listings<'p>(
    view: View<'p>,
    callable: &[Skill<'p>],
    at_launch: &[Skill<'p>],
    listed: &HashSet<&str>,
    profiles: &[&'p Profile],
) -> Vec<SkillListing<'p>> {
    let mut known: HashSet<&str> = at_launch.iter().filter(|it| !it.waits_for_touch()).map(|it| it.name).collect();
    known.extend(skill_limits().bundled(view).map(|skill| skill.name.as_str()));
    let mut entries = entries(view, callable);
    entries.retain(|entry| !known.contains(entry.name) && !listed.contains(entry.name));
    if entries.is_empty() { Vec::new() } else { fit(view, entries, Vec::new(), profiles) }
}

/// Each skill as it is listed if there is room.
fn entries<'p>(view: View<'p>, skills: &[Skill<'p>]) -> Vec<ListedSkill<'p>> {
    let callable = skills.iter().filter(|skill| !skill.waits_for_touch());
    let mut taken: HashSet<Cow<str>> = callable.map(|skill| skill.name.into()).collect();
    let entry = |skill: &Skill<'p>| {
        let whole = of_skill(skill);
        let shortened = cut(&whole, description_cap(view.settings));
        let status = match visibility(view, skill) {
            Visibility::Unlisted => Described::Unlisted,
            Visibility::NameOnly => Described::NameOnly,
            Visibility::Listed if shortened.is_some() => Described::Prefix,
            Visibility::Listed => Described::Whole,
        };
        let label = match second_name(view, skill) {
            Some(second)
                if !skill.is_second_name_taken && taken.insert(second.clone()) && status != Described::NameOnly =>
            {
                format!("{} ({second})", skill.name).into()
            }
            _ => skill.name.into(),
        };
        let description = shortened.map_or(whole, Cow::from);
        ListedSkill { name: skill.name, label, file: skill.file, status, description }
    };
    skills.iter().map(entry).collect()
}

fn visibility(view: View, skill: &Skill) -> Visibility {
    let describes_itself = || ["description", "when_to_use"].iter().any(|key| as_text(skill.document, key).is_some());
    match skill.plugin {
        _ if skill.is_for_user_only() || skill.waits_for_touch() => Visibility::Unlisted,
        None => view.settings.addons.visibility(skill.name, skill.own_name()),
        Some(_) if describes_itself() => Visibility::Listed,
        Some(_) => Visibility::Unlisted,
    }
}

/// The `name` in a skill's frontmatter, if the client could take it as another name to invoke it by.
fn second_name<'p>(view: View, skill: &Skill<'p>) -> Option<Cow<'p, str>> {
    if skill.route.origin != Origin::Skill || skill.waits_for_touch() || skill.name != skill.own_name() {
        return None;
    }
    let name = as_text(skill.document, "name")?;
    let marks = if skill.nesting.is_some() { "-_." } else { "-_.:" };
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || marks.contains(c));
    let name = skill.plugin.map_or(name.clone(), |plugin| format!("{plugin}:{name}").into());
    (is_plain && name != "anthropic-skills" && !skill_limits().is_built_in(view, &name)).then_some(name)
}

fn bundled_lines(view: View, entries: &[ListedSkill]) -> Vec<Line> {
    let is_replaced = |name: &str| entries.iter().any(|it| it.name == name && it.status != Described::Unlisted);
    let present = skill_limits().bundled(view).filter(|skill| !is_replaced(&skill.name));
    let lines = present.filter_map(|skill| {
        let line = |description| Line::new(view, &skill.name, &skill.name, description);
        let described = line(Some(skill.width(description_cap(view.settings))));
        match view.settings.addons.visibility(&skill.name, &skill.name) {
            Visibility::Unlisted => None,
            Visibility::NameOnly => Some(line(None)),
            Visibility::Listed if skill.is_unprotected => Some(described),
            Visibility::Listed => Some(Line { fixed: described.whole(), optional: None, ..described }),
        }
    });
    lines.collect()
}

fn fit<'p>(
    view: View<'p>,
    entries: Vec<ListedSkill<'p>>,
    bundled: Vec<Line>,
    profiles: &[&'p Profile],
) -> Vec<SkillListing<'p>> {
    if view.settings.addons.denies_skill_tool || view.settings.has_switch("CLAUDE_CODE_DISABLE_ATTACHMENTS") {
        return Vec::new();
    }
    let (unlisted, listed): (Vec<_>, Vec<_>) = entries.into_iter().partition(|it| it.status == Described::Unlisted);
    let line = |skill: &ListedSkill| {
        let description = (skill.status != Described::NameOnly).then(|| width(&skill.description));
        Line::new(view, skill.name, &skill.label, description)
    };
    let lines: Vec<Line> = listed.iter().map(line).chain(bundled).collect();
    // The last line has no line break.
    let total = |widths: &[Columns]| widths.iter().copied().sum::<Columns>() - Columns(1);
    let needed = total(&lines.iter().map(Line::whole).collect::<Vec<_>>());
    let listing = |&profile: &&'p Profile| {
        let budget = budget(view.settings, profile);
        let widths = widths_within(&lines, budget);
        let mut skills: Vec<ListedSkill> = listed.iter().chain(&unlisted).cloned().collect();
        for (skill, (line, width)) in skills[..listed.len()].iter_mut().zip(lines.iter().zip(&widths)) {
            if *width < line.whole() {
                skill.status = Described::Dropped;
            }
        }
        SkillListing { profile, skills, budget, needed, used: total(&widths), bundled: total(&widths[listed.len()..]) }
    };
    profiles.iter().map(listing).collect()
}

/// The width that each line is given. A short description can still fit after a long one was dropped.
fn widths_within(lines: &[Line], budget: Columns) -> Vec<Columns> {
    let mut widths: Vec<Columns> = lines.iter().map(|line| line.fixed).collect();
    let mut room = (budget + Columns(1)) - widths.iter().copied().sum();
    let mut queue: Vec<(&Line, &mut Columns)> = lines.iter().zip(&mut widths).collect();
    queue.sort_by(|(a, _), (b, _)| b.score.total_cmp(&a.score));
    for (line, width) in queue {
        if let Some(cost) = line.optional.filter(|&cost| cost <= room) {
            room = room - cost;
            *width += cost;
        }
    }
    widths
}

fn description_cap(settings: &Settings) -> Chars {
    settings.addons.description_chars.unwrap_or(skill_limits().description_chars)
}

fn budget(settings: &Settings, profile: &Profile) -> Columns {
    let written = settings.variables.get("SLASH_COMMAND_TOOL_CHAR_BUDGET");
    let fixed = written.and_then(|text| text.trim().replace(',', "").parse::<f64>().ok());
    let fraction = settings.addons.budget_fraction.unwrap_or(skill_limits().budget_fraction);
    let share = profile.window.unwrap_or_default().0 as f64 * fraction;
    // No listing comes near the ceiling, which keeps sums from overflowing.
    Columns(fixed.filter(|columns| columns.is_normal()).unwrap_or(share).min(f64::from(i32::MAX)) as usize)
}
