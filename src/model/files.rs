//! The files that any client was found to read. Each is read once, and has one id for all clients.

use std::ffi::OsString;
use std::ops::Index;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::is_secret;
use crate::document::Document;
use crate::paths;
use crate::text::Bytes;

pub struct Files {
    pub root: PathBuf,
    pub(super) all: Vec<Arc<File>>,
    /// By real path.
    pub(super) ids: HashMap<OsString, FileId>,
    pub(super) has_personal: bool,
    pub(super) secrets: HashSet<FileId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub(super) usize);

impl FileId {
    /// Ids count up from zero, so they can index a list.
    pub fn index(self) -> usize {
        self.0
    }
}

#[derive(Debug)]
pub struct File {
    pub id: FileId,
    /// With links resolved.
    pub path: PathBuf,
    pub content: Content,
    /// A clone may lack it. See [`crate::tree::Tree::is_personal`].
    pub is_personal: bool,
}

#[derive(Debug)]
pub enum Content {
    Text(Arc<Document>),
    /// Over [`super::MAX_FILE`], and so not read.
    TooLarge(Bytes),
    Unreadable,
}

/// A path that a client tries, and what it finds there.
#[derive(Clone, Debug)]
pub struct Reference {
    /// As it is named, before links are resolved.
    pub path: PathBuf,
    pub target: Target,
    pub is_personal: bool,
    /// By its own name or that of a link's target, it holds credentials.
    pub is_secret: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    File(FileId),
    Missing,
    /// A link that leads back to itself.
    Loop,
    Folder,
    /// A FIFO, socket or device.
    Special,
    /// A file with an extension that the client does not load.
    Refused,
    /// Outside the project, and so not looked at.
    Outside(PathBuf),
    Unreadable,
}

impl Files {
    pub fn files(&self) -> impl ExactSizeIterator<Item = (FileId, &File)> {
        self.all.iter().map(|file| (file.id, &**file))
    }

    pub fn file_at(&self, real_path: &Path) -> Option<FileId> {
        self.ids.get(real_path.as_os_str()).copied()
    }

    /// Whether any file, or link to one, may be missing from another clone.
    pub fn has_personal(&self) -> bool {
        self.has_personal
    }

    /// Whether a file holds credentials, by its own name or that of a link to it.
    pub fn is_secret(&self, file: FileId) -> bool {
        self.secrets.contains(&file)
    }

    /// How output names a path.
    pub fn display(&self, path: &Path) -> String {
        paths::display(&self.root, path)
    }

    /// How output names a file.
    pub fn name(&self, file: FileId) -> String {
        self.display(&self[file].path)
    }
}

impl Index<FileId> for Files {
    type Output = File;

    fn index(&self, id: FileId) -> &File {
        &self.all[id.0]
    }
}

impl File {
    pub fn document(&self) -> Option<&Document> {
        if let Content::Text(document) = &self.content { Some(document) } else { None }
    }

    pub fn size(&self) -> Bytes {
        match &self.content {
            Content::Text(document) => document.size(),
            Content::TooLarge(size) => *size,
            Content::Unreadable => Bytes(0),
        }
    }

    /// Whether it is written as Markdown. In code or data, `@name` and `# title` mean something else.
    ///
    /// Only prose is ever quoted in a finding, since a pull request can import `.env` or link to it.
    pub fn is_prose(&self) -> bool {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_markdown = [".md", ".mdc", ".mdx", ".markdown"].iter().any(|ending| name.ends_with(ending));
        let is_text = name == "readme" || [".txt", ".text", "rules"].iter().any(|ending| name.ends_with(ending));
        is_markdown || (is_text && !self.is_personal && !is_secret(&self.path, true))
    }
}

impl Reference {
    pub fn refused(path: PathBuf) -> Self {
        Self { path, target: Target::Refused, is_personal: false, is_secret: false }
    }

    pub fn file(&self) -> Option<FileId> {
        if let Target::File(id) = self.target { Some(id) } else { None }
    }
}
