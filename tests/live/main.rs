//! The live check: real clients, from npm, against a scripted API. See docs/live-check.md.

mod api;
mod args;
mod chat;
mod claude;
mod codex;
mod copilot;
mod folder;
mod gemini;
mod guard;
mod install;
mod isolate;
mod opencode;
mod provider;
mod random;
mod record;
mod shrink;
#[path = "../support/mod.rs"]
mod support;
mod trial;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::Parser;

use args::{Args, Task};
use install::Agent;
use support::case::Case;
use support::{Result, parallel};

/// A case of these groups that names a version is about that version, so it always runs with it.
const PINNED_GROUPS: [&str; 2] = ["client", guard::GROUP];

fn main() -> ExitCode {
    run(Args::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn run(mut args: Args) -> Result<ExitCode> {
    let mut plan = args.plan()?;
    // npm is out of reach after the restart, so versions are settled and installed before it.
    let mut settled = Vec::new();
    let mut clients = BTreeSet::new();
    for case in plan.iter_mut().flat_map(|(_, cases)| cases) {
        let agent = Agent::of(case);
        if !PINNED_GROUPS.contains(&case.group()) || case.client.is_empty() {
            let (flag, version) = match agent {
                Agent::Claude => ("--client", &mut args.client),
                Agent::Codex => ("--codex", &mut args.codex),
                Agent::Copilot => ("--copilot", &mut args.copilot),
                Agent::Opencode => ("--opencode", &mut args.opencode),
                Agent::Gemini => ("--gemini", &mut args.gemini),
            };
            if version.is_none() {
                settled.push(format!("{flag}={}", version.insert(agent.newest_version()?)));
            }
            case.client = version.clone().unwrap_or_default();
        }
        clients.insert((agent, case.client.clone()));
    }
    for (agent, version) in &clients {
        install::program(*agent, version)?;
    }
    if let Some(status) = isolate::restart(&settled)? {
        return Ok(status);
    }

    let names: Vec<String> = clients.iter().map(|(agent, version)| format!("{agent} {version}")).collect();
    println!("Clients: {}", names.join(", "));
    let worst = plan.iter().map(|(task, cases)| perform(*task, cases, &args)).max();
    Ok(ExitCode::from(worst.unwrap_or(Verdict::Agrees) as u8))
}

/// Doubles as the exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Agrees = 0,
    Differs = 1,
    Failed = 2,
}

fn perform(task: Task, cases: &[Case], args: &Args) -> Verdict {
    // Recordings are appended in the order given.
    let jobs = if task == Task::Record { NonZeroUsize::MIN } else { args.jobs };
    let verdicts = parallel::map(cases, jobs, |case| {
        let outcome = match task {
            Task::Replay => trial::drift(case),
            Task::Random => explore(case, args),
            Task::Guard => guard::trial(case),
            Task::Record => record::record(case),
            Task::Compare => trial::compare(case).map(|outcome| outcome.disagreement),
        };
        let (verdict, label, detail) = match outcome {
            Ok(None) => return Verdict::Agrees,
            Ok(Some(difference)) => {
                (Verdict::Differs, if task == Task::Replay { "DRIFT" } else { "DIFFERS" }, difference)
            }
            Err(error) => (Verdict::Failed, "FAILED", format!("  {error}")),
        };
        let name = if case.name.is_empty() { "(unnamed)" } else { &case.name };
        println!("{label} {name}\n{detail}");
        verdict
    });
    let count = |wanted| verdicts.iter().filter(|verdict| **verdict == wanted).count();
    let subject = match task {
        Task::Replay => "The client against the recorded cases",
        Task::Random => "loadlint against the client on random trees",
        Task::Guard => "The write guard against the client",
        Task::Record | Task::Compare => "loadlint against the client",
    };
    let [agree, differ, failed] = [Verdict::Agrees, Verdict::Differs, Verdict::Failed].map(count);
    println!("{subject}: {agree} agree, {differ} differ, {failed} could not run");
    verdicts.into_iter().max().unwrap_or(Verdict::Agrees)
}

/// A random tree's disagreement, followed by a case line that shows it.
fn explore(case: &Case, args: &Args) -> Result<Option<String>> {
    let mut outcome = trial::compare(case)?;
    if outcome.disagreement.is_some() && !args.no_shrink {
        outcome = shrink::shrink(outcome);
    }
    Ok(outcome.disagreement.map(|difference| format!("{difference}\n{}", outcome.recorded.to_line())))
}
