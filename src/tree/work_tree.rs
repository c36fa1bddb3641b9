//! Asking git how the work tree differs from the index, and what it ignores there.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::spelling::{key, os_string};
use super::{Difference, Git};
use crate::error::Result;

/// The files that git should look at. It may look at more.
#[derive(Clone, Copy)]
pub enum Among<'a> {
    All,
    /// In any letter case.
    Extensions(&'a [&'a str]),
    /// These files, and all in these folders.
    Paths(&'a [PathBuf]),
}

impl Among<'_> {
    pub(super) fn is_all(&self) -> bool {
        let is_plain = |extension: &&str| !extension.is_empty() && extension.bytes().all(|c| c.is_ascii_alphanumeric());
        match self {
            Self::All => true,
            Self::Extensions(extensions) => !extensions.iter().all(is_plain),
            Self::Paths(paths) => paths.len() > Git::MOST_NAMED_PATHS,
        }
    }

    /// The command with the pathspecs after it, or `None` if there is nothing to look at.
    fn after(self, command: &[&str], root: &Path) -> Option<Vec<OsString>> {
        let pathspecs: Vec<OsString> = match self {
            Self::Extensions([]) | Self::Paths([]) => return None,
            Self::Extensions(extensions) if !self.is_all() => {
                extensions.iter().map(|extension| format!(":(icase)*.{extension}").into()).collect()
            }
            Self::Paths(paths) if !self.is_all() => {
                let keys = paths.iter().filter_map(|path| key(root, path));
                keys.map(|key| os_string(&[b":(literal)", &key[..]].concat())).collect()
            }
            _ => Vec::new(),
        };
        Some(command.iter().chain(&["--"]).map(OsString::from).chain(pathspecs).collect())
    }
}

impl Git {
    /// Starts on [`Self::unstaged_edits`].
    pub fn prepare_unstaged_edits(&self, among: Among) {
        if let Some(arguments) = self.diff_files(among) {
            self.prepare(&arguments);
        }
    }

    /// The tracked files that differ from the index. One that was only touched may be among them.
    pub fn unstaged_edits(&self, among: Among) -> Result<Vec<Difference>> {
        self.diff_files(among).map_or(Ok(Vec::new()), |arguments| self.ask_for_differences(&arguments))
    }

    fn diff_files(&self, among: Among) -> Option<Vec<OsString>> {
        // To preload is to match every entry with the pathspecs once more.
        let options: &[&str] = if among.is_all() { &[] } else { &["-c", "core.preloadIndex=false"] };
        among.after(&[options, &["diff-files"], &Difference::OPTIONS, &["--ignore-submodules"]].concat(), self.root())
    }

    /// The files that are neither tracked nor ignored.
    pub(super) fn new_files(&self, among: Among) -> Result<Vec<PathBuf>> {
        let arguments = among.after(&["ls-files", "--others", "--exclude-standard", "-z"], self.root());
        arguments.map_or(Ok(Vec::new()), |arguments| self.ask_for_paths(&arguments))
    }

    /// The first of these that git would ignore on this machine, the user's global ignore file included.
    pub fn first_ignored<'p>(&self, paths: &[&'p Path]) -> Option<&'p Path> {
        let any_is_ignored = |paths: &[&Path]| {
            let output = self.command(&["check-ignore", "--no-index", "--"]).args(paths).output();
            output.is_ok_and(|output| output.status.success())
        };
        let group = paths.chunks(Self::MOST_NAMED_PATHS).find(|paths| any_is_ignored(paths))?;
        group.iter().copied().find(|&path| any_is_ignored(&[path]))
    }
}
