//! The project's settings, from `loadlint.toml`. `written` reads the file and finds its faults.

mod globs;
mod written;

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;

pub use self::globs::Globs;
use crate::error::{Error, Result};
use crate::paths;
use crate::rule::{Rule, Severity};
use crate::text::{Bytes, Chars, Tokens};
use crate::tree::Tree;
use crate::version::Version;

pub const CONFIG_FILE: &str = "loadlint.toml";
const MAX_CONFIG: Bytes = Bytes(1 << 20);

#[derive(Debug, Default)]
pub struct Config {
    /// The profiles to check, if the project names them.
    pub profiles: Option<Vec<String>>,
    pub custom_profiles: Vec<(String, CustomLimit)>,
    pub client: Option<Version>,
    exclude: Globs,
    pub start_folders: Globs,
    /// Confirmations of `tail-loss` for files that cannot hold a comment.
    pub accept_tail_loss: Vec<String>,
    pub budgets: Budgets,
    /// Paths that the write guard protects besides the instruction files.
    pub guard_paths: Globs,
    levels: HashMap<Rule, Level>,
    overrides: Vec<(Globs, HashMap<Rule, Level>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Note,
    Warning,
    Error,
}

impl Level {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Off => None,
            Self::Note => Some(Severity::Note),
            Self::Warning => Some(Severity::Warning),
            Self::Error => Some(Severity::Error),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum CustomLimit {
    Cap(Chars),
    Window(Tokens),
}

#[derive(Debug, Default)]
pub struct Budgets {
    pub files: Vec<(Globs, Budget)>,
    pub launch: Option<Budget>,
    pub touch: Option<Budget>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { chars = 20000 }")]
pub struct Budget {
    pub chars: Option<Chars>,
    pub bytes: Option<Bytes>,
    pub lines: Option<usize>,
}

impl Config {
    /// The config in the tree's root, or the defaults if it has none. `built_in` gives the names of the built-in profiles.
    pub fn load(tree: &dyn Tree, built_in: fn() -> Vec<String>) -> Result<Self> {
        let Some((path, bytes)) = tree.read_in_root(CONFIG_FILE, MAX_CONFIG)? else { return Ok(Self::default()) };
        let text = String::from_utf8(bytes).map_err(|_| Error::file(&path, "not UTF-8: save it as UTF-8"))?;
        Self::parse(&path, &text, &built_in())
    }

    pub fn parse(path: &Path, text: &str, built_in: &[String]) -> Result<Self> {
        written::parse(text, built_in).map_err(|written::Fault { span, cause, help }| Error::Syntax {
            path: path.to_owned(),
            text: text.to_owned(),
            span,
            cause,
            help,
        })
    }

    /// Whether nothing is to be reported about a path.
    pub fn excludes(&self, root: &Path, path: &Path) -> bool {
        !self.exclude.written.is_empty() && self.exclude.cover(&paths::display(root, path))
    }

    /// What the project sets for a rule on one path, if anything. The last override that covers the path wins.
    pub fn level(&self, rule: Rule, path: &str) -> Option<Level> {
        let mut overrides = self.overrides.iter().rev();
        let last = overrides.find(|(globs, levels)| levels.contains_key(&rule) && globs.cover(path));
        last.map_or(&self.levels, |(_, levels)| levels).get(&rule).copied()
    }
}
