//! The skills that a session finds as it touches files: those of subfolders, and those that wait for their `paths`.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::listing::{later_listings, listings};
use super::registry::{Nesting, Skill, readable};
use super::{collation_key, skill_limits};
use crate::clients::claude::ClaudeText;
use crate::clients::claude::project::{Addon, Addons};
use crate::clients::claude::session::View;
use crate::model::{FileId, Origin, Profile, Route, SkillListing};
use crate::paths;

/// What one session has found since its launch.
#[derive(Default)]
pub struct LaterSkills<'p> {
    /// The skills with `paths` that a touch has matched.
    matched: HashSet<FileId>,
    subfolders: Vec<&'p Addons>,
    /// The client lists each name once.
    listed: HashSet<&'p str>,
}

impl<'p> LaterSkills<'p> {
    /// The listing, for each profile, of the skills that touching `file` adds. Empty if it adds none.
    pub fn touch(
        &mut self,
        view: View<'p>,
        at_launch: &[Skill<'p>],
        file: &Path,
        profiles: &[&'p Profile],
    ) -> Vec<SkillListing<'p>> {
        let start = view.start.folder();
        let Some(relative) = paths::relative(start, file) else { return Vec::new() };
        if view.settings.is_plain_mode() {
            return Vec::new();
        }
        let known = self.matched.len() + self.subfolders.len();
        let is_matched = |skill: &&Skill| skill.document.scope().is_some_and(|it| it.matching(&relative).is_some());
        self.matched.extend(at_launch.iter().filter(|it| it.waits_for_touch()).filter(is_matched).map(|it| it.file));
        let below_start = file.ancestors().skip(1).take_while(|folder| *folder != start);
        for folder in below_start.filter_map(|folder| view.project.addons_at(folder)) {
            if !folder.is_ignored && self.subfolders.iter().all(|other| other.path != folder.path) {
                self.subfolders.push(folder);
            }
        }
        if self.matched.len() + self.subfolders.len() == known {
            return Vec::new();
        }
        let listings = later_listings(view, &self.callable(view, at_launch), at_launch, &self.listed, profiles);
        self.listed.extend(listings.iter().take(1).flat_map(|listing| &listing.skills).map(|skill| skill.name));
        listings
    }

    /// The skill that this name invokes, once a touch has found any.
    pub fn named(&self, view: View<'p>, at_launch: &[Skill<'p>], name: &str) -> Option<Skill<'p>> {
        if self.listed.is_empty() {
            return None;
        }
        self.callable(view, at_launch).into_iter().find(|skill| skill.name == name)
    }

    /// The listing after a compaction, which fits all that was found into one budget.
    pub fn merged(&self, view: View<'p>, at_launch: &[Skill<'p>], profiles: &[&'p Profile]) -> Vec<SkillListing<'p>> {
        let callable = self.callable(view, at_launch);
        if callable.is_empty() { Vec::new() } else { listings(view, &callable, profiles) }
    }

    /// Every skill and command that can be invoked by now, in the order of a listing.
    fn callable(&self, view: View<'p>, at_launch: &[Skill<'p>]) -> Vec<Skill<'p>> {
        let (waiting, mut callable): (Vec<_>, Vec<_>) = at_launch.iter().cloned().partition(Skill::waits_for_touch);
        let mut names: HashSet<&str> = callable.iter().map(|skill| skill.name).collect();
        let matched = waiting.into_iter().filter(|skill| self.matched.contains(&skill.file));
        let matched = matched.filter(|skill| !skill_limits().is_built_in(view, skill.name));
        let mut found: Vec<Skill> =
            matched.filter(|skill| names.insert(skill.name)).map(|it| Skill { is_waiting: false, ..it }).collect();

        let mut files: HashSet<FileId> = at_launch.iter().map(|skill| skill.file).collect();
        let mut nested: Vec<_> = self.subfolders.iter().flat_map(|folder| skills_in(view, folder)).collect();
        nested.retain(|(skill, _)| files.insert(skill.file));
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for (skill, _) in &nested {
            *counts.entry(skill.name).or_default() += 1;
        }
        found.extend(nested.into_iter().filter_map(|(skill, addon)| {
            // `/start/sub:name` gives `sub:name`, and that gives `sub`.
            let start = paths::slashed(view.start.folder());
            let qualified = addon.name_with_folder.strip_prefix(&start)?.trim_start_matches('/');
            let folder = qualified.strip_suffix(skill.name)?.strip_suffix(':')?;
            let has_outer_namesake = names.contains(skill.name) || skill_limits().is_built_in(view, skill.name);
            let name = if has_outer_namesake || counts[skill.name] > 1 { qualified } else { skill.name };
            Some(Skill { name, nesting: Some(Nesting { folder, own_name: skill.name, has_outer_namesake }), ..skill })
        }));
        found.sort_by_cached_key(|it| (collation_key(it.own_name()), it.nesting.map(|_| collation_key(it.name))));
        // The client puts them before the first that has the name of one of its commands, even if that is the user's.
        // The place decides who gets a second name that two ask for.
        let place = callable.iter().position(|skill| skill_limits().is_command(skill.name)).unwrap_or(callable.len());
        callable.splice(place..place, found);
        callable
    }
}

/// The skills of a subfolder. Their own `paths` count for nothing, and one with `:` in its name is passed over.
fn skills_in<'p>(view: View<'p>, folder: &'p Addons) -> impl Iterator<Item = (Skill<'p>, &'p Addon)> {
    let counted = folder.skills.iter().filter(move |addon| view.with_personal || !addon.entry.is_personal);
    counted.filter(|addon| !addon.name.contains(':')).filter_map(move |addon| {
        let (file, document) = readable(view.project, &addon.entry, Origin::Skill).ok()?;
        let route = Route::to(&addon.entry, Origin::Skill, &folder.path);
        Some((
            Skill {
                name: &addon.name,
                file,
                document,
                route,
                nesting: None,
                is_second_name_taken: false,
                plugin: None,
                is_waiting: false,
            },
            addon,
        ))
    })
}
