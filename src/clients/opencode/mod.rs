//! OpenCode. At launch it takes the files of one name from the start folder up to the git root, and then those that
//! `instructions` names in its configs. Reading a file adds one from each folder on the way. It cuts nothing.
//!
//! This file describes the client and plugs it in. `project` reads its files, with `config` and `pattern` for
//! `instructions`. `session` plays a session from what was read, and `rules` turns the losses into findings.

mod config;
mod pattern;
mod project;
mod rules;
mod session;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use self::project::OpenCodeProject;
use super::Plugin;
use crate::error::Result;
use crate::lint::{Facts, Finding};
use crate::model::{BuiltIn, Client, Loader, Machine, Reader, Request};
use crate::rule::Rule;

const AGENTS_MD: &str = "AGENTS.md";
const CLAUDE_MD: &str = "CLAUDE.md";
const CONTEXT_MD: &str = "CONTEXT.md";
const FOLDER: &str = ".opencode";

const XDG_VARIABLE: &str = "XDG_CONFIG_HOME";
const FILE_VARIABLE: &str = "OPENCODE_CONFIG";
const FOLDER_VARIABLE: &str = "OPENCODE_CONFIG_DIR";
const NO_PROJECT: &str = "OPENCODE_DISABLE_PROJECT_CONFIG";
const NO_CLAUDE: &str = "OPENCODE_DISABLE_CLAUDE_CODE";
const NO_CLAUDE_MD: &str = "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT";

static CLIENT: Client = Client {
    name: "opencode",
    title: "OpenCode",
    // Most files named CONTEXT.md are ordinary pages, so that name alone does not make an instruction file.
    file_names: &[AGENTS_MD, CLAUDE_MD],
    local_names: &[],
    variables: &[XDG_VARIABLE, FILE_VARIABLE, FOLDER_VARIABLE, NO_PROJECT, NO_CLAUDE, NO_CLAUDE_MD],
    follows_imports: false,
    misreads_leading_slash: false,
    advice_when_cut: "shorten the file",
    profiles: || std::slice::from_ref(&PROFILE),
};

static PROFILE: LazyLock<BuiltIn> =
    LazyLock::new(|| toml::from_str(include_str!("data.toml")).expect("the embedded data is read by every test"));

pub struct OpenCode;

impl Plugin for OpenCode {
    fn client(&self) -> &'static Client {
        &CLIENT
    }

    fn load(&self, reader: &mut Reader, request: &Request, starts: &[PathBuf]) -> Result<Box<dyn Loader>> {
        Ok(Box::new(OpenCodeProject::read(reader, request, starts)))
    }

    fn check(&self, facts: &Facts) -> Vec<Finding> {
        facts.project.loader().map(|opencode| rules::check(facts, opencode)).unwrap_or_default()
    }

    fn user_folders(&self, machine: &Machine, start: &Path) -> Vec<PathBuf> {
        vec![config::user_folder(machine, start)]
    }

    fn rule_note(&self, rule: Rule) -> Option<&'static str> {
        rules::note(rule)
    }
}

/// OpenCode takes only these two values for "on".
fn is_on(machine: Option<&Machine>, variable: &str) -> bool {
    let value = machine.and_then(|machine| machine.variables.get(variable));
    value.is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
}
