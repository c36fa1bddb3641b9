//! What some repairs do to the text that loads: the losses that forbid them, and the gains to tell of.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Key, Repair};
use crate::lint::leaks;
use crate::load::{Delivery, Fate, Omission, Reason, Route, Status, Survey, When};
use crate::profile::{Profile, limits};
use crate::project::{File, FileId, Project};
use crate::rule::Rule;
use crate::text::{counted, grouped};

#[derive(Clone)]
pub(super) struct Loss {
    pub reason: String,
    pub split: Option<PathBuf>,
    /// The repairs that could have caused it, the likeliest first.
    pub suspects: Vec<Key>,
}

pub(super) fn losses(before: &Survey, after: &Survey, profiles: &[Profile]) -> Vec<Loss> {
    let mut losses = too_deep(before, after);
    let secrets: HashSet<FileId> = leaks(before).iter().filter_map(|leak| leak.secret.file()).collect();
    let comes_by_a_leak = |it: &Delivery| it.route.importers.iter().chain([&it.file]).any(|id| secrets.contains(id));
    let explained: HashSet<FileId> =
        after.omissions.iter().filter(|it| is_too_deep(it)).filter_map(|it| it.reference.file()).collect();
    losses
        .extend(after.project.files().filter_map(|(id, _)| profiles.iter().find_map(|it| cut(before, after, id, it))));
    losses.extend(after.project.files().filter_map(|(id, _)| flood(before, after, id, profiles)));
    let vanished = before.project.files().filter(|(id, file)| {
        let now = after.project.file_at(&file.path);
        !before.claude_arrivals(*id).all(comes_by_a_leak)
            && !now.is_some_and(|now| after.reaches_claude(now) || (explained.contains(&now) && !losses.is_empty()))
            && !before.claude_arrivals(*id).any(|delivery| is_now_excluded(before, after, delivery))
    });
    let vanished: Vec<Loss> = vanished
        .map(|(id, file)| Loss {
            reason: format!("{} would never load", before.project.name(id)),
            split: None,
            suspects: vec![Key { path: file.path.clone(), subject: None }],
        })
        .collect();
    losses.extend(vanished);
    losses.extend(new_leaks(before, after));
    losses
}

/// A file that loads for the first time may import a secret, in a place that this run cannot repair.
fn new_leaks(before: &Survey, after: &Survey) -> Vec<Loss> {
    let known: HashSet<(&Path, &Path)> =
        leaks(before).iter().map(|leak| (leak.importer.path.as_path(), leak.secret.path.as_path())).collect();
    let project = after.project;
    let new = leaks(after).into_iter().filter(|leak| !known.contains(&(&leak.importer.path, &leak.secret.path)));
    let losses = new.map(|leak| Loss {
        reason: format!(
            "{} would load, and it imports {}, which holds credentials",
            project.name(leak.importer_id),
            project.display(&leak.secret.path)
        ),
        split: None,
        suspects: new_steps(before, project, &leak.route, leak.importer_id),
    });
    losses.collect()
}

/// The loss of a file that would be cut where it was not, or by more lines than it was.
fn cut(before: &Survey, after: &Survey, id: FileId, profile: &Profile) -> Option<Loss> {
    let (project, file) = (after.project, &after.project[id]);
    let (delivery, fate) = match after.worst(id, profile) {
        Some((delivery, fate)) => (Some(delivery), fate),
        None => (None, after.fate(id, profile)),
    };
    let earlier =
        before.project.file_at(&file.path).map(|id| lost_lines(&before.project[id], &before.fate(id, profile)));
    if lost_lines(file, &fate) <= earlier.unwrap_or(0) {
        return None;
    }
    let name = project.name(id);
    let reason = match fate.cut {
        Some(cut) => format!(
            "{name} would be cut: {} would receive {} of its {} characters, and lose line {} onward",
            profile.name,
            fate.loaded,
            fate.whole,
            grouped(cut.line)
        ),
        None => format!("{name} is too large to load: it has {} bytes", file.size()),
    };
    let route = delivery.map(|it| &it.route).or(after.absence(id).map(|it| &it.route));
    let mut suspects = route.map(|route| new_steps(before, project, route, id)).unwrap_or_default();
    if route.is_some_and(|route| route.origin.is_rule()) {
        suspects.insert(0, Key { path: file.path.clone(), subject: None });
    }
    Some(Loss { reason, split: (file.is_prose() && !profile.is_codex()).then(|| file.path.clone()), suspects })
}

