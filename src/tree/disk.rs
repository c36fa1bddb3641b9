//! The work tree, and the rest of the file system.

use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::entries::entries;
use super::file::{kind_of, read_regular_file};
use super::ignores::{IGNORE_FILE, Ignores, MAX_IGNORE_FILE, Rules};
use super::listing::{Listing, Lookup};
use super::records::Records;
use super::walk;
use super::{Allowance, Contents, Entering, Git, Kind, Repository, Tree, read_file};
use crate::error::Error;
use crate::paths;
use crate::text::Bytes;
use crate::threads;

pub struct Disk {
    git: Git,
    /// Spares a call to git in the many repositories that have none.
    may_have_gaps: bool,
    listing: Option<Listing>,
    ignores: Ignores,
    /// Without this clone's `info/exclude`.
    shared_ignores: Ignores,
    /// Asked of git only once something ignored turns up.
    tracked: OnceLock<Records>,
}

impl Disk {
    /// Looks at each path when asked, so its cost does not grow with the repository.
    pub fn new(git: Git) -> Self {
        let may_have_gaps = git.repository().is_some_and(Repository::may_have_gaps);
        let (ignores, shared_ignores) = Default::default();
        Self { git, may_have_gaps, listing: None, ignores, shared_ignores, tracked: OnceLock::new() }
    }

    /// Lists the whole project first. Also gives the folders that could not be listed.
    pub fn walked(git: Git, entering: Entering) -> (Self, Vec<Error>) {
        let disk = Self::new(git);
        let (listing, problems) = walk::walk(&disk, disk.is_in_repository(), &disk.outer_rules(true), entering);
        (Self { listing: Some(listing), ..disk }, problems)
    }

    fn is_in_repository(&self) -> bool {
        self.git.repository().is_some()
    }

    fn outer_rules(&self, with_info_exclude: bool) -> Rules {
        Rules::above(&self.git, with_info_exclude, |folder| read_file(&folder.join(IGNORE_FILE), MAX_IGNORE_FILE).ok())
    }

    /// Without a repository, or without git, nothing counts as tracked.
    fn tracked(&self) -> &Records {
        let ask = || self.is_in_repository().then(|| Records::of_index(&self.git).ok()).flatten();
        self.tracked.get_or_init(|| ask().unwrap_or_default())
    }

    fn is_in_gap(&self, path: &Path) -> bool {
        let root = self.root();
        self.may_have_gaps && (self.tracked().is_in_submodule(root, path) || self.tracked().is_left_out(root, path))
    }

    fn find(&self, path: &Path) -> Lookup<'_> {
        self.listing.as_ref().map_or(Lookup::Unknown, |listing| listing.find(path))
    }
}

impl Tree for Disk {
    fn root(&self) -> &Path {
        self.git.root()
    }

    fn kind(&self, path: &Path) -> io::Result<Option<Kind>> {
        match self.find(path) {
            Lookup::Found(node) => Ok(Some(node.kind)),
            Lookup::Absent => Ok(None),
            Lookup::Unknown => match fs::symlink_metadata(path) {
                Ok(metadata) => Ok(Some(kind_of(metadata.file_type()))),
                Err(cause) if means_absent(&cause) => Ok(None),
                Err(cause) => Err(cause),
            },
        }
    }

    fn link_target(&self, path: &Path) -> io::Result<PathBuf> {
        fs::read_link(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        match self.find(folder) {
            Lookup::Found(node) if node.is_entered() => Ok(node.entries()),
            _ => Ok(entries(folder)?.into_iter().map(|node| (node.name, node.kind)).collect()),
        }
    }

    fn read(&self, files: &[&Path], limit: Bytes) -> Vec<io::Result<Contents>> {
        let allowance = Allowance::default();
        let read = |file: &&Path| read_regular_file(file, limit, &allowance);
        threads::map(files, files.len(), read)
    }

    fn listing(&self) -> Option<&Listing> {
        self.listing.as_ref()
    }

    fn is_sparse(&self) -> bool {
        self.may_have_gaps && self.tracked().leaves_any_out()
    }

    fn is_tracked(&self, path: &Path) -> bool {
        self.tracked().tracks(self.root(), path)
    }

    fn is_excluded_only_here(&self, path: &Path) -> bool {
        self.ignores.cover(self, path, || self.outer_rules(true))
            && !self.shared_ignores.cover(self, path, || self.outer_rules(false))
            && !self.is_in_gap(path)
    }

    fn is_personal(&self, path: &Path) -> bool {
        let walked = self.listing.as_ref().and_then(|listing| listing.node(paths::parent(path))?.inside.as_ref());
        let is_ignored = match (walked, self.find(path)) {
            (Some(_), Lookup::Found(node)) if node.kind == Kind::Folder => {
                node.inside.as_ref().is_none_or(|it| it.is_ignored)
            }
            (Some(folder), _) => folder.is_ignored || folder.rules.cover(path, false),
            (None, _) => self.ignores.cover(self, path, || self.outer_rules(true)),
        };
        (is_ignored && !self.is_tracked(path)) || self.is_in_gap(path)
    }
}

/// Text can name a path that no file system could hold, such as one with a NUL in it.
fn means_absent(cause: &io::Error) -> bool {
    matches!(
        cause.kind(),
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename | ErrorKind::InvalidInput
    )
}
