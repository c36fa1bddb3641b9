//! What the disk that holds the scratch folders can do. `TMPDIR` chooses that disk.

use std::fs;
use std::sync::LazyLock;

use super::case::{Case, Content};

/// The names whose letter case decides what a client finds on Linux.
const SOUGHT_NAMES: [&str; 6] = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", ".claude", "rules"];

pub fn ignores_case() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        let scratch = tempfile::tempdir().expect("a scratch folder");
        fs::write(scratch.path().join("a"), "").is_ok() && scratch.path().join("A").exists()
    });
    *ANSWER
}

/// Whether it has the links, modes and file names of Unix.
pub fn is_like_unix() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        let scratch = tempfile::tempdir().expect("a scratch folder");
        cfg!(unix) && super::scratch::symlink("a", scratch.path().join("b")).is_ok()
    });
    *ANSWER
}

/// Whether a case that was recorded on Linux can be laid out here, and means the same.
pub fn can_replay(case: &Case) -> bool {
    let needs_unix = case.files.iter().any(|(path, content)| {
        matches!(content, Content::Link { .. })
            || path.contains(|c: char| c.is_control() || r#"\:*?"<>|"#.contains(c))
            || path.ends_with([' ', '.'])
    });
    let is_misspelled =
        |name: &str| SOUGHT_NAMES.iter().any(|sought| name.eq_ignore_ascii_case(sought) && name != *sought);
    let needs_letter_case = case.files.keys().flat_map(|path| path.split('/')).any(is_misspelled);
    // This file is modelled on Unix only.
    if cfg!(windows) && case.files.keys().any(|path| path.ends_with("/managed_config.toml")) {
        return false;
    }
    (!needs_unix || is_like_unix()) && !(needs_letter_case && ignores_case())
}
