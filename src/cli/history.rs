//! From git's history to the rewrites that `tail-loss` judges.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::workspace::{Workspace, in_repository};
use crate::document::Document;
use crate::error::{Error, Result};
use crate::lint::{Rewrite, Unseen, ending_id, new_confirmations, version_id};
use crate::load::{Channel, Status, Survey};
use crate::paths;
use crate::profile::limits;
use crate::text::Bytes;
use crate::tree::{Contents, Kind, Repository, Snapshot, Tree};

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

/// The instruction files that the change modifies, and of which some profile did not see the earlier version whole.
pub fn rewrites(workspace: &Workspace, survey: &Survey, range: Option<Range>) -> Result<Vec<Rewrite>> {
    let (is_staged, since) = match range {
        None => return Ok(Vec::new()),
        Some(Range::Staged) => (true, None),
        Some(Range::Since { revision, is_staged }) => (is_staged, Some(revision)),
        Some(Range::Between { from, .. }) => (true, Some(from)),
    };
    let (git, change) = (&workspace.git, Change { workspace, survey, is_staged });
    if let Some(revision) = since {
        let base = in_repository(git, "--since")?.merge_base(revision)?;
        let mut rewrites = Vec::new();
        for rewrite in change.against(&base, change.paths_since(&base)?, None)? {
            match last_confirmed(workspace, &base, &rewrite)? {
                Confirmed::Never => rewrites.push(rewrite),
                Confirmed::UpTo(commit) => {
                    rewrites.extend(change.against(&commit, change.paths_since(&commit)?, Some(&rewrite.path))?);
                }
                Confirmed::Now => {}
            }
        }
        return Ok(rewrites);
    }
    let other = Repository::containing(git.root()).and_then(|repository| repository.merge_heads().into_iter().next());
    let staged = workspace.staged_changes.as_ref();
    let may_lose = is_staged
        && (other.is_some() || staged.is_none_or(|all| all.iter().any(|path| change.may_be_instructions(path))));
    let Some(head) = may_lose.then(|| git.commit("HEAD")).transpose()?.flatten() else { return Ok(Vec::new()) };
    let since_head = staged.cloned().map_or_else(|| change.paths_since(&head), Ok)?;
    let Some(other) = other else { return change.against(&head, since_head, None) };
    // A merge can lose text from either side, but what one side had already removed was judged when it did.
    let base = git.merge_base(&other).ok();
    let mut rewrites = Vec::new();
    for (side, changed, other_side) in [(&head, since_head, &other), (&other, change.paths_since(&other)?, &head)] {
        for mut rewrite in change.against(side, changed, None)? {
            let wanted = base.iter().chain([other_side]).map(|commit| (commit.as_str(), rewrite.path.as_path()));
            let versions: Vec<String> = git.versions(wanted, MAX_VERSION)?.into_iter().map(text_of).collect();
            rewrite.merged = <[String; 2]>::try_from(versions).ok().map(Into::into);
            rewrites.push(rewrite);
        }
    }
    Ok(rewrites)
}

enum Confirmed {
    Never,
    /// What this commit's version lacks was meant to go.
    UpTo(String),
    /// By the part of the change that is not yet committed.
    Now,
}

/// The last confirmation since `base`. It names the version before its own commit, which need not be the base's.
fn last_confirmed(workspace: &Workspace, base: &str, rewrite: &Rewrite) -> Result<Confirmed> {
    let (git, in_config) = (&workspace.git, &workspace.config.accept_tail_loss);
    let mut endings = vec![ending_id(&rewrite.before)];
    let mut confirms = |previous: &Document, next: &Document| {
        let is_confirmed = new_confirmations(previous, next).any(|id| endings.iter().any(|known| known == id))
            || in_config.contains(&version_id(previous.bytes()));
        endings.push(ending_id(next));
        is_confirmed
    };
    let mut previous: Option<Document> = None;
    let mut last = Confirmed::Never;
    // A few at a time, since a long branch can hold many versions of a large file.
    for commits in git.commits_changing(base, &rewrite.path)?.chunks(8) {
        let wanted = commits.iter().map(|commit| (commit.as_str(), rewrite.path.as_path()));
        for (commit, version) in commits.iter().zip(git.versions(wanted, MAX_VERSION)?) {
            let Some(Contents::Bytes(bytes)) = version else { continue };
            let next = Document::parse(bytes);
            if confirms(previous.as_ref().unwrap_or(&rewrite.before), &next) {
                last = Confirmed::UpTo(commit.clone());
            }
            previous = Some(next);
        }
    }
    Ok(if confirms(previous.as_ref().unwrap_or(&rewrite.before), &rewrite.after) { Confirmed::Now } else { last })
}

struct Change<'a> {
    workspace: &'a Workspace,
    survey: &'a Survey<'a>,
    is_staged: bool,
}

