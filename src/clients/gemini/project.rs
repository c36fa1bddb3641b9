//! Reads all that Gemini CLI may use from a project and a machine. After this, nothing touches the disk.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::expand::{Cost, Expander, Expansion};
use super::read::{self, Read};
use super::settings::Settings;
use super::{FOLDER, GEMINI_MD};
use crate::error::Result;
use crate::model::config_file::FileNames;
use crate::model::{Finder, Reach, Reader, Reference, Request, is_copy_of_a_home};
use crate::paths;
use crate::tree::Resolved;

const EXTENSION_MANIFEST: &str = "gemini-extension.json";

#[derive(Default)]
pub(super) struct GeminiProject {
    /// The user's `.gemini`. `None` without a machine.
    pub user_folder: Option<PathBuf>,
    pub user_settings: Option<Settings>,
    /// By the folder that holds `.gemini`.
    pub settings: BTreeMap<PathBuf, Settings>,
    /// For each folder that has any, its files with a name that the client may read.
    pub entries: BTreeMap<PathBuf, Vec<Entry>>,
    /// The project's start folders and then those with settings, each with the highest folder whose files load there.
    pub starts: Vec<(PathBuf, PathBuf)>,
    /// For the files that one session touches.
    pub reads: HashMap<PathBuf, Read>,
    /// The files of start folders that are meant for the client, but lie in `.gemini` or are spelled in another case.
    pub strays: Vec<PathBuf>,
}

pub(super) struct Entry {
    pub name: String,
    pub reference: Reference,
    pub tree: Expansion,
    /// Empty unless some settings ask for that format.
    pub flat: Expansion,
}

impl GeminiProject {
    pub fn read(reader: &mut Reader, request: &Request, starts: &[PathBuf]) -> Result<Self> {
        let finder = reader.finder;
        let user_folder = request.machine.map(|machine| super::user_folder(machine, &starts[0]));
        let mut project = Self { user_folder, ..Self::default() };
        let mut file_names = FileNames::default();
        if let Some(folder) = &project.user_folder {
            project.user_settings = Settings::read(reader, folder, &mut file_names)?;
        }
        // One pass over the listing is all that a project without this client pays.
        let mut folders = request.folders_holding(finder.tree, &[GEMINI_MD, FOLDER]);
        let may_be_starts = if let Reach::Session { .. } = request.reach { starts } else { &folders };
        for folder in may_be_starts {
            match Settings::read(reader, &folder.join(FOLDER), &mut file_names) {
                Ok(settings) => project.settings.extend(settings.map(|settings| (folder.clone(), settings))),
                Err(problem) => reader.problems.push(problem),
            }
        }

        let names: BTreeSet<&str> = file_names.iter().chain([GEMINI_MD]).collect();
        if names.len() > 1 {
            let first_parts: Vec<&str> = names.iter().filter_map(|name| name.split('/').next()).collect();
            folders = request.folders_holding(finder.tree, &first_parts);
        }
        folders.retain(|folder| !folder.ends_with(FOLDER));
        folders.extend(project.user_folder.clone());
        project.read_entries(reader, &folders, &names)?;

        let others = project.settings.keys().filter(|folder| !starts.contains(folder));
        project.starts = starts.iter().chain(others).map(|start| (start.clone(), top(finder, start))).collect();
        project.strays = starts.iter().flat_map(|start| strays(finder, start)).collect();
        if let Reach::Session { start, touched } = request.reach {
            for file in touched {
                project.reads.insert(file.clone(), read::read(finder, start, file)?);
            }
        }
        Ok(project)
    }

    fn read_entries(&mut self, reader: &mut Reader, folders: &[PathBuf], names: &BTreeSet<&str>) -> Result<()> {
        let mut found = Vec::new();
        for folder in folders {
            for &name in names {
                let path = paths::join(folder, name);
                let end = reader.finder.resolve(&path);
                if !matches!(end, Ok(Resolved::Missing(_))) && reader.finder.miscased(&path).is_none() {
                    found.push((folder, name.to_owned(), reader.reference(path, end)));
                }
            }
        }
        let needs_flat = self.settings.values().chain(&self.user_settings).any(|it| it.is_flat == Some(true));
        let mut cost = Cost::default();
        for (folder, name, reference) in found {
            let boundary = top(reader.finder, paths::parent(&reference.path));
            let boundary = match reader.finder.resolve(&boundary) {
                Ok(Resolved::Found(real, _)) => real,
                _ => boundary,
            };
            let tree = Expander::new(reader, &mut cost, &boundary).tree(&reference)?;
            let flat = needs_flat.then(|| Expander::new(reader, &mut cost, &boundary).flat(&reference)).transpose()?;
            let entry = Entry { name, reference, tree, flat: flat.unwrap_or_default() };
            self.entries.entry(folder.clone()).or_default().push(entry);
        }
        Ok(())
    }
}

/// The nearest folder with a `.git`, or else `folder` itself. Without a machine, the project's root counts as one.
fn top(finder: Finder, folder: &Path) -> PathBuf {
    let is_top = |folder: &&Path| {
        (finder.home.is_none() && *folder == finder.tree.root())
            || matches!(finder.resolve(&folder.join(".git")), Ok(Resolved::Found(..)))
    };
    folder.ancestors().find(is_top).unwrap_or(folder).to_owned()
}

fn strays(finder: Finder, start: &Path) -> Vec<PathBuf> {
    let (tree, inside) = (finder.tree, start.join(FOLDER).join(GEMINI_MD));
    let is_listed = |path: &Path| tree.listing().is_some_and(|listing| listing.node(path).is_some());
    let mut found = Vec::new();
    // An extension names its own file, which loads wherever the extension is installed.
    if !is_listed(&start.join(EXTENSION_MANIFEST)) {
        found.extend(finder.miscased(&start.join(GEMINI_MD)));
    }
    if is_listed(&inside) && !is_copy_of_a_home(tree, start) {
        found.push(inside);
    }
    found
}
