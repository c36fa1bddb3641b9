//! What a client found in each folder.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::paths;

/// A session looks up each folder on the way to every file. Paths compare slowly, so this finds them by their bytes.
pub struct ByFolder<T> {
    /// Parents first, which is the order in which paths compare.
    all: Vec<(PathBuf, T)>,
    positions: foldhash::HashMap<OsString, usize>,
}

impl<T> Default for ByFolder<T> {
    fn default() -> Self {
        Self { all: Vec::new(), positions: Default::default() }
    }
}

impl<T> ByFolder<T> {
    /// Folders must come in the order of [`super::Request::folders_holding`].
    pub fn push(&mut self, folder: PathBuf, value: T) {
        debug_assert!(self.all.last().is_none_or(|(last, _)| *last < folder));
        self.positions.insert(folder.clone().into(), self.all.len());
        self.all.push((folder, value));
    }

    pub fn get(&self, folder: &Path) -> Option<&T> {
        self.get_with_path(folder).map(|(_, value)| value)
    }

    pub fn get_with_path(&self, folder: &Path) -> Option<(&Path, &T)> {
        let (folder, value) = &self.all[*self.positions.get(folder.as_os_str())?];
        Some((folder, value))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.all.iter().map(|(_, value)| value)
    }

    /// The folders that come after `start`. Those below it are first.
    pub fn after(&self, start: &Path) -> impl Iterator<Item = &Path> + use<'_, T> {
        let first = self.all.partition_point(|(folder, _)| folder.as_path() <= start);
        self.all[first..].iter().map(|(folder, _)| folder.as_path())
    }

    pub fn below<'s>(&'s self, start: &'s Path) -> impl Iterator<Item = &'s Path> {
        self.after(start).take_while(move |folder| paths::is_within(start, folder))
    }
}
