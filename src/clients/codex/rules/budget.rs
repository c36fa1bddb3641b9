//! The part of `prefix-only` that is about Codex, whose files share one budget.
//!
//! Each file that does not fit is a [`Loss`]. Each loss is blamed on one file, which is the one to shorten, and each
//! such file gets a finding. The findings that only a start in some subfolder brings about are shown as one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::clients::codex::CLIENT;
use crate::clients::codex::project::CodexProject;
use crate::lint::{Facts, Finding, Measure, Subject, as_with_lf, is_payload};
use crate::model::{Cut, Delivery, File, FileId, Limit, Profile};
use crate::rule::{Rule, Severity};
use crate::text::{Bytes, grouped, listed};

const HELP: &str = "shorten it, move text into the AGENTS.md of the folders that it is about, or raise \
    `project_doc_max_bytes` in .codex/config.toml (which counts once the project is trusted). Splitting does not help: \
    the files share the budget";

/// A file that does not fit, in the session that gives it the least room.
struct Loss<'p> {
    file: FileId,
    start: &'p Path,
    cut: Option<Cut>,
    room: Bytes,
    budget: Bytes,
    /// The files before it that were given room.
    above: Vec<FileId>,
    /// How much would not fit if every file were checked out with LF.
    lost_with_lf: Bytes,
}

pub(super) fn check(facts: &Facts, codex: &CodexProject, profile: &Profile) -> Vec<Finding> {
    let losses = losses(facts, codex);
    by_culprit(facts, &losses).into_iter().map(|(culprit, losses)| finding(facts, profile, culprit, &losses)).collect()
}

fn losses<'p>(facts: &Facts, codex: &'p CodexProject) -> BTreeMap<FileId, Loss<'p>> {
    let (project, survey) = (facts.project, facts.survey.of(&CLIENT));
    let mut losses: BTreeMap<FileId, Loss> = BTreeMap::new();
    if !survey.deliveries().any(|delivery| delivery.usual.loses_text()) {
        return losses;
    }
    // The survey knows which files are cut, but not what came before each. So the launches are played again.
    let personal_or_not: &[bool] = if project.has_personal() { &[false, true] } else { &[false] };
    for &with_personal in personal_or_not {
        for start in &codex.starts {
            let (mut above, mut taken_with_lf) = (Vec::new(), Bytes(0));
            for Delivery { file: id, limit, usual, .. } in codex.launch(project, start, with_personal).deliveries {
                let (file, Limit::Shared { room, budget }) = (&project[id], limit) else { continue };
                let is_worst = room < losses.get(&id).map_or(file.size(), |known| known.room);
                // What a personal file does to a shared one is not the team's to mend.
                let is_judged = !(with_personal && survey.reaches_in_every_clone(id));
                // A budget of nothing is how a project switches these files off.
                if is_worst && is_judged && budget > Bytes(0) && !facts.config.excludes(&project.root, &file.path) {
                    let lost_with_lf = size_with_lf(file) - (budget - taken_with_lf);
                    losses.insert(
                        id,
                        Loss { file: id, start, cut: usual.cut, room, budget, above: above.clone(), lost_with_lf },
                    );
                }
                taken_with_lf += size_with_lf(file);
                above.extend((room > Bytes(0)).then_some(id));
            }
        }
    }
    losses
}

/// A file that is cut is its own culprit, unless one larger file above cuts several such. A file that is dropped whole
/// has the culprit of the file that used the budget up.
fn by_culprit<'a>(facts: &Facts, losses: &'a BTreeMap<FileId, Loss>) -> BTreeMap<FileId, Vec<&'a Loss<'a>>> {
    let size = |file: FileId| facts.project[file].size();
    let squeezer = |loss: &Loss| {
        largest_above(facts, loss).filter(|&above| size(above) > size(loss.file) && size(loss.file) <= loss.budget)
    };
    let mut squeezed: BTreeMap<FileId, usize> = BTreeMap::new();
    for above in losses.values().filter(|loss| loss.room > Bytes(0)).filter_map(squeezer) {
        *squeezed.entry(above).or_default() += 1;
    }
    let culprit_of_cut =
        |loss: &Loss| squeezer(loss).filter(|above| squeezed.get(above) > Some(&1)).unwrap_or(loss.file);
    let mut by_culprit: BTreeMap<FileId, Vec<&Loss>> = BTreeMap::new();
    for loss in losses.values() {
        let culprit = match loss.above.last() {
            Some(last) if loss.room == Bytes(0) => losses.get(last).map_or(*last, culprit_of_cut),
            _ => culprit_of_cut(loss),
        };
        by_culprit.entry(culprit).or_default().push(loss);
    }
    by_culprit
}

