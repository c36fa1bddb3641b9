//! Writing one file so that a reader, or a crash, finds either the old content or the new.
//!
//! The content goes into a temporary file, which is then renamed. That file lies in a temporary folder beside its
//! target, so it is on the same disk, and a `.gitignore` there keeps it out of commits if the run is killed.
//! A file with hard links is the exception: see `linked`.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::{Builder, NamedTempFile, PersistError, TempDir};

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

/// Writes one change, through a temporary folder with the given name.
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
    let temporary_folder = ignored_folder(folder, temporary_name).map_err(failed)?;
    let temporary = filled(temporary_folder.path(), &change.after, model).map_err(failed)?;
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
    unless_absent(path, fs::remove_file(path))
}

pub(super) fn remove_folder_if_present(path: &Path) -> Result<()> {
    unless_absent(path, fs::remove_dir_all(path))
}

fn unless_absent(path: &Path, removal: io::Result<()>) -> Result<()> {
    match removal {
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

/// A new folder that git ignores. It is removed when the value is dropped.
fn ignored_folder(parent: &Path, name: &str) -> io::Result<TempDir> {
    let folder = Builder::new().prefix(name).rand_bytes(0).tempdir_in(parent)?;
    create_new(&folder.path().join(".gitignore"), false)?.write_all(b"*\n")?;
    Ok(folder)
}

fn filled(folder: &Path, content: &str, model: Option<&Path>) -> io::Result<NamedTempFile> {
    let mut temporary =
        Builder::new().prefix("text").rand_bytes(0).make_in(folder, |path| create_new(path, model.is_some()))?;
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

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn git_ignores_what_a_killed_write_leaves() {
        let scratch = tempfile::tempdir().unwrap();
        let git = |args: &[&str]| {
            let mut git = Command::new("git");
            git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
            String::from_utf8(git.current_dir(scratch.path()).args(args).output().unwrap().stdout).unwrap()
        };
        git(&["init", "--quiet"]);
        fs::write(scratch.path().join("a.md"), "old").unwrap();
        let folder = ignored_folder(scratch.path(), "unfinished").unwrap();
        let _file = filled(folder.path(), "new", None).unwrap();
        assert_eq!(git(&["ls-files", "--others", "--exclude-standard"]), "a.md\n");
    }
}
