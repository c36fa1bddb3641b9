//! `loadlint baseline`, and what `check` and `split` do with the baseline.

use std::path::{Path, PathBuf};

use super::model::ModelArgs;
use super::root::root_for;
use super::workspace::{Files, Workspace};
use super::{Environment, Exit};
use crate::edit::split::Plan;
use crate::edit::{self, Change};
use crate::error::{Error, Result};
use crate::lint::baseline::{BASELINE_FILE, Baseline, MAX_BASELINE, Stored};
use crate::lint::{self, Facts, Finding};
use crate::load::Survey;
use crate::project::Project;
use crate::rule::Severity;
use crate::text::{counted, listed};
use crate::tree::{Overlay, Tree};

#[derive(clap::Args)]
pub struct Args {
    /// Also accept the findings that are new or have grown
    #[arg(long)]
    loosen: bool,

    #[command(flatten)]
    model: ModelArgs,
}

struct BaselineFile {
    path: PathBuf,
    text: String,
    stored: Stored,
}

impl BaselineFile {
    fn read(workspace: &Workspace) -> Result<Option<Self>> {
        let Some((path, bytes)) = workspace.tree.read_in_root(BASELINE_FILE, MAX_BASELINE)? else { return Ok(None) };
        let stored = Stored::parse(&path, &bytes)?;
        Ok(Some(Self { path, text: String::from_utf8_lossy(&bytes).into_owned(), stored }))
    }

    /// The same for the commands that do not settle a conflict.
    fn read_settled(workspace: &Workspace) -> Result<Option<Self>> {
        match Self::read(workspace)? {
            Some(file) if file.stored.has_conflict => Err(Error::with_help(
                format!("{BASELINE_FILE} has a merge conflict"),
                "resolve any other conflicts, then run `loadlint baseline` to settle this one, and `git add` the file",
            )),
            file => Ok(file),
        }
    }

    fn after_moves(&self, workspace: &Workspace, project: &Project, findings: &[Finding]) -> Baseline {
        let history = |paths: &[&Path], limit| workspace.git.last_versions(paths, limit);
        self.stored.baseline.after_moves(project, findings, &*workspace.tree, &history)
    }

    fn replaced_by(self, baseline: &Baseline) -> Change {
        Change { path: self.path, before: Some(self.text), after: baseline.to_toml() }
    }
}

/// Removes the findings that the project's baseline accepts, and gives their number.
pub fn apply(workspace: &Workspace, project: &Project, findings: &mut Vec<Finding>) -> Result<usize> {
    let Some(file) = BaselineFile::read_settled(workspace)? else { return Ok(0) };
    Ok(file.after_moves(workspace, project, findings).apply(project, findings))
}

/// The errors and warnings that every clone of `tree` has.
fn recordable(workspace: &Workspace, tree: &dyn Tree, project: &Project) -> Vec<Finding> {
    let survey = Survey::new(project);
    let mut findings = lint::lint(&Facts::new(tree, &survey, &workspace.config, &workspace.selection));
    let is_personal =
        |path: &Path| project.file_at(path).map_or_else(|| tree.is_personal(path), |id| project[id].is_personal);
    findings.retain(|finding| finding.severity > Severity::Note && !is_personal(&finding.path));
    findings
}

/// With other profiles than the project's own, or part of a checkout, a finding that is not seen may not be mended.
fn is_unjudged(workspace: &Workspace, path: &str) -> bool {
    let tree = &workspace.tree;
    workspace.selection.is_overridden || (tree.is_sparse() && tree.is_personal(&tree.root().join(path)))
}

/// The change to the baseline that goes with a split, if the split moves or changes any finding.
pub fn change_for_split(workspace: &Workspace, project: &Project, plan: &Plan) -> Result<Option<Change>> {
    if plan.changes.is_empty() {
        return Ok(None);
    }
    let Some(file) = BaselineFile::read_settled(workspace)? else { return Ok(None) };
    let is_unjudged = |path: &str| is_unjudged(workspace, path);
    let findings = recordable(workspace, &*workspace.tree, project);
    let before = file.after_moves(workspace, project, &findings).updated(project, &findings, false, is_unjudged);

    let written = plan.changes.iter().map(|change| (change.path.clone(), change.after.clone().into_bytes()));
    let tree = Overlay::new(&*workspace.tree, written.collect());
    let planned = workspace.selection.project(&tree, &workspace.config)?;
    let planned_findings = recordable(workspace, &tree, &planned);
    let parts: Vec<&Path> = plan.parts.iter().map(|part| part.path.as_path()).collect();
    let carried = before.after_split((project, &findings), (&planned, &planned_findings), &plan.path, &parts);
    let after = carried.updated(&planned, &planned_findings, false, is_unjudged);
    Ok((after != before).then(|| file.replaced_by(&after)))
}

pub fn run(args: &Args, environment: &Environment) -> Result<Exit> {
    let root = root_for(None, environment);
    let _lock = environment.lock(&root)?;
    let workspace = Workspace::open(&root, Files::WorkTree { enter_ignored: false }, &[], &args.model, environment)?;
    let file = BaselineFile::read(&workspace)?;
    let project = workspace.project()?;
    // A file that could not be read would look mended, and lose its entry.
    if environment.finish(Exit::Clean, workspace.problems(&project)) == Exit::Failed {
        return Ok(Exit::Failed);
    }
    let mut findings = recordable(&workspace, &*workspace.tree, &project);
    let earlier = file.as_ref().map(|file| file.after_moves(&workspace, &project, &findings)).unwrap_or_default();
    let loosen = args.loosen || file.is_none();
    let baseline = earlier.updated(&project, &findings, loosen, |path| is_unjudged(&workspace, path));
    let accepts = counted(baseline.apply(&project, &mut findings), "finding");
    let mut said = match file {
        Some(file) if file.stored.has_conflict => {
            edit::write(&[file.replaced_by(&baseline)])?;
            format!("Settled the merge conflict in {BASELINE_FILE}, which accepts {accepts}. Stage it with `git add`.")
        }
        Some(file) if file.stored.baseline == baseline => {
            format!("{BASELINE_FILE} is unchanged, and accepts {accepts}.")
        }
        file => {
            let new_file = || Change { path: root.join(BASELINE_FILE), before: None, after: baseline.to_toml() };
            edit::write(&[file.map_or_else(new_file, |file| file.replaced_by(&baseline))])?;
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
