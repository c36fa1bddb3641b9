//! Holds a launch of Copilot CLI, and its heaviest touch, to the project's budgets.

use std::cmp::Reverse;
use std::path::Path;

use super::project::CopilotProject;
use super::{CLIENT, touches};
use crate::lint::{Facts, Finding, Unit};
use crate::model::{Delivery, Loader};
use crate::rule::Rule;
use crate::text::{grouped, listed};

pub(super) fn check(facts: &Facts, copilot: &CopilotProject) -> Vec<Finding> {
    let (project, budgets, launches) = (facts.project, &facts.config.budgets, &facts.survey.of(&CLIENT).launches);
    let mut findings = Vec::new();
    for unit in Unit::ALL {
        let scale = Scale { facts, copilot, unit };
        if let Some(limit) = budgets.launch.and_then(|budget| unit.limit(&budget)) {
            let over = launches.iter().filter_map(|launch| {
                scale.finding(limit, "launch", "the launch files have", launch.start, &launch.shared)
            });
            findings.extend(over.min_by_key(|finding| Reverse(finding.size)));
        }
        if let Some(limit) = budgets.touch.and_then(|budget| unit.limit(&budget)) {
            let over = launches.iter().filter_map(|launch| {
                let weigh = |delivery: &Delivery| scale.weigh(delivery).0;
                let (touched, deliveries) = touches::heaviest(copilot, project, facts.tree, launch.start, &weigh)?;
                let opening = format!("reading {} brings in", project.display(&touched));
                scale.finding(limit, "touch", &opening, launch.start, &deliveries)
            });
            findings.extend(over.min_by_key(|finding| Reverse(finding.size)));
        }
    }
    findings
}

struct Scale<'a> {
    facts: &'a Facts<'a>,
    copilot: &'a CopilotProject,
    unit: Unit,
}

impl Scale<'_> {
    /// The size as received, and as a baseline records it.
    fn weigh(&self, delivery: &Delivery) -> (u64, u64) {
        let text = self.copilot.text(&self.facts.project[delivery.file], delivery, &delivery.usual).unwrap_or_default();
        let size = self.unit.measure(&text);
        (size, self.unit.recorded(size, &text))
    }

    fn finding(&self, limit: u64, budget: &str, opening: &str, start: &Path, sent: &[Delivery]) -> Option<Finding> {
        let project = self.facts.project;
        let mut sizes: Vec<_> = sent.iter().map(|delivery| (self.weigh(delivery), delivery.file)).collect();
        let total: u64 = sizes.iter().map(|((size, _), _)| size).sum();
        if total <= limit {
            return None;
        }
        sizes.sort_by_key(|&(size, file)| (Reverse(size), file));
        let mut message = format!("for Copilot CLI, {opening} {}", self.unit.against(total, limit));
        if start != project.root {
            message += &format!(" when it starts in {}", project.display(start));
        }
        let named =
            sizes.iter().take(3).map(|&((size, _), file)| format!("{} ({})", project.name(file), grouped(size)));
        let help = format!("shorten them or narrow their scope. The largest: {}", listed(named, 3));
        let subject = format!("{} {budget} {}", CLIENT.name, self.unit.name());
        let finding = Finding::new(Rule::OverBudget, &project[sizes[0].1].path, message, help).about(subject);
        Some(finding.owned_by(&project.root).sized(sizes.iter().map(|((_, recorded), _)| recorded).sum::<u64>()))
    }
}
