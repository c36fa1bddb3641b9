//! The globs with which the config names files and folders.

use std::collections::HashSet;

use globset::GlobSet;

/// Globs against paths from the root, with `/`. A `*` stays within one name.
#[derive(Clone, Debug, Default)]
pub struct Globs {
    pub written: Vec<String>,
    pub(super) set: GlobSet,
}

impl Globs {
    pub fn names(&self, path: &str) -> bool {
        self.set.is_match(path)
    }

    /// The first glob that names none of these paths, as it is written.
    pub fn first_unused(&self, paths: impl Iterator<Item = String>) -> Option<&str> {
        let used: HashSet<usize> = paths.flat_map(|path| self.set.matches(path)).collect();
        self.written.iter().enumerate().find(|(index, _)| !used.contains(index)).map(|(_, glob)| glob.as_str())
    }

    /// Whether a glob names the path, or a folder that holds it.
    pub fn cover(&self, path: &str) -> bool {
        !self.set.is_empty() && (self.names(path) || path.match_indices('/').any(|(end, _)| self.names(&path[..end])))
    }

    /// The globs that cover the path, as they are written.
    pub fn covering(&self, path: &str) -> impl Iterator<Item = &str> {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders.chain([path]).flat_map(|name| self.set.matches(name)).map(|index| self.written[index].as_str())
    }
}
