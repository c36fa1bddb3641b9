//! The project's baseline file, and how it bears on a run.

use std::path::{Path, PathBuf};

use super::{Site, Workspace};
use crate::error::{Error, Result};
use crate::lint::Finding;
use crate::lint::baseline::{BASELINE_FILE, Baseline, MAX_BASELINE, Stored};
use crate::model::{Project, Survey};
use crate::rule::Severity;

pub struct BaselineFile {
    pub path: PathBuf,
    pub text: String,
    pub stored: Stored,
}

impl BaselineFile {
    pub fn read(workspace: &Workspace) -> Result<Option<Self>> {
        let Some((path, bytes)) = workspace.tree.read_in_root(BASELINE_FILE, MAX_BASELINE)? else { return Ok(None) };
        let stored = Stored::parse(&path, &bytes)?;
        Ok(Some(Self { path, text: String::from_utf8_lossy(&bytes).into_owned(), stored }))
    }

    /// The same for the commands that do not settle a conflict.
    pub fn read_settled(workspace: &Workspace) -> Result<Option<Self>> {
        match Self::read(workspace)? {
            Some(file) if file.stored.has_conflict => Err(Error::with_help(
                format!("{BASELINE_FILE} has a merge conflict"),
                "resolve any other conflicts, then run `loadlint baseline` to settle this one, and `git add` the file",
            )),
            file => Ok(file),
        }
    }

    pub fn after_moves(&self, workspace: &Workspace, project: &Project, findings: &[Finding]) -> Baseline {
        let history = |paths: &[&Path], limit| workspace.last_versions(paths, limit);
        self.stored.baseline.after_moves(project, findings, &*workspace.tree, &history)
    }
}

/// The project's baseline, if it has one, with each entry at the place where its finding now is.
pub(super) fn current(workspace: &Workspace, project: &Project, findings: &[Finding]) -> Result<Option<Baseline>> {
    Ok(BaselineFile::read_settled(workspace)?.map(|file| file.after_moves(workspace, project, findings)))
}

/// The errors and warnings that every clone of the site has.
pub fn recordable(site: Site, project: &Project) -> Vec<Finding> {
    let mut findings = site.findings(&Survey::new(project), &[]);
    let is_personal =
        |path: &Path| project.file_at(path).map_or_else(|| site.tree.is_personal(path), |id| project[id].is_personal);
    findings.retain(|finding| finding.severity > Severity::Note && !is_personal(&finding.path));
    findings
}

/// With other profiles than the project's own, or part of a checkout, a finding that is not seen may not be mended.
pub fn is_unjudged(workspace: &Workspace, path: &str) -> bool {
    let tree = &workspace.tree;
    workspace.selection.is_overridden || (tree.is_sparse() && tree.is_personal(&tree.root().join(path)))
}
