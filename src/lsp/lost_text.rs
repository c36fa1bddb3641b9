//! The parts of a file that the model does not receive, which an editor dims.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::clients::claude::{ClaudeText, key_span};
use crate::document::Document;
use crate::model::{Described, FileId, ListedSkill, Status, Survey, When};
use crate::text::{grouped, listed};

pub struct LostText {
    /// It may end past the text, if that was too large to read.
    pub span: Range<usize>,
    pub label: String,
}

/// One for each place at which some profiles stop, and for each reason.
pub fn of(survey: &Survey, id: FileId) -> Vec<LostText> {
    let project = survey.project;
    let document = project[id].document();
    let end = document.map_or(usize::MAX, |document| document.source.text().len());
    let mut losers: BTreeMap<(usize, usize, String), Vec<&str>> = BTreeMap::new();
    let mut add = |span: Range<usize>, reason: &str, profile| {
        let names = losers.entry((span.start, span.end, reason.into())).or_default();
        if !names.contains(&profile) {
            names.push(profile);
        }
    };
    for profile in &project.profiles {
        let fate = survey.fate(id, profile);
        let (start, line) = fate.cut.map_or((0, grouped(1)), |cut| (cut.offset, grouped(cut.line)));
        let reason = match fate.status {
            Status::Skipped if fate.cut.is_none() => "the file is too large to load".into(),
            _ if fate.cut.is_none() => continue,
            Status::Preview => format!("the model gets only a preview, which stops at line {line}"),
            Status::Never => "other text leaves no room for this file".into(),
            _ if fate.when == When::Demand => format!("the file is cut at line {line} when it loads on demand"),
            _ => format!("the file is cut at line {line}"),
        };
        add(start..end, &reason, profile.name.as_str());
    }
    for listing in survey.checked().flat_map(|client| &client.launches).flat_map(|launch| &launch.skills) {
        for (skill, document) in listing.skills.iter().filter(|skill| skill.file == id).zip(document) {
            let reason = match skill.status {
                Described::Prefix => "the listing of skills cuts the description short",
                Described::Dropped => "for a new user, the listing of skills has no room for this description",
                Described::Whole | Described::NameOnly | Described::Unlisted => continue,
            };
            lost_description(document, skill).into_iter().for_each(|span| add(span, reason, &listing.profile.name));
        }
    }
    let labelled = losers.into_iter().map(|((start, end, reason), names)| LostText {
        span: start..end,
        label: format!("lost on {}: {reason}", listed(names, usize::MAX)),
    });
    labelled.collect()
}

/// YAML changes quotes and white space, so what arrives is found in the source by its letters and digits alone. If they
/// are not all there, nothing is claimed.
fn lost_description(document: &Document, skill: &ListedSkill) -> Vec<Range<usize>> {
    let text = document.source.text();
    let mut received = skill.text().chars().filter(|c| c.is_alphanumeric()).peekable();
    let values = ["description", "when_to_use"].into_iter().filter_map(|key| value_span(document, key));
    let lost = values.filter_map(|value| {
        let mut characters = text[value.clone()].char_indices();
        while let Some(&letter) = received.peek() {
            characters.find(|&(_, c)| c == letter)?;
            received.next();
        }
        characters.next().map(|(at, _)| value.start + at..value.end)
    });
    lost.collect()
}

/// All that follows a key of the frontmatter: the rest of its line, and the indented lines below it.
fn value_span(document: &Document, key: &str) -> Option<Range<usize>> {
    let (text, yaml) = (document.source.text(), document.frontmatter()?.yaml.clone());
    let after_key = key_span(text, yaml.clone(), key)?.end;
    let rest = text[after_key..yaml.end].trim_start_matches([' ', ':']);
    let is_last_line = |at: &usize| !rest[at + 1..].starts_with(char::is_whitespace);
    let length = rest.match_indices('\n').map(|(at, _)| at).find(is_last_line).unwrap_or(rest.len());
    let start = yaml.end - rest.len();
    Some(start..start + rest[..length].trim_end().len())
}
