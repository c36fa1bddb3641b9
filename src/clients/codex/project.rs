//! Reads all that Codex may use from a project and a machine. After this, nothing touches the disk.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::config::{self, Configs};
use super::trust::{Access, Trust};
use super::{AGENTS_MD, FOLDER, OVERRIDE_MD};
use crate::error::Result;
use crate::model::{Finder, Reader, Reference, Request};
use crate::paths;
use crate::tree::{Kind, Resolved};

pub(super) struct CodexProject {
    pub configs: Configs,
    pub access: Access,
    /// The user's own files, in order of preference.
    pub user_files: Vec<Reference>,
    /// For each folder that has any, its entries with a name that Codex may read.
    pub entries: HashMap<PathBuf, Vec<Reference>>,
    /// The project's start folders, and then each other folder in which a session would be different.
    pub starts: Vec<PathBuf>,
    /// Each `.codex/AGENTS.md` of a start folder. People expect Codex to read it, as it does the one in their home.
    pub misplaced: Vec<Reference>,
    /// The files of start folders whose names differ from one of Codex's only in letter case, each with the right name.
    pub miscased: Vec<(PathBuf, &'static str)>,
    /// The files which suggest that people use Codex. A page such as `docs/agents.md` does not.
    pub signs_of_use: Vec<PathBuf>,
    /// Whether a start folder has a `.codex` folder, which only people who use Codex make. A file of that name says
    /// nothing about the team.
    pub has_own_folder: bool,
}

impl CodexProject {
    pub fn read(reader: &mut Reader, request: &Request, starts: &[PathBuf]) -> Result<Self> {
        let tree = reader.finder.tree;
        let (configs, access) = read_configs(reader, request, &starts[0])?;
        let home = request.machine.map(|machine| config::user_folder(machine, &starts[0]));
        let in_home = home.iter().flat_map(|home| [home.join(OVERRIDE_MD), home.join(AGENTS_MD)]);
        let user_files = in_home.filter_map(|path| reader.plain_file(&path)).collect();
        let entries = read_entries(reader, request, &configs.every_name(), starts);

        let own_folders: Vec<PathBuf> = starts.iter().filter_map(|start| own_folder(reader, start)).collect();
        let unread = own_folders.iter().filter(|folder| folder.ends_with(FOLDER) && !entries.contains_key(*folder));
        let misplaced: Vec<Reference> = unread.filter_map(|folder| entry(reader, folder, AGENTS_MD)).collect();
        let miscased: Vec<_> = starts.iter().flat_map(|start| miscased(reader.finder, start)).collect();

        let is_spelled_so = |path: &&PathBuf| tree.listing().is_none_or(|listing| listing.node(path).is_some());
        let found = entries.values().flatten().chain(&misplaced).map(|entry| &entry.path).filter(is_spelled_so);
        Ok(Self {
            signs_of_use: found.chain(miscased.iter().map(|(path, _)| path)).cloned().collect(),
            has_own_folder: !own_folders.is_empty(),
            starts: followed_by(starts, entries.keys().map(PathBuf::as_path).chain(configs.folders()).collect()),
            configs,
            access,
            user_files,
            entries,
            misplaced,
            miscased,
        })
    }
}

/// Without a machine, nothing says whether the project is trusted. It is taken to be, as it is by its own team.
fn read_configs(reader: &mut Reader, request: &Request, start: &Path) -> Result<(Configs, Access)> {
    let tree = reader.finder.tree;
    let mut configs = Configs::default();
    let (access, trusted_folders) = if let Some(machine) = request.machine {
        configs = Configs::of_machine(reader, machine, start)?;
        let trust = Trust::new(reader.finder, &configs, start);
        (trust.access(), trust.trusted_folders())
    } else {
        (Access::From { root: tree.root().to_owned(), marker: None }, request.folders_holding(tree, &[FOLDER]))
    };
    for folder in &trusted_folders {
        configs.add_folder(reader, folder);
    }
    Ok((configs, access))
}

fn read_entries(
    reader: &mut Reader,
    request: &Request,
    names: &[&str],
    starts: &[PathBuf],
) -> HashMap<PathBuf, Vec<Reference>> {
    let mut entries = HashMap::new();
    for folder in request.folders_holding(reader.finder.tree, names) {
        if is_tools_folder(&folder) && !starts.iter().any(|start| paths::is_within(&folder, start)) {
            continue;
        }
        let found: Vec<Reference> = names.iter().filter_map(|name| entry(reader, &folder, name)).collect();
        if !found.is_empty() {
            entries.insert(folder, found);
        }
    }
    entries
}

/// The real path of a folder's `.codex`, if that is a folder.
fn own_folder(reader: &Reader, folder: &Path) -> Option<PathBuf> {
    match reader.finder.entry(folder, FOLDER.as_ref())? {
        Ok(Resolved::Found(real, Kind::Folder)) => Some(real),
        _ => None,
    }
}

fn followed_by(starts: &[PathBuf], mut others: BTreeSet<&Path>) -> Vec<PathBuf> {
    for start in starts {
        others.remove(start.as_path());
    }
    starts.iter().cloned().chain(others.into_iter().map(Path::to_owned)).collect()
}

/// Nobody starts Codex in such a folder, unless the project says so.
fn is_tools_folder(folder: &Path) -> bool {
    folder.ends_with(FOLDER) || folder.ends_with(".claude")
}

fn entry(reader: &mut Reader, folder: &Path, name: &str) -> Option<Reference> {
    let found = reader.finder.entry(folder, name.as_ref())?;
    Some(reader.reference(paths::child(folder, name), found))
}

fn miscased(finder: Finder, folder: &Path) -> impl Iterator<Item = (PathBuf, &'static str)> {
    [OVERRIDE_MD, AGENTS_MD].into_iter().filter_map(move |name| Some((finder.miscased(&folder.join(name))?, name)))
}
