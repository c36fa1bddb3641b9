//! Writing several files: all of them or none.

use std::path::Path;

use super::journal::Journal;
use super::{Change, atomic, linked};
use crate::error::{Error, Result};

/// The caller holds the lock on `top`. See [`super::Lock::write`].
pub(super) fn write_all(top: &Path, changes: &[Change]) -> Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    let unchanged = |failure: Error| Error::with_help(failure.to_string(), "nothing was changed");
    let changes = &linked::once_for_each_file(changes).map_err(unchanged)?;
    changes.iter().try_for_each(atomic::check).map_err(unchanged)?;
    let journal = Journal::begin(top, changes).map_err(unchanged)?;
    let temporary_name = journal.temporary_name();
    let mut outcome = Ok(());
    for (done, change) in changes.iter().enumerate() {
        let Err(failure) = atomic::apply(change, journal.original(), &temporary_name) else { continue };
        if let Err(stuck) = take_back(&changes[..done], change, &temporary_name) {
            return Err(Error::with_help(
                failure.to_string(),
                format!(
                    "no text is lost, but the files written before this one could not all be taken back ({stuck}). \
                     The next command that writes will try again"
                ),
            ));
        }
        outcome = Err(unchanged(failure));
        break;
    }
    // The files are in order either way, and the next run removes a journal that stays.
    journal.end().ok();
    outcome
}

fn take_back(written: &[Change], failed: &Change, temporary_name: &str) -> Result<()> {
    linked::restore_if_torn(failed)?;
    // A file that is written in place may have its new text although the step failed.
    if failed.before.is_some()
        && linked::has_hard_link(&failed.path)
        && atomic::expect_content(&failed.path, &failed.after).is_ok()
    {
        atomic::take_back(failed, temporary_name)?;
    }
    written.iter().rev().try_for_each(|change| atomic::take_back(change, temporary_name))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::PathBuf;

    use super::*;
    use crate::tree::real_path;

    fn change(path: PathBuf, before: Option<&str>, after: &str) -> Change {
        Change { path, before: before.map(str::to_owned), after: after.into() }
    }

    #[test]
    fn an_original_that_changed_stops_the_whole_write() {
        let scratch = tempfile::tempdir().unwrap();
        let root = real_path(scratch.path()).unwrap();
        fs::write(root.join("importer.md"), "@a.md").unwrap();
        fs::write(root.join("a.md"), "edited meanwhile").unwrap();
        let failure = write_all(
            &root,
            &[
                change(root.join("new/deep/part.md"), None, "two"),
                change(root.join("importer.md"), Some("@a.md"), "@a.md @part.md"),
                change(root.join("a.md"), Some("one two"), "one"),
            ],
        );
        assert!(failure.unwrap_err().to_string().contains("changed since it was read"));
        assert_eq!(fs::read_to_string(root.join("a.md")).unwrap(), "edited meanwhile");
        assert_eq!(fs::read_to_string(root.join("importer.md")).unwrap(), "@a.md");
        assert_eq!(fs::read_dir(&root).unwrap().count(), 2);
    }

    #[test]
    fn a_step_that_fails_takes_back_those_before_it() {
        let scratch = tempfile::tempdir().unwrap();
        let root = real_path(scratch.path()).unwrap();
        fs::write(root.join("a.md"), "one two").unwrap();
        let part = change(root.join("new/deep/part.md"), None, "two");
        let original = change(root.join("a.md"), Some("one two"), "one");
        // Only the first of the two can make the part.
        let failure = write_all(&root, &[part.clone(), original.clone(), part, original]).unwrap_err();
        assert_eq!(failure.help(), Some("nothing was changed"));
        assert_eq!(fs::read_to_string(root.join("a.md")).unwrap(), "one two");
        assert_eq!(fs::read_dir(&root).unwrap().count(), 1);
    }

    #[test]
    fn a_file_that_appeared_is_not_overwritten() {
        let scratch = tempfile::tempdir().unwrap();
        let root = real_path(scratch.path()).unwrap();
        fs::write(root.join("a.md"), "one two").unwrap();
        fs::write(root.join("part.md"), "theirs").unwrap();
        let changes = [change(root.join("part.md"), None, "two"), change(root.join("a.md"), Some("one two"), "one")];
        assert!(write_all(&root, &changes).is_err());
        assert_eq!(fs::read_to_string(root.join("part.md")).unwrap(), "theirs");
        assert_eq!(fs::read_to_string(root.join("a.md")).unwrap(), "one two");
    }
}
