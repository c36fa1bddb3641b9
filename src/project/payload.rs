//! Payloads: templates, fixtures, examples and assets that are meant for another project.
//!
//! A payload's paths and patterns are right where it ends up, so a repair that suits this project would break it.

use std::path::Path;

use crate::paths;

/// Whether `path` lies in a folder whose name says that it holds payloads. Folders above `root` do not count.
pub fn is_payload(root: &Path, path: &Path) -> bool {
    let Ok(inside) = paths::parent(path).strip_prefix(root) else { return false };
    inside.iter().any(|name| is_home(&name.to_string_lossy()))
}

fn is_home(folder_name: &str) -> bool {
    const HOMES: [&str; 9] =
        ["template", "fixture", "testdata", "example", "sample", "asset", "scaffold", "skeleton", "boilerplate"];
    let name = folder_name.trim_matches(['_', '.']).to_lowercase();
    HOMES.contains(&name.trim_end_matches('s'))
}
