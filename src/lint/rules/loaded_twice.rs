//! `loaded-twice`. The advice here is general. The engine replaces it with changes that it has tried on the model.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::Path;

use crate::lint::{Facts, Finding};
use crate::model::{Client, Delivery, Origin, Project, Repeat, When};
use crate::rule::Rule;
use crate::text::{counted, listed};

pub fn check(facts: &Facts) -> Vec<Finding> {
    let mut by_cause: BTreeMap<[&Path; 2], Vec<(&Client, &Repeat)>> = BTreeMap::new();
    for survey in facts.survey.checked() {
        for repeat in &survey.repeats {
            by_cause.entry(repeat.cause()).or_default().push((survey.client(), repeat));
        }
    }
    let mut causes: Vec<_> = by_cause.into_values().collect();
    causes.sort_by_key(|repeats| repeats[0].1.extra.route.folder.components().count());
    causes.iter().map(|repeats| finding(facts.project, repeats)).collect()
}

fn finding(project: &Project, repeats: &[(&Client, &Repeat)]) -> Finding {
    let (first_client, repeat) = repeats[0];
    let Repeat { start, original, extra } = repeat;
    let mut clients: Vec<&Client> = repeats.iter().map(|(client, _)| *client).collect();
    clients.dedup();
    let (titles, name) = (listed(clients.iter().map(|client| client.title), usize::MAX), project.name(original.file));
    let verb = if clients.len() == 1 { "gets" } else { "get" };
    let size = counted(original.usual.loaded.min(extra.usual.loaded).0, "character");
    let occasion = match (*start == project.root, original.when.max(extra.when)) {
        (false, _) => format!(" when started in {}", project.display(start)),
        (true, When::Launch) => " at launch".into(),
        (true, _) => String::new(),
    };
    let [one_way, other_way] = [original, extra].map(|delivery| way(project, delivery));
    let ways = match (one_way == other_way, original.file == extra.file) {
        (true, true) => format!("both times {one_way}"),
        (_, true) => format!("{one_way}, and {other_way}"),
        (_, false) => format!("{} has the same text", project.name(extra.file)),
    };
    let mut message = format!("{titles} {verb} {name} ({size}) twice{occasion}: {ways}");
    let mut seen = HashSet::from([original.file]);
    let with_it = repeats.iter().filter(|(client, other)| *client == first_client && seen.insert(other.original.file));
    let with_it = listed(with_it.map(|(_, other)| project.name(other.original.file)), 3);
    if !with_it.is_empty() {
        message += &format!("\nthe same goes for {with_it}");
    }

    let help = match extra.route.origin {
        Origin::Hook => "take the file out of the hook's command, or run the hook only after a compaction",
        _ => "keep the text in one place, and see with `loadlint report` that each client still gets it",
    };
    let mut finding = Finding::new(Rule::LoadedTwice, repeat.holder(project), message, help).about(name);
    finding.group = Some(match extra.route.importers.last() {
        Some(_) => "these files also import text that loads anyway",
        None => "the text of these files also loads twice",
    });
    if let Some((&importer, span)) = extra.route.importers.last().zip(import_span(project, extra)) {
        finding = finding.at(&project[importer], span, "brings it in again");
    }
    finding.on(clients.into_iter().flat_map(|client| project.checked_profiles(client)))
}

fn way(project: &Project, delivery: &Delivery) -> String {
    match (delivery.route.origin, delivery.route.importers.last()) {
        (Origin::Hook, _) => "printed by a hook".into(),
        (_, Some(&importer)) => format!("imported by {}", project.name(importer)),
        _ if delivery.route.entry.path == project[delivery.file].path => "under its own name".into(),
        _ => format!("through the link {}", project.display(&delivery.route.entry.path)),
    }
}

/// Where the last importer of a delivery names it.
pub fn import_span(project: &Project, delivery: &Delivery) -> Option<Range<usize>> {
    let importer = *delivery.route.importers.last()?;
    let imports = project.loaders.iter().flat_map(|loader| loader.imports(importer));
    imports.filter(|(_, target)| *target == delivery.file).map(|(span, _)| span).max_by_key(|span| span.start)
}
