//! How the clients find and read files while a project is put together.
//!
//! A client turns each path that it would try into a [`Reference`]. That gives the file an id and queues it. Queued
//! files are read in batches, so that a disk can use every core and git needs one process.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Client, Content, File, FileId, Files, Reach, Reference, Request, Target, is_secret};
use crate::document::Documents;
use crate::error::{Error, Result};
use crate::paths;
use crate::text::Bytes;
use crate::tree::{self, Contents, Kind, MAX_TOTAL, Node, Resolved, Tree};

/// The largest instruction file that is read.
pub const MAX_FILE: Bytes = Bytes(4 << 20);

/// Looks paths up, within the project or on the whole machine.
#[derive(Clone, Copy)]
pub struct Finder<'a> {
    pub tree: &'a dyn Tree,
    /// `None` keeps every look-up inside the project.
    pub home: Option<&'a Path>,
}

impl<'a> Finder<'a> {
    pub fn resolve(&self, path: &Path) -> io::Result<Resolved> {
        let root = self.tree.root();
        self.resolve_from(root, path.strip_prefix(root).unwrap_or(path))
    }

    pub fn resolve_from(&self, real_folder: &Path, rest: &Path) -> io::Result<Resolved> {
        tree::resolve(self.tree, self.home.is_none(), real_folder, rest)
    }

    /// A folder that the walk entered, whose path is therefore real.
    pub fn listed(&self, folder: &Path) -> Option<&'a Node> {
        self.tree.listing()?.node(folder).filter(|node| node.is_entered())
    }

    /// A test that is false for the names which a folder certainly lacks. Most that are looked for are such.
    pub fn may_hold(&self, folder: &Path) -> impl Fn(&str) -> bool + use<'a> {
        let listed = self.listed(folder);
        move |name| listed.is_none_or(|folder| !folder.children_spelled_like(name.as_ref()).is_empty())
    }

    /// The listed file whose name differs from that of `path` only in letter case, where `path` itself is not listed.
    pub fn miscased(&self, path: &Path) -> Option<PathBuf> {
        let (folder, name) = (self.listed(paths::parent(path))?, path.file_name()?);
        if folder.child(name).is_some() {
            return None;
        }
        let mut alike = folder.children_spelled_like(name).into_iter();
        let file = alike.find(|node| node.kind != Kind::Folder && node.name.eq_ignore_ascii_case(name))?;
        Some(path.with_file_name(&file.name))
    }

    /// Where an entry of a folder leads, or `None` if the folder has no such entry.
    pub fn entry(&self, real_folder: &Path, name: &Path) -> Option<io::Result<Resolved>> {
        let path = paths::child(real_folder, name);
        match self.tree.kind(&path) {
            Ok(None) => None,
            Ok(Some(Kind::Link)) => Some(self.resolve_from(real_folder, name)),
            Ok(Some(kind)) => Some(Ok(Resolved::Found(path, kind))),
            Err(cause) => Some(Err(cause)),
        }
    }
}

pub struct Reader<'a> {
    pub finder: Finder<'a>,
    /// What could not be read. A command carries on past these, then exits with 2.
    pub problems: Vec<Error>,
    documents: &'a Documents,
    /// `None` when personal files are not told from shared ones, which can take a call to git.
    local_names: Option<Vec<&'static str>>,
    files: Files,
    /// The files that have an id and are not read yet.
    queued: Vec<File>,
    total: Bytes,
}

impl<'a> Reader<'a> {
    pub fn new(
        tree: &'a dyn Tree,
        documents: &'a Documents,
        request: &Request<'a>,
        clients: impl Iterator<Item = &'static Client>,
    ) -> Self {
        let is_whole_project = matches!(request.reach, Reach::Everything { .. });
        Self {
            finder: Finder { tree, home: request.machine.map(|machine| machine.home.as_path()) },
            problems: Vec::new(),
            documents,
            local_names: is_whole_project.then(|| clients.flat_map(|client| client.local_names).copied().collect()),
            files: Files {
                root: tree.root().to_owned(),
                all: Vec::new(),
                ids: Default::default(),
                has_personal: false,
                secrets: Default::default(),
            },
            queued: Vec::new(),
            total: Bytes(0),
        }
    }

