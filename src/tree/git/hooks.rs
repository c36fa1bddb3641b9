//! Where git looks for a repository's hooks.

use std::path::{Path, PathBuf};

use super::{Git, os_string};
use crate::error::Result;
use crate::paths;
use crate::tree::real_path;

pub struct Hooks {
    /// The folder in which git looks. It may not exist.
    pub folder: PathBuf,
    /// The top of the work tree, where git runs a hook.
    pub top: PathBuf,
    /// The git folder that the repository's worktrees share.
    git_folder: PathBuf,
}

impl Hooks {
    /// `git` must be in a repository.
    pub fn ask(git: &Git) -> Result<Self> {
        let real = |option: &[&str]| -> Result<PathBuf> {
            let said = git.run(&[&["rev-parse"], option].concat())?;
            let path = paths::join(git.root(), os_string(said.strip_suffix(b"\n").unwrap_or(&said)));
            let real =
                path.ancestors().find_map(|up| Some(paths::join(&real_path(up).ok()?, path.strip_prefix(up).ok()?)));
            Ok(real.unwrap_or(path))
        };
        Ok(Self {
            folder: real(&["--git-path", "hooks"])?,
            top: git.top().to_owned(),
            git_folder: real(&["--git-common-dir"])?,
        })
    }

    /// Whether `core.hooksPath`, or a link, leads git away from its usual folder.
    pub fn is_redirected(&self) -> bool {
        self.folder != self.git_folder.join("hooks")
    }

    /// Whether a real path belongs to this repository. Other repositories may share any other.
    pub fn owns(&self, path: &Path) -> bool {
        path.starts_with(&self.top) || path.starts_with(&self.git_folder)
    }

    /// Whether a real path is in the work tree, so that a commit can bring it to the team.
    pub fn can_commit(&self, path: &Path) -> bool {
        path.starts_with(&self.top) && !path.starts_with(&self.git_folder)
    }
}
