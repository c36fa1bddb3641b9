//! The folder in which a command is run counts as a start folder, with no config.
//!
//! People who work in a package start their client there, and then lose what the root imports. But a project must pass
//! or fail alike from every folder, and a baseline is written for the configured starts alone. So the working folder
//! never changes a finding. It only adds some, and those are warnings at most.

use std::collections::HashSet;
use std::path::Path;

use super::Workspace;
use crate::error::Result;
use crate::lint::{self, Finding};
use crate::model::{Project, Survey};
use crate::rule::Severity;

/// What a session in `folder` adds to the `usual` findings of `project`.
pub(super) fn findings(
    workspace: &Workspace,
    project: &Project,
    folder: &Path,
    usual: &[Finding],
) -> Result<Vec<Finding>> {
    if project.start_folders.iter().any(|start| start == folder) {
        return Ok(Vec::new());
    }
    let site = workspace.site();
    let with_folder = site.project_from(&site.request(), Some(folder))?;
    let mut added = site.findings(&Survey::new(&with_folder), &[]);
    let known: HashSet<_> = usual.iter().map(|it| (it.rule, &it.path, &it.subject)).collect();
    added.retain(|finding| !known.contains(&(finding.rule, &finding.path, &finding.subject)));
    let name = project.display(folder);
    for finding in &mut added {
        finding.severity = finding.severity.min(Severity::Warning);
        finding.message += &format!(
            "\n{name} counts as a start because you are in it. To check it from anywhere, add it to `start-folders`"
        );
        lint::withdraw_fix(finding);
    }
    Ok(added)
}
