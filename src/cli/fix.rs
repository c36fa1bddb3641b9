//! `loadlint check --fix` and `--diff`.

use std::path::Path;

use super::focus::Focus;
use super::{Environment, Exit};
use crate::edit::fix::Plan;
use crate::edit::{self, Change, Lock};
use crate::engine::Workspace;
use crate::error::Result;
use crate::model::Project;
use crate::paths;
use crate::render::{self, diff};
use crate::tree::Repository;

pub fn preview(workspace: &Workspace, focus: &Focus, environment: &Environment) -> Result<Exit> {
    let project = workspace.project()?;
    let plan = plan(workspace, &project, focus)?;
    let patch = patch(&project.root, &plan.changes);
    if environment.is_terminal() {
        environment.print(&diff::shown(&patch, environment.terminal))?;
    } else {
        environment.print_exactly(&patch)?;
    }
    environment.print_aside(&render::fix::summary(&plan, &project.root, false, environment.terminal));
    let exit = if plan.changes.is_empty() { Exit::Clean } else { Exit::Findings };
    Ok(environment.finish(exit, workspace.problems(&project)))
}

pub fn apply(lock: &Lock, workspace: &Workspace, focus: &Focus, environment: &Environment) -> Result<()> {
    let project = workspace.project()?;
    let plan = plan(workspace, &project, focus)?;
    lock.write(&plan.changes)?;
    if !plan.repairs.is_empty() || !plan.held.is_empty() {
        environment
            .print_aside(&(render::fix::summary(&plan, workspace.tree.root(), true, environment.terminal) + "\n"));
    }
    Ok(())
}

fn plan(workspace: &Workspace, project: &Project, focus: &Focus) -> Result<Plan> {
    edit::fix::plan(workspace.site(), project, &|survey, finding| focus.covers(survey, &finding.path))
}

/// `git apply` reads paths from the top of the repository, which may lie above the project's root.
pub(super) fn patch(root: &Path, changes: &[Change]) -> String {
    let top = Repository::top_of(root);
    diff::unified(changes, |path| paths::display(&top, path))
}
