//! Finds the settings files of a session, and merges them by their order of precedence.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cat_hook::cat_hooks;
use super::file::{AgentsMode, Owner, SettingsFile};
use super::read_rules::ReadRules;
use super::{LOCAL_FILE, Layer, NO_FILES, NOTHING_ON_DEMAND, PLAIN_MODES, SHARED_FILE, Settings, Start, managed};
use crate::clients::claude::CLAUDE_FOLDER;
use crate::clients::claude::limits::ModelSettings;
use crate::clients::claude::project::{
    added_folder, config_folder, has_approved_external_imports, local_settings_owner, managed_folder,
};
use crate::model::{Finder, Machine, Reader};

/// Reads each settings file once, however many start folders share it.
pub struct SettingsReader<'a> {
    machine: Option<&'a Machine>,
    config_folder: Option<PathBuf>,
    pub(super) managed: Vec<PathBuf>,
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
            Some(machine) => local_settings_owner(&folder, &machine.home),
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
        let hooks = cat_hooks(reader, &with_hooks.cloned().collect::<Vec<_>>(), &folder);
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
