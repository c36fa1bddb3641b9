//! The names under a root, held in memory so that a look-up costs no system call.

use std::ffi::OsString;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::Kind;
use crate::paths;

#[derive(Clone, Debug)]
pub struct Node {
    pub name: OsString,
    pub kind: Kind,
    /// See [`super::Tree::is_personal`].
    pub personal: bool,
    /// Sorted by name. `None` unless this is a folder that the walk entered.
    pub children: Option<Vec<Node>>,
}

impl Node {
    pub(super) fn new(name: OsString, kind: Kind) -> Self {
        Self { name, kind, personal: false, children: None }
    }

    pub fn children(&self) -> &[Node] {
        self.children.as_deref().unwrap_or_default()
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

#[derive(Clone, Debug)]
pub struct Listing {
    root: PathBuf,
    top: Node,
}

pub(super) enum Lookup<'a> {
    Found(&'a Node),
    Absent,
    /// Outside the root, or in a folder that the walk did not enter.
    Unknown,
}

impl Listing {
    pub(super) fn new(root: PathBuf, children: Vec<Node>) -> Self {
        Self { root, top: Node { children: Some(children), ..Node::new(OsString::new(), Kind::Folder) } }
    }

    pub fn top(&self) -> &Node {
        &self.top
    }

    pub(super) fn find(&self, path: &Path) -> Lookup<'_> {
        let Some(inside) = paths::below(&self.root, path) else { return Lookup::Unknown };
        let mut node = &self.top;
        for name in inside.split(|&byte| byte == MAIN_SEPARATOR as u8).filter(|name| !name.is_empty()) {
            let Some(children) = &node.children else { return Lookup::Unknown };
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
        self.node(path).is_some_and(|node| node.children.is_some())
    }

    /// Adds a file and the folders that lead to it, unless they are there already.
    pub(super) fn insert_file(&mut self, path: &Path, personal: bool) {
        let Ok(inside) = path.strip_prefix(&self.root) else { return };
        let mut names = inside.iter().peekable();
        let mut node = &mut self.top;
        while let Some(name) = names.next() {
            let Some(children) = &mut node.children else { return };
            let index = position(children, name.as_encoded_bytes()).unwrap_or_else(|index| {
                let is_folder = names.peek().is_some();
                let kind = if is_folder { Kind::Folder } else { Kind::File };
                children.insert(index, Node { name: name.into(), kind, personal, children: is_folder.then(Vec::new) });
                index
            });
            node = &mut children[index];
        }
    }

    /// Calls `visit` with every folder that the walk entered, parents first.
    pub fn for_each_folder<'a>(&'a self, mut visit: impl FnMut(&Path, &'a Node)) {
        fn descend<'a>(path: &mut PathBuf, folder: &'a Node, visit: &mut impl FnMut(&Path, &'a Node)) {
            visit(path, folder);
            for child in folder.children().iter().filter(|child| child.children.is_some()) {
                path.push(&child.name);
                descend(path, child, visit);
                path.pop();
            }
        }
        descend(&mut self.root.clone(), &self.top, &mut visit);
    }
}
