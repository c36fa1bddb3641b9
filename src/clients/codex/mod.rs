//! Codex. It takes one file from each folder between the project's root and the start folder, as the file is, under one
//! budget of bytes. It loads nothing after its launch.
//!
//! This file describes the client and plugs it in. `project` reads its files, with `config` and `trust` to say which
//! count. `session` plays a launch from what was read, and `rules` turns the losses into findings.

mod config;
mod project;
mod rules;
mod session;
mod trust;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use self::project::CodexProject;
use super::Plugin;
use crate::error::Result;
use crate::lint::{Facts, Finding};
use crate::model::{BuiltIn, Client, Loader, Machine, Reader, Request};
use crate::rule::Rule;

const AGENTS_MD: &str = "AGENTS.md";
const OVERRIDE_MD: &str = "AGENTS.override.md";
const FOLDER: &str = ".codex";
const HOME_VARIABLE: &str = "CODEX_HOME";
/// Ours, not Codex's. It lets a test or an administrator try a system config without installing it.
const SYSTEM_VARIABLE: &str = "LOADLINT_CODEX_SYSTEM_DIR";

static CLIENT: Client = Client {
    name: "codex",
    title: "Codex",
    file_names: &[AGENTS_MD, OVERRIDE_MD],
    local_names: &[],
    variables: &[HOME_VARIABLE, SYSTEM_VARIABLE],
    follows_imports: false,
    misreads_leading_slash: false,
    advice_when_cut: "shorten the file, or raise `project_doc_max_bytes` in .codex/config.toml",
    profiles: || std::slice::from_ref(&PROFILE),
};

static PROFILE: LazyLock<BuiltIn> =
    LazyLock::new(|| toml::from_str(include_str!("data.toml")).expect("the embedded data is read by every test"));

pub struct Codex;

impl Plugin for Codex {
    fn client(&self) -> &'static Client {
        &CLIENT
    }

    fn load(&self, reader: &mut Reader, request: &Request, starts: &[PathBuf]) -> Result<Box<dyn Loader>> {
        Ok(Box::new(CodexProject::read(reader, request, starts)?))
    }

    fn check(&self, facts: &Facts) -> Vec<Finding> {
        facts.project.loader().map(|codex| rules::check(facts, codex)).unwrap_or_default()
    }

    fn user_folders(&self, machine: &Machine, start: &Path) -> Vec<PathBuf> {
        vec![config::user_folder(machine, start)]
    }

    fn rule_note(&self, rule: Rule) -> Option<&'static str> {
        rules::note(rule)
    }
}
