use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;

use super::wording;
use crate::config::Budget;
use crate::lint::{Facts, Finding, Measure};
use crate::load::{Channel, Delivery, LaunchFiles, Status, fit, heaviest_touches, received_text};
use crate::project::{File, FileId};
use crate::rule::Rule;
use crate::text::{Chars, counted, grouped};

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Chars,
    Bytes,
    Lines,
}

impl Unit {
    fn name(self) -> &'static str {
        match self {
            Self::Chars => "characters",
            Self::Bytes => "bytes",
            Self::Lines => "lines",
        }
    }

    fn measure(self, text: &str) -> u64 {
        (match self {
            Self::Chars => Chars::of(text).0,
            Self::Bytes => text.len(),
            Self::Lines => text.lines().count(),
        }) as u64
    }

    /// What a baseline records of a size that was measured on `text`.
    fn recorded(self, size: u64, text: &str) -> u64 {
        if self == Self::Lines { size } else { wording::as_with_lf(size, text) as u64 }
    }

    fn limit(self, budget: &Budget) -> Option<u64> {
        match self {
            Self::Chars => budget.chars.map(|chars| chars.0 as u64),
            Self::Bytes => budget.bytes.map(|bytes| bytes.0),
            Self::Lines => budget.lines.map(|lines| lines as u64),
        }
    }

    fn against(self, size: u64, limit: u64) -> String {
        format!(
            "{} {}, {} over the project's budget of {}",
            grouped(size),
            self.name(),
            grouped(size - limit),
            grouped(limit)
        )
    }
}

pub fn check(facts: &Facts) -> Vec<Finding> {
    let budgets = &facts.config.budgets;
    let mut findings = Vec::new();
    for unit in [Unit::Chars, Unit::Bytes, Unit::Lines] {
        if budgets.files.iter().any(|(_, budget)| unit.limit(budget).is_some()) {
            findings.extend(facts.project.files().filter_map(|(id, file)| for_file(facts, unit, id, file)));
        }
        let limit = |budget: Option<Budget>| unit.limit(&budget?).filter(|_| facts.claude_profiles().next().is_some());
        findings.extend(limit(budgets.launch).and_then(|limit| for_launch(facts, unit, limit)));
        findings.extend(limit(budgets.touch).and_then(|limit| for_touch(facts, unit, limit)));
    }
    findings
}

fn for_file(facts: &Facts, unit: Unit, id: FileId, file: &File) -> Option<Finding> {
    let entries =
        facts.survey.arrivals(id).iter().filter(|it| it.route.importers.is_empty()).map(|it| &it.route.entry.path);
    let names: Vec<String> = entries.chain([&file.path]).map(|path| facts.project.display(path)).collect();
    let budgets = facts.config.budgets.files.iter().filter(|(globs, _)| names.iter().any(|name| globs.cover(name)));
    let limit =
        budgets.filter_map(|(_, budget)| unit.limit(budget)).min().filter(|_| facts.survey.is_instruction_file(id))?;
    let size = if unit == Unit::Bytes { file.size().0 } else { unit.measure(file.document()?.source.text()) };
    let message = (size > limit).then(|| format!("this file has {}", unit.against(size, limit)))?;
    let finding =
        Finding::new(Rule::OverBudget, &file.path, message, "shorten it, or raise the budget in loadlint.toml");
    Some(
        finding
            .on(&facts.profiles)
            .about(unit.name())
            .sized(unit.recorded(size, file.document().map_or("", |it| it.source.text()))),
    )
}

fn for_launch(facts: &Facts, unit: Unit, limit: u64) -> Option<Finding> {
    let sizes_at = |launch: &LaunchFiles| -> Vec<(FileId, u64)> {
        launch.shared.iter().filter_map(|&id| Some((id, unit.measure(facts.project[id].document()?.text())))).collect()
    };
    let launches = facts.survey.launches.iter().rev().map(|launch| (launch.start, sizes_at(launch)));
    let (start, sizes) = launches.max_by_key(|(_, sizes)| sizes.iter().map(|(_, size)| size).sum::<u64>())?;
    total_finding(facts, unit, limit, ("launch", "the launch files have"), start, sizes)
}

fn for_touch(facts: &Facts, unit: Unit, limit: u64) -> Option<Finding> {
    let project = facts.project;
    // The profile with the highest cap receives the most.
    let profile = facts.claude_profiles().max_by_key(|profile| profile.cap())?;
    let weigh = |delivery: &Delivery| {
        let fate = fit(project, delivery, profile);
        let is_plain = unit == Unit::Chars && delivery.channel != Channel::Memory;
        if is_plain {
            fate.loaded.0 as u64
        } else {
            received_text(project, delivery, &fate).map_or(0, |text| unit.measure(&text))
        }
    };
    let (search, is_personal) = (facts.search()?, |path: &Path| facts.tree.is_personal(path));
    let mut touches = Vec::new();
    for start in &project.starts {
        let over = heaviest_touches(project, start, search, limit, &is_personal, &weigh);
        touches.extend(over.into_iter().map(|touch| (start, touch)));
    }
    touches.sort_by_key(|(_, touch)| Reverse(touch.weight));
    let mut folders = HashSet::new();
    touches.retain(|(_, touch)| folders.insert(touch.folder.clone()));

    // A cut file counts as the cap, since an edit that only shortens it can move the cut down by a line.
    let steady_weight = |delivery: &Delivery| {
        let fate = fit(project, delivery, profile);
        match (profile.cap(), project[delivery.file].document()) {
            (Some(cap), Some(document)) if unit == Unit::Chars && fate.status == Status::Prefix => {
                wording::as_with_lf(fate.whole.0, document.text()).min(cap.0) as u64
            }
            _ => unit.recorded(weigh(delivery), &received_text(project, delivery, &fate).unwrap_or_default()),
        }
    };
    // One finding speaks for all folders, and a baseline holds each to its own total.
    let measures = touches.iter().filter_map(|(start, touch)| {
        let sizes = touch.deliveries.iter().map(|delivery| (delivery.file, weigh(delivery))).collect();
        let opening = format!("touching {} brings in", project.display(&touch.touched));
        let finding = total_finding(facts, unit, limit, ("touch", &opening), &start.folder, sizes)?;
        let measure = Measure::of(&touch.folder, &finding.subject);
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
    let finding =
        Finding::new(Rule::OverBudget, &facts.project[sizes[0].0].path, message, help).on(facts.claude_profiles());
    let texts = sizes.iter().filter_map(|&(id, _)| facts.project[id].document()).map(|document| document.text());
    let total = texts.fold(total, |total, text| unit.recorded(total, text));
    Some(finding.owned_by(&facts.project.root).about(format!("{budget} {}", unit.name())).sized(total))
}
