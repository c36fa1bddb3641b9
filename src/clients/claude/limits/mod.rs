//! Claude Code's limits, from embedded data that gives its source and date.

mod behaviour;
mod model;
mod selection;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;

pub use behaviour::Behaviour;
pub use model::{choose, gets_agents_last, profile_with_cap, profile_with_window};
pub use selection::{ModelSettings, Selector};

use super::CLIENT;
use crate::model::{BuiltIn, Profile};
use crate::paths;
use crate::text::{Bytes, Chars, Tokens};
use crate::version::Version;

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
    client: Version,
    profiles: Vec<BuiltIn>,
    models: model::Models,
    since: HashMap<Behaviour, Version>,
    limits: Limits,
}

static DATA: LazyLock<Data> =
    LazyLock::new(|| toml::from_str(include_str!("data.toml")).expect("the embedded data is read by every test"));

pub fn built_in() -> &'static [BuiltIn] {
    &DATA.profiles
}

/// The built-in profile with the least cap: what it loads whole, every model does.
pub fn tightest() -> Profile {
    CLIENT.built_in_profiles().min_by_key(|profile| profile.cap).expect("the embedded data has profiles")
}

/// The newest version that the model has been verified against.
pub fn verified_version() -> Version {
    DATA.client
}

pub fn limits() -> &'static Limits {
    &DATA.limits
}
