//! Words a finding for each change that drops text which the model never saw. `rewrite` decides which changes do.

use std::path::{Path, PathBuf};

use crate::lint::rewrite::{CONFIRMATION, Loss};
use crate::lint::{Cause, Facts, Finding, Place, Rewrite, Unseen, ending_id, quoted_headings, version_id};
use crate::model::{Profile, Status};
use crate::paths;
use crate::rule::Rule;
use crate::text::{grouped, listed};
use crate::tree::Repository;

pub fn check(facts: &Facts) -> Vec<Finding> {
    let findings = facts.rewrites.iter().filter_map(|rewrite| match &rewrite.cause {
        Cause::Overwrite(losses) => overwrite(facts, rewrite, losses),
        Cause::Unstaged { homes, profiles } => Some(unstaged(facts, rewrite, homes, profiles)),
    });
    findings.collect()
}

fn overwrite(facts: &Facts, rewrite: &Rewrite, losses: &[(Unseen, Loss)]) -> Option<Finding> {
    let (unseen, loss) =
        losses.iter().min_by_key(|(unseen, _)| (facts.is_doubtful(&unseen.profile.name), unseen.from))?;
    let source = &rewrite.before.source;
    let is_moved = rewrite.path != rewrite.changed_path;
    let earlier = match rewrite.path == rewrite.earlier_path {
        true => "the earlier version".into(),
        false => facts.project.display(&rewrite.earlier_path),
    };
    let part = match (unseen.status, source.line_at(unseen.from), source.line_count()) {
        (Status::Skipped, ..) => format!("{earlier} was over 4 MiB, so none of it loaded"),
        (_, first, last) if first >= last => format!("line {} of {earlier}", grouped(first)),
        (_, first, last) => format!("lines {} to {} of {earlier}", grouped(first), grouped(last)),
    };
    let same_cut = losses.iter().filter(|(other, _)| other.from == unseen.from).map(|(other, _)| &other.profile.name);
    let mut message = format!(
        "this change drops {}% of the text that never reached the model on {} ({part})",
        (loss.lost_words * 100 / loss.words).max(1),
        listed(same_cut, usize::MAX)
    );
    if loss.lost_words * 2 <= loss.words {
        message += &format!("\nthe end is gone, from line {} on", grouped(source.line_at(loss.ending)));
    }
    let headings = rewrite.before.headings_from(unseen.from).iter().filter(|heading| {
        let next = loss.spans.partition_point(|span| span.end <= heading.span.start);
        loss.spans.get(next).is_some_and(|span| span.start < heading.span.end)
    });
    let mut gone = headings.peekable();
    if rewrite.is_prose && gone.peek().is_some() {
        message += &format!("\nlost: {}", quoted_headings(gone, 8));
    }
    let effect = match is_moved {
        true => " under its old name, so that you can move it again whole",
        false => ", in place of your edits to it",
    };
    let help = format!(
        "a model that saw only the start may have rewritten the file. This brings the earlier version back{effect}:\n  \
         git restore --source={:.12} --staged --worktree -- {}\n{}",
        rewrite.commit,
        pathspec(facts, &rewrite.changed_path),
        confirmation(facts, rewrite)
    );
    let end = rewrite.after.source.text().trim_end().len();
    let label = can_hold_comment(facts, rewrite).then(|| "the file now ends here".into());
    let place = Some(Place { source: rewrite.after.source.clone(), span: end..end, label });
    let profiles: Vec<&Profile> = losses.iter().map(|(unseen, _)| &unseen.profile).collect();
    Some(Finding { place, ..finding(rewrite, &profiles, message, help) })
}

fn unstaged(facts: &Facts, rewrite: &Rewrite, homes: &[PathBuf], profiles: &[Profile]) -> Finding {
    let message = format!(
        "this commit loses text: it moved from this file to {}, and that change is not staged",
        listed(homes.iter().map(|home| facts.project.display(home)), 8)
    );
    let pathspecs: Vec<String> = homes.iter().map(|home| pathspec(facts, home)).collect();
    let help = format!(
        "add the moved text to the commit:\n  git add -- {}\n{}",
        pathspecs.join(" "),
        confirmation(facts, rewrite)
    );
    finding(rewrite, &Vec::from_iter(profiles), message, help)
}

fn finding(rewrite: &Rewrite, profiles: &[&Profile], message: String, help: String) -> Finding {
    Finding::new(Rule::TailLoss, &rewrite.path, message, help).on(profiles.iter().copied())
}

/// Only such a file is quoted, too: the text may have moved into one that holds secrets.
fn can_hold_comment(facts: &Facts, rewrite: &Rewrite) -> bool {
    let is_prose_now = match facts.project.file_at(&rewrite.path) {
        Some(id) => facts.project[id].is_prose(),
        None => rewrite.path.extension() == rewrite.earlier_path.extension(),
    };
    rewrite.is_prose && is_prose_now && matches!(facts.tree.kind(&rewrite.path), Ok(Some(_)))
}

fn confirmation(facts: &Facts, rewrite: &Rewrite) -> String {
    let action = match can_hold_comment(facts, rewrite) {
        true => {
            format!("add this line at the end of the file:\n  <!-- {CONFIRMATION} {} -->", ending_id(&rewrite.before))
        }
        false => {
            format!("add this to loadlint.toml:\n  accept-tail-loss = [\"{}\"]", version_id(rewrite.before.bytes()))
        }
    };
    format!("If the text is meant to go, {action}")
}

/// A command must work from any folder, and a name such as `[id]` must not match other files.
fn pathspec(facts: &Facts, path: &Path) -> String {
    let from_top = paths::display(&Repository::top_of(&facts.project.root), path);
    let magic = if from_top.contains(['*', '?', '[', '\\', ':', '!', '^']) { ":(top,literal)" } else { ":/" };
    paths::shell_word(&format!("{magic}{from_top}"))
}
