//! The part of `over-budget` that holds one file to a budget.

use crate::lint::{Facts, Finding, Unit};
use crate::model::File;
use crate::rule::Rule;

pub fn check(facts: &Facts) -> Vec<Finding> {
    let has_budget = |unit: &Unit| facts.config.budgets.files.iter().any(|(_, budget)| unit.limit(budget).is_some());
    let files = || facts.project.files().filter(|(id, _)| facts.survey.is_instruction_file(*id));
    let units = Unit::ALL.into_iter().filter(has_budget);
    units.flat_map(|unit| files().filter_map(move |(_, file)| finding(facts, unit, file))).collect()
}

fn finding(facts: &Facts, unit: Unit, file: &File) -> Option<Finding> {
    let routes = facts.survey.arrivals(file.id).map(|delivery| &delivery.route);
    let entries = routes.filter(|route| route.importers.is_empty()).map(|route| &route.entry.path);
    let names: Vec<String> = entries.chain([&file.path]).map(|path| facts.project.display(path)).collect();
    let budgets = facts.config.budgets.files.iter().filter(|(globs, _)| names.iter().any(|name| globs.cover(name)));
    let limit = budgets.filter_map(|(_, budget)| unit.limit(budget)).min()?;
    let text = file.document().map(|document| document.source.text());
    let size = if unit == Unit::Bytes { file.size().0 } else { unit.measure(text?) };
    if size <= limit {
        return None;
    }
    let message = format!("this file has {}", unit.against(size, limit));
    let finding =
        Finding::new(Rule::OverBudget, &file.path, message, "shorten it, or raise the budget in loadlint.toml");
    Some(finding.on(&facts.project.profiles).about(unit.name()).sized(unit.recorded(size, text.unwrap_or_default())))
}
