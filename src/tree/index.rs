//! Every name of a listing in one flat list, for the questions that must look at all of them.
//!
//! An entry is known by its position. The order is depth first, so all that a folder holds comes right after it, and
//! the root is at position 0. The names lie end to end in one buffer, which is many times quicker to search than a tree.

use std::ops::Range;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::OnceLock;

use super::clue::Memory;
use super::spelling::os_string;
use super::{Kind, Node};
use crate::paths;
use crate::text::fold_case;

pub(super) const ROOT: usize = 0;

pub struct Index {
    root: PathBuf,
    entries: Vec<Entry>,
    /// Each name, and a `/` after it.
    names: Vec<u8>,
    /// The last byte of each name's length. It rules out most names in a search for one, and is quick to run through.
    lengths: Vec<u8>,
    folded: OnceLock<Folded>,
    pub(super) memory: Memory,
}

/// The names once more, case-folded.
pub(super) struct Folded {
    pub names: Vec<u8>,
    /// Where each name starts, and last the end of all names.
    pub starts: Vec<u32>,
}

/// Small, since a search reads a hundred thousand of them.
#[derive(Clone, Copy)]
struct Entry {
    name_start: u32,
    parent: u32,
    /// The first entry that is not this one or under it.
    end: u32,
    depth: u16,
    kind: Kind,
    is_entered: bool,
}

impl Index {
    pub(super) fn new(root: &Path, top: &Node) -> Self {
        let (entries, names, lengths, folded, memory) = Default::default();
        let mut index = Self { root: root.into(), entries, names, lengths, folded, memory };
        index.add(top, ROOT, 0);
        index
    }

    fn add(&mut self, node: &Node, parent: usize, depth: u16) {
        let at = self.entries.len();
        let (name_start, kind, is_entered) = (self.names.len() as u32, node.kind, node.is_entered());
        self.entries.push(Entry { name_start, parent: parent as u32, end: 0, depth, kind, is_entered });
        self.names.extend_from_slice(node.name.as_encoded_bytes());
        self.names.push(b'/');
        self.lengths.push(node.name.len() as u8);
        for child in node.children() {
            self.add(child, at, depth.saturating_add(1));
        }
        self.entries[at].end = self.entries.len() as u32;
    }

    #[inline]
    pub fn name(&self, at: usize) -> &[u8] {
        &self.names[self.name_start(at)..self.name_start(at + 1) - 1]
    }

    /// A name that is not UTF-8 has replacement characters here.
    #[inline]
    pub fn folded_name(&self, at: usize) -> &[u8] {
        let Folded { names, starts } = self.folded();
        &names[starts[at] as usize..starts[at + 1] as usize - 1]
    }

    pub(super) fn folded(&self) -> &Folded {
        self.folded.get_or_init(|| {
            let bounds = 0..=self.entries.len();
            if self.names.is_ascii() {
                let starts = bounds.map(|at| self.name_start(at) as u32).collect();
                return Folded { names: self.names.to_ascii_lowercase(), starts };
            }
            let (mut names, mut starts) = (Vec::new(), vec![0]);
            for name in self.stretch(ROOT).map(|at| self.name(at)) {
                if name.is_ascii() {
                    names.extend(name.iter().map(u8::to_ascii_lowercase));
                } else {
                    names.extend(fold_case(&String::from_utf8_lossy(name)).bytes());
                }
                names.push(b'/');
                starts.push(names.len() as u32);
            }
            Folded { names, starts }
        })
    }

    /// Past the last entry, that is the end of all names.
    fn name_start(&self, at: usize) -> usize {
        self.entries.get(at).map_or(self.names.len(), |entry| entry.name_start as usize)
    }

    pub fn kind(&self, at: usize) -> Kind {
        self.entries[at].kind
    }

    /// Whether it is a folder that the walk entered.
    pub fn is_entered(&self, at: usize) -> bool {
        self.entries[at].is_entered
    }

    pub fn parent(&self, at: usize) -> usize {
        self.entries[at].parent as usize
    }

    pub fn depth(&self, at: usize) -> usize {
        self.entries[at].depth.into()
    }

    /// The entry itself, and all under it.
    pub fn stretch(&self, at: usize) -> Range<usize> {
        at..self.entries[at].end as usize
    }

    /// The entries among these that are not folders.
    pub fn files_in(&self, entries: Range<usize>) -> impl Iterator<Item = usize> {
        entries.filter(|&at| self.kind(at) != Kind::Folder)
    }

    /// The entries that have one of these names, in any letter case. They come name by name.
    pub fn named<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = usize> {
        names.iter().flat_map(move |name| {
            let of_that_length = memchr::memchr_iter(name.len() as u8, &self.lengths);
            of_that_length.filter(move |&at| at != ROOT && self.name(at).eq_ignore_ascii_case(name.as_bytes()))
        })
    }

    /// The entries from `at` up to just under `base`.
    pub fn way_up(&self, base: usize, mut at: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::from_fn(move || {
            let step = at;
            at = self.parent(step);
            (step > base).then_some(step)
        })
    }

    /// The path of an entry from a folder above it, with `/`.
    pub fn relative_path(&self, base: usize, at: usize) -> Vec<u8> {
        let mut names: Vec<&[u8]> = self.way_up(base, at).map(|step| self.name(step)).collect();
        names.reverse();
        names.join(&b'/')
    }

    pub fn path(&self, at: usize) -> PathBuf {
        let mut inside = self.relative_path(ROOT, at);
        inside.iter_mut().filter(|byte| **byte == b'/').for_each(|byte| *byte = MAIN_SEPARATOR as u8);
        if at == ROOT { self.root.clone() } else { paths::child(&self.root, os_string(&inside)) }
    }

    pub fn position(&self, path: &Path) -> Option<usize> {
        let inside = paths::below(&self.root, path)?.split(|&byte| byte == MAIN_SEPARATOR as u8);
        inside.filter(|name| !name.is_empty()).try_fold(ROOT, |folder, name| self.child(folder, name))
    }

    /// Siblings are sorted by name, and everything under one lies before the next.
    fn child(&self, folder: usize, name: &[u8]) -> Option<usize> {
        let mut range = folder + 1..self.stretch(folder).end;
        while !range.is_empty() {
            let mut sibling = range.start.midpoint(range.end);
            while self.parent(sibling) != folder {
                sibling = self.parent(sibling);
            }
            match self.name(sibling).cmp(name) {
                std::cmp::Ordering::Less => range.start = self.stretch(sibling).end,
                std::cmp::Ordering::Greater => range.end = sibling,
                std::cmp::Ordering::Equal => return Some(sibling),
            }
        }
        None
    }
}
