//! Shortens a list of findings for people: what has one cause, or says the same, is shown as one.
//!
//! This comes after the config, the comments and the baseline, which all judge each file by itself.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::Finding;
use crate::model::Files;
use crate::rule::Severity;
use crate::text::{grouped, listed};

/// A generated file can have thousands of one fault. Past this many, they are counted rather than listed.
const MAX_FOR_A_FILE_AND_RULE: usize = 20;

/// Keeps the first of findings that say the same, makes one of a file's like notes, and counts those past the limit for
/// a file and rule. `findings` are sorted.
pub fn condense(findings: Vec<Finding>) -> Vec<Finding> {
    let repeats = first_alike(&findings, |it| Some((it.rule, it.path.as_os_str(), &it.subject)));
    let distinct: Vec<Finding> = gathered(findings, repeats).map(|(first, _)| first).collect();

    let like_notes = first_alike(&distinct, |it| {
        let is_plain_note = it.severity == Severity::Note && it.place.is_some() && !it.has_grown;
        is_plain_note.then_some((it.rule, it.path.as_os_str(), &it.help))
    });
    let merged: Vec<Finding> =
        gathered(distinct, like_notes).map(|(first, others)| merge_notes(first, others)).collect();

    let of_one_kind = first_alike(&merged, |it| Some((it.rule, it.severity, it.path.as_os_str())));
    let mut shown = Vec::new();
    for (first, others) in gathered(merged, of_one_kind) {
        let more = (1 + others.len()).saturating_sub(MAX_FOR_A_FILE_AND_RULE);
        shown.extend([first].into_iter().chain(others).take(MAX_FOR_A_FILE_AND_RULE));
        if more > 0
            && let Some(last) = shown.last_mut()
        {
            last.message += &format!(" (and {} more like it in this file)", grouped(more));
        }
    }
    shown
}

/// The first finding of each [group](Finding::group) and severity stays, and names the files of the rest.
pub fn merge_groups(files: &Files, findings: Vec<Finding>) -> Vec<Finding> {
    // One that has grown past the baseline has figures of its own to show.
    let groups = first_alike(&findings, |it| if it.has_grown { None } else { Some((it.group?, it.severity)) });
    gathered(findings, groups).map(|(first, others)| merge(files, first, others)).collect()
}

/// For each finding, the position of the first with the same key. One without a key stands by itself.
fn first_alike<'f, K: Hash + Eq>(findings: &'f [Finding], key: impl Fn(&'f Finding) -> Option<K>) -> Vec<usize> {
    let mut firsts = HashMap::default();
    let first = |(at, finding)| key(finding).map_or(at, |key| *firsts.entry(key).or_insert(at));
    findings.iter().enumerate().map(first).collect()
}

/// Each finding that is the first of its kind, with the others of that kind. `firsts` is from [`first_alike`].
fn gathered(findings: Vec<Finding>, firsts: Vec<usize>) -> impl Iterator<Item = (Finding, Vec<Finding>)> {
    let (mut leaders, mut others) = (Vec::new(), vec![Vec::new(); findings.len()]);
    for (at, (finding, first)) in findings.into_iter().zip(firsts).enumerate() {
        if first == at {
            leaders.push((at, finding));
        } else {
            others[first].push(finding);
        }
    }
    leaders.into_iter().map(move |(at, finding)| (finding, std::mem::take(&mut others[at])))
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
    let mut named = HashSet::from_iter([first.path.clone()]);
    paths.retain(|path| named.insert(path.clone()));
    if let Some(words) = first.group
        && !paths.is_empty()
    {
        first.message += &format!("\n{words}: {}", listed(paths.iter().map(|path| files.display(path)), 5));
        first.related.extend(paths);
    }
    first
}

/// The first note stays, and names the lines of the rest.
fn merge_notes(mut first: Finding, others: Vec<Finding>) -> Finding {
    first.message += &more_on_lines(others.iter().map(Finding::line).collect());
    first.related.extend(others.into_iter().flat_map(|other| other.related));
    first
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
