//! Codex's configuration, as far as it decides which files load and how much of them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{AGENTS_MD, FOLDER, OVERRIDE_MD, PROFILE};
use crate::error::{Error, Result};
use crate::model::{Machine, Reader, Reference, Request};
use crate::paths;
use crate::text::{Bytes, Source};
use crate::tree::{Kind, Repository, Resolved};

const CONFIG_FILE: &str = "config.toml";
const MAX_CONFIG: Bytes = Bytes(4 << 20);

#[derive(Debug, Default)]
pub struct Setup {
    /// Where the chain of files begins. `None` if Codex will not read this project.
    pub top: Option<PathBuf>,
    /// The user's own files, in order of preference.
    pub user_files: Vec<Reference>,
    user_config: Config,
    /// The trusted `.codex/config.toml` of each folder that has one, and whether that file is personal.
    project_configs: HashMap<PathBuf, (Config, bool)>,
}

/// The keys that we need. No other is kept.
#[derive(Debug, Default, Deserialize)]
struct Config {
    project_doc_max_bytes: Option<Bytes>,
    project_doc_fallback_filenames: Option<Vec<String>>,
    project_root_markers: Option<Vec<String>>,
    #[serde(default)]
    projects: HashMap<PathBuf, Trust>,
}

#[derive(Debug, Deserialize)]
struct Trust {
    trust_level: Option<String>,
}

/// What is in force for one start folder.
pub struct Rules<'a> {
    pub budget: Bytes,
    /// In order of preference.
    pub names: Vec<&'a str>,
}

impl Setup {
    /// Without the user's config nothing says whether the project is trusted; it is taken to be, as by its own team.
    pub(super) fn read(reader: &mut Reader, request: &Request, start: &Path, folders: &[PathBuf]) -> Result<Self> {
        let mut setup = Self::default();
        let mut top = reader.finder.tree.root().to_owned();
        if let Some(machine) = request.machine {
            let home = user_folder(machine, start);
            setup.user_config = read_config(reader, &home.join(CONFIG_FILE))?.unwrap_or_default();
            setup.user_files =
                [OVERRIDE_MD, AGENTS_MD].iter().filter_map(|name| reader.plain_file(&home.join(name))).collect();
            let markers = setup.user_config.project_root_markers.clone().unwrap_or_else(|| vec![".git".into()]);
            let has =
                |folder: &Path, marker: &String| matches!(reader.finder.tree.kind(&folder.join(marker)), Ok(Some(_)));
            top = start.ancestors().find(|up| markers.iter().any(|marker| has(up, marker))).unwrap_or(start).to_owned();
        }
        let git_root = request.machine.and_then(|_| Repository::marked_by_dot_git(start)).map(|it| it.main_worktree());
        let level = |folder: &Path| {
            // The client compares the text of a path, so a trailing slash makes it another.
            let (key, entry) = setup.user_config.projects.get_key_value(folder)?;
            entry.trust_level.as_deref().filter(|_| key.as_os_str() == folder.as_os_str())
        };
        let of_git_root = git_root.as_deref().and_then(level);
        let trust =
            |folder: &Path| request.machine.map_or(Some("trusted"), |_| level(folder).or(level(&top)).or(of_git_root));
        // A root that another marker makes has a say in which configs count, but not in this.
        if level(start).or(of_git_root) == Some("untrusted") {
            return Ok(setup);
        }
        let mut project_configs = HashMap::new();
        for folder in folders.iter().filter(|folder| paths::is_within(&top, folder) && trust(folder) == Some("trusted"))
        {
            let path = folder.join(FOLDER).join(CONFIG_FILE);
            match read_config(reader, &path) {
                Ok(config) => {
                    project_configs.extend(config.map(|it| (folder.clone(), (it, reader.is_personal(&path)))))
                }
                Err(problem) => reader.problems.push(problem),
            }
        }
        Ok(Self { top: Some(top), project_configs, ..setup })
    }

    pub fn rules(&self, start: &Path, with_personal: bool) -> Rules<'_> {
        let project = start
            .ancestors()
            .take_while(|_| !self.project_configs.is_empty())
            .filter_map(|up| self.project_configs.get(up));
        let nearest_first: Vec<&Config> = project
            .filter(|(_, is_personal)| with_personal || !is_personal)
            .map(|(config, _)| config)
            .chain([&self.user_config])
            .collect();
        let budget = nearest_first.iter().find_map(|config| config.project_doc_max_bytes);
        let naming = nearest_first.into_iter().find(|config| config.project_doc_fallback_filenames.is_some());
        Rules { budget: budget.or(PROFILE.budget_bytes).unwrap_or_default(), names: file_names(naming.into_iter()) }
    }

    /// The names that Codex reads from some start folder or other.
    pub(super) fn every_name(&self) -> Vec<&str> {
        let configs = self.project_configs.values().map(|(config, _)| config).chain([&self.user_config]);
        let mut names = if self.top.is_some() { file_names(configs) } else { Vec::new() };
        names.sort_unstable();
        names.dedup();
        names
    }
}

pub(super) fn user_folder(machine: &Machine, start: &Path) -> PathBuf {
    machine.variables.get("CODEX_HOME").map_or_else(|| machine.home.join(FOLDER), |folder| paths::join(start, folder))
}

fn file_names<'a>(configs: impl Iterator<Item = &'a Config>) -> Vec<&'a str> {
    let fallbacks =
        configs.flat_map(|config| config.project_doc_fallback_filenames.iter().flatten()).map(|name| name.trim());
    let is_file_name = |name: &&str| Path::new(name).file_name().is_some_and(|last| last == *name) && *name != ".git";
    [OVERRIDE_MD, AGENTS_MD].into_iter().chain(fallbacks.filter(is_file_name)).collect()
}

fn read_config(reader: &Reader, path: &Path) -> Result<Option<Config>> {
    let Ok(Resolved::Found(real, Kind::File)) = reader.finder.resolve(path) else { return Ok(None) };
    let Some(bytes) = reader.finder.tree.read_whole(&real, MAX_CONFIG)? else { return Ok(None) };
    let source = Source::new(String::from_utf8_lossy(&bytes).into_owned());
    toml::from_str(source.text()).map(Some).map_err(|fault| {
        // The parser's own message can quote the file, which may hold keys.
        let line = source.line_at(fault.span().unwrap_or_default().start);
        Error::file(path, format!("line {line} is not valid, so Codex refuses to start"))
    })
}
