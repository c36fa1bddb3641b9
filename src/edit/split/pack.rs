//! Choosing among the seams: parts that fit, are of a like size, and start at good places.
//!
//! Each cut and each part has a cost, and the cheapest way through the document wins. The costs are in no unit: only
//! their proportions matter.

use super::seams::{Rank, Seam};
use crate::text::Chars;

/// What one more file costs by itself.
const PART_COST: f64 = 0.1;
/// What a part costs that is twice the even share, or nothing. The cost grows with the square of the difference.
const UNEVEN_COST: f64 = 1.2;
/// A scrap, such as a title and one paragraph, makes a poor file.
const SCRAP_COST: f64 = 1.5;
/// What each pair of tags costs that a cut has to close and open again.
const WRAPPER_COST: f64 = 0.15;
/// Of the seams within this share of a part, only a few are tried. That keeps the time linear in the text.
const STEPS_IN_A_PART: usize = 64;

/// The room in each part.
#[derive(Clone, Copy)]
pub struct Room {
    pub first: Chars,
    pub rest: Chars,
    /// The first part must reach at least this offset.
    pub keep: Option<usize>,
}

/// A seam, with the most characters that the model receives of the text before it.
#[derive(Clone, Copy)]
pub struct Mark {
    pub seam: Seam,
    pub position: Chars,
    pub open_wrappers: usize,
}

/// A stretch of the source, from one seam to another.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub from: Seam,
    pub to: Seam,
}

pub enum Misfit {
    /// No seam lies within this stretch, which is too long for a part.
    Solid(std::ops::Range<usize>),
    /// No seam lies between what the first part must keep and what it has room for.
    Keep,
}

/// `marks` starts and ends with the edges of the text.
///
/// `overhead_from` gives a meter for a part that starts at a seam. The meter is asked about later and later ends, and
/// says what the part needs besides its own text.
pub fn pack<Meter: FnMut(&Seam) -> Chars>(
    marks: &[Mark],
    room: Room,
    overhead_from: impl Fn(&Seam) -> Meter,
) -> Result<Vec<Stretch>, Misfit> {
    let costs = CutCosts::of(marks);
    let marks = thinned(marks, room, &costs);
    let last = marks.len() - 1;
    let (first_overhead, total) = (overhead_from(&marks[0].seam)(&marks[last].seam), marks[last].position);
    if total + first_overhead <= room.first {
        return Ok(vec![Stretch { from: marks[0].seam, to: marks[last].seam }]);
    }
    let more_parts = (total - room.first).0.div_ceil(room.rest.0.max(1)).max(1);
    let even_share = total.0.max(1) as f64 / (room.first.0 + more_parts * room.rest.0) as f64;

    // For each mark, the least cost of the text before it, and where the last part then starts.
    let mut best: Vec<Option<(f64, usize)>> = vec![None; marks.len()];
    best[0] = Some((0.0, 0));
    for from in 0..last {
        let Some((so_far, _)) = best[from] else { continue };
        let (own_room, keep) = if from == 0 { (room.first, room.keep.unwrap_or(0)) } else { (room.rest, 0) };
        let mut overhead = overhead_from(&marks[from].seam);
        let text_up_to = |to: usize| marks[to].position - marks[from].position;
        for to in (from + 1..=last).take_while(|&to| text_up_to(to) <= own_room) {
            let size = text_up_to(to) + overhead(&marks[to].seam);
            if size > own_room || marks[to].seam.end < keep {
                continue;
            }
            let share = size.0 as f64 / own_room.0.max(1) as f64;
            let unevenness = UNEVEN_COST * (share / even_share - 1.0).powi(2);
            let scrap = if size.0 < room.rest.0 / 4 { SCRAP_COST } else { 0.0 };
            let cut = if to == last { 0.0 } else { costs.at(&marks[to]) };
            let cost = so_far + PART_COST + unevenness + scrap + cut;
            if best[to].is_none_or(|(least, _)| cost < least) {
                best[to] = Some((cost, from));
            }
        }
    }

    let reached = best.iter().rposition(Option::is_some).unwrap_or(0);
    if reached == 0 && room.keep.is_some() {
        return Err(Misfit::Keep);
    }
    if reached < last {
        return Err(Misfit::Solid(marks[reached].seam.start..marks[reached + 1].seam.end));
    }
    let (mut stretches, mut to) = (Vec::new(), last);
    while to > 0
        && let Some((_, from)) = best[to]
    {
        stretches.push(Stretch { from: marks[from].seam, to: marks[to].seam });
        to = from;
    }
    stretches.reverse();
    Ok(stretches)
}

/// Of each short step through the text: the first seam, the best and the last. So what could be cut still can.
fn thinned(marks: &[Mark], room: Room, costs: &CutCosts) -> Vec<Mark> {
    let step = (room.rest.0 / STEPS_IN_A_PART).max(1);
    let step_of = |mark: &Mark| (mark.position.0 / step, room.keep.is_some_and(|keep| mark.seam.end >= keep));
    let mut kept = Vec::new();
    for near in marks.chunk_by(|a, b| step_of(a) == step_of(b)) {
        let best = (0..near.len()).min_by(|&a, &b| costs.at(&near[a]).total_cmp(&costs.at(&near[b]))).unwrap_or(0);
        let mut indices = vec![0, best, near.len() - 1];
        indices.dedup();
        kept.extend(indices.into_iter().map(|index| near[index]));
    }
    kept
}

struct CutCosts {
    /// The levels of the headings that can be cut at, the highest first.
    levels: Vec<u8>,
}

impl CutCosts {
    fn of(marks: &[Mark]) -> Self {
        let is_used = |level: &u8| marks[1..marks.len() - 1].iter().any(|it| it.seam.rank == Rank::Heading(*level));
        Self { levels: (1..=6).filter(is_used).collect() }
    }

    fn at(&self, mark: &Mark) -> f64 {
        let for_kind = match mark.seam.rank {
            Rank::Heading(level) => match self.levels.partition_point(|&higher| higher < level) {
                0 => 0.0,
                tier => 0.45 + 0.1 * tier as f64,
            },
            Rank::Wrapper => 0.6,
            Rank::Block(depth) => 1.0 + 0.1 * depth as f64,
            Rank::LineAfterSentence => 4.0,
            Rank::Line => 6.0,
            Rank::Sentence => 10.0,
            Rank::DoubtfulSentence => 20.0,
        };
        for_kind + WRAPPER_COST * mark.open_wrappers as f64
    }
}
