//! The record on disk: a log for each context and one for each session's launch files. A log is only
//! ever appended to or removed.
//!
//! An entry is one line, written in one call, behind its own checksum. So hooks need no lock, and a line that a kill
//! or a fault has damaged is passed over.

use std::fs::{self, DirBuilder, DirEntry, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::content::Digest;
use super::event::{Context, Survivors};
use super::record::Entry;
use crate::error::{Error, Result};

const EXTENSION: &str = ".seen";
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);
/// Some hundred thousand tool calls with no compaction between them. A larger log counts as damaged.
const MAX_LOG_BYTES: u64 = 64 << 20;

pub struct Store {
    pub(super) folder: PathBuf,
}

pub(super) struct Log {
    path: PathBuf,
    file: File,
}

impl Store {
    pub fn in_cache(cache_folder: &Path) -> Self {
        Self { folder: cache_folder.join("loadlint").join("guard") }
    }

    pub(super) fn open(&self, context: &Context) -> Result<Log> {
        self.open_named(&log_name(context))
    }

    pub(super) fn open_launch(&self, context: &Context) -> Result<Log> {
        self.open_named(&launch_log_name(context))
    }

    /// What is appended to a log that has been voided since it was opened is lost with it, as it should be.
    fn open_named(&self, name: &str) -> Result<Log> {
        let path = self.folder.join(name);
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.read(true).append(true).create(true);
        let file = options.open(&path).or_else(|_| {
            self.make_folder()?;
            options.open(&path)
        });
        Ok(Log { file: file.map_err(|cause| Error::file(&path, cause))?, path })
    }

    pub(super) fn make_folder(&self) -> io::Result<()> {
        let mut folders = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        folders.recursive(true).create(&self.folder)
    }

    /// Forgets what a context has seen. Without a subagent it does so for all of the session's contexts, because older clients do not
    /// say which of them was compacted.
    pub(super) fn void(&self, context: &Context, survivors: Survivors) -> Result<()> {
        let prefix = if context.agent.is_some() { log_name(context) } else { context.session.to_string() };
        let is_void = |name: &str| match survivors {
            Survivors::All => false,
            Survivors::Launch => name.starts_with(&prefix) && name != launch_log_name(context),
            Survivors::None => name.starts_with(&prefix),
        };
        let mut logs = self.logs().filter(|log| is_void(&log.file_name().to_string_lossy()));
        logs.try_for_each(|log| match fs::remove_file(log.path()) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::file(&log.path(), cause)),
            _ => Ok(()),
        })
    }

    pub(super) fn prune(&self) {
        let age = |log: &DirEntry| log.metadata().ok()?.modified().ok()?.elapsed().ok();
        for log in self.logs().filter(|log| age(log).is_some_and(|age| age > KEPT_FOR)) {
            // The next session tries again.
            fs::remove_file(log.path()).ok();
        }
    }

    fn logs(&self) -> impl Iterator<Item = DirEntry> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        entries.filter(|entry| entry.file_name().to_string_lossy().ends_with(EXTENSION))
    }
}

fn log_name(context: &Context) -> String {
    let agent = context.agent.map(|agent| format!("-{agent}")).unwrap_or_default();
    format!("{}{agent}{EXTENSION}", context.session)
}

fn launch_log_name(context: &Context) -> String {
    format!("{}-launch{EXTENSION}", context.session)
}

impl Log {
    pub fn append(&mut self, entry: &Entry) -> Result<()> {
        // The line break comes first, to end whatever a killed hook left unfinished.
        let line = serde_json::to_string(entry).map(|json| format!("\n{} {} {json}", entry.file, Digest::of(&json)));
        let written = line.map_err(io::Error::from).and_then(|line| self.file.write_all(line.as_bytes()));
        written.map_err(|cause| Error::file(&self.path, cause))
    }

    pub fn entries_for(self, file: Digest) -> Result<Vec<Entry>> {
        let read = || {
            let mut bytes = Vec::new();
            match self.file.metadata()?.len() {
                size @ ..=MAX_LOG_BYTES => drop((&self.file).take(size).read_to_end(&mut bytes)?),
                _ => fs::remove_file(&self.path)?,
            }
            Ok(bytes)
        };
        let bytes = read().map_err(|cause: io::Error| Error::file(&self.path, cause))?;
        let prefix = format!("{file} ");
        let intact = |line: &str| {
            let (checksum, json) = line.strip_prefix(&prefix)?.split_once(' ')?;
            serde_json::from_str(json)
                .ok()
                .filter(|it: &Entry| it.file == file && checksum == Digest::of(json).to_string())
        };
        Ok(String::from_utf8_lossy(&bytes).lines().filter_map(intact).collect())
    }
}
