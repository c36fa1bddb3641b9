//! The settings of git that decide what a checkout holds and what is ignored.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Output;

use super::program::first_line;
use super::{Contents, read_file};
use crate::text::Bytes;

const MAX_CONFIG_FILE: Bytes = Bytes(4 << 20);

/// Where git looks for the user's and the system's own files.
#[derive(Clone, Debug, Default)]
pub struct UserFiles {
    pub home: PathBuf,
    pub configs: Vec<PathBuf>,
    pub attributes: Vec<PathBuf>,
}

/// A filter's command for the way out of git.
pub(super) struct Smudge<'a> {
    pub filter: &'a str,
    pub key: &'a str,
    pub shell_line: &'a str,
}

/// The last value of each key.
pub(super) struct GitConfig(BTreeMap<String, String>);

impl GitConfig {
    pub const COMMAND: [&str; 4] =
        ["config", "-z", "--get-regexp", r"^(core\.(autocrlf|eol|ignorecase|attributesfile)|lfs\.storage|filter\..*)$"];

    /// Reads the answer to [`Self::COMMAND`].
    pub fn parse(output: &Output) -> io::Result<Self> {
        const NONE_IS_SET: i32 = 1;
        if !matches!(output.status.code(), Some(0 | NONE_IS_SET)) {
            return Err(io::Error::other(first_line(&output.stderr)));
        }
        let text = String::from_utf8_lossy(&output.stdout);
        let entries = text.split_terminator('\0').map(|entry| entry.split_once('\n').unwrap_or((entry, "true")));
        Ok(Self(entries.map(|(key, value)| (key.to_owned(), value.to_owned())).collect()))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| {
            ["true", "yes", "on"].iter().any(|word| value.eq_ignore_ascii_case(word))
                || value.parse::<i64>().is_ok_and(|number| number != 0)
        })
    }

    pub fn has_autocrlf(&self) -> bool {
        self.is_true("core.autocrlf")
    }

    pub fn has_crlf_eol(&self) -> bool {
        match self.get("core.eol").map(str::to_ascii_lowercase).as_deref() {
            Some("crlf") => true,
            Some("lf") => false,
            _ => cfg!(windows),
        }
    }

    pub fn smudges(&self) -> impl Iterator<Item = Smudge<'_>> {
        self.0.iter().filter(|(_, value)| !value.is_empty()).filter_map(|(key, shell_line)| {
            let (filter, setting) = key.strip_prefix("filter.")?.rsplit_once('.')?;
            matches!(setting, "smudge" | "process").then_some(Smudge { filter, key, shell_line })
        })
    }

    /// Whether this filter changes a file on its way into git, and nothing changes it back.
    pub fn only_cleans(&self, filter: &str) -> bool {
        self.get(&format!("filter.{filter}.clean")).is_some() && !self.smudges().any(|smudge| smudge.filter == filter)
    }
}

/// Whether `core.ignorecase` is on, or `None` if the config files say something unusual about it and git must be asked.
pub(super) fn ignores_case(own_file: PathBuf, user_files: &[PathBuf]) -> Option<bool> {
    let mentions = |file: &Path| lines_with("ignorecase", file);
    match &mentions(&own_file)[..] {
        // As `git init` writes it on macOS and Windows.
        [line] if line == "\tignorecase = true" => Some(true),
        [] if user_files.iter().all(|file| mentions(file).is_empty()) => Some(false),
        _ => None,
    }
}

/// Whether a repository's config file may set `core.worktree`.
pub(super) fn may_move_work_tree(file: &Path) -> bool {
    lines_with("worktree", file)
        .iter()
        .any(|line| line.split('=').next().is_some_and(|key| key.trim().ends_with("worktree")))
}

/// The lines of a config file that hold a word, in lower case.
fn lines_with(word: &str, file: &Path) -> Vec<String> {
    let Ok(Contents::Bytes(bytes)) = read_file(file, MAX_CONFIG_FILE) else { return Vec::new() };
    let text = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
    text.lines().filter(|line| line.contains(word)).map(str::to_owned).collect()
}
