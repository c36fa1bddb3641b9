//! How git holds one path: a mode, which gives its kind, and the id of an object.

use super::Kind;

/// A file or a link.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Blob {
    pub(super) is_link: bool,
    /// In hexadecimal. All zeros for a file in the work tree.
    pub(super) id: String,
}

impl Blob {
    pub fn kind(&self) -> Kind {
        if self.is_link { Kind::Link } else { Kind::File }
    }
}

/// What a checkout makes of an entry with this mode. A submodule becomes an empty folder.
pub(super) fn kind_of_mode(mode: u32) -> Option<Kind> {
    match mode & 0o170_000 {
        0o100_000 => Some(Kind::File),
        0o120_000 => Some(Kind::Link),
        0o160_000 => Some(Kind::Folder),
        _ => None,
    }
}

/// The same for a mode as git prints it.
pub(super) fn kind_of_printed_mode(mode: &[u8]) -> Option<Kind> {
    kind_of_mode(u32::from_str_radix(str::from_utf8(mode).ok()?, 8).ok()?)
}
