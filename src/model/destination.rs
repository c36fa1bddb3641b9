//! Where one link leads: the parts of its destination as written, and the file that they name.

use std::ops::Range;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::paths;
use crate::tree::{Repository, Resolved, Tree, resolve};

pub struct Destination {
    /// Up to a `?` or `#`. Empty in a link within one file.
    pub path: Range<usize>,
    /// After the `#`. Empty, at the end, if there is none.
    pub fragment: Range<usize>,
}

impl Destination {
    /// `span` holds a destination and nothing else.
    pub fn at(text: &str, span: Range<usize>) -> Self {
        let written = &text[span.clone()];
        let path_end = written.find(['?', '#']).map_or(span.end, |at| span.start + at);
        let fragment_start = written.find('#').map_or(span.end, |at| span.start + at + 1);
        Self { path: span.start..path_end, fragment: fragment_start..span.end }
    }

    /// The destination that `span` starts with, after the `(` of a link or the `:` of a definition.
    pub fn in_markdown(text: &str, span: Range<usize>) -> Option<Self> {
        let rest = text[span.clone()].trim_start();
        let start = span.end - rest.len();
        if let Some(inside) = rest.strip_prefix('<') {
            return Some(Self::at(text, start + 1..start + 1 + inside.find('>')?));
        }
        let (mut depth, mut is_escaped) = (0, false);
        let length = rest.find(|c: char| {
            match c {
                '(' if !is_escaped => depth += 1,
                ')' if !is_escaped => depth -= 1,
                _ => {}
            }
            is_escaped = c == '\\' && !is_escaped;
            depth < 0 || c.is_ascii_whitespace()
        });
        Some(Self::at(text, start..start + length.unwrap_or(rest.len())))
    }

    pub fn is_from_root(&self, text: &str) -> bool {
        text[self.path.clone()].starts_with('/')
    }

    /// The name of the heading that it leads to, or nothing.
    pub fn anchor(&self, text: &str) -> String {
        decoded(&text[self.fragment.clone()])
    }

    /// Its path, as a file system would spell it.
    pub fn decoded_path(&self, text: &str) -> String {
        decoded(&text[self.path.clone()])
    }

    /// The real path that it leads to from `file`, if a file or folder is there.
    pub fn target(&self, text: &str, tree: &dyn Tree, file: &Path) -> Option<PathBuf> {
        let written = self.decoded_path(text);
        let has_scheme = written.split('/').next().is_some_and(|first| first.contains(':'));
        if has_scheme || written.starts_with("//") {
            return None;
        }
        if written.is_empty() {
            return Some(file.to_owned());
        }
        let path = match written.strip_prefix('/') {
            Some(rest) => paths::join(&Repository::top_of(tree.root()), rest),
            None => paths::join(paths::parent(file), &written),
        };
        // A link may lead to a checkout beside this one. Nothing there is opened.
        match resolve(tree, false, tree.root(), Path::new(&paths::route(tree.root(), &path))).ok()? {
            Resolved::Found(real, _) => Some(real),
            Resolved::Missing(left_out) if tree.is_sparse() && tree.is_tracked(&left_out) => Some(left_out),
            _ => None,
        }
    }
}

/// Without Markdown's backslashes and a URL's percent signs.
fn decoded(written: &str) -> String {
    let mut plain = String::with_capacity(written.len());
    let mut chars = written.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped = if c == '\\' { chars.next_if(char::is_ascii_punctuation) } else { None };
        plain.push(escaped.unwrap_or(c));
    }
    percent_decode_str(&plain.replace("&amp;", "&")).decode_utf8_lossy().into_owned()
}
