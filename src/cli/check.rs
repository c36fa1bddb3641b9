//! `loadlint check`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::focus::Focus;
use super::hook_manager::Request;
use super::model::ModelArgs;
use super::{Environment, Exit, fix, until_exit};
use crate::clients::claude;
use crate::engine::{self, Basis, Question, Range, Workspace, in_repository};
use crate::error::Result;
use crate::model::Survey;
use crate::paths;
use crate::render;
use crate::render::check::Check;
use crate::rule::Severity;
use crate::tree::{Repository, ScratchIndex};

#[derive(clap::Args)]
pub struct Args {
    /// Report only on these files and folders. The whole project is still analysed
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Check what is staged for commit, and whether the commit drops text that never loaded. Under
    /// pre-commit or prek, check the commit, range or files that they ask about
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

    /// Show the notes, every file of a grouped finding, and with --staged the warnings that were there before
    #[arg(long)]
    verbose: bool,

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
    if args.staged {
        return check_staged(args, environment);
    }
    let open = || Focus::open(&args.paths, Basis::WorkTree { enter_ignored: args.no_ignore }, &args.model, environment);
    if args.diff {
        let (focus, workspace) = open()?;
        return fix::preview(until_exit(workspace), &focus, environment);
    }
    if args.fix {
        let lock = environment.lock(&Focus::root(&args.paths, environment))?;
        let (focus, workspace) = open()?;
        fix::apply(&lock, &workspace, &focus, environment)?;
    }
    let (focus, workspace) = open()?;
    let range = args.since.as_deref().map(|revision| Range::Since { revision });
    check(args, &focus, until_exit(workspace), range, environment)
}

/// Checks the index, or what a hook manager asks about in its place.
fn check_staged(args: &Args, environment: &Environment) -> Result<Exit> {
    let check_files = |basis: Basis, range: Option<Range>| {
        let (focus, workspace) = Focus::open(&args.paths, basis, &args.model, environment)?;
        check(args, &focus, until_exit(workspace), range, environment)
    };
    let since = args.since.as_deref();
    let up_to_index = Some(since.map_or(Range::Staged, |revision| Range::Since { revision }));
    let git = || environment.git(&Focus::root(&args.paths, environment));
    match Request::from_variables() {
        Request::Index => check_files(Basis::Index, up_to_index),
        Request::TrackedFiles => {
            let scratch = ScratchIndex::with_unstaged_changes(in_repository(&git(), "--staged")?)?;
            check_files(scratch.as_ref().map_or(Basis::Index, Basis::ScratchIndex), up_to_index)
        }
        Request::Commits { from, to, is_push } => {
            let from = match from {
                // A forced push of a new history has no earlier version, just as a first push has none.
                Some(from) if is_push && git().common_ancestor(&from, &to)?.is_none() => None,
                from => from,
            };
            let range = since.or(from.as_deref()).map(|from| Range::Between { from, to: &to });
            let exit = check_files(Basis::Commit(&to), range)?;
            if exit == Exit::Findings {
                environment
                    .note(&format!("these findings are in the commit `{to}`, so a fix counts once it is committed"));
            }
            Ok(exit)
        }
    }
}

fn check(
    args: &Args,
    focus: &Focus,
    workspace: &Workspace,
    range: Option<Range>,
    environment: &Environment,
) -> Result<Exit> {
    let exit = report(args, focus, workspace, range, environment);
    // The workspace is never dropped.
    workspace.git.stop();
    exit
}

fn report(
    args: &Args,
    focus: &Focus,
    workspace: &Workspace,
    range: Option<Range>,
    environment: &Environment,
) -> Result<Exit> {
    let project = std::thread::scope(|scope| {
        // Git was asked about what is staged when the index was read.
        if let Some(range @ (Range::Since { .. } | Range::Between { .. })) = range {
            scope.spawn(move || range.prepare(workspace));
        }
        workspace.project()
    });
    let project = until_exit(project?);
    let survey = until_exit(Survey::new(project));
    let covers = |path: &Path| focus.covers(survey, path);
    let working_folder = workspace.as_start(&environment.folder);
    let is_for_people = matches!(args.format, Format::Human);
    let is_brief = args.staged && is_for_people && !args.verbose;
    // With --strict an older warning fails the run too, so it must be shown.
    let wants_news = is_brief && !args.strict;
    let standing = engine::check(
        workspace,
        survey,
        Question { range, wants_news, working_folder, uses_baseline: !args.no_baseline, covers: &covers },
    )?;
    let (result, findings) = (Check::new(project, &standing).verbose(args.verbose), &standing.findings);
    let top = Repository::top_of(&project.root);
    let from_top = |path: &Path| paths::display(&top, path);
    match args.format {
        Format::Human if is_brief => environment.print(&result.brief(environment.terminal)),
        Format::Human => environment.print(&result.human(environment.terminal)),
        Format::Json => environment.print_exactly(&render::json(&result)),
        Format::Github => environment.print_exactly(&render::github::annotations(&result, from_top)),
        Format::Sarif => environment.print_exactly(&render::sarif::log(&result, from_top)),
    }?;

    if !is_brief && result.files == 0 && findings.is_empty() && !claude::project(project).folders.is_empty() {
        environment.note("the project has some, but they are outside these paths, excluded, or linked from outside it");
    }
    let names_commands = result.shown().any(|finding| finding.command.is_some());
    if is_for_people && names_commands && environment.folder != project.root {
        environment
            .note(&format!("paths, in commands too, count from {}", paths::route(&environment.folder, &project.root)));
    }

    let failing = if args.strict { Severity::Warning } else { Severity::Error };
    let exit = if findings.iter().any(|finding| finding.severity >= failing) { Exit::Findings } else { Exit::Clean };
    Ok(environment.finish(exit, workspace.problems(project)))
}
