//! The findings that only Codex can have.

mod budget;
mod hidden;

use super::CLIENT;
use super::project::CodexProject;
use crate::lint::{Facts, Finding};
use crate::rule::Rule;

pub(super) fn check(facts: &Facts, codex: &CodexProject) -> Vec<Finding> {
    let Some(profile) = facts.project.checked_profiles(&CLIENT).next() else { return Vec::new() };
    let findings = budget::check(facts, codex, profile).into_iter().chain(hidden::check(facts, codex));
    findings.map(|finding| finding.on([profile])).collect()
}

pub(super) fn note(rule: Rule) -> Option<&'static str> {
    match rule {
        Rule::PrefixOnly => Some(
            "Codex gives all AGENTS.md files from the root down to the start folder one budget of 32,768 bytes. Every folder with such a file is checked as a start. The finding stands on the file that uses the budget up, and names those that are cut or dropped below it. It is a warning unless the `codex` profile is named or the project has a `.codex` folder. Shorten the files or raise `project_doc_max_bytes`; splitting does not help.",
        ),
        Rule::UnloadedFile => Some("For Codex, an empty AGENTS.override.md hides the AGENTS.md beside it."),
        _ => None,
    }
}
