//! Asking the `git` program about a repository.

pub(super) mod hooks;
pub(super) mod scratch_index;

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};

use super::git_config::{self, GitConfig, UserFiles};
use super::program::{self, first_line};
use super::spelling::os_string;
use super::{Allowance, Contents, Repository};
use crate::error::{Error, Result};
use crate::paths;
use crate::text::Bytes;

/// Up to this size, passing over an unwanted object costs less than starting git again.
const MAX_DISCARDED: Bytes = Bytes(1 << 20);

/// Runs git in a project's root, so that the paths it prints are relative to that root.
#[derive(Clone, Debug)]
pub struct Git {
    root: PathBuf,
    repository: Option<Repository>,
    user_files: UserFiles,
    /// They replace those that git would inherit.
    variables: Vec<(&'static str, PathBuf)>,
    config: Arc<OnceLock<io::Result<GitConfig>>>,
}

impl Git {
    pub fn new(root: &Path, user_files: UserFiles) -> Self {
        Self {
            root: root.to_owned(),
            repository: Repository::containing(root),
            user_files,
            variables: Vec::new(),
            config: Arc::default(),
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
        let config = self.config.get_or_init(|| GitConfig::ask(self.command(&["config"]))).as_ref();
        config.map_err(|cause| io::Error::other(cause.to_string()))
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

    pub(super) fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>> {
        let output = self.command(arguments).output().map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => Error::with_help("git is not on PATH", "install git, or add it to PATH"),
            _ => Error::refused(format!("cannot run git: {cause}")),
        })?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        Err(Error::file(&self.root, format!("git failed: {}", first_line(&output.stderr))))
    }

    /// The lines that git prints, or `None` if it ran and said no.
    fn ask(&self, arguments: &[&str]) -> Result<Option<Vec<String>>> {
        match self.run(arguments) {
            Ok(output) => Ok(Some(String::from_utf8_lossy(&output).lines().map(str::to_owned).collect())),
            Err(Error::File { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The commit that a revision names, if any: `HEAD` names none before the first commit.
    pub fn commit(&self, revision: &str) -> Result<Option<String>> {
        let commit = format!("{revision}^{{commit}}");
        Ok(self.ask(&["rev-parse", "--quiet", "--verify", "--end-of-options", &commit])?.and_then(|mut ids| ids.pop()))
    }

    /// Where `HEAD` and `revision` parted.
    pub fn merge_base(&self, revision: &str) -> Result<String> {
        let is_shallow = || self.run(&["rev-parse", "--is-shallow-repository"]).map(|said| said.starts_with(b"true"));
        let (problem, help) = match self.commit(revision)? {
            Some(commit) => match self.ask(&["merge-base", "HEAD", &commit])?.and_then(|mut ids| ids.pop()) {
                Some(base) => return Ok(base),
                None => (format!("HEAD and `{revision}` share no history"), "name a branch that HEAD was started from"),
            },
            None => (format!("`{revision}` names no commit here"), "check the name, or fetch it with `git fetch`"),
        };
        if is_shallow()? {
            return Err(Error::with_help(
                format!("{problem}: this is a shallow clone"),
                "give actions/checkout `fetch-depth: 0`, or fetch the history and the other branches:\n  \
                 git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'",
            ));
        }
        Err(Error::with_help(problem, help))
    }

    /// The paths whose entry in the index differs from that in `commit`.
    pub fn staged_changes(&self, commit: &str) -> Result<Vec<PathBuf>> {
        self.paths(&["diff-index", "--cached", "--name-only", "--relative", "-z", commit, "--"])
    }

    /// The first of these that git would ignore on this machine, the user's global ignore file included.
    pub fn first_ignored<'p>(&self, paths: &[&'p Path]) -> Option<&'p Path> {
        const PATHS_A_CALL: usize = 64;
        let any_is_ignored = |paths: &[&Path]| {
            self.command(&["check-ignore", "--no-index", "--"])
                .args(paths)
                .output()
                .is_ok_and(|output| output.status.success())
        };
        paths
            .chunks(PATHS_A_CALL)
            .find(|paths| any_is_ignored(paths))?
            .iter()
            .copied()
            .find(|&path| any_is_ignored(&[path]))
    }

    /// The files that are neither tracked nor ignored.
    pub fn new_files(&self) -> Result<Vec<PathBuf>> {
        self.paths(&["ls-files", "--others", "--exclude-standard", "-z"])
    }

    /// The files that `git add --intent-to-add` put in the index. A commit leaves them out.
    pub(super) fn intended_files(&self) -> Result<Vec<PathBuf>> {
        let base = match self.commit("HEAD")? {
            Some(head) => head,
            None => self.ask(&["hash-object", "-t", "tree", "--stdin"])?.unwrap_or_default().concat(),
        };
        let added = |flag| {
            self.paths(&["diff-index", "--cached", flag, "--diff-filter=A", "--name-only", "--relative", "-z", &base])
        };
        let mut intended = added("--ita-visible-in-index")?;
        if !intended.is_empty() {
            let staged: HashSet<PathBuf> = added("--ita-invisible-in-index")?.into_iter().collect();
            intended.retain(|path| !staged.contains(path));
        }
        Ok(intended)
    }

    fn paths(&self, arguments: &[&str]) -> Result<Vec<PathBuf>> {
        let output = self.run(arguments)?;
        let names = output.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| paths::join(&self.root, os_string(name))).collect())
    }

