//! The format of `fixtures/cases/*.jsonl`: a tree, a session in it, and what a real client loaded.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Result;
use super::listing::Listing;
use super::load::Load;

pub const DEFAULT_MODEL: &str = "claude-haiku-4-5";
/// The `model` of a case that is about Codex.
pub const CODEX: &str = "codex";
pub const COPILOT: &str = "copilot";
pub const GEMINI: &str = "gemini";

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    /// `GROUP/what-it-shows`.
    pub name: String,
    /// The version of the client that `loads` came from.
    pub client: String,
    pub model: String,
    /// The subagent that the model starts. If given, the rest of the case is about that subagent's session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The folder in which the client starts, from the root.
    pub start: String,
    /// The files that the model reads, in order, from the root.
    pub touch: Vec<String>,
    /// The skills and commands that the model then invokes, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub invoke: Vec<String>,
    /// Whether the session is then compacted. If so, `loads` is what is left.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub compact: bool,
    /// The folders that are given to `--add-dir`, from the root.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub add_dirs: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    pub files: BTreeMap<String, Content>,
    /// Whether `loads` is in the order of delivery. Otherwise it is sorted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ordered: bool,
    /// `None` until the case is recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loads: Option<Vec<Load>>,
    /// The listings of skills, in order. `None` for a tree without skills or commands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listings: Option<Vec<Listing>>,
}

impl Default for Case {
    fn default() -> Self {
        Self {
            name: String::new(),
            client: String::new(),
            model: DEFAULT_MODEL.into(),
            agent: None,
            start: ".".into(),
            touch: Vec::new(),
            invoke: Vec::new(),
            compact: false,
            add_dirs: Vec::new(),
            env: BTreeMap::new(),
            files: BTreeMap::new(),
            ordered: false,
            loads: None,
            listings: None,
        }
    }
}

impl Case {
    /// For a client other than Claude Code, `model` is the name of its profile.
    pub fn is_claude(&self) -> bool {
        ![CODEX, COPILOT, "opencode", GEMINI].contains(&self.model.as_str())
    }

    /// Listings are compared in a main session that is not compacted.
    pub fn has_listings(&self) -> bool {
        self.is_claude()
            && !self.compact
            && self.agent.is_none()
            && self.files.keys().any(|path| path.contains("/skills") || path.contains("/commands"))
    }

    /// Whether a cut depends on the file that is read and on the scratch folder's path, which only `context` knows.
    pub fn has_cuts_by_read(&self) -> bool {
        self.model == GEMINI
    }

    pub fn group(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }

    /// The rules of one folder come in the order of the file system, which differs from one disk to the next.
    pub fn has_defined_order(&self) -> bool {
        // It sorts its rules.
        if self.model == COPILOT {
            return true;
        }
        // The check does not note where the texts that have no file name stand among the others.
        if self.agent.is_some()
            || self.files.keys().any(|path| path.contains("agents/") || path.contains("output-styles/"))
        {
            return false;
        }
        let mut folders = HashSet::new();
        // After a compaction, the order differs by model.
        !self.compact
            && self.files.iter().all(|(path, content)| {
                let may_link_a_folder = matches!(content, Content::Link { .. }) && !path.contains(".md");
                !may_link_a_folder && path.split_once("rules/").is_none_or(|(folder, _)| folders.insert(folder))
            })
    }

    pub fn recorded_loads(&self) -> Result<&[Load]> {
        Ok(self.loads.as_deref().ok_or("the case has no `loads`: record it with the live check")?)
    }

    pub fn to_line(&self) -> String {
        serde_json::to_string(self).expect("a case has only string keys")
    }
}

/// A text, and how many times it is repeated.
pub type Piece = (String, usize);

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
pub enum Content {
    Text(String),
    Pieces(Vec<Piece>),
    Link { link: String },
    Bytes { hex: String },
}

impl Content {
    /// The shortest spelling of `pieces`: neighbours that do not repeat are joined.
    pub fn from_pieces(pieces: impl IntoIterator<Item = Piece>) -> Self {
        let mut joined: Vec<Piece> = Vec::new();
        for (text, count) in pieces.into_iter().filter(|(text, count)| !text.is_empty() && *count > 0) {
            match joined.last_mut() {
                Some((last, 1)) if count == 1 => last.push_str(&text),
                _ => joined.push((text, count)),
            }
        }
        match joined.as_slice() {
            [] => Self::Text(String::new()),
            [(text, 1)] => Self::Text(text.clone()),
            _ => Self::Pieces(joined),
        }
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        match str::from_utf8(bytes) {
            Ok(text) => text.into(),
            Err(_) => Self::Bytes { hex: bytes.iter().map(|byte| format!("{byte:02x}")).collect() },
        }
    }
}

impl<T: Into<String>> From<T> for Content {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/cases")
}

/// Every recorded case, group by group.
pub fn recorded() -> Result<Vec<Case>> {
    let mut files = fs::read_dir(folder())?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
    files.sort();
    Ok(files.iter().map(|file| read(file)).collect::<Result<Vec<_>>>()?.concat())
}

/// The cases in one file, a line each.
pub fn read(file: &Path) -> Result<Vec<Case>> {
    let text = fs::read_to_string(file).map_err(|error| format!("{}: {error}", file.display()))?;
    (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty())
        .map(|(number, line)| {
            serde_json::from_str(line).map_err(|error| format!("{}:{number}: {error}", file.display()).into())
        })
        .collect()
}
