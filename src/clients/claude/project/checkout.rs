//! The git checkout in which a session starts, and what Claude Code does differently in a linked worktree.
//!
//! The worktrees of one repository share their local settings, their memory and the user's approvals. A worktree that
//! lies inside the main checkout has its own copy of the project's files, so the client skips the main checkout's.

use std::mem::take;
use std::path::{Path, PathBuf};

use super::Folder;
use crate::paths;
use crate::tree::Repository;

pub(super) struct Checkout {
    top: PathBuf,
    /// For a linked worktree, the main checkout, or the repository itself if that is bare. Otherwise the top.
    pub main: PathBuf,
}

impl Checkout {
    pub fn holding(start: &Path) -> Option<Self> {
        let repository = Repository::marked_by_dot_git(start)?;
        let main = match repository.linked_to() {
            Some(git_folder) if git_folder.ends_with(".git") => paths::parent(&git_folder).to_owned(),
            Some(bare) => bare,
            None => repository.top.clone(),
        };
        Some(Self { top: repository.top, main })
    }

    /// Takes the files that the client skips out of `folders`, and returns them. A CLAUDE.local.md stays.
    pub fn take_skipped(&self, folders: &mut [Folder]) -> Vec<Folder> {
        let is_between =
            |path: &Path| paths::is_within(&self.main, path) && paths::is_within(path, &self.top) && path != self.top;
        let between = folders.iter_mut().filter(|folder| is_between(&folder.path));
        let take_files = |folder: &mut Folder| Folder {
            path: folder.path.clone(),
            claude: take(&mut folder.claude),
            local: None,
            rules: take(&mut folder.rules),
            agents: take(&mut folder.agents),
        };
        between.map(take_files).collect()
    }
}

/// The folder whose `settings.local.json` a session obeys besides that of its start folder.
pub fn local_settings_owner(start: &Path, home: &Path) -> Option<PathBuf> {
    let main = Checkout::holding(start)?.main;
    let is_bare = !main.join(".git").exists();
    (!is_bare && main != home).then_some(main)
}
