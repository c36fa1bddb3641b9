//! One file to write, and making its text from edits.

use std::path::PathBuf;

use crate::lint::Edit;
use crate::tree::{Overlay, Tree};

#[derive(Clone, Debug)]
pub struct Change {
    /// A real path.
    pub path: PathBuf,
    /// `None` for a new file.
    pub before: Option<String>,
    pub after: String,
}

/// The tree as it would be once the changes are written.
pub fn overlay<'a, 'c>(base: &'a dyn Tree, changes: impl IntoIterator<Item = &'c Change>) -> Overlay<'a> {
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
