//! `loadlint context`.

use std::path::{Path, PathBuf};

use super::common::{CommonArgs, Format};
use super::model::ModelArgs;
use super::root::root_for;
use super::{Environment, Exit};
use crate::clients::claude::{self, settings::Settings};
use crate::config::Config;
use crate::document::Documents;
use crate::engine::{self, Selection, Site};
use crate::error::{Error, Result};
use crate::model::{Client, Moment, Profile, Project, Reach, Request, Scenario, StartAt, Variables};
use crate::render::{self, context::Context};
use crate::tree::{Disk, real_path};

#[derive(clap::Args)]
pub struct Args {
    /// A file that the model reads. It need not exist. Give several in the order in which they are read
    #[arg(long, value_name = "FILE", num_args = 1..)]
    touch: Vec<PathBuf>,

    /// A skill or command that is invoked after the --touch files are read, with no arguments. Repeatable
    #[arg(long, value_name = "NAME", num_args = 1..)]
    skill: Vec<String>,

    /// Show what is left when the session is then compacted
    #[arg(long, conflicts_with = "agent")]
    compact: bool,

    /// A folder that is given to Claude Code's --add-dir. Repeatable
    #[arg(long, value_name = "FOLDER", num_args = 1.., conflicts_with = "project_only")]
    add_dir: Vec<PathBuf>,

    /// Show what a subagent receives, such as Explore or one in .claude/agents
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,

    /// Print the text that the model receives
    #[arg(long)]
    text: bool,

    /// Leave out the files outside the project: your own, your organisation's, and those in folders above
    #[arg(long)]
    project_only: bool,

    #[command(flatten)]
    common: CommonArgs,
}

pub fn run(args: &Args, environment: &Environment) -> Result<Exit> {
    let tree = Disk::new(environment.git(&root_for(None, environment)));
    let config = engine::load_config(&tree)?;
    let named = named_profile(&args.common.model, &config)?;
    let claude_flags =
        [("--add-dir", !args.add_dir.is_empty()), ("--skill", !args.skill.is_empty()), ("--compact", args.compact)];
    if let Some(other) = named.as_ref().map(|profile| profile.client).filter(|client| **client != claude::CLIENT)
        && let Some((flag, _)) = claude_flags.iter().find(|(_, is_given)| *is_given)
    {
        return Err(only_for_claude(flag, other));
    }
    let added: Vec<PathBuf> = args.add_dir.iter().map(|path| added_folder(path, environment)).collect::<Result<_>>()?;
    let touched = args.touch.iter().map(|path| touched_file(path, &added, environment));
    let touched: Vec<PathBuf> = touched.collect::<Result<_>>()?;
    let machine = (!args.project_only).then(|| environment.machine()).transpose()?;
    let selection = Selection {
        version: args.common.model.client.unwrap_or(Selection::of(&config).version),
        named: Some(Vec::from_iter(named.clone())),
        is_overridden: true,
    };
    let site =
        Site { tree: &tree, config: &config, selection: &selection, documents: &Documents::default(), removals: &[] };
    let reach = Reach::Session { start: &environment.folder, touched: &touched };
    let project =
        site.project_for(&Request { reach, machine: machine.as_ref(), added_folders: &added, ..site.request() })?;
    let profile = named.unwrap_or_else(|| profile_in_force(&project, &args.common.model, environment));
    let profile = match &args.agent {
        Some(name) => profile_of_subagent(&project, name, profile, environment)?,
        None => profile,
    };

    let touches = touched.iter().map(|file| Moment::Touch(file));
    let invocations = args.skill.iter().map(|name| Moment::Invoke(name.strip_prefix('/').unwrap_or(name)));
    let moments = touches.chain(invocations).chain(args.compact.then_some(Moment::Compact)).collect();
    let scenario = Scenario {
        start: StartAt::Folder(&environment.folder),
        with_personal: true,
        subagent: args.agent.as_deref(),
        moments,
        is_each_alone: false,
    };
    let mut context = Context::play(&project, &scenario, &profile)?;
    context.list_attachments(|path| match path.strip_prefix("~") {
        Ok(rest) => machine.as_ref().is_some_and(|machine| machine.home.join(rest).is_file()),
        Err(_) => path.is_file(),
    });
    match args.common.format {
        Format::Json => environment.print_exactly(&render::json(&context)),
        Format::Human if args.text => environment.print_exactly(&context.text(environment.is_terminal())),
        Format::Human => environment.print(&context.human(environment.terminal)),
    }?;
    if args.text || matches!(args.common.format, Format::Json) {
        for secret in context.delivered_files().filter(|&file| project.is_secret(file)) {
            environment.note(&format!("this output holds {}, so do not share it", project.name(secret)));
        }
    }
    Ok(environment.finish(Exit::Clean, &project.problems))
}

fn only_for_claude(flag: &str, client: &Client) -> Error {
    Error::refused(format!("{flag} is modelled for Claude Code only, not for {}", client.title))
}

/// The profile of the model that Claude Code would run here.
fn profile_in_force(project: &Project, model: &ModelArgs, environment: &Environment) -> Profile {
    let (settings, variables) = settings_in_force(project, environment);
    model.choose(&settings.selector(&variables, project.version), environment)
}

/// The profile of the model that a subagent runs on, when a session on `parent` starts it.
fn profile_of_subagent(project: &Project, name: &str, parent: Profile, environment: &Environment) -> Result<Profile> {
    if *parent.client != claude::CLIENT {
        return Err(only_for_claude("--agent", parent.client));
    }
    let loader = claude::project(project);
    let (settings, variables) = settings_in_force(project, environment);
    let selector = settings.selector(&variables, project.version);
    let Some(model) = claude::subagent_model(loader, name, &parent, &selector)? else { return Ok(parent) };
    let choice = selector.choose(Some(&model), None);
    choice.assumption.inspect(|assumption| environment.note(assumption));
    Ok(choice.profile)
}

fn settings_in_force<'p>(project: &'p Project, environment: &Environment) -> (&'p Settings, Variables) {
    let settings = &claude::project(project).starts[0].own;
    let mut variables = environment.variables();
    variables.override_with(&settings.variables);
    (settings, variables)
}

fn named_profile(model: &ModelArgs, config: &Config) -> Result<Option<Profile>> {
    match &model.profile[..] {
        [] => Ok(None),
        [name] if model.model.is_none() && model.window.is_none() => engine::profile_named(config, name).map(Some),
        _ => Err(Error::with_help(
            "one session has one model",
            "give one --profile, or --model; `report` compares several",
        )),
    }
}

/// The path as the model would name it. Links inside the start folder stay, since the client matches the name.
fn touched_file(given: &Path, added: &[PathBuf], environment: &Environment) -> Result<PathBuf> {
    let path = environment.absolute(given);
    if path.is_dir() {
        return Err(Error::with_help(
            format!("{}: is a folder", given.display()),
            "name a file in it; it need not exist",
        ));
    }
    let is_working_folder = |real: &PathBuf| *real == environment.folder || added.contains(real);
    let inside = |up: &Path| Some(real_path(up).ok().filter(is_working_folder)?.join(path.strip_prefix(up).ok()?));
    Ok(path.ancestors().filter_map(inside).last().unwrap_or_else(|| path.clone()))
}

fn added_folder(given: &Path, environment: &Environment) -> Result<PathBuf> {
    let real = real_path(&environment.absolute(given)).map_err(|cause| Error::file(given, cause))?;
    if real.is_dir() { Ok(real) } else { Err(Error::file(given, "is not a folder")) }
}
