//! File rewrites.

mod atomic;

pub use atomic::{create, replace};
