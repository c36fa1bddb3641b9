//! Compares two revisions, and finds the files whose unseen end is gone.
//!
//! To know what was unseen takes a model of the whole earlier commit. So a cheap look at the changed files comes
//! first, and most changes end there.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::heirs::{Gain, Heirs};
use super::{History, MAX_VERSION, Step, is_markdown, missing_version, real_file, text_of};
use crate::clients::claude::{self, AGENTS_MD, limits};
use crate::document::Document;
use crate::engine::Site;
use crate::error::{Error, Result};
use crate::lint::{Addition, Cause, Rewrite, Unseen, added_text, may_lose_ending};
use crate::model::{Content, FileId, Limit, Project, Request, Status, Survey};
use crate::tree::{Among, Contents, Difference, Kind, Revision, Snapshot, Tree};

/// Two revisions to compare.
pub(super) struct Change<'a> {
    pub from: &'a str,
    pub to: Revision<'a>,
    pub differences: &'a [Difference],
    /// In a merge, the other parents.
    pub merged: &'a [&'a str],
    /// Files that the commits in between show a deleted file to have become, by its old path.
    pub renamed: &'a HashMap<PathBuf, PathBuf>,
}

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

    /// The changed paths that may have been cut before, and may have lost their end.
    fn suspects<'c>(&self, change: &Change<'c>, renames: &[(PathBuf, PathBuf)]) -> Vec<&'c Path> {
        let renamed: HashSet<&PathBuf> = renames.iter().map(|(old, _)| old).collect();
        let arrivals = change.differences.iter().filter(|difference| difference.before.is_none());
        let new_instructions: Vec<&Path> =
            arrivals.map(|new| new.path.as_path()).filter(|path| self.survey.project.file_at(path).is_some()).collect();
        let new_extensions: HashSet<_> = new_instructions.iter().map(|path| path.extension()).collect();
        let new_file_shares_a_limit = new_instructions.iter().any(|path| self.shares_a_limit(path));

        let (mut suspects, mut files) = (Vec::new(), Vec::new());
        for difference in change.differences {
            let (path, Some(before)) = (difference.path.as_path(), &difference.before) else { continue };
            // An imported data file that was renamed is known only by its new name.
            let may_be_renamed = difference.after.is_none() && new_extensions.contains(&path.extension());
            if renamed.contains(&difference.path) || !(self.may_be_instructions(path) || may_be_renamed) {
                continue;
            }
            match before.kind() {
                Kind::Link => suspects.push(path),
                _ => files.push(difference),
            }
        }

        let least_cap = self.survey.project.profiles.iter().filter_map(|profile| profile.cap).min().unwrap_or_default();
        let paths: Vec<&Path> = files.iter().map(|file| file.path.as_path()).collect();
        let mut edited = Vec::new();
        for (file, earlier) in files.into_iter().zip(self.available_contents(Revision::Commit(change.from), &paths)) {
            let is_still_a_file = file.after.as_ref().is_some_and(|after| after.kind() == Kind::File);
            let shares_a_limit = self.shares_a_limit(&file.path) || (!is_still_a_file && new_file_shares_a_limit);
            match earlier {
                Some(Contents::Bytes(bytes)) if bytes.len() <= least_cap.0 && !shares_a_limit => {}
                Some(Contents::Bytes(_)) if is_still_a_file => edited.push((file.path.as_path(), text_of(earlier))),
                _ => suspects.push(&file.path),
            }
        }
        let paths: Vec<&Path> = edited.iter().map(|(path, _)| *path).collect();
        for ((path, before), after) in edited.into_iter().zip(self.available_contents(change.to, &paths)) {
            if may_lose_ending(&before, &text_of(after)) {
                suspects.push(path);
            }
        }
        suspects
    }

    /// Whether other files can use up this one's room, so that it may be cut however small it is.
    fn shares_a_limit(&self, path: &Path) -> bool {
        let mut arrivals = self.survey.project.file_at(path).into_iter().flat_map(|id| self.survey.arrivals(id));
        path.ends_with(AGENTS_MD) || arrivals.any(|delivery| !matches!(delivery.limit, Limit::None | Limit::Cap))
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

    /// The lines that each changed file gained. Instructions may have moved into a file of any kind.
    pub(super) fn gains(&self, change: &Change, earlier: &dyn Tree, later: &dyn Tree) -> Result<Vec<Gain>> {
        let mut unstaged = Vec::new();
        if change.to == Revision::WorkTree {
            self.git.prepare_unstaged_edits(Among::All);
            unstaged = self.revisions.new_files(later, &|_| true)?;
            unstaged.extend(self.git.unstaged_edits(Among::All)?.into_iter().map(|edit| edit.path));
        }
        let changed = change.differences.iter().map(|difference| &difference.path).chain(&unstaged);
        let mut paths: Vec<&Path> = changed.map(PathBuf::as_path).filter(|path| is_file(later, path)).collect();
        // If a change is too large to read whole, it is the likeliest homes that must not be left out.
        paths.sort_by_key(|&path| (!is_markdown(path), !limits().loads_extension_of(path), path));
        paths.dedup();
        let versions = earlier.read(&paths, MAX_VERSION).into_iter().zip(later.read(&paths, MAX_VERSION));
        let mut gains = Vec::new();
        for (path, (before, after)) in paths.into_iter().zip(versions) {
            let is_new = !is_file(earlier, path);
            if before.is_ok() || is_new {
                let before = if is_new { String::new() } else { text_of(before.ok()) };
                let after = text_of(after.ok());
                let (text, replaced) = (added_text(&before, &after), added_text(&after, &before));
                gains.push(Gain { path: path.to_owned(), is_new, text, replaced });
            } else if let Err(cause) = before
                && cause.kind() != std::io::ErrorKind::OutOfMemory
                && is_markdown(path)
                && (after.is_ok() || self.survey.project.file_at(path).is_some())
            {
                // An encrypted note is unreadable on both sides, and no text can be shown to have moved into it.
                return Err(missing_version(path, change.from, &cause.to_string()));
            }
        }
        Ok(gains)
    }

    /// The text of the unchanged files that `path` imports in the end. What a file hands over to them is still its own.
    pub(super) fn imported_by(&self, path: &Path, changed: &[Gain]) -> Vec<&str> {
        let project = claude::project(self.survey.project);
        let mut files: Vec<FileId> = project.file_at(path).into_iter().collect();
        let mut known: HashSet<FileId> = files.iter().copied().collect();
        let mut texts = Vec::new();
        while let Some(importer) = files.pop() {
            for id in project[importer].imported_files().filter(|&id| known.insert(id)) {
                files.push(id);
                // A new file counts already, as a gain.
                if !changed.iter().any(|gain| gain.is_new && gain.path == project[id].path) {
                    texts.extend(project[id].document().map(|document| document.source.text()));
                }
            }
        }
        texts
    }

    /// What the other sides of a merge removed since they parted from this one. That was judged when they did.
    fn removed_by_other_sides(&self, change: &Change) -> Result<String> {
        let mut removed = String::new();
        for &other in change.merged {
            let Some(base) = self.git.common_ancestor(change.from, other)? else { continue };
            let differences = self.git.differences(&base, Revision::Commit(other))?;
            let paths = differences.iter().map(|difference| difference.path.as_path());
            let paths: Vec<&Path> = paths.filter(|path| self.may_be_instructions(path)).collect();
            let text_in = |commit: &str| {
                let texts = self.contents(Revision::Commit(commit), &paths)?.into_iter().map(text_of);
                Result::Ok(texts.collect::<Vec<_>>().join("\n"))
            };
            removed += &added_text(&text_in(other)?, &text_in(&base)?);
        }
        Ok(removed)
    }
}

/// The deleted files whose very content is at a new path, each with that path.
pub(super) fn exact_renames(differences: &[Difference]) -> Vec<(PathBuf, PathBuf)> {
    let mut added: HashMap<_, Vec<&PathBuf>> = HashMap::new();
    for new in differences.iter().rev().filter(|difference| difference.before.is_none()) {
        added.entry(&new.after).or_default().push(&new.path);
    }
    let deleted = differences.iter().filter(|difference| difference.before.is_some() && difference.after.is_none());
    deleted.filter_map(|old| Some((old.path.clone(), added.get_mut(&old.before)?.pop()?.clone()))).collect()
}

fn is_file(tree: &dyn Tree, path: &Path) -> bool {
    tree.listing().and_then(|listing| listing.node(path)).is_some_and(|node| node.kind == Kind::File)
}

/// `None` for a version too large to be instructions that a model rewrote.
pub(super) fn version(tree: &dyn Tree, path: &Path) -> Result<Option<Document>> {
    match tree.read(&[path], MAX_VERSION).pop().transpose().map_err(|cause| Error::file(path, cause))? {
        Some(Contents::Bytes(bytes)) => Ok(Some(Document::new(bytes))),
        _ => Ok(None),
    }
}
