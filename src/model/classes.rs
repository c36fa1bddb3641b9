//! Sorts the files under a folder into classes: two files are in one class if the same patterns match them.
//!
//! All files start in class 0, which nothing matches. Each pattern then moves the files that it matches out of their
//! class and into a child of it. So the patterns of a class are found on the way from it up to class 0.

use std::ops::Range;
use std::path::Path;

use foldhash::HashMap;

use crate::tree::{PathPattern, Sieve};

pub(super) struct Classes {
    /// The positions in the index of the folder and all under it.
    entries: Range<usize>,
    of_entry: Vec<u32>,
    /// For each class after class 0, in order.
    steps: Vec<Step>,
}

/// What sets a class apart from its parent.
#[derive(Clone, Copy)]
struct Step {
    parent: u32,
    pattern: u32,
}

impl Classes {
    /// Each pattern comes with the folder that it counts from, and is known afterwards by its place in the list.
    pub fn new(sieve: &Sieve, folder: usize, patterns: &[(&Path, &dyn PathPattern)]) -> Self {
        let index = sieve.index;
        let entries = index.stretch(folder);
        let (mut of_entry, mut steps) = (vec![0; entries.len()], Vec::new());
        // Whether a negation takes effect depends on how deep in the path each pattern matches.
        let depth_counts = patterns.iter().any(|(_, pattern)| pattern.is_negated());
        for (number, &(base, pattern)) in patterns.iter().enumerate() {
            let Some(base) = index.position(base) else { continue };
            let mut children: HashMap<(u32, usize), u32> = HashMap::default();
            // Neighbours mostly move alike.
            let mut latest = None;
            for found in sieve.matches(base, base.max(folder), pattern) {
                let depth = if depth_counts { found.depth } else { 0 };
                for class in &mut of_entry[found.entries.start - folder..found.entries.end - folder] {
                    let from = (*class, depth);
                    *class = match latest {
                        Some((same, child)) if same == from => child,
                        _ => *children.entry(from).or_insert_with(|| {
                            steps.push(Step { parent: *class, pattern: number as u32 });
                            steps.len() as u32
                        }),
                    };
                    latest = Some((from, *class));
                }
            }
        }
        Self { entries, of_entry, steps }
    }

    pub fn of(&self, entry: usize) -> usize {
        self.of_entry[entry - self.entries.start] as usize
    }

    /// The patterns that match the files of a class, the last first.
    pub fn patterns(&self, class: usize) -> impl Iterator<Item = usize> {
        let step_to = |class: usize| class.checked_sub(1).map(|place| self.steps[place]);
        std::iter::successors(step_to(class), move |step| step_to(step.parent as usize))
            .map(|step| step.pattern as usize)
    }

    /// For each class, the sum of the weights of its patterns.
    pub fn sums(&self, weights: &[u64]) -> Vec<u64> {
        let mut sums = vec![0];
        for step in &self.steps {
            sums.push(sums[step.parent as usize] + weights[step.pattern as usize]);
        }
        sums
    }
}
