//! The hooks that print files for the model: which of them a session runs, and which files those are.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::SHARED_FILE;
use super::cat::{Cat, MAX_PATHS};
use super::file::{Owner, SettingsFile};
use super::hook::{Declared, Event};
use super::hook_switch::switch_against;
use crate::clients::claude::CLAUDE_FOLDER;
use crate::error::Error;
use crate::model::{FileId, GlobWork, Reader, Reference, Target};
use crate::paths;
use crate::text::grouped;

/// Without a limit, a short command could print one large file thousands of times.
const MAX_REPEATS: usize = 16;

/// A hook that prints files, in one start folder.
pub struct CatHook {
    pub settings: Arc<SettingsFile>,
    pub event: Event,
    /// Whether it runs between a compaction and the next answer.
    pub follows_compaction: bool,
    /// The files and globs that it names.
    pub operands: Vec<String>,
    /// Whether it runs with this machine's personal settings, and whether it runs in a fresh clone.
    runs_here: bool,
    runs_in_a_clone: bool,
    ignores_failure: bool,
    /// Each path that `cat` is given, and whether a glob found it.
    paths: Vec<(Reference, bool)>,
}

impl CatHook {
    /// The files that it prints. If `cat` fails, the client throws all of the output away.
    pub fn printed(&self, with_personal: bool) -> Vec<&Reference> {
        let is_there = |path: &Reference| with_personal || !path.is_personal;
        let given =
            || self.paths.iter().filter(|(path, is_matched)| !is_matched || is_there(path)).map(|(path, _)| path);
        // A file outside the project is not looked at, and may well be there.
        let fails = given().any(|path| !is_there(path) || !matches!(path.target, Target::File(_) | Target::Outside(_)));
        let runs = if with_personal { self.runs_here } else { self.runs_in_a_clone };
        if !runs || (fails && !self.ignores_failure) {
            return Vec::new();
        }
        given().filter(|path| is_there(path) && path.file().is_some()).collect()
    }

    /// Whether this very reference is one of its own.
    pub fn names(&self, reference: &Reference) -> bool {
        self.paths.iter().any(|(path, _)| std::ptr::eq(path, reference))
    }

    pub fn is_personal(&self) -> bool {
        !self.runs_in_a_clone
    }
}

/// The hooks of a session that reads these settings files, which are in rising order of precedence.
pub(super) fn cat_hooks(reader: &mut Reader, files: &[Arc<SettingsFile>], start: &Path) -> Vec<CatHook> {
    let (mut hooks, mut seen) = (Vec::new(), HashSet::new());
    let mut printing = Printing::default();
    for settings in files {
        for Declared { event, follows_compaction, written, cat } in &settings.values().hooks.declared {
            if !seen.insert((event, written)) {
                continue;
            }
            let paths = match printing.paths_of(cat, reader, start) {
                Ok(paths) => paths,
                Err(cause) => {
                    reader.problems.push(Error::file(&settings.path, format!("in its {} hook, {cause}", event.name())));
                    break;
                }
            };
            hooks.push(CatHook {
                settings: settings.clone(),
                event: *event,
                follows_compaction: *follows_compaction,
                operands: cat.operands.iter().map(|operand| operand.pattern().to_owned()).collect(),
                runs_here: runs(settings, files.iter(), start),
                runs_in_a_clone: !settings.is_personal
                    && runs(settings, files.iter().filter(|it| !it.is_personal), start),
                ignores_failure: cat.ignores_failure,
                paths,
            });
        }
    }
    hooks.sort_by_key(|hook| hook.event);
    hooks
}

/// What the hooks of one session have been found to print so far.
#[derive(Default)]
struct Printing {
    work: GlobWork,
    paths: usize,
    repeats: HashMap<FileId, usize>,
}

impl Printing {
    /// Each path that `cat` is given, and whether a glob found it. The error is in words.
    fn paths_of(&mut self, cat: &Cat, reader: &mut Reader, start: &Path) -> Result<Vec<(Reference, bool)>, String> {
        let (finder, mut given) = (reader.finder, Vec::new());
        for operand in cat.operands.iter().filter(|operand| !operand.is_out_of_sight(finder)) {
            let found = operand.expand(finder, start, &mut self.work)?;
            self.paths += found.len();
            if self.paths > MAX_PATHS {
                return Err(format!("`cat` is given more than {} paths", grouped(MAX_PATHS)));
            }
            let is_matched = found.len() > 1;
            for path in found {
                let target = finder.resolve(&path);
                let reference = reader.reference(path, target);
                if let Some(file) = reference.file() {
                    let repeats = self.repeats.entry(file).or_default();
                    *repeats += 1;
                    if *repeats > MAX_REPEATS {
                        let name = paths::display(finder.tree.root(), &reference.path);
                        return Err(format!("{name} is printed more than {MAX_REPEATS} times"));
                    }
                }
                given.push((reference, is_matched));
            }
        }
        Ok(given)
    }
}

/// Whether `files` leave the hooks of `settings` switched on.
fn runs<'a>(settings: &SettingsFile, files: impl Iterator<Item = &'a Arc<SettingsFile>>, start: &Path) -> bool {
    let shared = start.join(CLAUDE_FOLDER).join(SHARED_FILE);
    switch_against(settings.owner == Owner::Organisation, files, Some(&shared)).is_none()
}
