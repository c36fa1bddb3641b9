//! The settings that keep Claude Code from running the hooks in a user's or a project's files.
//!
//! The order of precedence was measured on Claude Code 2.1.358.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::{Fault, Owner, SHARED_FILE, SettingsFile, Start};
use crate::clients::claude::CLAUDE_FOLDER;
use crate::model::Request;
use crate::tree::{Tree, real_path};

const DISABLE_ALL: &str = "disableAllHooks";
const MANAGED_ONLY: &str = "allowManagedHooksOnly";

/// The settings files of a session in a tree's root. Each list is in rising order of precedence.
pub struct HookSwitches {
    ordinary: Vec<Arc<SettingsFile>>,
    managed: Vec<Arc<SettingsFile>>,
    /// The project's shared file, which can switch hooks off but not on again.
    shared: Option<PathBuf>,
}

impl HookSwitches {
    pub fn read(tree: &dyn Tree, request: &Request) -> Self {
        let files = Start::in_root(tree, request).files.into_iter();
        let (managed, ordinary) = files.partition(|file| file.owner == Owner::Organisation);
        Self { ordinary, managed, shared: real_path(&tree.root().join(CLAUDE_FOLDER).join(SHARED_FILE)).ok() }
    }

    /// Why the client ignores the file with this real path, if it does.
    pub fn fault_of(&self, path: &Path) -> Option<&Fault> {
        self.ordinary.iter().find(|file| file.path == path)?.fault.as_ref()
    }

    /// The file and the key that switch the hooks off.
    ///
    /// With `only`, the managed settings and that one file count, as in a project that has no settings.
    pub fn switched_off(&self, only: Option<&Path>) -> Option<(&Path, &'static str)> {
        let ordinary =
            self.ordinary.iter().filter(|file| file.fault.is_none() && only.is_none_or(|path| path == file.path));
        self.turned_on_by(self.managed.iter(), MANAGED_ONLY)
            .or_else(|| self.turned_on_by(ordinary.chain(&self.managed), DISABLE_ALL))
    }

    fn turned_on_by<'a>(
        &self,
        files: impl DoubleEndedIterator<Item = &'a Arc<SettingsFile>>,
        key: &'static str,
    ) -> Option<(&'a Path, &'static str)> {
        for file in files.rev() {
            let text = file.source.text().trim_start_matches('\u{feff}');
            match serde_json::from_str::<Value>(text).unwrap_or_default()[key].as_bool() {
                Some(true) => return Some((&file.path, key)),
                Some(false) if self.shared.as_ref() != Some(&file.path) => return None,
                _ => {}
            }
        }
        None
    }
}
