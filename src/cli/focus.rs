//! The PATHs of a command, which narrow what is reported and not what is analysed.

use std::path::{Path, PathBuf};

use super::Environment;
use super::model::ModelArgs;
use super::root::{locate, no_such_path, root_for};
use crate::engine::{Basis, Workspace};
use crate::error::{Error, Result};
use crate::model::Survey;
use crate::paths;
use crate::tree::real_path;

pub struct Focus {
    /// Each as named, and as resolved.
    paths: Vec<PathBuf>,
}

impl Focus {
    /// The root of the project that the first path lies in.
    pub fn root(given: &[PathBuf], environment: &Environment) -> PathBuf {
        root_for(given.first().map(|path| locate(path, environment)).as_deref(), environment)
    }

    /// Also opens the project that the first path lies in.
    pub fn open(
        given: &[PathBuf],
        basis: Basis,
        model: &ModelArgs,
        environment: &Environment,
    ) -> Result<(Self, Workspace)> {
        let located: Vec<PathBuf> = given.iter().map(|path| locate(path, environment)).collect();
        let is_absent = |path: &Path| path.symlink_metadata().is_err();
        let missing =
            |is_missing: &dyn Fn(&Path) -> bool| match given.iter().zip(&located).find(|(_, path)| is_missing(path)) {
                Some((given, _)) => Err(no_such_path(given)),
                None => Ok(()),
            };
        missing(&|path| matches!(basis, Basis::WorkTree { .. }) && is_absent(path))?;
        let root = Self::root(given, environment);
        if let Some(outside) = located.iter().find(|path| !path.starts_with(&root)) {
            return Err(Error::file(
                outside,
                format!("lies outside {}, the project of the first path: check each project by itself", root.display()),
            ));
        }
        let workspace = environment.workspace(&root, basis, &located, model)?;
        missing(&|path| is_absent(path) && !matches!(workspace.tree.kind(path), Ok(Some(_))))?;
        let resolved: Vec<PathBuf> = located.iter().filter_map(|path| real_path(path).ok()).collect();
        Ok((Self { paths: [located, resolved].concat() }, workspace))
    }

    /// Whether a path is asked about, itself or as the target of a link that is.
    pub fn covers(&self, survey: &Survey, path: &Path) -> bool {
        let is_covered = |path: &Path| self.paths.iter().any(|focus| paths::is_within(focus, path));
        let file = survey.project.file_at(path);
        let arrivals = file.iter().flat_map(|&id| survey.clients.iter().flat_map(move |it| it.every_arrival(id)));
        let mut links = arrivals.filter(|delivery| delivery.route.importers.is_empty());
        self.paths.is_empty() || is_covered(path) || links.any(|delivery| is_covered(&delivery.route.entry.path))
    }
}