    /// Records what `path` was found to lead to, and queues that file to be read.
    pub fn reference(&mut self, path: PathBuf, found: io::Result<Resolved>) -> Reference {
        let is_secret = leads_to_secret(&path, &found);
        let mut is_personal = false;
        let target = match found {
            Ok(Resolved::Found(real, Kind::File)) => {
                let is_link = real.as_os_str() != path.as_os_str();
                let (id, is_personal_file) = self.queue(real);
                is_personal = is_personal_file || (is_link && self.is_personal(&path));
                self.files.secrets.extend(is_secret.then_some(id));
                Target::File(id)
            }
            Ok(Resolved::Found(_, Kind::Folder)) => Target::Folder,
            Ok(Resolved::Found(..)) => Target::Special,
            Ok(Resolved::Missing(missing)) => {
                // Most missing targets are mentions such as `@sam`, which are not worth a look at the ignore files.
                is_personal = (missing.extension().is_some() || missing != path) && self.is_personal(&missing);
                Target::Missing
            }
            Ok(Resolved::Loop) => Target::Loop,
            Ok(Resolved::Outside(outside)) => {
                is_personal = outside != path && self.is_personal(&path);
                Target::Outside(outside)
            }
            Err(cause) => {
                self.problems.push(Error::file(&path, cause));
                Target::Unreadable
            }
        };
        self.files.has_personal |= is_personal;
        Reference { path, target, is_personal, is_secret }
    }

    /// A reference to `path` if it is a regular file.
    pub fn plain_file(&mut self, path: &Path) -> Option<Reference> {
        let found = self.finder.resolve(path);
        Some(self.reference(path.to_owned(), found)).filter(|reference| reference.file().is_some())
    }

    pub fn is_personal(&self, path: &Path) -> bool {
        let (Some(local_names), tree) = (&self.local_names, self.finder.tree) else { return false };
        tree.is_personal(path) || (local_names.iter().any(|name| path.ends_with(name)) && !tree.is_tracked(path))
    }

    /// The file's id, and whether it is personal.
    fn queue(&mut self, path: PathBuf) -> (FileId, bool) {
        let read = &self.files.all;
        if let Some(id) = self.files.file_at(&path) {
            return (
                id,
                read.get(id.0).map_or_else(|| self.queued[id.0 - read.len()].is_personal, |it| it.is_personal),
            );
        }
        let (id, is_personal) = (FileId(read.len() + self.queued.len()), self.is_personal(&path));
        self.files.ids.insert(path.clone().into(), id);
        self.queued.push(File { id, path, content: Content::Unreadable, is_personal });
        (id, is_personal)
    }

    /// Reads what is queued, and gives every file so far, in the order of their ids.
    pub fn read_queued(&mut self) -> Result<&[Arc<File>]> {
        let tree = self.finder.tree;
        let paths: Vec<&Path> = self.queued.iter().map(|file| file.path.as_path()).collect();
        let contents = if paths.is_empty() { Vec::new() } else { tree.read(&paths, MAX_FILE) };
        self.total += contents.iter().map(held_size).sum();
        if self.total > MAX_TOTAL {
            let cause = format!("its instruction files add up to more than {} MiB", MAX_TOTAL.0 >> 20);
            return Err(Error::file(tree.root(), cause));
        }
        for (mut file, contents) in self.queued.drain(..).zip(contents) {
            match contents {
                Ok(Contents::Bytes(bytes)) => file.content = Content::Text(self.documents.get(&file.path, bytes)),
                Ok(Contents::TooLarge(size)) => file.content = Content::TooLarge(size),
                Err(cause) => self.problems.push(Error::file(&file.path, cause)),
            }
            self.files.all.push(Arc::new(file));
        }
        Ok(&self.files.all)
    }

    pub fn finish(mut self) -> Result<(Files, Vec<Error>)> {
        self.read_queued()?;
        Ok((self.files, self.problems))
    }
}

fn leads_to_secret(path: &Path, found: &io::Result<Resolved>) -> bool {
    let (end, exists) = match found {
        Ok(Resolved::Found(real, Kind::File)) => (real.as_path(), true),
        // The look-up stops at the first name that is missing. If that is a folder on the way, it says nothing.
        Ok(Resolved::Missing(end) | Resolved::Outside(end)) if !path.starts_with(end) => (end.as_path(), false),
        Ok(Resolved::Found(_, Kind::Folder)) => return false,
        _ => (path, false),
    };
    is_secret(path, exists) || is_secret(end, exists)
}

fn held_size(contents: &io::Result<Contents>) -> Bytes {
    match contents {
        Ok(Contents::Bytes(bytes)) => Bytes::of(bytes),
        Err(cause) if cause.kind() == io::ErrorKind::OutOfMemory => MAX_TOTAL + Bytes(1),
        _ => Bytes(0),
    }
}