impl Change<'_> {
    /// Those of the `changed` instruction files whose version in `commit` may not have loaded whole.
    ///
    /// To know for sure takes a model of that whole commit, which most changes are spared.
    fn candidates(&self, commit: &str, changed: &[PathBuf], only: Option<&Path>) -> Result<Vec<PathBuf>> {
        let (Workspace { git, config, selection, .. }, project) = (self.workspace, self.survey.project);
        let wanted = changed.iter().filter(|path| only.is_none_or(|only| only == *path));
        let files: Vec<&PathBuf> = wanted.filter(|path| self.may_be_instructions(path)).collect();
        let caps = selection.profiles(project, config).into_iter().filter_map(|profile| profile.cap());
        let least_cap = caps.min().unwrap_or_default();
        let earlier = git.versions(files.iter().map(|path| (commit, path.as_path())), limits().file_bytes)?;
        let may_be_cut = files.into_iter().zip(earlier).filter(|(path, earlier)| {
            let mut arrivals = project.file_at(path).into_iter().flat_map(|id| self.survey.arrivals(id));
            let shares_a_limit =
                arrivals.any(|delivery| !matches!(delivery.channel, Channel::Launch | Channel::Demand));
            match earlier {
                Some(Contents::Bytes(bytes)) => bytes.len() > least_cap.0 || shares_a_limit,
                Some(Contents::TooLarge(_)) => true,
                None => false,
            }
        });
        Ok(may_be_cut.map(|(path, _)| path.clone()).collect())
    }

    /// Markdown counts even if nothing loads it now: the same change may have dropped its import.
    fn may_be_instructions(&self, path: &Path) -> bool {
        let is_markdown = || path.extension().is_some_and(|it| it == "md") && is_file(&*self.workspace.tree, path);
        self.survey.project.file_at(path).is_some() || is_markdown()
    }

    fn paths_since(&self, commit: &str) -> Result<Vec<PathBuf>> {
        let git = &self.workspace.git;
        if self.is_staged { git.staged_changes(commit) } else { git.work_tree_changes(commit) }
    }

    /// `changed` holds the paths that differ from `commit`.
    fn against(&self, commit: &str, mut changed: Vec<PathBuf>, only: Option<&Path>) -> Result<Vec<Rewrite>> {
        let Workspace { git, tree, config, selection, .. } = self.workspace;
        let candidates = self.candidates(commit, &changed, only)?;
        if candidates.is_empty() {
            return Ok(Vec::new());
        }
        if !self.is_staged {
            changed.extend(git.new_files()?);
        }
        let earlier_tree = Snapshot::of_commit(git, commit)?;
        let earlier_project = selection.project(&earlier_tree, config)?;
        let earlier = Survey::new(&earlier_project);
        let profiles = selection.profiles(&earlier_project, config);

        let (mut rewrites, mut others) = (Vec::new(), None);
        for path in &candidates {
            let Some(id) = earlier_project.file_at(path) else { continue };
            let fates = profiles.iter().map(|profile| (profile, earlier.fate(id, profile)));
            let unseen = fates.filter(|(_, fate)| fate.cut.is_some() || fate.status == Status::Skipped).map(
                |(profile, fate)| Unseen {
                    profile: profile.clone(),
                    status: fate.status,
                    from: fate.cut.map_or(0, |cut| cut.offset),
                },
            );
            let unseen: Vec<Unseen> = unseen.collect();
            if unseen.is_empty() {
                continue;
            }
            let (Some(before), Some(after)) = (version(&earlier_tree, path)?, version(&**tree, path)?) else {
                continue;
            };
            let others =
                others.get_or_insert_with(|| Arc::new(both_versions(&earlier_tree, &**tree, &changed))).clone();
            rewrites.push(Rewrite {
                path: path.clone(),
                git_path: paths::display(&Repository::top_of(git.root()), path),
                commit: commit.to_owned(),
                is_prose: earlier_project[id].is_prose(),
                before,
                unseen,
                after,
                others,
                merged: None,
            });
        }
        Ok(rewrites)
    }
}

/// `None` for a version too large to be instructions that a model rewrote.
fn version(tree: &dyn Tree, path: &Path) -> Result<Option<Document>> {
    match tree.read(&[path], MAX_VERSION).pop().transpose().map_err(|cause| Error::file(path, cause))? {
        Some(Contents::Bytes(bytes)) => Ok(Some(Document::parse(bytes))),
        _ => Ok(None),
    }
}

/// The text of each changed file that could have taken in moved instructions, before and after.
fn both_versions(earlier: &dyn Tree, later: &dyn Tree, changed: &[PathBuf]) -> Vec<(PathBuf, String, String)> {
    let mut paths: Vec<&Path> = changed.iter().map(PathBuf::as_path).filter(|path| is_file(later, path)).collect();
    // If a change is too large to read whole, it is the likeliest homes that must not be left out.
    paths.sort_by_key(|path| {
        (path.extension().is_none_or(|extension| extension != "md"), !limits().loads_extension_of(path))
    });
    let read = |tree: &dyn Tree| tree.read(&paths, MAX_VERSION).into_iter().map(|contents| text_of(contents.ok()));
    paths
        .iter()
        .zip(read(earlier).zip(read(later)))
        .map(|(path, (before, after))| (path.to_path_buf(), before, after))
        .collect()
}

fn is_file(tree: &dyn Tree, path: &Path) -> bool {
    tree.listing().and_then(|listing| listing.node(path)).is_some_and(|node| node.kind == Kind::File)
}

fn text_of(contents: Option<Contents>) -> String {
    match contents {
        Some(Contents::Bytes(bytes)) if !bytes.contains(&0) => String::from_utf8_lossy(&bytes).into_owned(),
        _ => String::new(),
    }
}
