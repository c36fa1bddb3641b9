//! What Claude Code tells a hook.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::content::Digest;
use super::shell::{self, Overwrite};
use crate::error::{Error, Result};
use crate::paths;
use crate::text::Tokens;

pub struct Event {
    /// The session's working folder, which moves with `cd`.
    pub folder: PathBuf,
    pub(super) context: Context,
    pub(super) action: Action,
    /// The user's prompt that the model is working on.
    pub(super) prompt: Option<Digest>,
    pub(super) model: Option<String>,
    pub(super) window: Option<Tokens>,
    /// The transcript of this context.
    pub(super) transcript: Option<PathBuf>,
}

/// One context window: a session's own, or that of one of its subagents.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub session: Digest,
    pub agent: Option<Digest>,
}

pub(super) enum Action {
    Started(Survivors),
    Loaded {
        path: PathBuf,
        trigger: Trigger,
    },
    Read {
        path: PathBuf,
        first_line: usize,
        text: String,
    },
    BeforeWrite {
        path: PathBuf,
    },
    /// A Bash call is about to replace these files.
    BeforeShell(Vec<Overwrite>),
    AfterShell(Vec<Overwrite>),
    Changed {
        path: PathBuf,
        before: Option<String>,
        change: Change,
    },
    Unrelated,
}

/// What brought an instruction file in.
#[derive(PartialEq)]
pub enum Trigger {
    Launch,
    Touch(PathBuf),
    /// A touch of some file in its folder.
    UnnamedTouch,
}

/// The entries that still hold once a context has started.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Survivors {
    All,
    /// A new process announces its launch files while its start hooks run, so those may be on record already.
    Launch,
    None,
}

pub(super) enum Change {
    Write {
        text: String,
    },
    Edit(Replacement),
    /// The user altered the model's text while approving it.
    ByUser,
}

pub(super) struct Replacement {
    pub old: String,
    pub new: String,
    pub everywhere: bool,
}

impl Event {
    pub fn is_unrelated(&self) -> bool {
        matches!(self.action, Action::Unrelated)
    }

    /// Only the fields that an answer needs are required, so that a change to the others cannot switch the guard off.
    pub fn parse(input: &[u8], working_folder: &Path, home: &Path) -> Result<Self> {
        let json: Value = serde_json::from_slice(input)
            .or_else(|_| serde_json::from_slice(&without_surrogates(input)))
            .map_err(|cause| malformed(&format!("is not JSON: {cause}")))?;
        let fields = Fields { folder: paths::join(working_folder, json["cwd"].as_str().unwrap_or(".")), json, home };
        let (action, agent) = (fields.action()?, fields.text("/agent_id"));
        let window = fields.number("/context_window/context_window_size").filter(|&tokens| tokens > 0);
        Ok(Self {
            context: Context { session: Digest::of(fields.required("/session_id")?), agent: agent.map(Digest::of) },
            action,
            prompt: fields.text("/prompt_id").map(Digest::of),
            model: fields.text("/model").map(str::to_owned),
            window: window.map(Tokens),
            transcript: fields.path("/transcript_path").ok().and_then(|path| own_transcript(path, agent)),
            folder: fields.folder,
        })
    }
}

struct Fields<'a> {
    json: Value,
    folder: PathBuf,
    home: &'a Path,
}

