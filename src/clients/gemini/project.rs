//! Reads all that Gemini CLI may use from a project and a machine. After this, nothing touches the disk.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::expand::{Cost, Expander, Expansion};
use super::read::{self, Read};
use super::settings::Settings;
use super::{FOLDER, GEMINI_MD};
use crate::error::Result;
use crate::model::{Finder, Reach, Reader, Reference, Request, is_copy_of_a_home};
use crate::paths;
use crate::tree::{Kind, Resolved, Tree};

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
        if let Some(folder) = &project.user_folder {
            project.user_settings = Settings::read(reader, folder)?;
        }
        // One pass over the listing is all that a project without this client pays.
        let mut folders = request.folders_holding(finder.tree, &[GEMINI_MD, FOLDER]);
        let may_be_starts = if let Reach::Session { .. } = request.reach { starts } else { &folders };
        for folder in may_be_starts {
            match Settings::read(reader, &folder.join(FOLDER)) {
                Ok(settings) => project.settings.extend(settings.map(|settings| (folder.clone(), settings))),
                Err(problem) => reader.problems.push(problem),
            }
        }

        let named = project.every_settings().flat_map(|settings| settings.names.iter().flatten().cloned());
        let names: BTreeSet<String> = named.chain([GEMINI_MD.into()]).collect();
        if names.len() > 1 {
            let first_parts: Vec<&str> = names.iter().filter_map(|name| name.split('/').next()).collect();
            folders = request.folders_holding(finder.tree, &first_parts);
        }
        folders.retain(|folder| !folder.ends_with(FOLDER));
        folders.extend(project.user_folder.clone());
        project.read_entries(reader, &folders, &names)?;

        let others = project.settings.keys().filter(|folder| !starts.contains(folder));
        project.starts = starts.iter().chain(others).map(|start| (start.clone(), top(finder, start))).collect();
        project.strays = starts.iter().flat_map(|start| strays(finder.tree, start)).collect();
        if let Reach::Session { start, touched } = request.reach {
            project.reads = touched.iter().map(|file| (file.clone(), read::read(finder, start, file))).collect();
        }
        Ok(project)
    }

    pub fn every_settings(&self) -> impl Iterator<Item = &Settings> {
        self.settings.values().chain(&self.user_settings)
    }

    fn read_entries(&mut self, reader: &mut Reader, folders: &[PathBuf], names: &BTreeSet<String>) -> Result<()> {
        let mut found = Vec::new();
        for folder in folders {
            for name in names {
                let path = paths::join(folder, name);
                let end = reader.finder.resolve(&path);
                if !matches!(end, Ok(Resolved::Missing(_))) && miscased(reader.finder.tree, &path).is_none() {
                    found.push((folder, name.clone(), reader.reference(path, end)));
                }
            }
        }
        let (mut cost, needs_flat) = (Cost::default(), self.every_settings().any(|it| it.is_flat == Some(true)));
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

/// The listed file whose name differs from that of `path` only in letter case, where `path` itself is not listed.
fn miscased(tree: &dyn Tree, path: &Path) -> Option<PathBuf> {
    let (folder, name) = (tree.listing()?.node(paths::parent(path))?, path.file_name()?);
    if folder.child(name).is_some() {
        return None;
    }
    let alike = folder.children().iter().find(|node| node.kind != Kind::Folder && node.name.eq_ignore_ascii_case(name));
    alike.map(|node| path.with_file_name(&node.name))
}

fn strays(tree: &dyn Tree, start: &Path) -> Vec<PathBuf> {
    let inside = start.join(FOLDER).join(GEMINI_MD);
    let is_listed = |path: &Path| tree.listing().is_some_and(|listing| listing.node(path).is_some());
    let mut found = Vec::new();
    // An extension names its own file, which loads wherever the extension is installed.
    if !is_listed(&start.join(EXTENSION_MANIFEST)) {
        found.extend(miscased(tree, &start.join(GEMINI_MD)));
    }
    if is_listed(&inside) && !is_copy_of_a_home(tree, start) {
        found.push(inside);
    }
    found
}
