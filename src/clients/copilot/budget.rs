//! Holds a launch of Copilot CLI, and its heaviest touch, to the project's budgets.

use std::cmp::Reverse;
use std::path::Path;

use super::CLIENT;
use super::project::CopilotProject;
use super::touches::CopilotReads;
use crate::lint::{Facts, Finding, Occasion, SessionBudget, Unit};
use crate::model::{Delivery, LaunchFiles, Loader, Touches, offers};
use crate::threads;

pub(super) fn check(facts: &Facts, copilot: &CopilotProject) -> Vec<Finding> {
    let launches = &facts.survey.of(&CLIENT).launches;
    let worst = |budget: SessionBudget| {
        let scale = Scale { facts, copilot, budget };
        let over = threads::map(launches, launches.len(), |launch| scale.check(launch));
        over.into_iter().flatten().min_by_key(|finding| Reverse(finding.size))
    };
    SessionBudget::all(facts.config).filter_map(worst).collect()
}

struct Scale<'a> {
    facts: &'a Facts<'a>,
    copilot: &'a CopilotProject,
    budget: SessionBudget,
}

impl Scale<'_> {
    fn check(&self, launch: &LaunchFiles) -> Option<Finding> {
        let project = self.facts.project;
        if self.budget.occasion == Occasion::Launch {
            return self.finding("the launch files have", launch.start, launch.shared.iter().collect());
        }
        let reads = CopilotReads(project);
        let touches = Touches::new(self.facts.tree, offers(self.copilot, project, launch.start, &[]), &reads)?;
        let touch = touches.heaviest(self.budget.limit, &|delivery| self.size(delivery))?;
        let opening = format!("reading {} brings in", project.display(&touch.touched));
        self.finding(&opening, launch.start, touch.deliveries.iter().map(|(delivery, _)| delivery).collect())
    }

    fn size(&self, delivery: &Delivery) -> u64 {
        match self.budget.unit {
            Unit::Chars => delivery.usual.loaded.0 as u64,
            unit => unit.measure(&self.text(delivery)),
        }
    }

    fn text(&self, delivery: &Delivery) -> std::borrow::Cow<'_, str> {
        self.copilot.text(&self.facts.project[delivery.file], delivery, &delivery.usual).unwrap_or_default()
    }

    fn finding(&self, opening: &str, start: &Path, sent: Vec<&Delivery>) -> Option<Finding> {
        let project = self.facts.project;
        let place = if start == project.root {
            String::new()
        } else {
            format!(" when it starts in {}", project.display(start))
        };
        let sizes = sent.iter().map(|delivery| (delivery.file, self.size(delivery))).collect();
        let finding = self.budget.finding(project, sizes, &format!("for Copilot CLI, {opening}"), &place)?;
        let recorded = sent.iter().map(|delivery| self.budget.unit.recorded(self.size(delivery), &self.text(delivery)));
        let subject = format!("{} {}", CLIENT.name, finding.subject.as_str());
        Some(finding.about(subject).sized(recorded.sum::<u64>()))
    }
}
