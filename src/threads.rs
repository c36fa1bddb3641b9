//! Work that is spread over the cores, unless it is done sooner than threads start.

use rayon::prelude::*;

/// Work on fewer files than this stays on one thread.
const WORTH_THREADS: usize = 24;

/// The result of `work` for each item, in order. `files` says on how many files it works in all.
pub fn map<'a, T: Sync, R: Send>(items: &'a [T], files: usize, work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    if files < WORTH_THREADS { items.iter().map(work).collect() } else { items.par_iter().map(&work).collect() }
}
