//! The part of `over-budget` that holds a launch, or one touch, to a budget.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;

use super::{Facts, wording};
use crate::clients::claude::ClaudeText;
use crate::clients::claude::session::{Wanted, heaviest_touches};
use crate::config::Budget;
use crate::lint::{Finding, Measure, Unit, as_with_lf};
use crate::model::{Delivery, FileId, LaunchFiles, Loader, Status};
use crate::rule::Rule;
use crate::text::counted;

pub fn check(facts: &Facts) -> Vec<Finding> {
    let budgets = &facts.config.budgets;
    let mut findings = Vec::new();
    for unit in Unit::ALL {
        let limit = |budget: Option<Budget>| unit.limit(&budget?);
        findings.extend(limit(budgets.launch).and_then(|limit| for_launch(facts, unit, limit)));
        findings.extend(limit(budgets.touch).and_then(|limit| for_touch(facts, unit, limit)));
    }
    findings
}

fn for_launch(facts: &Facts, unit: Unit, limit: u64) -> Option<Finding> {
    let sizes_at = |launch: &LaunchFiles| -> Vec<(FileId, u64)> {
        let text = |delivery: &Delivery| facts.project.text(&facts.project[delivery.file], delivery, &delivery.usual);
        launch.shared.iter().filter_map(|delivery| Some((delivery.file, unit.measure(&text(delivery)?)))).collect()
    };
    let launches = facts.survey.launches.iter().rev().map(|launch| (launch.start, sizes_at(launch)));
    let (start, sizes) = launches.max_by_key(|(_, sizes)| sizes.iter().map(|(_, size)| size).sum::<u64>())?;
    total_finding(facts, unit, limit, ("launch", "the launch files have"), start, sizes)
}

fn for_touch(facts: &Facts, unit: Unit, limit: u64) -> Option<Finding> {
    let project = facts.project;
    // The profile with the highest cap receives the most.
    let profile = facts.profiles.iter().copied().max_by_key(|profile| profile.cap)?;
    let weigh = |delivery: &Delivery| {
        let fate = delivery.fate(profile);
        if unit == Unit::Chars {
            fate.loaded.0 as u64
        } else {
            project.text(&project[delivery.file], delivery, &fate).map_or(0, |text| unit.measure(&text))
        }
    };
    let tree = facts.tree;
    let (search, is_personal) = (facts.search()?, |path: &Path| tree.is_personal(path));
    let mut touches = Vec::new();
    for start in &project.starts {
        let over = heaviest_touches(project, start, profile, search, Wanted::Over(limit), &is_personal, &weigh);
        touches.extend(over.into_iter().map(|touch| (start, touch)));
    }
    touches.sort_by_key(|(_, touch)| Reverse(touch.weight));
    let mut folders = HashSet::new();
    touches.retain(|(_, touch)| folders.insert(touch.folder.clone()));

    // A cut file counts as the cap, since an edit that only shortens it can move the cut down by a line.
    let steady_weight = |delivery: &Delivery| {
        let fate = delivery.fate(profile);
        match (profile.cap, project[delivery.file].document()) {
            (Some(cap), Some(document)) if unit == Unit::Chars && fate.status == Status::Prefix => {
                as_with_lf(fate.whole.0, document.text()).min(cap.0) as u64
            }
            _ => unit
                .recorded(weigh(delivery), &project.text(&project[delivery.file], delivery, &fate).unwrap_or_default()),
        }
    };
    // One finding speaks for all folders, and a baseline holds each to its own total.
    let measures = touches.iter().filter_map(|(start, touch)| {
        let sizes = touch.deliveries.iter().map(|delivery| (delivery.file, weigh(delivery))).collect();
        let opening = format!("touching {} brings in", project.display(&touch.touched));
        let finding = total_finding(facts, unit, limit, ("touch", &opening), &start.folder, sizes)?;
        let measure = Measure::of(&touch.folder, finding.subject.as_str());
        Some(Measure {
            size: Some(touch.deliveries.iter().map(steady_weight).sum()),
            own_finding: Some(Box::new(finding)),
            ..measure
        })
    });
    let mut measures: Vec<Measure> = measures.collect();
    let mut worst = *measures.first()?.own_finding.clone()?;
    if measures.len() > 1 {
        worst.message += &format!("\nthe budget is also passed in {}", counted(measures.len() - 1, "other folder"));
    }
    // A folder that only CRLF takes past the budget has no entry in a baseline that was written with LF.
    measures.retain(|measure| measure.size > Some(limit));
    Some(worst.measured(measures))
}

fn total_finding(
    facts: &Facts,
    unit: Unit,
    limit: u64,
    (budget, opening): (&str, &str),
    start: &Path,
    mut sizes: Vec<(FileId, u64)>,
) -> Option<Finding> {
    let total = Some(sizes.iter().map(|(_, size)| size).sum()).filter(|&total| total > limit)?;
    let message = format!("{opening} {}{}", unit.against(total, limit), wording::when_started_in(facts, start));
    let help = format!("shorten them or narrow their scope. The largest: {}", wording::largest(facts, &mut sizes));
    let finding = Finding::new(Rule::OverBudget, &facts.project[sizes[0].0].path, message, help)
        .on(facts.profiles.iter().copied());
    let texts = sizes.iter().filter_map(|&(id, _)| facts.project[id].document()).map(|document| document.text());
    let total = texts.fold(total, |total, text| unit.recorded(total, text));
    Some(finding.owned_by(&facts.project.root).about(format!("{budget} {}", unit.name())).sized(total))
}
