//! `loadlint report`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::focus::Focus;
use super::model::ModelArgs;
use super::root::locate;
use super::{Environment, Exit, until_exit};
use crate::engine::{Basis, Site, in_repository};
use crate::error::{Error, Result};
use crate::model::{Profile, Survey, Usage};
use crate::paths;
use crate::render;
use crate::render::here::Here;
use crate::render::html::Extent;
use crate::render::report::Report;
use crate::render::report::changes::differences;
use crate::render::report::cost::Cost;
use crate::tree::{Snapshot, Tree};

#[derive(clap::Args)]
pub struct Args {
    /// Report only on these files and folders. The whole project is still analysed
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Report on what is staged for commit
    #[arg(long)]
    staged: bool,

    /// Show only what has changed for the agent since the merge base with REV
    #[arg(long, value_name = "REV")]
    since: Option<String>,

    /// List every file, or every change, and shorten no path
    #[arg(long)]
    all: bool,

    /// Add the clients that the project does not use yet
    #[arg(long)]
    all_clients: bool,

    /// Enter the folders that git ignores
    #[arg(long, conflicts_with = "staged")]
    no_ignore: bool,

    /// How to print the report. `html` is one page with a treemap, to save as a file
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    model: ModelArgs,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    Markdown,
    Html,
}

pub fn run(args: &Args, environment: &Environment) -> Result<Exit> {
    if args.format == Format::Html && args.since.is_some() {
        return Err(Error::with_help(
            "`--format html` draws the project as it is, and cannot show the changes that `--since` asks for",
            "leave out `--since`, or use `--format markdown` for the changes",
        ));
    }
    let basis = if args.staged { Basis::Index } else { Basis::WorkTree { enter_ignored: args.no_ignore } };
    let (focus, mut workspace) = Focus::open(&args.paths, basis, &args.model, environment)?;
    let named = workspace.selection.named.clone().unwrap_or_default();
    if args.all_clients {
        workspace.selection.add_every_client();
    }
    let workspace = until_exit(workspace);
    let working_folder = workspace.as_start(&environment.folder);
    let project = until_exit(workspace.project_from(working_folder)?);
    let folder = working_folder.unwrap_or(&project.root);
    let is_wanted =
        |survey: &Survey, path: &Path| focus.covers(survey, path) && !workspace.config.excludes(&project.root, path);
    let report_on = |survey: &Survey, tree: &dyn Tree, missed_on_linux| {
        let here = Here::new(survey, folder, missed_on_linux);
        Report::new(survey, tree, &project.profiles, &here, &|path: &Path| is_wanted(survey, path))
    };
    let (survey, tree) = (until_exit(Survey::new(project)), workspace.site().tree);
    let earlier_project;
    let mut report = report_on(survey, tree, workspace.site().missed_on_linux(survey));
    if args.all_clients {
        let is_excluded = |path: &Path| workspace.config.excludes(&project.root, path);
        let added = project.loaders.iter().filter(|loader| named.iter().all(|it| it.client != loader.client()));
        let unused = added.filter(|loader| loader.usage(&is_excluded) == Usage::Unused);
        report.unused = unused.map(|loader| loader.client()).collect();
    }
    if let Some(revision) = &args.since {
        let base = in_repository(&workspace.git, "--since")?.merge_base(revision)?;
        let snapshot = Snapshot::of_commit(&workspace.git, &base)?;
        let site = Site { tree: &snapshot, ..workspace.site() };
        // Both sides need the same start folders, or the working folder would look like a change.
        let start = working_folder.filter(|folder| matches!(snapshot.kind(folder), Ok(Some(_))));
        earlier_project = site.project_from(&site.request(), start)?;
        let earlier = Survey::new(&earlier_project);

        // A change can remove the last sign that a client is used.
        let unused = Vec::from_iter(earlier_project.profiles.iter().filter(|it| !project.is_checked(it.client)));
        let profiles: Vec<&Profile> = project.profiles.iter().chain(unused.iter().copied()).collect();
        let changes = differences((&earlier, survey), tree, &profiles, &|path: &Path| {
            is_wanted(survey, path) || is_wanted(&earlier, path)
        });
        let sides = Cost::on(&earlier, &snapshot, &unused).into_iter().zip(Cost::on(survey, tree, &unused));
        let costs = sides.map(|((profile, before), (_, after))| (profile, before, after)).collect();
        report.compare(report_on(&earlier, &snapshot, HashSet::new()), base, changes, costs);
    }
    let page = || match &report.since {
        Some(since) => render::report::since::page(&report, since, args.all),
        None => render::report::overview::page(&report, args.all),
    };
    match args.format {
        Format::Human => environment.print(&page().for_terminal(environment.terminal)),
        Format::Json => environment.print_exactly(&render::json(&report)),
        Format::Markdown => environment.print(&render::markdown::page(&page())),
        Format::Html => {
            let paths = args.paths.iter().filter_map(|path| paths::relative(&project.root, &locate(path, environment)));
            let mut paths: Vec<String> = paths.collect();
            // The root narrows nothing.
            if paths.iter().any(String::is_empty) {
                paths.clear();
            }
            environment.print_exactly(&render::html::page(&report, survey, &Extent { paths, is_complete: args.all }))
        }
    }?;
    if args.format == Format::Html && environment.is_terminal() {
        environment.note("to see this page, add `> report.html` to the command, and open that file in a browser");
    }
    // The workspace is never dropped.
    workspace.git.stop();
    Ok(environment.finish(Exit::Clean, workspace.problems(project)))
}
