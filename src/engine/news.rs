//! Tells the warnings that a change brings about from those that were there before it.
//!
//! The project is checked again as it was before the change, with the config that it had then. Those findings serve as
//! a baseline, so "new", "grown" and "moved" mean here what they mean there. A cause at a distance, such as a deleted
//! file or a changed setting, needs no code of its own.

use std::path::Path;

use super::history::{Ends, Range};
use super::{Selection, Site, Workspace, load_config};
use crate::error::Result;
use crate::lint::Finding;
use crate::lint::baseline::Baseline;
use crate::model::{Project, Survey};
use crate::rule::{Rule, Severity};
use crate::tree::{Difference, Kind, Revision, Tree};

/// Removes the warnings that the project had before the change. `findings` are all that it has now, in the
/// index or in a commit.
///
/// Where an earlier version cannot be checked, as with a config that the change mends, its warnings count as new.
pub(super) fn drop_older_warnings(workspace: &Workspace, project: &Project, range: Range, findings: &mut Vec<Finding>) {
    let Ok(Ends { starts, tip }) = range.ends(&workspace.git) else { return };
    let end = tip.as_deref().map_or(Revision::Index, Revision::Commit);
    let is_unrelated = |start: &String| {
        let differences = workspace.git.differences(start, end);
        differences.is_ok_and(|differences| !differences.iter().any(|it| may_matter(&*workspace.tree, it)))
    };
    if starts.iter().any(is_unrelated) {
        findings.retain(|finding| !may_be_older(finding));
        return;
    }
    for start in &starts {
        if findings.iter().any(may_be_older) {
            drop_warnings_of(start, workspace, project, findings).ok();
        }
    }
}

/// A `tail-loss` is always about the change itself.
pub(super) fn may_be_older(finding: &Finding) -> bool {
    finding.severity == Severity::Warning && finding.rule != Rule::TailLoss
}

/// An edit to a file that the check never read cannot change a finding. A name that comes or goes can, since patterns,
/// imports and pointers are all matched against the names in the project.
fn may_matter(tree: &dyn Tree, difference: &Difference) -> bool {
    let is_edit = [&difference.before, &difference.after]
        .iter()
        .all(|side| side.as_ref().is_some_and(|it| it.kind() == Kind::File));
    // Git reads these for us.
    let is_attributes = difference.path.ends_with(".gitattributes");
    !is_edit || is_attributes || tree.may_have_read(&difference.path)
}

fn drop_warnings_of(commit: &str, workspace: &Workspace, project: &Project, findings: &mut Vec<Finding>) -> Result<()> {
    let tree = &*workspace.revisions.snapshot(commit)?;
    let config = load_config(tree)?;
    let own_selection = Selection::of(&config);
    let selection = if workspace.selection.is_overridden { &workspace.selection } else { &own_selection };
    let site = Site { tree, config: &config, selection, ..workspace.site() };
    let earlier_project = site.project()?;
    let mut earlier = site.findings(&Survey::new(&earlier_project), &[]);
    earlier.retain(|finding| finding.severity > Severity::Note);

    let versions = |paths: &[&Path], limit| tree.read(paths, limit).into_iter().map(|read| read.ok()).collect();
    let known = Baseline::default().updated(&earlier_project, &earlier, true, |_| false);
    let known = known.after_moves(project, findings, &*workspace.tree, &versions);
    findings.retain(|finding| !(may_be_older(finding) && known.accepts(project, finding)));
    Ok(())
}
