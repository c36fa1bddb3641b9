//! How an Edit carries what was seen over to the new content.

use std::collections::HashSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::content::{Content, Digest, as_shown, is_blank};
use super::event::Replacement;
use super::lines::Lines;

/// Past this the comparison settles for a coarser answer, in which less carries over.
const DIFF_TIME: Duration = Duration::from_millis(500);

#[derive(Serialize, Deserialize)]
pub(super) struct Revision {
    pub before: Digest,
    /// Runs of unchanged lines, each with the line that it now starts at.
    moved: Vec<(Range<usize>, usize)>,
    /// Old lines with text, and the lines that the Edit made of them. The model knows these if it knew those.
    reworded: Vec<(Lines, Range<usize>)>,
    /// The lines that the model wrote out in full.
    written: Lines,
}

impl Revision {
    /// Compares the two contents rather than trusting the Edit: the client adjusts quotes, and a formatter may have run.
    pub fn new(before: &str, edit: &Replacement, after: &Content) -> Self {
        let (before, old, new) = (as_shown(before), as_shown(&edit.old), as_shown(&edit.new));
        let most = if edit.everywhere && !old.is_empty() { usize::MAX } else { 1 };
        let is_only_the_edit = before.replacen(&*old, &new, most) == after.source.text();
        let own_lines: HashSet<&str> = new.lines().collect();
        let [old_lines, new_lines] = [&*before, after.source.text()].map(|text| text.lines().collect::<Vec<_>>());

        let (mut moved, mut reworded, mut written) = (Vec::new(), Vec::new(), Vec::new());
        let deadline = Some(Instant::now() + DIFF_TIME);
        for step in capture_diff_slices_deadline(Algorithm::Myers, &old_lines, &new_lines, deadline) {
            let (tag, from, to) = step.as_tag_tuple();
            let (from, to) = (from.start + 1..from.end + 1, to.start + 1..to.end + 1);
            if tag == DiffTag::Equal {
                moved.push((from, to.start));
                continue;
            }
            written.extend(to.clone().filter(|line| own_lines.contains(new_lines[line - 1])));
            let from: Lines = from.filter(|line| !is_blank(old_lines[line - 1])).collect();
            if is_only_the_edit && !from.is_empty() {
                reworded.push((from, to));
            }
        }
        Self { before: Digest::of(&*before), moved, reworded, written: written.into_iter().collect() }
    }

    pub fn carry(&self, seen: &Lines) -> Lines {
        let moved = self.moved.iter().flat_map(|(from, to)| {
            seen.within(from.clone()).map(move |run| run.start - from.start + to..run.end - from.start + to)
        });
        let was_seen = |lines: &Lines| lines.runs().flatten().all(|line| seen.contains(line));
        let reworded = self.reworded.iter().filter(|(from, _)| was_seen(from)).map(|(_, to)| to.clone());
        moved.chain(reworded).chain(self.written.runs()).collect()
    }
}
