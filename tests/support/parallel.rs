//! Runs one job for each item on a few threads.

use std::num::NonZeroUsize;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

pub fn cores() -> NonZeroUsize {
    std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// The results, in the order of `items`.
pub fn map<T: Sync, R: Send>(items: &[T], threads: NonZeroUsize, job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let pool = ThreadPoolBuilder::new().num_threads(threads.get()).build().expect("threads can be started");
    pool.install(|| items.par_iter().with_max_len(1).map(&job).collect())
}
