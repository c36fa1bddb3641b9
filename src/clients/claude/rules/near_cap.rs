//! Files that load whole today, with little room left below their cap.

use super::{Facts, wording};
use crate::clients::claude::{Behaviour, ClaudeText, limits};
use crate::lint::{Command, Finding, as_with_lf};
use crate::model::{Limit, Profile};
use crate::rule::Rule;
use crate::text::{Chars, listed};

pub fn check(facts: &Facts) -> Vec<Finding> {
    let is_capped = Behaviour::OnDemandCap.is_in(facts.project.version);
    let findings = facts.loaded_files().filter_map(|(id, file)| {
        let length = file.document()?.chars();
        let near = |profile: &Profile| {
            let caps = facts.survey.arrivals(id).iter().filter_map(|delivery| match delivery.limit {
                Limit::Cap if is_capped => profile.cap,
                Limit::Preview if delivery.usual.cut.is_none() => Some(limits().agents_file_chars),
                _ => None,
            });
            caps.min().filter(|&cap| length > limits().comfortable(cap) && length <= cap)
        };
        let near: Vec<(&Profile, Chars)> =
            facts.profiles.iter().copied().filter_map(|it| Some((it, near(it)?))).collect();
        let cap = near.iter().map(|(_, cap)| *cap).min()?;
        let names = listed(near.iter().filter(|(_, own)| *own == cap).map(|(profile, _)| &profile.name), usize::MAX);
        let message = format!(
            "only {} characters of headroom on {names}: this file has {length}, and loads whole up to {cap}",
            cap - length
        );
        let (help, command) =
            wording::split_advice(facts, id, "trim it, or split it before it grows past the cap", Command::Split);
        Some(
            Finding::new(Rule::NearCap, &file.path, message, help)
                .suggesting(command)
                .on(near.iter().map(|(profile, _)| *profile))
                .sized(as_with_lf(length.0, file.document()?.text())),
        )
    });
    findings.collect()
}
