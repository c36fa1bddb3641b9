//! Descriptions that the listing of skills drops or cuts.
//!
//! Each loss is a finding of its own, so that comments, overrides and the baseline judge each skill by itself. All of
//! them carry the project's figures and belong to one group, and so the reader sees one.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use super::{Facts, wording};
use crate::clients::claude::project::Addons;
use crate::clients::claude::session::View;
use crate::clients::claude::settings::{SHARED_FILE, Settings};
use crate::clients::claude::skills::later::LaterSkills;
use crate::clients::claude::skills::registry::{self, Skill};
use crate::clients::claude::skills::{listing, skill_limits};
use crate::clients::claude::{CLAUDE_FOLDER, ClaudeFile, ClaudeText};
use crate::lint::Finding;
use crate::model::{Described, FileId, ListedSkill, Profile, SkillListing, StartAt};
use crate::rule::Rule;
use crate::text::{Chars, counted, grouped, listed};
use crate::threads;

const FIXED_BUDGET: &str = "SLASH_COMMAND_TOOL_CHAR_BUDGET";
/// The subject of a finding about the cap. That of one about the budget is the profile's name.
const CAP: &str = "cap";
/// A fraction is advised in whole thousandths.
const FRACTION_STEPS: usize = 1000;

pub fn check(facts: &Facts) -> Vec<Finding> {
    let project = facts.project;
    let launch_in = |folder| {
        let start = StartAt::Folder(folder);
        let view = View { project, start, settings: project.settings_at(start, false), with_personal: false };
        (view, registry::at_launch(view, &mut Vec::new()))
    };
    let mut findings = Vec::new();
    for launch in facts.survey.launches.iter().filter(|launch| has_losses(&launch.skills)) {
        let (view, skills) = launch_in(launch.start);
        let trial = Trial { profiles: &facts.profiles, view, skills: &skills, subfolder: None };
        findings.extend(losses(facts, &trial, &launch.skills));
    }
    let subfolders: Vec<&Addons> = project.addons_of_subfolders().filter(|addons| !addons.skills.is_empty()).collect();
    if !subfolders.is_empty() {
        let (view, skills) = launch_in(&project.root);
        let of_subfolder = |&subfolder: &&Addons| {
            let trial = Trial { profiles: &facts.profiles, view, skills: &skills, subfolder: Some(subfolder) };
            let listings = trial.listings(view.settings);
            if has_losses(&listings) { losses(facts, &trial, &listings) } else { Vec::new() }
        };
        findings.extend(threads::map(&subfolders, project.files().len(), of_subfolder).into_iter().flatten());
    }
    // Most start folders share the skills of the root, which comes first.
    let mut seen = HashSet::new();
    findings.retain(|finding| seen.insert((finding.path.as_os_str().to_owned(), finding.subject.clone())));
    findings
}

fn has_losses(listings: &[SkillListing]) -> bool {
    let mut skills = listings.iter().flat_map(|listing| &listing.skills);
    skills.any(|skill| matches!(skill.status, Described::Dropped | Described::Prefix))
}

fn losses(facts: &Facts, trial: &Trial, listings: &[SkillListing]) -> Vec<Finding> {
    let (project, view) = (facts.project, trial.view);
    let cap = view.settings.addons.description_chars.unwrap_or(skill_limits().description_chars);
    let mut lengths = trial.whole_lengths();
    lengths.sort_by_key(|length| Reverse(length.chars));
    let too_long = &lengths[..lengths.partition_point(|length| length.chars > cap)];
    let over: Vec<&SkillListing> = listings.iter().filter(|listing| dropped(listing).next().is_some()).collect();

    let mut figures: String = over.iter().map(|listing| format!("\n{}", shortfall(listing))).collect();
    if !too_long.is_empty() {
        figures += &format!("\ncut at {cap} characters: {}", named(too_long));
    }
    let new_cap = too_long.first().map(|length| length.chars);
    let help = format!(
        "shorten the descriptions, or give `disable-model-invocation: true` to the skills that only people invoke. \
         The longest: {}\n{}",
        named(&lengths[..lengths.len().min(3)]),
        trial.advice(listings, new_cap)
    );
    let place = match trial.subfolder {
        Some(addons) => format!(" when a touch brings in the skills of {}", project.display(&addons.path)),
        None => wording::when_started_in(facts, view.start.folder()),
    };
    let finding = |file: &ClaudeFile, loss: &str, label: &str| {
        let finding = Finding::new(Rule::DroppedDescription, &file.path, format!("{loss}{place}{figures}"), &help);
        let finding = Finding { group: Some("the model also misses all or part of the description in"), ..finding };
        match description_key(file) {
            Some(span) => finding.at(file, span, label),
            None => finding,
        }
    };
    let drops = over.iter().flat_map(|listing| {
        dropped(listing).map(|skill| {
            let loss =
                "the listing of skills has no room for this description, so the model has only a name to choose by";
            finding(&project[skill.file], loss, "dropped").about(&listing.profile.name).on([listing.profile])
        })
    });
    let cuts = too_long.iter().map(|length| {
        let loss = "this description is too long, so the model never sees its end";
        finding(&project[length.file], loss, "cut").about(CAP).sized(length.chars.0)
    });
    drops.chain(cuts).collect()
}

