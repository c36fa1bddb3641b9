//! A temporary index that holds the tracked files as they are on disk: what `git commit --all` would commit.
//!
//! Git builds it, so deletions, links and filters come out as they would in that commit. The index and its new objects
//! are written to a temporary folder, and the repository's own stay as they are.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::Git;
use crate::error::{Error, Result};
use crate::tree::spelling::os_string;

pub struct ScratchIndex {
    git: Git,
    _folder: TempDir,
}

impl ScratchIndex {
    /// `None` if no tracked file has an unstaged change, so that the real index will do.
    pub fn with_unstaged_changes(git: &Git) -> Result<Option<Self>> {
        if git.run(&["diff-files", "--name-only", "--ignore-submodules", "-z"])?.is_empty() {
            return Ok(None);
        }
        let folder = copy_index(&git_path(git, "index")?, &git_path(git, "objects")?).map_err(|cause| {
            Error::with_help(
                format!("cannot copy git's index to a temporary folder: {cause}"),
                "set TMPDIR to a folder that you can write to, or stage your changes",
            )
        })?;
        let mut git = Git { shared: Default::default(), ..git.clone() };
        git.variables.push(("GIT_INDEX_FILE", folder.path().join("index")));
        git.variables.push(("GIT_OBJECT_DIRECTORY", folder.path().join("objects")));
        // Otherwise git could write a shared index to the repository, refuse mixed line endings, or run a hook.
        let settings = ["-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", "core.hooksPath=/dev/null"];
        git.run(&[&settings[..], &["add", "--update"]].concat())?;
        Ok(Some(Self { git, _folder: folder }))
    }

    /// Runs git on this index.
    pub fn git(&self) -> &Git {
        &self.git
    }
}

/// Where the repository keeps one of git's own files.
fn git_path(git: &Git, name: &str) -> Result<PathBuf> {
    let line = git.run(&["rev-parse", "--git-path", name])?;
    Ok(git.root().join(os_string(line.trim_ascii_end())))
}

/// A folder with a copy of `index`, and an empty object store that also reads from `objects`.
fn copy_index(index: &Path, objects: &Path) -> io::Result<TempDir> {
    let folder = tempfile::tempdir()?;
    let (mut original, mut copy) = (File::open(index)?, File::create(folder.path().join("index"))?);
    io::copy(&mut original, &mut copy)?;
    // Git needs this time to notice a file that was edited in the same instant as it was staged.
    copy.set_modified(original.metadata()?.modified()?)?;
    fs::create_dir_all(folder.path().join("objects/info"))?;
    fs::write(folder.path().join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
    Ok(folder)
}
