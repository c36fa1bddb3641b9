//! A listing of skills as a case keeps it, and how two sessions' listings differ.

use serde::{Deserialize, Serialize};

use super::load::{When, units};

/// A longer line is recorded as its start, its length and a checksum.
const LONGEST_RECORDED_LINE: usize = 200;
const RECORDED_START: usize = 40;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Listing {
    pub when: When,
    /// Those of the project's and the user's skills.
    pub lines: Vec<String>,
    /// The columns that the client's own skills take. Their text is not kept.
    pub bundled: usize,
}

impl Listing {
    pub fn abridged(&self) -> Self {
        Self { lines: self.lines.iter().map(|line| abridged(line)).collect(), ..*self }
    }
}

fn abridged(line: &str) -> String {
    if units(line) <= LONGEST_RECORDED_LINE {
        return line.into();
    }
    let checksum = line.bytes().fold(0_u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    format!("{} [{} characters, {checksum:08x}]", line.chars().take(RECORDED_START).collect::<String>(), units(line))
}

/// The first place where two sessions' listings part, as indented lines, or `None` if they agree.
pub fn difference(sides: [(&str, &[Listing]); 2]) -> Option<String> {
    let rows = sides.map(|(_, listings)| listings.iter().flat_map(rows_of).collect::<Vec<_>>());
    let index = (0..rows[0].len().max(rows[1].len())).find(|&index| rows[0].get(index) != rows[1].get(index))?;
    let shown = |side: usize| format!("    {:>8}: {:?}", sides[side].0, rows[side].get(index).map_or("", |row| row));
    Some(format!("  the listing of skills\n{}\n{}", shown(0), shown(1)))
}

fn rows_of(listing: &Listing) -> impl Iterator<Item = String> {
    let end = format!("(end of a listing, {:?}, and {} columns of bundled skills)", listing.when, listing.bundled);
    listing.abridged().lines.into_iter().chain([end])
}
