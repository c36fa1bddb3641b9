//! Text that the client removes as frontmatter, or frontmatter that it does not read. `keys` has the part about skills.

mod keys;

use std::collections::HashSet;

use super::Facts;
use crate::clients::claude::{ClaudeFile, ClaudeText};
use crate::lint::{Finding, as_with_lf, check_each};
use crate::model::{FileId, Origin, Reason};
use crate::paths;
use crate::rule::Rule;
use crate::text::{Chars, grouped};

pub fn check(facts: &Facts) -> Vec<Finding> {
    let is_emptied = |id| facts.survey.absence(id).is_some_and(|omission| matches!(omission.reason, Reason::Empty));
    let of_subfolders = skills_of_subfolders(facts);
    check_each(facts.project.files(), |&(id, file)| {
        let mut findings = Vec::new();
        if has_addon_frontmatter(facts, id) || of_subfolders.contains(&id) {
            // A `---` in a value can leave YAML that is not valid, and is then the cause to name.
            findings.extend(closed_early(file).or_else(|| keys::lost_whole(file)).or_else(|| prose(file)));
            findings.extend(keys::ended_by_hash(file));
        } else if facts.survey.reaches(id) || is_emptied(id) {
            findings.extend(prose(file).or_else(|| closed_early(file)));
        }
        findings
    })
}

/// A touch brings these into any session, but no start folder need have them.
fn skills_of_subfolders(facts: &Facts) -> HashSet<FileId> {
    let folders = facts.project.addons_of_subfolders();
    folders.flat_map(|addons| &addons.skills).filter_map(|skill| skill.entry.file()).collect()
}

fn has_addon_frontmatter(facts: &Facts, id: FileId) -> bool {
    let mut origins = facts.survey.every_arrival(id).map(|delivery| delivery.route.origin);
    origins.any(|origin| origin.is_addon() && origin != Origin::AgentMemory)
}

/// Text that is removed as frontmatter, and is none.
fn prose(file: &ClaudeFile) -> Option<Finding> {
    let document = file.document()?;
    let frontmatter = document.frontmatter()?;
    let (source, yaml) = (&document.source, frontmatter.yaml.clone());
    let inside = &source.text()[yaml.clone()];
    let is_key = |line: &str| {
        let Some((key, value)) = line.split_once(':') else { return false };
        let is_sentence = key.starts_with(char::is_uppercase) && value.split_whitespace().count() > 3;
        !key.is_empty() && !is_sentence && key.chars().all(|c| c.is_ascii_alphanumeric() || "_-$.\"".contains(c))
    };
    let is_yaml =
        |line: &str| is_key(line) || line.trim().is_empty() || line.starts_with([' ', '\t', '-', '#', ']', '}']);
    let has_keys = inside.lines().any(|line| is_key(line.trim_start_matches(['#', ' '])));
    let is_prose =
        !inside.trim().is_empty() && (!has_keys || (frontmatter.fields.is_err() && !inside.lines().all(is_yaml)));
    let is_yaml_file = matches!(paths::extension(&file.path).as_deref(), Some("yaml" | "yml"));

    (is_prose || (is_yaml_file && has_keys)).then(|| {
        let last = grouped(source.line_at(yaml.end));
        let message = format!(
            "lines 1 to {last} never reach the model: the client takes all between the first two `---` for frontmatter"
        );
        let help = if has_keys && !is_yaml_file {
            "close the frontmatter with `---` after its last key"
        } else {
            "remove the `---` on line 1"
        };
        let first_line = source.line_span(source.line_at(yaml.start));
        Finding::new(Rule::SwallowedText, &file.path, message, help)
            .at(file, first_line, "removed from here")
            .sized(as_with_lf(Chars::of(inside).0, inside))
    })
}

fn closed_early(file: &ClaudeFile) -> Option<Finding> {
    let document = file.document()?;
    let (source, yaml) = (&document.source, &document.frontmatter()?.yaml);
    let before = source.text()[..yaml.end].rsplit('\n').next()?;
    (!before.trim().is_empty()).then(|| {
        let message =
            "the frontmatter ends at this `---`, so the keys after it are not read, and reach the model as text";
        Finding::new(Rule::SwallowedText, &file.path, message, "write the value without three dashes in a row")
            .sized(0)
            .at(file, yaml.end..yaml.end + 3, "closes the frontmatter")
    })
}
