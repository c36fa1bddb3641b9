//! What most commands start from: a root, its files, its config, and what to model.

use std::path::PathBuf;

use super::{Selection, Site, load_config};
use crate::config::{CONFIG_FILE, Config};
use crate::document::Documents;
use crate::error::{Error, Result};
use crate::model::Project;
use crate::tree::{Disk, Entering, Git, Repository, ScratchIndex, Snapshot, Tree};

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
    /// For the index: the paths that differ from `HEAD`, if there is one.
    pub staged_changes: Option<Vec<PathBuf>>,
    pub config: Config,
    pub selection: Selection,
    documents: Documents,
    /// The folders that could not be listed.
    problems: Vec<Error>,
}

impl Workspace {
    /// What the user has `named` is looked at even if git ignores it. `select` chooses what to model, given the config.
    pub fn open(
        git: Git,
        basis: Basis,
        named: &[PathBuf],
        select: impl FnOnce(&Config) -> Result<Selection>,
    ) -> Result<Self> {
        let git = if let Basis::ScratchIndex(index) = basis { index.git().clone() } else { git };
        let (tree, staged_changes, problems): (Box<dyn Tree>, _, _) = match basis {
            Basis::Index | Basis::ScratchIndex(_) => {
                let (index, changes) = Snapshot::of_index(in_repository(&git, "--staged")?)?;
                (Box::new(index), changes, Vec::new())
            }
            Basis::Commit(revision) => {
                let commit = in_repository(&git, "--staged")?.commit(revision)?.ok_or_else(|| {
                    Error::with_help(
                        format!("the hook manager asks about `{revision}`, which names no commit here"),
                        "check the name, or fetch it with `git fetch`",
                    )
                })?;
                (Box::new(Snapshot::of_commit(&git, &commit)?), None, Vec::new())
            }
            Basis::WorkTree { enter_ignored } => {
                let (disk, problems) =
                    Disk::walked(git.clone(), if enter_ignored { Entering::All } else { Entering::Toward(named) });
                (Box::new(disk), None, problems)
            }
        };
        let config = load_config(&*tree)?;
        let selection = select(&config)?;
        Ok(Self { git, tree, staged_changes, config, selection, documents: Documents::default(), problems })
    }

    pub fn site(&self) -> Site<'_> {
        Site { tree: &*self.tree, config: &self.config, selection: &self.selection, documents: &self.documents }
    }

    pub fn project(&self) -> Result<Project> {
        let project = self.site().project()?;
        let starts: Vec<String> = project.start_folders.iter().map(|start| project.display(start)).collect();
        match self.config.start_folders.iter().find(|globs| !starts.iter().any(|start| globs.names(start))) {
            Some(unused) if !self.tree.is_sparse() => Err(Error::with_help(
                format!("{CONFIG_FILE}: `{}` in start-folders names no folder", unused.written.concat()),
                "write a folder or a glob from the project's root, such as `packages/*`",
            )),
            _ => Ok(project),
        }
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
