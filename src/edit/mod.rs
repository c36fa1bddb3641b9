//! File rewrites. Each is planned in memory and judged with the loader model before anything is written.
//!
//! `fix`, `split` and `init` make plans, and a plan is a list of [`Change`]s. The other files write it:
//!
//! - `lock` keeps other runs out. [`Lock::write`] is the way to write.
//! - `transaction` writes all of the files or none, and keeps a `journal` while it does.
//! - `atomic` writes one file, `linked` one that has hard links, and `access` keeps its owner and mode.
//! - `recovery` clears up after a write that was interrupted.

mod access;
mod atomic;
mod change;
pub mod fix;
pub mod init;
mod journal;
mod linked;
mod lock;
mod narrowing;
mod recovery;
pub mod split;
mod transaction;

pub use atomic::{is_linked, remove};
pub use change::{Change, overlay};
pub use lock::Lock;
pub use recovery::Recovered;
