//! Launch files whose total is so large that the client warns about it.

use super::{Facts, wording};
use crate::clients::claude::ClaudeText;
use crate::lint::{Finding, as_with_lf, largest};
use crate::model::{Origin, Profile};
use crate::rule::Rule;
use crate::text::{Chars, listed};

pub fn check(facts: &Facts) -> Vec<Finding> {
    let project = facts.project;
    let mut findings = Vec::new();
    for launch in &facts.survey.launches {
        let totals = facts.profiles.iter().filter_map(|&profile| {
            let total = facts.survey.launch_total(launch, profile);
            Some((profile, total.counted_chars?, total.limit?))
        });
        let over: Vec<(&Profile, Chars, Chars)> = totals.filter(|(_, total, limit)| total > limit).collect();
        let Some(most) = over.iter().map(|(_, total, _)| *total).max() else { continue };
        let loaded = || launch.shared.iter().filter(|delivery| delivery.route.origin != Origin::Hook);
        let mut sizes: Vec<_> = loaded().map(|delivery| (delivery.file, delivery.usual.whole.0 as u64)).collect();
        let message = format!(
            "the launch files load whole{}, and the client warns about their total: {}",
            wording::when_started_in(facts, launch.start),
            listed(
                over.iter()
                    .map(|(profile, total, limit)| format!("{total} characters against {limit} on {}", profile.name)),
                usize::MAX
            )
        );
        let help = format!(
            "give `paths` to the rules that only some files need. The largest: {}",
            largest(facts.shared.project, &mut sizes)
        );
        let texts = loaded().filter_map(|it| project[it.file].document()).map(|document| document.text());
        let size = texts.fold(most.0, as_with_lf);
        let finding = Finding::new(Rule::LaunchTotal, &project[sizes[0].0].path, message, help);
        findings.push(finding.on(over.iter().map(|(profile, ..)| *profile)).owned_by(launch.start).sized(size));
        // What the root launches, every other start folder does too.
        if launch.start == project.root {
            break;
        }
    }
    findings
}
