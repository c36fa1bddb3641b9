//! The files that a change takes away.

use std::path::PathBuf;

/// A file that the change under review deletes or moves.
pub struct Removal {
    pub path: PathBuf,
    /// The changed file that seems to be the same one, by its name.
    pub moved_to: Option<PathBuf>,
}
