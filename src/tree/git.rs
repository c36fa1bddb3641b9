//! Asking the `git` program about a repository.
//!
//! Each start of git costs a millisecond, and each look at a large index ten. So one process supplies all objects, an
//! answer that holds for the whole run is kept, and the methods named `prepare` start git before its answer is needed.

pub(super) mod hooks;
pub(super) mod scratch_index;

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::answers::Answers;
use super::git_config::{self, GitConfig, UserFiles};
use super::objects::Objects;
use super::program::{self, first_line};
use super::spelling::os_string;
use super::{Contents, Repository};
use crate::error::{Error, Result};
use crate::paths;
use crate::text::Bytes;

/// Runs git in a project's root, so that the paths it prints are relative to that root.
#[derive(Clone)]
pub struct Git {
    root: PathBuf,
    repository: Option<Repository>,
    user_files: UserFiles,
    /// They replace those that git would inherit.
    variables: Vec<(&'static str, PathBuf)>,
    shared: Arc<Shared>,
}

/// What the copies of one [`Git`] have asked so far.
#[derive(Default)]
struct Shared {
    answers: Answers,
    objects: Mutex<Objects>,
    config: OnceLock<io::Result<GitConfig>>,
    head: OnceLock<Option<String>>,
}

impl Git {
    /// More paths than this may not fit on a command line.
    pub(super) const MOST_NAMED_PATHS: usize = 100;

    pub fn new(root: &Path, user_files: UserFiles) -> Self {
        Self {
            root: root.to_owned(),
            repository: Repository::containing(root),
            user_files,
            variables: Vec::new(),
            shared: Arc::default(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(super) fn repository(&self) -> Option<&Repository> {
        self.repository.as_ref()
    }

    /// The top of the work tree, or the root if there is no repository.
    pub(super) fn top(&self) -> &Path {
        self.repository().map_or(&self.root, |repository| &repository.top)
    }

    /// The folders above the root that belong to the work tree, innermost first.
    pub(super) fn outer_folders(&self) -> impl Iterator<Item = &Path> {
        self.root.ancestors().skip(1).take_while(|folder| folder.starts_with(self.top()))
    }

    /// Asked of git once, at the first need.
    pub(super) fn config(&self) -> io::Result<&GitConfig> {
        let config = self
            .shared
            .config
            .get_or_init(|| GitConfig::parse(&*self.shared.answers.get(self.command(&GitConfig::COMMAND))?));
        config.as_ref().map_err(|cause| io::Error::other(cause.to_string()))
    }

    pub(super) fn ignores_case(&self) -> bool {
        self.repository().is_some_and(|repository| {
            git_config::ignores_case(repository.common_folder().join("config"), &self.user_files.configs)
                .unwrap_or_else(|| self.config().is_ok_and(|config| config.is_true("core.ignorecase")))
        })
    }

    /// The attribute files that may apply and are in no commit: this clone's, the user's and the system's.
    pub(super) fn attribute_files(&self, config: &GitConfig) -> impl Iterator<Item = PathBuf> {
        let own = self.repository().map(|repository| repository.common_folder().join("info/attributes"));
        let named = config.get("core.attributesfile").map(|file| match file.strip_prefix("~/") {
            Some(rest) => self.user_files.home.join(rest),
            None => self.top().join(file),
        });
        own.into_iter().chain(named).chain(self.user_files.attributes.iter().cloned())
    }

    pub(super) fn command(&self, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut command = program::git();
        if let Some(repository) = &self.repository {
            repository.aim(&mut command);
        }
        command.current_dir(&self.root).envs(self.variables.iter().cloned()).args(arguments);
        command
    }

    /// The index that git would use, unless only git can tell what its paths are relative to.
    pub(super) fn index_file(&self) -> Option<PathBuf> {
        let repository = self.repository()?;
        if git_config::may_move_work_tree(&repository.common_folder().join("config")) {
            return None;
        }
        let own = self.variables.iter().find(|(name, _)| *name == "GIT_INDEX_FILE");
        Some(own.map_or_else(|| repository.index_file(), |(_, file)| file.clone()))
    }

    /// What git prints. It is an error if git fails.
    pub(super) fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>> {
        let output = self.command(arguments).output().map_err(cannot_run)?;
        self.demand_success(&output)?;
        Ok(output.stdout)
    }

    /// Starts git on a question that [`Self::ask`] will put.
    pub(super) fn prepare(&self, arguments: &[impl AsRef<OsStr>]) {
        self.shared.answers.start(self.command(arguments));
    }

    /// Like [`Self::run`], for an answer that holds for the rest of the run.
    pub(super) fn ask(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Arc<Output>> {
        let output = self.shared.answers.get(self.command(arguments)).map_err(cannot_run)?;
        self.demand_success(&output)?;
        Ok(output)
    }

    /// The one word that git prints, or `None` if it ran and said no.
    pub(super) fn ask_for_word(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.shared.answers.get(self.command(arguments)).map_err(cannot_run)?;
        Ok(output.status.success().then(|| String::from_utf8_lossy(output.stdout.trim_ascii()).into_owned()))
    }

    pub(super) fn ask_for_paths(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<PathBuf>> {
        let output = self.ask(arguments)?;
        let names = output.stdout.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| paths::join(&self.root, os_string(name))).collect())
    }

    fn demand_success(&self, output: &Output) -> Result<()> {
        if output.status.success() {
            return Ok(());
        }
        Err(Error::file(&self.root, format!("git failed: {}", first_line(&output.stderr))))
    }

    /// Starts what it takes to read the files of the index or of a commit.
    pub(super) fn prepare_to_read(&self) {
        self.objects().start(&|arguments| self.command(arguments));
        self.prepare(&GitConfig::COMMAND);
    }

    pub(super) fn read_objects(&self, ids: &[&str], limit: Bytes) -> Vec<io::Result<Contents>> {
        self.objects().read(&|arguments| self.command(arguments), ids, limit)
    }

    /// The commit that is checked out. There is none before the first.
    pub(super) fn head(&self) -> io::Result<Option<&str>> {
        if self.shared.head.get().is_none() {
            let id = self.objects().id(&|arguments| self.command(arguments), "HEAD^{commit}")?;
            self.shared.head.get_or_init(|| id);
        }
        Ok(self.shared.head.get().and_then(Option::as_deref))
    }

    fn objects(&self) -> MutexGuard<'_, Objects> {
        self.shared.objects.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends the processes that are still running, as dropping the last copy does.
    pub fn stop(&self) {
        self.objects().stop();
        self.shared.answers.stop();
    }
}

fn cannot_run(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::NotFound => Error::with_help("git is not on PATH", "install git, or add it to PATH"),
        _ => Error::refused(format!("cannot run git: {cause}")),
    }
}
