//! The files of a project that Codex may read.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::FOLDER;
use super::config::Setup;
use crate::error::Result;
use crate::model::{Reader, Reference, Request};
use crate::paths;

pub(super) struct CodexProject {
    pub setup: Setup,
    pub first_start: PathBuf,
    /// Each folder that has files with a name that Codex may read, parents first.
    pub folders: Vec<Folder>,
    /// Whether the root has a `.codex`, which only people who use Codex make.
    pub has_own_folder: bool,
    indices: HashMap<OsString, usize>,
}

pub(super) struct Folder {
    pub path: PathBuf,
    pub entries: Vec<Reference>,
}

impl CodexProject {
    pub fn read(reader: &mut Reader, request: &Request, starts: &[PathBuf]) -> Result<Self> {
        let (finder, tree) = (reader.finder, reader.finder.tree);
        let setup = Setup::read(reader, request, &starts[0], &request.folders_holding(tree, &[FOLDER]))?;
        let names = setup.every_name();
        let mut folders = Vec::new();
        // Nobody starts Codex inside another tool's folder.
        for path in request.folders_holding(tree, &names).into_iter().filter(|path| !path.ends_with(".claude")) {
            let found =
                names.iter().filter_map(|name| Some((paths::child(&path, name), finder.entry(&path, name.as_ref())?)));
            let entries: Vec<Reference> = found.map(|(named, found)| reader.reference(named, found)).collect();
            if !entries.is_empty() {
                folders.push(Folder { path, entries });
            }
        }
        Ok(Self {
            first_start: starts[0].clone(),
            has_own_folder: matches!(tree.kind(&tree.root().join(FOLDER)), Ok(Some(_))),
            indices: folders.iter().enumerate().map(|(index, folder)| (folder.path.clone().into(), index)).collect(),
            folders,
            setup,
        })
    }

    /// The folders with files, from the top of the chain down to `start`.
    pub fn chain_to(&self, start: &Path) -> Vec<&Folder> {
        let Some(top) = &self.setup.top else { return Vec::new() };
        let on_the_way = start.ancestors().take_while(|folder| paths::is_within(top, folder));
        let mut chain: Vec<&Folder> =
            on_the_way.filter_map(|folder| Some(&self.folders[*self.indices.get(folder.as_os_str())?])).collect();
        chain.reverse();
        chain
    }
}

impl Folder {
    pub fn entry(&self, name: &str) -> Option<&Reference> {
        self.entries.iter().find(|entry| entry.path.file_name() == Some(name.as_ref()))
    }
}
