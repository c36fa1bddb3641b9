//! Writing one file so that a reader, or a crash, finds either the old content or the new.
//!
//! The content goes into a temporary file in the same folder, which is then renamed. A file with hard links is the
//! exception: see `linked`.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::{Builder, NamedTempFile, PersistError};

use super::{Change, access, linked};
use crate::error::{Error, Result};
use crate::paths;
use crate::text::Bytes;
use crate::tree::{Contents, read_file, real_path};

/// Fails unless the file is as it was read, and may be replaced.
pub(super) fn check(change: &Change) -> Result<()> {
    let path = &change.path;
    match &change.before {
        Some(before) => expect_content(path, before).and_then(|()| access::check_replaceable(path)),
        None if path.symlink_metadata().is_ok() => Err(Error::file(path, "something already has this name")),
        None => Ok(()),
    }
}

/// Writes one change, through a temporary file with the given name.
///
/// A new file gets the owner and mode of `original`. Without one, it gets what the user's umask gives.
pub(super) fn apply(change: &Change, original: Option<&Path>, temporary_name: &str) -> Result<()> {
    let (path, folder) = (&change.path, paths::parent(&change.path));
    let failed = |cause: io::Error| Error::file(path, cause);
    make_real_folder(folder, original)?;
    if linked::has_hard_link(path) {
        check(change)?;
        return linked::overwrite(path, &change.after).map_err(failed);
    }
    let model = if change.before.is_some() { Some(path.as_path()) } else { original };
    let temporary = filled(folder, temporary_name, &change.after, model).map_err(failed)?;
    // An editor takes no lock, so look again as late as possible.
    check(change)?;
    let renamed = if change.before.is_some() { temporary.persist(path) } else { persist_as_new(temporary, path) };
    renamed.map_err(|failure| failed(failure.error))?;
    sync_folder(folder);
    Ok(())
}

/// Renames a file to a name that nothing has.
///
/// Some disks, such as exFAT, have no hard links and no rename that refuses to replace. There, one last look must do.
fn persist_as_new(temporary: NamedTempFile, path: &Path) -> std::result::Result<File, PersistError> {
    temporary.persist_noclobber(path).or_else(|failure| {
        let is_unsupported = matches!(failure.error.kind(), ErrorKind::PermissionDenied | ErrorKind::Unsupported);
        let is_free = path.symlink_metadata().is_err_and(|cause| cause.kind() == ErrorKind::NotFound);
        if is_unsupported && is_free { failure.file.persist(path) } else { Err(failure) }
    })
}

/// Reverses a change, unless the file was edited after it.
pub(super) fn take_back(change: &Change, temporary_name: &str) -> Result<()> {
    let path = &change.path;
    let Some(before) = &change.before else {
        return remove(path, &change.after);
    };
    let reversed = Change { path: path.clone(), before: Some(change.after.clone()), after: before.clone() };
    apply(&reversed, None, temporary_name)
}

/// Removes a file, unless it was edited after `content` was read from it.
pub fn remove(path: &Path, content: &str) -> Result<()> {
    expect_content(path, content)?;
    remove_if_present(path)
}

/// Whether the file has another name too.
pub fn is_linked(path: &Path) -> bool {
    path.is_symlink() || linked::has_hard_link(path)
}

pub(super) fn remove_if_present(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if !matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Err(Error::file(path, cause))
        }
        _ => Ok(()),
    }
}

/// Makes a new file. On Unix, only its owner can read a private one.
pub(super) fn create_new(path: &Path, is_private: bool) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if is_private { 0o600 } else { 0o666 });
    #[cfg(not(unix))]
    let _ = is_private;
    options.write(true).create_new(true).open(path)
}

/// Puts a folder's names on disk, so that a power cut keeps the order of the writes. Not every system can.
pub(super) fn sync_folder(folder: &Path) {
    File::open(folder).and_then(|folder| folder.sync_all()).ok();
}

pub(super) fn expect_content(path: &Path, expected: &str) -> Result<()> {
    let failed = |cause: io::Error| Error::file(path, cause);
    let now = read_file(path, Bytes::of(expected.as_bytes())).map_err(failed)?;
    let is_same = matches!(now, Contents::Bytes(now) if now == expected.as_bytes());
    if !is_same || path.is_symlink() {
        return Err(Error::file(path, "it has changed since it was read, so it was left alone"));
    }
    Ok(())
}

fn filled(folder: &Path, name: &str, content: &str, model: Option<&Path>) -> io::Result<NamedTempFile> {
    let mut temporary =
        Builder::new().prefix(name).rand_bytes(0).make_in(folder, |path| create_new(path, model.is_some()))?;
    temporary.as_file_mut().write_all(content.as_bytes())?;
    if let Some(model) = model {
        access::copy(model, temporary.as_file())?;
    }
    temporary.as_file().sync_all()?;
    Ok(temporary)
}

fn make_real_folder(folder: &Path, original: Option<&Path>) -> Result<()> {
    let failed = |cause: io::Error| Error::file(folder, cause);
    if folder.symlink_metadata().is_err() && folder.parent().is_some() {
        make_real_folder(paths::parent(folder), original)?;
        fs::create_dir(folder).map_err(failed)?;
        if let Some(original) = original {
            access::copy_owner_to_folder(original, folder).map_err(failed)?;
        }
        sync_folder(paths::parent(folder));
    }
    if real_path(folder).map_err(failed)? != folder {
        return Err(Error::file(folder, "it has become a link since it was read"));
    }
    Ok(())
}
