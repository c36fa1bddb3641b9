//! The places where text that left a file may be now, so that it is not lost.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Change, History, MAX_VERSION, is_markdown, missing_version, text_of};
use crate::clients::claude::{self, limits};
use crate::error::Result;
use crate::lint::added_text;
use crate::model::FileId;
use crate::tree::{Among, Kind, Revision, Tree};

/// The lines that a change adds to one file.
pub(super) struct Gain {
    pub path: PathBuf,
    pub is_new: bool,
    pub text: String,
    /// The lines that it removes.
    pub replaced: String,
}

impl History<'_> {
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
    pub(super) fn removed_by_other_sides(&self, change: &Change) -> Result<String> {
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

fn is_file(tree: &dyn Tree, path: &Path) -> bool {
    tree.listing().and_then(|listing| listing.node(path)).is_some_and(|node| node.kind == Kind::File)
}
