//! The journal: what a write is about to do, kept on disk until it is done, for the next run to find.
//!
//! It is a folder with two files: a `.gitignore`, which keeps it out of commits, and the list of changes. A repository
//! or an archive could bring such a folder too. So the list is named for the inode and the time of birth that the
//! system gave to that `.gitignore`, which no copy has, and a list with any other name is never read.

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use super::Change;
use super::atomic::{create_new, remove_folder_if_present, remove_if_present, sync_folder};
use crate::error::{Error, Result};
use crate::paths;
use crate::text::Bytes;
use crate::tree::{Contents, read_file};

const FOLDER: &str = ".loadlint-write";
const MARKER: &str = ".gitignore";
const MARKER_TEXT: &str = "# loadlint keeps this folder while it writes. Its next write removes it.\n*\n";

pub(super) struct Journal {
    top: PathBuf,
    /// Empty until the marker is there.
    stamp: String,
    pub changes: Vec<Change>,
    /// The folders that the changes need and that were not there, each before its parent.
    new_folders: Vec<PathBuf>,
}

/// Paths count from the top, so that the project can be moved. They need not be UTF-8.
#[derive(Default, Serialize, Deserialize)]
struct Stored {
    /// Path, text before, text after.
    changes: Vec<(OsString, Option<String>, String)>,
    new_folders: Vec<OsString>,
}

impl Journal {
    pub fn begin(top: &Path, changes: &[Change]) -> Result<Self> {
        let is_absent = |folder: &&Path| folder.symlink_metadata().is_err();
        let absent = changes.iter().flat_map(|change| change.path.ancestors().skip(1).take_while(is_absent));
        let mut new_folders: Vec<PathBuf> = absent.map(Path::to_owned).collect();
        new_folders.sort_by(|a, b| b.cmp(a));
        new_folders.dedup();

        let mut journal = Self { top: top.to_owned(), stamp: String::new(), changes: changes.to_vec(), new_folders };
        let folder = journal.folder();
        let failed = |cause| Error::file(&folder, format!("cannot keep the journal of this write here: {cause}"));
        fs::create_dir(&folder).map_err(failed)?;
        if let Err(cause) = journal.store() {
            journal.end().ok();
            return Err(failed(cause));
        }
        Ok(journal)
    }

    /// The journal that an interrupted run left. Anything else in its place is an error, and is left alone.
    pub fn find(top: &Path) -> Result<Option<Self>> {
        let folder = top.join(FOLDER);
        if folder.symlink_metadata().is_err_and(|cause| cause.kind() == ErrorKind::NotFound) {
            return Ok(None);
        }
        let Some((stamp, stored)) = read_own(&folder).map_err(|cause| Error::file(&folder, cause))? else {
            return Err(Error::with_help(
                format!("{}: this is not a journal that your loadlint made here, so it is not used", folder.display()),
                "it was copied, or another user's write was interrupted. Look for half-written changes, then delete it",
            ));
        };
        let change = |(path, before, after)| Change { path: top.join::<OsString>(path), before, after };
        let changes = stored.changes.into_iter().map(change).collect();
        let new_folders = stored.new_folders.iter().map(|folder| top.join(folder)).collect();
        Ok(Some(Self { top: top.to_owned(), stamp, changes, new_folders }))
    }

    pub fn folder(&self) -> PathBuf {
        self.top.join(FOLDER)
    }

    /// The name of this write's temporary folder, beside any of its files.
    pub fn temporary_name(&self) -> String {
        format!(".loadlint-{}.tmp", self.stamp)
    }

    /// The file whose text the new files hold.
    pub fn original(&self) -> Option<&Path> {
        let last = self.changes.last()?;
        last.before.is_some().then_some(&last.path)
    }

    pub fn remove_temporary_folders(&self) -> Result<()> {
        let name = self.temporary_name();
        self.changes.iter().try_for_each(|change| remove_folder_if_present(&paths::parent(&change.path).join(&name)))
    }