    pub(super) fn objects(&self, names: &[&[u8]], limit: Bytes) -> Vec<io::Result<Contents>> {
        let mut batch = Batch { limit, allowance: Allowance::default(), objects: Vec::with_capacity(names.len()) };
        while batch.objects.len() < names.len() {
            if let Err(cause) = self.stream_objects(&names[batch.objects.len()..], &mut batch) {
                batch.objects.resize_with(names.len(), || Err(io::Error::new(cause.kind(), cause.to_string())));
            }
        }
        batch.objects
    }

    /// Appends objects until a large one is over the limit: stopping git is the only way not to read that one.
    fn stream_objects(&self, names: &[&[u8]], batch: &mut Batch) -> io::Result<()> {
        let mut command = self.command(&["cat-file", "--batch", "--buffer"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (Some(mut input), Some(output)) = (child.stdin.take(), child.stdout.take()) else {
            return Err(io::Error::other("git has no pipes"));
        };
        let mut request = names.join(&b'\n');
        request.push(b'\n');
        std::thread::scope(|scope| {
            scope.spawn(move || input.write_all(&request));
            let read = batch.read(BufReader::with_capacity(1 << 16, output), names.len());
            child.kill().and(child.wait()).and(read)
        })
    }
}

struct Batch {
    limit: Bytes,
    allowance: Allowance,
    objects: Vec<io::Result<Contents>>,
}

impl Batch {
    fn read(&mut self, mut output: impl BufRead, count: usize) -> io::Result<()> {
        for _ in 0..count {
            let mut header = String::new();
            if output.read_line(&mut header)? == 0 {
                return Err(io::Error::other("`git cat-file` stopped early"));
            }
            let Some(size) = header.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok()).map(Bytes) else {
                self.objects
                    .push(Err(io::Error::new(io::ErrorKind::NotFound, "git does not have this file's content")));
                continue;
            };
            if size > self.limit {
                self.objects.push(Ok(Contents::TooLarge(size)));
                if size > MAX_DISCARDED {
                    break;
                }
                // A line break follows each object.
                io::copy(&mut output.by_ref().take(size.0 + 1), &mut io::sink())?;
                continue;
            }
            self.allowance.take(size)?;
            let mut bytes = vec![0; size.0 as usize];
            output.read_exact(&mut bytes)?;
            output.by_ref().read_exact(&mut [0])?;
            self.objects.push(Ok(Contents::Bytes(bytes)));
        }
        Ok(())
    }
}
