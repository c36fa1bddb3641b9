//! Finds in git's history the rewrites that `tail-loss` reports.
//!
//! `compare` judges one pair of revisions, and `heirs` tells it where the text of a file went. A commit is one such
//! pair for each parent. `range` judges several commits, and `unstaged` finds text that moved to a file which the
//! commit leaves out. `removals` lists the files that a change takes away, for `dead-scope`.

mod compare;
mod heirs;
mod range;
mod removals;
mod unstaged;

use std::path::{Path, PathBuf};

pub use self::removals::removals;
use super::Site;
use super::workspace::{Workspace, in_repository};
use crate::error::{Error, Result};
use crate::lint::Rewrite;
use crate::model::Survey;
use crate::text::Bytes;
use crate::tree::{Contents, Difference, Git, Kind, Repository, Resolved, Revision, Tree, resolve};

/// The largest version of an instruction file that is compared: eight times what the client skips.
const MAX_VERSION: Bytes = Bytes(32 << 20);

/// The change that is judged. It ends at the workspace's tree.
#[derive(Clone, Copy)]
pub enum Range<'a> {
    /// From `HEAD` to the index.
    Staged,
    /// From where `HEAD` and `revision` parted, to the index or the work tree.
    Since { revision: &'a str, is_staged: bool },
    /// From where the two parted, to the commit `to`.
    Between { from: &'a str, to: &'a str },
}

impl Range<'_> {
    /// Where the range ends, if not at a commit.
    fn uncommitted_end(self) -> Revision<'static> {
        if matches!(self, Self::Since { is_staged: false, .. }) { Revision::WorkTree } else { Revision::Index }
    }
}

/// The instruction files that lose text in the change, with no confirmation that it is meant to go.
pub fn rewrites(workspace: &Workspace, survey: &Survey, range: Option<Range>) -> Result<Vec<Rewrite>> {
    let Workspace { git, staged_changes, .. } = workspace;
    let ending_at = |end| History { git, site: workspace.site(), end, survey };
    let Some(range) = range else { return Ok(Vec::new()) };
    match ends(git, range)? {
        None => ending_at(Revision::Index).staged_losses(staged_changes.as_deref()),
        Some((base, None)) => ending_at(range.uncommitted_end()).losses_since(&base),
        Some((base, Some(tip))) => ending_at(Revision::Commit(&tip)).losses_since(&base),
    }
}

/// The commit at which a range starts, and the one at which it ends, if it ends at one. `None` for what is staged.
fn ends(git: &Git, range: Range) -> Result<Option<(String, Option<String>)>> {
    match range {
        Range::Staged => Ok(None),
        Range::Since { revision, .. } => Ok(Some((in_repository(git, "--since")?.merge_base(revision)?, None))),
        Range::Between { from, to } => match (git.common_ancestor(from, to)?, git.commit(to)?) {
            (Some(base), Some(tip)) => Ok(Some((base, Some(tip)))),
            _ => Err(Error::with_help(
                format!("`{from}` and `{to}` share no history in this clone"),
                "check the names. In a shallow clone, give actions/checkout `fetch-depth: 0`, or run:\n  \
                 git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'",
            )),
        },
    }
}

/// A project as it is at the end of a change, and the means to look back from there.
struct History<'a> {
    git: &'a Git,
    /// The files at `end`.
    site: Site<'a>,
    end: Revision<'a>,
    survey: &'a Survey<'a>,
}

/// A commit, or the one that the index or the work tree would make.
struct Step<'a> {
    result: Revision<'a>,
    /// Each parent, and how the result differs from it.
    parents: &'a [(String, Vec<Difference>)],
}

