//! The settings files that an organisation puts on a machine.

use std::fs;
use std::path::PathBuf;

use crate::clients::claude::project::managed_folder;

/// In rising order of precedence. The first need not exist.
pub(super) fn paths() -> Vec<PathBuf> {
    let folder = managed_folder();
    let entries = fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<PathBuf> = visible.map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths.sort();
    paths.insert(0, folder.join("managed-settings.json"));
    paths
}
