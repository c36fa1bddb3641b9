//! A set of files to write, and writing all of them or none.

use std::fs::{self, Permissions};
use std::path::{Path, PathBuf};

use super::atomic::{create, replace};
use crate::error::{Error, Result};
use crate::lint::Edit;
use crate::paths;
use crate::tree::{Overlay, Tree, real_path};

#[derive(Clone, Debug)]
pub struct Change {
    /// A real path.
    pub path: PathBuf,
    /// `None` for a new file.
    pub before: Option<String>,
    pub after: String,
}

/// The tree as it would be once the changes are written.
pub(super) fn overlay<'a, 'c>(base: &'a dyn Tree, changes: impl IntoIterator<Item = &'c Change>) -> Overlay<'a> {
    Overlay::new(base, changes.into_iter().map(|it| (it.path.clone(), it.after.clone().into_bytes())).collect())
}

/// `edits` are in order and do not overlap.
pub(super) fn edited<'e>(text: &str, edits: impl IntoIterator<Item = &'e Edit>) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        result.extend([&text[copied..edit.span.start], &edit.text]);
        copied = edit.span.end;
    }
    result + &text[copied..]
}

/// The line break that a text uses, going by its first.
pub(super) fn line_end(text: &str) -> &'static str {
    if text.find('\n').is_some_and(|at| text[..at].ends_with('\r')) { "\r\n" } else { "\n" }
}

/// Writes the changes in order. If one fails, those before it are taken back.
///
/// New files get the mode of the last file, whose text they hold: a private file has private parts.
pub fn write(changes: &[Change]) -> Result<()> {
    let Some(last) = changes.last() else { return Ok(()) };
    let mode = fs::metadata(&last.path).map_err(|cause| Error::file(&last.path, cause))?.permissions();
    let mut folders = Vec::new();
    for (done, change) in changes.iter().enumerate() {
        let Err(failure) = write_one(change, &mode, &mut folders) else { continue };
        let stuck = changes[..done].iter().rev().find_map(|change| take_back(change).err());
        for folder in folders.iter().rev() {
            // This fails only on a folder that holds something, which should then stay.
            fs::remove_dir(folder).ok();
        }
        return Err(match stuck {
            None => Error::with_help(failure.to_string(), "nothing was changed"),
            Some(stuck) => Error::with_help(
                failure.to_string(),
                format!("no text is lost, but the files written before this one could not all be taken back ({stuck})"),
            ),
        });
    }
    Ok(())
}

fn write_one(change: &Change, mode: &Permissions, made: &mut Vec<PathBuf>) -> Result<()> {
    make_real_folder(paths::parent(&change.path), made)?;
    match &change.before {
        Some(before) => replace(&change.path, before.as_bytes(), change.after.as_bytes()),
        None => {
            create(&change.path, change.after.as_bytes())?;
            // Some file systems have no modes to set.
            fs::set_permissions(&change.path, mode.clone()).ok();
            Ok(())
        }
    }
}

fn make_real_folder(folder: &Path, made: &mut Vec<PathBuf>) -> Result<()> {
    if folder.symlink_metadata().is_err() && folder.parent().is_some() {
        make_real_folder(paths::parent(folder), made)?;
        fs::create_dir(folder).map_err(|cause| Error::file(folder, cause))?;
        made.push(folder.to_owned());
    }
    match real_path(folder).map_err(|cause| Error::file(folder, cause))? == folder {
        true => Ok(()),
        false => Err(Error::file(folder, "it has become a link since it was read")),
    }
}

fn take_back(change: &Change) -> Result<()> {
    match &change.before {
        Some(before) => replace(&change.path, change.after.as_bytes(), before.as_bytes()),
        None => fs::remove_file(&change.path).map_err(|cause| Error::file(&change.path, cause)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(path: PathBuf, before: Option<&str>, after: &str) -> Change {
        Change { path, before: before.map(str::to_owned), after: after.into() }
    }

    #[test]
    fn an_original_that_changed_takes_everything_back() {
        let scratch = tempfile::tempdir().unwrap();
        let root = real_path(scratch.path()).unwrap();
        fs::write(root.join("importer.md"), "@a.md").unwrap();
        fs::write(root.join("a.md"), "edited meanwhile").unwrap();
        let failure = write(&[
            change(root.join("new/deep/part.md"), None, "two"),
            change(root.join("importer.md"), Some("@a.md"), "@a.md @part.md"),
            change(root.join("a.md"), Some("one two"), "one"),
        ]);
        assert!(failure.unwrap_err().to_string().contains("changed since it was read"));
        assert_eq!(fs::read_to_string(root.join("a.md")).unwrap(), "edited meanwhile");
        assert_eq!(fs::read_to_string(root.join("importer.md")).unwrap(), "@a.md");
        assert_eq!(fs::read_dir(&root).unwrap().count(), 2);
    }

    #[test]
    fn a_file_that_appeared_is_not_overwritten() {
        let scratch = tempfile::tempdir().unwrap();
        let root = real_path(scratch.path()).unwrap();
        fs::write(root.join("a.md"), "one two").unwrap();
        fs::write(root.join("part.md"), "theirs").unwrap();
        let changes = [change(root.join("part.md"), None, "two"), change(root.join("a.md"), Some("one two"), "one")];
        assert!(write(&changes).is_err());
        assert_eq!(fs::read_to_string(root.join("part.md")).unwrap(), "theirs");
        assert_eq!(fs::read_to_string(root.join("a.md")).unwrap(), "one two");
    }
}
