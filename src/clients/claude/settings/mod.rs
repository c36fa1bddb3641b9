//! Claude Code's settings, as far as they decide what loads.
//!
//! This file holds the result: the [`Settings`] that are in force in each [`Start`] folder.
//!
//! - `file` reads one file, `shape` says whether the client accepts it, and `managed` finds those of an organisation.
//! - `reader` merges the files of a session.
//! - `exclude` and `read_rules` match `claudeMdExcludes` and the permissions for Read.
//! - `hook` finds the hooks that are a plain `cat`, `hook_switch` says whether they run, and `cat_hook` finds the files
//!   that they print.

mod cat;
mod cat_hook;
mod exclude;
mod file;
mod hook;
mod hook_switch;
mod managed;
mod read_rules;
mod reader;
mod shape;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use cat_hook::CatHook;
pub use exclude::Exclude;
pub use file::{AgentsMode, SettingsFile};
pub use hook::Event;
pub use hook_switch::HookSwitches;
pub(super) use reader::SettingsReader;

use self::read_rules::ReadRules;
use super::limits::{ModelSettings, Selector};
use super::{CLAUDE_FOLDER, CLIENT};
use crate::clients::claude::skills::settings::AddonSettings;
use crate::document::Documents;
use crate::model::{Ban, Reader, Reference, Request, Switch, Variables, When};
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

pub(super) fn has_settings(tree: &dyn Tree, folder: &Path) -> bool {
    [SHARED_FILE, LOCAL_FILE]
        .iter()
        .any(|name| matches!(tree.kind(&folder.join(CLAUDE_FOLDER).join(name)), Ok(Some(_))))
}
