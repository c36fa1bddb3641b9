//! The clients. Each lives in one folder, and this list is the only place outside it that must name it.

pub mod claude;
mod codex;
mod copilot;
mod gemini;
mod opencode;

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::lint::{Facts, Finding};
use crate::model::{Client, Loader, Machine, Profile, Reader, Request};
use crate::rule::Rule;

/// In the order in which output lists them.
pub static ALL: [&dyn Plugin; 5] =
    [&claude::ClaudeCode, &codex::Codex, &copilot::Copilot, &opencode::OpenCode, &gemini::Gemini];

/// All that one client adds to loadlint.
pub trait Plugin: Sync {
    fn client(&self) -> &'static Client;

    /// Finds the client's files and reads its settings. `starts` are the folders in which people start.
    fn load(&self, reader: &mut Reader, request: &Request, starts: &[PathBuf]) -> Result<Box<dyn Loader>>;

    /// The findings of the rules that hold for this client alone. It is asked only when one of its profiles is checked.
    fn check(&self, facts: &Facts) -> Vec<Finding>;

    /// The folders in which the client keeps one user's own files.
    fn user_folders(&self, machine: &Machine, start: &Path) -> Vec<PathBuf>;

    /// A paragraph that the client adds to a rule's reference text.
    fn rule_note(&self, _rule: Rule) -> Option<&'static str> {
        None
    }
}

pub fn clients() -> impl Iterator<Item = &'static Client> {
    ALL.iter().map(|plugin| plugin.client())
}

pub fn built_in_profiles() -> impl Iterator<Item = Profile> {
    clients().flat_map(Client::built_in_profiles)
}

/// Whether some client looks for a file of this name. This is the one list of such names.
pub fn has_instruction_name(path: &Path) -> bool {
    clients().flat_map(|client| client.file_names).any(|name| path.ends_with(name))
}

/// Whether a path lies among a client's files for this user, rather than in a project.
pub fn is_users_file(machine: &Machine, path: &Path, start: &Path) -> bool {
    let mut folders = ALL.iter().flat_map(|plugin| plugin.user_folders(machine, start));
    folders.any(|folder| path.starts_with(&folder) && !start.starts_with(&folder))
}

/// A rule's reference text, with what each client adds to it.
pub fn rule_text(rule: Rule) -> String {
    let notes: Vec<&str> = ALL.iter().filter_map(|plugin| plugin.rule_note(rule)).collect();
    if notes.is_empty() {
        return rule.doc().to_owned();
    }
    format!("{}\n### Notes by client\n\n{}\n", rule.doc(), notes.join("\n\n"))
}
