//! Between `file:` URIs and paths.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::paths;
use crate::tree::real_path;

/// Linux and macOS open no longer path.
const MAX_PATH_BYTES: usize = 4_096;
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b':');

/// A path as the editor names it, and as the disk does.
#[derive(Clone, PartialEq)]
pub struct Location {
    pub named: PathBuf,
    /// With every link resolved, as far as the path exists.
    pub real: PathBuf,
}

impl Location {
    /// `None` for all but a file of this machine, such as `untitled:` and `git:`.
    pub fn of(uri: &str) -> Option<Self> {
        let named = paths::join(Path::new(""), path_text(uri, cfg!(windows))?);
        // Each folder on the way may be looked up, so the cost grows with the square of the length.
        if named.as_os_str().len() > MAX_PATH_BYTES {
            return None;
        }
        let real = named.ancestors().find_map(|known| {
            let rest = named.strip_prefix(known).ok()?;
            Some(paths::join(&real_path(known).ok()?, rest))
        })?;
        Some(Self { named, real })
    }
}

pub fn from_path(path: &Path) -> String {
    let slashed = paths::slashed(path);
    let start = match slashed.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    format!("{start}{}", utf8_percent_encode(&slashed, ESCAPED))
}

fn path_text(uri: &str, is_windows: bool) -> Option<String> {
    let (_, rest) = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", rest),
    };
    let path = percent_decode_str(path).decode_utf8().ok()?;
    let is_local = host.is_empty() || host.eq_ignore_ascii_case("localhost");
    match path.as_bytes() {
        _ if !is_local => is_windows.then(|| format!("//{host}{path}")),
        [b'/', _, b':', ..] if is_windows => Some(path[1..].into()),
        [b'/', ..] if !is_windows => Some(path.into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_file_gives_its_path() {
        for (uri, is_windows, path) in [
            ("file:///a%20b/%E4%B8%AD%23.md", false, Some("/a b/中#.md")),
            ("FILE://localhost/a", false, Some("/a")),
            ("file:/a", false, Some("/a")),
            ("file:///c%3A/a", true, Some("c:/a")),
            ("file:///C:/a", true, Some("C:/a")),
            ("file://server/share/a", true, Some("//server/share/a")),
            ("file://server/share/a", false, None),
            ("file:a", false, None),
            ("git:/a", false, None),
        ] {
            assert_eq!(path_text(uri, is_windows).as_deref(), path, "{uri}");
        }
        let uris = ["/a b/中#%.md", "C:/a", "//server/a"].map(|path| from_path(Path::new(path)));
        assert_eq!(uris, ["file:///a%20b/%E4%B8%AD%23%25.md", "file:///C:/a", "file://server/a"]);
    }
}
