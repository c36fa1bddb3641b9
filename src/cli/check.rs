//! `loadlint check`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::focus::Focus;
use super::model::ModelArgs;
use super::workspace::{Files, Workspace};
use super::{Environment, Exit, baseline, fix, history, until_exit};
use crate::error::Result;
use crate::lint::{self, Facts};
use crate::load::Survey;
use crate::paths;
use crate::render::{self, check::Check};
use crate::rule::Severity;
use crate::tree::Repository;

#[derive(clap::Args)]
pub struct Args {
    /// Report only on these files and folders. The whole project is still analysed
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Check what is staged for commit, and whether the commit drops text that never loaded
    #[arg(long)]
    staged: bool,

    /// Also check whether text that never loaded was dropped since the merge base with REV
    #[arg(long, value_name = "REV")]
    since: Option<String>,

    /// Repair the findings that have one right answer
    #[arg(long, conflicts_with = "staged")]
    fix: bool,

    /// Show what --fix would change, and write nothing
    #[arg(long, conflicts_with_all = ["staged", "format"])]
    diff: bool,

    /// Fail on warnings too
    #[arg(long)]
    strict: bool,

    /// Report the findings that the baseline accepts too
    #[arg(long)]
    no_baseline: bool,

    /// Enter the folders that git ignores
    #[arg(long, conflicts_with = "staged")]
    no_ignore: bool,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    model: ModelArgs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

pub fn run(args: &Args, environment: &Environment) -> Result<Exit> {
    let files = if args.staged { Files::Index } else { Files::WorkTree { enter_ignored: args.no_ignore } };
    let open = || Focus::open(&args.paths, files, &args.model, environment);
    if args.fix || args.diff {
        let _lock = (!args.diff).then(|| environment.lock(&Focus::root(&args.paths, environment))).transpose()?;
        let (focus, workspace) = open()?;
        if args.diff {
            return fix::preview(&workspace, &focus, environment);
        }
        fix::apply(&workspace, &focus, environment)?;
    }
    let (focus, workspace) = open()?;
    check(args, &focus, until_exit(workspace), environment)
}

fn check(args: &Args, focus: &Focus, workspace: &Workspace, environment: &Environment) -> Result<Exit> {
    let project = until_exit(workspace.project()?);
    let survey = until_exit(Survey::new(project));
    let range = match &args.since {
        Some(revision) => Some(history::Range::Since { revision, is_staged: args.staged }),
        None => args.staged.then_some(history::Range::Staged),
    };
    let rewrites = history::rewrites(workspace, survey, range)?;
    let mut facts = Facts::new(&*workspace.tree, survey, &workspace.config, &workspace.selection);
    facts.rewrites = &rewrites;

    let mut findings = lint::lint(&facts);
    findings.retain(|finding| focus.covers(survey, project.file_at(&finding.path), &finding.path));
    let baseline = if args.no_baseline { None } else { baseline::read(workspace)? };
    let baselined = baseline.map_or(0, |baseline| baseline.apply(project, &mut findings));
    let findings = lint::condense(findings);

    let checked = project.files().filter(|(id, file)| {
        survey.is_instruction_file(*id)
            && focus.covers(survey, Some(*id), &file.path)
            && !workspace.config.excludes(&project.root, &file.path)
    });
    let result = Check::new(project, &facts.profiles, &findings, checked.count(), baselined);
    let top = Repository::top_of(&project.root);
    let from_top = |path: &Path| paths::display(&top, path);
    match args.format {
        Format::Human => environment.print(&result.human(environment.terminal)),
        Format::Json => environment.print_exactly(&render::json(&result)),
        Format::Github => environment.print_exactly(&render::github::annotations(&result, from_top)),
        Format::Sarif => environment.print_exactly(&render::sarif::log(&result, from_top)),
    }?;

    if result.files == 0 && findings.is_empty() && !project.folders.is_empty() {
        environment.note("the project has some, but they are outside these paths, excluded, or linked from outside it");
    }
    let names_commands = findings.iter().any(|finding| finding.help.contains("\n  loadlint "));
    if matches!(args.format, Format::Human) && names_commands && environment.folder != project.root {
        environment
            .note(&format!("paths, in commands too, count from {}", paths::route(&environment.folder, &project.root)));
    }

    let failing = if args.strict { Severity::Warning } else { Severity::Error };
    let exit = if findings.iter().any(|finding| finding.severity >= failing) { Exit::Findings } else { Exit::Clean };
    Ok(environment.finish(exit, workspace.problems(project)))
}
