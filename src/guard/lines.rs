//! A set of line numbers.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::text::listed;

/// Runs of lines as `(first, past the last)`, sorted, and apart from each other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Lines(Vec<(usize, usize)>);

impl Lines {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().map(|&(start, end)| start..end)
    }

    pub fn contains(&self, line: usize) -> bool {
        self.gaps(line..line + 1).next().is_none()
    }

    /// The parts of `range` that are not in the set.
    pub fn gaps(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = self.0.partition_point(|&(_, end)| end <= range.start);
        let overlapping = self.0[first..].iter().copied().take_while(move |&(start, _)| start < range.end);
        let gaps = overlapping
            .chain([(range.end, range.end)])
            .scan(range.start, |from, (start, end)| Some(std::mem::replace(from, end)..start));
        gaps.filter(|gap| !gap.is_empty())
    }

    pub fn add(&mut self, other: &Self) {
        *self = self.runs().chain(other.runs()).collect();
    }
}

impl FromIterator<Range<usize>> for Lines {
    fn from_iter<I: IntoIterator<Item = Range<usize>>>(ranges: I) -> Self {
        let mut runs: Vec<(usize, usize)> =
            ranges.into_iter().filter(|range| !range.is_empty()).map(|range| (range.start, range.end)).collect();
        runs.sort();
        runs.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self(runs)
    }
}

impl FromIterator<usize> for Lines {
    fn from_iter<I: IntoIterator<Item = usize>>(lines: I) -> Self {
        lines.into_iter().map(|line| line..line + 1).collect()
    }
}

/// "line 3", "lines 1-4 and 9".
impl fmt::Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_NAMED: usize = 12;
        let name = |run: Range<usize>| match run.len() {
            1 => run.start.to_string(),
            _ => format!("{}-{}", run.start, run.end - 1),
        };
        let noun = if self.runs().map(|run| run.len()).sum::<usize>() == 1 { "line" } else { "lines" };
        write!(f, "{noun} {}", listed(self.runs().map(name), MOST_NAMED))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_that_touch_are_joined() {
        let lines: Lines = [9..10, 3..5, 1..3, 2..4, 7..7].into_iter().collect();
        assert_eq!(lines.to_string(), "lines 1-4 and 9");
        assert_eq!(lines.gaps(4..20).collect::<Vec<_>>(), [5..9, 10..20]);
        assert!(lines.contains(4) && !lines.contains(5));
    }
}
