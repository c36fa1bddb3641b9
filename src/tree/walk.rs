//! One parallel pass over the work tree.
//!
//! `ignore` supplies the matcher but not the walk: its walker hides what it ignores, and an ignored CLAUDE.md loads.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::entries::entries;
use super::ignores::{IGNORE_FILE, MAX_IGNORE_FILE, Rules};
use super::listing::Listing;
use super::node::{self, Inside, Node};
use super::{Kind, Tree, read_file};
use crate::error::Error;
use crate::paths;

pub(super) const MAX_FOLDER_DEPTH: usize = 256;

pub(super) fn too_deep() -> String {
    format!("folders are nested more than {MAX_FOLDER_DEPTH} deep")
}

/// Which ignored folders a walk enters, besides those that hold a tracked file.
#[derive(Clone, Copy)]
pub enum Entering<'a> {
    All,
    /// Those on the way to these paths, and all under one that is itself ignored.
    Toward(&'a [PathBuf]),
}

impl Entering<'_> {
    fn includes(self, folder: &Path) -> bool {
        !matches!(self, Self::Toward(named) if !named.iter().any(|path| paths::is_within(folder, path)))
    }

    fn inside(self, ignored_folder: &Path) -> Self {
        if matches!(self, Self::Toward(named) if named.iter().any(|path| path == ignored_folder)) {
            Self::All
        } else {
            self
        }
    }
}

/// The names under the disk's root, and the folders that could not be listed.
pub(super) fn walk(
    disk: &dyn Tree,
    is_in_repository: bool,
    outer: &Rules,
    entering: Entering,
) -> (Listing, Vec<Error>) {
    let walk = Walk { disk, is_in_repository, problems: Mutex::default() };
    let root = disk.root();
    let inside = walk.enter(root, outer, false, entering, 0).or_else(|| Some(Arc::default()));
    let mut problems = walk.problems.into_inner().unwrap_or_else(PoisonError::into_inner);
    problems.sort_by_cached_key(Error::to_string);
    (Listing::new(root.to_owned(), Node { inside, ..Node::new(Default::default(), Kind::Folder) }), problems)
}

struct Walk<'a> {
    disk: &'a dyn Tree,
    is_in_repository: bool,
    problems: Mutex<Vec<Error>>,
}

impl Walk<'_> {
    /// `is_ignored` says that the folder itself is, and so everything in it that git does not track.
    fn enter(
        &self,
        folder: &Path,
        outer: &Rules,
        mut is_ignored: bool,
        entering: Entering,
        depth: usize,
    ) -> Option<Arc<Inside>> {
        let mut nodes = self.list(folder, depth)?;
        if let Ok(index) = node::position(&nodes, b".git") {
            nodes.remove(index);
            // Another repository, such as a submodule or an agent's worktree, has a check of its own.
            is_ignored |= depth > 0 && self.is_in_repository;
            if is_ignored && !entering.includes(folder) && !self.disk.is_tracked(folder) {
                return None;
            }
        }
        let has_rules = node::position(&nodes, IGNORE_FILE.as_bytes()).is_ok_and(|at| nodes[at].kind == Kind::File);
        let file = has_rules.then(|| read_file(&folder.join(IGNORE_FILE), MAX_IGNORE_FILE).ok());
        let rules = outer.with(folder, file.flatten());

        let entering = if is_ignored { entering.inside(folder) } else { entering };
        let enter = |node: &mut Node| {
            let path = paths::child(folder, &node.name);
            let is_covered = is_ignored || rules.cover(&path, true);
            if !is_covered || entering.includes(&path) || self.disk.is_tracked(&path) {
                node.inside = self.enter(&path, &rules, is_covered, entering, depth + 1);
            }
        };
        let subfolders: Vec<&mut Node> = nodes.iter_mut().filter(|node| node.kind == Kind::Folder).collect();
        // A tiny project is walked sooner than threads start.
        if subfolders.len() > 1 {
            subfolders.into_par_iter().for_each(enter);
        } else {
            subfolders.into_iter().for_each(enter);
        }
        Some(Arc::new(Inside { children: nodes, rules, is_ignored, ..Inside::default() }))
    }

    fn list(&self, folder: &Path, depth: usize) -> Option<Vec<Node>> {
        let listed = if depth > MAX_FOLDER_DEPTH { Err(io::Error::other(too_deep())) } else { entries(folder) };
        match listed {
            Ok(nodes) => return Some(nodes),
            // A build may remove a folder while we walk; then there is nothing in it to miss.
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            Err(cause) => self.problems.lock().unwrap_or_else(PoisonError::into_inner).push(Error::file(folder, cause)),
        }
        None
    }
}
