//! The half of `scope-leak` that is about patterns: `src/**` reads as one folder, and matches every folder named `src`.
//!
//! Rules that share such a pattern share one finding. It is a warning unless the other matches look meant or harmless.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Facts;
use super::patterns::{anchored, entry_span};
use crate::clients::claude::scope::{Search, bases_of_rules};
use crate::clients::claude::{ClaudeText, Scope};
use crate::lint::{Finding, is_among_payloads};
use crate::model::FileId;
use crate::rule::{Rule, Severity};
use crate::text::{clipped, counted, grouped, listed};

/// A name that this many other folders have is the project's convention, and a rule for it may well mean them all.
const FOLDERS_OF_A_CONVENTION: usize = 5;
/// A rule about tests usually holds for the tests of every package.
const NAMES_OF_TESTS: [&str; 5] = ["test", "tests", "__tests__", "spec", "e2e"];

/// What one pattern takes in outside the folder that it names. Files and folders are indices of the [`Search`].
#[derive(Default)]
struct Leak {
    /// Each with the files that it reaches there.
    rules: BTreeMap<FileId, Vec<usize>>,
    files_by_folder: BTreeMap<usize, BTreeSet<usize>>,
}

pub fn check(facts: &Facts) -> Vec<Finding> {
    let project = facts.project;
    let mut leaks: BTreeMap<(&Path, &str), Leak> = BTreeMap::new();
    for (id, bases) in bases_of_rules(project) {
        // Where links bring a rule into several folders, no one folder is the one that it names.
        let (&[base], Some(scope)) = (&bases[..], project[id].scope()) else { continue };
        if !facts.survey.reaches(id) || facts.config.excludes(&project.root, &project[id].path) {
            continue;
        }
        let Some(search) = facts.search() else { break };
        for (written, folder, file) in strays(search, base, scope) {
            let leak = leaks.entry((base, written)).or_default();
            leak.rules.entry(id).or_default().push(file);
            leak.files_by_folder.entry(folder).or_default().insert(file);
        }
    }
    leaks.iter().filter_map(|(&(base, written), leak)| finding(facts, base, written, leak)).collect()
}

/// Whether a pattern is one plain folder name, as in `src/**`, `src/` or `{src,lib}/**`.
pub fn reads_as_anchored(written: &str) -> bool {
    let name = written.strip_suffix("/**").or_else(|| written.strip_suffix('/'));
    name.is_some_and(|name| !name.is_empty() && !name.contains(['/', '*', '?', '!', '\\']))
}

/// The files that a scope would not take in if its patterns were anchored, each with its pattern and matched folder.
fn strays<'s>(search: &Search, base: &Path, scope: &'s Scope) -> Vec<(&'s str, usize, usize)> {
    let mut strays = Vec::new();
    let mut respelled: Vec<String> = scope.entries.iter().map(|entry| entry.written.clone()).collect();
    for (index, entry) in scope.entries.iter().enumerate().filter(|(_, entry)| reads_as_anchored(&entry.written)) {
        for pattern in scope.patterns_of(index) {
            let hits = || search.hits(base, pattern);
            // With no such folder at the top, the author can only have meant the deeper ones.
            if hits().any(|hit| hit.depth == 1) {
                let deeper = hits().filter(|hit| hit.depth > 1);
                strays.extend(deeper.map(|hit| (entry.written.as_str(), hit.matched, hit.file)));
            } else if hits().next().is_some() {
                strays.retain(|(written, ..)| *written != entry.written);
                respelled[index].clone_from(&entry.written);
                break;
            }
            respelled[index] = format!("/{}", entry.written);
        }
    }
    if !strays.is_empty() {
        let meant = Scope::new(&respelled).map(|scope| search.files_in_scope(base, &scope)).unwrap_or_default();
        let taken = search.files_in_scope(base, scope);
        strays.retain(|(.., file)| taken.binary_search(file).is_ok() && meant.binary_search(file).is_err());
    }
    strays
}

fn finding(facts: &Facts, base: &Path, written: &str, leak: &Leak) -> Option<Finding> {
    let (project, search) = (facts.project, facts.search()?);
    let mut folders: Vec<_> = leak.files_by_folder.iter().map(|(&at, files)| (search.path(at), files.len())).collect();
    folders.sort_by_key(|&(_, files)| std::cmp::Reverse(files));
    let mut rules: Vec<FileId> = leak.rules.keys().copied().collect();
    rules.sort_by_key(|&id| &project[id].path);
    let (&first, others) = rules.split_first()?;

    // The first files tend to be hidden ones, which make poor examples.
    let reached = &leak.rules[&first];
    let path = search.path(reached[reached.len() / 2]);
    let inside = crate::paths::display(base, &path);
    let loaded = rules.iter().filter(|&&id| project[id].scope().is_some_and(|scope| scope.matching(&inside).is_some()));
    let sizes: Vec<usize> = loaded.filter_map(|&id| Some(project[id].document()?.chars().0)).collect();
    let mut message = format!(
        "`{}` matches a folder of that name at any depth, so it also takes in {} in {}. Reading {} brings in {} ({} characters)",
        clipped(written),
        counted(folders.iter().map(|(_, files)| files).sum(), "file"),
        listed(folders.iter().map(|(folder, _)| project.display(folder)), 3),
        project.display(&path),
        if sizes.len() == 1 { "this rule".into() } else { format!("{} rules with this pattern", sizes.len()) },
        grouped(sizes.iter().sum::<usize>()),
    );
    if !others.is_empty() {
        message += &format!("\nThe same pattern is in: {}", listed(others.iter().map(|&id| project.name(id)), 5));
    }
    let name = written.trim_end_matches("/**").trim_end_matches('/');
    let help = format!(
        "write `{}` for the top folder alone, or `**/{}/**` if every such folder is meant",
        clipped(&anchored(facts, &format!("{name}/**"))),
        clipped(name)
    );

    // A skill or a fixture that happens to have the name is seldom read.
    let is_aside = |folder: &Path| {
        let is_in_a_skill = folder.ancestors().take_while(|&up| up != base).any(|up| up.ends_with("skills"));
        is_in_a_skill || is_among_payloads(&project.root, folder)
    };
    let may_be_meant = folders.len() >= FOLDERS_OF_A_CONVENTION
        || NAMES_OF_TESTS.contains(&name)
        || folders.iter().all(|(folder, _)| is_aside(folder));
    let file = &project[first];
    let finding = Finding {
        related: others.iter().map(|&id| project[id].path.clone()).collect(),
        ..Finding::new(Rule::ScopeLeak, &file.path, message, help)
    };
    let finding = finding.about(written).at(file, entry_span(file, written), "matches at any depth");
    Some(if may_be_meant { finding.severity(Severity::Note) } else { finding })
}