/// A large data file that would load whole for the first time. The Markdown that imports it may only mention it.
fn flood(before: &Survey, after: &Survey, id: FileId, profiles: &[Profile]) -> Option<Loss> {
    let (project, file) = (after.project, &after.project[id]);
    let is_new = !before.project.file_at(&file.path).is_some_and(|id| before.reaches_claude(id));
    let delivery =
        after.claude_arrivals(id).find(|it| it.channel.when() == When::Launch && is_new && !file.is_prose())?;
    let (size, cap) = (file.document()?.chars(), profiles.iter().filter_map(Profile::cap).min()?);
    (size > cap).then(|| Loss {
        reason: format!("{} would take {size} characters of every session", project.name(id)),
        split: None,
        suspects: new_steps(before, project, &delivery.route, id),
    })
}

/// Counted from the end, so that a line more or less in the frontmatter makes no difference.
fn lost_lines(file: &File, fate: &Fate) -> usize {
    match fate.cut.zip(file.document()) {
        Some((cut, document)) => (document.source.line_count() + 1).saturating_sub(cut.line).max(1),
        None if fate.status == Status::Skipped => usize::MAX,
        None => 0,
    }
}

fn is_too_deep(omission: &Omission) -> bool {
    matches!(omission.reason, Reason::TooDeep)
}

/// The first visit fixes a file's depth, so a new import early on can push what that file imports out of reach.
fn too_deep(before: &Survey, after: &Survey) -> Vec<Loss> {
    let project = after.project;
    let losses = after.omissions.iter().filter(|it| is_too_deep(it)).filter_map(|omission| {
        let (id, importer) = (omission.reference.file()?, *omission.route.importers.last()?);
        let was = earliest(before, before.project.file_at(&project[id].path)?);
        (was < earliest(after, id)).then(|| Loss {
            reason: format!(
                "{} would be more than {} imports away, and no longer load as it does now",
                project.name(id),
                limits().import_hops
            ),
            split: None,
            suspects: new_steps(before, project, &omission.route, importer),
        })
    });
    losses.collect()
}

fn earliest(survey: &Survey, id: FileId) -> When {
    survey.claude_arrivals(id).map(|delivery| delivery.channel.when()).min().unwrap_or(When::Never)
}

/// The imports on the way to a file that did not work before, the nearest first.
fn new_steps(before: &Survey, project: &Project, route: &Route, last: FileId) -> Vec<Key> {
    let chain: Vec<FileId> = route.importers.iter().copied().chain([last]).collect();
    let worked = |importer: &Path, target: &Path| {
        let mut imported =
            before.project.file_at(importer).into_iter().flat_map(|id| before.project[id].imported_files());
        imported.any(|id| before.project[id].path == target)
    };
    let steps = chain.windows(2).rev().filter(|step| !worked(&project[step[0]].path, &project[step[1]].path));
    steps.map(|step| Key { path: project[step[0]].path.clone(), subject: Some(project.name(step[1])) }).collect()
}

/// Whether a mended exclude now keeps out a file or one that brought it in, which is what it was written for.
fn is_now_excluded(before: &Survey, after: &Survey, delivery: &Delivery) -> bool {
    let on_the_way = delivery.route.importers.iter().chain([&delivery.file]).map(|&id| &before.project[id].path);
    let mut paths = on_the_way.chain([&delivery.route.entry.path]);
    paths.any(|path| after.project.starts.iter().any(|start| start.own.excluding(path).is_some()))
}

/// A sentence for each file that loads at other times than it did.
pub(super) fn describe(before: &Survey, after: &Survey, repairs: &[Repair]) -> Vec<String> {
    let widened: HashSet<&Path> = repairs.iter().filter(|it| it.rule == Rule::DeadScope).map(Repair::path).collect();
    let (mut more, mut less) = (Vec::new(), Vec::new());
    for (id, file) in after.project.files() {
        let was = before.project.file_at(&file.path).map_or(When::Never, |id| earliest(before, id));
        let (now, name) = (earliest(after, id), after.project.name(id));
        let sized = format!("{name} ({})", counted(file.document().map_or(0, |it| it.chars().0), "character"));
        match (was, now) {
            (When::Never | When::Demand, When::Launch) => more.push(format!("More text loads: {sized}, at launch.")),
            (When::Never, When::Demand) => more.push(format!("More text loads: {sized}, on demand.")),
            (When::Demand, When::Demand) if widened.contains(file.path.as_path()) => {
                more.push(format!("More text loads: {sized}, for the files of the mended pattern."));
            }
            (When::Launch, When::Demand) => less.push(format!("{sized} loads on demand, and no longer at launch.")),
            _ => {}
        }
    }
    let gone = before.project.files().filter(|(id, file)| {
        before.reaches_claude(*id) && !after.project.file_at(&file.path).is_some_and(|id| after.reaches_claude(id))
    });
    less.extend(gone.map(|(id, _)| format!("{} no longer loads.", before.project.name(id))));
    more.into_iter().chain(less).collect()
}
