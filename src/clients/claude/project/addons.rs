//! The skills, commands, subagents and output styles that one `.claude` folder holds.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::discover::{Discovery, Place};
use crate::clients::claude::CLAUDE_FOLDER;
use crate::clients::claude::skills::is_invisible;
use crate::model::Reference;
use crate::paths;
use crate::tree::{Kind, Resolved};

pub const SKILL_MD: &str = "SKILL.md";

#[derive(Debug, Default)]
pub struct Addons {
    /// The folder that holds `.claude`, or the user's own folder.
    pub path: PathBuf,
    /// Whether git ignores that folder. A touch then finds no skill in it.
    pub is_ignored: bool,
    /// The plugin's name, if this is a plugin's folder.
    pub plugin: Option<String>,
    pub skills: Vec<Addon>,
    pub commands: Vec<Addon>,
    pub agents: Vec<Addon>,
    pub styles: Vec<Addon>,
}

#[derive(Debug)]
pub struct Addon {
    /// What its path makes it be called: `a:b` for `commands/a/b.md`, and a skill's folder.
    pub name: String,
    /// `/the/folder:name`, of which a subfolder's skill takes the end when its name is not enough. Only skills have it.
    pub name_with_folder: String,
    pub entry: Reference,
}

impl<'a> Discovery<'_, 'a> {
    /// `None` if the folder's `.claude` has none.
    pub fn project_addons(&mut self, folder: &Path) -> Option<Addons> {
        let place = self.folder_in(&self.place(folder.to_owned())?, CLAUDE_FOLDER)?;
        let addons = self.addons(&place, folder)?;
        // Asking about a file in it makes a pattern such as `build/`, which names only folders, count too.
        Some(Addons { is_ignored: self.reader.finder.tree.is_personal(&folder.join("any")), ..addons })
    }

    pub fn user_addons(&mut self, config_folder: &Path) -> Option<Addons> {
        self.addons(&self.place(config_folder.to_owned())?, config_folder)
    }

    /// The skills and commands in a plugin's usual folders, each named `PLUGIN:NAME`.
    pub fn plugin_addons(&mut self, name: &str, folder: &Path) -> Option<Addons> {
        let mut addons = self.user_addons(folder)?;
        for addon in addons.skills.iter_mut().chain(&mut addons.commands) {
            addon.name = format!("{name}:{}", addon.name);
        }
        Some(Addons { plugin: Some(name.into()), ..addons })
    }

    fn addons(&mut self, place: &Place<'a>, path: &Path) -> Option<Addons> {
        let addons = Addons {
            path: path.to_owned(),
            is_ignored: false,
            plugin: None,
            skills: self.skills(place, path),
            commands: commands(self.markdown_under(place, "commands")),
            agents: self.markdown_under(place, "agents"),
            styles: self.markdown_under(place, "output-styles"),
        };
        [&addons.skills, &addons.commands, &addons.agents, &addons.styles]
            .iter()
            .any(|all| !all.is_empty())
            .then_some(addons)
    }

    fn folder_in(&self, place: &Place, name: &str) -> Option<Place<'a>> {
        match self.look(place, name)? {
            Ok(Resolved::Found(real, Kind::Folder)) => Some(self.place_at(place.named.join(name), real)),
            _ => None,
        }
    }

    fn skills(&mut self, claude_folder: &Place, owner: &Path) -> Vec<Addon> {
        let Some(top) = self.folder_in(claude_folder, "skills") else { return Vec::new() };
        let names = self.list(&top).into_iter().filter_map(|name| name.into_string().ok());
        let usable = names.filter(|name| !name.eq_ignore_ascii_case("synced") && is_usable(name));
        let skills = usable.filter_map(|name| {
            let entry = self.named(&self.folder_in(&top, &name)?, SKILL_MD)?;
            Some(Addon { name_with_folder: format!("{}:{name}", paths::slashed(owner)), name, entry })
        });
        skills.collect()
    }

    fn markdown_under(&mut self, claude_folder: &Place, name: &str) -> Vec<Addon> {
        let Some(top) = self.folder_in(claude_folder, name) else { return Vec::new() };
        let top_path = top.named.clone();
        let addons = self.files_under(vec![top]).into_iter().filter_map(|(path, found)| {
            let name = paths::relative(&top_path, &path)?.strip_suffix(".md")?.replace('/', ":");
            Some(Addon { name, name_with_folder: String::new(), entry: self.reader.reference(path, found) })
        });
        addons.collect()
    }
}

/// Among commands, a SKILL.md takes the name of its folder and hides the files beside it.
fn commands(mut files: Vec<Addon>) -> Vec<Addon> {
    let is_skill = |addon: &Addon| addon.entry.path.ends_with(SKILL_MD);
    let skills = files.iter().filter(|addon| is_skill(addon));
    let folders: HashSet<PathBuf> = skills.map(|it| paths::parent(&it.entry.path).to_owned()).collect();
    files.retain(|addon| is_skill(addon) || !folders.contains(paths::parent(&addon.entry.path)));
    for addon in files.iter_mut().filter(|addon| is_skill(addon)) {
        addon.name = addon.name.strip_suffix(":SKILL").unwrap_or("commands").to_owned();
    }
    files.retain(|addon| is_usable(&addon.name));
    // Of `a.md` and `a/SKILL.md`, the first keeps the name.
    files.sort_by_cached_key(|addon| addon.entry.path.components().count());
    files
}

/// The client passes over a skill or a command whose name would garble its line, or is kept for Anthropic's skills.
fn is_usable(name: &str) -> bool {
    let is_reserved = name.split(':').next().is_some_and(|first| first.eq_ignore_ascii_case("anthropic-skills"));
    let is_garbled = name.contains(": ") || name.ends_with(':') || name.trim() != name;
    !is_reserved && !is_garbled && !name.contains(|c| matches!(c, '<' | '>') || is_invisible(c))
}
