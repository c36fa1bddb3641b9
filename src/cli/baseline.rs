//! `loadlint baseline`.

use super::model::ModelArgs;
use super::root::root_for;
use super::workspace::{Files, Workspace};
use super::{Environment, Exit};
use crate::edit::{self, Change};
use crate::error::Result;
use crate::lint::baseline::{BASELINE_FILE, Baseline, MAX_BASELINE};
use crate::lint::{self, Facts};
use crate::load::Survey;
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

pub fn read(workspace: &Workspace) -> Result<Option<Baseline>> {
    workspace
        .tree
        .read_in_root(BASELINE_FILE, MAX_BASELINE)?
        .map(|(path, bytes)| Baseline::parse(&path, &bytes))
        .transpose()
}

pub fn run(args: &Args, environment: &Environment) -> Result<Exit> {
    let root = root_for(None, environment);
    let _lock = environment.lock(&root)?;
    let workspace = Workspace::open(&root, Files::WorkTree { enter_ignored: false }, &[], &args.model, environment)?;
    let stored = workspace.tree.read_in_root(BASELINE_FILE, MAX_BASELINE)?;
    let earlier = stored.as_ref().map(|(path, bytes)| Baseline::parse(path, bytes)).transpose()?;
    let project = workspace.project()?;
    // A file that could not be read would look mended, and lose its entry.
    if environment.finish(Exit::Clean, workspace.problems(&project)) == Exit::Failed {
        return Ok(Exit::Failed);
    }
    let survey = Survey::new(&project);
    let mut findings = lint::lint(&Facts::new(&*workspace.tree, &survey, &workspace.config, &workspace.selection));
    let is_personal = |path: &std::path::Path| {
        project.file_at(path).map_or_else(|| workspace.tree.is_personal(path), |id| project[id].is_personal)
    };
    findings.retain(|finding| finding.severity > Severity::Note && !is_personal(&finding.path));

    let today = Baseline::of(&project, &findings);
    // With other profiles than the project's own, or part of a checkout, a finding that is not seen may not be mended.
    let is_unjudged = |path: &str| {
        workspace.selection.is_overridden
            || (workspace.tree.is_sparse() && workspace.tree.is_personal(&root.join(path)))
    };
    let baseline = match &earlier {
        Some(earlier) => earlier.updated(&today, args.loosen, is_unjudged),
        None => today,
    };
    let accepts = counted(baseline.count(), "finding");
    let mut said = if earlier.as_ref() == Some(&baseline) {
        format!("{BASELINE_FILE} is unchanged, and accepts {accepts}.")
    } else {
        let (path, before) = match stored {
            Some((path, bytes)) => (path, Some(String::from_utf8_lossy(&bytes).into_owned())),
            None => (root.join(BASELINE_FILE), None),
        };
        edit::write(&[Change { path, before, after: baseline.to_toml() }])?;
        format!("Wrote {BASELINE_FILE}, which accepts {accepts}. Commit it.")
    };
    baseline.apply(&project, &mut findings);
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
