//! File rewrites. Each is planned in memory and judged with the loader model before anything is written.

mod access;
mod atomic;
mod change;
pub mod fix;
mod journal;
mod linked;
mod lock;
mod recovery;
pub mod split;

pub use atomic::{is_linked, remove};
pub use change::{Change, write};
pub use lock::Lock;
pub use recovery::Recovered;

use crate::config::Config;
use crate::load::Selection;
use crate::tree::Tree;

/// The project that a rewrite is planned for.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub tree: &'a dyn Tree,
    pub config: &'a Config,
    pub selection: &'a Selection,
}
