//! All that the page says about one profile, before it becomes markup.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::Extent;
use super::areas::{Area, Folder, Kind};
use super::sections::Divider;
use crate::model::{Client, ClientSurvey, Delivery, Described, Fate, FileId, Profile, Survey, Timing, When};
use crate::render::report::addon_totals::{SkillTotal, output_styles};
use crate::render::report::cost::{Cost, HeaviestTouch};
use crate::render::report::{Report, Row};
use crate::text::{Chars, grouped};

/// In one group. These keep the page small whatever the project's size.
const MOST_AREAS: usize = 1_500;
const MOST_DIVIDED_FILES: usize = 200;

#[derive(PartialEq)]
pub(super) struct View<'a> {
    pub client: &'static Client,
    pub launch_files: usize,
    pub launch: Chars,
    pub personal: Chars,
    pub agents: usize,
    pub agent_listing: Chars,
    pub output_style: Chars,
    pub touch: Option<&'a HeaviestTouch>,
    /// The total past which the client warns, if this launch is past it.
    pub passed_limit: Option<Chars>,
    pub skills: Option<SkillTotal>,
    /// The names of the skills whose description is dropped or cut.
    pub short_skills: Vec<(&'a str, Described)>,
    /// The largest loss first.
    pub losses: Vec<Load<'a>>,
    /// What the treemap draws: by group, and then the largest first.
    pub loads: Vec<Load<'a>>,
    pub groups: Vec<Area>,
    /// How many skills, commands and subagents are not drawn, since they cost nothing until they are used.
    pub waiting: usize,
}

/// A file, and what becomes of it at one time.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Load<'a> {
    pub group: Kind,
    pub path: &'a str,
    pub fate: Fate,
    file: FileId,
}

impl Load<'_> {
    pub fn lost(&self) -> Chars {
        if self.fate.loses_text() { self.fate.whole - self.fate.loaded } else { Chars(0) }
    }
}

pub(super) fn group_title(group: Kind) -> &'static str {
    match group {
        Kind::Launch => "At launch",
        Kind::Personal => "Personal, at launch",
        Kind::Subfolder => "When started in a subfolder",
        Kind::Use => "When a skill or subagent is used",
        _ => "On demand",
    }
}

impl<'a> View<'a> {
    /// `index` is the profile's place in the report.
    pub fn new(report: &'a Report, survey: &'a Survey, index: usize, extent: &Extent, divider: &mut Divider) -> Self {
        let (profile, cost) = &report.costs[index];
        let client = survey.of(profile.client);
        let rows: BTreeMap<FileId, &Row> = report.files.iter().filter_map(|row| Some((row.file?, row))).collect();
        let launched = launched(client, profile);
        let named = |&(group, file, fate): &(Kind, FileId, Fate)| {
            rows.get(&file).map(|row| Load { group, path: &row.path, fate, file })
        };
        let mut loads: Vec<Load> = launched.iter().filter_map(named).collect();
        let unlisted = launched.iter().filter(|(group, file, _)| *group == Kind::Launch && !rows.contains_key(file));
        let unlisted: Chars = unlisted.map(|(_, _, fate)| fate.loaded).sum();

        let at_launch: HashSet<(FileId, Chars)> = launched.iter().map(|(_, file, fate)| (*file, fate.loaded)).collect();
        let draws_addons = extent.is_complete || (!extent.paths.is_empty() && rows.values().all(|row| row.is_addon));
        let (mut losses, mut waiting) = (Vec::new(), 0);
        for (&file, row) in &rows {
            let fate = row.profiles.0[index].1.fate;
            let timing = row.timings.iter().find(|(it, _)| *it == profile.client).map_or(Timing::Never, |it| it.1);
            let is_drawn = at_launch.contains(&(file, fate.loaded));
            let group = match timing {
                Timing::Launch if is_drawn => Kind::Launch,
                Timing::Use => Kind::Use,
                Timing::SubfolderLaunch => Kind::Subfolder,
                // Whole at a launch in the root, and cut in some other session.
                Timing::Launch if fate.when != When::Demand => Kind::Subfolder,
                _ => Kind::Demand,
            };
            let load = Load { group, path: &row.path, fate, file };
            if fate.loses_text() {
                losses.push(load);
            }
            match timing {
                Timing::Never => {}
                Timing::Launch if is_drawn || !fate.loses_text() => {}
                Timing::Use if !draws_addons && !fate.loses_text() => waiting += 1,
                _ => loads.push(load),
            }
        }
        // A file that is too large to read has no size, and is the largest loss of all.
        losses.sort_by_key(|load| (load.fate.whole > Chars(0), Reverse(load.lost()), load.path));
        loads.sort_by_key(|load| (load.group, Reverse(load.fate.whole), load.path));

        let listings = client.launches.first().into_iter().flat_map(|launch| &launch.skills);
        let skills = listings.filter(|listing| listing.profile.name == profile.name).flat_map(|it| &it.skills);
        let short = skills.filter(|it| matches!(it.status, Described::Dropped | Described::Prefix));
        let (counted, limit) = (cost.launch.counted_chars, cost.launch.limit);
        Self {
            client: profile.client,
            launch_files: cost.launch.files,
            launch: cost.launch.chars,
            personal: cost.launch.personal_chars,
            agents: cost.addons.agents,
            agent_listing: cost.addons.agent_listing_chars,
            output_style: cost.addons.output_style_chars,
            touch: cost.touch.as_ref(),
            passed_limit: if counted > limit { limit } else { None },
            skills: cost.addons.skills,
            short_skills: short.filter(|it| rows.contains_key(&it.file)).map(|it| (it.name, it.status)).collect(),
            groups: Drawing { divider, client, profile, extent }.groups(&loads, besides(cost, unlisted)),
            losses,
            loads,
            waiting,
        }
    }

