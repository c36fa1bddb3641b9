//! The findings that only OpenCode can have: a file that an empty one hides, and `instructions`
//! that name nothing or a file of credentials.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::config::Config;
use super::project::OpenCodeProject;
use super::{CLAUDE_MD, CLIENT, pattern};
use crate::lint::{Facts, Finding, Subject};
use crate::model::{Finder, Omission, Reason, Reference, config_file, is_secret};
use crate::paths;
use crate::rule::Rule;
use crate::text::js_trim;
use crate::tree::{Kind, Resolved};

pub(super) fn check(facts: &Facts, opencode: &OpenCodeProject) -> Vec<Finding> {
    let hidden = facts.survey.of(&CLIENT).omissions.iter().filter_map(|omission| hidden(facts, omission));
    let findings = hidden.chain(faulty_entries(facts, opencode));
    findings.map(|finding| finding.on(facts.project.checked_profiles(&CLIENT))).collect()
}

pub(super) fn note(rule: Rule) -> Option<&'static str> {
    match rule {
        Rule::UnloadedFile => Some("For OpenCode, an empty AGENTS.md hides CLAUDE.md."),
        Rule::BrokenImport => Some(
            "For OpenCode, it is also an entry of `instructions` in opencode.json that names no file. OpenCode passes over such an entry in silence. A glob that matches nothing is not reported, and neither is a path that git ignores.",
        ),
        Rule::SecretImport => {
            Some("For OpenCode, it is also such a file among the `instructions` of opencode.json, with any extension.")
        }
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

/// The entries that take in credentials, and those that name a file from no start folder.
fn faulty_entries(facts: &Facts, opencode: &OpenCodeProject) -> Vec<Finding> {
    let mut entries = BTreeMap::new();
    for (config, written, files) in opencode.listed() {
        let (_, known) = entries.entry((&config.reference.path, written)).or_insert((config, Vec::<&Reference>::new()));
        known.extend(files);
    }
    let (mut findings, mut seen) = (Vec::new(), HashSet::new());
    for ((config_path, written), (config, files)) in entries {
        let secrets = files.iter().filter(|file| file.is_secret);
        let mut names: Vec<String> = secrets.map(|file| facts.project.display(&file.path)).collect();
        let mut condition = "";
        if names.is_empty() {
            names.extend(absent_secret(facts, config, written));
            condition = " wherever such a file exists";
        }
        if names.is_empty() && files.is_empty() {
            findings.extend(dead_entry(facts, config, written));
        }
        for name in names.into_iter().filter(|name| seen.insert((config_path, name.clone()))) {
            let message =
                format!("`instructions` takes in {name}, so OpenCode sends credentials to the model{condition}");
            let finding = Finding::new(Rule::SecretImport, config_path, message, "remove or narrow the entry");
            findings.push(at_entry(finding.about(name), config, written));
        }
    }
    findings
}

/// What an entry names, if its spelling shows a file of credentials. Such a file is seldom in the clone that is checked.
fn absent_secret(facts: &Facts, config: &Config, written: &str) -> Option<String> {
    if written.starts_with('!') || pattern::is_unknown(written) {
        return None;
    }
    let path = paths::join(config.folder(), written);
    let finder = Finder { tree: facts.tree, home: None };
    let names_secret = match finder.resolve(&path) {
        Ok(Resolved::Found(..)) => false,
        // A link to nothing.
        Ok(Resolved::Missing(end)) if !path.starts_with(&end) => is_secret(&end, false),
        // `.env*` matches `.env`, and `*.pem` matches `x.pem`.
        _ => ["", "x"].iter().any(|filler| is_secret(Path::new(&written.replace('*', filler)), false)),
    };
    names_secret.then(|| if is_outside(written) { written.to_owned() } else { facts.project.display(&path) })
}

fn is_outside(written: &str) -> bool {
    written.starts_with(['~', '/']) || Path::new(written).is_absolute()
}

fn dead_entry(facts: &Facts, config: &Config, written: &str) -> Option<Finding> {
    if written.is_empty() || is_outside(written) || pattern::is_unknown(written) {
        return None;
    }
    let beside = paths::parent(&config.reference.path);
    let finder = Finder { tree: facts.tree, home: None };
    let path = paths::join(config.folder(), written);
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
    finding.at_unquoted(&config.source, config_file::span_of_string(config.source.text(), written).unwrap_or_default())
}
