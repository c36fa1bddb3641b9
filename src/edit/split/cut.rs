//! Cutting a stretch of the original into stretches that fit, counting all that a part gains and loses on the way.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use super::draft::Original;
use super::names::MAX_SUFFIX_BYTES;
use super::pack::{Mark, Misfit, Room, Stretch, pack};
use super::pointers::{Kind, Pointer, as_destination};
use super::seams::Seam;
use crate::paths;
use crate::text::Chars;

/// `folder` is where the parts go.
pub fn cut(original: &Original, whole: Stretch, folder: &Path, room: Room) -> Result<Vec<Stretch>, Misfit> {
    let scale = Scale::new(original, folder);
    let (leads, line_end) = (&original.seams.leads, original.line_end);
    let overhead_from = |from: &Seam| {
        let opening = leads.opening(from, 0, line_end, |span| original.text()[span.clone()].to_owned());
        let (mut known, mut counted, scale) = (HashSet::new(), from.start, &scale);
        let repeated = leads.repeated(from).map(|span| scale.growth(&span) + scale.definitions(&span, &mut known));
        let mut so_far = Chars::of(&opening) + repeated.sum();
        move |to: &Seam| {
            so_far += scale.definitions(&(counted..to.start), &mut known);
            counted = to.start;
            so_far + Chars::of(&leads.closing(to, line_end))
        }
    };
    pack(&scale.marks(whole), room, overhead_from)
}

/// Weighs stretches of the original as they would be in another folder.
struct Scale<'a> {
    original: &'a Original<'a>,
    folder: &'a Path,
    /// The most that a link to a heading gains when that heading ends up in another part.
    anchor_growth: Chars,
}

impl<'a> Scale<'a> {
    fn new(original: &'a Original, folder: &'a Path) -> Self {
        let way_back = as_destination(&paths::route(folder, original.path));
        let way_there = paths::route(paths::parent(original.path), folder);
        Self { original, folder, anchor_growth: Chars(way_back.len() + way_there.len() + MAX_SUFFIX_BYTES) }
    }

    /// The most that the imports and links in a stretch gain.
    fn growth(&self, span: &Range<usize>) -> Chars {
        let (text, home) = (self.original.text(), paths::parent(self.original.path));
        let growth_of = |pointer: &Pointer| match pointer.kind {
            Kind::Anchor(_) => self.anchor_growth,
            _ => Chars(pointer.moved(text, home, self.folder).len().saturating_sub(pointer.span.len())),
        };
        self.original.pointers.within(span).iter().map(growth_of).sum()
    }

    fn weight(&self, span: &Range<usize>) -> Chars {
        Chars::of(&self.original.text()[span.clone()]) + self.growth(span)
    }

    /// The room for the definitions that a stretch needs, but for those that are `known` to be in the part already.
    fn definitions(&self, span: &Range<usize>, known: &mut HashSet<usize>) -> Chars {
        let gap = Chars(2 * self.original.line_end.len());
        self.original.definitions.needed_by(span, known).iter().map(|definition| self.weight(definition) + gap).sum()
    }

    /// The edges of a stretch and the seams between them, each with the weight of the text before it.
    fn marks(&self, whole: Stretch) -> Vec<Mark> {
        let (seams, definitions) = (&self.original.seams, &self.original.definitions);
        let inside = seams.seams.iter().filter(|seam| whole.from.start < seam.end && seam.start < whole.to.end);
        let mut weightless: Vec<&Range<usize>> = seams.weightless.iter().chain(&definitions.used_footnotes).collect();
        weightless.retain(|span| span.start >= whole.from.start);
        weightless.sort_by_key(|span| span.start);
        let mut weightless = weightless.into_iter().peekable();
        let (mut position, mut counted) = (Chars(0), whole.from.start);
        let mark = |seam: &Seam| {
            position += self.weight(&(counted..seam.start));
            counted = seam.start;
            while let Some(span) = weightless.next_if(|span| span.end <= counted) {
                position = position - self.weight(span);
            }
            Mark { seam: *seam, position, open_wrappers: seams.leads.open_wrappers(seam) }
        };
        [&whole.from].into_iter().chain(inside).chain([&whole.to]).map(mark).collect()
    }
}
