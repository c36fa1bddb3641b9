//! Shows the findings of one [group](Finding::group) as one, and likewise the like notes of one file.
//!
//! This comes after the config, the comments and the baseline, which all judge each file by itself.

use std::collections::{HashMap, HashSet};

use super::Finding;
use crate::model::Files;
use crate::rule::Severity;
use crate::text::{grouped, listed};

/// The first finding of each group and severity stays, and names the files of the rest.
pub fn merge_groups(files: &Files, findings: Vec<Finding>) -> Vec<Finding> {
    let mut groups: Vec<(Finding, Vec<Finding>)> = Vec::new();
    let mut positions = HashMap::new();
    for finding in findings {
        // One that has grown past the baseline has figures of its own to show.
        let position = match finding.group {
            Some(words) if !finding.has_grown => {
                *positions.entry((words, finding.severity.name())).or_insert(groups.len())
            }
            _ => groups.len(),
        };
        match groups.get_mut(position) {
            Some((_, others)) => others.push(finding),
            None => groups.push((finding, Vec::new())),
        }
    }
    groups.into_iter().map(|(first, others)| merge(files, first, others)).collect()
}

fn merge(files: &Files, mut first: Finding, others: Vec<Finding>) -> Finding {
    for profile in others.iter().flat_map(|other| &other.profiles) {
        if !first.profiles.contains(profile) {
            first.profiles.push(profile.clone());
        }
    }
    let in_same_file = others.iter().filter(|other| other.path == first.path && other.place.is_some());
    first.message += &more_on_lines(in_same_file.map(Finding::line).collect());
    let mut paths: Vec<_> =
        others.into_iter().flat_map(|other| [other.path].into_iter().chain(other.related)).collect();
    let mut named = HashSet::from([first.path.clone()]);
    paths.retain(|path| named.insert(path.clone()));
    if let Some(words) = first.group
        && !paths.is_empty()
    {
        first.message += &format!("\n{words}: {}", listed(paths.iter().map(|path| files.display(path)), 5));
        first.related.extend(paths);
    }
    first
}

/// Notes of one rule in one file that give the same help are one. The first stays, and names the lines of the rest.
pub(super) fn merge_like_notes(findings: Vec<Finding>) -> Vec<Finding> {
    let mut merged: Vec<(Finding, Vec<usize>)> = Vec::new();
    let mut positions = HashMap::new();
    for finding in findings {
        let position = if finding.severity == Severity::Note && finding.place.is_some() && !finding.has_grown {
            *positions.entry((finding.rule, finding.path.clone(), finding.help.clone())).or_insert(merged.len())
        } else {
            merged.len()
        };
        match merged.get_mut(position) {
            Some((first, lines)) => {
                lines.push(finding.line());
                first.related.extend(finding.related);
            }
            None => merged.push((finding, Vec::new())),
        }
    }
    let with_lines = merged.into_iter().map(|(mut first, lines)| {
        first.message += &more_on_lines(lines);
        first
    });
    with_lines.collect()
}

/// The sentence for the findings on these lines, which the first of their file stands for. Empty if there are none.
fn more_on_lines(mut lines: Vec<usize>) -> String {
    let count = lines.len();
    if count == 0 {
        return String::new();
    }
    lines.dedup();
    let word = if lines.len() == 1 { "line" } else { "lines" };
    format!("\n{} more like it in this file, on {word} {}", grouped(count), listed(lines.iter().map(grouped), 10))
}
