//! What every command that writes does before it reads.

use std::path::Path;

use super::Environment;
use crate::edit::{Lock, Recovered};
use crate::error::Result;
use crate::paths;
use crate::text::listed;

impl Environment {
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
