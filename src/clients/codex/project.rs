//! Reads all that Codex may use from a project and a machine. After this, nothing touches the disk.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::config::{self, Configs};
use super::trust::{Access, Trust};
use super::{AGENTS_MD, FOLDER, OVERRIDE_MD};
use crate::error::Result;
use crate::model::{Reader, Reference, Request};
use crate::paths;
use crate::tree::{Kind, Resolved, Tree};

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
    /// Whether a start folder has a `.codex` folder, which only people who use Codex make. A file of that name says
    /// nothing about the team.
    pub has_own_folder: bool,
}

impl CodexProject {
    pub fn read(reader: &mut Reader, request: &Request, starts: &[PathBuf]) -> Result<Self> {
        let (finder, tree) = (reader.finder, reader.finder.tree);
        let (mut configs, access, trusted_folders, user_files);
        if let Some(machine) = request.machine {
            configs = Configs::of_machine(reader, machine, &starts[0])?;
            let trust = Trust::new(finder, &configs, &starts[0]);
            (access, trusted_folders) = (trust.access(), trust.trusted_folders());
            let home = config::user_folder(machine, &starts[0]);
            user_files =
                [OVERRIDE_MD, AGENTS_MD].iter().filter_map(|name| reader.plain_file(&home.join(name))).collect();
        } else {
            // A team trusts its own project.
            (configs, user_files) = (Configs::default(), Vec::new());
            access = Access::From { root: tree.root().to_owned(), marker: None };
            trusted_folders = request.folders_holding(tree, &[FOLDER]);
        }
        for folder in &trusted_folders {
            configs.add_folder(reader, folder);
        }

        let names = configs.every_name();
        let mut entries = HashMap::new();
        for folder in request.folders_holding(tree, &names) {
            if is_tools_folder(&folder) && !starts.iter().any(|start| paths::is_within(&folder, start)) {
                continue;
            }
            let found: Vec<Reference> = names.iter().filter_map(|name| entry(reader, &folder, name)).collect();
            if !found.is_empty() {
                entries.insert(folder, found);
            }
        }

        let own_folders = starts.iter().filter_map(|start| match finder.entry(start, FOLDER.as_ref())? {
            Ok(Resolved::Found(real, Kind::Folder)) => Some(real),
            _ => None,
        });
        let own_folders: Vec<PathBuf> = own_folders.collect();
        let not_on_the_way =
            own_folders.iter().filter(|folder| folder.ends_with(FOLDER) && !entries.contains_key(*folder));
        let misplaced = not_on_the_way.filter_map(|folder| entry(reader, folder, AGENTS_MD)).collect();

        let miscased = starts.iter().flat_map(|start| miscased(tree, start)).collect();

        let mut others: BTreeSet<&Path> = entries.keys().map(PathBuf::as_path).chain(configs.folders()).collect();
        for start in starts {
            others.remove(start.as_path());
        }
        let starts = starts.iter().cloned().chain(others.into_iter().map(Path::to_owned)).collect();
        Ok(Self {
            configs,
            access,
            user_files,
            entries,
            starts,
            misplaced,
            miscased,
            has_own_folder: !own_folders.is_empty(),
        })
    }
}

/// Nobody starts Codex in such a folder, unless the project says so.
fn is_tools_folder(folder: &Path) -> bool {
    folder.ends_with(FOLDER) || folder.ends_with(".claude")
}

fn entry(reader: &mut Reader, folder: &Path, name: &str) -> Option<Reference> {
    let found = reader.finder.entry(folder, name.as_ref())?;
    Some(reader.reference(paths::child(folder, name), found))
}

fn miscased(tree: &dyn Tree, folder: &Path) -> Vec<(PathBuf, &'static str)> {
    let Some(listed) = tree.listing().and_then(|listing| listing.node(folder)) else { return Vec::new() };
    let absent = [OVERRIDE_MD, AGENTS_MD].into_iter().filter(|name| listed.child(name.as_ref()).is_none());
    let found = absent.filter_map(|name| {
        let alike =
            listed.children().iter().find(|node| node.kind != Kind::Folder && node.name.eq_ignore_ascii_case(name))?;
        Some((folder.join(&alike.name), name))
    });
    found.collect()
}
