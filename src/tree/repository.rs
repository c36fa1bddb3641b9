//! Where a repository is, and what can be learned of it from its files.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use super::spelling::os_string;
use super::{Contents, program, read_file, real_path};
use crate::paths;
use crate::text::Bytes;

/// The repository that `GIT_DIR` and `GIT_WORK_TREE` name. Like them, it holds for the whole process.
static NAMED: OnceLock<Repository> = OnceLock::new();

#[derive(Clone, Debug)]
pub struct Repository {
    /// The top of the work tree.
    pub top: PathBuf,
    /// The git folder, if the variables name it. Otherwise `.git` in the top leads to it.
    named_folder: Option<PathBuf>,
}

impl Repository {
    /// Takes the values of `GIT_DIR` and `GIT_WORK_TREE` in a process whose working folder is `here`.
    pub fn set_named(here: &Path, git_folder: Option<&Path>, work_tree: Option<&Path>) {
        if (git_folder.is_some() || work_tree.is_some())
            && let Some(repository) = Self::named(here, git_folder, work_tree)
        {
            NAMED.get_or_init(|| repository);
        }
    }

    fn named(here: &Path, git_folder: Option<&Path>, work_tree: Option<&Path>) -> Option<Self> {
        let marked = Self::marked_by_dot_git(here);
        let marked_folder = marked.as_ref().and_then(|marked| real_path(&marked.own_folder()).ok());
        // Git starts a hook in the top, with relative values, and the hook may then change its folder.
        let locate = |value: &Path| {
            real_path(&here.join(value)).ok().or_else(|| real_path(&marked.as_ref()?.top.join(value)).ok())
        };
        let folder = git_folder.map_or_else(|| marked_folder.clone(), locate)?;
        let folder = follow_pointer(paths::parent(&folder), &folder, b"gitdir:").unwrap_or(folder);
        let is_marked = Some(&folder) == marked_folder.as_ref();
        let top = match work_tree {
            Some(top) if !(is_marked && top == Path::new(".")) => locate(top)?,
            // For a hook in a linked worktree git sets GIT_DIR alone, which would make any working folder the top.
            _ if is_marked => marked?.top,
            _ => {
                // Git knows `core.worktree`.
                let mut command = program::git();
                let said = command.env("GIT_DIR", &folder).args(["rev-parse", "--show-toplevel"]).output().ok()?.stdout;
                real_path(Path::new(&os_string(said.strip_suffix(b"\n")?))).ok()?
            }
        };
        Some(Self { top, named_folder: Some(folder) })
    }

    /// Whether `GIT_DIR` and `GIT_WORK_TREE` make this folder the top of a work tree.
    pub fn is_named_top(folder: &Path) -> bool {
        NAMED.get().is_some_and(|named| named.top == folder)
    }

    /// The innermost repository whose work tree holds `path`.
    pub fn containing(path: &Path) -> Option<Self> {
        let marked = Self::marked_by_dot_git(path);
        match NAMED.get().filter(|named| path.starts_with(&named.top)) {
            Some(named) if marked.as_ref().is_none_or(|marked| named.top.starts_with(&marked.top)) => {
                Some(named.clone())
            }
            _ => marked,
        }
    }

    /// The repository that a look for `.git` finds, whatever the variables say.
    pub fn marked_by_dot_git(path: &Path) -> Option<Self> {
        let top = path.ancestors().find(|folder| folder.join(".git").exists())?;
        Some(Self { top: top.to_owned(), named_folder: None })
    }

    /// Makes a git command use this repository, from any folder in it.
    pub(super) fn aim(&self, command: &mut Command) {
        if let Some(folder) = &self.named_folder {
            command.env("GIT_DIR", folder).env("GIT_WORK_TREE", &self.top);
        } else if NAMED.get().is_some() {
            // The variables are about another repository.
            command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        }
    }

    /// The index that git uses after [`Self::aim`].
    pub(super) fn index_file(&self) -> PathBuf {
        let is_inherited = self.named_folder.is_some() || NAMED.get().is_none();
        match std::env::var_os("GIT_INDEX_FILE") {
            // Git moves to the top before it opens the file.
            Some(file) if is_inherited => self.top.join(file),
            _ => self.own_folder().join("index"),
        }
    }

    /// The top of the repository that holds `root`, or else `root` itself.
    pub fn top_of(root: &Path) -> PathBuf {
        Self::containing(root).map_or_else(|| root.to_owned(), |repository| repository.top)
    }

    /// This worktree's own git folder.
    pub(super) fn own_folder(&self) -> PathBuf {
        let named = self.named_folder.clone();
        named.or_else(|| follow_pointer(&self.top, ".git", b"gitdir:")).unwrap_or_else(|| self.top.join(".git"))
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
    pub(super) fn merge_heads(&self) -> Vec<String> {
        let Ok(Contents::Bytes(ids)) = read_file(&self.own_folder().join("MERGE_HEAD"), MAX_POINTER) else {
            return Vec::new();
        };
        String::from_utf8_lossy(&ids).split_whitespace().map(str::to_owned).collect()
    }

    /// The shared git folder, if this is a linked worktree and the repository's record of it leads back here.
    pub fn linked_to(&self) -> Option<PathBuf> {
        let (own, common) = (self.own_folder(), self.common_folder());
        let recorded = real_path(&follow_pointer(&own, "gitdir", b"")?).ok()?;
        (paths::parent(&own) == common.join("worktrees") && recorded == self.top.join(".git")).then_some(common)
    }
}

const MAX_POINTER: Bytes = Bytes(64 * 1024);

/// The folder that a one-line file of git's names.
fn follow_pointer(folder: &Path, pointer: impl AsRef<Path>, prefix: &[u8]) -> Option<PathBuf> {
    let Ok(Contents::Bytes(text)) = read_file(&folder.join(pointer), MAX_POINTER) else { return None };
    Some(paths::join(folder, os_string(text.strip_prefix(prefix)?.trim_ascii())))
}
