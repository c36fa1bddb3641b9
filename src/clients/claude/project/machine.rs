//! Where Claude Code keeps one user's own files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::checkout::Checkout;
use crate::clients::claude::CLAUDE_FOLDER;
use crate::model::Machine;
use crate::paths;
use crate::text::Bytes;
use crate::tree::{Contents, read_file};

pub const MEMORY_MD: &str = "MEMORY.md";

/// Measured on Linux, and documented for the others.
pub fn managed_folder() -> &'static Path {
    Path::new(match std::env::consts::OS {
        "macos" => "/Library/Application Support/ClaudeCode",
        "windows" => r"C:\Program Files\ClaudeCode",
        _ => "/etc/claude-code",
    })
}

/// Claude Code's folder. A relative `CLAUDE_CONFIG_DIR` counts from the start folder.
pub fn config_folder(machine: &Machine, start: &Path) -> PathBuf {
    moved_config_folder(machine, start).unwrap_or_else(|| machine.home.join(CLAUDE_FOLDER))
}

fn moved_config_folder(machine: &Machine, start: &Path) -> Option<PathBuf> {
    machine.variables.get("CLAUDE_CONFIG_DIR").map(|folder| paths::join(start, folder))
}

/// The folder that an entry of `permissions.additionalDirectories` names, whichever settings file holds it.
pub fn added_folder(written: &str, start: &Path, home: Option<&Path>) -> PathBuf {
    match (Path::new(written).strip_prefix("~"), home) {
        (Ok(rest), Some(home)) => paths::join(home, rest),
        _ => paths::join(start, written),
    }
}

/// Whether the user has let this project import from outside its start folder.
pub fn has_approved_external_imports(machine: &Machine, start: &Path) -> bool {
    // Nothing else in that file is kept: it holds the user's account.
    #[derive(Deserialize)]
    struct State {
        #[serde(default)]
        projects: HashMap<String, ProjectState>,
    }
    #[derive(Deserialize)]
    struct ProjectState {
        #[serde(default, rename = "hasClaudeMdExternalIncludesApproved")]
        approved: bool,
    }
    let Some(bytes) = state_file(machine, start) else { return false };
    let Ok(state) = serde_json::from_slice::<State>(&bytes) else { return false };
    state.projects.get(&paths::slashed(&project_key(start))).is_some_and(|project| project.approved)
}

/// The content of `.claude.json`, where the client keeps what it remembers of the user.
pub(super) fn state_file(machine: &Machine, start: &Path) -> Option<Vec<u8>> {
    let file = moved_config_folder(machine, start).unwrap_or_else(|| machine.home.clone()).join(".claude.json");
    let Ok(Contents::Bytes(bytes)) = read_file(&file, Bytes(128 << 20)) else { return None };
    Some(bytes)
}

/// Where auto memory's index would be. `chosen` is the folder that the settings name, if they name one.
pub(super) fn memory_file(machine: &Machine, config_folder: &Path, start: &Path, chosen: Option<&str>) -> PathBuf {
    let folder = match chosen {
        Some(folder) if folder.starts_with("~/") => paths::join(&machine.home, &folder[2..]),
        Some(folder) if Path::new(folder).is_absolute() => paths::join(&machine.home, folder),
        _ => config_folder.join("projects").join(slug(&project_key(start))).join("memory"),
    };
    folder.join(MEMORY_MD)
}

/// The folder under which the client files what it knows of a project. Worktrees share one.
fn project_key(start: &Path) -> PathBuf {
    Checkout::holding(start).map_or_else(|| start.to_owned(), |checkout| checkout.main)
}

/// The client's name for a project's folder. A long one is cut, and told apart by a hash of the path.
fn slug(project: &Path) -> String {
    const MAX_LENGTH: usize = 200;
    let units: Vec<u16> = project.to_string_lossy().encode_utf16().collect();
    let plain = |&unit: &u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let slug: String = units.iter().take(MAX_LENGTH).map(plain).collect();
    if units.len() <= MAX_LENGTH {
        return slug;
    }
    let hash = units.iter().fold(0_i32, |hash, &unit| hash.wrapping_mul(31).wrapping_add(unit.into())).unsigned_abs();
    let places = std::iter::successors(Some(hash), |rest| Some(rest / 36).filter(|&rest| rest > 0));
    let digits: Vec<char> = places.filter_map(|rest| char::from_digit(rest % 36, 36)).collect();
    format!("{slug}-{}", digits.iter().rev().collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The name is the one that Claude Code 2.1.358 gave this folder.
    #[test]
    fn a_long_slug_is_cut_and_hashed() {
        let project = format!("/var/tmp/ll/😀 é/{}repo", "deep/".repeat(45));
        assert_eq!(slug(Path::new(&project)), format!("-var-tmp-ll------{}dee-ansa7i", "deep-".repeat(36)));
    }
}
