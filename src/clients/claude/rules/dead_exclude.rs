//! Patterns in `claudeMdExcludes` that exclude nothing, and settings files that the client ignores whole.

use std::collections::HashSet;
use std::path::Path;

use super::Facts;
use crate::clients::claude::settings::{Exclude, SettingsFile};
use crate::lint::Finding;
use crate::paths;
use crate::rule::Rule;
use crate::text::clipped;

pub fn check(facts: &Facts) -> Vec<Finding> {
    let (mut findings, mut seen) = (Vec::new(), HashSet::new());
    for start in &facts.project.starts {
        for file in start.files.iter().filter(|file| seen.insert(&file.path)) {
            findings.extend(ignored_file(file));
            findings
                .extend(file.excludes().iter().filter_map(|exclude| dead_pattern(facts, &start.folder, file, exclude)));
        }
    }
    findings
}

fn ignored_file(file: &SettingsFile) -> Option<Finding> {
    let fault = file.fault.as_ref()?;
    let message =
        format!("the client ignores this whole file, with any excludes, denials and hooks in it: {}", fault.cause);
    let help = if fault.cause.contains("strict JSON") {
        "mend it. Strict JSON has no comments and no trailing commas"
    } else {
        "correct that value"
    };
    Some(
        Finding::new(Rule::DeadExclude, &file.path, message, help)
            .at_unquoted(&file.source, fault.offset..fault.offset),
    )
}

fn dead_pattern(facts: &Facts, start: &Path, file: &SettingsFile, exclude: &Exclude) -> Option<Finding> {
    let written = exclude.written.as_str();
    let project = facts.project;
    let matched = |glob: String| {
        let trial = Exclude::trial(glob);
        let entries = project.folders.iter().flat_map(|folder| folder.entries()).map(|entry| &entry.path);
        entries.chain(project.files().map(|(_, file)| &file.path)).filter(|path| trial.matches(path)).count()
    };
    let bare = written.trim_start_matches("./").trim_end_matches('/');
    let names_folder = written.ends_with('/')
        || (!bare.contains("**/*")
            && !bare.ends_with('*')
            && !bare.ends_with(".md")
            && matched(format!("**/{}/*", bare.trim_start_matches('/')))
                + matched(format!("**/{}/*/**", bare.trim_start_matches('/')))
                > 0);
    let bare = if names_folder && !bare.ends_with("**") { format!("{bare}/**") } else { bare.to_owned() };
    let (cause, right, is_certain) = if written.starts_with('~') {
        ("`~` is not expanded", format!("**{}", bare.trim_start_matches('~')), false)
    } else if exclude.is_relative() {
        // `**/CLAUDE.md` would exclude far more than `CLAUDE.md` was meant to.
        let anywhere = format!("**/{bare}");
        let is_same = || matched(anywhere.clone()) == matched(format!("{}/{bare}", paths::slashed(start)));
        let is_certain = !bare.is_empty() && !bare.contains("..") && is_same();
        ("patterns are matched against absolute paths", anywhere, is_certain)
    } else if names_folder {
        ("it names a folder, and patterns must match files", bare, true)
    } else {
        return None;
    };
    let message = format!("`{}` in claudeMdExcludes excludes nothing: {cause}", clipped(written));
    let help = format!(
        "write `{}`{}",
        clipped(&right),
        if is_certain { "" } else { ", with enough of the path to match only what you mean" }
    );
    let span = file.span_of_exclude(written);
    let fix = span.clone().zip(is_certain.then(|| serde_json::Value::from(right).to_string()));
    Some(
        Finding::new(Rule::DeadExclude, &file.path, message, help)
            .at_unquoted(&file.source, span.unwrap_or_default())
            .about(written)
            .fixed_by(fix),
    )
}
