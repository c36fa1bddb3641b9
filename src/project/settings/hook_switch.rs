//! The settings that keep Claude Code from running the hooks in a user's or a project's files.

use std::path::Path;

use super::{Reader, SettingsFile, Start};
use crate::project::graph::Graph;
use crate::project::{Request, machine};
use crate::tree::{Tree, real_path};

impl Start {
    /// The settings of a session in the tree's root, without any instruction file.
    pub fn read(tree: &dyn Tree, request: &Request) -> Self {
        Reader::new(request.machine).start(&mut Graph::new(tree, request), tree.root().to_owned())
    }

    /// The file and the key that switch those hooks off.
    ///
    /// With `only`, the managed settings and that one file count, as in a project that has no settings.
    pub fn hooks_switched_off(&self, only: Option<&Path>) -> Option<(&Path, &'static str)> {
        let managed_path = real_path(&machine::managed_folder().join("managed-settings.json")).ok();
        let is_managed = |file: &SettingsFile| Some(&file.path) == managed_path.as_ref();
        // The key has no effect in any other file.
        if let Some(file) = self.files.iter().find(|file| is_managed(file) && file.values().managed_hooks_only) {
            return Some((&file.path, "allowManagedHooksOnly"));
        }
        let mut counted =
            self.files.iter().filter(|file| is_managed(file) || only.is_none_or(|path| path == file.path));
        let deciding = counted.rfind(|file| file.values().disables_hooks.is_some())?;
        deciding.values().disables_hooks?.then_some((&deciding.path, "disableAllHooks"))
    }
}
