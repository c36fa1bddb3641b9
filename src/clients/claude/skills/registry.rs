//! Which skills and commands count in a session, in the order of the listing.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::{collation_key, skill_limits};
use crate::clients::claude::project::{Addon, Addons};
use crate::clients::claude::session::View;
use crate::clients::claude::{ClaudeProject, ClaudeText};
use crate::document::Document;
use crate::model::{FileId, Omission, Origin, Reason, Reference, Route};

#[derive(Clone)]
pub struct Skill<'p> {
    pub name: &'p str,
    pub file: FileId,
    pub document: &'p Document,
    /// Its origin tells a skill from a command.
    pub route: Route<'p>,
    pub(super) nesting: Option<Nesting<'p>>,
    /// The name of the plugin that brings it.
    pub(super) plugin: Option<&'p str>,
    /// Whether the `name` in its frontmatter went to an earlier skill, which is itself hidden by a namesake.
    pub(super) is_second_name_taken: bool,
    pub(super) is_waiting: bool,
}

/// What sets apart a skill that lies in a subfolder of the start.
#[derive(Clone, Copy)]
pub(super) struct Nesting<'p> {
    /// From the start.
    pub folder: &'p str,
    pub own_name: &'p str,
    /// Whether a skill that applies everywhere has that name too.
    pub has_outer_namesake: bool,
}

impl<'p> Skill<'p> {
    /// Its name without the subfolder that tells it from a namesake.
    pub(super) fn own_name(&self) -> &'p str {
        self.nesting.map_or(self.name, |nesting| nesting.own_name)
    }

    /// Whether only the user may invoke it.
    pub fn is_for_user_only(&self) -> bool {
        self.document.value("disable-model-invocation").and_then(crate::model::is_truthy) == Some(true)
    }

    /// Whether it is neither listed nor callable until a file that its `paths` match is touched.
    pub fn waits_for_touch(&self) -> bool {
        self.is_waiting
    }
}

/// The skills and commands that a session has from its launch on.
pub fn at_launch<'p>(view: View<'p>, omissions: &mut Vec<Omission<'p>>) -> Vec<Skill<'p>> {
    if view.settings.is_plain_mode() {
        return Vec::new();
    }
    let mut folders = view.project.addons_at_launch(view.start.folder());
    folders.extend(&view.project.added_addons);
    let sorted = |mut addons: Vec<(&'p Addons, &'p Addon)>| {
        addons.sort_by_cached_key(|(_, addon)| collation_key(&addon.name));
        addons
    };
    let skills = folders.iter().flat_map(|&folder| sorted(folder.skills.iter().map(|skill| (folder, skill)).collect()));
    let commands =
        sorted(folders.iter().flat_map(|&folder| folder.commands.iter().map(move |it| (folder, it))).collect());
    let of_plugins = |origin, kind: fn(&'p Addons) -> &'p Vec<Addon>| {
        let each = move |plugin: &'p Addons| sorted(kind(plugin).iter().map(|addon| (plugin, addon)).collect());
        view.project.plugins.iter().flat_map(each).map(move |it| (origin, it))
    };
    let candidates = skills.map(|it| (Origin::Skill, it)).chain(commands.into_iter().map(|it| (Origin::Command, it)));
    let candidates = candidates
        .chain(of_plugins(Origin::Command, |plugin| &plugin.commands))
        .chain(of_plugins(Origin::Skill, |plugin| &plugin.skills));

    let (mut names, mut files): (HashMap<(&str, bool), &Reference>, _) = (HashMap::new(), HashSet::new());
    let (mut registered, mut hidden_second_names) = (Vec::new(), HashSet::<&str>::new());
    for (origin, (folder, Addon { name, entry, .. })) in candidates {
        if entry.is_personal && !view.with_personal {
            continue;
        }
        let route = Route::to(entry, origin, &folder.path);
        let plugin = folder.plugin.as_deref();
        let read = readable(view.project, entry, origin);
        // A skill that waits for a touch takes its name from none that does not.
        let is_waiting =
            origin == Origin::Skill && plugin.is_none() && read.as_ref().is_ok_and(|(_, it)| it.scope().is_some());
        let reason = match (read, names.get(&(name.as_str(), is_waiting))) {
            (Err(reason), _) => reason,
            // One real file is listed once, under its first name.
            (Ok((file, _)), _) if !files.insert(file) => continue,
            (Ok((_, document)), Some(winner)) => {
                if origin == Origin::Skill && !is_waiting {
                    hidden_second_names.extend(document.value("name"));
                }
                Reason::Namesake(winner)
            }
            (Ok((file, document)), None) => {
                let is_second_name_taken = document.value("name").is_some_and(|it| hidden_second_names.contains(it));
                let skill =
                    Skill { name, file, document, route, nesting: None, is_second_name_taken, plugin, is_waiting };
                // One that the model may not invoke leaves its name free in the listing.
                if !skill.is_for_user_only() {
                    names.insert((name, is_waiting), entry);
                }
                registered.push(skill);
                continue;
            }
        };
        omissions.push(Omission::of_entry(route, reason, view.start.folder()));
    }
    registered
}

/// The file behind a skill, a command, a subagent or a style, or why the client gets nothing from it.
pub fn readable<'p>(
    project: &'p ClaudeProject,
    entry: &Reference,
    origin: Origin,
) -> Result<(FileId, &'p Document), Reason<'p>> {
    let file = &project[entry.file().ok_or(Reason::NoFile)?];
    let limit = if origin == Origin::Skill { skill_limits().skill_bytes } else { skill_limits().other_bytes };
    if file.size() > limit {
        return Err(Reason::Over(limit));
    }
    let document = file.document().ok_or(Reason::NoFile)?;
    if matches!(origin, Origin::Skill | Origin::Command) && document.frontmatter().is_some_and(|it| it.is_too_long) {
        return Err(Reason::LongFrontmatter);
    }
    Ok((file.id, document))
}

impl ClaudeProject {
    /// The user's, and then those from the start folder up to the top of its repository.
    pub fn addons_at_launch(&self, start: &Path) -> Vec<&Addons> {
        let upward = start.ancestors().take_while(|up| self.addons_top.as_ref().is_none_or(|top| up.starts_with(top)));
        self.user_addons.iter().chain(upward.filter_map(|folder| self.addons_at(folder))).collect()
    }

    pub fn addons_at(&self, folder: &Path) -> Option<&Addons> {
        self.addons.binary_search_by(|addons| addons.path.as_path().cmp(folder)).ok().map(|index| &self.addons[index])
    }
}
