//! The findings that only Codex can have.

mod budget;
mod unloaded;

use super::CLIENT;
use super::project::CodexProject;
use crate::lint::{Facts, Finding};
use crate::rule::Rule;

pub(super) fn check(facts: &Facts, codex: &CodexProject) -> Vec<Finding> {
    let Some(profile) = facts.project.checked_profiles(&CLIENT).next() else { return Vec::new() };
    let findings = budget::check(facts, codex, profile).into_iter().chain(unloaded::check(facts, codex));
    findings.map(|finding| finding.on([profile])).collect()
}

pub(super) fn note(rule: Rule) -> Option<&'static str> {
    match rule {
        Rule::PrefixOnly => Some(
            "Codex gives all AGENTS.md files from the root down to the start folder one budget of 32,768 bytes. Each start folder is checked, and each folder with such a file or a `.codex/config.toml`. Cuts that need a start in one of the latter are shown as one finding. The finding stands on the file that uses the budget up, and names those that are cut or dropped below it. It is a warning unless the `codex` profile is named or the project has a `.codex` folder. Shorten the files or raise `project_doc_max_bytes`; splitting does not help.",
        ),
        Rule::UnloadedFile => Some(
            "For Codex, an empty or personal AGENTS.override.md hides the AGENTS.md beside it, `.codex/AGENTS.md` is not read in a project, and on Linux neither is `agents.md`. A personal override is not reported if it holds most of the text or tells Codex in words to read AGENTS.md.",
        ),
        _ => None,
    }
}
