//! `loadlint split`.

use std::path::{Path, PathBuf};

use super::common::{CommonArgs, Format};
use super::fix::patch;
use super::root::{locate, marked_root, no_such_path, root_for};
use super::{Environment, Exit, baseline, until_exit};
use crate::edit::split;
use crate::engine::Basis;
use crate::error::{Error, Result};
use crate::lint::baseline::BASELINE_FILE;
use crate::render::split::Split;
use crate::render::{self, diff};
use crate::tree::real_path;

#[derive(clap::Args)]
pub struct Args {
    /// The instruction file to split
    file: PathBuf,

    /// Apply the plan. Without this, nothing is written
    #[arg(long)]
    write: bool,

    /// Write even though code or config names the file, and may need the text that moves
    #[arg(long)]
    force: bool,

    /// Move only this section, with its subsections, into a rule that loads for --paths
    #[arg(long, value_name = "HEADING", requires = "paths")]
    section: Option<String>,

    /// Load the section, or the whole rule, only for these files. The glob starts at the folder that holds .claude. Repeatable
    #[arg(long, value_name = "GLOB")]
    paths: Vec<String>,

    /// The name of the new file. If there are several, the others add a number
    #[arg(long, value_name = "NAME")]
    name: Option<String>,

    #[command(flatten)]
    common: CommonArgs,
}

pub fn run(args: &Args, environment: &Environment) -> Result<Exit> {
    let named = locate(&args.file, environment);
    let real = real_path(&named).map_err(|_| no_such_path(&args.file))?;
    if !real.is_file() {
        return Err(Error::file(&named, "not a regular file"));
    }
    // The project is the one that the path was written in, even if a linked folder leads out of it.
    let written = environment.absolute(&args.file);
    let marked = marked_root(&written).and_then(|root| real_path(root).ok());
    let root = marked.unwrap_or_else(|| root_for(Some(&named), environment));
    if !real.starts_with(&root) {
        return Err(Error::file(&written, "a link leads from here to outside the project, where nothing is written"));
    }
    let lock = args.write.then(|| environment.lock(&root)).transpose()?;
    let workspace =
        until_exit(environment.workspace(&root, Basis::WorkTree { enter_ignored: false }, &[], &args.common.model)?);
    let project = until_exit(workspace.project()?);
    // A file that could not be read may import this one.
    if environment.finish(Exit::Clean, workspace.problems(project)) == Exit::Failed {
        return Err(Error::refused("a split cannot be verified while part of the project is unreadable"));
    }
    let request = split::Request { section: args.section.as_deref(), paths: &args.paths, name: args.name.as_deref() };
    let mut plan = split::plan(workspace.site(), &real, request)?;
    if let Some(change) = baseline::change_for_split(workspace, project, &plan)? {
        // The original stays the last file to be written.
        plan.changes.insert(plan.changes.len() - 1, change);
        plan.notes.push(format!("The entries in {BASELINE_FILE} follow the text. Commit that file with the parts."));
    }
    // The tree leaves the user's global ignore file out, so that a check is the same everywhere, but `git add` obeys it.
    let parts: Vec<&Path> = plan.changes.iter().filter(|it| it.before.is_none()).map(|it| it.path.as_path()).collect();
    if let Some(part) = workspace.git.first_ignored(&parts) {
        return Err(split::ignored_part(&root, &real, part));
    }
    if args.write && !args.force && !plan.referrers.named_by.is_empty() {
        return Err(render::split::needs_force(&plan, &root));
    }
    if let Some(lock) = lock {
        lock.write(&plan.changes)?;
    }
    let (patch, terminal) = (patch(&root, &plan.changes), environment.terminal);
    let split = Split::new(&plan, &root, &patch, args.write);
    match args.common.format {
        Format::Json => environment.print_exactly(&render::json(&split)),
        Format::Human if args.write => environment.print(&split.human(terminal, "")),
        Format::Human if environment.is_terminal() => {
            environment.print(&split.human(terminal, &diff::abridged(&patch, terminal)))
        }
        Format::Human => environment.print(&split.human(terminal, &diff::shown(&patch, terminal))),
    }?;
    Ok(Exit::Clean)
}
