//! The clients' limits, from embedded data that gives its source and date.

mod client;
mod model;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;

pub use client::{Behaviour, Client};
pub use model::{Choice, Variables, cap_for_window, choose, is_truthy};

use crate::paths;
use crate::text::{Bytes, Chars, Tokens};

/// One loader with one set of limits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    pub name: String,
    pub loader: Loader,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loader {
    Claude { cap: Chars },
    Codex,
}

impl Profile {
    /// Claude Code's cap on one file.
    pub fn cap(&self) -> Option<Chars> {
        match self.loader {
            Loader::Claude { cap } => Some(cap),
            Loader::Codex => None,
        }
    }

    pub fn is_codex(&self) -> bool {
        self.loader == Loader::Codex
    }
}

/// A built-in profile, and where its figures come from.
#[derive(Debug, Deserialize)]
pub struct BuiltIn {
    pub name: String,
    cap: Option<Chars>,
    pub models: String,
    pub source: String,
    pub date: String,
}

impl BuiltIn {
    pub fn profile(&self) -> Profile {
        Profile { name: self.name.clone(), loader: self.cap.map_or(Loader::Codex, |cap| Loader::Claude { cap }) }
    }
}

/// The limits that every profile shares.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Limits {
    pub file_bytes: Bytes,
    pub import_hops: usize,
    launch_total_chars: Chars,
    pub agents_file_chars: Chars,
    pub agents_total_chars: Chars,
    /// Past this total, the nested AGENTS.md files that remain share one preview.
    pub agents_last_preview_chars: Chars,
    pub preview_chars: Chars,
    pub hook_output_chars: Chars,
    pub bash_output_bytes: Bytes,
    pub read_bytes: Bytes,
    pub read_tokens: Tokens,
    pub memory_lines: usize,
    pub memory_chars: Chars,
    pub codex_bytes: Bytes,
    extensions: HashSet<String>,
}

impl Limits {
    /// The total of launch files past which the client warns.
    pub fn launch_total(&self, cap: Chars) -> Chars {
        self.launch_total_chars.max(cap)
    }

    /// The most that a file can have and not be `near-cap`.
    pub fn comfortable(&self, cap: Chars) -> Chars {
        Chars(cap.0 - cap.0.div_ceil(10))
    }

    pub fn loads_extension_of(&self, path: &Path) -> bool {
        path.as_os_str().as_encoded_bytes().ends_with(b".md")
            || paths::extension(path).is_none_or(|extension| self.extensions.contains(&extension))
    }
}

#[derive(Deserialize)]
struct Data {
    client: Client,
    profiles: Vec<BuiltIn>,
    models: model::Models,
    since: HashMap<Behaviour, Client>,
    limits: Limits,
}

static DATA: LazyLock<Data> =
    LazyLock::new(|| toml::from_str(include_str!("data.toml")).expect("the embedded data is read by every test"));

pub fn built_in() -> &'static [BuiltIn] {
    &DATA.profiles
}

/// The built-in profile of Claude Code with the least cap: what it loads whole, every model does.
pub fn tightest() -> Profile {
    let claude = built_in().iter().map(BuiltIn::profile).filter(|profile| !profile.is_codex());
    claude.min_by_key(Profile::cap).expect("the embedded data has profiles of Claude Code")
}

pub fn limits() -> &'static Limits {
    &DATA.limits
}
