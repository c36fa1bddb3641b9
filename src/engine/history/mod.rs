//! Finds in git's history the rewrites that `tail-loss` reports.
//!
//! `compare` judges one pair of revisions. `suspects` picks the files worth judging, `gains` lists the text that other
//! files gained, and `heirs` tells which of them took a file's place. A commit is one such pair for each parent.
//! `range` judges several commits, and `unstaged` finds text that moved to a file which the commit leaves out.
//! `removals` lists the files that a change takes away, for `dead-scope`.

mod compare;
mod gains;
mod heirs;
mod holders;
mod range;
mod removals;
mod suspects;
mod unstaged;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub use self::removals::removals;
use self::suspects::exact_renames;
use super::Site;
use super::workspace::{Workspace, in_repository};
use crate::document::Document;
use crate::error::{Error, Result};
use crate::lint::Rewrite;
use crate::model::Survey;
use crate::paths;
use crate::text::Bytes;
use crate::tree::{Among, Contents, Difference, Git, Kind, Resolved, Revision, Revisions, Tree, resolve};

/// The largest version of an instruction file that is compared: eight times what the client skips.
const MAX_VERSION: Bytes = Bytes(32 << 20);

const MARKDOWN: [&str; 4] = ["md", "mdc", "mdx", "markdown"];

/// The change that is judged. It ends at the workspace's tree.
#[derive(Clone, Copy)]
pub enum Range<'a> {
    /// From `HEAD` to the index.
    Staged,
    /// From where `HEAD` and `revision` parted, to the index or the work tree.
    Since { revision: &'a str },
    /// From where the two parted, to the commit `to`.
    Between { from: &'a str, to: &'a str },
}

/// The commits between which a change lies.
pub(super) struct Ends {
    /// A first commit has no start, and a merge has several.
    pub starts: Vec<String>,
    /// `None` if the change ends at the index or the work tree.
    pub tip: Option<String>,
}

impl Range<'_> {
    pub(super) fn ends(self, git: &Git) -> Result<Ends> {
        match self {
            Self::Staged => Ok(Ends { starts: git.next_parents()?, tip: None }),
            Self::Since { revision } => {
                Ok(Ends { starts: vec![in_repository(git, "--since")?.merge_base(revision)?], tip: None })
            }
            Self::Between { from, to } => match (git.common_ancestor(from, to)?, git.commit(to)?) {
                (Some(base), Some(tip)) => Ok(Ends { starts: vec![base], tip: Some(tip) }),
                _ => Err(Error::with_help(
                    format!("`{from}` and `{to}` share no history in this clone"),
                    "check the names. In a shallow clone, give actions/checkout `fetch-depth: 0`, or run:\n  \
                     git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'",
                )),
            },
        }
    }

    /// Asks git what it can be asked before there is a model. A failure shows again when the answer is needed.
    pub fn prepare(self, workspace: &Workspace) -> Result<()> {
        let Workspace { git, revisions, tree, is_work_tree, .. } = workspace;
        if *is_work_tree {
            in_repository(git, "--since")?.prepare_unstaged_edits(Among::Extensions(&MARKDOWN));
        }
        let Ends { starts, tip } = self.ends(git)?;
        for base in &starts {
            git.prepare_differences(base, tip.as_deref().map_or(Revision::Index, Revision::Commit));
            git.commits_between(base, tip.as_deref().unwrap_or("HEAD"))?;
        }
        if *is_work_tree {
            revisions.prepare_for(&**tree);
        }
        Ok(())
    }
}

/// The instruction files that lose text in the change, with no confirmation that it is meant to go.
pub fn rewrites(workspace: &Workspace, survey: &Survey, range: Option<Range>) -> Result<Vec<Rewrite>> {
    let Some(range) = range else { return Ok(Vec::new()) };
    let Ends { starts, tip } = range.ends(&workspace.git)?;
    let end = end_of(workspace, tip.as_deref());
    let history = History { git: &workspace.git, revisions: &workspace.revisions, site: workspace.site(), end, survey };
    match (range, &starts[..]) {
        (Range::Since { .. } | Range::Between { .. }, [base]) => history.losses_since(base),
        _ => history.staged_losses(),
    }
}

