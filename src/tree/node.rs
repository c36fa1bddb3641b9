//! One entry of a listing: a name, its kind, and for a folder the entries in it.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::Kind;
use super::ignores::Rules;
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
    pub last_found: LastFound,
}

/// The position of the child that was last looked up. It is only a hint, so a copy can do without it.
#[derive(Default)]
pub(super) struct LastFound(AtomicUsize);

impl Clone for LastFound {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Inside {
    /// Paths are mostly asked about in order, and several times each. So in a large folder the search starts at the last.
    pub fn child(&self, name: &[u8]) -> Option<&Node> {
        if self.children.len() < WORTH_AN_INDEX {
            return position(&self.children, name).ok().map(|at| &self.children[at]);
        }
        let last = self.last_found.0.load(Relaxed);
        let is_at = |at: &usize| self.children.get(*at).is_some_and(|child| child.name.as_encoded_bytes() == name);
        let at = [last, last + 1].into_iter().find(is_at).or_else(|| position(&self.children, name).ok())?;
        if at != last {
            self.last_found.0.store(at, Relaxed);
        }
        Some(&self.children[at])
    }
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
        self.inside.as_ref()?.child(name.as_encoded_bytes())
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
