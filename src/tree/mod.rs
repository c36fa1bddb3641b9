//! File access: the work tree, the git index, a commit, or planned edits on top of one of them.
//!
//! Every path is absolute and normalised. No method follows a link in the last part of a path; `resolve` does.

mod answers;
mod any_disk;
mod attributes;
mod blob;
mod checkout;
mod clue;
mod conversion;
mod deleted;
mod disk;
mod entries;
mod file;
mod git;
mod git_config;
mod glob;
mod history;
mod ignores;
mod index;
mod index_file;
mod lfs;
mod listing;
mod node;
mod objects;
mod overlay;
mod program;
mod records;
mod remembered;
mod repository;
mod resolve;
mod revisions;
mod sieve;
mod snapshot;
mod spelling;
#[cfg(test)]
mod tests;
mod walk;
mod work_tree;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

pub use any_disk::{AnyDisk, Respelling};
pub use clue::Clue;
pub use disk::Disk;
pub use file::{read_file, real_path};
pub use git::Git;
pub use git::hooks::Hooks;
pub use git::scratch_index::ScratchIndex;
pub use git_config::UserFiles;
pub use glob::{Glob, Letters, Segment};
pub use history::{Difference, Revision};
pub use index::Index;
pub use listing::Listing;
pub use node::Node;
pub use overlay::Overlay;
pub use remembered::{Drift, Remembered};
pub use repository::Repository;
pub use resolve::{Resolved, resolve};
pub use revisions::Revisions;
pub use sieve::{PathPattern, Sieve};
pub use snapshot::Snapshot;
pub use walk::Entering;
pub use work_tree::Among;

use crate::error::{Error, Result};
use crate::text::Bytes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A FIFO, socket or device. Opening one can block for ever, so none is opened.
    Special,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Contents {
    Bytes(Vec<u8>),
    /// Over the limit that the caller gave, and so not read.
    TooLarge(Bytes),
}

/// The most instruction text that is held at once: some thousand times what the largest projects have.
pub const MAX_TOTAL: Bytes = Bytes(256 << 20);

/// What is left of [`MAX_TOTAL`] while one batch is read.
#[derive(Default)]
struct Allowance(AtomicU64);

impl Allowance {
    fn take(&self, size: Bytes) -> io::Result<()> {
        let used = Bytes(self.0.fetch_add(size.0, Ordering::Relaxed)) + size;
        if used > MAX_TOTAL { Err(io::ErrorKind::OutOfMemory.into()) } else { Ok(()) }
    }
}

pub trait Tree: Sync {
    /// The project's root, a real path.
    fn root(&self) -> &Path;

    fn kind(&self, path: &Path) -> io::Result<Option<Kind>>;

    fn link_target(&self, path: &Path) -> io::Result<PathBuf>;

    /// The other folders whose files a checkout puts into this one, where the disk takes their names for the same.
    fn merged_folders(&self, _path: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What a folder holds, sorted by name.
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>>;

    /// Reads regular files. They come in a batch so that a disk can use every core, and git one process.
    ///
    /// Past [`MAX_TOTAL`] in one batch, files fail with `OutOfMemory`.
    fn read(&self, files: &[&Path], limit: Bytes) -> Vec<io::Result<Contents>>;

    /// Whether the content of this file may have been asked for so far. A tree that keeps no record says yes.
    fn may_have_read(&self, _file: &Path) -> bool {
        true
    }

    /// Everything under the root, if this tree was made with a walk.
    fn listing(&self) -> Option<&Listing>;

    /// Whether a checkout may rightly lack this path: git ignores it and does not track it, it is in a submodule,
    /// or a sparse checkout leaves it out.
    fn is_personal(&self, path: &Path) -> bool;

    /// Whether only this clone's `info/exclude` makes the path personal. Other clones expect it.
    fn is_excluded_only_here(&self, _path: &Path) -> bool {
        false
    }

    fn is_tracked(&self, path: &Path) -> bool;

    /// Whether the project has files that this tree leaves out.
    fn is_sparse(&self) -> bool {
        false
    }

    /// One regular file, whole, or `None` if there is no such file. More than `limit` is an error.
    fn read_whole(&self, file: &Path, limit: Bytes) -> Result<Option<Vec<u8>>> {
        match self.kind(file).map_err(|cause| Error::file(file, cause))? {
            None => Ok(None),
            Some(Kind::File) => match self.read(&[file], limit).pop().transpose() {
                Ok(Some(Contents::Bytes(bytes))) => Ok(Some(bytes)),
                Ok(_) => Err(Error::file(file, format!("larger than the limit of {limit} bytes"))),
                Err(cause) => Err(Error::file(file, cause)),
            },
            Some(_) => Err(Error::file(file, "not a regular file")),
        }
    }
}

impl dyn Tree + '_ {
    /// One of our own files in the root, with its real path. It may be a link, but not to outside the project.
    pub fn read_in_root(&self, name: &str, limit: Bytes) -> Result<Option<(PathBuf, Vec<u8>)>> {
        let named = self.root().join(name);
        match resolve(self, true, self.root(), Path::new(name)).map_err(|cause| Error::file(&named, cause))? {
            // An error quotes the file, and a pull request can link it to one that holds secrets.
            Resolved::Found(real, _)
                if real != named && (real.extension() != named.extension() || self.is_personal(&real)) =>
            {
                Err(Error::file(&named, "a link to a file that git ignores or that is not TOML, which is not read"))
            }
            Resolved::Found(real, _) => Ok(self.read_whole(&real, limit)?.map(|bytes| (real, bytes))),
            Resolved::Missing(missing) if missing == named => Ok(None),
            Resolved::Missing(_) | Resolved::Loop => Err(Error::file(&named, "a link to nothing")),
            Resolved::Outside(_) => Err(Error::file(&named, "a link to outside the project, which is not read")),
        }
    }
}
