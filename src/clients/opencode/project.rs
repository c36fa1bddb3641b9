//! Reads all that OpenCode may use from a project and a machine. After this, nothing touches the disk.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::config::{self, Config, Configs};
use super::pattern::Search;
use super::{
    AGENTS_MD, CLAUDE_MD, CLIENT, CONTEXT_MD, FOLDER, FOLDER_VARIABLE, NO_CLAUDE, NO_CLAUDE_MD, NO_PROJECT, is_on,
};
use crate::lint::is_among_payloads;
use crate::model::{ByFolder, Finder, Machine, Reach, Reader, Reference, Request, Target};
use crate::paths;
use crate::tree::{Kind, Resolved};

const SIGNS_OF_USE: [&str; 3] = [config::NAMES[0], config::NAMES[1], FOLDER];

#[derive(Default)]
pub(super) struct OpenCodeProject {
    /// The names of instruction files, in order of preference.
    pub names: Vec<&'static str>,
    /// The user's own files, in order of preference.
    pub user_files: Vec<Reference>,
    /// For each folder that has any, its entries with one of the names, in the order of the names.
    pub entries: ByFolder<Vec<Reference>>,
    /// The project's start folders, and then each other folder that has a config of its own.
    pub starts: Vec<Start>,
    /// The configs and `.opencode` folders on the way to a start folder. Only people who use OpenCode make them.
    pub signs_of_use: Vec<PathBuf>,
    pub is_project_switched_off: bool,
}

pub(super) struct Start {
    pub folder: PathBuf,
    /// The highest folder that a session looks in.
    pub top: PathBuf,
    pub lists: Vec<List>,
}

/// The `instructions` of one config, as a session from one start finds them.
pub(super) struct List {
    pub config: Arc<Config>,
    /// The files for each entry.
    pub matches: Vec<Vec<Reference>>,
}

impl OpenCodeProject {
    /// Each entry of `instructions` with its config and its files, once for each start that meets it.
    pub fn listed(&self) -> impl Iterator<Item = (&Config, &str, &[Reference])> {
        self.starts.iter().flat_map(|start| &start.lists).flat_map(|List { config, matches }| {
            config
                .instructions
                .iter()
                .zip(matches)
                .map(move |(written, files)| (&**config, written.as_str(), &files[..]))
        })
    }

    pub fn read(reader: &mut Reader, request: &Request, starts: &[PathBuf]) -> Self {
        let (finder, machine) = (reader.finder, request.machine);
        let mut project = Self { is_project_switched_off: is_on(machine, NO_PROJECT), ..Self::default() };
        for folder in starts.iter().chain(&other_starts(finder, request, starts)) {
            let start = Start { folder: folder.clone(), top: top(finder, folder), lists: Vec::new() };
            project.signs_of_use.extend(way(folder, &start.top).flat_map(|folder| signs_of_use(finder, folder)));
            project.starts.push(start);
        }
        if project.signs_of_use.is_empty() && !request.asks_for(&CLIENT) {
            return project;
        }

        let reads_claude_md = !is_on(machine, NO_CLAUDE) && !is_on(machine, NO_CLAUDE_MD);
        project.names = vec![AGENTS_MD, CLAUDE_MD, CONTEXT_MD];
        project.names.retain(|name| reads_claude_md || *name != CLAUDE_MD);
        if let Some(machine) = machine {
            let moved = config::variable(machine, FOLDER_VARIABLE, &starts[0]);
            let own = moved.unwrap_or_else(|| config::user_folder(machine, &starts[0]));
            project.user_files.extend(entry(reader, own.join(AGENTS_MD)));
            if reads_claude_md {
                project.user_files.extend(entry(reader, machine.home.join(".claude").join(CLAUDE_MD)));
            }
        }
        for folder in request.folders_holding(finder.tree, &project.names) {
            let may_hold = finder.may_hold(&folder);
            let names = project.names.iter().filter(|name| may_hold(name));
            let mut found: Vec<Reference> =
                names.filter_map(|name| entry(reader, paths::child(&folder, name))).collect();
            if !found.is_empty() {
                found.shrink_to_fit();
                project.entries.push(folder, found);
            }
        }
        let (mut configs, mut search) = (Configs::default(), Search::new(finder));
        for start in &mut project.starts {
            start.lists = read_lists(reader, machine, &mut configs, &mut search, start);
        }
        project
    }
}

