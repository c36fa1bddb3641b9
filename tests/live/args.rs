//! The command line, and the cases that it asks for.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::{Parser, Subcommand};

use crate::install::Agent;
use crate::support::case::{self, Case, DEFAULT_MODEL};
use crate::support::{Result, parallel};
use crate::{folder, guard, random};

/// Checks the recorded cases and loadlint against the real clients. With no command: replay, random, then guard.
#[derive(Parser)]
#[command(name = "live", bin_name = "cargo test --test live --")]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// The version of Claude Code [default: the newest on npm]
    #[arg(long, global = true, value_name = "VERSION")]
    pub client: Option<String>,
    /// The version of Codex [default: the newest on npm]
    #[arg(long, global = true, value_name = "VERSION")]
    pub codex: Option<String>,
    /// The version of Copilot CLI [default: the newest on npm]
    #[arg(long, global = true, value_name = "VERSION")]
    pub copilot: Option<String>,
    /// The version of OpenCode [default: the newest on npm]
    #[arg(long, global = true, value_name = "VERSION")]
    pub opencode: Option<String>,
    /// The version of Gemini CLI [default: the newest on npm]
    #[arg(long, global = true, value_name = "VERSION")]
    pub gemini: Option<String>,
    /// Leave out the other client
    #[arg(long, global = true)]
    only: Option<Agent>,
    /// The seed of the first random tree; the next ones count up from it
    #[arg(long, global = true, default_value_t = 1)]
    seed: u32,
    /// How many random trees each client gets
    #[arg(long, global = true, default_value_t = 30)]
    count: u32,
    /// Report a random tree's disagreement without looking for a smaller tree
    #[arg(long, global = true)]
    pub no_shrink: bool,
    /// How many clients run at once
    #[arg(long, global = true, default_value_t = parallel::cores())]
    pub jobs: NonZeroUsize,
}

#[derive(Subcommand)]
enum Command {
    /// Run the recorded cases again, and report where the client has drifted
    Replay {
        /// Only the cases whose name contains one of these
        filters: Vec<String>,
    },
    /// Compare loadlint with the client on random trees
    Random,
    /// Compare only the listing of skills, on random trees, each with a 200K and a 1M model
    Skills,
    /// Try to overwrite unseen text with the write guard installed, on Claude Code 2.1.311 too
    Guard {
        /// Only the scenarios whose name contains one of these
        filters: Vec<String>,
    },
    /// Add a case to fixtures/cases, with what the client loads from it
    Record(Source),
    /// Compare loadlint with the client on a tree of your own
    Compare(Source),
}

#[derive(clap::Args)]
struct Source {
    /// A folder, a file of case lines, or one case line
    source: PathBuf,
    /// The name of the case, as GROUP/what-it-shows
    #[arg(long)]
    name: Option<String>,
    /// A file that the model reads, from the root of the tree
    #[arg(long, value_name = "FILE")]
    touch: Vec<String>,
    /// The folder in which the client starts, from the root of the tree
    #[arg(long, value_name = "FOLDER")]
    start: Option<String>,
    #[arg(long, help = format!("A Claude model, or `codex` [default: {DEFAULT_MODEL}]"))]
    model: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Replay,
    Random,
    Guard,
    Record,
    Compare,
}

impl Args {
    /// What to do, and with which cases.
    pub fn plan(&self) -> Result<Vec<(Task, Vec<Case>)>> {
        let mut plan = match &self.command {
            None => vec![
                (Task::Replay, case::recorded()?),
                (Task::Random, [self.random_trees(), self.skill_trees()].concat()),
                (Task::Guard, guard::cases()),
            ],
            Some(Command::Guard { filters }) => vec![(Task::Guard, named(guard::cases(), filters))],
            Some(Command::Random) => vec![(Task::Random, self.random_trees())],
            Some(Command::Skills) => vec![(Task::Random, self.skill_trees())],
            Some(Command::Record(source)) => vec![(Task::Record, source.cases()?)],
            Some(Command::Compare(source)) => vec![(Task::Compare, source.cases()?)],
            Some(Command::Replay { filters }) => vec![(Task::Replay, named(case::recorded()?, filters))],
        };
        for (_, cases) in &mut plan {
            cases.retain(|case| self.only.is_none_or(|agent| agent == Agent::of(case)));
        }
        plan.retain(|(_, cases)| !cases.is_empty());
        if plan.is_empty() { Err("the arguments select no case".into()) } else { Ok(plan) }
    }

    fn random_trees(&self) -> Vec<Case> {
        self.seeds()
            .map(random::claude::tree)
            .chain(self.seeds().map(random::codex::tree))
            .chain(self.seeds().map(random::copilot::tree))
            .chain(self.seeds().map(random::opencode::tree))
            .chain(self.seeds().map(random::gemini::tree))
            .collect()
    }

    fn skill_trees(&self) -> Vec<Case> {
        self.seeds().flat_map(random::skills::trees).collect()
    }

    fn seeds(&self) -> Range<u64> {
        u64::from(self.seed)..u64::from(self.seed) + u64::from(self.count)
    }
}

impl Source {
    fn cases(&self) -> Result<Vec<Case>> {
        let mut cases = parse(&self.source)?;
        for case in &mut cases {
            case.touch.extend_from_slice(&self.touch);
            for (field, given) in
                [(&mut case.name, &self.name), (&mut case.start, &self.start), (&mut case.model, &self.model)]
            {
                if let Some(given) = given {
                    field.clone_from(given);
                }
            }
        }
        Ok(cases)
    }
}

fn named(mut cases: Vec<Case>, filters: &[String]) -> Vec<Case> {
    cases.retain(|case| filters.is_empty() || filters.iter().any(|filter| case.name.contains(filter)));
    cases
}

fn parse(source: &Path) -> Result<Vec<Case>> {
    match source.to_str() {
        Some(line) if line.starts_with('{') => {
            Ok(vec![serde_json::from_str(line).map_err(|error| format!("the case line: {error}"))?])
        }
        _ if source.is_dir() => Ok(vec![Case { files: folder::files(source)?, ..Case::default() }]),
        _ => case::read(source),
    }
}
