//! Choosing among the seams, so that every part fits and is cut at the best places that allow it.

use std::ops::Range;

use super::seams::{Seam, Seams};
use crate::text::Chars;

/// The room in each part.
#[derive(Clone, Copy)]
pub struct Room {
    pub first: Chars,
    pub rest: Chars,
    /// The first part must reach at least this offset.
    pub keep: Option<usize>,
}

/// A stretch of the source, from one seam to another.
pub struct Stretch {
    pub from: Seam,
    pub to: usize,
}

pub enum Misfit {
    /// No seam lies within this stretch, which is too long for a part.
    Solid(Range<usize>),
    /// No seam lies between what the first part must keep and what it has room for.
    Keep,
}

/// `growth` gives, in order, the offsets at which a part may need more characters than the source has.
pub fn pack(
    text: &str,
    seams: &Seams,
    growth: &[(usize, Chars)],
    span: Range<usize>,
    room: Room,
) -> Result<Vec<Stretch>, Misfit> {
    let inside = seams.seams.iter().filter(|seam| span.start < seam.end && seam.start < span.end).copied();
    let marks: Vec<Seam> = [Seam::edge(span.start)].into_iter().chain(inside).chain([Seam::edge(span.end)]).collect();
    let positions = positions(text, &marks, &seams.weightless, growth);
    let mut packer = Packer { seams, marks: &marks, positions, room, starts: vec![0] };
    let last = marks.len() - 1;
    if let Some(keep) = room.keep.filter(|_| !packer.fits(last)) {
        let fitting = (1..last).take_while(|&mark| packer.fits(mark)).filter(|&mark| marks[mark].end >= keep);
        let best = fitting.min_by_key(|&mark| marks[mark].rank).ok_or(Misfit::Keep)?;
        packer.starts.push(best);
    }
    packer.take(packer.open(), last)?;
    let ends = packer.starts[1..].iter().chain([&last]);
    Ok(packer.starts.iter().zip(ends).map(|(&from, &to)| Stretch { from: marks[from], to: marks[to].end }).collect())
}

/// For each mark, the most characters that the model receives of the text from the first mark up to it.
fn positions(text: &str, marks: &[Seam], weightless: &[Range<usize>], growth: &[(usize, Chars)]) -> Vec<Chars> {
    let first = marks[0].start;
    let mut weightless = weightless.iter().skip_while(|comment| comment.start < first).peekable();
    let mut growth = growth.iter().skip_while(|(at, _)| *at < first).peekable();
    let (mut total, mut counted) = (Chars(0), first);
    let position = |mark: &Seam| {
        total += Chars::of(&text[counted..mark.start]);
        counted = mark.start;
        while let Some(comment) = weightless.next_if(|comment| comment.end <= counted) {
            total = total - Chars::of(&text[comment.clone()]);
        }
        while let Some((_, more)) = growth.next_if(|(at, _)| *at < counted) {
            total += *more;
        }
        total
    };
    marks.iter().map(position).collect()
}

struct Packer<'a> {
    seams: &'a Seams<'a>,
    marks: &'a [Seam],
    positions: Vec<Chars>,
    room: Room,
    /// The mark at which each part starts. The last part is still open.
    starts: Vec<usize>,
}

impl Packer<'_> {
    fn open(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    fn size(&self, from: usize, to: usize) -> Chars {
        self.positions[to] - self.positions[from] + self.seams.lead_chars(&self.marks[from])
    }

    fn room_from(&self, mark: usize) -> Chars {
        if mark == 0 { self.room.first } else { self.room.rest }
    }

    /// Whether the open part can reach this mark.
    fn fits(&self, mark: usize) -> bool {
        self.size(self.open(), mark) <= self.room_from(self.open())
    }

    fn cut(&mut self, mark: usize) {
        if self.open() < mark {
            self.starts.push(mark);
        }
    }

    /// A scrap, such as a title and one sentence, makes a poor file, so it stays with what follows.
    fn cut_unless_small(&mut self, mark: usize) {
        if self.size(self.open(), mark).0 >= self.room.rest.0 / 4 {
            self.cut(mark);
        }
    }

    /// Whether to cut at `here` though `next` would fit. Parts of a like size all have room to grow.
    fn is_more_even(&self, here: usize, next: usize, to: usize) -> bool {
        let (open, room) = (self.open(), self.room.rest.0.max(1));
        let parts = self.size(open, to).0.div_ceil(room);
        self.room_from(open) <= self.room.rest
            && parts > 1
            && (self.size(open, here).0 + self.size(open, next).0) / 2 > self.size(open, to).0 / parts
            && self.size(here, to).0 <= (parts - 1) * room
    }

    /// Adds the text between two marks to the parts, cutting only at its best seams unless a piece is too long.
    fn take(&mut self, from: usize, to: usize) -> Result<(), Misfit> {
        if self.fits(to) {
            return Ok(());
        }
        let marks = self.marks;
        let Some(best) = marks[from + 1..to].iter().map(|mark| mark.rank).min() else {
            self.cut(from);
            return if self.fits(to) { Ok(()) } else { Err(Misfit::Solid(marks[from].start..marks[to].end)) };
        };
        let mut here = from;
        for next in (from + 1..to).filter(|&mark| marks[mark].rank == best).chain([to]) {
            if self.fits(next) {
                if self.is_more_even(here, next, to) {
                    self.cut_unless_small(here);
                }
            } else if self.size(here, next) <= self.room_from(here) {
                self.cut(here);
            } else {
                self.cut_unless_small(here);
                self.take(here, next)?;
                if next < to && self.size(next, to).0 >= self.room.rest.0 / 4 {
                    self.cut_unless_small(next);
                }
            }
            here = next;
        }
        Ok(())
    }
}
