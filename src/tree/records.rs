//! The files that git holds in the index or in a commit: their paths, their kinds and the ids of their objects.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::attributes::{self, ATTRIBUTES_FILE};
use super::blob::{Blob, kind_of_printed_mode};
use super::ignores::IGNORE_FILE;
use super::listing::Listing;
use super::node::{self, Node};
use super::spelling::{key, os_string, route};
use super::walk::{MAX_FOLDER_DEPTH, too_deep};
use super::{Git, Kind, index_file};
use crate::error::{Error, Result};
use crate::paths;

#[derive(Default)]
pub(super) struct Records {
    /// Each record's path from the root, and its object's id after it.
    bytes: Vec<u8>,
    /// Sorted by path, bytewise, as git keeps them.
    records: Vec<Record>,
    /// The attribute and ignore files above the root, whose paths start with `../`.
    outer: Vec<Record>,
}

struct Record {
    start: usize,
    path_length: u32,
    id_length: u8,
    /// A submodule is a folder.
    kind: Kind,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Usual,
    /// By a sparse checkout.
    LeftOut,
    Unmerged,
}

impl Records {
    pub fn of_index(git: &Git) -> Result<Self> {
        Self::of_plain_index(git).map_or_else(|| Self::ask_for_index(git), Ok)
    }

    /// Reads the index without starting git, if [`index_file`] can.
    pub fn of_plain_index(git: &Git) -> Option<Self> {
        let mut root = key(git.top(), git.root())?;
        if !root.is_empty() {
            root.push(b'/');
        }
        let outer = outer_files(git).filter_map(|file| Some((key(git.top(), &file)?, route(git.root(), &file)?)));
        let outer: Vec<(Vec<u8>, Vec<u8>)> = outer.collect();
        let mut all = Self::default();
        index_file::read(&git.index_file()?, &mut |from_top, kind, id| {
            let as_outer = || outer.iter().find(|(key, _)| key == from_top).map(|(_, route)| &route[..]);
            // To compare with an empty vector takes glibc longer than all the rest.
            let inside = if root.is_empty() { Some(from_top) } else { from_top.strip_prefix(&root[..]) };
            if let Some(path) = inside.or_else(as_outer) {
                all.push(path, kind, id, State::Usual);
            }
        })?;
        // With none, git may spell the root in another way than the disk does.
        (!all.records.is_empty()).then_some(all)
    }

    pub fn ask_for_index(git: &Git) -> Result<Self> {
        // If a sparse index is also split, git would print folders in place of the files in them.
        let command = ["-c", "index.sparse=false", "ls-files", "--stage", "-t", "-z"];
        Self::ask(git, &command, &whole_project(git), |fields| match *fields {
            [b"S", mode, id, b"0"] => Some((mode, id, State::LeftOut)),
            [_, mode, id, b"0"] => Some((mode, id, State::Usual)),
            [_, mode, id, _] => Some((mode, id, State::Unmerged)),
            _ => None,
        })
    }

    pub fn of_commit(git: &Git, commit: &str) -> Result<Self> {
        Self::ask_for_commit(git, commit, &whole_project(git))
    }

    /// At least these files of a commit, and the attribute files that apply to them.
    pub fn of_files(git: &Git, commit: &str, files: &[&Path]) -> Result<Self> {
        let attribute_files = attributes::places(git.top(), files);
        if files.len() + attribute_files.len() > Git::MOST_NAMED_PATHS {
            return Self::of_commit(git, commit);
        }
        let paths = files.iter().copied().chain(attribute_files.iter().map(PathBuf::as_path));
        let names: Vec<OsString> = paths.filter_map(|path| Some(os_string(&route(git.root(), path)?))).collect();
        Self::ask_for_commit(git, commit, &names)
    }

    fn ask_for_commit(git: &Git, commit: &str, names: &[OsString]) -> Result<Self> {
        Self::ask(git, &["ls-tree", "-r", "-z", commit], names, |fields| match *fields {
            [mode, _, id] => Some((mode, id, State::Usual)),
            _ => None,
        })
    }

    /// `pick` finds the mode, the id and the state among the fields that the command prints before each path.
    fn ask(git: &Git, command: &[&str], names: &[OsString], pick: Pick) -> Result<Self> {
        let arguments = ["--literal-pathspecs"].iter().chain(command).chain(&["--"]).map(OsString::from);
        let output = git.run(&arguments.chain(names.iter().cloned()).collect::<Vec<_>>())?;
        let (mut all, mut fields, mut id, mut start) = (Self::default(), Vec::new(), Vec::new(), 0);
        for end in memchr::memchr_iter(0, &output) {
            let line = &output[std::mem::replace(&mut start, end + 1)..end];
            let Some(tab) = memchr::memchr(b'\t', line) else { continue };
            fields.clear();
            fields.extend(line[..tab].split(|&byte| byte == b' '));
            let Some((mode, hexadecimal, state)) = pick(&fields) else { continue };
            let digit = |digit: u8| if digit.is_ascii_digit() { digit & 0xf } else { (digit & 0xf) + 9 };
            id.clear();
            id.extend(hexadecimal.as_chunks().0.iter().map(|&[high, low]| digit(high) << 4 | digit(low)));
            all.push(&line[tab + 1..], kind_of_printed_mode(mode).unwrap_or(Kind::File), &id, state);
        }
        Ok(all)
    }

    fn push(&mut self, path: &[u8], kind: Kind, id: &[u8], state: State) {
        let (start, path_length, id_length) = (self.bytes.len(), path.len() as u32, id.len() as u8);
        let list = if path.starts_with(b"../") { &mut self.outer } else { &mut self.records };
        list.push(Record { start, path_length, id_length, kind, state });
        self.bytes.extend_from_slice(path);
        self.bytes.extend_from_slice(id);
    }

