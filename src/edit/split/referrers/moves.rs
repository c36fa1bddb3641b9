//! Where each heading of the original ends up, and the edits that make a link follow it there.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::document::Document;
use crate::edit::split::anchors::Anchors;
use crate::edit::split::links::Links;
use crate::edit::split::pointers::as_destination;
use crate::edit::split::seams::markdown_start;
use crate::edit::split::verify::Verdict;
use crate::lint::Edit;
use crate::paths;
use crate::tree::{Repository, Tree};

pub struct Moves {
    /// Of the original, as it was.
    anchors: Anchors,
    /// The original first.
    parts: Vec<PathBuf>,
    /// By the offset and the name of an anchor in the original.
    homes: HashMap<(usize, String), Home>,
}

struct Home {
    part: usize,
    /// The second "Setup" of the original, `#setup-1`, may be the first of its part, `#setup`.
    suffix: String,
}

impl Moves {
    pub fn of(original: &Document, verdict: &Verdict) -> Self {
        let anchors = links_of(original).anchors;
        let (old, mut homes) = (anchors.in_order(), HashMap::new());
        let index = |offset: usize| old.partition_point(|anchor| anchor.offset < offset);
        for (part, piece) in verdict.pieces.iter().enumerate() {
            let Some(change) = verdict.changes.iter().find(|change| change.path == piece.path) else { continue };
            let new = links_of(&Document::new(change.after.clone().into_bytes())).anchors;
            let mut by_name: HashMap<&str, Vec<&str>> = HashMap::new();
            for anchor in new.in_order() {
                by_name.entry(&anchor.name).or_default().push(&anchor.suffix);
            }
            // From the end, since a part may start with headings that it only repeats.
            for anchor in piece.spans.iter().flat_map(|span| &old[index(span.start)..index(span.end)]).rev() {
                let suffix = by_name.get_mut(anchor.name.as_str()).and_then(Vec::pop).unwrap_or_default().to_owned();
                homes.insert((anchor.offset, anchor.name.clone()), Home { part, suffix });
            }
        }
        Self { anchors, parts: verdict.pieces.iter().map(|piece| piece.path.clone()).collect(), homes }
    }

    /// The edits, in order, for the links in one file that still name a heading as the original had it.
    ///
    /// `tree` holds the new parts, if the file can link to them.
    pub fn edits(&self, tree: &dyn Tree, file: &Path, document: &Document) -> Vec<Edit> {
        let (text, mut edits) = (document.source.text(), Vec::new());
        for destination in links_of(document).destinations {
            let Some(anchor) = self.anchors.find(&destination.anchor(text)) else { continue };
            let Some(home) = self.homes.get(&(anchor.offset, anchor.name.clone())) else { continue };
            let Some(target) = destination.target(text, tree, file).filter(|it| self.parts.contains(it)) else {
                continue;
            };
            let part = &self.parts[home.part];
            if target != *part {
                let way = if destination.is_from_root(text) {
                    format!("/{}", paths::route(&Repository::top_of(tree.root()), part))
                } else {
                    let way = paths::route(paths::parent(file), part);
                    let keeps_dot = text[destination.path.clone()].starts_with("./") && !way.starts_with("../");
                    if keeps_dot { format!("./{way}") } else { way }
                };
                edits.push(Edit { span: destination.path.clone(), text: as_destination(&way) });
            }
            if home.suffix != anchor.suffix && text[destination.fragment.clone()].ends_with(&anchor.suffix) {
                let end = destination.fragment.end;
                edits.push(Edit { span: end - anchor.suffix.len()..end, text: home.suffix.clone() });
            }
        }
        edits
    }
}

fn links_of(document: &Document) -> Links {
    Links::of(document.source.text(), markdown_start(document))
}
