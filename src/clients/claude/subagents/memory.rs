//! The MEMORY.md of a subagent whose definition has `memory`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::definition::Definition;
use crate::clients::claude::project::Addons;
use crate::clients::claude::settings::Settings;
use crate::clients::claude::{CLAUDE_FOLDER, MEMORY_MD};
use crate::error::Result;
use crate::model::{Reader, Reference};
use crate::threads;

/// Whether the subagent has a memory. Switching auto memory off switches this off too.
pub fn is_kept(settings: &Settings, definition: &Definition) -> bool {
    matches!(definition.memory_scope(), Some("project" | "local" | "user")) && settings.has_auto_memory()
}

/// Where the index is. A project's counts from the start folder, wherever the definition lies.
pub fn path(definition: &Definition, start: &Path, config_folder: Option<&Path>) -> Option<PathBuf> {
    let holder = match definition.memory_scope()? {
        "project" => start.join(CLAUDE_FOLDER).join("agent-memory"),
        "local" => start.join(CLAUDE_FOLDER).join("agent-memory-local"),
        "user" => config_folder?.join("agent-memory"),
        _ => return None,
    };
    let plain = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() || byte == b'_' => char::from(byte),
        _ => '-',
    };
    Some(holder.join(definition.name.encode_utf16().map(plain).collect::<String>()).join(MEMORY_MD))
}

/// The indexes that exist for the subagents of these folders, in a session from any of `starts`.
pub fn find<'a>(
    reader: &mut Reader,
    folders: impl Iterator<Item = &'a Addons>,
    starts: &[PathBuf],
    config_folder: Option<&Path>,
) -> Result<HashMap<PathBuf, Reference>> {
    let files = reader.read_queued()?;
    let documents =
        folders.flat_map(|folder| &folder.agents).filter_map(|agent| files[agent.entry.file()?.index()].document());
    let documents: Vec<_> = documents.collect();
    let definitions = threads::map(&documents, documents.len(), |document| Definition::read(document).ok());
    let paths = definitions
        .into_iter()
        .flatten()
        .flat_map(|definition| starts.iter().filter_map(move |start| path(&definition, start, config_folder)));
    let paths: Vec<PathBuf> = paths.collect();
    Ok(paths.into_iter().filter_map(|path| reader.plain_file(&path).map(|entry| (path, entry))).collect())
}