    fn path(&self, record: &Record) -> &[u8] {
        &self.bytes[record.start..][..record.path_length as usize]
    }

    fn first_from(&self, key: &[u8]) -> Option<&Record> {
        self.records.get(self.records.partition_point(|record| self.path(record) < key))
    }

    fn get(&self, key: &[u8]) -> Option<&Record> {
        self.first_from(key).filter(|record| self.path(record) == key)
    }

    /// `None` unless this is a file or a link.
    pub fn blob(&self, root: &Path, path: &Path) -> Option<Blob> {
        let record = match key(root, path) {
            Some(key) => self.get(&key)?,
            None => route(root, path).and_then(|route| self.outer.iter().find(|record| self.path(record) == route))?,
        };
        let id = &self.bytes[record.start + record.path_length as usize..][..record.id_length.into()];
        let mut hexadecimal = String::with_capacity(2 * id.len());
        let digits = id.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
        hexadecimal.extend(digits.filter_map(|digit| char::from_digit(digit.into(), 16)));
        (record.kind != Kind::Folder).then_some(Blob { is_link: record.kind == Kind::Link, id: hexadecimal })
    }

    /// The paths that end like that of an attribute file.
    pub fn attribute_files(&self, root: &Path) -> impl Iterator<Item = PathBuf> {
        let all = self.records.iter().chain(&self.outer).map(|record| self.path(record));
        all.filter(|path| path.ends_with(ATTRIBUTES_FILE.as_bytes())).map(|path| paths::join(root, os_string(path)))
    }

    /// Whether this is a tracked file, or a folder that holds one.
    pub fn tracks(&self, root: &Path, path: &Path) -> bool {
        let Some(mut key) = key(root, path) else { return false };
        if let Some(record) = self.get(&key) {
            return record.kind != Kind::Folder;
        }
        key.push(b'/');
        self.first_from(&key).is_some_and(|record| self.path(record).starts_with(&key))
    }

    pub fn is_in_submodule(&self, root: &Path, path: &Path) -> bool {
        let Some(key) = key(root, path) else { return false };
        let ends = memchr::memchr_iter(b'/', &key).chain([key.len()]);
        let mut records = ends.filter_map(|end| self.get(&key[..end]));
        records.any(|record| record.kind == Kind::Folder)
    }

    /// Whether a sparse checkout leaves this file out.
    pub fn is_left_out(&self, root: &Path, path: &Path) -> bool {
        key(root, path).and_then(|key| self.get(&key)).is_some_and(|record| record.state == State::LeftOut)
    }

    pub fn leaves_any_out(&self) -> bool {
        self.records.iter().any(|record| record.state == State::LeftOut)
    }

    /// The first path with a conflict that is not yet resolved.
    pub fn first_unmerged(&self) -> Option<PathBuf> {
        let unmerged = self.records.iter().find(|record| record.state == State::Unmerged)?;
        Some(os_string(self.path(unmerged)).into())
    }

    pub fn remove(&mut self, root: &Path, files: &[PathBuf]) {
        let records = files.iter().filter_map(|file| self.get(&key(root, file)?));
        let starts: HashSet<usize> = records.map(|record| record.start).collect();
        self.records.retain(|record| !starts.contains(&record.start));
    }

    pub fn listing(&self, root: &Path) -> Result<Listing> {
        let nodes = self.nodes(&mut &self.records[..], b"", 0, &mut Vec::new())?;
        Ok(Listing::new(root.to_owned(), Node::folder(OsString::new(), nodes)))
    }

    /// The entries of a folder, whose records are taken from the front of `rest`. They are gathered on top of `stack`.
    fn nodes(&self, rest: &mut &[Record], folder: &[u8], depth: usize, stack: &mut Vec<Node>) -> Result<Vec<Node>> {
        let bottom = stack.len();
        while let Some(record) = rest.first()
            && let Some(inside) = self.path(record).strip_prefix(folder)
        {
            let Some(slash) = memchr::memchr(b'/', inside) else {
                stack.push(Node::new(os_string(inside), record.kind));
                *rest = &rest[1..];
                continue;
            };
            let subfolder = &self.path(record)[..=folder.len() + slash];
            if depth == MAX_FOLDER_DEPTH {
                return Err(Error::file(Path::new(&os_string(subfolder)), too_deep()));
            }
            let children = self.nodes(rest, subfolder, depth + 1, stack)?;
            stack.push(Node::folder(os_string(&inside[..slash]), children));
        }
        let mut nodes: Vec<Node> = stack.drain(bottom..).collect();
        // Git sorts a folder as if its name ended in a slash.
        node::sort(&mut nodes);
        Ok(nodes)
    }
}

type Pick = for<'a> fn(&[&'a [u8]]) -> Option<(&'a [u8], &'a [u8], State)>;

/// The files above the root that would apply to it.
fn outer_files(git: &Git) -> impl Iterator<Item = PathBuf> {
    git.outer_folders().flat_map(|folder| [ATTRIBUTES_FILE, IGNORE_FILE].map(|name| folder.join(name)))
}

/// The names that select the root and the files above it that apply to it. At the top, that takes none.
fn whole_project(git: &Git) -> Vec<OsString> {
    let mut names: Vec<OsString> =
        outer_files(git).filter_map(|file| Some(os_string(&route(git.root(), &file)?))).collect();
    if !names.is_empty() {
        names.push(".".into());
    }
    names
}
