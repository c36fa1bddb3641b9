//! Compares two revisions, and finds the files whose unseen end is gone.
//!
//! To know what was unseen takes a model of the whole earlier commit, so it is made only if there are `suspects`.

use std::collections::HashMap;
use std::path::PathBuf;

use super::heirs::Heirs;
use super::suspects::exact_renames;
use super::{Change, History, MAX_VERSION, Step, missing_version, real_file, version};
use crate::document::Document;
use crate::engine::Site;
use crate::error::Result;
use crate::lint::{Addition, Cause, Rewrite, Unseen};
use crate::model::{Content, FileId, Project, Request, Status, Survey};
use crate::tree::{Revision, Snapshot, Tree};

#[derive(Default)]
pub(super) struct Verdict {
    /// Confirmed or not.
    pub losses: Vec<Rewrite>,
    /// Each file that handed much of its text on, and the file that took it.
    pub moves: Vec<(PathBuf, PathBuf)>,
}

impl History<'_> {
    /// A merge can lose text from any side, so each parent is compared with the result.
    pub(super) fn judge(&self, step: &Step) -> Result<Verdict> {
        let mut all = Verdict::default();
        for (from, differences) in step.parents {
            let merged: Vec<&str> = step.parents.iter().map(|(id, _)| id.as_str()).filter(|id| id != from).collect();
            let change = Change { from, to: step.result, differences, merged: &merged, renamed: &HashMap::new() };
            let verdict = self.compare(&change)?;
            all.losses.extend(verdict.losses);
            all.moves.extend(verdict.moves);
        }
        Ok(all)
    }

    pub(super) fn compare(&self, change: &Change) -> Result<Verdict> {
        let mut verdict = Verdict { losses: Vec::new(), moves: exact_renames(change.differences) };
        let suspects = self.suspects(change, &verdict.moves);
        if suspects.is_empty() {
            return Ok(verdict);
        }
        let earlier_tree = &*self.revisions.snapshot(change.from)?;
        let earlier_project = self.earlier_project(earlier_tree, change.from)?;
        let earlier = Survey::new(&earlier_project);
        let exact_project = Site { tree: earlier_tree, ..self.site }.exactly_spelled(&earlier_project);
        let on_linux = exact_project.as_ref().map(Survey::new);
        let cut_files = suspects.into_iter().filter_map(|path| {
            let real = real_file(earlier_tree, path)?;
            [&earlier].into_iter().chain(&on_linux).find_map(|survey| {
                let id = survey.project.file_at(&real)?;
                let unseen = self.unseen_parts(survey, id);
                (!unseen.is_empty()).then(|| (path, &survey.project[id], unseen))
            })
        });
        let cut_files: Vec<_> = cut_files.collect();
        if cut_files.is_empty() {
            return Ok(verdict);
        }

        let snapshot = match change.to {
            Revision::Commit(commit) if change.to != self.end => Some(self.revisions.snapshot(commit)?),
            _ => None,
        };
        let later_tree = snapshot.as_deref().map_or(self.site.tree, |snapshot| snapshot);
        let gains = self.gains(change, earlier_tree, later_tree)?;
        let heirs = Heirs::new(&gains, earlier_tree, later_tree);
        let removed_by_others = self.removed_by_other_sides(change)?;
        for (path, file, unseen) in cut_files {
            // The model holds all but the largest files, and to read one again would start git again.
            let before = match file.document() {
                Some(document) => Some(Document::new(document.bytes().to_vec())),
                None => version(earlier_tree, &file.path)?,
            };
            let Some(before) = before else { continue };
            let heirs = heirs.of(&file.path, before.source.text());
            verdict.moves.extend(heirs.iter().map(|&heir| (file.path.clone(), heir.to_owned())));
            let in_place = real_file(later_tree, path);
            let successor = if path == file.path {
                let renamed = change.renamed.get(path).and_then(|new| real_file(later_tree, new));
                in_place.or(renamed).or_else(|| heirs.first().map(|&heir| heir.to_owned()))
            } else {
                // A link was replaced. If a copy took its place, that copy must be whole.
                in_place.filter(|new| *new != file.path && heirs.contains(&new.as_path()))
            };
            // With no successor, the file was deleted on purpose.
            let Some(successor) = successor else { continue };
            let Some(after) = version(later_tree, &successor)? else { continue };
            if successor != file.path {
                verdict.moves.push((file.path.clone(), successor.clone()));
            }
            let gained = gains
                .iter()
                .filter(|gain| gain.path != successor)
                .map(|gain| Addition { text: &gain.text, replaced: &gain.replaced });
            let imported = self.imported_by(&successor, &gains).into_iter();
            let elsewhere: Vec<Addition> =
                gained.chain(imported.chain([removed_by_others.as_str()]).map(Addition::whole)).collect();
            let Some(cause) = Cause::overwrite(&before, &after, unseen, &elsewhere) else { continue };
            verdict.losses.push(Rewrite {
                path: successor,
                earlier_path: file.path.clone(),
                changed_path: path.to_owned(),
                commit: change.from.to_owned(),
                is_prose: file.is_prose(),
                before,
                after,
                cause,
            });
        }
        Ok(verdict)
    }

    /// The model of an earlier commit. An instruction file that git cannot supply would leave a hole in it.
    pub(super) fn earlier_project(&self, tree: &Snapshot, commit: &str) -> Result<Project> {
        let project = Site { tree, ..self.site }.project_for(&Request { with_addons: false, ..self.site.request() })?;
        let missing = project.files().map(|(_, file)| file).find(|file| {
            matches!(file.content, Content::Unreadable) && !self.site.config.excludes(&project.root, &file.path)
        });
        if let Some(file) = missing {
            let cause = tree.read(&[&file.path], MAX_VERSION).pop().and_then(|read| read.err());
            return Err(missing_version(&file.path, commit, &cause.map(|cause| cause.to_string()).unwrap_or_default()));
        }
        Ok(project)
    }

    fn unseen_parts(&self, earlier: &Survey, file: FileId) -> Vec<Unseen> {
        let fates = earlier.project.profiles.iter().map(|profile| (earlier.fate(file, profile), profile.clone()));
        let cut = fates.filter(|(fate, _)| fate.cut.is_some() || fate.status == Status::Skipped);
        cut.map(|(fate, profile)| Unseen { profile, status: fate.status, from: fate.cut.map_or(0, |cut| cut.offset) })
            .collect()
    }
}
