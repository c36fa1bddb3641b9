//! `loadlint report`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::focus::Focus;
use super::model::ModelArgs;
use super::{Environment, Exit, FormatOrMarkdown, until_exit};
use crate::engine::{Basis, Site, in_repository};
use crate::error::Result;
use crate::model::Survey;
use crate::render;
use crate::render::here::Here;
use crate::render::report::Report;
use crate::tree::Snapshot;

#[derive(clap::Args)]
pub struct Args {
    /// Report only on these files and folders. The whole project is still analysed
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Report on what is staged for commit
    #[arg(long)]
    staged: bool,

    /// Show how sizes have changed since the merge base with REV
    #[arg(long, value_name = "REV")]
    since: Option<String>,

    /// Enter the folders that git ignores
    #[arg(long, conflicts_with = "staged")]
    no_ignore: bool,

    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: FormatOrMarkdown,

    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args, environment: &Environment) -> Result<Exit> {
    let basis = if args.staged { Basis::Index } else { Basis::WorkTree { enter_ignored: args.no_ignore } };
    let (focus, workspace) = Focus::open(&args.paths, basis, &args.model, environment)?;
    let workspace = until_exit(workspace);
    let working_folder = workspace.as_start(&environment.folder);
    let project = workspace.project_from(working_folder)?;
    let folder = working_folder.unwrap_or(&project.root);
    let report_on = |survey: &Survey, missed_on_linux| {
        let here = Here::new(survey, folder, missed_on_linux);
        Report::new(survey, &project.profiles, &here, &|path: &Path| {
            focus.covers(survey, path) && !workspace.config.excludes(&project.root, path)
        })
    };
    let survey = Survey::new(&project);
    let mut report = report_on(&survey, workspace.site().missed_on_linux(&survey));
    report.is_about_addons = !args.paths.is_empty() && report.files.iter().all(|row| row.is_addon);
    if let Some(revision) = &args.since {
        let base = in_repository(&workspace.git, "--since")?.merge_base(revision)?;
        let earlier = Site { tree: &Snapshot::of_commit(&workspace.git, &base)?, ..workspace.site() }.project()?;
        report.compare(report_on(&Survey::new(&earlier), HashSet::new()), base);
    }
    match args.format {
        FormatOrMarkdown::Human => environment.print(&render::report_table::table(environment.terminal, &report)),
        FormatOrMarkdown::Json => environment.print_exactly(&render::json(&report)),
        FormatOrMarkdown::Markdown => environment.print(&render::markdown::report(&report)),
    }?;
    Ok(environment.finish(Exit::Clean, workspace.problems(&project)))
}
