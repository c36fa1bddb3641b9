//! The findings that only OpenCode can have: a file that an empty one hides, and `instructions` that name
//! nothing or a file of credentials.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::config::Config;
use super::project::{List, OpenCodeProject};
use super::{CLAUDE_MD, CLIENT, FOLDER, pattern};
use crate::lint::{Facts, Finding, Subject};
use crate::model::{Finder, Omission, Reason, Reference};
use crate::paths;
use crate::rule::Rule;
use crate::text::js_trim;
use crate::tree::{Kind, Resolved};

pub(super) fn check(facts: &Facts, opencode: &OpenCodeProject) -> Vec<Finding> {
    let hidden = facts.survey.of(&CLIENT).omissions.iter().filter_map(|omission| hidden(facts, omission));
    let findings = hidden.chain(dead_entries(facts, opencode)).chain(secrets(facts, opencode));
    findings.map(|finding| finding.on(facts.project.checked_profiles(&CLIENT))).collect()
}

pub(super) fn note(rule: Rule) -> Option<&'static str> {
    match rule {
        Rule::UnloadedFile => Some("For OpenCode, an empty AGENTS.md hides CLAUDE.md."),
        Rule::BrokenImport => Some(
            "For OpenCode, it is also an entry of `instructions` in opencode.json that names no file. OpenCode passes over such an entry in silence. A glob that matches nothing is not reported, and neither is a path that git ignores.",
        ),
        Rule::SecretImport => Some("For OpenCode, it is also such a file among the `instructions` of opencode.json."),
        _ => None,
    }
}

/// A team that writes text into both files means each for its own client. Nobody means an empty one to win.
fn hidden(facts: &Facts, omission: &Omission) -> Option<Finding> {
    let (entry, Reason::Displaced(winner)) = (omission.reference, omission.reason) else { return None };
    let is_blank = |entry: &Reference| Some(js_trim(facts.project[entry.file()?].document()?.source.text()).is_empty());
    let is_loaded_anyway = facts.survey.of(&CLIENT).reaches(entry.file()?);
    if !entry.path.ends_with(CLAUDE_MD) || is_loaded_anyway || is_blank(entry)? || !is_blank(winner)? {
        return None;
    }
    let name = facts.project.display(&winner.path);
    let message = format!("OpenCode does not load this: the empty {name} takes its place");
    let help = format!("remove {name}, or put the instructions there");
    Some(Finding::new(Rule::UnloadedFile, &entry.path, message, help).about(Subject::Client(&CLIENT)))
}

fn secrets(facts: &Facts, opencode: &OpenCodeProject) -> Vec<Finding> {
    let (mut findings, mut seen) = (Vec::new(), HashSet::new());
    for List { config, matches } in opencode.starts.iter().flat_map(|start| &start.lists) {
        for (written, files) in config.instructions.iter().zip(matches) {
            for file in files.iter().filter(|file| file.is_secret && seen.insert((&config.reference.path, &file.path)))
            {
                let name = facts.project.display(&file.path);
                let message = format!("`instructions` takes in {name}, so OpenCode sends credentials to the model");
                let finding =
                    Finding::new(Rule::SecretImport, &config.reference.path, message, "remove or narrow the entry");
                findings.push(at_entry(finding.about(name), config, written));
            }
        }
    }
    findings
}

/// The entries that name a file from no start folder.
fn dead_entries(facts: &Facts, opencode: &OpenCodeProject) -> Vec<Finding> {
    let (mut entries, mut alive) = (BTreeMap::new(), HashSet::new());
    for list in opencode.starts.iter().flat_map(|start| &start.lists) {
        for (written, files) in list.config.instructions.iter().zip(&list.matches) {
            let key = (&list.config.reference.path, written);
            entries.insert(key, &list.config);
            alive.extend((!files.is_empty()).then_some(key));
        }
    }
    let dead = entries.into_iter().filter(|(key, _)| !alive.contains(key));
    dead.filter_map(|((_, written), config)| dead_entry(facts, config, written)).collect()
}

fn dead_entry(facts: &Facts, config: &Config, written: &str) -> Option<Finding> {
    let is_elsewhere = written.starts_with(['~', '/']) || Path::new(written).is_absolute();
    if written.is_empty() || is_elsewhere || pattern::is_unknown(written) {
        return None;
    }
    let beside = paths::parent(&config.reference.path);
    let folder = if beside.ends_with(FOLDER) { paths::parent(beside) } else { beside };
    let finder = Finder { tree: facts.tree, home: None };
    let path = paths::join(folder, written);
    let help = match finder.resolve(&path).ok()? {
        _ if written.starts_with('!') => "OpenCode takes no exceptions with `!`. Narrow the other entries instead",
        _ if pattern::has_wildcard(written) || facts.tree.is_personal(&path) => return None,
        _ if written.contains('\\') => "write the path with `/`",
        Resolved::Outside(_) => return None,
        Resolved::Found(_, Kind::Folder) => {
            "a folder gives nothing. Name its files, for example with `/*.md` at the end"
        }
        _ if matches!(finder.resolve(&paths::join(beside, written)), Ok(Resolved::Found(..))) => {
            "put `.opencode/` in front: the path counts from the project's folders, not from the config's"
        }
        _ => "correct the path, or remove the entry",
    };
    let message = format!("`{written}` in `instructions` names no file, so OpenCode loads nothing for it");
    let finding = Finding::new(Rule::BrokenImport, &config.reference.path, message, help).about(written);
    Some(at_entry(finding, config, written))
}

fn at_entry(finding: Finding, config: &Config, written: &str) -> Finding {
    let quoted = serde_json::Value::from(written).to_string();
    let start = config.source.text().find(&quoted);
    finding.at_unquoted(&config.source, start.map_or(0..0, |start| start..start + quoted.len()))
}
