//! Imports and links, which must lead to the same place from whichever file their text ends up in.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::links::Links;
use super::seams::markdown_start;
use crate::clients::claude::import_token;
use crate::document::Document;
use crate::paths;
use crate::tree::Tree;

pub struct Pointer {
    /// The `./` and `../` that a relative path starts with, or the whole path of a link to a heading of this file.
    /// Only this is ever replaced.
    pub span: Range<usize>,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Import,
    /// A link to a file or folder that exists.
    Link,
    /// A link to the heading at this offset.
    Anchor(usize),
}

pub struct Pointers {
    /// In order.
    pub all: Vec<Pointer>,
    /// Each link in reference style, in order: its offset, and where its definition lies.
    pub references: Vec<(usize, Range<usize>)>,
}

impl Pointers {
    /// `path` is where the document lies. `imports` gives the offset of each `@` whose path counts from its folder.
    pub fn of(tree: &dyn Tree, path: &Path, document: &Document, imports: impl Iterator<Item = usize>) -> Self {
        let text = document.source.text();
        let Links { destinations, references, anchors } = Links::of(text, markdown_start(document));
        let links = destinations.into_iter().filter_map(|destination| {
            let target = destination.target(text, tree, path)?;
            match anchors.find(&destination.anchor(text)) {
                Some(anchor) if target == path => {
                    Some(Pointer { span: destination.path, kind: Kind::Anchor(anchor.offset) })
                }
                _ if destination.path.is_empty() || destination.is_from_root(text) => None,
                _ => Some(Pointer { span: dots(text, destination.path.start), kind: Kind::Link }),
            }
        });
        let mut all: Vec<Pointer> =
            imports.map(|at| Pointer { span: dots(text, at + 1), kind: Kind::Import }).chain(links).collect();
        all.sort_by_key(|pointer| pointer.span.start);
        all.dedup_by(|later, earlier| later.span.start < earlier.span.end.max(earlier.span.start + 1));
        Self { all, references }
    }

    pub fn within(&self, span: &Range<usize>) -> &[Pointer] {
        let index = |offset: usize| self.all.partition_point(|pointer| pointer.span.start < offset);
        &self.all[index(span.start)..index(span.end)]
    }
}

impl Pointer {
    /// What its span becomes when its text moves from one folder to another.
    pub fn moved(&self, text: &str, from: &Path, to: &Path) -> String {
        let written = &text[self.span.clone()];
        if from == to || matches!(self.kind, Kind::Anchor(_)) {
            return written.to_owned();
        }
        let base: PathBuf = paths::join(from, written);
        let way = paths::route(to, &base);
        let way = if way.is_empty() { "./".to_owned() } else { way + "/" };
        match self.kind {
            Kind::Import => import_token(&way)[1..].to_owned(),
            _ => as_destination(&way),
        }
    }
}

/// A path as a Markdown link spells it.
pub fn as_destination(path: &str) -> String {
    let encode = |c: char| if " %#?()<>\"'".contains(c) { format!("%{:02X}", u32::from(c)) } else { c.to_string() };
    path.chars().map(encode).collect()
}

fn dots(text: &str, start: usize) -> Range<usize> {
    let mut rest = &text[start..];
    while let Some(shorter) = rest.strip_prefix("./").or_else(|| rest.strip_prefix("../")) {
        rest = shorter;
    }
    start..text.len() - rest.len()
}
