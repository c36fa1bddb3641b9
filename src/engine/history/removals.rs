//! Finds the files that a change deletes or moves, from the names of the changed paths alone.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::{Ends, Range, end_of};
use crate::engine::Workspace;
use crate::error::Result;
use crate::lint::Removal;
use crate::tree::{Revision, Tree};

pub fn removals(workspace: &Workspace, range: Option<Range>) -> Result<Vec<Removal>> {
    let tree = &*workspace.tree;
    let Some(range) = range else { return Ok(Vec::new()) };
    let Ends { starts, tip } = range.ends(&workspace.git)?;
    let Some(base) = starts.first() else { return Ok(Vec::new()) };
    let differences = match end_of(workspace, tip.as_deref()) {
        Revision::WorkTree => workspace.revisions.differences_from_work_tree(base, tree, &[])?,
        end => workspace.git.differences(base, end)?,
    };
    Ok(among(tree, &differences.into_iter().map(|difference| difference.path).collect::<Vec<_>>()))
}

fn among(tree: &dyn Tree, changed: &[PathBuf]) -> Vec<Removal> {
    let (gone, present): (Vec<_>, Vec<_>) = changed.iter().partition(|path| matches!(tree.kind(path), Ok(None)));
    if gone.is_empty() {
        return Vec::new();
    }
    // `None` for a name that several files have.
    let mut by_name: HashMap<Option<&OsStr>, Option<&Path>> = HashMap::new();
    for path in present {
        by_name.entry(path.file_name()).and_modify(|only| *only = None).or_insert(Some(path));
    }
    let moved_to = |path: &Path| by_name.get(&path.file_name()).copied().flatten().map(Path::to_owned);
    gone.into_iter().map(|path| Removal { path: path.clone(), moved_to: moved_to(path) }).collect()
}
