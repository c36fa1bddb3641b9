//! Claude Code's settings, as far as they decide what loads.

mod cat;
mod exclude;
mod file;
mod hook;
mod hook_switch;
mod read_rules;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use exclude::Exclude;
pub use file::{AgentsMode, Fault, SettingsFile};
pub use hook::{CatHook, Event};
pub use hook_switch::HookSwitches;

use self::read_rules::ReadRules;
use super::CLAUDE_FOLDER;
use super::project::{added_folder, config_folder, has_approved_external_imports, managed_folder};
use crate::model::{Ban, Finder, Machine, Reader, Variables};
use crate::paths;
use crate::tree::Tree;

pub const SHARED_FILE: &str = "settings.json";
pub const LOCAL_FILE: &str = "settings.local.json";

/// A folder that a session starts in.
pub struct Start {
    pub folder: PathBuf,
    /// The files that a session here reads, in rising order of precedence.
    pub files: Vec<Arc<SettingsFile>>,
    /// With personal files.
    pub own: Settings,
    /// What every clone has.
    pub shared: Settings,
    pub hooks: Vec<CatHook>,
}

#[derive(Default)]
pub struct Settings {
    pub variables: Variables,
    pub model: Option<String>,
    pub agents_mode: AgentsMode,
    pub external_imports_approved: bool,
    /// The folders outside the start that `permissions.additionalDirectories` and `--add-dir` add to the session.
    pub added_folders: Vec<PathBuf>,
    pub(super) auto_memory: Option<bool>,
    pub(super) memory_folder: Option<String>,
    layers: Vec<Layer>,
}

/// One file, with its rules anchored for one start folder.
struct Layer {
    file: Arc<SettingsFile>,
    denied: ReadRules,
    asked: ReadRules,
}

impl Settings {
    /// The `claudeMdExcludes` pattern that matches `path`.
    pub fn excluding(&self, path: &Path) -> Option<Ban<'_>> {
        let path = std::cell::LazyCell::new(|| paths::slashed(path));
        self.layers.iter().find_map(|Layer { file, .. }| {
            let exclude = file.values().excludes.iter().find(|exclude| exclude.matches_slashed(&path))?;
            Some(Ban { settings: &file.path, written: &exclude.written })
        })
    }

    /// The `permissions.deny` rule that forbids a Read of `path`.
    pub fn denying(&self, path: &Path) -> Option<Ban<'_>> {
        self.layers.iter().find_map(|layer| {
            Some(Ban { settings: &layer.file.path, written: layer.denied.matching(path, &self.added_folders)? })
        })
    }

    /// The `permissions.ask` rule that holds up a Read of `path`. It hides no instruction file.
    pub fn asking(&self, path: &Path) -> Option<Ban<'_>> {
        self.layers.iter().find_map(|layer| {
            Some(Ban { settings: &layer.file.path, written: layer.asked.matching(path, &self.added_folders)? })
        })
    }

    pub fn loads_nothing(&self) -> bool {
        self.variables.is_on("CLAUDE_CODE_DISABLE_CLAUDE_MDS")
    }
}

pub(super) fn has_settings(tree: &dyn Tree, folder: &Path) -> bool {
    [SHARED_FILE, LOCAL_FILE]
        .iter()
        .any(|name| matches!(tree.kind(&folder.join(CLAUDE_FOLDER).join(name)), Ok(Some(_))))
}

/// Reads each settings file once, however many start folders share it.
pub(super) struct SettingsReader<'a> {
    machine: Option<&'a Machine>,
    config_folder: Option<PathBuf>,
    known: HashMap<PathBuf, Option<Arc<SettingsFile>>>,
}

impl<'a> SettingsReader<'a> {
    pub fn new(machine: Option<&'a Machine>) -> Self {
        Self { machine, config_folder: None, known: HashMap::new() }
    }

    /// The user's folder, known once a start folder has been read.
    pub fn config_folder(&self) -> Option<&Path> {
        self.config_folder.as_deref()
    }

    pub fn start(&mut self, reader: &mut Reader, folder: PathBuf) -> Start {
        let user = self.machine.and_then(|machine| self.user_file(reader, machine, &folder));
        let top = match self.machine {
            Some(machine) => super::project::local_settings_owner(&folder, &machine.home),
            None => Some(reader.finder.tree.root().to_owned()),
        };
        let mut paths: Vec<PathBuf> =
            [SHARED_FILE, LOCAL_FILE].map(|name| folder.join(CLAUDE_FOLDER).join(name)).into();
        paths.extend(top.filter(|top| *top != folder).map(|top| top.join(CLAUDE_FOLDER).join(LOCAL_FILE)));
        paths.extend(self.machine.map(|_| managed_folder().join("managed-settings.json")));
        let project: Vec<Arc<SettingsFile>> = paths.into_iter().filter_map(|path| self.file(reader, path)).collect();

        let merge = |with_personal: bool| {
            let counted = project.iter().filter(|file| with_personal || !file.is_personal);
            self.merge(user.as_ref(), counted, &folder, reader.finder)
        };
        let (own, shared) = (merge(true), merge(false));
        let files: Vec<_> = user.into_iter().chain(project).collect();
        let hooks = hook::cat_hooks(reader, &files, &folder);
        Start { folder, files, own, shared, hooks }
    }

    /// The user's settings can themselves move the folder that they are read from.
    fn user_file(&mut self, reader: &mut Reader, machine: &Machine, start: &Path) -> Option<Arc<SettingsFile>> {
        let mut machine = machine.clone();
        if let Some(first) = self.file(reader, config_folder(&machine, start).join(SHARED_FILE)) {
            machine.variables.override_with(&first.values().variables);
        }
        let folder = self.config_folder.insert(config_folder(&machine, start)).clone();
        self.file(reader, folder.join(SHARED_FILE))
    }

    fn file(&mut self, reader: &mut Reader, path: PathBuf) -> Option<Arc<SettingsFile>> {
        self.known.entry(path).or_insert_with_key(|path| SettingsFile::read(reader, path).map(Arc::new)).clone()
    }

    fn merge<'f>(
        &self,
        user: Option<&'f Arc<SettingsFile>>,
        project: impl Iterator<Item = &'f Arc<SettingsFile>>,
        start: &Path,
        finder: Finder,
    ) -> Settings {
        let mut settings = Settings {
            variables: self.machine.map(|machine| machine.variables.clone()).unwrap_or_default(),
            agents_mode: user.and_then(|file| file.values().agents_mode).unwrap_or_default(),
            external_imports_approved: self
                .machine
                .is_some_and(|machine| has_approved_external_imports(machine, start)),
            ..Settings::default()
        };
        let mut reads_agents = true;
        let user = user.zip(self.config_folder());
        for (file, anchor) in user.into_iter().chain(project.map(|file| (file, start))) {
            let values = file.values();
            settings.variables.override_with(&values.variables);
            settings.added_folders.extend(values.added_folders.iter().map(|it| added_folder(it, start, finder.home)));
            settings.model = values.model.clone().or(settings.model);
            settings.auto_memory = values.auto_memory.or(settings.auto_memory);
            settings.memory_folder = values.memory_folder.clone().or(settings.memory_folder);
            reads_agents = values.agents_plugin.unwrap_or(reads_agents);
            let [denied, asked] =
                [&values.denials, &values.asks].map(|rules| ReadRules::new(rules, start, anchor, finder));
            settings.layers.push(Layer { file: file.clone(), denied, asked });
        }
        if !reads_agents {
            settings.agents_mode = AgentsMode::ClaudeOnly;
        }
        settings
    }
}
