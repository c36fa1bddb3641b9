//! Claude Code's settings, as far as they decide what loads.

mod cat;
mod exclude;
mod file;
mod hook;
mod hook_switch;
mod managed;
mod read_rules;
mod shape;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use exclude::Exclude;
pub use file::{AgentsMode, Fault, SettingsFile};
pub use hook::{CatHook, Event};
pub use hook_switch::HookSwitches;

use self::file::Owner;
use self::read_rules::ReadRules;
use super::limits::{ModelSettings, Selector};
use super::project::{added_folder, config_folder, has_approved_external_imports, managed_folder};
use super::{CLAUDE_FOLDER, CLIENT};
use crate::clients::claude::skills::settings::AddonSettings;
use crate::document::Documents;
use crate::model::{Ban, Finder, Machine, Reader, Reference, Request, Switch, Variables, When};
use crate::paths;
use crate::tree::Tree;
use crate::version::Version;

pub const SHARED_FILE: &str = "settings.json";
pub const LOCAL_FILE: &str = "settings.local.json";

const NO_FILES: &str = "CLAUDE_CODE_DISABLE_CLAUDE_MDS";
/// These switch off hooks as well as files. A project's settings cannot set them.
const PLAIN_MODES: [&str; 2] = ["CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"];
/// A project's settings cannot set this either.
const NOTHING_ON_DEMAND: &str = "CLAUDE_CODE_DISABLE_ATTACHMENTS";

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
    models: ModelSettings,
    /// The variables that switch loading off, and are on.
    switches: Vec<(&'static str, Option<Arc<SettingsFile>>)>,
    pub addons: AddonSettings,
    pub agents_mode: AgentsMode,
    pub external_imports_approved: bool,
    /// The folders outside the start that `permissions.additionalDirectories` and `--add-dir` add to the session.
    pub added_folders: Vec<PathBuf>,
    auto_memory: Option<bool>,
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

    /// The `permissions.deny` rule that forbids a subagent. `Task` is the tool's former name.
    pub fn denying_subagent(&self, name: &str) -> Option<Ban<'_>> {
        let names_it = |rule: &&String| {
            let rest = rule.strip_prefix("Agent(").or(rule.strip_prefix("Task("));
            rest.and_then(|rest| rest.strip_suffix(')')) == Some(name)
        };
        self.layers.iter().find_map(|Layer { file, .. }| {
            Some(Ban { settings: &file.path, written: file.values().denials.iter().find(names_it)? })
        })
    }

    /// Whether the client runs without the user's and the project's additions.
    pub fn is_plain_mode(&self) -> bool {
        self.switches.iter().any(|(variable, _)| PLAIN_MODES.contains(variable))
    }

    pub fn has_auto_memory(&self) -> bool {
        let is_off = self.variables.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY").and_then(crate::model::is_truthy);
        !is_off.unwrap_or(self.auto_memory == Some(false))
    }

    /// The variable that keeps instruction files from loading at this moment.
    pub fn switch_against(&self, when: When) -> Option<Switch<'_>> {
        let mut switches = self.switches.iter();
        let (variable, file) = switches.find(|(variable, _)| *variable != NOTHING_ON_DEMAND || when == When::Demand)?;
        Some(Switch { variable, settings: file.as_ref().map(|file| file.path.as_path()) })
    }

    /// Whether this variable, which switches loading off, is on.
    pub fn has_switch(&self, variable: &str) -> bool {
        self.switches.iter().any(|(name, _)| *name == variable)
    }

    /// The text of the managed `claudeMd`, and the file that holds it.
    pub fn policy(&self) -> Option<(&Reference, &str)> {
        let (file, text) = self.layers.iter().rev().find_map(|layer| layer.file.values().policy.as_ref())?;
        (!text.is_empty()).then_some((file, text))
    }

    /// What chooses the model under these settings. `variables` may be more than the settings know of.
    pub fn selector<'a>(&'a self, variables: &'a Variables, version: Version) -> Selector<'a> {
        Selector { variables, settings: &self.models, version }
    }
}

impl Start {
    /// The settings of a session in a tree's root, with no instruction file read.
    pub fn in_root(tree: &dyn Tree, request: &Request) -> Self {
        let documents = Documents::default();
        let mut reader = Reader::new(tree, &documents, request, [&CLIENT].into_iter());
        SettingsReader::new(request.machine).start(&mut reader, tree.root().to_owned())
    }
}

/// In words, the first value in these settings that the client does not accept.
pub fn wrong_value(settings: &serde_json::Value) -> Option<String> {
    shape::mismatch(settings).map(|mismatch| mismatch.cause())
}

/// Lists add up, but a managed `availableModels` replaces those of the other files.
fn merge_models(files: &[&Arc<SettingsFile>]) -> ModelSettings {
    let is_managed_list =
        |file: &&Arc<SettingsFile>| file.owner == Owner::Organisation && file.values().models.available.is_some();
    let has_managed_list = files.iter().any(is_managed_list);
    let mut merged = ModelSettings::default();
    for file in files {
        let models = &file.values().models;
        merged.model = models.model.clone().or(merged.model);
        merged.enforces_available = models.enforces_available.or(merged.enforces_available);
        let replaced: HashSet<&String> = models.overrides.iter().map(|(model, _)| model).collect();
        merged.overrides.retain(|(model, _)| !replaced.contains(model));
        merged.overrides.extend(models.overrides.iter().cloned());
        if let Some(available) = &models.available
            && (!has_managed_list || is_managed_list(file))
        {
            merged.available.get_or_insert_default().extend(available.iter().cloned());
        }
    }
    merged
}

