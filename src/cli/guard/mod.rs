//! `loadlint guard`.

mod setup;

use std::env;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use self::setup::SettingsArgs;
use super::root::marked_root;
use super::{Environment, Exit};
use crate::clients::claude;
use crate::error::{Error, Result};
use crate::guard::{Answer, Event, Guard, Problems, Store};
use crate::render::terminal::inert;
use crate::text::Bytes;
use crate::tree::real_path;
use crate::version::Version;

/// An event holds a file's content up to three times over.
const MAX_EVENT: Bytes = Bytes(256 << 20);

#[derive(clap::Args)]
#[command(after_help = "With no command, this is the hook itself: it reads one event from standard input.")]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Add the hook to the project's .claude/settings.json
    Install(SettingsArgs),
    /// Remove the hook from the project's .claude/settings.json
    Uninstall(SettingsArgs),
}

impl Args {
    pub fn is_hook(&self) -> bool {
        self.command.is_none()
    }
}

pub fn run(args: &Args, environment: &Environment) -> Result<Exit> {
    match &args.command {
        Some(Command::Install(settings)) => setup::install(settings, environment),
        Some(Command::Uninstall(settings)) => setup::uninstall(settings, environment),
        None if io::stdin().is_terminal() => {
            let help = "`loadlint guard install` sets it up";
            Err(Error::with_help("`loadlint guard` is a hook, for Claude Code to run", help))
        }
        None => Ok(hook(environment)),
    }
}

/// Claude Code takes status 2 for a refusal, shows standard error on status 1, and reads the answer on status 0.
fn hook(environment: &Environment) -> Exit {
    let mut problems = Problems::default();
    let answer = answer(environment, &mut problems).unwrap_or_else(|problem| {
        problems.0.push(problem);
        None
    });
    problems.0.iter().for_each(|problem| environment.complain(problem));
    let Some(answer) = answer else { return if problems.0.is_empty() { Exit::Clean } else { Exit::Findings } };
    let mut output = answer.to_json();
    if let Some(problem) = problems.0.first() {
        output["systemMessage"] = format!("loadlint guard: {}", inert(&problem.to_string())).into();
    }
    environment.print_exactly(&format!("{output}\n")).map_or(Exit::Findings, |()| Exit::Clean)
}

fn answer(environment: &Environment, problems: &mut Problems) -> Result<Option<Answer>> {
    let machine = environment.machine()?;
    let event = Event::parse(&read_input()?, &environment.folder, &machine.home)?;
    if event.is_unrelated() {
        return Ok(None);
    }
    let start = folder_in("CLAUDE_PROJECT_DIR").unwrap_or_else(|| event.folder.clone());
    let guard = Guard {
        event: &event,
        store: &Store::in_cache(&cache_folder(&machine.home)),
        machine: &machine,
        version: running_client().unwrap_or_else(claude::verified_version),
        start: &real_path(&start).unwrap_or(start),
        marked_root,
        git: &|root| environment.git(root),
    };
    Ok(guard.answer(problems))
}

fn read_input() -> Result<Vec<u8>> {
    let mut input = Vec::new();
    match io::stdin().take(MAX_EVENT.0 + 1).read_to_end(&mut input) {
        Ok(_) if Bytes::of(&input) <= MAX_EVENT => Ok(input),
        Ok(_) => Err(Error::refused(format!("the hook event is larger than the limit of {MAX_EVENT} bytes"))),
        Err(cause) => Err(Error::refused(format!("cannot read the hook event: {cause}"))),
    }
}

/// The client gives its hooks `AI_AGENT=claude-code_2-1-358_harness`.
fn running_client() -> Option<Version> {
    env::var("AI_AGENT").ok()?.strip_prefix("claude-code_")?.split('_').next()?.replace('-', ".").parse().ok()
}

fn cache_folder(home: &Path) -> PathBuf {
    let usual = || match env::consts::OS {
        "macos" => home.join("Library/Caches"),
        "windows" => folder_in("LOCALAPPDATA").unwrap_or_else(|| home.join(r"AppData\Local")),
        _ => home.join(".cache"),
    };
    folder_in("XDG_CACHE_HOME").unwrap_or_else(usual)
}

fn folder_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute())
}
