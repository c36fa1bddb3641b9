//! The part of `unloaded-file` that is about Codex: files that someone wrote for it, and that it does not read.

use std::collections::HashSet;
use std::path::Path;

use crate::clients::codex::project::CodexProject;
use crate::clients::codex::{AGENTS_MD, CLIENT, FOLDER, OVERRIDE_MD};
use crate::lint::{Facts, Finding, Measure, Subject};
use crate::model::{Omission, Reason, Reference, is_copy_of_a_home};
use crate::paths;
use crate::rule::Rule;

pub(super) fn check(facts: &Facts, codex: &CodexProject) -> Vec<Finding> {
    let overridden = facts.survey.of(&CLIENT).omissions.iter().filter_map(|omission| overridden(facts, omission));
    let misplaced = codex.misplaced.iter().filter_map(|entry| misplaced(facts, codex, entry));
    let findings = overridden.chain(misplaced).map(|finding| finding.about(Subject::Client(&CLIENT)));
    findings.chain(codex.miscased.iter().map(|(path, name)| miscased(path, name))).collect()
}

/// An override replaces the AGENTS.md beside it. A team that commits one with text in it means that.
fn overridden(facts: &Facts, omission: &Omission) -> Option<Finding> {
    let (agents, Reason::Displaced(winner)) = (omission.reference, omission.reason) else { return None };
    let (hidden, shown) = (text(facts, agents)?, text(facts, winner)?);
    if !agents.path.ends_with(AGENTS_MD) || hidden.is_empty() {
        return None;
    }
    if !winner.is_personal {
        let message = format!("Codex never loads this: the empty {OVERRIDE_MD} beside it takes its place");
        let help = format!("remove {OVERRIDE_MD}");
        return shown.is_empty().then(|| Finding::new(Rule::UnloadedFile, &agents.path, message, help));
    }
    let is_named_in_words = shown.split_whitespace().any(|word| word.contains(AGENTS_MD) && !word.starts_with('@'));
    if agents.is_personal || is_named_in_words || has_most_of(shown, hidden) {
        return None;
    }
    // Only its owner can mend this, so the finding stands on the personal file.
    let name = facts.project.display(&agents.path);
    let message = format!("this file hides {name} from Codex on this machine, and does not bring in its text");
    let help = "move your own instructions to ~/.codex/AGENTS.md and remove this file, or copy the team's text into it. \
                Codex follows no `@` imports";
    Some(Finding::new(Rule::UnloadedFile, &winner.path, message, help))
}

fn misplaced(facts: &Facts, codex: &CodexProject, entry: &Reference) -> Option<Finding> {
    let (hidden, start) = (text(facts, entry)?, paths::parent(paths::parent(&entry.path)));
    let named = format!("{FOLDER}/{AGENTS_MD}");
    let mut beside = codex.entries.get(start).into_iter().flatten().filter_map(|other| text(facts, other));
    let is_covered = beside.any(|shown| shown.contains(&named) || has_most_of(shown, hidden));
    if hidden.is_empty() || is_covered || is_copy_of_a_home(facts.tree, start) {
        return None;
    }
    let message = format!("Codex does not load this: it looks for {AGENTS_MD} beside {FOLDER}, not inside it");
    let right_place = facts.project.display(&start.join(AGENTS_MD));
    let help = format!("move its text into {right_place}, or tell Codex there in words to read {named}");
    Some(Finding::new(Rule::UnloadedFile, &entry.path, message, help))
}

fn miscased(path: &Path, name: &str) -> Finding {
    // Another client that misses the file uses this subject too, so that one cause is reported once.
    const SUBJECT: &str = "letter case";
    let message = format!("Codex misses this on Linux: it looks for {name}, and letter case matters there");
    let help = format!("rename it to {name} with `git mv`, and mend any link or import that names it");
    Finding::new(Rule::UnloadedFile, path, message, help).about(SUBJECT).measured([Measure::of(path, SUBJECT)])
}

/// Whether `copy` has four fifths of `original`, line by line.
fn has_most_of(copy: &str, original: &str) -> bool {
    let copied: HashSet<&str> = copy.lines().map(str::trim).collect();
    let missing = original.lines().map(str::trim).filter(|line| !copied.contains(line));
    missing.map(str::len).sum::<usize>() * 5 <= original.len()
}

fn text<'a>(facts: &Facts<'a>, entry: &Reference) -> Option<&'a str> {
    Some(facts.project[entry.file()?].document()?.source.text().trim())
}
