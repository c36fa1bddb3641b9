//! Writing a file that has hard links. A new file would not have them, so it is written in place.
//!
//! That takes three steps: lengthen the file, overwrite it, shorten it. The shorter text is padded with line breaks, so
//! between steps the file holds one of the two texts and some blank lines. What a crash within a step leaves can be
//! told from a user's edit, and is restored from the journal.

use std::collections::HashMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use super::Change;
use crate::error::{Error, Result};

const PADDING: u8 = b'\n';

/// The device and inode of a file that has more than one name.
#[cfg(unix)]
pub(super) fn shared_identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    let metadata = path.symlink_metadata().ok()?;
    (metadata.is_file() && metadata.nlink() > 1).then(|| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
pub(super) fn shared_identity(_path: &Path) -> Option<(u64, u64)> {
    None
}

pub(super) fn has_hard_link(path: &Path) -> bool {
    shared_identity(path).is_some()
}

/// The changes, with one for each file. Two names of a file must be given the same text.
pub(super) fn once_for_each_file(changes: &[Change]) -> Result<Vec<Change>> {
    let (mut seen, mut kept) = (HashMap::new(), Vec::new());
    // From the end, so that the last change stays the last.
    for change in changes.iter().rev() {
        match shared_identity(&change.path).and_then(|identity| seen.insert(identity, change)) {
            None => kept.push(change.clone()),
            Some(twin) if twin.after == change.after => {}
            Some(twin) => {
                let cause = format!("it is a hard link to {}, and the two need different changes", twin.path.display());
                return Err(Error::file(&change.path, cause));
            }
        }
    }
    kept.reverse();
    Ok(kept)
}

pub(super) fn overwrite(path: &Path, content: &str) -> io::Result<()> {
    let mut file = OpenOptions::new().write(true).open(path)?;
    let length = file.seek(SeekFrom::End(0))? as usize;
    // A full disk shows here, before any text is overwritten.
    file.write_all(&vec![PADDING; content.len().saturating_sub(length)])?;
    let mut padded = content.as_bytes().to_vec();
    padded.resize(length.max(content.len()), PADDING);
    file.rewind()?;
    file.write_all(&padded)?;
    file.sync_data()?;
    file.set_len(content.len() as u64)?;
    file.sync_all()
}

/// Puts the old text back into a file that `overwrite` left unfinished.
pub(super) fn restore_if_torn(change: &Change) -> Result<()> {
    let (path, Some(before)) = (&change.path, &change.before) else { return Ok(()) };
    let restore = || {
        let longest = before.len().max(change.after.len()) as u64;
        if has_hard_link(path) && fs::metadata(path)?.len() <= longest {
            let now = fs::read(path)?;
            if is_torn(&now, before.as_bytes(), change.after.as_bytes()) {
                return overwrite(path, before);
            }
        }
        Ok(())
    };
    restore().map_err(|cause| Error::file(path, cause))
}

fn is_torn(now: &[u8], before: &[u8], after: &[u8]) -> bool {
    if now == before || now == after {
        return false;
    }
    let is_padded = |text| now.strip_prefix(text).is_some_and(|rest| rest.iter().all(|&byte| byte == PADDING));
    let is_from = |text: &[u8], at: usize| now[at] == text.get(at).copied().unwrap_or(PADDING);
    let is_mixed = now.len() == before.len().max(after.len())
        && (0..now.len()).all(|at| is_from(before, at) || is_from(after, at));
    is_padded(before) || is_padded(after) || is_mixed
}

#[cfg(test)]
mod tests {
    use super::is_torn;

    #[test]
    fn an_unfinished_overwrite_is_told_from_an_edit() {
        let (long, short) = (b"one two three", b"three");
        for (before, after) in [(&long[..], &short[..]), (&short[..], &long[..])] {
            for torn in ["three\n\n", "thr two three", "three\n\n\nthree", "three\n\n\n\n\n\n\n\n"] {
                assert!(is_torn(torn.as_bytes(), before, after), "{torn:?}");
            }
            for other in ["one two three", "three", "one two", "one six three", "three\nmine", ""] {
                assert!(!is_torn(other.as_bytes(), before, after), "{other:?}");
            }
        }
    }
}
