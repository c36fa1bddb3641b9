//! The names under a root, held in memory so that a look-up costs no system call.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::ignores::Rules;
use super::{Index, Kind};
use crate::paths;

/// Fewer names than this are searched sooner than indexed.
const WORTH_AN_INDEX: usize = 64;

#[derive(Clone)]
pub struct Node {
    pub name: OsString,
    pub kind: Kind,
    /// `None` unless this is a folder that the walk entered. A copy of a listing shares every folder that it does not change.
    pub(super) inside: Option<Arc<Inside>>,
}

#[derive(Clone, Default)]
pub(super) struct Inside {
    /// Sorted by name.
    pub children: Vec<Node>,
    /// What git ignores here. It is asked about the few files that matter, not matched against them all.
    pub rules: Rules,
    pub is_ignored: bool,
    /// The positions of the children, by [`paths::folded`] name. Made at the first need.
    pub by_folded_name: OnceLock<HashMap<String, Vec<usize>>>,
}

impl Node {
    pub(super) fn new(name: OsString, kind: Kind) -> Self {
        Self { name, kind, inside: None }
    }

    pub(super) fn folder(name: OsString, children: Vec<Node>) -> Self {
        Self { name, kind: Kind::Folder, inside: Some(Arc::new(Inside { children, ..Inside::default() })) }
    }

    pub fn is_entered(&self) -> bool {
        self.inside.is_some()
    }

    pub fn children(&self) -> &[Node] {
        self.inside.as_ref().map_or(&[], |inside| &inside.children)
    }

    pub fn child(&self, name: &OsStr) -> Option<&Node> {
        position(self.children(), name.as_encoded_bytes()).ok().map(|index| &self.children()[index])
    }

    /// The children that some usual disk finds by this name, the exact one among them.
    pub fn children_spelled_like(&self, name: &OsStr) -> Vec<&Node> {
        let Some(Inside { children, by_folded_name, .. }) = self.inside.as_deref() else { return Vec::new() };
        let is_alike = |child: &&Node| paths::is_spelled_like(name, &child.name);
        if children.len() < WORTH_AN_INDEX {
            return children.iter().filter(is_alike).collect();
        }
        let index = by_folded_name.get_or_init(|| {
            let mut index: HashMap<String, Vec<usize>> = HashMap::new();
            for (position, child) in children.iter().enumerate() {
                index.entry(paths::folded(&child.name).unwrap_or_default()).or_default().push(position);
            }
            index
        });
        let positions = paths::folded(name).and_then(|name| index.get(&name)).into_iter().flatten();
        positions.map(|&position| &children[position]).filter(is_alike).collect()
    }

    /// The regular files at any depth in this folder, which is at `path`.
    pub fn files(&self, path: &Path) -> Vec<PathBuf> {
        let files = self.children().iter().flat_map(|child| match child.kind {
            Kind::File => vec![path.join(&child.name)],
            _ => child.files(&path.join(&child.name)),
        });
        files.collect()
    }

    pub(super) fn entries(&self) -> Vec<(OsString, Kind)> {
        self.children().iter().map(|child| (child.name.clone(), child.kind)).collect()
    }
}

pub(super) fn position(children: &[Node], name: &[u8]) -> Result<usize, usize> {
    children.binary_search_by(|child| child.name.as_encoded_bytes().cmp(name))
}

pub(super) fn sort(children: &mut [Node]) {
    children.sort_unstable_by(|a, b| a.name.as_encoded_bytes().cmp(b.name.as_encoded_bytes()));
}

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
        Self::new(root, Node::folder(OsString::new(), Vec::new()))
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
            let Some(Inside { children, .. }) = node.inside.as_deref() else { return Lookup::Unknown };
            let Ok(index) = position(children, name) else { return Lookup::Absent };
            node = &children[index];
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