    /// All that a fresh clone gets before the first prompt. A column of the skill listing counts as a character.
    pub fn start(&self) -> Chars {
        self.launch + Chars(self.skills.map_or(0, |skills| skills.used.0)) + self.agent_listing + self.output_style
    }

    pub fn lost(&self) -> Chars {
        self.losses.iter().map(Load::lost).sum()
    }
}

/// Each delivery of a launch in the root. A file that arrives twice is there twice.
fn launched(client: &ClientSurvey, profile: &Profile) -> Vec<(Kind, FileId, Fate)> {
    let Some(launch) = client.launches.first() else { return Vec::new() };
    let shared = launch.shared.iter().chain(output_styles(launch)).map(|delivery| (Kind::Launch, delivery));
    let personal = launch.personal.iter().map(|delivery| (Kind::Personal, delivery));
    shared.chain(personal).map(|(group, delivery)| (group, delivery.file, delivery.fate(profile))).collect()
}

/// What a launch holds besides the files that the report lists.
fn besides(cost: &Cost, unlisted: Chars) -> Vec<Area> {
    let skills = cost.addons.skills.map(|skills| {
        let (used, dropped) = (Chars(skills.used.0), Chars((skills.needed - skills.used).0));
        Area::new(Kind::Listing, "Skill listing", used, dropped, "counted in terminal columns".into())
    });
    let others = [
        Area::new(Kind::Listing, "Subagent listing", cost.addons.agent_listing_chars, Chars(0), String::new()),
        Area::new(Kind::Rest, "Other files", unlisted, Chars(0), "excluded, or outside the chosen paths".into()),
    ];
    skills.into_iter().chain(others).collect()
}

/// Turns loads into areas.
struct Drawing<'a, 'd> {
    divider: &'a mut Divider<'d>,
    client: &'a ClientSurvey<'a>,
    profile: &'a Profile,
    extent: &'a Extent,
}

impl Drawing<'_, '_> {
    fn groups(&mut self, loads: &[Load], mut besides_launch: Vec<Area>) -> Vec<Area> {
        let groups = [Kind::Launch, Kind::Personal, Kind::Demand, Kind::Subfolder, Kind::Use].map(|group| {
            let mut folder = Folder::default();
            let mut members: Vec<&Load> = loads.iter().filter(|load| load.group == group).collect();
            members.sort_by_key(|load| !load.fate.loses_text());
            for (place, load) in members.into_iter().enumerate() {
                let is_divided = place < self.extent.most(MOST_DIVIDED_FILES);
                folder.add(load.path, |name| self.file(name, load, is_divided));
            }
            let mut parts = folder.into_areas();
            if group == Kind::Launch {
                parts.append(&mut besides_launch);
            }
            Area::of_parts(group, group_title(group), parts).pruned(self.extent.most(MOST_AREAS))
        });
        groups.into_iter().filter(|group| group.size() > Chars(0)).collect()
    }

    fn file(&mut self, name: &str, load: &Load, is_divided: bool) -> Area {
        let note = load.fate.cut.map(|cut| format!("cut at line {}", grouped(cut.line))).unwrap_or_default();
        let area = Area::new(Kind::File, name, load.fate.loaded, load.lost(), note);
        let is_this_one = |delivery: &&Delivery| delivery.fate(self.profile).whole == load.fate.whole;
        match self.client.every_arrival(load.file).find(is_this_one) {
            Some(delivery) if is_divided => {
                area.divided(self.divider.sections(self.client.loader, delivery, load.fate, load.lost()))
            }
            _ => area,
        }
    }
}
