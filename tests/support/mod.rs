//! Recorded cases: their format, their trees on disk, and what loadlint says about them.

// The integration tests and the live check each use a different part.
#![allow(dead_code)]

pub mod case;
pub mod disk;
pub mod hopes;
pub mod listing;
pub mod load;
pub mod loadlint;
pub mod parallel;
pub mod scratch;

pub type Error = Box<dyn std::error::Error + Send + Sync>;
pub type Result<T> = std::result::Result<T, Error>;
