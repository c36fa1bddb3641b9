//! A tree in which a name is found as it is on macOS or Windows, whatever disk the tree is really on.
//!
//! Those systems find `Claude.md` when a client asks for `CLAUDE.md`. Here such a name appears as a link to the stored
//! name, so all code that follows links follows it too, and the file keeps its own path. Only the listing is searched.
//! A folder that the walk left out holds one machine's own files, so it answers as that machine's disk does.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Contents, Kind, Listing, Node, Tree};
use crate::text::Bytes;

/// A path that was asked for, and the one that some disks give in its place. They differ in their last name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Respelling {
    pub sought: PathBuf,
    pub stored: PathBuf,
}

impl Respelling {
    /// Windows ignores letter case only. macOS also ignores whether a letter and its accent are one character or two.
    pub fn holds_on_windows(&self) -> bool {
        let in_lower_case =
            |path: &Path| -> String { path.to_string_lossy().chars().flat_map(char::to_lowercase).collect() };
        in_lower_case(&self.sought) == in_lower_case(&self.stored)
    }
}

pub struct AnyDisk<'a> {
    base: &'a dyn Tree,
    used: Mutex<BTreeSet<Respelling>>,
}

impl<'a> AnyDisk<'a> {
    pub fn new(base: &'a dyn Tree) -> Self {
        Self { base, used: Mutex::default() }
    }

    /// Every name so far that Linux would have missed. With none, all disks give the same answer.
    pub fn respellings(&self) -> Vec<Respelling> {
        self.used().iter().cloned().collect()
    }

    /// `path` with each of its names as the tree stores it.
    pub fn stored_path(&self, path: &Path) -> PathBuf {
        let Ok(inside) = path.strip_prefix(self.root()) else { return path.to_owned() };
        inside.iter().fold(self.root().to_owned(), |folder, name| {
            let sought = folder.join(name);
            self.stand_in(&sought).map_or(sought, |node| folder.join(&node.name))
        })
    }

    fn used(&self) -> MutexGuard<'_, BTreeSet<Respelling>> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn folder_of(&self, path: &Path) -> Option<&'a Node> {
        self.base.listing()?.node(path.parent()?)
    }

    /// The entry that answers for `path`, if no entry has that exact name.
    fn stand_in(&self, path: &Path) -> Option<&'a Node> {
        let (folder, name) = (self.folder_of(path)?, path.file_name()?);
        if folder.child(name).is_some() { None } else { folder.children_spelled_like(name).into_iter().next() }
    }

    fn note_use(&self, sought: &Path, node: &Node) -> PathBuf {
        let stored = sought.with_file_name(&node.name);
        self.used().insert(Respelling { sought: sought.to_owned(), stored: stored.clone() });
        stored
    }

    /// Git knows a file only by its stored path.
    fn ask_git(&self, path: &Path, question: impl Fn(&Path) -> bool) -> bool {
        let is_listed = || self.base.listing().is_some_and(|listing| listing.node(path).is_some());
        let is_all_exact = self.used().is_empty();
        if is_all_exact || is_listed() { question(path) } else { question(&self.stored_path(path)) }
    }
}

impl Tree for AnyDisk<'_> {
    fn root(&self) -> &Path {
        self.base.root()
    }

    fn kind(&self, path: &Path) -> io::Result<Option<Kind>> {
        let kind = self.base.kind(path)?;
        if kind.is_none()
            && let Some(node) = self.stand_in(path)
        {
            self.note_use(path, node);
            return Ok(Some(Kind::Link));
        }
        Ok(kind)
    }

    fn link_target(&self, path: &Path) -> io::Result<PathBuf> {
        self.stand_in(path).map_or_else(|| self.base.link_target(path), |node| Ok(node.name.clone().into()))
    }

    fn merged_folders(&self, path: &Path) -> Vec<PathBuf> {
        let Some((folder, name)) = self.folder_of(path).zip(path.file_name()) else { return Vec::new() };
        let found = folder.child(name).or_else(|| self.stand_in(path)).map(|node| &node.name);
        let alike = folder.children_spelled_like(name).into_iter();
        let others = alike.filter(|node| node.kind == Kind::Folder && Some(&node.name) != found);
        others.map(|node| self.note_use(path, node)).collect()
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        self.base.list(folder)
    }

    fn read(&self, files: &[&Path], limit: Bytes) -> Vec<io::Result<Contents>> {
        self.base.read(files, limit)
    }

    fn listing(&self) -> Option<&Listing> {
        self.base.listing()
    }

    fn is_sparse(&self) -> bool {
        self.base.is_sparse()
    }

    fn is_tracked(&self, path: &Path) -> bool {
        self.ask_git(path, |path| self.base.is_tracked(path))
    }

    fn is_excluded_only_here(&self, path: &Path) -> bool {
        self.ask_git(path, |path| self.base.is_excluded_only_here(path))
    }

    fn is_personal(&self, path: &Path) -> bool {
        self.ask_git(path, |path| self.base.is_personal(path))
    }
}