fn dropped<'l, 'p>(listing: &'l SkillListing<'p>) -> impl Iterator<Item = &'l ListedSkill<'p>> {
    listing.skills.iter().filter(|skill| skill.status == Described::Dropped)
}

fn shortfall(listing: &SkillListing) -> String {
    format!(
        "on {}, a new user loses {} of {}: the listing needs {} columns and has {}, so {} must go",
        listing.profile.name,
        grouped(dropped(listing).count()),
        counted(listing.skills.iter().filter(|skill| skill.status.is_offered()).count(), "description"),
        listing.needed,
        listing.budget,
        listing.needed - listing.budget
    )
}

fn named(lengths: &[Length]) -> String {
    listed(lengths.iter().map(|length| format!("{} ({})", length.name, length.chars)), 3)
}

fn description_key(file: &ClaudeFile) -> Option<Range<usize>> {
    let document = file.document()?;
    wording::key_span(document.source.text(), document.frontmatter()?.yaml.clone(), "description")
}

/// Of one skill's description, before any cut.
struct Length {
    name: String,
    file: FileId,
    chars: Chars,
}

/// Makes one listing again under other settings.
struct Trial<'a> {
    profiles: &'a [&'a Profile],
    view: View<'a>,
    /// Those of the launch.
    skills: &'a [Skill<'a>],
    /// If set, the listing is the one that a touch in this folder brings, which has a budget of its own.
    subfolder: Option<&'a Addons>,
}

impl<'a> Trial<'a> {
    fn listings<'s>(&'s self, settings: &'s Settings) -> Vec<SkillListing<'s>> {
        let view = View { settings, ..self.view };
        match self.subfolder {
            Some(addons) => {
                LaterSkills::default().touch(view, self.skills, &addons.path.join(CLAUDE_FOLDER), self.profiles)
            }
            None => listing::listings(view, self.skills, self.profiles),
        }
    }

    fn ask<T>(&self, cap: Option<Chars>, fraction: Option<f64>, question: impl FnOnce(&[SkillListing]) -> T) -> T {
        let mut settings = Settings::default();
        settings.variables = self.view.settings.variables.clone();
        settings.addons = self.view.settings.addons.clone();
        settings.addons.description_chars = cap.or(settings.addons.description_chars);
        settings.addons.budget_fraction = fraction.or(settings.addons.budget_fraction);
        question(&self.listings(&settings))
    }

    /// Of each description that is meant to be listed.
    fn whole_lengths(&self) -> Vec<Length> {
        self.ask(Some(Chars(usize::MAX)), None, |listings| {
            let offered = listings[0].skills.iter().filter(|skill| skill.status.is_offered());
            offered
                .map(|it| Length { name: it.name.into(), file: it.file, chars: Chars::of(&it.description) })
                .collect()
        })
    }

    /// The settings under which every description arrives whole, and what they cost beside the listings of `today`.
    fn advice(&self, today: &[SkillListing], cap: Option<Chars>) -> String {
        let fit = |listings: &[SkillListing]| listings.iter().all(|listing| listing.needed <= listing.budget);
        let (needed, fits) = self.ask(cap, None, |listings| (listings[0].needed, fit(listings)));
        let mut keys = Vec::from_iter(cap.map(|cap| format!("\"skillListingMaxDescChars\": {}", cap.0)));
        if !fits {
            let window = self.profiles.iter().filter_map(|profile| profile.window).min().unwrap_or_default();
            let least = needed.0.saturating_mul(FRACTION_STEPS).div_ceil(window.0.max(1));
            // The client rounds down, which can take one more step. No fraction fits if a variable fixes the budget.
            let steps = [least, least.saturating_add(1)].into_iter().filter(|&steps| steps <= FRACTION_STEPS);
            let mut fractions = steps.map(|steps| steps as f64 / FRACTION_STEPS as f64);
            keys.push(match fractions.find(|&fraction| self.ask(cap, Some(fraction), fit)) {
                Some(fraction) => format!("\"skillListingBudgetFraction\": {fraction}"),
                None => format!("\"env\": {{ \"{FIXED_BUDGET}\": \"{}\" }}", needed.0),
            });
        }
        let growing = today.iter().filter(|listing| listing.used < needed);
        let growth = growing.map(|listing| format!("{} on {}", needed - listing.used, listing.profile.name));
        let growth = listed(growth, usize::MAX);
        let file = self.view.project.display(&self.view.start.folder().join(CLAUDE_FOLDER).join(SHARED_FILE));
        let mut advice = format!("Or fit them all with this in {file}:\n  {}", keys.join(",\n  "));
        if !growth.is_empty() {
            advice += &format!("\nEvery session then pays for more columns: {growth}");
        }
        advice
    }
}
