//! A file that is open in the editor, and the bytes that saving it would write.

use std::borrow::Cow;

use serde::Deserialize;

use super::position::{Lines, Span};
use super::uri::Location;
use crate::text::{line_end, without_bom};

pub struct Buffer {
    pub uri: String,
    pub location: Location,
    pub version: i64,
    pub text: String,
    /// Links let two buffers stand for one file. The one with the highest number here was edited last, and counts.
    pub last_edit: u64,
}

#[derive(Deserialize)]
pub struct Change {
    /// Without one, the text replaces the whole buffer. That is what the server asks for.
    range: Option<Span>,
    text: String,
}

impl Buffer {
    pub fn apply(&mut self, change: Change) {
        let Some(span) = change.range else {
            self.text = change.text;
            return;
        };
        let lines = Lines::as_in(&self.text, &self.text);
        let (start, end) = (lines.offset(span.start), lines.offset(span.end));
        self.text.replace_range(start..end.max(start), &change.text);
    }

    /// Editors hide a file's byte order mark and its encoding, and some hide its line ends too. They put these back
    /// when they save, and limits count them. Lines and columns are the same either way.
    pub fn as_saved(&self, on_disk: Option<Vec<u8>>) -> Vec<u8> {
        let Some(bytes) = on_disk else { return self.text.clone().into() };
        // What the editor would write in another encoding is unknown, so such a file is judged as it is saved.
        let Ok(saved) = std::str::from_utf8(&bytes) else { return bytes };
        if has_same_lines(saved, &self.text) && !self.text.starts_with('\u{feff}') {
            return bytes;
        }
        let text = without_bom(&self.text);
        let is_crlf = line_end(saved) == "\r\n";
        let text = if is_crlf && !text.contains('\r') { text.replace('\n', "\r\n") } else { text.to_owned() };
        let has_bom = [saved, &self.text].iter().any(|text| text.starts_with('\u{feff}'));
        if has_bom { format!("\u{feff}{text}").into() } else { text.into() }
    }

    /// A text to insert, with the line ends of this buffer.
    pub fn with_own_line_ends<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.text.contains('\r') { text.into() } else { text.replace("\r\n", "\n").into() }
    }
}

/// Whether two texts differ at most in LF against CRLF, and in a byte order mark.
pub fn has_same_lines(one: &str, other: &str) -> bool {
    without_bom(one).lines().eq(without_bom(other).lines()) && one.ends_with('\n') == other.ends_with('\n')
}
