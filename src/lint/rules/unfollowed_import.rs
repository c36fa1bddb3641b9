//! The part of `inert-import` that is about a client to which every import is plain text.

use std::collections::HashSet;

use crate::lint::{Facts, Finding, Measure, Subject};
use crate::model::{ClientSurvey, File};
use crate::rule::{Rule, Severity};
use crate::text::listed;

pub fn check(facts: &Facts) -> Vec<Finding> {
    let surveys = facts.survey.clients.iter();
    let without_imports = surveys.filter(|it| !it.client().follows_imports && facts.project.is_checked(it.client()));
    let findings = without_imports.flat_map(|survey| {
        let files = facts.project.files().filter(|(id, _)| survey.reaches(*id));
        files.filter_map(|(_, file)| finding(facts, survey, file))
    });
    findings.collect()
}

fn finding(facts: &Facts, survey: &ClientSurvey, file: &File) -> Option<Finding> {
    let (project, client) = (facts.project, survey.client());
    let mut missed: Vec<_> = project.loaders.iter().flat_map(|loader| loader.imports(file.id)).collect();
    let mut seen = HashSet::new();
    missed.retain(|&(_, target)| !survey.reaches(target) && !project[target].is_personal && seen.insert(target));
    let (first, _) = missed.first()?;
    let (title, names) = (client.title, listed(missed.iter().map(|(_, target)| project.name(*target)), 3));
    let message = format!("{title} does not follow `@` imports, so it is not given {names}");
    let help = format!("put what {title} needs in this file, or tell it in words to read the other");
    let measures = missed.iter().map(|(_, target)| Measure::of(&file.path, project.name(*target)));
    let text = file.document()?.source.text();
    let is_told = missed.iter().all(|(span, _)| is_a_pointer_in_words(&text[..span.start]));
    let severity = if is_told { Severity::Note } else { Severity::Warning };
    let mut finding = Finding::new(Rule::InertImport, &file.path, message, help).severity(severity);
    finding.related = missed.iter().map(|(_, target)| project[*target].path.clone()).collect();
    let finding = finding.about(Subject::Client(client)).at(file, first.clone(), format!("plain text to {title}"));
    Some(finding.on(project.checked_profiles(client)).sized(missed.len()).measured(measures))
}

/// Whether the text before an import ends in "for details, see" or the like, which any model can follow.
fn is_a_pointer_in_words(before: &str) -> bool {
    const WORDS: [&str; 6] = ["see", "also", "siehe", "voir", "véase", "veja"];
    const ENDINGS: [&str; 4] = ["详见", "参见", "詳見", "參見"];
    let before = before.trim_end_matches([' ', ':', '：']);
    let last_word = before.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase();
    WORDS.contains(&last_word.as_str()) || ENDINGS.iter().any(|ending| before.ends_with(ending))
}
