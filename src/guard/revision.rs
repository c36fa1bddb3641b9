//! How an Edit carries what was seen over to the new content.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::content::{Content, Digest, as_shown, is_blank};
use super::event::Replacement;
use super::lines::Lines;

/// A new line is the model's own text and pieces of old lines. It is seen unless one of those was not.
#[derive(Serialize, Deserialize)]
pub(super) struct Revision {
    pub before: Digest,
    /// Runs of old lines that keep some text, each with the line that it now starts at.
    kept: Vec<(Range<usize>, usize)>,
    /// The lines that are as the Edit asked. The client adjusts quotes, and a formatter may have run.
    as_asked: Lines,
}

impl Revision {
    pub fn new(before: &str, edit: &Replacement, after: &Content) -> Self {
        let (before, old, new) = (as_shown(before), as_shown(&edit.old), as_shown(&edit.new));
        let most = if edit.everywhere && !old.is_empty() { usize::MAX } else { 1 };
        // A deletion can take its line break with it.
        let with_break = format!("{old}\n");
        let takes_break = new.is_empty() && before.replacen(&with_break, "", most) == after.source.text();
        let old = if takes_break { &with_break } else { &*old };

        let (old_breaks, new_breaks) = (old.matches('\n').count(), new.matches('\n').count());
        let (mut kept, mut old_line, mut new_line) = (Vec::new(), 1, 1);
        for piece in before.splitn(most.saturating_add(1), old) {
            let breaks = piece.matches('\n').count();
            let [skips_first, skips_last] =
                [piece.split('\n').next(), piece.rsplit('\n').next()].map(|end| usize::from(end.is_some_and(is_blank)));
            let lines = old_line + skips_first..old_line + breaks + 1 - skips_last;
            if !lines.is_empty() {
                kept.push((lines, new_line + skips_first));
            }
            old_line += breaks + old_breaks;
            new_line += breaks + new_breaks;
        }
        Self { before: Digest::of(&*before), kept, as_asked: after.matching(1, &before.replacen(old, &new, most)) }
    }

    pub fn carry(&self, seen: &Lines) -> Lines {
        let unseen = self.kept.iter().flat_map(|(from, to)| {
            seen.gaps(from.clone()).map(move |gap| gap.start - from.start + to..gap.end - from.start + to)
        });
        let unseen: Lines = unseen.collect();
        self.as_asked.runs().flat_map(|run| unseen.gaps(run)).collect()
    }
}
