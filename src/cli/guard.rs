//! `loadlint guard`.

use std::env;
use std::fs;
use std::io::{self, ErrorKind, IsTerminal, Read};
use std::path::{Path, PathBuf};

use super::root::{locate, marked_root, root_for};
use super::{Environment, Exit};
use crate::edit::{self, Change};
use crate::error::{Error, Result};
use crate::guard::{Answer, Event, Guard, Problems, Store, install};
use crate::paths;
use crate::profile::Client;
use crate::project::CLAUDE_FOLDER;
use crate::project::settings::{LOCAL_FILE, SHARED_FILE};
use crate::render::terminal::inert;
use crate::text::Bytes;
use crate::tree::{Contents, read_file, real_path};

/// An event holds a file's content up to three times over.
const MAX_EVENT: Bytes = Bytes(256 << 20);
const MAX_SETTINGS: Bytes = Bytes(8 << 20);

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
    /// Take the hook out again
    Uninstall(SettingsArgs),
}

#[derive(clap::Args)]
struct SettingsArgs {
    /// Change .claude/settings.local.json instead, which is yours alone
    #[arg(long, conflicts_with = "user")]
    local: bool,

    /// Change your own settings instead, which hold in every project
    #[arg(long)]
    user: bool,
}

impl Args {
    pub fn is_hook(&self) -> bool {
        self.command.is_none()
    }
}

pub fn run(args: &Args, environment: &Environment) -> Result<Exit> {
    let (settings, installs) = match &args.command {
        Some(Command::Install(settings)) => (settings, true),
        Some(Command::Uninstall(settings)) => (settings, false),
        None if io::stdin().is_terminal() => {
            let help = "`loadlint guard install` sets it up";
            return Err(Error::with_help("`loadlint guard` is a hook, for Claude Code to run", help));
        }
        None => return Ok(hook(environment)),
    };
    let path = settings.path(environment)?;
    let root = if settings.user { paths::parent(&path).to_owned() } else { root_for(None, environment) };
    if installs {
        fs::create_dir_all(&root).map_err(|cause| Error::file(&root, cause))?;
    }
    // Without the folder, there is nothing to uninstall.
    let _lock = real_path(&root).ok().map(|root| environment.lock(&root)).transpose()?;
    let has_changed =
        rewrite(&locate(&path, environment), if installs { install::with_guard } else { install::without_guard })?;
    let outcome = match (installs, has_changed) {
        (true, true) => "Installed the guard in",
        (true, false) => "The guard is already in",
        (false, true) => "Removed the guard from",
        (false, false) => "The guard is not in",
    };
    environment.print(&format!("{outcome} {}\n", inert(&paths::display(&environment.folder, &path))))?;
    if installs && !is_on_path() {
        environment.note("`loadlint` is not on PATH. The hook cannot run, and so guards nothing, until it is.");
    }
    Ok(Exit::Clean)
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
    let start = folder_in("CLAUDE_PROJECT_DIR").unwrap_or_else(|| event.folder.clone());
    let guard = Guard {
        event: &event,
        store: &Store::in_cache(&cache_folder(&machine.home)),
        machine: &machine,
        client: running_client().unwrap_or_else(Client::verified),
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
fn running_client() -> Option<Client> {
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

fn is_on_path() -> bool {
    let program = format!("loadlint{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(&program).is_file())
}

impl SettingsArgs {
    fn path(&self, environment: &Environment) -> Result<PathBuf> {
        let folder = match self.user {
            true => environment.machine()?.config_folder(&environment.folder),
            false => root_for(None, environment).join(CLAUDE_FOLDER),
        };
        Ok(folder.join(if self.local { LOCAL_FILE } else { SHARED_FILE }))
    }
}

/// Applies `change` to a settings file, which need not exist, and says whether that made a difference.
fn rewrite(path: &Path, change: fn(&Path, &str) -> Result<String>) -> Result<bool> {
    let failed = |cause: io::Error| Error::file(path, cause);
    let old = match read_file(path, MAX_SETTINGS) {
        Ok(Contents::Bytes(bytes)) => {
            Some(String::from_utf8(bytes).map_err(|_| Error::file(path, "not UTF-8: save it as UTF-8"))?)
        }
        Ok(Contents::TooLarge(_)) => {
            return Err(Error::file(path, format!("larger than the limit of {MAX_SETTINGS} bytes")));
        }
        Err(cause) if cause.kind() == ErrorKind::NotFound => None,
        Err(cause) => return Err(failed(cause)),
    };
    let new = change(path, old.as_deref().unwrap_or_default())?;
    if old.as_deref().unwrap_or_default() == new {
        return Ok(false);
    }
    let path = if old.is_some() { real_path(path).map_err(failed)? } else { path.to_owned() };
    edit::write(&[Change { path, before: old, after: new }])?;
    Ok(true)
}
