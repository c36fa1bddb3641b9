//! The part of `over-budget` that holds one file to a budget.

use crate::config::Globs;
use crate::lint::{Facts, Finding, Unit};
use crate::model::File;
use crate::rule::Rule;

/// A glob holds skills and their kin to its budget only if it spells out one of these names. `**/*.md` does not.
const ADDON_NAMES: [&str; 7] =
    ["SKILL.md", "skills", "commands", "agents", "output-styles", "agent-memory", "agent-memory-local"];

pub fn check(facts: &Facts) -> Vec<Finding> {
    let has_budget = |unit: &Unit| facts.config.budgets.files.iter().any(|(_, budget)| unit.limit(budget).is_some());
    let files = || facts.project.files().filter(|(id, _)| facts.survey.is_instruction_file(*id));
    let units = Unit::ALL.into_iter().filter(has_budget);
    units.flat_map(|unit| files().filter_map(move |(_, file)| finding(facts, unit, file))).collect()
}

fn finding(facts: &Facts, unit: Unit, file: &File) -> Option<Finding> {
    let is_addon = facts.survey.is_only_addon(file.id);
    let arrivals = facts.survey.clients.iter().flat_map(|client| client.every_arrival(file.id));
    let routes = arrivals.map(|delivery| &delivery.route).filter(|route| is_addon || !route.origin.is_addon());
    let entries = routes.filter(|route| route.importers.is_empty()).map(|route| &route.entry.path);
    let names: Vec<String> = entries.chain([&file.path]).map(|path| facts.project.display(path)).collect();
    let covers = |globs: &Globs, name: &str| match is_addon {
        true => globs.covering(name).any(|glob| glob.split(['/', '{', ',', '}']).any(|it| ADDON_NAMES.contains(&it))),
        false => globs.cover(name),
    };
    let budgets = facts.config.budgets.files.iter().filter(|(globs, _)| names.iter().any(|name| covers(globs, name)));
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
