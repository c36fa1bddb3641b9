//! `loadlint baseline`, and what `split` does with the baseline.

use std::path::Path;

use super::model::ModelArgs;
use super::root::root_for;
use super::{Environment, Exit};
use crate::edit::split::Plan;
use crate::edit::{self, Change};
use crate::engine::{BaselineFile, Basis, Site, Workspace, is_unjudged, recordable};
use crate::error::Result;
use crate::lint::baseline::{BASELINE_FILE, Baseline};
use crate::model::Project;
use crate::rule::Severity;
use crate::text::{counted, listed};

#[derive(clap::Args)]
pub struct Args {
    /// Also accept the findings that are new or have grown
    #[arg(long)]
    loosen: bool,

    #[command(flatten)]
    model: ModelArgs,
}

fn replacement(file: BaselineFile, baseline: &Baseline) -> Change {
    Change { path: file.path, before: Some(file.text), after: baseline.to_toml() }
}

/// The change to the baseline that goes with a split, if the split moves or changes any finding.
pub fn change_for_split(workspace: &Workspace, project: &Project, plan: &Plan) -> Result<Option<Change>> {
    if plan.changes.is_empty() {
        return Ok(None);
    }
    let Some(file) = BaselineFile::read_settled(workspace)? else { return Ok(None) };
    let is_unjudged = |path: &str| is_unjudged(workspace, path);
    let findings = recordable(workspace.site(), project);
    let before = file.after_moves(workspace, project, &findings).updated(project, &findings, false, is_unjudged);

    let tree = edit::overlay(&*workspace.tree, &plan.changes);
    let site = Site { tree: &tree, ..workspace.site() };
    let planned = site.project()?;
    let planned_findings = recordable(site, &planned);
    let parts: Vec<&Path> = plan.parts.iter().map(|part| part.path.as_path()).collect();
    let carried = before.after_split((project, &findings), (&planned, &planned_findings), &plan.path, &parts);
    let after = carried.updated(&planned, &planned_findings, false, is_unjudged);
    Ok((after != before).then(|| replacement(file, &after)))
}

pub fn run(args: &Args, environment: &Environment) -> Result<Exit> {
    let root = root_for(None, environment);
    let lock = environment.lock(&root)?;
    let workspace = environment.workspace(&root, Basis::WorkTree { enter_ignored: false }, &[], &args.model)?;
    let file = BaselineFile::read(&workspace)?;
    let project = workspace.project()?;
    // A file that could not be read would look mended, and lose its entry.
    if environment.finish(Exit::Clean, workspace.problems(&project)) == Exit::Failed {
        return Ok(Exit::Failed);
    }
    let mut findings = recordable(workspace.site(), &project);
    let earlier = file.as_ref().map(|file| file.after_moves(&workspace, &project, &findings)).unwrap_or_default();
    let loosen = args.loosen || file.is_none();
    let baseline = earlier.updated(&project, &findings, loosen, |path| is_unjudged(&workspace, path));
    let accepts = counted(baseline.apply(&project, &mut findings), "finding");
    let mut said = match file {
        Some(file) if file.stored.has_conflict => {
            lock.write(&[replacement(file, &baseline)])?;
            format!("Settled the merge conflict in {BASELINE_FILE}, which accepts {accepts}. Stage it with `git add`.")
        }
        Some(file) if file.stored.baseline == baseline => {
            format!("{BASELINE_FILE} is unchanged, and accepts {accepts}.")
        }
        file => {
            let new_file = || Change { path: root.join(BASELINE_FILE), before: None, after: baseline.to_toml() };
            lock.write(&[file.map_or_else(new_file, |file| replacement(file, &baseline))])?;
            format!("Wrote {BASELINE_FILE}, which accepts {accepts}. Commit it.")
        }
    };
    if !findings.is_empty() {
        let names = listed(
            findings.iter().map(|finding| format!("{} in {}", finding.rule, project.display(&finding.path))),
            10,
        );
        said += &format!(
            "\nNew or grown, and so not accepted: {names}.\nMend those, or accept them with `loadlint baseline --loosen`."
        );
    }
    environment.print(&environment.terminal.paragraph(&said, 0))?;
    Ok(if findings.iter().any(|finding| finding.severity == Severity::Error) { Exit::Findings } else { Exit::Clean })
}
