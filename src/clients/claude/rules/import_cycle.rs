//! Imports that go in a circle.

use std::collections::HashSet;

use super::Facts;
use crate::lint::Finding;
use crate::model::Reason;
use crate::rule::Rule;

pub fn check(facts: &Facts) -> Vec<Finding> {
    let project = facts.project;
    let mut seen = HashSet::new();
    let cycles = facts.survey.omissions.iter().filter(|omission| matches!(omission.reason, Reason::Cycle));
    let findings = cycles.filter_map(|omission| {
        let (target, importers) = (omission.reference.file()?, &omission.route.importers);
        let cycle = &importers[importers.iter().position(|&id| id == target)?..];
        let (importer, mention) = (&project[*cycle.last()?], omission.mention.clone()?);
        // The same ring can be entered at any of its files.
        let mut members = cycle.to_vec();
        members.sort_unstable();
        seen.insert(members).then(|| {
            let names: Vec<String> = cycle.iter().chain([&target]).map(|&id| project.name(id)).collect();
            let message = format!(
                "these imports go in a circle, which is harmless, since each file loads once: {}",
                names.join(" → ")
            );
            let finding = Finding::new(
                Rule::ImportCycle,
                &importer.path,
                message,
                "remove this import, or put it in backticks if it is only a mention",
            );
            finding.at(importer, mention, "already loading").about(project.name(target))
        })
    });
    findings.collect()
}