impl Fields<'_> {
    fn action(&self) -> Result<Action> {
        let path = || self.path("/tool_input/file_path");
        Ok(match (self.required("/hook_event_name")?, self.text("/tool_name")) {
            ("SessionStart", _) => Action::Started(match self.text("/source") {
                Some("resume") => Survivors::All,
                Some("startup" | "fork") => Survivors::Launch,
                _ => Survivors::None,
            }),
            ("PostCompact", _) => Action::Started(Survivors::None),
            ("InstructionsLoaded", _) => self.load()?,
            ("PreToolUse", Some("Write")) => Action::BeforeWrite { path: path()? },
            ("PreToolUse", Some("Bash")) => self.shell(Action::BeforeShell),
            ("PostToolUse", Some("Bash")) => self.shell(Action::AfterShell),
            ("PostToolUse", Some("Read")) => match self.text("/tool_response/file/content") {
                Some(text) => Action::Read {
                    path: self.path("/tool_response/file/filePath").or_else(|_| path())?,
                    first_line: self.number("/tool_response/file/startLine").unwrap_or(1).max(1),
                    text: text.to_owned(),
                },
                // An image, a notebook, or a note that the file is unchanged, which the client judges by its mtime.
                None => Action::Unrelated,
            },
            ("PostToolUse", Some(tool @ ("Write" | "Edit"))) => Action::Changed {
                path: path()?,
                before: self.text("/tool_response/originalFile").map(str::to_owned),
                change: self.change(tool),
            },
            _ => Action::Unrelated,
        })
    }

    fn shell(&self, action: fn(Vec<Overwrite>) -> Action) -> Action {
        let script = self.text("/tool_input/command").unwrap_or_default();
        let mut overwrites = shell::overwrites(script, &self.folder, self.home);
        overwrites.retain(|overwrite| overwrite.path.is_file());
        if overwrites.is_empty() { Action::Unrelated } else { action(overwrites) }
    }

    fn load(&self) -> Result<Action> {
        let path = self.path("/file_path")?;
        let is_at_launch = match self.text("/load_reason") {
            Some("session_start" | "compact") => true,
            // Only the events of a load on demand name the model.
            Some("include") => {
                self.text("/model").is_none() && self.number("/context_window/context_window_size").is_none()
            }
            _ => false,
        };
        let trigger = match self.path("/trigger_file_path") {
            Ok(touched) => Trigger::Touch(touched),
            Err(_) if is_at_launch => Trigger::Launch,
            Err(_) => Trigger::UnnamedTouch,
        };
        Ok(Action::Loaded { path, trigger })
    }

    fn change(&self, tool: &str) -> Change {
        let input = |name: &str| self.json["tool_input"][name].as_str().unwrap_or_default().to_owned();
        match tool {
            _ if self.json["tool_response"]["userModified"] == true => Change::ByUser,
            "Write" => Change::Write { text: input("content") },
            _ => Change::Edit(Replacement {
                // As the client found it, which may be with other quotes.
                old: self.text("/tool_response/oldString").map_or_else(|| input("old_string"), str::to_owned),
                new: input("new_string"),
                everywhere: self.json["tool_input"]["replace_all"] == true,
            }),
        }
    }

    fn text(&self, pointer: &str) -> Option<&str> {
        self.json.pointer(pointer)?.as_str().filter(|text| !text.is_empty())
    }

    fn number(&self, pointer: &str) -> Option<usize> {
        self.json.pointer(pointer)?.as_u64()?.try_into().ok()
    }

    fn required(&self, pointer: &str) -> Result<&str> {
        self.text(pointer).ok_or_else(|| malformed(&format!("has no `{}`", pointer[1..].replace('/', "."))))
    }

    fn path(&self, pointer: &str) -> Result<PathBuf> {
        let written = self.required(pointer)?;
        Ok(shell::resolve(written, &self.folder, self.home))
    }
}

fn malformed(cause: &str) -> Error {
    Error::with_help(
        format!("the hook event on standard input {cause}"),
        "Claude Code runs `loadlint guard` as a hook; `loadlint guard install` sets that up",
    )
}

/// A subagent's events name the transcript of its session.
fn own_transcript(of_session: PathBuf, agent: Option<&str>) -> Option<PathBuf> {
    let Some(agent) = agent else { return Some(of_session) };
    let is_a_name = agent.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    is_a_name.then(|| of_session.with_extension("").join("subagents").join(format!("agent-{agent}.jsonl")))
}

/// JavaScript writes half of a surrogate pair as an escape, which serde refuses. Each becomes U+FFFD.
fn without_surrogates(input: &[u8]) -> Vec<u8> {
    let (mut output, mut at) = (input.to_vec(), 0);
    while at < output.len() {
        if let [b'\\', b'u', b'd' | b'D', b'8' | b'9' | b'a'..=b'f' | b'A'..=b'F', _, _, ..] = output[at..] {
            output[at + 2..at + 6].copy_from_slice(b"fffd");
        }
        at += if output[at] == b'\\' { 2 } else { 1 };
    }
    output
}
