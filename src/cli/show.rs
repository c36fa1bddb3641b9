//! `loadlint show`.

use std::path::{Path, PathBuf};

use super::common::{CommonArgs, Format};
use super::root::{locate, marked_root, no_such_path, root_for};
use super::{Environment, Exit, until_exit};
use crate::clients;
use crate::clients::claude::{self, MEMORY_MD};
use crate::engine::Basis;
use crate::error::{Error, Result};
use crate::guard::is_protected_by_name;
use crate::model::{Request, Survey};
use crate::paths;
use crate::render;
use crate::render::here::Here;
use crate::render::show::Show;
use crate::tree::real_path;

#[derive(clap::Args)]
pub struct Args {
    /// An instruction file, skill, command, subagent or output style. MEMORY.md finds this project's auto memory
    file: PathBuf,

    /// Leave out the files outside the project: your own, your organisation's, and those in folders above
    #[arg(long)]
    project_only: bool,

    /// Enter the folders that git ignores
    #[arg(long)]
    no_ignore: bool,

    #[command(flatten)]
    common: CommonArgs,
}

pub fn run(args: &Args, environment: &Environment) -> Result<Exit> {
    let named = locate(&args.file, environment);
    let real = real_path(&named).ok();
    let machine = if args.project_only { None } else { environment.machine().ok() };
    let is_users = machine.as_ref().is_some_and(|machine| clients::is_users_file(machine, &named, &environment.folder));
    let asks_for_memory = real.is_none() && args.file == Path::new(MEMORY_MD) && machine.is_some();
    if real.is_none() && !asks_for_memory {
        return Err(no_such_path(&args.file));
    }
    // A file of the user's, or one above the project, is shown as this project's sessions meet it.
    let here = root_for(None, environment);
    let is_above = marked_root(&named).is_none() && here.starts_with(paths::parent(&named));
    let root = if is_users || is_above { here } else { root_for(Some(&named), environment) };
    let is_outside =
        is_users || real.as_ref().is_none_or(|real| !real.starts_with(&root)) || named.ends_with(MEMORY_MD);

    let workspace = environment.workspace(
        &root,
        Basis::WorkTree { enter_ignored: args.no_ignore },
        std::slice::from_ref(&named),
        &args.common.model,
    )?;
    let workspace = until_exit(workspace);
    let also = Vec::from_iter(real);
    let (site, machine) = (workspace.site(), if is_outside { machine.as_ref() } else { None });
    let working_folder = workspace.as_start(&environment.folder);
    // A subfolder's skills and their kin are shown as a session that starts in that subfolder meets them.
    let start = claude::owner_of_addon(&named).and_then(|folder| workspace.as_start(folder)).or(working_folder);
    let project = site.project_from(&Request { machine, also: &also, ..site.request() }, start)?;
    let id = match also.first() {
        Some(real) => project.file_at(real).ok_or_else(|| {
            Error::file(&named, if real.is_file() { "lies outside the project" } else { "not a regular file" })
        }),
        None => claude::project(&project).memory.as_ref().and_then(|memory| memory.file()).ok_or_else(|| {
            Error::refused(format!(
                "{MEMORY_MD}: no such file here, and this project's auto memory is absent or switched off"
            ))
        }),
    }?;
    let is_about_file = |problem: &&Error| matches!(problem, Error::File { path, .. } if *path == project[id].path);
    if environment.finish(Exit::Clean, project.problems.iter().filter(is_about_file)) == Exit::Failed {
        return Ok(Exit::Failed);
    }
    let survey = Survey::new(&project);
    let here = Here::new(&survey, working_folder.unwrap_or(&project.root), site.missed_on_linux(&survey));
    // The guard is Claude Code's hook, so what other clients load does not count.
    let of_claude = survey.of(&claude::CLIENT);
    let is_guarded = of_claude.every_arrival(id).any(|delivery| !delivery.route.origin.is_addon())
        || of_claude.absence(id).is_some()
        || [&named, &project[id].path].iter().any(|path| is_protected_by_name(&project.root, path, &workspace.config));
    let show = Show::new(&survey, site.tree, id, &project.profiles, &here, is_guarded);
    match args.common.format {
        Format::Human => environment.print(&show.human(environment.terminal)),
        Format::Json => environment.print_exactly(&render::json(&show)),
    }?;
    Ok(environment.finish(Exit::Clean, workspace.problems(&project)))
}
