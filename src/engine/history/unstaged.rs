//! Finds text that left an instruction file for a file that is not staged, as after `split` and `git commit -a`.
//!
//! The work tree looks right, but the commit has lost the text, whether or not a model had seen it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::holders::{Holders, Phrases};
use super::{Change, History, MARKDOWN, read_files, real_file, text_of, version};
use crate::clients::claude::CLAUDE_LOCAL_MD;
use crate::document::Document;
use crate::error::Result;
use crate::lint::{Cause, Rewrite, added_text, phrases};
use crate::model::{Status, Survey};
use crate::paths;
use crate::tree::{Among, Difference, Disk, Entering, Kind, Revision};

/// A change to one word removes fewer phrases than this. Such a commit is spared the search of the work tree.
const LEAST_REMOVED: usize = 5;
/// With this many, a file has taken the text in, whatever else it gained.
const MANY_MOVED: usize = 40;

/// A file in `HEAD` and in the index.
struct Edit<'a> {
    path: &'a Path,
    before: String,
    after: String,
}

/// The phrases that an edit takes out of a file, and those that it leaves.
struct Shrunk<'a> {
    path: &'a Path,
    removed: Phrases,
    remaining: Phrases,
}

/// What a file has in the work tree and not in the index.
struct Unstaged {
    path: PathBuf,
    phrases: Phrases,
}

impl History<'_> {
    /// Adds a loss for each such file. It replaces any other loss of that file, since `git add` comes first.
    pub(super) fn with_unstaged_moves(
        &self,
        parents: &[(String, Vec<Difference>)],
        mut losses: Vec<Rewrite>,
    ) -> Result<Vec<Rewrite>> {
        let Some((head, differences)) = parents.first() else { return Ok(losses) };
        let edits = self.edits_that_remove_text(head, differences);
        let unstaged = if edits.is_empty() { Vec::new() } else { self.unstaged_text(&edits)? };
        if unstaged.is_empty() {
            return Ok(losses);
        }
        let unstaged = Homes::new(unstaged);
        let mut shrunk: Vec<Shrunk> = edits.iter().map(Shrunk::by).collect();
        shrunk.retain(|file| !unstaged.of(file).is_empty());
        if shrunk.is_empty() {
            return Ok(losses);
        }

        let earlier_tree = &*self.revisions.snapshot(head)?;
        let project = self.earlier_project(earlier_tree, head)?;
        let earlier = Survey::new(&project);
        let change = Change { from: head, to: self.end, differences, merged: &[], renamed: &HashMap::new() };
        let gains = self.gains(&change, earlier_tree, self.site.tree)?;
        let staged: Phrases = gains.iter().flat_map(|gain| phrases(&gain.text)).collect();
        for mut file in shrunk {
            let Some(id) = project.file_at(file.path) else { continue };
            let successor = real_file(self.site.tree, file.path);
            let after = successor.as_ref().map(|path| version(self.site.tree, path)).transpose()?.flatten();
            let after = after.unwrap_or_else(|| Document::new(Vec::new()));
            let own_texts = self.imported_by(file.path, &gains).into_iter().chain([after.source.text()]);
            file.remaining.extend(own_texts.flat_map(phrases));
            file.removed.retain(|phrase| !staged.contains(phrase) && !file.remaining.contains(phrase));
            let homes = unstaged.of(&file);
            let mut profiles = project.profiles.clone();
            profiles.retain(|profile| earlier.fate(id, profile).status != Status::Never);
            if homes.is_empty() || profiles.is_empty() {
                continue;
            }
            let Some(before) = version(earlier_tree, file.path)? else { continue };
            let loss = Rewrite {
                path: successor.unwrap_or_else(|| file.path.to_owned()),
                earlier_path: file.path.to_owned(),
                changed_path: file.path.to_owned(),
                commit: head.clone(),
                is_prose: project[id].is_prose(),
                before,
                after,
                cause: Cause::Unstaged { homes, profiles },
            };
            if !loss.is_confirmed(self.site.config) {
                losses.retain(|other| other.earlier_path != loss.earlier_path);
                losses.push(loss);
            }
        }
        Ok(losses)
    }

    fn edits_that_remove_text<'d>(&self, head: &str, differences: &'d [Difference]) -> Vec<Edit<'d>> {
        let were_files =
            differences.iter().filter(|file| file.before.as_ref().is_some_and(|blob| blob.kind() == Kind::File));
        let paths: Vec<&Path> =
            were_files.map(|file| file.path.as_path()).filter(|path| self.may_be_instructions(path)).collect();
        let versions = self
            .available_contents(Revision::Commit(head), &paths)
            .into_iter()
            .zip(self.available_contents(self.end, &paths));
        let edits = paths.into_iter().zip(versions).map(|(path, (before, after))| Edit {
            path,
            before: text_of(before),
            after: text_of(after),
        });
        edits.filter(Edit::removes_text).collect()
    }

    /// Only Markdown and files of the same kind count: an editor's backup or a patch is no new home for the text.
    fn unstaged_text(&self, edits: &[Edit]) -> Result<Vec<Unstaged>> {
        let extension = |path: &Path| paths::extension(path).unwrap_or_default();
        let own_extensions: HashSet<String> = edits.iter().map(|edit| extension(edit.path)).collect();
        let mut extensions: Vec<&str> = own_extensions.iter().map(String::as_str).chain(MARKDOWN).collect();
        extensions.sort_unstable();
        extensions.dedup();
        let is_wanted = |path: &Path| extensions.contains(&extension(path).as_str());

        self.git.prepare_unstaged_edits(Among::Extensions(&extensions));
        let (disk, _) = Disk::walked(self.git.clone(), Entering::Toward(&[]));
        let mut files = self.revisions.new_files(&disk, &is_wanted)?;
        files.extend(self.git.unstaged_edits(Among::Extensions(&extensions))?.into_iter().map(|edit| edit.path));
        files.retain(|path| is_wanted(path));
        // To move text there is to take it out of the repository on purpose.
        files.retain(|path| !path.ends_with(CLAUDE_LOCAL_MD));
        files.retain(|path| path.is_file());
        files.sort();
        let paths: Vec<&Path> = files.iter().map(PathBuf::as_path).collect();
        let on_disk = read_files(&disk, &paths);
        let versions = self.available_contents(self.end, &paths).into_iter().zip(on_disk);
        let in_head: HashMap<&Path, &str> = edits.iter().map(|edit| (edit.path, edit.before.as_str())).collect();
        let mut texts = Vec::new();
        for (path, (staged, on_disk)) in paths.into_iter().zip(versions) {
            let (staged, on_disk) = (text_of(staged), text_of(on_disk));
            // A file that is as it was in `HEAD`, as after `git rm --cached`, has taken nothing in.
            if on_disk != staged && in_head.get(path) != Some(&on_disk.as_str()) {
                let staged: Phrases = phrases(&staged).collect();
                let phrases = phrases(&on_disk).filter(|phrase| !staged.contains(phrase)).collect();
                texts.push(Unstaged { path: path.to_owned(), phrases });
            }
        }
        Ok(texts)
    }
}