    /// Removes the journal, the temporary folders, and the new folders that are empty.
    pub fn end(self) -> Result<()> {
        self.remove_temporary_folders()?;
        for folder in &self.new_folders {
            // This fails on a folder that holds something, which should then stay.
            fs::remove_dir(folder).ok();
        }
        let folder = self.folder();
        remove_if_present(&folder.join(list_name(&self.stamp)))?;
        remove_if_present(&folder.join(MARKER))?;
        fs::remove_dir(&folder).map_err(|cause| Error::file(&folder, cause))
    }

    fn store(&mut self) -> io::Result<()> {
        let folder = self.folder();
        let mut marker = create_new(&folder.join(MARKER), false)?;
        marker.write_all(MARKER_TEXT.as_bytes())?;
        marker.sync_all()?;
        drop(marker);
        self.stamp = stamp(&folder.join(MARKER).symlink_metadata()?);

        let from_top = |path: &Path| path.strip_prefix(&self.top).unwrap_or(path).as_os_str().to_owned();
        let stored_change = |change: &Change| (from_top(&change.path), change.before.clone(), change.after.clone());
        let stored = Stored {
            changes: self.changes.iter().map(stored_change).collect(),
            new_folders: self.new_folders.iter().map(|folder| from_top(folder)).collect(),
        };
        let mut list = create_new(&folder.join(list_name(&self.stamp)), true)?;
        list.write_all(&serde_json::to_vec(&stored)?)?;
        list.sync_all()?;
        sync_folder(&folder);
        sync_folder(&self.top);
        Ok(())
    }
}

fn list_name(stamp: &str) -> String {
    format!("{stamp}.json")
}

/// The stamp and the list, or `None` if the folder is not one that this user's run made in this place.
fn read_own(folder: &Path) -> io::Result<Option<(String, Stored)>> {
    if !folder.symlink_metadata()?.is_dir() {
        return Ok(None);
    }
    let marker = folder.join(MARKER);
    let stamp = marker.symlink_metadata().map(|metadata| stamp(&metadata)).unwrap_or_default();
    let mut stored = Stored::default();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, metadata) = (entry.path(), entry.metadata()?);
        if !metadata.is_file() {
            return Ok(None);
        } else if path == marker {
            let text = read_file(&path, Bytes::of(MARKER_TEXT.as_bytes()))?;
            if !matches!(text, Contents::Bytes(text) if text.is_empty() || text == MARKER_TEXT.as_bytes()) {
                return Ok(None);
            }
        } else if !stamp.is_empty() && entry.file_name() == *list_name(&stamp) && is_mine(&metadata, folder)? {
            stored = match serde_json::from_slice(&fs::read(&path)?) {
                // The run ended while it wrote the list, and so before it changed any file.
                Err(cause) if cause.is_eof() => Stored::default(),
                parsed => parsed?,
            };
        } else {
            return Ok(None);
        }
    }
    Ok(Some((stamp, stored)))
}

/// What tells a file from every copy of it.
fn stamp(metadata: &Metadata) -> String {
    let born = metadata.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    let born = born.map(|time| time.as_nanos().to_string());
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let time = born.unwrap_or_else(|| format!("{}{:09}", metadata.ctime(), metadata.ctime_nsec()));
        format!("{}-{time}", metadata.ino())
    }
    #[cfg(not(unix))]
    born.unwrap_or_else(|| "0".to_owned())
}

/// Compares with a new file, because some file systems give every file the same owner.
#[cfg(unix)]
fn is_mine(metadata: &Metadata, folder: &Path) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;
    Ok(tempfile::tempfile_in(paths::parent(folder))?.metadata()?.uid() == metadata.uid())
}

#[cfg(not(unix))]
fn is_mine(_metadata: &Metadata, _folder: &Path) -> io::Result<bool> {
    Ok(true)
}
