//! The part of `over-budget` that holds a launch, or one touch, to a budget.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;

use super::{Facts, wording};
use crate::clients::claude::ClaudeText;
use crate::clients::claude::session::touches_over;
use crate::lint::{Finding, Measure, Occasion, SessionBudget, Unit, as_with_lf};
use crate::model::{Delivery, FileId, LaunchFiles, Loader, Profile, Status};
use crate::text::counted;
use crate::threads;

pub fn check(facts: &Facts) -> Vec<Finding> {
    let check = |budget: SessionBudget| match budget.occasion {
        Occasion::Launch => for_launch(facts, budget),
        Occasion::Touch => for_touch(facts, budget),
    };
    SessionBudget::all(facts.config).filter_map(check).collect()
}

fn for_launch(facts: &Facts, budget: SessionBudget) -> Option<Finding> {
    let sizes_at = |launch: &LaunchFiles| -> Vec<(FileId, u64)> {
        let text = |delivery: &Delivery| facts.project.text(&facts.project[delivery.file], delivery, &delivery.usual);
        let size = |delivery: &Delivery| Some((delivery.file, budget.unit.measure(&text(delivery)?)));
        launch.shared.iter().filter_map(size).collect()
    };
    let launches = facts.survey.launches.iter().rev().map(|launch| (launch.start, sizes_at(launch)));
    let (start, sizes) = launches.max_by_key(|(_, sizes)| sizes.iter().map(|(_, size)| size).sum::<u64>())?;
    total_finding(facts, budget, "the launch files have", start, sizes)
}

fn for_touch(facts: &Facts, budget: SessionBudget) -> Option<Finding> {
    let (project, SessionBudget { unit, limit, .. }) = (facts.project, budget);
    // The profile with the highest cap receives the most.
    let profile = facts.profiles.iter().copied().max_by_key(|profile| profile.cap)?;
    let weigh = |delivery: &Delivery| {
        let fate = delivery.fate(profile);
        match unit {
            Unit::Chars => fate.loaded.0 as u64,
            _ => project.text(&project[delivery.file], delivery, &fate).map_or(0, |text| unit.measure(&text)),
        }
    };
    // One finding speaks for all folders, and a baseline holds each to its own total.
    let by_start = threads::map(&project.starts, project.starts.len(), |start| {
        let touches = touches_over(project, facts.tree, &start.folder, profile, limit, &weigh);
        threads::map(&touches, touches.len(), |touch| {
            let sizes = touch.deliveries.iter().map(|(delivery, size)| (delivery.file, *size)).collect();
            let opening = format!("touching {} brings in", project.display(&touch.touched));
            let finding = total_finding(facts, budget, &opening, &start.folder, sizes)?;
            let recorded = touch.deliveries.iter().map(|(it, size)| recorded_size(facts, unit, profile, it, *size));
            let measure =
                Measure { size: Some(recorded.sum()), ..Measure::of(&touch.folder, finding.subject.as_str()) };
            Some((touch.weight, Measure { own_finding: Some(Box::new(finding)), ..measure }))
        })
    });
    let mut weighed: Vec<(u64, Measure)> = by_start.into_iter().flatten().flatten().collect();
    weighed.sort_by_key(|(weight, _)| Reverse(*weight));
    let mut folders = HashSet::new();
    let mut measures: Vec<Measure> = weighed.into_iter().map(|(_, measure)| measure).collect();
    measures.retain(|measure| folders.insert(measure.path.as_os_str().to_owned()));

    let mut worst = *measures.first()?.own_finding.clone()?;
    if measures.len() > 1 {
        worst.message += &format!("\nthe budget is also passed in {}", counted(measures.len() - 1, "other folder"));
    }
    // A folder that only CRLF takes past the budget has no entry in a baseline that was written with LF.
    measures.retain(|measure| measure.size > Some(limit));
    Some(worst.measured(measures))
}

/// What a baseline records of a delivery of this size.
fn recorded_size(facts: &Facts, unit: Unit, profile: &Profile, delivery: &Delivery, size: u64) -> u64 {
    let (file, fate) = (&facts.project[delivery.file], delivery.fate(profile));
    let Some(text) = file.document().map(|document| document.text()) else { return size };
    match profile.cap {
        // A cut file counts as the cap, since an edit that only shortens it can move the cut down by a line.
        Some(cap) if unit == Unit::Chars && fate.status == Status::Prefix => {
            as_with_lf(fate.whole.0, text).min(cap.0) as u64
        }
        _ => unit.recorded(size, fate.cut.map_or(text, |cut| &text[..cut.kept])),
    }
}

fn total_finding(
    facts: &Facts,
    budget: SessionBudget,
    opening: &str,
    start: &Path,
    sizes: Vec<(FileId, u64)>,
) -> Option<Finding> {
    let documents = sizes.iter().filter_map(|&(id, _)| facts.project[id].document());
    let total = sizes.iter().map(|(_, size)| size).sum();
    let recorded = documents.fold(total, |total, document| budget.unit.recorded(total, document.text()));
    let finding = budget.finding(facts.shared.project, sizes, opening, &wording::when_started_in(facts, start))?;
    Some(finding.on(facts.profiles.iter().copied()).sized(recorded))
}
