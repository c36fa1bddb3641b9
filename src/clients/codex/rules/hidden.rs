//! The part of `unloaded-file` that is about Codex.

use crate::clients::codex::project::{CodexProject, Folder};
use crate::clients::codex::{AGENTS_MD, CLIENT, OVERRIDE_MD};
use crate::lint::{Facts, Finding, Subject};
use crate::model::Reference;
use crate::rule::Rule;

pub(super) fn check(facts: &Facts, codex: &CodexProject) -> Vec<Finding> {
    codex.folders.iter().filter_map(|folder| behind_empty_override(facts, folder)).collect()
}

/// Codex takes an override even when it is empty.
fn behind_empty_override(facts: &Facts, folder: &Folder) -> Option<Finding> {
    let is_blank = |entry: &Reference| Some(facts.project[entry.file()?].document()?.source.text().trim().is_empty());
    let (empty, agents) = (folder.entry(OVERRIDE_MD)?, folder.entry(AGENTS_MD)?);
    if !is_blank(empty)? || is_blank(agents)? || empty.is_personal {
        return None;
    }
    let message = format!("Codex never loads this: the empty {OVERRIDE_MD} beside it takes its place");
    let finding = Finding::new(Rule::UnloadedFile, &agents.path, message, format!("remove {OVERRIDE_MD}"));
    Some(finding.about(Subject::Client(&CLIENT)))
}
