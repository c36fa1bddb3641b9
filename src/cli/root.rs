//! From a path on the command line to a real path, and to the project that holds it.

use std::path::{Path, PathBuf};

use super::Environment;
use crate::config::CONFIG_FILE;
use crate::error::{Error, suggest};
use crate::paths;
use crate::tree::{Repository, real_path};

/// The nearest folder with a config or a repository, from `start` up.
pub fn marked_root(start: &Path) -> Option<&Path> {
    start.ancestors().find(|folder| {
        Repository::is_named_top(folder)
            || [CONFIG_FILE, ".git"].iter().any(|name| folder.join(name).symlink_metadata().is_ok())
    })
}

/// The root for a command that was given `path`.
pub fn root_for(path: Option<&Path>, environment: &Environment) -> PathBuf {
    let start =
        path.map_or(environment.folder.as_path(), |path| path.ancestors().find(|up| up.is_dir()).unwrap_or(path));
    // With nothing to mark a root, a file in the working folder's tree still belongs to that tree.
    let is_file_here = path.is_some_and(|path| path != start && path.starts_with(&environment.folder));
    marked_root(start).unwrap_or(if is_file_here { &environment.folder } else { start }).to_owned()
}

/// A path from the command line, made absolute, with links resolved in its folders but not in its last name.
pub fn locate(path: &Path, environment: &Environment) -> PathBuf {
    let path = environment.absolute(path);
    let folders =
        path.ancestors().skip(1).find_map(|folder| Some(real_path(folder).ok()?.join(path.strip_prefix(folder).ok()?)));
    let located = folders.unwrap_or(path);
    // A link to a whole project is that project.
    let is_project = |real: &PathBuf| {
        real.is_dir() && (marked_root(real) == Some(real) || marked_root(paths::parent(&located)).is_none())
    };
    real_path(&located).ok().filter(is_project).unwrap_or(located)
}

pub fn no_such_path(given: &Path) -> Error {
    let message = format!("{}: no such file or folder", given.display());
    let commands = super::command_names();
    match suggest(&given.to_string_lossy(), commands.iter().map(String::as_str)) {
        help if help.starts_with("did you mean") && given.extension().is_none() => Error::with_help(message, help),
        _ => Error::refused(message),
    }
}
