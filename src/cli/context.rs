//! `loadlint context`.

use std::path::{Path, PathBuf};

use super::model::{ModelArgs, profile_named};
use super::root::root_for;
use super::{Environment, Exit, Format};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::load::{Launch, Outcome, Refusal, Selection, codex_session};
use crate::profile::Profile;
use crate::project::{Project, Reach, Request};
use crate::render::{self, context::Context};
use crate::tree::{Disk, real_path};

#[derive(clap::Args)]
pub struct Args {
    /// A file that the model reads, in order. It need not exist. Repeatable
    #[arg(long, value_name = "FILE", num_args = 1..)]
    touch: Vec<PathBuf>,

    /// Print the text itself
    #[arg(long)]
    text: bool,

    /// Leave out the user's, managed and parent files
    #[arg(long)]
    project_only: bool,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args, environment: &Environment) -> Result<Exit> {
    let tree = Disk::new(environment.git(&root_for(None, environment)));
    let config = Config::load(&tree)?;
    let named = named_profile(&args.model, &config)?;
    let touched: Vec<PathBuf> = args.touch.iter().map(|path| touched_file(path, environment)).collect::<Result<_>>()?;
    let machine = (!args.project_only).then(|| environment.machine()).transpose()?;
    let request = Request {
        client: args.model.client.unwrap_or(Selection::of(&config).client),
        reach: Reach::Session { start: &environment.folder, touched: &touched },
        machine: machine.as_ref(),
        codex: named.as_ref().is_some_and(Profile::is_codex),
        also: &[],
    };
    let project = Project::build(&tree, &request)?;
    let start = &project.starts[0];
    let profile = named.unwrap_or_else(|| {
        let mut variables = environment.variables();
        variables.override_with(&start.own.variables);
        let selected = variables
            .get("ANTHROPIC_MODEL")
            .or(start.own.model.as_deref())
            .or(variables.get("ANTHROPIC_DEFAULT_MODEL"));
        args.model.choose(args.model.model.as_deref().or(selected), &variables, environment)
    });

    let mut context = Context::new(&project, &profile);
    if profile.is_codex() {
        context.add(
            None,
            Ok(&Outcome { deliveries: codex_session(&project, &start.folder, true), omissions: Vec::new() }),
        )?;
        touched.iter().try_for_each(|file| context.add(Some(file), Err(Refusal::NoDemand)))?;
    } else {
        let launch = Launch::new(&project, start, true);
        context.add(None, Ok(&launch.outcome))?;
        let mut session = launch.session();
        touched
            .iter()
            .try_for_each(|file| context.add(Some(file), session.touch(file).as_ref().map_err(|refusal| *refusal)))?;
    }
    match args.format {
        Format::Json => environment.print_exactly(&render::json(&context)),
        Format::Human if args.text => environment.print_exactly(&context.text(environment.is_terminal())),
        Format::Human => environment.print(&context.human(environment.terminal)),
    }?;
    Ok(environment.finish(Exit::Clean, &project.problems))
}

fn named_profile(model: &ModelArgs, config: &Config) -> Result<Option<Profile>> {
    match &model.profile[..] {
        [] => Ok(None),
        [name] if model.model.is_none() && model.window.is_none() => profile_named(config, name).map(Some),
        _ => Err(Error::with_help(
            "one session has one model",
            "give one --profile, or --model; `report` compares several",
        )),
    }
}

/// The path as the model would name it. Links inside the start folder stay, since the client matches the name.
fn touched_file(given: &Path, environment: &Environment) -> Result<PathBuf> {
    let path = environment.absolute(given);
    if path.is_dir() {
        return Err(Error::with_help(
            format!("{}: is a folder", given.display()),
            "name a file in it; it need not exist",
        ));
    }
    let start = path.ancestors().filter(|up| real_path(up).is_ok_and(|real| real == environment.folder)).last();
    Ok(start
        .and_then(|start| path.strip_prefix(start).ok())
        .map_or_else(|| path.clone(), |rest| environment.folder.join(rest)))
}
