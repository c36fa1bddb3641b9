//! The part of `prefix-only` that is about Codex, whose files share one budget.

use std::collections::{BTreeMap, BTreeSet};

use crate::clients::codex::CLIENT;
use crate::clients::codex::project::CodexProject;
use crate::lint::{Facts, Finding, Measure, Subject, as_with_lf};
use crate::model::{Delivery, Fate, File, FileId, Limit, Profile};
use crate::rule::Rule;
use crate::text::{Bytes, grouped, listed};

/// A file that does not fit.
struct Loss {
    file: FileId,
    fate: Fate,
    room: Bytes,
    budget: Bytes,
    /// How much would not fit if every file were checked out with LF.
    lost_with_lf: Bytes,
    /// Of the files above it that were given room: the last, and the largest.
    last_above: Option<FileId>,
    largest_above: Option<FileId>,
}

/// One finding for each file that is to blame.
pub(super) fn check(facts: &Facts, codex: &CodexProject, profile: &Profile) -> Vec<Finding> {
    let losses = losses(facts, codex);
    let size = |file: FileId| facts.project[file].size();

    // Where one large file leaves several smaller ones short, it is the one to change.
    let squeezer = |loss: &Loss| {
        loss.largest_above.filter(|&above| size(above) > size(loss.file) && size(loss.file) <= loss.budget)
    };
    let mut squeezed: BTreeMap<FileId, usize> = BTreeMap::new();
    for above in losses.values().filter(|loss| loss.room > Bytes(0)).filter_map(squeezer) {
        *squeezed.entry(above).or_default() += 1;
    }
    let blame_for_cut =
        |loss: &Loss| squeezer(loss).filter(|above| squeezed.get(above) > Some(&1)).unwrap_or(loss.file);
    let mut by_culprit: BTreeMap<FileId, Vec<&Loss>> = BTreeMap::new();
    for loss in losses.values() {
        let culprit = match loss.last_above.filter(|_| loss.room == Bytes(0)) {
            Some(above) => losses.get(&above).map_or(above, blame_for_cut),
            None => blame_for_cut(loss),
        };
        by_culprit.entry(culprit).or_default().push(loss);
    }
    by_culprit.into_iter().map(|(culprit, losses)| finding(facts, profile, culprit, &losses)).collect()
}

fn losses(facts: &Facts, codex: &CodexProject) -> BTreeMap<FileId, Loss> {
    let project = facts.project;
    let room_of = |delivery: &Delivery| match delivery.limit {
        Limit::Shared { room, budget } => (room, budget),
        _ => (Bytes(u64::MAX), Bytes(u64::MAX)),
    };
    let mut losses = BTreeMap::new();
    for (id, file) in project.files() {
        let arrivals = facts.survey.of(&CLIENT).arrivals(id).iter();
        let Some(delivery) = arrivals.filter(|it| room_of(it).0 < file.size()).min_by_key(|it| room_of(it).0) else {
            continue;
        };
        let (room, budget) = room_of(delivery);
        // A budget of nothing is how a project switches these files off.
        if budget == Bytes(0) || facts.config.excludes(&project.root, &file.path) {
            continue;
        }
        let chain = codex.launch(project, delivery.route.folder, delivery.route.entry.is_personal);
        let above = || {
            chain
                .iter()
                .filter(|it| it.route.folder != delivery.route.folder && room_of(it).0 > Bytes(0))
                .map(|it| it.file)
        };
        let (last_above, largest_above) = (above().next_back(), above().max_by_key(|&file| project[file].size()));
        let earlier = chain.iter().filter(|it| it.route.folder != delivery.route.folder && it.limit != Limit::None);
        let taken: Bytes = earlier.map(|it| size_with_lf(&project[it.file])).sum();
        let lost_with_lf = size_with_lf(file) - (budget - taken);
        let fate = delivery.usual;
        losses.insert(id, Loss { file: id, fate, room, budget, lost_with_lf, last_above, largest_above });
    }
    losses
}

fn size_with_lf(file: &File) -> Bytes {
    Bytes(as_with_lf(file.size().0, file.document().map_or("", |document| document.source.text())) as u64)
}

fn finding(facts: &Facts, profile: &Profile, culprit: FileId, losses: &[&Loss]) -> Finding {
    let project = facts.project;
    let (file, budget) = (&project[culprit], losses[0].budget);
    let own = losses.iter().find(|loss| loss.file == culprit);
    let from_line =
        |loss: &Loss| loss.fate.cut.map(|cut| format!(" at line {}", grouped(cut.line))).unwrap_or_default();
    let mut message = match own {
        Some(loss) if loss.room == budget => {
            format!("Codex cuts this file{}: it has {} bytes, and the budget is {budget}", from_line(loss), file.size())
        }
        Some(loss) => format!(
            "Codex cuts this file{}: it has {} bytes, and the files above it leave {} of the {budget}-byte budget",
            from_line(loss),
            file.size(),
            loss.room
        ),
        None => format!(
            "this file takes {} bytes of Codex's {budget}-byte budget, which leaves too little for the folders below",
            file.size()
        ),
    };
    let (dropped, cut): (Vec<&&Loss>, Vec<&&Loss>) =
        losses.iter().filter(|it| it.file != culprit).partition(|it| it.room == Bytes(0));
    if !cut.is_empty() {
        message += &format!("\ncut: {}", listed(cut.iter().map(|loss| project.name(loss.file) + &from_line(loss)), 5));
    }
    if !dropped.is_empty() {
        message += &format!("\ndropped whole: {}", listed(dropped.iter().map(|loss| project.name(loss.file)), 5));
    }
    let help = "shorten it, move text into the AGENTS.md of the folders that it is about, or raise `project_doc_max_bytes` \
                in .codex/config.toml (which counts once the project is trusted). Splitting does not help: the files share the budget";
    // Whichever of these files grows, more is lost.
    let involved: BTreeSet<FileId> =
        losses.iter().flat_map(|loss| loss.largest_above.into_iter().chain([loss.file])).collect();
    let size: Bytes = involved.into_iter().map(|id| size_with_lf(&project[id])).sum();
    let measures = losses.iter().filter(|loss| loss.lost_with_lf > Bytes(0)).map(|loss| Measure {
        lost: [(profile.name.clone(), loss.lost_with_lf.0)].into(),
        ..Measure::of(&project[loss.file].path, CLIENT.name)
    });
    let finding = Finding::new(Rule::PrefixOnly, &file.path, message, help);
    let mut finding = finding.about(Subject::Client(&CLIENT)).sized(size.0).measured(measures);
    if let Some(cut) = own.and_then(|loss| loss.fate.cut) {
        finding = finding.at(file, cut.offset..cut.offset, "Codex stops here");
    }
    finding
}
