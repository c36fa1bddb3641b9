//! One path on the real disk: its kind, its content up to a limit, and its real path.

use std::fs::{self, File, FileType};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{Allowance, Contents, Kind};
use crate::paths;
use crate::text::Bytes;

pub(super) fn kind_of(file_type: FileType) -> Kind {
    match file_type {
        _ if file_type.is_file() => Kind::File,
        _ if file_type.is_dir() => Kind::Folder,
        _ if file_type.is_symlink() => Kind::Link,
        _ => Kind::Special,
    }
}

/// Reads a path that nothing is known about, following links. Only a regular file is opened.
pub fn read_file(path: &Path, limit: Bytes) -> io::Result<Contents> {
    if fs::metadata(path)?.is_file() {
        read_regular_file(path, limit, &Allowance::default())
    } else {
        Err(io::Error::other("not a regular file"))
    }
}

pub(super) fn read_regular_file(path: &Path, limit: Bytes, allowance: &Allowance) -> io::Result<Contents> {
    let file = File::open(path)?;
    let size = Bytes(file.metadata()?.len());
    if size > limit {
        return Ok(Contents::TooLarge(size));
    }
    allowance.take(size)?;
    let mut bytes = Vec::with_capacity(size.0 as usize);
    // The file may be growing as we read it.
    file.take(size.0).read_to_end(&mut bytes)?;
    Ok(Contents::Bytes(bytes))
}

/// The path with its links resolved, in the form that people and git write: on Windows, without `\\?\`.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = fs::canonicalize(path)?;
    if cfg!(target_os = "linux") {
        return Ok(with_stored_names(&real));
    }
    let plain = real.to_str().and_then(|text| text.strip_prefix(r"\\?\")).filter(|rest| rest.get(1..2) == Some(":"));
    Ok(plain.map(PathBuf::from).unwrap_or(real))
}

/// A real path in the letter case that its disk stores, so that one file has one path.
///
/// macOS and Windows give that by themselves. Linux repeats what it was asked, on a Windows drive under WSL for one.
fn with_stored_names(path: &Path) -> PathBuf {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return path.to_owned() };
    let other_case = [name.to_ascii_uppercase(), name.to_ascii_lowercase()].into_iter().find(|other| other != name);
    if other_case.is_some_and(|other| folder.join(other).symlink_metadata().is_err()) {
        return path.to_owned();
    }
    let names = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let stored = names.filter(|stored| paths::is_spelled_like(name, stored)).max_by_key(|stored| stored == name);
    with_stored_names(folder).join(stored.as_deref().unwrap_or(name))
}
