//! Arguments into settings, and a file for each command. The only owner of the environment and the terminal.

mod baseline;
mod check;
mod common;
mod context;
mod environment;
mod fix;
mod focus;
mod guard;
mod hook_manager;
mod init;
mod installation;
mod lsp;
mod model;
mod opening;
mod reference;
mod report;
mod root;
mod show;
mod split;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::environment::Environment;
use crate::error::{Error, Result};

/// Tells you exactly what a coding agent receives from your instruction files.
///
/// With no command, loadlint runs `check`.
#[derive(Parser)]
#[command(version, bin_name = "loadlint", max_term_width = 100)]
#[command(override_usage = "loadlint [COMMAND] [OPTIONS] [PATH]...")]
#[command(
    after_help = "Exit status:\n  0  No errors\n  1  Errors, or warnings under --strict\n  2  loadlint could not do its job"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Fail if instruction text is lost or over a limit (the default)
    Check(check::Args),
    /// Check the project, write a baseline if it needs one, and add the pre-commit hook
    Init(init::Args),
    /// Show how much of each file every client and model receives
    Report(report::Args),
    /// Show what the model receives in one session that starts in this folder
    Context(context::Args),
    /// Show where one file is cut, what is lost, and how the model can read the rest
    Show(show::Args),
    /// Split an oversized file into parts that load whole
    Split(split::Args),
    /// Record today's findings, so that `check` fails only on what is new or has grown
    Baseline(baseline::Args),
    /// Stop Claude Code from overwriting text that it has not seen
    Guard(guard::Args),
    /// Show findings and lost text in an editor, as a language server
    Lsp(lsp::Args),
    /// Explain a rule, or list them all
    Explain(reference::ExplainArgs),
    /// List the profiles: the clients and models that can be checked, with their limits
    Profiles(common::CommonArgs),
    /// Print a completion script for a shell
    Completions {
        /// The shell that will load the script
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Clean = 0,
    Findings = 1,
    Failed = 2,
}

pub fn main() -> ExitCode {
    let cli = parse(std::env::args_os().collect());
    // To Claude Code, status 2 from a hook means "block the tool".
    let failed =
        if matches!(&cli.command, Command::Guard(args) if args.is_hook()) { Exit::Findings } else { Exit::Failed };
    let exit = Environment::new()
        .inspect_err(|error| anstream::eprintln!("error: {error}"))
        .and_then(|environment| run(cli.command, &environment).inspect_err(|error| environment.complain(error)));
    ExitCode::from(exit.unwrap_or(failed) as u8)
}

fn run(command: Command, environment: &Environment) -> Result<Exit> {
    match command {
        Command::Check(args) => check::run(&args, environment),
        Command::Init(args) => init::run(&args, environment),
        Command::Report(args) => report::run(&args, environment),
        Command::Context(args) => context::run(&args, environment),
        Command::Show(args) => show::run(&args, environment),
        Command::Split(args) => split::run(&args, environment),
        Command::Baseline(args) => baseline::run(&args, environment),
        Command::Guard(args) => guard::run(&args, environment),
        Command::Lsp(_) => lsp::run(environment),
        Command::Explain(args) => reference::explain(&args, environment),
        Command::Profiles(args) => reference::profiles(&args, environment),
        Command::Completions { shell } => reference::completions(shell, environment),
    }
}

/// Puts `check` in where no command is named, and lets options stand before a command that is.
fn parse(mut words: Vec<OsString>) -> Cli {
    let is_command =
        |word: &OsString| word.to_str().is_some_and(|word| Command::has_subcommand(word) || word == "help");
    let asks_about_loadlint = |word: &OsString| ["-h", "--help", "-V", "--version"].iter().any(|flag| word == flag);
    if words.get(1).is_some_and(|first| is_command(first) || asks_about_loadlint(first)) {
        return Cli::parse_from(words);
    }
    if let Some(at) = words.iter().skip(1).take_while(|word| *word != "--").position(is_command) {
        let mut reordered = words.clone();
        reordered[1..=at + 1].rotate_right(1);
        // In `--since report`, the word is a value, and this fails.
        if let Ok(cli) = Cli::try_parse_from(reordered) {
            return cli;
        }
    }
    words.insert(words.len().min(1), "check".into());
    Cli::parse_from(words)
}

/// Keeps a large value for the rest of the run. Freeing it name by name would take a tenth of that run.
fn until_exit<'a, T>(value: T) -> &'a T {
    Box::leak(Box::new(value))
}

fn command_names() -> Vec<String> {
    Cli::command().get_subcommands().map(|command| command.get_name().to_owned()).collect()
}

/// A reader that has seen enough is no failure.
fn unless_pipe_closed(written: std::io::Result<()>) -> Result<()> {
    match written {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::Output(cause)),
        _ => Ok(()),
    }
}
