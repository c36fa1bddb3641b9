//! The files that git holds in the index or in a commit, as `ls-files --stage` and `ls-tree` print them.

use std::collections::HashSet;
use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::attributes::{self, ATTRIBUTES_FILE};
use super::ignores::IGNORE_FILE;
use super::listing::Listing;
use super::node::{self, Node};
use super::spelling::{key, os_string, route};
use super::walk::MAX_FOLDER_DEPTH;
use super::{Git, Kind};
use crate::error::{Error, Result};

/// How the modes of regular files start.
const FILE_MODE: &[u8] = b"100";
const LINK_MODE: &[u8] = b"120000";
const SUBMODULE_MODE: &[u8] = b"160000";
/// The letter that `ls-files -t` puts first, and its space.
const STATUS_WIDTH: usize = 2;
const MODE_WIDTH: usize = "100644 ".len();
/// How the name of the empty blob starts, under SHA-1 and SHA-256.
const EMPTY_FILES: [&[u8]; 2] = [b"e69de29bb2d1d643", b"473a0f4c3be8a936"];

/// Sorted by path, bytewise, as git prints them.
#[derive(Default)]
pub(super) struct Records {
    output: Vec<u8>,
    records: Vec<Record>,
    /// The attribute and ignore files above the root, whose paths start with `../`.
    outer: Vec<Record>,
}

/// A regular file in the index or in a commit.
#[derive(Clone, Copy)]
pub(super) struct Stored<'a> {
    pub path: &'a Path,
    pub object: &'a [u8],
}

struct Record {
    /// Where the mode starts; the other fields follow it, up to the tab before the path.
    start: usize,
    path: Range<usize>,
}

impl Records {
    pub fn of_index(git: &Git) -> Result<Self> {
        // If a sparse index is also split, git would print folders in place of the files in them.
        list(git, &["-c", "index.sparse=false", "ls-files", "--stage", "-t", "-z"], &whole_project(git))
            .map(|output| Self::parse(output, STATUS_WIDTH))
    }

    pub fn of_commit(git: &Git, commit: &str) -> Result<Self> {
        list(git, &["ls-tree", "-r", "-z", commit], &whole_project(git)).map(|output| Self::parse(output, 0))
    }

    /// Only these files of a commit, and the attribute files that apply to them.
    pub fn of_files(git: &Git, commit: &str, files: &[&Path]) -> Result<Self> {
        /// More paths than this may not fit on a command line.
        const MOST_NAMED: usize = 100;
        let attribute_files = attributes::places(git.top(), files);
        if files.len() + attribute_files.len() > MOST_NAMED {
            return Self::of_commit(git, commit);
        }
        let paths = files.iter().copied().chain(attribute_files.iter().map(PathBuf::as_path));
        let names: Vec<OsString> =
            paths.filter_map(|path| route(git.root(), path)).map(|name| os_string(&name)).collect();
        list(git, &["ls-tree", "-r", "-z", commit], &names).map(|output| Self::parse(output, 0))
    }

    fn parse(output: Vec<u8>, status_width: usize) -> Self {
        let mut records = Vec::new();
        let mut start = 0;
        for end in memchr::memchr_iter(0, &output) {
            if let Some(tab) = memchr::memchr(b'\t', &output[start..end]) {
                records.push(Record { start: start + status_width, path: start + tab + 1..end });
            }
            start = end + 1;
        }
        let outer = records.extract_if(.., |record| output[record.path.clone()].starts_with(b"../")).collect();
        Self { output, records, outer }
    }

    fn path(&self, record: &Record) -> &[u8] {
        &self.output[record.path.clone()]
    }

    fn fields(&self, record: &Record) -> &[u8] {
        &self.output[record.start..record.path.start - 1]
    }

    fn first_from(&self, key: &[u8]) -> Option<&Record> {
        self.records.get(self.records.partition_point(|record| self.path(record) < key))
    }

    fn get(&self, key: &[u8]) -> Option<&Record> {
        self.first_from(key).filter(|record| self.path(record) == key)
    }

    fn find(&self, root: &Path, path: &Path) -> Option<&Record> {
        let name = route(root, path)?;
        self.get(&name).or_else(|| self.outer.iter().find(|record| self.path(record) == name))
    }

    /// The object that holds a file's content or a link's target.
    pub fn object(&self, root: &Path, path: &Path) -> Option<&[u8]> {
        // The two formats order their fields differently, but in both the object's name is the longest.
        self.fields(self.find(root, path)?).split(|&byte| byte == b' ').max_by_key(|field| field.len())
    }

    /// The object of a regular file.
    pub fn file_object(&self, root: &Path, path: &Path) -> Option<&[u8]> {
        if self.fields(self.find(root, path)?).starts_with(FILE_MODE) { self.object(root, path) } else { None }
    }

    /// Whether this is a file or a link.
    pub fn has_blob(&self, root: &Path, path: &Path) -> bool {
        self.find(root, path).is_some_and(|record| !self.fields(record).starts_with(SUBMODULE_MODE))
    }

