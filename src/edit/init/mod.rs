//! Plans the change that makes a commit run `loadlint check --staged`.
//!
//! `place` finds the one file that says what runs before a commit. `script` adds a line to a shell script, and
//! `config` adds an entry to a hook manager's config. Text is only added. Where that is not safe, the plan is an error
//! that says what to add by hand. No hook and no manager is ever run.

mod call;
mod config;
mod place;
mod script;
mod yaml;

use std::fs;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use self::call::Call;
use self::place::{Kind, Place};
use super::{Change, Lock, access};
use crate::error::{Error, Result};
use crate::paths;
use crate::text::{Bytes, line_end, without_bom};
use crate::tree::{Contents, Hooks, read_file, real_path};

const MAX_FILE: Bytes = Bytes(4 << 20);

pub struct Plan {
    /// The file that runs loadlint, a real path.
    pub path: PathBuf,
    /// `None` if the file runs loadlint already.
    pub change: Option<Change>,
    /// How the file runs loadlint already.
    pub existing: Option<Existing>,
    /// The text that the change adds.
    pub added: String,
    /// If git does not reach the file in this clone yet, the command that makes it do so.
    pub install_command: Option<String>,
}

/// Where a hook that is already there gets loadlint.
#[derive(Clone, Copy)]
pub enum Existing {
    /// pre-commit or prek compiles it.
    Built,
    FromPath,
    /// From a Node project's packages, or in a way of the user's own.
    Other,
}

impl Plan {
    /// Plans the hook for the project at `root`. In a Node project, `programs` is the way from the top of the
    /// repository to its `node_modules/.bin`.
    pub fn new(
        hooks: &Hooks,
        root: &Path,
        programs: Option<String>,
        is_instruction_file: impl Fn(&Path) -> bool,
    ) -> Result<Self> {
        if hooks.folder.exists() && !hooks.folder.is_dir() {
            return Err(Error::with_help(
                format!(
                    "the hook was not added: git's hooks are off, since {} is not a folder",
                    hooks.folder.display()
                ),
                "remove the setting, then run `loadlint init` again. To see where it is set:\n  \
                 git config --show-origin core.hooksPath",
            ));
        }
        let call = Call::new(&hooks.top, root, programs)?;
        let Place { path, kind, install_command } = Place::find(hooks, root);
        let by_hand = |cause: String| {
            Error::with_help(
                format!("the hook was not added to {}: {cause}", paths::display(root, &path)),
                format!(
                    "make your pre-commit hook run this at the top of the repository, and fail if it fails:\n  {}",
                    call.command_by_hand()
                ),
            )
        };
        let before = read(&path).map_err(by_hand)?;
        if kind == Kind::GitHook && install_command.is_none() && before.is_some() && !access::is_executable(&path) {
            return Err(Error::with_help(
                format!(
                    "the hook was not added to {}: it is not executable, so git skips it",
                    paths::display(root, &path)
                ),
                "make it executable with `chmod +x` if you want it to run, or remove it. Then run `loadlint init` again",
            ));
        }
        let real = real_path(&path).unwrap_or_else(|_| path.clone());
        if let Some(existing) = before.as_deref().and_then(|text| call.find_in(text)) {
            // Husky 9 puts the project's programs on PATH.
            let is_husky_9 = kind == Kind::HuskyScript && !before.is_some_and(|text| text.contains("/husky.sh"));
            let existing = Some(if is_husky_9 { Existing::Other } else { existing });
            return Ok(Self { path: real, change: None, existing, added: String::new(), install_command });
        }
        if !hooks.owns(&real) {
            return Err(by_hand(
                "`core.hooksPath` or a link puts it outside this repository, where other repositories may use it"
                    .into(),
            ));
        }
        if is_instruction_file(&real) {
            return Err(by_hand("an agent loads it as an instruction file".into()));
        }
        let text = before.as_deref().unwrap_or_default();
        let insertion = match kind {
            Kind::GitHook | Kind::HuskyScript if has_second_name(&path) => {
                Err("other hooks are links to the same file".into())
            }
            Kind::GitHook if !hooks.can_commit(&real) && place::uses_simple_git_hooks(&hooks.top) => {
                Err(script::would_overwrite("simple-git-hooks"))
            }
            Kind::GitHook | Kind::HuskyScript => script::insertion(text, &call),
            Kind::PreCommitConfig => config::for_pre_commit(&path, text, &call),
            Kind::LefthookConfig => config::for_lefthook(&path, text, &call),
        };
        let insertion = insertion.map_err(by_hand)?;
        let change = Change { path: real.clone(), after: insertion.apply(text), before };
        Ok(Self { path: real, change: Some(change), existing: None, added: insertion.lines, install_command })
    }

    pub fn write(&self, lock: &Lock) -> Result<()> {
        let Some(change) = &self.change else { return Ok(()) };
        lock.write(std::slice::from_ref(change))?;
        // Only a script is ever new.
        if change.before.is_none() {
            access::make_executable(&change.path).map_err(|cause| Error::file(&change.path, cause))?;
        }
        Ok(())
    }
}

/// Whole lines, each ended with `\n`, and the offset of the line that they go before.
struct Insertion {
    at: usize,
    lines: String,
    /// A `[]` before the offset, which the lines take the place of.
    empty_list: Option<Range<usize>>,
}

/// An insertion, or the reason why none is safe.
type Attempt = std::result::Result<Insertion, String>;

impl Insertion {
    fn new(at: usize, lines: String) -> Self {
        Self { at, lines, empty_list: None }
    }

    fn apply(&self, text: &str) -> String {
        let (head, tail) = text.split_at(self.at);
        let line_end = line_end(text);
        let missing_end = if without_bom(head).is_empty() || head.ends_with('\n') { "" } else { line_end };
        let mut changed = [head, missing_end, &self.lines.replace('\n', line_end), tail].concat();
        changed.replace_range(self.empty_list.clone().unwrap_or_default(), "");
        changed
    }
}

/// The text with the hook added, for each kind of file that it could be.
#[cfg(any(test, fuzzing))]
pub fn with_hook_as_any_kind(text: &str) -> Vec<String> {
    let call = Call::new(Path::new(""), Path::new(""), None).unwrap();
    let mut attempts = vec![script::insertion(text, &call)];
    for path in ["a.yaml", "a.toml"].map(Path::new) {
        attempts.extend([config::for_pre_commit(path, text, &call), config::for_lefthook(path, text, &call)]);
    }
    attempts.into_iter().flatten().map(|insertion| insertion.apply(text)).collect()
}

/// `None` if nothing has this name.
fn read(path: &Path) -> std::result::Result<Option<String>, String> {
    match read_file(path, MAX_FILE) {
        Ok(Contents::Bytes(bytes)) => String::from_utf8(bytes).map(Some).map_err(|_| "it is not UTF-8 text".into()),
        Ok(Contents::TooLarge(_)) => Err("it is larger than 4 MiB".into()),
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(cause.to_string()),
        Err(_) if path.is_symlink() => Err("it is a link to a file that does not exist".into()),
        Err(_) => Ok(None),
    }
}

/// Whether another hook in the same folder is this very file. A line in it would then run at other times too.
fn has_second_name(hook: &Path) -> bool {
    let others = fs::read_dir(paths::parent(hook)).into_iter().flatten().flatten().map(|entry| entry.path());
    // No hook's name has an extension, so `pre-commit.sh` is only the target of a link.
    others
        .filter(|other| other != hook && other.extension().is_none() && other.is_file())
        .any(|other| same_file::is_same_file(other, hook).unwrap_or(false))
}
