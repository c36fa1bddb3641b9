//! A workspace that stays open while people edit: the work tree in memory, with unsaved texts on top.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Selection, Workspace, load_config};
use crate::config::Config;
use crate::error::Result;
use crate::model::Project;
use crate::tree::{Drift, Git, Overlay, Remembered, Revisions, Tree};

pub struct LiveWorkspace {
    pub workspace: Workspace,
    disk: Arc<Remembered>,
}

impl LiveWorkspace {
    /// It has the default config until [`Self::lay_over`] is called.
    pub fn open(git: Git) -> Self {
        let (disk, problems) = Remembered::walked(git.clone());
        let (disk, config) = (Arc::new(disk), Config::default());
        let workspace = Workspace {
            revisions: Revisions::of_work_tree(&git),
            git,
            tree: Box::new(Overlay::sharing(disk.clone(), BTreeMap::new())),
            selection: Selection::of(&config),
            config,
            is_work_tree: true,
            documents: Default::default(),
            problems,
            last_versions: Default::default(),
        };
        Self { workspace, disk }
    }

    /// The files as they are saved.
    pub fn disk(&self) -> &dyn Tree {
        &*self.disk
    }

    /// Puts these texts, by real path, in place of the last ones. If the config is then broken, the last good one stays.
    pub fn lay_over(&mut self, unsaved: BTreeMap<PathBuf, Vec<u8>>) -> Result<()> {
        let workspace = &mut self.workspace;
        workspace.tree = Box::new(Overlay::sharing(self.disk.clone(), unsaved));
        workspace.config = load_config(&*workspace.tree)?;
        workspace.selection = Selection::of(&workspace.config);
        Ok(())
    }

    /// Whether the disk has changed in a way that may matter. If so, call [`Self::lay_over`] before the next check.
    pub fn look_at_disk(&mut self, git: impl FnOnce() -> Git) -> bool {
        let drift = self.disk.look();
        if drift == Drift::Listing {
            let earlier = std::mem::replace(self, Self::open(git())).workspace;
            let workspace = &mut self.workspace;
            (workspace.config, workspace.selection) = (earlier.config, earlier.selection);
            workspace.documents = earlier.documents;
        }
        drift != Drift::None
    }

    /// Drops what the latest check did not need. `project` is the one that it made, if it got so far.
    pub fn forget_unused(&self, project: Option<&Project>) {
        self.disk.forget_unused();
        self.workspace.documents.retain(|path| project.is_some_and(|project| project.file_at(path).is_some()));
    }

    /// How many answers and documents are kept.
    #[cfg(test)]
    pub fn held(&self) -> usize {
        self.disk.held() + self.workspace.documents.held()
    }
}
