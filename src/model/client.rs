//! What is known of a client before any project is read, and its profiles.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::text::{Bytes, Chars};

/// A coding agent that loads instruction files. There is one value for each, so they compare by name.
#[derive(Debug)]
pub struct Client {
    /// In lower case. Baselines store it.
    pub name: &'static str,
    /// As messages spell it.
    pub title: &'static str,
    /// The instruction files that it looks for by name.
    pub file_names: &'static [&'static str],
    /// Files that its users keep out of git with their global ignore file, which we do not read.
    pub local_names: &'static [&'static str],
    /// The environment variables that change what it loads. No other is ever read.
    pub variables: &'static [&'static str],
    pub follows_imports: bool,
    /// Whether it reads Claude Code's rules too, and matches nothing with a pattern that starts with `/`.
    pub misreads_leading_slash: bool,
    /// What to do about a file that it cuts, where a split is of no use.
    pub advice_when_cut: &'static str,
    pub profiles: fn() -> &'static [BuiltIn],
}

impl PartialEq for Client {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Client {}

impl Hash for Client {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl Client {
    pub fn built_in_profiles(&'static self) -> impl Iterator<Item = Profile> {
        (self.profiles)().iter().map(move |built_in| Profile {
            name: built_in.name.clone(),
            client: self,
            cap: built_in.cap,
            window: built_in.window_chars,
            model: None,
        })
    }
}

/// What a project shows of its people's use of a client.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Unused,
    /// It has files that the client reads, but they may be there for another tool. Findings are warnings at most.
    Possible,
    Certain,
}

impl Usage {
    /// For a client whose files suggest that it is used, and never prove it.
    pub fn possible_by(signs: &[PathBuf], is_excluded: &dyn Fn(&Path) -> bool) -> Self {
        if signs.iter().all(|path| is_excluded(path)) { Self::Unused } else { Self::Possible }
    }
}

/// One client with one set of limits.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    pub name: String,
    pub client: &'static Client,
    /// The limit on one file that loads on demand, if the client has one.
    pub cap: Option<Chars>,
    /// The context window, in the characters that the client reckons it holds.
    pub window: Option<Chars>,
    /// The id of the model for which the profile was chosen, if it was not asked for by name.
    pub model: Option<String>,
}

/// A built-in profile, and where its figures come from.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct BuiltIn {
    pub name: String,
    pub cap: Option<Chars>,
    pub window_chars: Option<Chars>,
    /// The limit on all files together.
    pub budget_bytes: Option<Bytes>,
    /// The limit on the result of a read, with the instruction files that it brings.
    pub read_result_bytes: Option<Bytes>,
    pub models: String,
    pub source: String,
    pub date: String,
}
