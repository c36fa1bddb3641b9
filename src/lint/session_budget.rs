//! The budgets for what a session receives at one time, and the finding for a total that is over one.

use std::cmp::Reverse;

use super::{Finding, Unit};
use crate::config::Config;
use crate::model::{FileId, Files};
use crate::rule::Rule;
use crate::text::{grouped, listed};

#[derive(Clone, Copy)]
pub struct SessionBudget {
    pub occasion: Occasion,
    pub unit: Unit,
    pub limit: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Launch,
    Touch,
}

impl SessionBudget {
    /// Those that a project has set.
    pub fn all(config: &Config) -> impl Iterator<Item = Self> {
        let set = [(Occasion::Launch, config.budgets.launch), (Occasion::Touch, config.budgets.touch)];
        Unit::ALL.into_iter().flat_map(move |unit| {
            set.into_iter().filter_map(move |(occasion, set)| Some(Self { occasion, unit, limit: unit.limit(&set?)? }))
        })
    }

    /// `None` if the sizes fit. In the message, the total stands between `opening` and `ending`.
    pub fn finding(self, files: &Files, mut sizes: Vec<(FileId, u64)>, opening: &str, ending: &str) -> Option<Finding> {
        let total: u64 = sizes.iter().map(|(_, size)| size).sum();
        if total <= self.limit {
            return None;
        }
        let message = format!("{opening} {}{ending}", self.unit.against(total, self.limit));
        let help = format!("shorten them or narrow their scope. The largest: {}", largest(files, &mut sizes));
        let occasion = if self.occasion == Occasion::Launch { "launch" } else { "touch" };
        let finding = Finding::new(Rule::OverBudget, &files[sizes[0].0].path, message, help);
        Some(finding.owned_by(&files.root).about(format!("{occasion} {}", self.unit.name())).sized(total))
    }
}

/// Names the largest of some files, each with its size, and sorts them first.
pub fn largest(files: &Files, sizes: &mut [(FileId, u64)]) -> String {
    sizes.sort_by_key(|&(file, size)| (Reverse(size), file));
    listed(sizes.iter().take(3).map(|&(file, size)| format!("{} ({})", files.name(file), grouped(size))), 3)
}
