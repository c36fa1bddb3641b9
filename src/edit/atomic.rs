//! Writing a file so that a reader, or a crash, finds either the old content or the new.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

use crate::error::{Error, Result};
use crate::paths;
use crate::text::Bytes;
use crate::tree::{Contents, read_file};

/// Makes a new file, with the mode that the user's umask gives. Fails if anything has that name.
pub fn create(path: &Path, content: &[u8]) -> Result<()> {
    let draft = draft(path, content, None).map_err(|cause| Error::file(path, cause))?;
    draft.persist_noclobber(path).map(drop).map_err(|failure| Error::file(path, failure.error))
}

/// Replaces the file at a real path and keeps its mode. Fails unless the file still holds `expected`.
pub fn replace(path: &Path, expected: &[u8], content: &[u8]) -> Result<()> {
    let attempt = || {
        let draft = draft(path, content, Some(fs::metadata(path)?.permissions()))?;
        if !matches!(read_file(path, Bytes::of(expected))?, Contents::Bytes(now) if now == expected) {
            return Err(io::Error::other("it has changed since it was read, so it was left alone"));
        }
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|cause| Error::file(path, cause))
}

/// The content, safely on disk beside `path`, under a name that no client loads.
fn draft(path: &Path, content: &[u8], mode: Option<Permissions>) -> io::Result<NamedTempFile> {
    let mut builder = Builder::new();
    #[cfg(unix)]
    if mode.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut file = builder.prefix(".loadlint-").suffix(".tmp").tempfile_in(paths::parent(path))?;
    file.write_all(content)?;
    if let Some(mode) = mode {
        file.as_file().set_permissions(mode)?;
    }
    file.as_file().sync_all()?;
    Ok(file)
}
