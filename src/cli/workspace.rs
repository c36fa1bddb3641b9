//! What most commands start from: a root, its files, its config, and what to model.

use std::path::{Path, PathBuf};

use super::Environment;
use super::model::ModelArgs;
use crate::config::{CONFIG_FILE, Config};
use crate::error::{Error, Result};
use crate::load::Selection;
use crate::project::Project;
use crate::tree::{Disk, Entering, Git, Repository, ScratchIndex, Snapshot, Tree};

/// Where the files come from.
#[derive(Clone, Copy)]
pub enum Files<'a> {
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
    /// The folders that could not be listed.
    problems: Vec<Error>,
}

impl Workspace {
    /// What the user has `named` is looked at even if git ignores it.
    pub fn open(
        root: &Path,
        files: Files,
        named: &[PathBuf],
        model: &ModelArgs,
        environment: &Environment,
    ) -> Result<Self> {
        environment.limit_threads();
        let git = match files {
            Files::ScratchIndex(index) => index.git().clone(),
            _ => environment.git(root),
        };
        let (tree, staged_changes, problems): (Box<dyn Tree>, _, _) = match files {
            Files::Index | Files::ScratchIndex(_) => {
                let (index, changes) = Snapshot::of_index(in_repository(&git, "--staged")?)?;
                (Box::new(index), changes, Vec::new())
            }
            Files::Commit(revision) => {
                let commit = in_repository(&git, "--staged")?.commit(revision)?.ok_or_else(|| {
                    Error::with_help(
                        format!("the hook manager asks about `{revision}`, which names no commit here"),
                        "check the name, or fetch it with `git fetch`",
                    )
                })?;
                (Box::new(Snapshot::of_commit(&git, &commit)?), None, Vec::new())
            }
            Files::WorkTree { enter_ignored } => {
                let (disk, problems) =
                    Disk::walked(git.clone(), if enter_ignored { Entering::All } else { Entering::Toward(named) });
                (Box::new(disk), None, problems)
            }
        };
        let config = Config::load(&*tree)?;
        let selection = model.selection(&config, environment)?;
        Ok(Self { git, tree, staged_changes, config, selection, problems })
    }

    pub fn project(&self) -> Result<Project> {
        let project = self.selection.project(&*self.tree, &self.config)?;
        let starts: Vec<String> = project.starts.iter().map(|start| project.display(&start.folder)).collect();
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
