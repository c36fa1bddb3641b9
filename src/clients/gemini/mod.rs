//! Gemini CLI. At launch it takes each GEMINI.md from the repository's root down to the start folder. Files below the
//! start are added to the result of a read, and are cut with it. Imports are written into the text where they stand.
//!
//! This file describes the client and plugs it in. `project` reads its files, with `settings` for their names, `mentions`
//! and `expand` for their imports, and `read` for the files that a session touches. `session` plays a session from what
//! was read, and `rules` turns the losses into findings.

mod expand;
mod mentions;
mod project;
mod read;
mod rules;
mod session;
mod settings;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use self::project::GeminiProject;
use super::Plugin;
use crate::error::Result;
use crate::lint::{Facts, Finding};
use crate::model::{BuiltIn, Client, Loader, Machine, Reader, Request};
use crate::paths;
use crate::rule::Rule;

const GEMINI_MD: &str = "GEMINI.md";
const FOLDER: &str = ".gemini";
const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";

static CLIENT: Client = Client {
    name: "gemini",
    title: "Gemini CLI",
    file_names: &[GEMINI_MD],
    local_names: &[],
    variables: &[HOME_VARIABLE],
    follows_imports: true,
    misreads_leading_slash: false,
    advice_when_cut: "shorten the file, or move text to the root's GEMINI.md, which is never cut",
    profiles: || std::slice::from_ref(&PROFILE),
};

static PROFILE: LazyLock<BuiltIn> =
    LazyLock::new(|| toml::from_str(include_str!("data.toml")).expect("the embedded data is read by every test"));

pub struct Gemini;

impl Plugin for Gemini {
    fn client(&self) -> &'static Client {
        &CLIENT
    }

    fn load(&self, reader: &mut Reader, request: &Request, starts: &[PathBuf]) -> Result<Box<dyn Loader>> {
        Ok(Box::new(GeminiProject::read(reader, request, starts)?))
    }

    fn check(&self, facts: &Facts) -> Vec<Finding> {
        facts.project.loader().map(|gemini| rules::check(facts, gemini)).unwrap_or_default()
    }

    fn user_folders(&self, machine: &Machine, start: &Path) -> Vec<PathBuf> {
        vec![user_folder(machine, start)]
    }

    fn rule_note(&self, rule: Rule) -> Option<&'static str> {
        rules::note(rule)
    }
}

fn user_folder(machine: &Machine, start: &Path) -> PathBuf {
    let home = machine.variables.get(HOME_VARIABLE).map(|folder| paths::join(start, folder));
    home.as_ref().unwrap_or(&machine.home).join(FOLDER)
}
