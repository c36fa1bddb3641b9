//! Everything on disk that bears on loading: the instruction files, what they import, and the clients' settings.
//!
//! Each file is read and parsed once, here. What is then loaded, and when, is for `load` to say.

mod build;
pub mod codex;
mod discover;
mod graph;
mod intent;
mod machine;
mod payload;
mod search;
mod secret;
pub mod settings;
mod strays;

use std::collections::HashMap;
use std::ffi::OsString;
use std::ops::Index;
use std::path::{Path, PathBuf};

pub use build::{Reach, Request};
pub use intent::{Intent, Obstacle};
pub use machine::{MEMORY_MD, Machine};
pub use search::{Hit, Search};
pub use secret::is_secret;
pub use strays::{Stray, StrayKind};

use crate::document::{Document, Mention};
use crate::error::Error;
use crate::paths;
use crate::profile::Client;
use crate::scope::Scope;
use crate::text::Bytes;

pub const CLAUDE_MD: &str = "CLAUDE.md";
pub const CLAUDE_LOCAL_MD: &str = "CLAUDE.local.md";
pub const AGENTS_MD: &str = "AGENTS.md";
pub const CLAUDE_FOLDER: &str = ".claude";
pub const RULES_FOLDER: &str = "rules";

pub struct Project {
    pub root: PathBuf,
    pub client: Client,
    /// The folders that a session may start in, each with its settings. There is always a first.
    pub starts: Vec<settings::Start>,
    /// The folders that hold instruction files, parents first.
    pub folders: Vec<Folder>,
    pub managed: Option<Folder>,
    pub user: Option<Folder>,
    /// Auto memory's index, where it exists and is switched on.
    pub memory: Option<Reference>,
    pub codex: codex::Setup,
    pub strays: Vec<Stray>,
    /// What could not be read. A command carries on past these, then exits with 2.
    pub problems: Vec<Error>,
    files: Vec<File>,
    file_ids: HashMap<OsString, FileId>,
    folder_indices: HashMap<OsString, usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(usize);

impl FileId {
    /// Its place among [`Project::files`].
    pub fn index(self) -> usize {
        self.0
    }
}

#[derive(Debug)]
pub struct File {
    /// With links resolved.
    pub path: PathBuf,
    pub content: Content,
    /// What its `paths` take in, when it is loaded as a rule or by one.
    pub scope: Option<Scope>,
    /// The `@` tokens that import something, or may be meant to.
    pub imports: Vec<Import>,
    /// A clone may lack it. See [`crate::tree::Tree::is_personal`].
    pub is_personal: bool,
}

#[derive(Debug)]
pub enum Content {
    Text(Box<Document>),
    /// Over the size at which the client skips a file. It was not read.
    TooLarge(Bytes),
    Unreadable,
}

#[derive(Debug)]
pub struct Import {
    pub mention: Mention,
    /// Where the client looks, if it takes the token for an import.
    pub reference: Option<Reference>,
    /// The existing file that the author meant, when the client will not load it.
    pub intent: Option<Box<Intent>>,
}

/// A path that a client tries, and what it finds there.
#[derive(Clone, Debug)]
pub struct Reference {
    /// As it is named, before links are resolved.
    pub path: PathBuf,
    pub target: Target,
    pub is_personal: bool,
    /// By its own name or that of a link's target, it holds credentials, and the client would load such a file.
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

/// The instruction files that one folder offers.
#[derive(Debug, Default)]
pub struct Folder {
    pub path: PathBuf,
    /// `CLAUDE.md`, then `.claude/CLAUDE.md`.
    pub claude: Vec<Reference>,
    pub local: Option<Reference>,
    pub rules: Vec<Reference>,
    /// `AGENTS.md`, then `.claude/AGENTS.md`.
    pub agents: Vec<Reference>,
    /// Every file here with a name that Codex may read.
    pub codex: Vec<Reference>,
}

impl Project {
    pub fn files(&self) -> impl ExactSizeIterator<Item = (FileId, &File)> {
        self.files.iter().enumerate().map(|(index, file)| (FileId(index), file))
    }

    pub fn file_at(&self, real_path: &Path) -> Option<FileId> {
        self.file_ids.get(real_path.as_os_str()).copied()
    }

    pub fn folder_at(&self, path: &Path) -> Option<&Folder> {
        self.folder_indices.get(path.as_os_str()).map(|&index| &self.folders[index])
    }

    /// The folders with instruction files from the top of the file system down to `path`.
    pub fn folders_down_to(&self, path: &Path) -> Vec<&Folder> {
        let mut folders: Vec<&Folder> = path.ancestors().filter_map(|folder| self.folder_at(folder)).collect();
        folders.reverse();
        folders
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

impl Index<FileId> for Project {
    type Output = File;

    fn index(&self, id: FileId) -> &File {
        &self.files[id.0]
    }
}

impl File {
    pub fn document(&self) -> Option<&Document> {
        if let Content::Text(document) = &self.content { Some(document) } else { None }
    }

    pub fn imported_files(&self) -> impl Iterator<Item = FileId> {
        self.imports.iter().filter_map(|import| import.reference.as_ref()?.file())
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

impl Import {
    /// Where the client looks, if that is a file with credentials.
    pub fn secret(&self) -> Option<&Reference> {
        self.reference.as_ref().filter(|reference| reference.is_secret)
    }
}

impl Reference {
    pub fn file(&self) -> Option<FileId> {
        if let Target::File(id) = self.target { Some(id) } else { None }
    }
}

impl Folder {
    /// Every file here that Claude Code looks for by name.
    pub fn claude_references(&self) -> impl Iterator<Item = &Reference> {
        self.claude.iter().chain(&self.local).chain(&self.rules).chain(&self.agents)
    }
}
