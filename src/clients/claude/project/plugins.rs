//! The plugins that a user has installed. A project can enable a plugin, but a new user has none until they install it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::clients::claude::settings::Start;
use crate::text::Bytes;
use crate::tree::{Contents, read_file};

#[derive(Deserialize)]
struct Installed {
    /// By `NAME@MARKETPLACE`.
    plugins: HashMap<String, Vec<Installation>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Installation {
    install_path: PathBuf,
    /// Absent if it is installed for every project.
    project_path: Option<PathBuf>,
}

/// The name and the folder of each plugin that is both enabled and installed, in the order of the settings.
pub(super) fn enabled<'s>(config_folder: &Path, start: &'s Start) -> Vec<(&'s str, PathBuf)> {
    let file = config_folder.join("plugins").join("installed_plugins.json");
    let Ok(Contents::Bytes(bytes)) = read_file(&file, Bytes(16 << 20)) else { return Vec::new() };
    let Ok(installed) = serde_json::from_slice::<Installed>(&bytes) else { return Vec::new() };
    let applies = |it: &&Installation| it.project_path.as_ref().is_none_or(|project| start.folder.starts_with(project));
    let enabled = start.own.addons.plugins.iter().filter(|(_, value)| value.as_bool() == Some(true));
    let found = enabled.filter_map(|(id, _)| {
        let installation = installed.plugins.get(id)?.iter().find(applies)?;
        Some((id.split_once('@')?.0, installation.install_path.clone()))
    });
    found.collect()
}
