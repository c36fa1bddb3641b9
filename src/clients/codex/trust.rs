//! Where a project begins on one user's machine, and whether that user trusts it.
//!
//! A project begins at the nearest folder with a root marker, which is `.git` unless a config names others. Trust is a
//! `[projects."PATH"]` table in a config. The `.codex/config.toml` of a folder counts only if the folder, the project's
//! root or the repository is trusted. If the start folder or the repository is untrusted, no file of the project loads.

use std::path::{Path, PathBuf};

use super::config::{Config, Configs, TrustLevel};
use crate::model::Finder;
use crate::paths;
use crate::tree::{Kind, Repository, Resolved};

const DOT_GIT: &str = ".git";

/// Which of the instruction files above the start folder a session may read.
pub(super) enum Access {
    /// Those in this folder and below. `marker` is the entry that makes it the root, if any does.
    From { root: PathBuf, marker: Option<PathBuf> },
    /// None, because the table with this key in this config says so.
    Untrusted { config: PathBuf, key: String },
}

pub(super) struct Trust<'a> {
    finder: Finder<'a>,
    configs: &'a Configs,
    start: &'a Path,
    /// The main checkout of the repository that holds the start folder.
    repository: Option<PathBuf>,
}

impl<'a> Trust<'a> {
    pub fn new(finder: Finder<'a>, configs: &'a Configs, start: &'a Path) -> Self {
        Self { finder, configs, start, repository: main_checkout(finder, start) }
    }

    pub fn access(&self) -> Access {
        // Here even a table with no level keeps the repository's table from counting.
        let folders = [Some(self.start), self.repository.as_deref()];
        let listed = folders.into_iter().flatten().find(|folder| self.tables(folder).next().is_some());
        if let Some((config, key, TrustLevel::Untrusted)) = listed.and_then(|folder| self.level(folder)) {
            return Access::Untrusted { config: config.path.clone(), key: key.to_owned() };
        }
        let marker = self.markers().next();
        Access::From {
            root: marker.as_ref().map_or(self.start, |(folder, _)| folder).to_owned(),
            marker: marker.map(|(_, marker)| marker),
        }
    }

    /// The folders whose `.codex/config.toml` counts.
    pub fn trusted_folders(&self) -> Vec<PathBuf> {
        let mut markers = self.markers().filter(|(_, marker)| !is_headless(self.finder, marker));
        let root = markers.next().map_or(self.start, |(folder, _)| folder);
        let is_trusted = |folder: &&Path| {
            let mut candidates = [Some(*folder), Some(root), self.repository.as_deref()].into_iter().flatten();
            matches!(candidates.find_map(|candidate| self.level(candidate)), Some((.., TrustLevel::Trusted)))
        };
        let in_project = self.start.ancestors().take_while(|folder| paths::is_within(root, folder));
        in_project.filter(is_trusted).map(Path::to_owned).collect()
    }

    /// Each root marker with its folder, from the start folder up.
    fn markers(&self) -> impl Iterator<Item = (&'a Path, PathBuf)> {
        let configured = self.configs.outside_projects().find_map(|config| config.project_root_markers.as_ref());
        let names = configured.map_or(vec![DOT_GIT], |names| names.iter().map(String::as_str).collect());
        let places = self
            .start
            .ancestors()
            .flat_map(move |folder| names.clone().into_iter().map(move |name| (folder, folder.join(name))));
        places.filter(|(_, marker)| kind(self.finder, marker).is_some())
    }

    /// Each table about a folder, strongest first: its config, its key and its level.
    fn tables(&self, folder: &Path) -> impl Iterator<Item = (&'a Config, &'a str, Option<TrustLevel>)> {
        // Backwards, because of two spellings the one in lower case wins.
        let tables = self.configs.outside_projects().flat_map(|config| {
            config.projects.iter().rev().map(move |(key, table)| (config, key.as_str(), table.trust_level))
        });
        tables.filter(move |(_, key, _)| is_key_of(folder, key))
    }

    fn level(&self, folder: &Path) -> Option<(&'a Config, &'a str, TrustLevel)> {
        self.tables(folder).find_map(|(config, key, level)| Some((config, key, level?)))
    }
}

/// Codex compares text, so a trailing slash makes another path. On Windows it writes its keys in lower case.
fn is_key_of(folder: &Path, key: &str) -> bool {
    if cfg!(windows) { folder.as_os_str().eq_ignore_ascii_case(key) } else { folder.as_os_str() == key }
}

/// A linked worktree has the trust of its main checkout, if git's pointers agree both ways. A submodule has none.
fn main_checkout(finder: Finder, start: &Path) -> Option<PathBuf> {
    let mut dot_gits = start.ancestors().map(|folder| folder.join(DOT_GIT));
    let dot_git = dot_gits.find(|path| kind(finder, path).is_some() && !is_headless(finder, path))?;
    if kind(finder, &dot_git) == Some(Kind::Folder) {
        return Some(paths::parent(&dot_git).to_owned());
    }
    let shared = Repository::marked_by_dot_git(paths::parent(&dot_git))?.linked_to()?;
    let main = paths::parent(&shared);
    // A bare repository has no checkout, unless a `.git` file beside it makes its parent one.
    let is_checkout = shared.ends_with(DOT_GIT) || kind(finder, &main.join(DOT_GIT)) == Some(Kind::File);
    is_checkout.then(|| main.to_owned())
}

/// A `.git` folder with no `HEAD` ends the search for instruction files, but not for configs or for the repository.
fn is_headless(finder: Finder, marker: &Path) -> bool {
    marker.ends_with(DOT_GIT)
        && kind(finder, marker) == Some(Kind::Folder)
        && kind(finder, &marker.join("HEAD")).is_none()
}

fn kind(finder: Finder, path: &Path) -> Option<Kind> {
    if let Ok(Resolved::Found(_, kind)) = finder.resolve(path) { Some(kind) } else { None }
}
