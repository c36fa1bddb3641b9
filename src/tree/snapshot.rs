//! The files of the git index or of a commit, as a fresh checkout would hold them.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use super::ignores::{IGNORE_FILE, Ignores, MAX_IGNORE_FILE, Rules};
use super::listing::{Listing, Lookup};
use super::records::Records;
use super::spelling::os_string;
use super::{Contents, Git, Kind, Node, Tree, checkout};
use crate::error::{Error, Result};
use crate::text::Bytes;

const MAX_LINK_TARGET: Bytes = Bytes(4096);

pub struct Snapshot {
    git: Git,
    records: Records,
    listing: Listing,
    ignores: Ignores,
    /// All read at the first need, since one git process a link would be slow.
    link_targets: OnceLock<HashMap<PathBuf, PathBuf>>,
    read_files: Mutex<HashSet<PathBuf>>,
}

impl Snapshot {
    /// What a commit made now would hold, and the paths in which that differs from `HEAD`, if there is one.
    pub fn of_index(git: &Git) -> Result<(Self, Option<Vec<PathBuf>>)> {
        // Each has git read the whole index, which is most of the cost in a large repository.
        let (records, changed) = std::thread::scope(|scope| {
            scope.spawn(|| git.config());
            let changed = scope.spawn(|| git.staged_changes("HEAD").ok());
            (Records::of_index(git), changed.join().ok().flatten())
        });
        let mut records = records?;
        if let Some(path) = records.first_unmerged() {
            return Err(Error::with_help(
                format!("{}: has a merge conflict, so there is no staged version to check", path.display()),
                "resolve the conflict and `git add` the file",
            ));
        }
        records.drop_intended(git, changed.as_deref())?;
        Ok((Self::new(git, records)?, changed))
    }

    pub fn of_commit(git: &Git, commit: &str) -> Result<Self> {
        Self::new(git, Records::of_commit(git, commit)?)
    }

    fn new(git: &Git, records: Records) -> Result<Self> {
        let listing = records.listing(git.root())?;
        Ok(Self {
            git: git.clone(),
            records,
            listing,
            ignores: Ignores::default(),
            link_targets: OnceLock::new(),
            read_files: Mutex::default(),
        })
    }

    /// The ignore rules from above the root. A fresh checkout has no `info/exclude`.
    fn outer_rules(&self) -> Rules {
        Rules::above(&self.git, false, |folder| {
            let file = folder.join(IGNORE_FILE);
            self.records.file_object(self.root(), &file)?;
            self.read(&[&file], MAX_IGNORE_FILE).pop()?.ok()
        })
    }

    fn read_links(&self) -> HashMap<PathBuf, PathBuf> {
        let is_link = |node: &&Node| node.kind == Kind::Link;
        let folders = self.listing.folders(|folder| folder.children().iter().any(|node| is_link(&node)));
        let links = folders
            .iter()
            .flat_map(|(path, folder)| folder.children().iter().filter(is_link).map(|node| path.join(&node.name)));
        let links: Vec<PathBuf> = links.collect();
        let targets = self.read(&links.iter().map(PathBuf::as_path).collect::<Vec<_>>(), MAX_LINK_TARGET);
        let readable = links.into_iter().zip(targets).filter_map(|(link, target)| match target {
            Ok(Contents::Bytes(target)) => Some((link, os_string(&target).into())),
            _ => None,
        });
        readable.collect()
    }
}

impl Tree for Snapshot {
    fn root(&self) -> &Path {
        self.git.root()
    }

    fn kind(&self, path: &Path) -> io::Result<Option<Kind>> {
        Ok(match self.listing.find(path) {
            Lookup::Found(node) => Some(node.kind),
            Lookup::Absent | Lookup::Unknown => None,
        })
    }

    fn link_target(&self, path: &Path) -> io::Result<PathBuf> {
        let target = self.link_targets.get_or_init(|| self.read_links()).get(path);
        target.cloned().ok_or_else(|| io::Error::other("git cannot give this link's target"))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        match self.listing.find(folder) {
            Lookup::Found(node) => Ok(node.entries()),
            Lookup::Absent | Lookup::Unknown => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn read(&self, files: &[&Path], limit: Bytes) -> Vec<io::Result<Contents>> {
        if files.is_empty() {
            return Vec::new();
        }
        if let Ok(mut read_files) = self.read_files.lock() {
            read_files.extend(files.iter().map(|&file| file.to_owned()));
        }
        checkout::read(&self.git, &self.records, files, limit)
    }

    fn may_have_read(&self, file: &Path) -> bool {
        self.read_files.lock().map_or(true, |read_files| read_files.contains(file))
    }

    fn listing(&self) -> Option<&Listing> {
        Some(&self.listing)
    }

    fn is_tracked(&self, path: &Path) -> bool {
        self.records.tracks(self.root(), path)
    }

    fn is_personal(&self, path: &Path) -> bool {
        match self.listing.find(path) {
            Lookup::Found(node) => node.kind == Kind::Folder && !node.is_entered(),
            _ => {
                self.records.is_in_submodule(self.root(), path) || self.ignores.cover(self, path, || self.outer_rules())
            }
        }
    }
}
