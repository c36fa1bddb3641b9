//! Paths as git reads and prints them: bytes, with `/`, relative to the folder in which it runs.

use std::ffi::OsString;
use std::path::Path;

use crate::paths;

/// How git spells `path` when it runs in `root`, which `path` may lie above.
pub(super) fn route(root: &Path, path: &Path) -> Option<Vec<u8>> {
    root.ancestors().enumerate().find_map(|(steps, folder)| Some([b"../".repeat(steps), key(folder, path)?].concat()))
}

/// How git spells `path`.
pub(super) fn key(root: &Path, path: &Path) -> Option<Vec<u8>> {
    let to_slash = |&byte: &u8| if byte == std::path::MAIN_SEPARATOR as u8 { b'/' } else { byte };
    Some(paths::below(root, path)?.iter().map(to_slash).collect())
}

/// A name as git prints it: raw bytes on Unix, UTF-8 elsewhere.
pub(super) fn os_string(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec());
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