/// Each variable that switches loading off and is on, with the file that has the last word on it.
fn switches(files: &[&Arc<SettingsFile>], machine: Option<&Machine>) -> Vec<(&'static str, Option<Arc<SettingsFile>>)> {
    let on = [NO_FILES].into_iter().chain(PLAIN_MODES).chain([NOTHING_ON_DEMAND]).filter_map(|variable| {
        let mut counted = files.iter().rev().filter(|file| variable == NO_FILES || file.owner != Owner::Project);
        let file = counted.find(|file| file.values().set_variables.contains(&variable));
        let variables = file.map(|file| &file.values().variables).or(machine.map(|machine| &machine.variables))?;
        variables.is_on(variable).then(|| (variable, file.map(|&file| file.clone())))
    });
    on.collect()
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
    managed: Vec<PathBuf>,
    known: HashMap<PathBuf, Option<Arc<SettingsFile>>>,
}

impl<'a> SettingsReader<'a> {
    pub fn new(machine: Option<&'a Machine>) -> Self {
        let managed = machine.map(|_| managed::paths(managed_folder())).unwrap_or_default();
        Self { machine, managed, config_folder: None, known: HashMap::new() }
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
        let managed = self.managed.iter().map(|path| (path.clone(), Owner::Organisation));
        let paths: Vec<_> = paths.into_iter().map(|path| (path, Owner::Project)).chain(managed).collect();
        let project: Vec<_> = paths.into_iter().filter_map(|(path, owner)| self.file(reader, path, owner)).collect();

        let merge = |with_personal: bool| {
            let counted = project.iter().filter(|file| with_personal || !file.is_personal);
            self.merge(user.as_ref(), counted, &folder, reader.finder)
        };
        let (own, shared) = (merge(true), merge(false));
        let files: Vec<_> = user.into_iter().chain(project).collect();
        let is_plain_mode = own.is_plain_mode();
        let with_hooks = files.iter().filter(|file| !is_plain_mode || file.owner == Owner::Organisation);
        let hooks = hook::cat_hooks(reader, &with_hooks.cloned().collect::<Vec<_>>(), &folder);
        Start { folder, files, own, shared, hooks }
    }

    /// The user's settings can themselves move the folder that they are read from.
    fn user_file(&mut self, reader: &mut Reader, machine: &Machine, start: &Path) -> Option<Arc<SettingsFile>> {
        let mut machine = machine.clone();
        if let Some(first) = self.file(reader, config_folder(&machine, start).join(SHARED_FILE), Owner::User) {
            machine.variables.override_with(&first.values().variables);
        }
        let folder = self.config_folder.insert(config_folder(&machine, start)).clone();
        self.file(reader, folder.join(SHARED_FILE), Owner::User)
    }

    fn file(&mut self, reader: &mut Reader, path: PathBuf, owner: Owner) -> Option<Arc<SettingsFile>> {
        self.known.entry(path).or_insert_with_key(|path| SettingsFile::read(reader, path, owner).map(Arc::new)).clone()
    }

    fn merge<'f>(
        &self,
        user: Option<&'f Arc<SettingsFile>>,
        project: impl Iterator<Item = &'f Arc<SettingsFile>>,
        start: &Path,
        finder: Finder,
    ) -> Settings {
        let files: Vec<&Arc<SettingsFile>> = user.into_iter().chain(project).collect();
        let mut user_or_managed = files.iter().rev().filter(|file| file.owner != Owner::Project);
        let allows_managed_rules_only = files.iter().rev().find_map(|file| file.values().allows_managed_rules_only);
        let mut settings = Settings {
            models: merge_models(&files),
            switches: switches(&files, self.machine),
            variables: self.machine.map(|machine| machine.variables.clone()).unwrap_or_default(),
            agents_mode: user_or_managed.find_map(|file| file.values().agents_mode).unwrap_or_default(),
            external_imports_approved: self
                .machine
                .is_some_and(|machine| has_approved_external_imports(machine, start)),
            ..Settings::default()
        };
        let mut reads_agents = true;
        for &file in &files {
            let anchor = if file.owner == Owner::User { self.config_folder().unwrap_or(start) } else { start };
            let values = file.values();
            settings.variables.override_with(&values.variables);
            settings.added_folders.extend(values.added_folders.iter().map(|it| added_folder(it, start, finder.home)));
            settings.addons.override_with(&values.addons);
            settings.auto_memory = values.auto_memory.or(settings.auto_memory);
            settings.memory_folder = values.memory_folder.clone().or(settings.memory_folder);
            reads_agents = values.agents_plugin.unwrap_or(reads_agents);
            let has_rules = file.owner == Owner::Organisation || allows_managed_rules_only != Some(true);
            let [denied, asked] = [&values.denials, &values.asks]
                .map(|rules| ReadRules::new(if has_rules { rules } else { &[] }, start, anchor, finder));
            settings.layers.push(Layer { file: file.clone(), denied, asked });
        }
        if !reads_agents {
            settings.agents_mode = AgentsMode::ClaudeOnly;
        }
        settings
    }
}
