//! Limits on the globs that a config asks to have searched on disk.
//!
//! A short glob can be very costly: braces multiply it, and with links that loop so does each `*`. One [`GlobWork`]
//! counts for many globs together, so that a long list of them is refused as soon as one bad glob is.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::rc::Rc;

use globset::{GlobBuilder, GlobSet};

use crate::text::grouped;
use crate::tree::{Kind, Tree};

pub const MAX_GLOB_BYTES: usize = 4_096;
const MAX_TOTAL_BYTES: usize = 65_536;
const MAX_NAMES: usize = 5_000_000;
/// To follow a link takes system calls, and a name in a listing takes none.
const NAMES_FOR_A_LINK: usize = 50;

/// What the searches have cost so far. Each error is in words, for a message about the config.
#[derive(Default)]
pub struct GlobWork {
    matchers: HashMap<String, Option<Rc<GlobSet>>>,
    bytes: usize,
    names: usize,
}

impl GlobWork {
    /// Counts a glob that is about to be searched for, once its braces are spelled out.
    pub fn admit(&mut self, glob: &str) -> Result<(), String> {
        if glob.len() > MAX_GLOB_BYTES {
            return Err(format!("a glob is longer than {} bytes", grouped(MAX_GLOB_BYTES)));
        }
        self.bytes += glob.len();
        if self.bytes > MAX_TOTAL_BYTES {
            return Err(format!("the globs add up to more than {} bytes", grouped(MAX_TOTAL_BYTES)));
        }
        Ok(())
    }

    /// For the part of a glob that stands for one name. `None` if it is malformed.
    pub fn matcher(&mut self, part: &str) -> Option<Rc<GlobSet>> {
        // A lone glob's own matcher panics where a set gives an error.
        let compile = || {
            let glob = GlobBuilder::new(part).backslash_escape(true).build().ok()?;
            GlobSet::new([glob]).ok().map(Rc::new)
        };
        self.matchers.entry(part.to_owned()).or_insert_with(compile).clone()
    }

    /// What a real folder holds. One that cannot be listed holds nothing.
    pub fn list(&mut self, tree: &dyn Tree, folder: &Path) -> Result<Vec<(OsString, Kind)>, String> {
        let entries = tree.list(folder).unwrap_or_default();
        let links = entries.iter().filter(|(_, kind)| *kind == Kind::Link).count();
        self.look_at(entries.len() + links * NAMES_FOR_A_LINK)?;
        Ok(entries)
    }

    pub fn look_at(&mut self, names: usize) -> Result<(), String> {
        self.names += names;
        if self.names > MAX_NAMES {
            return Err(format!(
                "the globs take a search through more than {} names, where a link counts as {NAMES_FOR_A_LINK}",
                grouped(MAX_NAMES)
            ));
        }
        Ok(())
    }
}
