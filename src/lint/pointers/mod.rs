//! Pointers: the places where loaded text links to a Markdown document, or names one by its path.
//!
//! They are found by a byte search, kept with their document, and looked up in the listing. Most lead to a file, and
//! cost nothing more. Markdown is parsed only when a rule is about to report a pointer.

mod scan;
mod wording;

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::Facts;
use crate::document::Document;
use crate::model::File;
use crate::paths;
use crate::tree::{Kind, Resolved, Tree, resolve};

pub use wording::Wording;

pub struct Pointer {
    pub span: Range<usize>,
    /// As it is written, less a link's escapes.
    pub path: String,
    pub is_link: bool,
    /// Whether its sentence tells the model to read all of the document.
    pub orders_reading: bool,
}

impl Pointer {
    /// Those of a document, in order.
    pub fn all(document: &Document) -> &[Self] {
        document.derived::<Vec<Self>>(|| scan::pointers(document.source.text()))
    }

    /// Whether it stands in a code block or a comment, or is a link that is only shown as code.
    pub fn is_inert(&self, document: &Document) -> bool {
        let is_shown_as_code = |span: Range<usize>| {
            let code = &document.source.text()[span];
            let is_block = !code.starts_with('`') || code.starts_with("```");
            is_block || self.is_link || code.trim_matches('`').contains(' ')
        };
        document.is_in_comment(self.span.start) || document.code_at(self.span.start).is_some_and(is_shown_as_code)
    }
}

/// A file of the project, with its pointers.
pub struct Referrer<'a> {
    pub file: &'a File,
    pub document: &'a Document,
    pub pointers: &'a [Pointer],
    /// The folders that a path may count from: the file's own, that of each link to it, and all above them.
    pub bases: Vec<&'a Path>,
}

impl<'a> Referrer<'a> {
    /// `None` for a file that has no pointers, is not prose, or is not in every clone.
    pub fn of(facts: &Facts<'a>, file: &'a File) -> Option<Self> {
        let (root, document) = (&facts.project.root, file.document()?);
        if file.is_personal || !paths::is_within(root, &file.path) || !file.is_prose() {
            return None;
        }
        let pointers = Pointer::all(document);
        if pointers.is_empty() {
            return None;
        }
        let deliveries = facts.survey.clients.iter().flat_map(|client| client.every_arrival(file.id));
        let entries = deliveries.map(|delivery| delivery.route.entry.path.as_path());
        let mut bases: Vec<&Path> = Vec::new();
        for path in std::iter::once(file.path.as_path()).chain(entries) {
            for folder in path.ancestors().skip(1) {
                if !paths::is_within(root, folder) || bases.iter().any(|base| base.as_os_str() == folder.as_os_str()) {
                    break;
                }
                bases.push(folder);
            }
        }
        Some(Self { file, document, pointers, bases })
    }

    /// Each path that a pointer may mean, the nearest first.
    pub fn meanings(&self, pointer: &Pointer) -> impl Iterator<Item = PathBuf> {
        self.bases.iter().map(|base| paths::join(base, pointer.path.trim_start_matches('/')))
    }

    /// The real path of what a pointer leads to in the project.
    pub fn target(&self, facts: &Facts, pointer: &Pointer) -> Option<PathBuf> {
        self.meanings(pointer).find_map(|path| real_path(facts.tree, path))
    }

    /// Whether a pointer may be part of a sample of Markdown. A fence inside such a sample often closes it early, and
    /// the rest of it then looks like the file's own text, up to some later fence.
    pub fn may_be_in_a_sample(&self, pointer: &Pointer) -> bool {
        struct Samples(Range<usize>);
        let Samples(samples) = self.document.derived(|| {
            let text = self.document.source.text();
            let mut blocks = self.document.code().iter().filter(|code| text[code.start..].starts_with("```"));
            let first = blocks.find(|block| {
                let inside = text[block.start..block.end].trim_matches('`');
                (inside.starts_with("markdown") || inside.starts_with("md")) && inside.contains("```")
            });
            Samples(first.zip(blocks.next_back()).map_or(0..0, |(first, last)| first.start..last.end))
        });
        samples.contains(&pointer.span.start)
    }

    pub fn wording(&self, pointer: &Pointer) -> Wording<'a> {
        Wording::around(self.document.source.text(), pointer.span.clone())
    }
}

/// Where a path in the project leads. One pass down the listing settles it, unless a link or an unlisted folder is met.
fn real_path(tree: &dyn Tree, path: PathBuf) -> Option<PathBuf> {
    let inside = path.strip_prefix(tree.root()).ok()?;
    let mut node = tree.listing().and_then(|listing| listing.node(tree.root()));
    for name in inside {
        node = match node {
            Some(folder) if folder.is_entered() => Some(folder.child(name)?),
            _ => None,
        };
    }
    if node.is_some_and(|node| node.kind == Kind::File) {
        return Some(path);
    }
    match resolve(tree, true, tree.root(), inside) {
        Ok(Resolved::Found(real, _)) => Some(real),
        _ => None,
    }
}