fn largest_above(facts: &Facts, loss: &Loss) -> Option<FileId> {
    loss.above.iter().copied().max_by_key(|&file| facts.project[file].size())
}

fn size_with_lf(file: &File) -> Bytes {
    Bytes(as_with_lf(file.size().0, file.document().map_or("", |document| document.source.text())) as u64)
}

fn finding(facts: &Facts, profile: &Profile, culprit: FileId, losses: &[&Loss]) -> Finding {
    let project = facts.project;
    let own = losses.iter().copied().find(|loss| loss.file == culprit);
    // Whichever of these files grows, more is lost.
    let involved: BTreeSet<FileId> =
        losses.iter().flat_map(|loss| largest_above(facts, loss).into_iter().chain([loss.file])).collect();
    let size: Bytes = involved.into_iter().map(|id| size_with_lf(&project[id])).sum();
    let measures = losses.iter().filter(|loss| loss.lost_with_lf > Bytes(0)).map(|loss| Measure {
        lost: [(profile.name.clone(), loss.lost_with_lf.0)].into(),
        ..Measure::of(&project[loss.file].path, CLIENT.name)
    });

    let message = message(facts, &project[culprit], own, losses);
    let finding = Finding::new(Rule::PrefixOnly, &project[culprit].path, message, HELP);
    let mut finding = finding.about(Subject::Client(&CLIENT)).sized(size.0).measured(measures);
    finding.related =
        losses.iter().filter(|loss| loss.file != culprit).map(|loss| project[loss.file].path.clone()).collect();
    if losses.iter().all(|loss| is_payload(facts.tree, facts.survey, &project[loss.file].path)) {
        finding.severity = Severity::Note;
    }
    if !losses.iter().any(|loss| is_cut_in_a_start_folder(facts, loss.file)) {
        finding.group =
            Some("these files also lose text or use up the budget, but only when Codex is started in a subfolder");
    }
    match own.and_then(|loss| loss.cut) {
        Some(cut) => finding.at(&project[culprit], cut.offset..cut.offset, "Codex stops here"),
        None => finding,
    }
}

fn is_cut_in_a_start_folder(facts: &Facts, file: FileId) -> bool {
    let launches = facts.survey.of(&CLIENT).launches.iter();
    let mut deliveries = launches.flat_map(|launch| launch.shared.iter().chain(&launch.personal));
    deliveries.any(|delivery| delivery.file == file && delivery.usual.loses_text())
}

/// `own` is the loss of the culprit itself, if it has one.
fn message(facts: &Facts, culprit: &File, own: Option<&Loss>, losses: &[&Loss]) -> String {
    let (project, size) = (facts.project, culprit.size());
    let at_line = |loss: &Loss| loss.cut.map(|cut| format!(" at line {}", grouped(cut.line))).unwrap_or_default();
    let mut message = match own {
        Some(loss @ Loss { start, room, budget, .. }) => {
            let when = if *start == project.root {
                String::new()
            } else {
                format!("when started in {}, ", project.display(start))
            };
            let limit = if room == budget {
                format!("the budget is {budget}")
            } else {
                format!("the files above it leave {room} of the {budget}-byte budget")
            };
            format!("{when}Codex cuts this file{}: it has {size} bytes, and {limit}", at_line(loss))
        }
        None => format!(
            "this file takes {size} bytes of Codex's {}-byte budget, which leaves too little when Codex is started in a subfolder",
            losses[0].budget
        ),
    };
    let others = losses.iter().filter(|loss| loss.file != culprit.id);
    let (dropped, cut): (Vec<&Loss>, Vec<&Loss>) = others.partition(|loss| loss.room == Bytes(0));
    if !cut.is_empty() {
        message += &format!("\ncut: {}", listed(cut.iter().map(|loss| project.name(loss.file) + &at_line(loss)), 5));
    }
    if !dropped.is_empty() {
        message += &format!("\ndropped whole: {}", listed(dropped.iter().map(|loss| project.name(loss.file)), 5));
    }
    message
}
