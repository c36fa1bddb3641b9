//! Everything on disk that bears on what Claude Code loads: the instruction files, what they import, and the settings.
//!
//! What is then loaded, and when, is for `session` to say.

mod addons;
mod build;
mod checkout;
mod discover;
pub(super) mod graph;
mod intent;
mod machine;
mod plugins;
mod stray;
mod stray_skills;
mod strays;

use std::collections::HashMap;
use std::ffi::OsString;
use std::ops::{Deref, Index};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::addons::{Addon, Addons, SKILL_MD};
pub use self::checkout::local_settings_owner;
pub use self::intent::{Intent, Obstacle};
pub use self::machine::{MEMORY_MD, added_folder, config_folder, has_approved_external_imports, managed_folder};
pub use self::stray::{Misplaced, Stray, StrayKind};
use super::settings::{Settings, Start};
use super::{ClaudeText, Mention, Scope};
use crate::model::{File, FileId, Reference, StartAt};
use crate::paths;
use crate::version::Version;

pub struct ClaudeProject {
    pub root: PathBuf,
    pub version: Version,
    /// The folders in which people start, each with its settings. There is always a first.
    pub starts: Vec<Start>,
    /// The folders that hold instruction files, parents first.
    pub folders: Vec<Folder>,
    /// In a linked worktree, the files of the main checkout that the client passes over.
    pub skipped: Vec<Folder>,
    /// The folders that are given to `--add-dir`, in that order, each with the files that it offers.
    pub added: Vec<Folder>,
    pub managed: Option<Folder>,
    pub user: Option<Folder>,
    /// Auto memory's index, where it exists and is switched on.
    pub memory: Option<Reference>,
    pub strays: Vec<Stray>,
    /// The folders that hold skills, commands, subagents or styles, parents first.
    pub addons: Vec<Addons>,
    pub user_addons: Option<Addons>,
    /// Those of the folders that are given to `--add-dir`.
    pub added_addons: Vec<Addons>,
    /// Those of the plugins that the user has installed and that are enabled here.
    pub plugins: Vec<Addons>,
    /// By name, how much the user has used each skill. Empty for a new user.
    pub skill_usage: HashMap<String, f64>,
    /// The indexes that subagents keep, by the path at which the client looks.
    pub agent_memories: HashMap<PathBuf, Reference>,
    /// The client looks for add-ons no higher than this, which is the top of the repository.
    pub addons_top: Option<PathBuf>,
    /// The other folders that have settings, if the project was read for an edit.
    other_starts: Vec<Start>,
    /// What is in force in a folder that has no settings.
    no_settings: Settings,
    /// By id. Every file that any client found is here, since `@` tokens in any of them may be meant as imports.
    files: Vec<ClaudeFile>,
    file_ids: foldhash::HashMap<OsString, FileId>,
    folder_indices: foldhash::HashMap<OsString, usize>,
}

/// A file, with the imports that Claude Code finds in it.
#[derive(Debug)]
pub struct ClaudeFile {
    file: Arc<File>,
    /// The `@` tokens that import something, or may be meant to.
    pub imports: Vec<Import>,
}

#[derive(Debug)]
pub struct Import {
    pub mention: Mention,
    /// Where the client looks, if it takes the token for an import.
    pub reference: Option<Reference>,
    /// The existing file that the author meant, when the client will not load it.
    pub intent: Option<Box<Intent>>,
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
}

impl ClaudeProject {
    pub fn files(&self) -> impl ExactSizeIterator<Item = (FileId, &ClaudeFile)> {
        self.files.iter().map(|file| (file.id, file))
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

    pub fn settings_at(&self, start: StartAt, with_personal: bool) -> &Settings {
        // Both lists have parents first, which is the order in which paths compare.
        let find =
            |starts: &'_ [Start]| starts.binary_search_by(|known| known.folder.as_path().cmp(start.folder())).ok();
        let known = [&self.starts, &self.other_starts].into_iter().find_map(|starts| Some(&starts[find(starts)?]));
        match (start, known) {
            (StartAt::Folder(_), Some(known)) if with_personal => &known.own,
            (StartAt::Folder(_), Some(known)) => &known.shared,
            _ => &self.no_settings,
        }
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

impl Index<FileId> for ClaudeProject {
    type Output = ClaudeFile;

    fn index(&self, id: FileId) -> &ClaudeFile {
        &self.files[id.index()]
    }
}

impl Deref for ClaudeFile {
    type Target = File;

    fn deref(&self) -> &File {
        &self.file
    }
}

impl ClaudeFile {
    /// What its `paths` take in, when it is loaded as a rule or by one.
    pub fn scope(&self) -> Option<&Scope> {
        self.document()?.scope()
    }

    pub fn imported_files(&self) -> impl Iterator<Item = FileId> {
        self.imports.iter().filter_map(|import| import.reference.as_ref()?.file())
    }
}

impl Import {
    /// Where the client looks, if that is a file with credentials which it would load.
    pub fn secret(&self) -> Option<&Reference> {
        self.reference.as_ref().filter(|it| it.is_secret && super::limits().loads_extension_of(&it.path))
    }
}

impl Folder {
    /// Every file here that the client looks for by name.
    pub fn entries(&self) -> impl Iterator<Item = &Reference> {
        self.claude.iter().chain(&self.local).chain(&self.rules).chain(&self.agents)
    }
}