impl History<'_> {
    /// `changed` holds the paths that differ from `HEAD`, if they are known.
    fn staged_losses(&self, changed: Option<&[PathBuf]>) -> Result<Vec<Rewrite>> {
        let is_other_work = changed.is_some_and(|changed| !changed.iter().any(|path| self.may_be_instructions(path)));
        if is_other_work && self.merge_heads().is_empty() {
            return Ok(Vec::new());
        }
        let parents = self.uncommitted_parents()?;
        let mut losses = self.judge(&Step { result: self.end, parents: &parents })?.losses;
        losses.retain(|loss| !loss.is_confirmed(self.site.config));
        self.with_unstaged_moves(&parents, losses)
    }

    /// The parents of the next commit. There are none before the first, or if the change ends at a commit.
    fn uncommitted_parents(&self) -> Result<Vec<(String, Vec<Difference>)>> {
        if matches!(self.end, Revision::Commit(_)) {
            return Ok(Vec::new());
        }
        let parents = self.git.commit("HEAD")?.into_iter().chain(self.merge_heads());
        parents.map(|parent| Ok((parent.clone(), self.git.differences(&parent, self.end)?))).collect()
    }

    fn merge_heads(&self) -> Vec<String> {
        Repository::containing(self.git.root()).map(|repository| repository.merge_heads()).unwrap_or_default()
    }

    /// Markdown counts even if nothing loads it now: the same change may have moved it, or dropped its import.
    fn may_be_instructions(&self, path: &Path) -> bool {
        is_markdown(path) || self.survey.project.file_at(path).is_some()
    }

    /// The content of regular files in a revision. `None` where it has no such file.
    fn contents(&self, revision: Revision, paths: &[&Path]) -> Result<Vec<Option<Contents>>> {
        match revision {
            _ if paths.is_empty() => Ok(Vec::new()),
            Revision::Commit(commit) => self.git.versions(paths.iter().map(|&path| (commit, path)), MAX_VERSION),
            _ => Ok(read_files(self.site.tree, paths)),
        }
    }

    /// The same, with `None` also where git cannot supply a file. Only a model can tell whether that file matters.
    fn available_contents(&self, revision: Revision, paths: &[&Path]) -> Vec<Option<Contents>> {
        let one_by_one = || paths.iter().map(|&path| self.contents(revision, &[path]).ok()?.pop()?).collect();
        self.contents(revision, paths).unwrap_or_else(|_| one_by_one())
    }
}

/// `None` for a path that is no regular file, or cannot be read. No link is followed.
fn read_files(tree: &dyn Tree, paths: &[&Path]) -> Vec<Option<Contents>> {
    let is_plain: Vec<bool> =
        paths.iter().map(|&path| real_file(tree, path).is_some_and(|real| real == path)).collect();
    let files: Vec<&Path> =
        paths.iter().zip(&is_plain).filter(|(_, is_plain)| **is_plain).map(|(path, _)| *path).collect();
    let mut contents = if files.is_empty() { Vec::new() } else { tree.read(&files, MAX_VERSION) }.into_iter();
    is_plain.into_iter().map(|is_plain| if is_plain { contents.next()?.ok() } else { None }).collect()
}

/// The file that a path names, through any links inside the project.
fn real_file(tree: &dyn Tree, path: &Path) -> Option<PathBuf> {
    match resolve(tree, true, tree.root(), path.strip_prefix(tree.root()).ok()?) {
        Ok(Resolved::Found(real, Kind::File)) => Some(real),
        _ => None,
    }
}

fn is_markdown(path: &Path) -> bool {
    crate::paths::extension(path).is_some_and(|extension| ["md", "mdc", "mdx", "markdown"].contains(&&*extension))
}

/// Empty for a file that is missing, binary or too large.
fn text_of(contents: Option<Contents>) -> String {
    match contents {
        Some(Contents::Bytes(bytes)) if !bytes.contains(&0) => String::from_utf8_lossy(&bytes).into_owned(),
        _ => String::new(),
    }
}

/// `cause` is what reading it failed with.
fn missing_version(path: &Path, commit: &str, cause: &str) -> Error {
    Error::with_help(
        format!(
            "{}: git cannot supply the version in commit {commit:.12}, so `tail-loss` cannot be checked ({cause})",
            path.display()
        ),
        "in a partial clone, let git reach the remote, or clone without `--filter`",
    )
}
