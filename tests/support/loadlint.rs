//! Asks the loadlint binary about a case, as a user would.

use std::path::PathBuf;
use std::process::Command;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Result;
use super::case::Case;
use super::hopes::Session;
use super::listing::{self, Listing};
use super::load::{AGENT_LISTING, AGENT_MODEL, Load, Status, When, attached, difference_in_order};
use super::scratch::Scratch;

#[derive(Deserialize)]
struct Context {
    profile: String,
    root: PathBuf,
    files: Vec<File>,
    #[serde(default)]
    attached: Vec<String>,
    agents: Vec<Agent>,
    agent_model: Option<String>,
    skills: Vec<Skill>,
    skill_listing: Option<Budget>,
}

#[derive(Deserialize)]
struct Skill {
    label: String,
    step: usize,
    status: String,
    text: String,
}

#[derive(Deserialize)]
struct Budget {
    bundled: usize,
}

impl Context {
    fn listings(&self) -> Vec<Listing> {
        let listed: Vec<&Skill> = self.skills.iter().filter(|skill| skill.status != "unlisted").collect();
        let line = |Skill { label, status, text, .. }: &Skill| {
            if status == "name-only" { format!("- {label}") } else { format!("- {label}: {text}") }
        };
        let listings = listed.chunk_by(|a, b| a.step == b.step).map(|skills| {
            let lines = skills.iter().map(|skill| line(skill)).collect();
            match &self.skill_listing {
                Some(budget) if skills[0].step == 0 => Listing { when: When::Launch, lines, bundled: budget.bundled },
                _ => Listing { when: When::Demand, lines, bundled: 0 },
            }
        });
        listings.collect()
    }
}

#[derive(Deserialize)]
struct Agent {
    name: String,
    text: String,
}

#[derive(Deserialize)]
struct File {
    path: String,
    when: When,
    status: Status,
    text: String,
}

impl Context {
    /// For a subagent, its model. For the main session, the listing of subagents.
    fn subagent_loads(&self) -> Option<Load> {
        let lines: Vec<String> = self.agents.iter().map(|agent| format!("- {}: {}", agent.name, agent.text)).collect();
        match &self.agent_model {
            Some(model) => Some(Load::new(AGENT_MODEL.into(), When::Launch, Status::Whole, model)),
            None if lines.is_empty() => None,
            None => Some(Load::new(AGENT_LISTING.into(), When::Launch, Status::Whole, &lines.join("\n"))),
        }
    }
}

/// What `loadlint context` says that a case's session receives.
pub struct Prediction {
    root: PathBuf,
    profile: String,
    loads: Vec<Load>,
    listings: Vec<Listing>,
}

impl Prediction {
    pub fn of(case: &Case, scratch: &Scratch) -> Result<Self> {
        let mut command = scratch.command(env!("CARGO_BIN_EXE_loadlint"));
        command.arg("context");
        if case.is_claude() {
            command.args(["--model", &case.model]);
        }
        command.args(case.agent.iter().map(|name| format!("--agent={name}")));
        for folder in &case.add_dirs {
            command.arg("--add-dir").arg(scratch.path(folder));
        }
        for path in &case.touch {
            command.arg("--touch").arg(scratch.path(path));
        }
        command.args(case.invoke.iter().map(|name| format!("--skill={name}")));
        command.args(case.compact.then_some("--compact"));
        let context: Context = answer(case, command, &[0])?;
        let listings = context.listings();
        let of_subagents = context.subagent_loads();
        let attached =
            attached(context.attached.iter().map(|path| scratch.relative(&context.root.join(path))).collect());
        let load = |file: File| {
            Load::new(scratch.relative(&context.root.join(&file.path)), file.when, file.status, &file.text)
        };
        // The other commands have no profile for an unusual window, and leave it to the tightest one.
        let profile = if context.profile.starts_with("window-") { "200k".into() } else { context.profile };
        Ok(Self {
            profile,
            listings,
            loads: context.files.into_iter().map(load).chain(attached).chain(of_subagents).collect(),
            root: context.root,
        })
    }

    /// How `context` departs from the client's listings of skills, if there are any to compare.
    pub fn listing_disagreement(&self, listings: Option<&[Listing]>) -> Option<String> {
        listing::difference([("client", listings?), ("loadlint", &self.listings)])
    }

    /// How `context` departs from the client's `loads`, or else where another command promises more than they hold.
    pub fn disagreement(
        &self,
        case: &Case,
        scratch: &Scratch,
        is_ordered: bool,
        loads: &[Load],
    ) -> Result<Option<String>> {
        match difference_in_order(is_ordered, ("client", loads), ("loadlint", &self.loads)) {
            // The other commands speak of a main session that has not been compacted.
            None if case.compact || case.agent.is_some() => Ok(None),
            None => Session { case, scratch, profile: &self.profile, loads, root: &self.root }.false_hopes(),
            difference => Ok(difference),
        }
    }
}

/// The JSON of a command that is run in the case's start folder.
pub fn ask<T: DeserializeOwned>(case: &Case, scratch: &Scratch, args: &[&str]) -> Result<T> {
    let mut command = scratch.command(env!("CARGO_BIN_EXE_loadlint"));
    command.args(args);
    // With 2, a command still prints what it found, besides naming a file that it could not use.
    answer(case, command, &[0, 1, 2])
}

fn answer<T: DeserializeOwned>(case: &Case, mut command: Command, statuses: &[i32]) -> Result<T> {
    command.args(["--format", "json"]);
    command.args(if case.is_claude() { ["--client", &case.client] } else { ["--profile", &case.model] });
    let output = command.output()?;
    if output.stdout.is_empty() || !output.status.code().is_some_and(|code| statuses.contains(&code)) {
        let (name, message) = (command.get_args().next().unwrap_or_default(), String::from_utf8_lossy(&output.stderr));
        return Err(format!("loadlint {} failed ({}): {}", name.display(), output.status, message.trim()).into());
    }
    Ok(serde_json::from_slice(&output.stdout).map_err(|error| format!("loadlint's output: {error}"))?)
}
