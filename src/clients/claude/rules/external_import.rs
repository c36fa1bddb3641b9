//! Imports and linked rules that load only with each user's approval, since they lie outside the start folder.

use std::collections::HashMap;
use std::path::Path;

use super::{Facts, broken_import, wording};
use crate::clients::claude::{ClaudeFile, Import};
use crate::lint::Finding;
use crate::model::{Omission, Reason, Target};
use crate::paths;
use crate::rule::{Rule, Severity};

pub fn check(facts: &Facts) -> Vec<Finding> {
    let outside = facts.prose_imports().filter_map(|(_, file, import)| outside_project(facts, file, import));
    let mut findings: Vec<Finding> = outside.collect();
    let is_dropped = |omission: &&Omission| {
        matches!(omission.reason, Reason::External)
            && !omission.reference.is_secret
            && !loads_as_a_rule(facts, omission)
    };
    // All the linked rules of one folder have one cause. This holds the position of its finding.
    let mut linked_rules: HashMap<&Path, usize> = HashMap::new();
    for omission in facts.survey.omissions.iter().filter(is_dropped) {
        let Some(finding) = dropped_by_start(facts, omission) else { continue };
        let position = match omission.mention {
            Some(_) => findings.len(),
            None => *linked_rules.entry(omission.route.folder).or_insert(findings.len()),
        };
        match findings.get_mut(position) {
            Some(first) if first.path == finding.path || first.related.contains(&finding.path) => {}
            Some(first) => first.related.push(finding.path),
            None => findings.push(finding),
        }
    }
    findings
}

fn outside_project(facts: &Facts, file: &ClaudeFile, import: &Import) -> Option<Finding> {
    let reference = import.reference.as_ref()?;
    if !matches!(reference.target, Target::Outside(_)) || reference.is_secret || import.intent.is_some() {
        return None;
    }
    let is_linked = paths::is_within(&facts.project.root, &reference.path);
    if !is_linked && !broken_import::is_plainly_a_file(facts, file, import) {
        return None;
    }
    let token = wording::token(file, import);
    let message = format!(
        "`{token}` lies outside the project, so it loads only for users who have it and approve external imports"
    );
    let help = "move the file into the project, if everyone needs it";
    let finding = Finding::new(Rule::ExternalImport, &file.path, message, help);
    Some(finding.at(file, import.mention.span.clone(), "needs approval").about(token))
}

/// Whether the target of a dropped import is a rule that the same session gets anyway, and no later.
fn loads_as_a_rule(facts: &Facts, omission: &Omission) -> bool {
    let arrivals = omission.reference.file().into_iter().flat_map(|file| facts.survey.arrivals(file));
    arrivals.map(|delivery| &delivery.route).any(|route| {
        let is_own_entry =
            route.origin.is_rule() && route.importers.is_empty() && route.entry.path == omission.reference.path;
        // A scope holds for what a rule imports, but not for what a CLAUDE.md does.
        let is_as_early = route.scope.is_empty() || omission.route.origin.is_rule();
        omission.mention.is_some() && is_own_entry && is_as_early && paths::is_within(route.folder, omission.start)
    })
}

fn dropped_by_start(facts: &Facts, omission: &Omission) -> Option<Finding> {
    let project = facts.project;
    let (target, start) = (project.name(omission.reference.file()?), project.display(omission.start));
    let message = format!(
        "{target} is dropped when the client starts in {start}: it lies outside that folder, so it needs each user's approval"
    );
    let finding = match omission.mention.clone().zip(omission.route.importers.last()) {
        Some((mention, &importer)) => {
            let help = "move the text into this file or into a rule in .claude/rules, which load from any start folder";
            Finding::new(Rule::ExternalImport, &project[importer].path, message, help).at(
                &project[importer],
                mention,
                "needs approval",
            )
        }
        None => Finding::new(
            Rule::ExternalImport,
            &omission.reference.path,
            message,
            "keep the rules in .claude/rules itself rather than behind links",
        ),
    };
    Some(finding.severity(Severity::Warning).about(target))
}
