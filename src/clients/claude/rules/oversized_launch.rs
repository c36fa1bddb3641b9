//! Files that load whole at launch, and are so large that the client warns about them.

use super::{Facts, wording};
use crate::clients::claude::{ClaudeFile, ClaudeText};
use crate::lint::{Command, Finding, as_with_lf};
use crate::model::{Limit, Profile};
use crate::rule::Rule;
use crate::text::{Chars, listed};

pub fn check(facts: &Facts) -> Vec<Finding> {
    let is_at_launch = |id| facts.survey.arrivals(id).iter().any(|delivery| delivery.limit == Limit::None);
    facts.loaded_files().filter(|(id, _)| is_at_launch(*id)).filter_map(|(_, file)| finding(facts, file)).collect()
}

fn finding(facts: &Facts, file: &ClaudeFile) -> Option<Finding> {
    let text = file.document()?.untrimmed_text();
    let length = file.document()?.untrimmed_chars();
    let caps = facts.profiles.iter().filter_map(|&profile| Some((profile, profile.cap?)));
    let over: Vec<(&Profile, Chars)> = caps.filter(|(_, cap)| length > *cap).collect();
    if over.is_empty() {
        return None;
    }
    let caps = listed(over.iter().map(|(profile, cap)| format!("{cap} on {}", profile.name)), usize::MAX);
    let message = format!(
        "this file loads whole in every session, and the client warns about its size: {length} characters, against {caps}"
    );
    let advice = "move what only some files need into a scoped rule";
    let (help, command) = wording::split_advice(facts, file.id, advice, Command::MoveSection);
    let finding = Finding::new(Rule::OversizedLaunch, &file.path, message, help).suggesting(command);
    Some(finding.sized(as_with_lf(length.0, text)).on(over.iter().map(|(profile, _)| *profile)))
}
