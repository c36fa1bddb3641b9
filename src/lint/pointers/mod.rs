//! Pointers: the places where loaded text links to a Markdown document, or names one by its path.
//!
//! They are found by a byte search, and looked up in the listing. Most lead to a file, and cost nothing more. Markdown
//! is parsed, and the words around a pointer are read, only when a rule is about to report it.

mod scan;
mod wording;

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::Facts;
use crate::document::Document;
use crate::model::File;
use crate::paths;
use crate::tree::{Resolved, resolve};

pub use wording::Wording;

pub struct Pointer {
    pub span: Range<usize>,
    /// As it is written, less a link's escapes.
    pub path: String,
    pub is_link: bool,
}

impl Pointer {
    /// A quick test that is true wherever [`Wording::orders_reading`] is.
    pub fn may_order_reading(&self, document: &Document) -> bool {
        wording::mentions_reading(document.source.text(), &self.span)
    }

    /// Whether it stands in a code block or a comment, or is a link that is only shown as code.
    pub fn is_inert(&self, document: &Document) -> bool {
        let text = document.source.text();
        let is_shown_as_code = |code: &Range<usize>| {
            let is_block = !text[code.clone()].starts_with('`') || text[code.clone()].starts_with("```");
            is_block || self.is_link || text[code.clone()].trim_matches('`').contains(' ')
        };
        let around = |spans: &[Range<usize>]| {
            let next = spans.get(spans.partition_point(|span| span.end <= self.span.start))?;
            next.contains(&self.span.start).then(|| next.clone())
        };
        around(document.comments()).is_some() || around(document.code()).is_some_and(|code| is_shown_as_code(&code))
    }
}

/// A file of the project, with its pointers.
pub struct Referrer<'a> {
    pub file: &'a File,
    pub document: &'a Document,
    pub pointers: &'a [Pointer],
    /// The folders that a path may count from: the file's own, that of each link to it, and all above them.
    pub bases: Vec<&'a Path>,
    samples: OnceCell<Range<usize>>,
}

impl<'a> Referrer<'a> {
    /// `None` for a file that has no pointers, is not prose, or is not in every clone.
    pub fn of(facts: &Facts<'a>, file: &'a File) -> Option<Self> {
        let (root, document) = (&facts.project.root, file.document()?);
        if file.is_personal || !paths::is_within(root, &file.path) || !file.is_prose() {
            return None;
        }
        let pointers: &Vec<Pointer> = document.derived(|| scan::pointers(document.source.text()));
        if pointers.is_empty() {
            return None;
        }
        let deliveries = facts.survey.clients.iter().flat_map(|client| client.every_arrival(file.id));
        let entries = deliveries.map(|delivery| delivery.route.entry.path.as_path());
        let mut bases = Vec::new();
        for path in std::iter::once(file.path.as_path()).chain(entries) {
            for folder in path.ancestors().skip(1) {
                if !paths::is_within(root, folder) || bases.contains(&folder) {
                    break;
                }
                bases.push(folder);
            }
        }
        Some(Self { file, document, pointers, bases, samples: OnceCell::new() })
    }

    /// Each path that a pointer may mean, the nearest first.
    pub fn meanings(&self, pointer: &Pointer) -> impl Iterator<Item = PathBuf> {
        self.bases.iter().map(|base| paths::join(base, pointer.path.trim_start_matches('/')))
    }

    /// The real path of what a pointer leads to in the project.
    pub fn target(&self, facts: &Facts, pointer: &Pointer) -> Option<PathBuf> {
        let root = &facts.project.root;
        self.meanings(pointer).find_map(|path| match resolve(facts.tree, true, root, path.strip_prefix(root).ok()?) {
            Ok(Resolved::Found(real, _)) => Some(real),
            _ => None,
        })
    }

    /// Whether a pointer may be part of a sample of Markdown. A fence inside such a sample often closes it early, and
    /// the rest of it then looks like the file's own text, up to some later fence.
    pub fn may_be_in_a_sample(&self, pointer: &Pointer) -> bool {
        let samples = self.samples.get_or_init(|| {
            let text = self.document.source.text();
            let mut blocks = self.document.code().iter().filter(|code| text[code.start..].starts_with("```"));
            let first = blocks.find(|block| {
                let inside = text[block.start..block.end].trim_matches('`');
                (inside.starts_with("markdown") || inside.starts_with("md")) && inside.contains("```")
            });
            first.zip(blocks.next_back()).map_or(0..0, |(first, last)| first.start..last.end)
        });
        samples.contains(&pointer.span.start)
    }

    pub fn wording(&self, pointer: &Pointer) -> Wording {
        Wording::around(self.document, pointer.span.clone())
    }
}
