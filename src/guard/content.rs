//! A file as the Read tool shows it, and the hashes that stand for text in the record.

use std::borrow::Cow;
use std::fmt;
use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::lines::Lines;
use crate::clients::claude::limits;
use crate::text::{Bytes, Source, js_trim, without_bom};
use crate::tree::{Contents, read_file, real_path};

/// Every Read hashes its file, so a log or a dump must not be taken for something that a context could hold.
const MAX_MARKDOWN: Bytes = Bytes(32 << 20);

/// Another build may hash differently, which only makes what was recorded unseen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Digest(u64);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(bytes.as_ref());
        Self(hasher.finish())
    }

    pub fn of_file(real_path: &Path) -> Self {
        Self::of(real_path.as_os_str().as_encoded_bytes())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

pub(super) struct Content {
    /// Stands for the real path, so a link and its target are one file.
    pub file: Digest,
    pub hash: Digest,
    pub source: Source,
}

impl Content {
    pub fn new(real_path: &Path, text: &str) -> Self {
        let text = as_shown(text).into_owned();
        Self { file: Digest::of_file(real_path), hash: Digest::of(&text), source: Source::new(text) }
    }

    pub fn read(path: &Path) -> io::Result<Self> {
        let real = real_path(path)?;
        let limit = if is_markdown(path) { MAX_MARKDOWN } else { limits().file_bytes };
        match read_file(&real, limit)? {
            Contents::Bytes(bytes) => Ok(Self::new(&real, &String::from_utf8_lossy(&bytes))),
            Contents::TooLarge(size) => Err(io::Error::other(format!("at {size} bytes it is too large to Read"))),
        }
    }

    /// The lines that `text` has right, when it stands at `first_line`.
    ///
    /// The file may have changed since the tool ran, and a first page can end inside a line.
    pub fn matching(&self, first_line: usize, text: &str) -> Lines {
        let text = as_shown(text);
        let pairs = self.source.text().split('\n').zip(1..).skip(first_line - 1).zip(text.split('\n'));
        pairs
            .filter(|((on_disk, _), given)| on_disk.trim_end() == given.trim_end())
            .map(|((_, line), _)| line)
            .collect()
    }

    /// The lines with text that are not among `seen`, and the blank ones between two such.
    pub fn missing(&self, seen: &Lines) -> Lines {
        let with_text = (1..=self.source.line_count()).filter(|&line| !is_blank(self.source.line(line)));
        let (mut runs, mut last_missing) = (Vec::new(), None);
        for line in with_text {
            if seen.contains(line) {
                last_missing = None;
            } else {
                runs.push(last_missing.unwrap_or(line)..line + 1);
                last_missing = Some(line);
            }
        }
        runs.into_iter().collect()
    }
}

/// Without a byte order mark, and with LF line ends.
pub(super) fn as_shown(text: &str) -> Cow<'_, str> {
    let text = without_bom(text);
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() }
}

pub(super) fn is_blank(line: &str) -> bool {
    js_trim(line).is_empty()
}

pub(super) fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
}
