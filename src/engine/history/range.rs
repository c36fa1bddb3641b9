//! Judges several commits as one change.
//!
//! The base is compared with the end, as a squash would be. Each commit is also judged as the hook would have, which
//! finds text that was added and lost inside the range. Only text that the end still lacks is reported.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{Change, History, Step, Watch};
use crate::document::Document;
use crate::error::Result;
use crate::lint::{Rewrite, ending_id, new_confirmations, version_id};
use crate::tree::{Contents, Difference, Revision};

/// An old path and a new one, for each time that text moved on. The oldest comes first.
type Moves = [(PathBuf, PathBuf)];

/// An earlier version of a file that may have lost its end since.
struct Lead {
    commit: String,
    path: PathBuf,
    /// The first step after that version.
    step: usize,
}

impl History<'_> {
    pub(super) fn losses_since(&self, base: &str) -> Result<Vec<Rewrite>> {
        let tip = if let Revision::Commit(tip) = self.end { tip } else { "HEAD" };
        let (commits, uncommitted) =
            (self.git.commits_between(base, tip)?, self.uncommitted_parents(Watch::Instructions)?);
        let steps =
            commits.iter().map(|commit| Step { result: Revision::Commit(&commit.id), parents: &commit.parents });
        let mut steps: Vec<Step> = steps.chain([Step { result: self.end, parents: &uncommitted }]).collect();

        let (mut leads, mut moves) = (Vec::new(), Vec::new());
        for (index, step) in steps.iter().enumerate() {
            let verdict = self.judge(step)?;
            leads.extend(verdict.losses.iter().map(|loss| Lead::to(loss, index)));
            moves.extend(verdict.moves);
        }
        let mut losses_by_commit = HashMap::from([(base.to_owned(), self.losses_from(base, &moves)?)]);
        // A confirmation of the base's version also holds after a squash, so that version is the one to report.
        leads.splice(..0, losses_by_commit[base].iter().map(|loss| Lead::to(loss, 0)));

        // A confirmation can stand in any file that the text went to.
        let in_full = self.uncommitted_parents(if leads.is_empty() { Watch::Instructions } else { Watch::All })?;
        steps[commits.len()].parents = &in_full;

        let mut losses: Vec<Rewrite> = Vec::new();
        for lead in leads {
            let family = family(&lead.path, &moves);
            let commit = match self.last_confirmation(&steps, &family)? {
                Some(confirmed) if confirmed >= lead.step => match steps[confirmed].result {
                    // What that commit lacks was meant to go. What it still had may have been lost later.
                    Revision::Commit(commit) => commit,
                    _ => continue,
                },
                _ => &lead.commit,
            };
            if !losses_by_commit.contains_key(commit) {
                losses_by_commit.insert(commit.to_owned(), self.losses_from(commit, &moves)?);
            }
            let found = losses_by_commit.get_mut(commit).into_iter();
            for loss in found.flat_map(|found| found.extract_if(.., |loss| family.contains(&*loss.earlier_path))) {
                if !loss.is_confirmed(self.site.config) && losses.iter().all(|known| known.path != loss.path) {
                    losses.push(loss);
                }
            }
        }
        if self.end == Revision::Index { self.with_unstaged_moves(&uncommitted, losses) } else { Ok(losses) }
    }

    /// Compares a commit with the end.
    fn losses_from(&self, commit: &str, moves: &Moves) -> Result<Vec<Rewrite>> {
        let differences = self.differences_to_end(commit, Watch::Instructions)?;
        let mut renamed: HashMap<PathBuf, PathBuf> = HashMap::new();
        for (old, new) in moves.iter().rev() {
            let last = if matches!(self.site.tree.kind(new), Ok(Some(_))) { Some(new) } else { renamed.get(new) };
            if let Some(last) = last.cloned() {
                renamed.insert(old.clone(), last);
            }
        }
        let change = Change { from: commit, to: self.end, differences: &differences, merged: &[], renamed: &renamed };
        Ok(self.compare(&change)?.losses)
    }

    /// The last step that confirms a loss in one of these files. It may name any version before itself.
    fn last_confirmation(&self, steps: &[Step], family: &HashSet<&Path>) -> Result<Option<usize>> {
        let (mut endings, mut last) = (HashSet::new(), None);
        for (index, step) in steps.iter().enumerate() {
            // A merge that takes a file from one side adds no comment to it.
            let changes_family = |(_, differences): &(String, Vec<Difference>)| {
                differences.iter().any(|difference| family.contains(&*difference.path))
            };
            if !step.parents.iter().all(changes_family) {
                continue;
            }
            let (mut before, mut changed) = (Vec::new(), HashSet::new());
            for (parent, differences) in step.parents {
                let paths = differences.iter().map(|difference| difference.path.as_path());
                let paths: Vec<&Path> = paths.filter(|path| family.contains(path)).collect();
                before.extend(self.documents(Revision::Commit(parent), &paths)?);
                changed.extend(paths);
            }
            // A new file in the work tree is not among the differences.
            if step.result == Revision::WorkTree {
                changed.extend(family.iter().filter(|path| !self.site.tree.is_tracked(path)));
            }
            let after = self.documents(step.result, &Vec::from_iter(changed))?;
            endings.extend(before.iter().map(ending_id));
            let is_in_config =
                |version: &Document| self.site.config.accept_tail_loss.contains(&version_id(version.bytes()));
            if new_confirmations(&before, &after).any(|id| endings.contains(id)) || before.iter().any(is_in_config) {
                last = Some(index);
            }
        }
        Ok(last)
    }

    fn documents(&self, revision: Revision, paths: &[&Path]) -> Result<Vec<Document>> {
        let documents = self.contents(revision, paths)?.into_iter().filter_map(|contents| match contents {
            Some(Contents::Bytes(bytes)) => Some(Document::new(bytes)),
            _ => None,
        });
        Ok(documents.collect())
    }
}

impl Lead {
    fn to(loss: &Rewrite, step: usize) -> Self {
        Self { commit: loss.commit.clone(), path: loss.earlier_path.clone(), step }
    }
}

/// A path, those that its text came from, and those that it went to.
fn family<'a>(path: &'a Path, moves: &'a Moves) -> HashSet<&'a Path> {
    let (mut earlier, mut later) = (HashSet::from([path]), HashSet::from([path]));
    for (old, new) in moves.iter().rev() {
        if earlier.contains(new.as_path()) {
            earlier.insert(old);
        }
    }
    for (old, new) in moves {
        if later.contains(old.as_path()) {
            later.insert(new);
        }
    }
    &earlier | &later
}