/// The folders besides `starts` that have a config. It works only in a session that starts there, so people do.
fn other_starts(finder: Finder, request: &Request, starts: &[PathBuf]) -> Vec<PathBuf> {
    if matches!(request.reach, Reach::Session { .. }) {
        return Vec::new();
    }
    let (root, known) = (finder.tree.root(), HashSet::<&PathBuf>::from_iter(starts));
    let mut folders = request.folders_holding(finder.tree, &SIGNS_OF_USE);
    folders.retain(|folder| !known.contains(folder) && !keeps_config_for_elsewhere(root, folder));
    folders
}

/// Such as a template, `.github`, or the `opencode` folder in which dotfiles and images keep a user's config.
fn keeps_config_for_elsewhere(root: &Path, folder: &Path) -> bool {
    let Ok(inside) = folder.strip_prefix(root) else { return true };
    let is_hidden = inside.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
    is_hidden || inside.ends_with("opencode") || is_among_payloads(root, &folder.join(config::NAMES[0]))
}

/// The folders from `start` up to `top`.
pub(super) fn way<'a>(start: &'a Path, top: &Path) -> impl Iterator<Item = &'a Path> {
    start.ancestors().take_while(move |folder| paths::is_within(top, folder))
}

/// The root of the nearest repository. Outside any, OpenCode climbs as far as it can.
fn top(finder: Finder, start: &Path) -> PathBuf {
    let tree = finder.tree;
    let is_repository = |folder: &&Path| match tree.kind(&folder.join(".git")) {
        Ok(Some(Kind::Folder)) => matches!(tree.kind(&folder.join(".git/HEAD")), Ok(Some(_))),
        kind => matches!(kind, Ok(Some(_))),
    };
    let highest = if finder.home.is_some() { start.ancestors().last().unwrap_or(start) } else { tree.root() };
    way(start, highest).take_while(|folder| *folder != highest).find(is_repository).unwrap_or(highest).to_owned()
}

fn signs_of_use(finder: Finder, folder: &Path) -> Vec<PathBuf> {
    let present = SIGNS_OF_USE.iter().filter(|name| finder.entry(folder, name.as_ref()).is_some());
    present.map(|name| folder.join(name)).collect()
}

/// Whatever exists counts, even a folder. A link to nothing does not.
fn entry(reader: &mut Reader, path: PathBuf) -> Option<Reference> {
    match reader.finder.resolve(&path) {
        Ok(Resolved::Missing(_) | Resolved::Loop) => None,
        found => Some(reader.reference(path, found)).filter(|entry| entry.target != Target::Unreadable),
    }
}

fn read_lists(
    reader: &mut Reader,
    machine: Option<&Machine>,
    configs: &mut Configs,
    search: &mut Search,
    start: &Start,
) -> Vec<List> {
    let moved = machine.and_then(|machine| config::variable(machine, FOLDER_VARIABLE, &start.folder));
    let (config_folders, search_folders): (Vec<&Path>, Vec<&Path>) = if is_on(machine, NO_PROJECT) {
        (Vec::new(), Vec::from_iter(moved.as_deref()))
    } else {
        (way(&start.folder, &start.top).collect(), way(&start.folder, &start.top).collect())
    };
    let mut lists = Vec::new();
    for config in configs.of_session(reader, machine, &start.folder, &config_folders) {
        let named = config.instructions.iter().map(|written| search.files(written, &search_folders));
        match named.collect::<Result<Vec<_>, _>>() {
            Ok(named) => {
                let entries = |paths: Vec<PathBuf>| paths.into_iter().filter_map(|path| entry(reader, path)).collect();
                lists.push(List { config, matches: named.into_iter().map(entries).collect() });
            }
            Err(cause) => configs.refuse(reader, &config, format!("in `instructions`, {cause}")),
        }
    }
    lists
}
