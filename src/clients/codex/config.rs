//! Codex's config files, as far as they decide which instruction files load and how much of them.
//!
//! For each key, the first of these that sets it wins: the administrator's `managed_config.toml`, each
//! `.codex/config.toml` from the start folder up, the user's `config.toml`, and the system's.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{AGENTS_MD, FOLDER, HOME_VARIABLE, OVERRIDE_MD, PROFILE, SYSTEM_VARIABLE};
use crate::error::{Error, Result};
use crate::model::config_file::{self, FileNames};
use crate::model::{Machine, Reader};
use crate::paths;
use crate::text::{Bytes, Source};

const CONFIG_FILE: &str = "config.toml";

#[derive(Default)]
pub(super) struct Configs {
    managed: Option<Config>,
    of_folders: HashMap<PathBuf, Config>,
    user: Option<Config>,
    system: Option<Config>,
    fallback_names: FileNames,
}

/// One file. It keeps only the keys that we need, since others can hold credentials.
#[derive(Deserialize)]
pub(super) struct Config {
    #[serde(skip)]
    pub path: PathBuf,
    #[serde(skip)]
    is_personal: bool,
    project_doc_max_bytes: Option<Bytes>,
    project_doc_fallback_filenames: Option<Vec<String>>,
    pub project_root_markers: Option<Vec<String>>,
    /// By the path of a folder.
    #[serde(default)]
    pub projects: BTreeMap<String, ProjectTable>,
}

#[derive(Deserialize)]
pub(super) struct ProjectTable {
    pub trust_level: Option<TrustLevel>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum TrustLevel {
    Trusted,
    Untrusted,
}

/// What is in force for a session.
pub(super) struct Settings<'a> {
    pub budget: Bytes,
    /// The names of instruction files, in order of preference.
    pub names: Vec<&'a str>,
}

impl Configs {
    /// Reads the configs that belong to no project.
    pub fn of_machine(reader: &Reader, machine: &Machine, start: &Path) -> Result<Self> {
        let system = system_folder(machine, start);
        let mut configs = Self::default();
        if !cfg!(windows) {
            configs.managed = configs.read(reader, system.join("managed_config.toml"))?;
        }
        configs.user = configs.read(reader, user_folder(machine, start).join(CONFIG_FILE))?;
        configs.system = configs.read(reader, system.join(CONFIG_FILE))?;
        Ok(configs)
    }

    /// Reads the `.codex/config.toml` of a folder, if it has one.
    pub fn add_folder(&mut self, reader: &mut Reader, folder: &Path) {
        let path = folder.join(FOLDER).join(CONFIG_FILE);
        if self.user.as_ref().is_some_and(|user| user.path == path) {
            return;
        }
        match self.read(reader, path) {
            Ok(config) => self.of_folders.extend(config.map(|config| (folder.to_owned(), config))),
            Err(problem) => reader.problems.push(problem),
        }
    }

    /// The folders that have a config of their own.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.of_folders.keys().map(PathBuf::as_path)
    }

    /// The configs that may mark a root or trust a project, strongest first. A project's own may not.
    pub fn outside_projects(&self) -> impl Iterator<Item = &Config> {
        [&self.managed, &self.user, &self.system].into_iter().flatten()
    }

    pub fn settings(&self, start: &Path, with_personal: bool) -> Settings<'_> {
        let of_folders = start.ancestors().filter_map(|folder| self.of_folders.get(folder));
        let present = of_folders.filter(|config| with_personal || !config.is_personal);
        let configs: Vec<&Config> = self.managed.iter().chain(present).chain(&self.user).chain(&self.system).collect();
        let budget = configs.iter().find_map(|config| config.project_doc_max_bytes).or(PROFILE.budget_bytes);
        let fallbacks = configs.into_iter().find_map(|config| config.project_doc_fallback_filenames.as_ref());
        Settings {
            budget: budget.unwrap_or_default(),
            names: file_names(fallbacks.into_iter().flatten().map(String::as_str)),
        }
    }

    /// The names that Codex reads from one start folder or another.
    pub fn every_name(&self) -> Vec<&str> {
        let mut names = file_names(self.fallback_names.iter());
        names.sort_unstable();
        names
    }

    fn read(&mut self, reader: &Reader, path: PathBuf) -> Result<Option<Config>> {
        let Some((_, bytes)) = config_file::read(reader.finder, &path)? else { return Ok(None) };
        let source = Source::new(String::from_utf8_lossy(&bytes).into_owned());
        let config: Config = toml::from_str(source.text()).map_err(|fault| {
            // The parser's own message can quote the file.
            let line = source.line_at(fault.span().unwrap_or_default().start);
            Error::file(&path, format!("line {line} is not valid, so Codex refuses to start"))
        })?;
        self.fallback_names.add(&path, config.project_doc_fallback_filenames.as_deref().unwrap_or_default())?;
        Ok(Some(Config { is_personal: reader.is_personal(&path), path, ..config }))
    }
}

pub(super) fn user_folder(machine: &Machine, start: &Path) -> PathBuf {
    machine.variables.get(HOME_VARIABLE).map_or_else(|| machine.home.join(FOLDER), |folder| paths::join(start, folder))
}

fn system_folder(machine: &Machine, start: &Path) -> PathBuf {
    let usual = if cfg!(windows) { r"C:\ProgramData\OpenAI\Codex" } else { "/etc/codex" };
    paths::join(start, machine.variables.get(SYSTEM_VARIABLE).unwrap_or(usual))
}

fn file_names<'a>(fallbacks: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut names = vec![OVERRIDE_MD, AGENTS_MD];
    for name in fallbacks.map(str::trim) {
        if Path::new(name).file_name() == Some(name.as_ref()) && name != ".git" && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}
