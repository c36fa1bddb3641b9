//! Claude Code.
//!
//! - `project` finds the instruction files and follows their imports, and `settings` reads what switches them off.
//! - `markdown` is the client's reading of one file, and `scope` its reading of `paths`.
//! - `session` plays a launch and what each touched file then brings in.
//! - `skills` lists skills and commands within their budget, and invokes them.
//! - `subagents` lists subagents and says what each is given, and `style` picks the output style.
//! - `limits` holds the figures, as data with their source.
//! - `rules` holds the findings that only this client can have.

mod limits;
mod markdown;
mod project;
pub mod read;
mod rules;
mod scope;
mod session;
pub mod settings;
mod skills;
mod style;
mod subagents;

use std::path::{Path, PathBuf};

pub use self::limits::{
    Behaviour, Selector, choose, limits, profile_with_cap, profile_with_window, tightest, verified_version,
};
pub use self::markdown::{CLOSING_PUNCTUATION, ClaudeText, Mention, import_token};
pub use self::project::{ClaudeFile, ClaudeProject, Folder, Import, MEMORY_MD, Obstacle, config_folder};
pub use self::rules::{entry_span, key_span, leaks};
pub use self::scope::{Scope, ScopeMatches};
pub use self::session::fate_under_cap;
pub use self::skills::skill_limits;
pub use self::subagents::start::subagent_model;
use super::Plugin;
use crate::error::Result;
use crate::lint::{Facts, Finding};
use crate::model::{Client, ClientSurvey, Loader, Machine, Project, Reader, Request, Survey};
use crate::rule::Rule;

pub const CLAUDE_MD: &str = "CLAUDE.md";
pub const CLAUDE_LOCAL_MD: &str = "CLAUDE.local.md";
pub const AGENTS_MD: &str = "AGENTS.md";
pub const CLAUDE_FOLDER: &str = ".claude";
pub const RULES_FOLDER: &str = "rules";

pub static CLIENT: Client = Client {
    name: "claude",
    title: "Claude Code",
    file_names: &[CLAUDE_MD, CLAUDE_LOCAL_MD, AGENTS_MD],
    local_names: &[CLAUDE_LOCAL_MD, settings::LOCAL_FILE],
    variables: &[
        "ANTHROPIC_MODEL",
        "ANTHROPIC_DEFAULT_MODEL",
        "ANTHROPIC_DEFAULT_OPUS_MODEL",
        "ANTHROPIC_DEFAULT_SONNET_MODEL",
        "ANTHROPIC_DEFAULT_HAIKU_MODEL",
        "ANTHROPIC_DEFAULT_FABLE_MODEL",
        "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD",
        "CLAUDE_CODE_DISABLE_1M_CONTEXT",
        "CLAUDE_CODE_DISABLE_ATTACHMENTS",
        "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
        "CLAUDE_CODE_DISABLE_CLAUDE_MDS",
        "CLAUDE_CODE_DISABLE_CRON",
        "CLAUDE_CODE_DISABLE_WORKFLOWS",
        "CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP",
        "CLAUDE_CODE_MAX_CONTEXT_TOKENS",
        "CLAUDE_CODE_SAFE_MODE",
        "CLAUDE_CODE_SIMPLE",
        subagents::start::MODEL_VARIABLE,
        "CLAUDE_CODE_USE_ANTHROPIC_AWS",
        "CLAUDE_CODE_USE_BEDROCK",
        "CLAUDE_CODE_USE_FOUNDRY",
        "CLAUDE_CODE_USE_MANTLE",
        "CLAUDE_CODE_USE_VERTEX",
        "CLAUDE_CONFIG_DIR",
        "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS",
        "DISABLE_COMPACT",
        "SLASH_COMMAND_TOOL_CHAR_BUDGET",
    ],
    follows_imports: true,
    misreads_leading_slash: false,
    advice_when_cut: "shorten the file",
    profiles: limits::built_in,
};

pub struct ClaudeCode;

impl Plugin for ClaudeCode {
    fn client(&self) -> &'static Client {
        &CLIENT
    }

    fn load(&self, reader: &mut Reader, request: &Request, starts: &[PathBuf]) -> Result<Box<dyn Loader>> {
        Ok(Box::new(ClaudeProject::read(reader, request, starts)?))
    }

    fn check(&self, facts: &Facts) -> Vec<Finding> {
        rules::check(facts)
    }

    fn rule_note(&self, rule: Rule) -> Option<&'static str> {
        (rule == Rule::UnloadedFile).then_some(rules::UNLOADED_AGENT_NOTE)
    }

    fn user_folders(&self, machine: &Machine, start: &Path) -> Vec<PathBuf> {
        vec![config_folder(machine, start), project::managed_folder().to_owned()]
    }
}

/// The folder whose `.claude` holds `path` among its skills, commands, subagents or styles.
pub fn owner_of_addon(path: &Path) -> Option<&Path> {
    let is_kind =
        |folder: &&Path| ["skills", "commands", "agents", "output-styles"].iter().any(|it| folder.ends_with(it));
    let claude_folder =
        path.ancestors().filter(is_kind).filter_map(Path::parent).find(|it| it.ends_with(CLAUDE_FOLDER));
    claude_folder?.parent()
}

/// Claude Code's view of a project, which always has one: the other clients are modelled besides it.
pub fn project(project: &Project) -> &ClaudeProject {
    project.loader().expect("Claude Code is modelled for every project")
}

/// Claude Code's view of a project together with its survey, for code that serves this client alone.
#[derive(Clone, Copy)]
pub struct Surveyed<'a> {
    pub project: &'a ClaudeProject,
    pub survey: &'a ClientSurvey<'a>,
}

impl<'a> Surveyed<'a> {
    pub fn of(survey: &'a Survey<'a>) -> Self {
        Self { project: project(survey.project), survey: survey.of(&CLIENT) }
    }
}