impl Edit<'_> {
    /// Looks only at the changed lines, since every commit to a Markdown file pays for this.
    fn removes_text(&self) -> bool {
        let added: Phrases = phrases(&added_text(&self.before, &self.after)).collect();
        let removed = added_text(&self.after, &self.before);
        phrases(&removed).filter(|phrase| !added.contains(phrase)).take(LEAST_REMOVED).count() == LEAST_REMOVED
    }
}

impl<'a> Shrunk<'a> {
    fn by(edit: &Edit<'a>) -> Self {
        let remaining: Phrases = phrases(&edit.after).collect();
        let removed = phrases(&edit.before).filter(|phrase| !remaining.contains(phrase)).collect();
        Self { path: edit.path, removed, remaining }
    }
}

/// The unstaged files by their phrases, so that a commit which untracks thousands does not compare every pair.
struct Homes {
    files: Vec<Unstaged>,
    holders: Holders,
}

impl Homes {
    fn new(files: Vec<Unstaged>) -> Self {
        Self { holders: Holders::new(files.iter().map(|file| &file.phrases)), files }
    }

    /// The files that took in what this one lost.
    fn of(&self, file: &Shrunk) -> Vec<PathBuf> {
        let moved = self.holders.counts(&file.removed);
        let homes = moved.into_iter().filter(|&(index, moved)| self.files[index].took_from(file, moved));
        homes.map(|(index, _)| self.files[index].path.clone()).collect()
    }
}

impl Unstaged {
    /// `moved` is how many of the file's removed phrases this one has.
    fn took_from(&self, file: &Shrunk, moved: usize) -> bool {
        let is_much = moved >= MANY_MOVED || (moved >= 2 && moved * 3 >= self.phrases.len());
        // A backup also holds what the file still has.
        let is_backup = || self.phrases.intersection(&file.remaining).count() * 4 > moved;
        self.path != file.path && is_much && !is_backup()
    }
}
