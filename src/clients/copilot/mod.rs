//! GitHub's Copilot CLI. It reads its own files and those of other clients side by side, and cuts none of them.
//!
//! This file describes the client and plugs it in. `project` finds and reads its files, with `mentions` to find the
//! imports in one and `scope` and `pattern` to read a rule's frontmatter.
//! `session` plays a session from what was read, with `expand`
//! to follow the imports, and `touches` asks what a read of each file of the tree would bring. `rules` turns the losses
//! into findings, and `budget` the totals.

mod budget;
mod expand;
mod mentions;
mod pattern;
mod project;
mod rules;
mod scope;
mod session;
mod touches;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use self::project::CopilotProject;
use super::Plugin;
use crate::error::Result;
use crate::lint::{Facts, Finding};
use crate::model::{BuiltIn, Client, Loader, Machine, Reader, Request};
use crate::paths;
use crate::rule::Rule;

const OWN_NAME: &str = "copilot-instructions.md";
const OWN_FILE: &str = ".github/copilot-instructions.md";
const OWN_RULES: &str = ".github/instructions";
const OWN_RULE_ENDING: &str = ".instructions.md";
const HOME_VARIABLE: &str = "COPILOT_HOME";
const FOLDERS_VARIABLE: &str = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS";

static CLIENT: Client = Client {
    name: "copilot",
    title: "Copilot CLI",
    file_names: &[OWN_NAME],
    local_names: &[],
    variables: &[HOME_VARIABLE, FOLDERS_VARIABLE],
    follows_imports: true,
    misreads_leading_slash: true,
    advice_when_cut: "shorten the file",
    profiles: || std::slice::from_ref(&PROFILE),
};

static PROFILE: LazyLock<BuiltIn> =
    LazyLock::new(|| toml::from_str(include_str!("data.toml")).expect("the embedded data is read by every test"));

pub struct Copilot;

impl Plugin for Copilot {
    fn client(&self) -> &'static Client {
        &CLIENT
    }

    fn load(&self, reader: &mut Reader, request: &Request, starts: &[PathBuf]) -> Result<Box<dyn Loader>> {
        Ok(Box::new(CopilotProject::read(reader, request, starts)?))
    }

    fn check(&self, facts: &Facts) -> Vec<Finding> {
        facts.project.loader().map(|copilot| rules::check(facts, copilot)).unwrap_or_default()
    }

    fn user_folders(&self, machine: &Machine, start: &Path) -> Vec<PathBuf> {
        vec![user_folder(machine, start)]
    }

    fn rule_note(&self, rule: Rule) -> Option<&'static str> {
        rules::note(rule)
    }
}

fn user_folder(machine: &Machine, start: &Path) -> PathBuf {
    machine.variables.get(HOME_VARIABLE).map_or_else(|| machine.home.join(".copilot"), |path| paths::join(start, path))
}