    /// Whether this is a tracked file, or a folder that holds one.
    pub fn tracks(&self, root: &Path, path: &Path) -> bool {
        let Some(mut key) = key(root, path) else { return false };
        if let Some(record) = self.get(&key) {
            return !self.fields(record).starts_with(SUBMODULE_MODE);
        }
        key.push(b'/');
        self.first_from(&key).is_some_and(|record| self.path(record).starts_with(&key))
    }

    pub fn is_in_submodule(&self, root: &Path, path: &Path) -> bool {
        let Some(key) = key(root, path) else { return false };
        let ends = memchr::memchr_iter(b'/', &key).chain([key.len()]);
        let mut records = ends.filter_map(|end| self.get(&key[..end]));
        records.any(|record| self.fields(record).starts_with(SUBMODULE_MODE))
    }

    /// Whether a sparse checkout leaves this file out. Only for an index.
    pub fn is_left_out(&self, root: &Path, path: &Path) -> bool {
        key(root, path).and_then(|key| self.get(&key)).is_some_and(|record| self.has_sparse_status(record))
    }

    pub fn leaves_any_out(&self) -> bool {
        self.records.iter().any(|record| self.has_sparse_status(record))
    }

    fn has_sparse_status(&self, record: &Record) -> bool {
        self.output[record.start - STATUS_WIDTH] == b'S'
    }

    /// The first path with a conflict that is not yet resolved. Only an index has such.
    pub fn first_unmerged(&self) -> Option<PathBuf> {
        let unmerged = self.records.iter().find(|record| !self.fields(record).ends_with(b" 0"))?;
        Some(os_string(self.path(unmerged)).into())
    }

    /// Drops the files that `git add --intent-to-add` put in the index, which a commit leaves out.
    ///
    /// They look like empty files, so git is asked only when there are such among the `changed`, if those are known.
    pub fn drop_intended(&mut self, git: &Git, changed: Option<&[PathBuf]>) -> Result<()> {
        let is_empty = |record: &Record| EMPTY_FILES.iter().any(|id| self.fields(record)[MODE_WIDTH..].starts_with(id));
        let has_empty = match changed {
            Some(changed) => changed.iter().filter_map(|path| self.get(&key(git.root(), path)?)).any(is_empty),
            None => self.records.iter().any(is_empty),
        };
        if !has_empty {
            return Ok(());
        }
        let intended: HashSet<Vec<u8>> =
            git.intended_files()?.iter().filter_map(|path| key(git.root(), path)).collect();
        self.records.retain(|record| !intended.contains(&self.output[record.path.clone()]));
        Ok(())
    }

    pub fn listing(&self, root: &Path) -> Result<Listing> {
        Ok(Listing::new(root.to_owned(), Node::folder(OsString::new(), self.nodes(&self.records, 0, 0)?)))
    }

    /// The entries of the folder that holds all of `records`, whose paths share their first `shared` bytes.
    fn nodes(&self, mut records: &[Record], shared: usize, depth: usize) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        while let Some(first) = records.first() {
            let rest = &self.path(first)[shared..];
            let Some(slash) = memchr::memchr(b'/', rest) else {
                let kind = match self.fields(first) {
                    fields if fields.starts_with(LINK_MODE) => Kind::Link,
                    fields if fields.starts_with(SUBMODULE_MODE) => Kind::Folder,
                    _ => Kind::File,
                };
                nodes.push(Node::new(os_string(rest), kind));
                records = &records[1..];
                continue;
            };
            let folder = &self.path(first)[..=shared + slash];
            if depth == MAX_FOLDER_DEPTH {
                return Err(Error::file(Path::new(&os_string(folder)), super::walk::too_deep()));
            }
            // Most folders are small, so the search for the end starts near.
            let is_inside = |record: &Record| self.path(record).starts_with(folder);
            let reach =
                (0..).map(|power| 1 << power).find(|&reach| !records.get(reach).is_some_and(is_inside)).unwrap_or(0);
            let count = records[..reach.min(records.len())].partition_point(is_inside);
            nodes
                .push(Node::folder(os_string(&rest[..slash]), self.nodes(&records[..count], folder.len(), depth + 1)?));
            records = &records[count..];
        }
        // Git sorts a folder as if its name ended in a slash.
        node::sort(&mut nodes);
        Ok(nodes)
    }
}

fn list(git: &Git, arguments: &[&str], names: &[OsString]) -> Result<Vec<u8>> {
    let arguments = ["--literal-pathspecs"].iter().chain(arguments).chain(&["--"]).map(OsString::from);
    git.run(&arguments.chain(names.iter().cloned()).collect::<Vec<_>>())
}

/// The names that select the root and the files above it that apply to it. At the top, that takes none.
fn whole_project(git: &Git) -> Vec<OsString> {
    let outer = git.outer_folders().flat_map(|folder| [ATTRIBUTES_FILE, IGNORE_FILE].map(|name| folder.join(name)));
    let mut names: Vec<OsString> =
        outer.filter_map(|file| route(git.root(), &file)).map(|name| os_string(&name)).collect();
    if !names.is_empty() {
        names.push(".".into());
    }
    names
}
