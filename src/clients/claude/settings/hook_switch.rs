//! The settings that keep Claude Code from running hooks.
//!
//! The order of precedence was measured on Claude Code 2.1.358.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::{Fault, Owner, SettingsFile};
use super::hook::{DISABLE_ALL, MANAGED_ONLY};
use super::{SHARED_FILE, Start};
use crate::clients::claude::CLAUDE_FOLDER;
use crate::model::Request;
use crate::tree::{Tree, real_path};

/// The file and the key that keep a hook from running. `files` are in rising order of precedence.
///
/// `shared` is the project's shared file, which can switch hooks off but not on again.
pub(super) fn switch_against<'a>(
    is_managed_hook: bool,
    files: impl Iterator<Item = &'a Arc<SettingsFile>>,
    shared: Option<&Path>,
) -> Option<(&'a Path, &'static str)> {
    let (mut managed_only, mut disabled) = (None, None);
    for file in files {
        let (path, is_managed_file) = (file.path.as_path(), file.owner == Owner::Organisation);
        // Only a managed file has a say about a managed hook.
        if is_managed_hook && !is_managed_file {
            continue;
        }
        let switches = &file.values().hooks;
        if is_managed_file
            && !is_managed_hook
            && let Some(is_on) = switches.managed_only
        {
            managed_only = is_on.then_some((path, MANAGED_ONLY));
        }
        match switches.disable_all {
            Some(true) => disabled = Some((path, DISABLE_ALL)),
            Some(false) if shared != Some(path) => disabled = None,
            _ => {}
        }
    }
    managed_only.or(disabled)
}

/// The settings files of a session in a tree's root. Each list is in rising order of precedence.
pub struct HookSwitches {
    ordinary: Vec<Arc<SettingsFile>>,
    managed: Vec<Arc<SettingsFile>>,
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

    /// The file and the key that switch off the hooks in a user's or a project's files.
    ///
    /// With `only`, the managed settings and that one file count, as in a project that has no settings.
    pub fn switched_off(&self, only: Option<&Path>) -> Option<(&Path, &'static str)> {
        let ordinary = self.ordinary.iter().filter(|file| only.is_none_or(|path| path == file.path));
        switch_against(false, ordinary.chain(&self.managed), self.shared.as_deref())
    }
}
