//! What most commands start from: a root, its files, its config, and what to model.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{Selection, Site, load_config};
use crate::config::{CONFIG_FILE, Config};
use crate::document::Documents;
use crate::error::{Error, Result};
use crate::model::Project;
use crate::text::Bytes;
use crate::tree::{Contents, Disk, Entering, Git, Repository, Revisions, ScratchIndex, Snapshot, Tree};

/// Where the files come from.
#[derive(Clone, Copy)]
pub enum Basis<'a> {
    WorkTree {
        enter_ignored: bool,
    },
    Index,
    ScratchIndex(&'a ScratchIndex),
    /// The commit that this revision names.
    Commit(&'a str),
}

pub struct Workspace {
    pub git: Git,
    pub tree: Box<dyn Tree>,
    pub(super) revisions: Revisions,
    pub config: Config,
    pub selection: Selection,
    pub(super) is_work_tree: bool,
    pub(super) documents: Documents,
    /// The folders that could not be listed.
    pub(super) problems: Vec<Error>,
    pub(super) last_versions: Mutex<LastVersions>,
}

/// The latest question to git about deleted files, and its answer. An editor asks the same at each keystroke.
#[derive(Default)]
pub(super) struct LastVersions {
    question: (Vec<PathBuf>, Bytes),
    answer: Vec<Option<Contents>>,
}

impl Workspace {
    /// What the user has `named` is looked at even if git ignores it. `select` chooses what to model, given the config.
    pub fn open(
        git: Git,
        basis: Basis,
        named: &[PathBuf],
        select: impl FnOnce(&dyn Tree, &Config) -> Result<Selection>,
    ) -> Result<Self> {
        let git = if let Basis::ScratchIndex(index) = basis { index.git().clone() } else { git };
        let (tree, revisions, problems): (Box<dyn Tree>, _, _) = match basis {
            Basis::Index | Basis::ScratchIndex(_) => {
                let index = Snapshot::of_index(in_repository(&git, "--staged")?)?;
                let revisions = Revisions::of_snapshot(&git, &index, None);
                (Box::new(index), revisions, Vec::new())
            }
            Basis::Commit(revision) => {
                let commit = in_repository(&git, "--staged")?.commit(revision)?.ok_or_else(|| {
                    Error::with_help(
                        format!("the hook manager asks about `{revision}`, which names no commit here"),
                        "check the name, or fetch it with `git fetch`",
                    )
                })?;
                let snapshot = Snapshot::of_commit(&git, &commit)?;
                let revisions = Revisions::of_snapshot(&git, &snapshot, Some(commit));
                (Box::new(snapshot), revisions, Vec::new())
            }
            Basis::WorkTree { enter_ignored } => {
                let (disk, problems) =
                    Disk::walked(git.clone(), if enter_ignored { Entering::All } else { Entering::Toward(named) });
                (Box::new(disk), Revisions::of_work_tree(&git), problems)
            }
        };
        let config = load_config(&*tree)?;
        let selection = select(&*tree, &config)?;
        let is_work_tree = matches!(basis, Basis::WorkTree { .. });
        Ok(Self {
            is_work_tree,
            git,
            tree,
            revisions,
            config,
            selection,
            documents: Documents::default(),
            problems,
            last_versions: Mutex::default(),
        })
    }

    /// See [`Git::last_versions`].
    pub(super) fn last_versions(&self, paths: &[&Path], limit: Bytes) -> Vec<Option<Contents>> {
        let mut known = self.last_versions.lock().unwrap_or_else(PoisonError::into_inner);
        let question = (paths.iter().map(PathBuf::from).collect(), limit);
        if known.question != question {
            *known = LastVersions { question, answer: self.git.last_versions(paths, limit) };
        }
        known.answer.clone()
    }

    pub fn site(&self) -> Site<'_> {
        Site {
            tree: &*self.tree,
            config: &self.config,
            selection: &self.selection,
            documents: &self.documents,
            removals: &[],
        }
    }

    pub fn project(&self) -> Result<Project> {
        self.project_from(None)
    }

    /// The same, with one more start folder.
    pub fn project_from(&self, working_folder: Option<&Path>) -> Result<Project> {
        let site = self.site();
        let project = site.project_from(&site.request(), working_folder)?;
        match self.config.start_folders.first_unused(project.start_folders.iter().map(|start| project.display(start))) {
            Some(unused) if !self.tree.is_sparse() => Err(Error::with_help(
                format!("{CONFIG_FILE}: `{unused}` in start-folders names no folder"),
                "write a folder or a glob from the project's root, such as `packages/*`",
            )),
            _ => Ok(project),
        }
    }

    /// `folder`, if it lies below the root and so counts as one more start. What is staged or committed is judged alike
    /// from everywhere, since hooks rest on that.
    pub fn as_start<'f>(&self, folder: &'f Path) -> Option<&'f Path> {
        let inside = folder.strip_prefix(self.tree.root()).ok()?;
        let is_below = inside.iter().next().is_some() && inside.iter().all(|name| name != ".git");
        (self.is_work_tree && is_below).then_some(folder)
    }

    /// What could not be read, outside the excluded paths.
    pub fn problems<'a>(&'a self, project: &'a Project) -> impl Iterator<Item = &'a Error> {
        let is_excluded =
            |problem: &Error| matches!(problem, Error::File { path, .. } if self.config.excludes(&project.root, path));
        self.problems.iter().chain(&project.problems).filter(move |problem| !is_excluded(problem))
    }
}

pub fn in_repository<'a>(git: &'a Git, flag: &str) -> Result<&'a Git> {
    let not_one = || Error::file(git.root(), format!("not in a git repository, which {flag} needs"));
    Repository::containing(git.root()).map(|_| git).ok_or_else(not_one)
}
