use super::{Facts, wording};
use crate::clients::claude::ClaudeText;
use crate::lint::{Command, Finding, as_with_lf};
use crate::model::{Limit, Profile};
use crate::rule::Rule;
use crate::text::{Chars, listed};

pub fn check(facts: &Facts) -> Vec<Finding> {
    let at_launch =
        facts.loaded_files().filter(|(id, _)| facts.survey.arrivals(*id).iter().any(|it| it.limit == Limit::None));
    let findings = at_launch.filter_map(|(id, file)| {
        let length = Chars::of(file.document()?.untrimmed_text());
        let over: Vec<(&Profile, Chars)> = facts.profiles.iter().filter_map(|&it| Some((it, it.cap.filter(|&cap| length > cap)?))).collect();
        let caps = listed(over.iter().map(|(profile, cap)| format!("{cap} on {}", profile.name)), usize::MAX);
        let message = format!("this file loads whole in every session, and the client warns about its size: {length} characters, against {caps}");
        let (help, command) = wording::split_advice(facts, id, "move what only some files need into a scoped rule", Command::MoveSection);
        let finding = Finding::new(Rule::OversizedLaunch, &file.path, message, help).suggesting(command).sized(as_with_lf(length.0, file.document()?.untrimmed_text()));
        (!over.is_empty()).then(|| finding.on(over.iter().map(|(profile, _)| *profile)))
    });
    findings.collect()
}
