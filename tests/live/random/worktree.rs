//! The files that `git worktree add` writes.

use super::{Dice, absolute, join, route};
use crate::support::case::Content;

const HEAD: &str = "ref: refs/heads/main\n";

/// Makes `top` a linked worktree of the repository in `main`. The root is the empty folder.
pub fn files(dice: &mut Dice, main: &str, top: &str) -> Vec<(String, Content)> {
    let (marker, record) = (join(top, ".git"), join(main, ".git/worktrees/w"));
    let way_back = join(&record, "gitdir");
    let (to_record, to_marker) = match dice.between(0, 9) {
        // The worktree was moved by hand, so the record names its old place.
        0 => (absolute(&record), absolute("old/.git")),
        1..4 => (route(&marker, &record), route(&way_back, &marker)),
        _ => (absolute(&record), absolute(&marker)),
    };
    let mut files = vec![
        (marker, format!("gitdir: {to_record}\n").into()),
        (way_back, format!("{to_marker}\n").into()),
        (join(&record, "commondir"), "../..\n".into()),
        (join(&record, "HEAD"), HEAD.into()),
    ];
    // Only the root has had a `git init`.
    if !main.is_empty() {
        let repository = [(".git/HEAD", HEAD), (".git/objects/keep", ""), (".git/refs/heads/.keep", "")];
        files.extend(repository.map(|(path, text)| (join(main, path), text.into())));
    }
    files
}
