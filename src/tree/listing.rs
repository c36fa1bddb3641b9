//! The names under a root, held in memory so that a look-up costs no system call.

use std::ffi::OsStr;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::node::{Inside, Node, position};
use super::{Index, Kind};
use crate::paths;

#[derive(Clone)]
pub struct Listing {
    root: PathBuf,
    top: Node,
    /// Made at the first need, and shared with each copy until that copy changes.
    index: Arc<OnceLock<Index>>,
}

pub(super) enum Lookup<'a> {
    Found(&'a Node),
    Absent,
    /// Outside the root, or in a folder that the walk did not enter.
    Unknown,
}

impl Listing {
    pub(super) fn new(root: PathBuf, top: Node) -> Self {
        Self { root, top, index: Arc::default() }
    }

    #[cfg(any(test, fuzzing))]
    pub fn empty(root: PathBuf) -> Self {
        Self::new(root, Node::folder(Default::default(), Vec::new()))
    }

    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(&self.root, &self.top))
    }

    /// The paths of the folders at these positions of the index, parents first and each once.
    pub fn folders_at(&self, positions: impl Iterator<Item = usize>) -> Vec<PathBuf> {
        let mut positions: Vec<usize> = positions.collect();
        positions.sort_unstable();
        positions.dedup();
        positions.into_iter().map(|at| self.index().path(at)).collect()
    }

    pub(super) fn find(&self, path: &Path) -> Lookup<'_> {
        let Some(inside) = paths::below(&self.root, path) else { return Lookup::Unknown };
        let mut node = &self.top;
        for name in inside.split(|&byte| byte == MAIN_SEPARATOR as u8).filter(|name| !name.is_empty()) {
            let Some(inside) = &node.inside else { return Lookup::Unknown };
            let Some(child) = inside.child(name) else { return Lookup::Absent };
            node = child;
        }
        Lookup::Found(node)
    }

    pub fn node(&self, path: &Path) -> Option<&Node> {
        if let Lookup::Found(node) = self.find(path) { Some(node) } else { None }
    }

    /// Whether the walk entered this folder, which is then a real path.
    pub fn has_folder(&self, path: &Path) -> bool {
        self.node(path).is_some_and(Node::is_entered)
    }

    /// Adds a file and the folders that lead to it, unless they are there already.
    pub(super) fn insert_file(&mut self, path: &Path) {
        let Ok(inside) = path.strip_prefix(&self.root) else { return };
        self.index = Arc::default();
        let mut names = inside.iter().peekable();
        let mut node = &mut self.top;
        while let Some(name) = names.next() {
            let Some(Inside { children, by_folded_name, .. }) = node.inside.as_mut().map(Arc::make_mut) else { return };
            by_folded_name.take();
            let index = position(children, name.as_encoded_bytes()).unwrap_or_else(|index| {
                let is_last = names.peek().is_none();
                children.insert(
                    index,
                    if is_last { Node::new(name.into(), Kind::File) } else { Node::folder(name.into(), Vec::new()) },
                );
                index
            });
            node = &mut children[index];
        }
    }

    /// Gives a listed entry another kind, or without one removes it.
    pub(super) fn replace(&mut self, path: &Path, kind: Option<Kind>) -> Option<()> {
        self.index = Arc::default();
        let mut inside = Arc::make_mut(self.top.inside.as_mut()?);
        for name in path.parent()?.strip_prefix(&self.root).ok()? {
            let index = position(&inside.children, name.as_encoded_bytes()).ok()?;
            inside = Arc::make_mut(inside.children[index].inside.as_mut()?);
        }
        let name = path.file_name()?;
        let index = position(&inside.children, name.as_encoded_bytes()).ok()?;
        inside.children.splice(index..=index, kind.map(|kind| Node::new(name.into(), kind)));
        inside.by_folded_name.take();
        Some(())
    }

    /// The entered folders that `is_wanted` picks, with their paths, parents first.
    pub fn folders(&self, is_wanted: impl Fn(&Node) -> bool) -> Vec<(PathBuf, &Node)> {
        let mut found = Vec::new();
        let mut names: Vec<&OsStr> = Vec::new();
        let mut pending = vec![(&self.top, 0_usize)];
        while let Some((folder, depth)) = pending.pop() {
            names.truncate(depth.saturating_sub(1));
            names.extend((depth > 0).then_some(folder.name.as_os_str()));
            if is_wanted(folder) {
                let mut path = PathBuf::with_capacity(
                    self.root.as_os_str().len() + names.iter().map(|name| name.len() + 1).sum::<usize>(),
                );
                path.push(&self.root);
                path.extend(&names);
                found.push((path, folder));
            }
            pending.extend(
                folder.children().iter().rev().filter(|child| child.is_entered()).map(|child| (child, depth + 1)),
            );
        }
        found
    }
}
