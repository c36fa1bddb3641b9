//! What the clients' config files have in common: how one is read, and the limits on what it may ask for.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Finder;
use crate::error::{Error, Result};
use crate::text::Bytes;
use crate::tree::{Kind, Resolved};

const MAX_CONFIG: Bytes = Bytes(4 << 20);
/// Each name is looked for in every folder that has instructions.
const MAX_FILE_NAMES: usize = 100;

/// The real path and the bytes of a config. `None` unless `path` leads to a regular file that `finder` may look at.
pub fn read(finder: Finder, path: &Path) -> Result<Option<(PathBuf, Vec<u8>)>> {
    let Ok(Resolved::Found(real, Kind::File)) = finder.resolve(path) else { return Ok(None) };
    Ok(finder.tree.read_whole(&real, MAX_CONFIG)?.map(|bytes| (real, bytes)))
}

/// The items of a JSON list. Any other value has none.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Where a JSON text first has this string, quotes included, if it is spelled the usual way.
pub fn span_of_string(json: &str, string: &str) -> Option<Range<usize>> {
    let quoted = Value::from(string).to_string();
    memchr::memmem::find(json.as_bytes(), quoted.as_bytes()).map(|start| start..start + quoted.len())
}

/// The names that all the configs of one client give to instruction files.
#[derive(Default)]
pub struct FileNames(BTreeSet<String>);

impl FileNames {
    /// If that makes too many, none is added, and the error names `config`.
    pub fn add(&mut self, config: &Path, names: &[String]) -> Result<()> {
        let known = self.0.iter().filter(|name| !names.contains(name)).count();
        if known + names.len() > MAX_FILE_NAMES {
            let cause = format!("it brings the names of instruction files to more than {MAX_FILE_NAMES}");
            return Err(Error::file(config, cause));
        }
        self.0.extend(names.iter().cloned());
        Ok(())
    }

    /// In order, and each once.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}
