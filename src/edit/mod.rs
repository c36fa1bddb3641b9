//! File rewrites. Each is planned in memory and judged with the loader model before anything is written.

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

pub use atomic::{is_linked, remove};
pub use change::{Change, write};
pub use lock::Lock;
pub use recovery::Recovered;