fn end_of<'a>(workspace: &Workspace, tip: Option<&'a str>) -> Revision<'a> {
    tip.map_or(if workspace.is_work_tree { Revision::WorkTree } else { Revision::Index }, Revision::Commit)
}

/// A project as it is at the end of a change, and the means to look back from there.
struct History<'a> {
    git: &'a Git,
    revisions: &'a Revisions,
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

/// Two revisions to compare.
struct Change<'a> {
    from: &'a str,
    to: Revision<'a>,
    differences: &'a [Difference],
    /// In a merge, the other parents.
    merged: &'a [&'a str],
    /// Files that the commits in between show a deleted file to have become, by its old path.
    renamed: &'a HashMap<PathBuf, PathBuf>,
}

/// The files whose unstaged edits count among the differences from the work tree.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Watch {
    /// Enough to tell whether text may be lost.
    Instructions,
    /// Needed to tell where it went. Git then looks at each file, which takes longer than all the rest.
    All,
}

impl History<'_> {
    fn staged_losses(&self) -> Result<Vec<Rewrite>> {
        let parents = self.uncommitted_parents(Watch::Instructions)?;
        let mut losses = self.judge(&Step { result: self.end, parents: &parents })?.losses;
        losses.retain(|loss| !loss.is_confirmed(self.site.config));
        self.with_unstaged_moves(&parents, losses)
    }

    /// The parents of the next commit. There are none before the first, or if the change ends at a commit.
    fn uncommitted_parents(&self, watch: Watch) -> Result<Vec<(String, Vec<Difference>)>> {
        if matches!(self.end, Revision::Commit(_)) {
            return Ok(Vec::new());
        }
        let parents = self.git.next_parents()?.into_iter();
        parents.map(|parent| self.differences_to_end(&parent, watch).map(|differences| (parent, differences))).collect()
    }

    fn differences_to_end(&self, commit: &str, watch: Watch) -> Result<Vec<Difference>> {
        if self.end != Revision::WorkTree {
            return self.git.differences(commit, self.end);
        }
        let among = |watched: &[Among]| self.revisions.differences_from_work_tree(commit, self.site.tree, watched);
        if watch == Watch::Instructions {
            let files = self.survey.project.files().map(|(_, file)| &file.path);
            let is_other = |path: &&PathBuf| !is_markdown(path) && paths::is_within(self.git.root(), path);
            let others: Vec<PathBuf> = files.filter(is_other).cloned().collect();
            let differences = among(&[Among::Extensions(&MARKDOWN), Among::Paths(&others)])?;
            // A file that took a name which is not watched may have been cut short since.
            let is_unwatched = |(old, new): &(PathBuf, PathBuf)| is_markdown(old) && !self.may_be_instructions(new);
            if !exact_renames(&differences).iter().any(is_unwatched) {
                return Ok(differences);
            }
        }
        among(&[Among::All])
    }

    /// Markdown counts even if nothing loads it now: the same change may have moved it, or dropped its import.
    fn may_be_instructions(&self, path: &Path) -> bool {
        is_markdown(path) || self.survey.project.file_at(path).is_some()
    }

    /// The content of regular files in a revision. `None` where it has no such file.
    fn contents(&self, revision: Revision, paths: &[&Path]) -> Result<Vec<Option<Contents>>> {
        match revision {
            _ if paths.is_empty() => Ok(Vec::new()),
            Revision::Commit(commit) => self.revisions.versions(commit, paths, MAX_VERSION),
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

/// `None` for a version too large to be instructions that a model rewrote.
fn version(tree: &dyn Tree, path: &Path) -> Result<Option<Document>> {
    match tree.read(&[path], MAX_VERSION).pop().transpose().map_err(|cause| Error::file(path, cause))? {
        Some(Contents::Bytes(bytes)) => Ok(Some(Document::new(bytes))),
        _ => Ok(None),
    }
}

/// The file that a path names, through any links inside the project.
fn real_file(tree: &dyn Tree, path: &Path) -> Option<PathBuf> {
    match resolve(tree, true, tree.root(), path.strip_prefix(tree.root()).ok()?) {
        Ok(Resolved::Found(real, Kind::File)) => Some(real),
        _ => None,
    }
}

fn is_markdown(path: &Path) -> bool {
    paths::extension(path).is_some_and(|extension| MARKDOWN.contains(&&*extension))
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
