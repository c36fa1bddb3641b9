//! What can be learned of a repository from its files, without running git.

use std::path::{Path, PathBuf};

use super::records::os_string;
use super::{Contents, read_file};
use crate::paths;
use crate::text::Bytes;

#[derive(Clone, Debug)]
pub struct Repository {
    /// The folder that holds `.git`.
    pub top: PathBuf,
}

impl Repository {
    pub fn containing(path: &Path) -> Option<Self> {
        path.ancestors().find(|folder| folder.join(".git").exists()).map(|top| Self { top: top.to_owned() })
    }

    /// The top of the repository that holds `root`, or else `root` itself.
    pub fn top_of(root: &Path) -> PathBuf {
        Self::containing(root).map_or_else(|| root.to_owned(), |repository| repository.top)
    }

    /// This worktree's own git folder.
    fn own_folder(&self) -> PathBuf {
        follow_pointer(&self.top, ".git", b"gitdir:").unwrap_or_else(|| self.top.join(".git"))
    }

    /// The git folder that a repository's worktrees share.
    pub(super) fn common_folder(&self) -> PathBuf {
        let own = self.own_folder();
        follow_pointer(&own, "commondir", b"").unwrap_or(own)
    }

    /// Whether git may know of paths that the work tree lacks: in submodules, or outside a sparse checkout.
    pub(super) fn may_have_gaps(&self) -> bool {
        self.top.join(".gitmodules").exists() || self.own_folder().join("info/sparse-checkout").exists()
    }

    /// The commits that are being merged into `HEAD`.
    pub fn merge_heads(&self) -> Vec<String> {
        let Ok(Contents::Bytes(ids)) = read_file(&self.own_folder().join("MERGE_HEAD"), MAX_POINTER) else {
            return Vec::new();
        };
        String::from_utf8_lossy(&ids).split_whitespace().map(str::to_owned).collect()
    }

    /// The main worktree, for a linked one; otherwise the top itself.
    pub fn main_worktree(&self) -> PathBuf {
        let common = self.common_folder();
        if common.ends_with(".git") { paths::parent(&common).to_owned() } else { self.top.clone() }
    }
}

const MAX_POINTER: Bytes = Bytes(64 * 1024);

/// The folder that a one-line file of git's names.
fn follow_pointer(folder: &Path, pointer: &str, prefix: &[u8]) -> Option<PathBuf> {
    let Ok(Contents::Bytes(text)) = read_file(&folder.join(pointer), MAX_POINTER) else { return None };
    Some(paths::join(folder, os_string(text.strip_prefix(prefix)?.trim_ascii())))
}
