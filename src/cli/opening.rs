//! Opening a project: its files for every command, and its lock for those that write.

use std::path::{Path, PathBuf};

use super::Environment;
use super::model::ModelArgs;
use crate::edit::{Lock, Recovered};
use crate::engine::{Basis, Workspace};
use crate::error::Result;
use crate::paths;
use crate::text::listed;

impl Environment {
    /// What the user has `named` is looked at even if git ignores it.
    pub fn workspace(&self, root: &Path, basis: Basis, named: &[PathBuf], model: &ModelArgs) -> Result<Workspace> {
        self.limit_threads();
        Workspace::open(self.git(root), basis, named, |tree, config| model.selection(tree, config, self))
    }

    /// Keeps other runs from writing in the project at `root`, and says what became of an interrupted one.
    pub fn lock(&self, root: &Path) -> Result<Lock> {
        let lock = Lock::take(root)?;
        let (outcome, files) = match &lock.recovered {
            None => return Ok(lock),
            Some(Recovered::TakenBack(files)) => ("Its changes to these files were taken back", files),
            Some(Recovered::Finished(files)) => ("To keep your edits, it was finished by writing", files),
        };
        let names = listed(files.iter().map(|path| paths::display(&self.folder, path)), 10);
        self.note(&format!("an earlier write was interrupted. {outcome}: {names}"));
        Ok(lock)
    }
}
