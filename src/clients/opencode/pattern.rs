//! The files that one entry of `instructions` names. An entry is a path or a glob, as npm's `glob` reads it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use globset::GlobSet;

use crate::model::{Finder, GlobWork, MAX_GLOB_BYTES};
use crate::paths;
use crate::text::grouped;
use crate::tree::{Kind, Resolved};

const MAX_ALTERNATIVES: usize = 1_000;
/// For all the entries of a project together. A path counts again for each start that gets it.
const MAX_PATHS: usize = 200_000;

/// Whether we cannot tell what an entry names: it is a URL, or has a substitution or an extended glob.
pub(super) fn is_unknown(entry: &str) -> bool {
    let is_url = entry.starts_with("https://") || entry.starts_with("http://");
    is_url || ["{env:", "{file:", "@(", "!(", "+(", "*(", "?("].iter().any(|mark| entry.contains(mark))
}

pub(super) fn has_wildcard(entry: &str) -> bool {
    entry.contains(['*', '?', '[', '{'])
}

enum Part {
    Name(String),
    Glob(Rc<GlobSet>),
    AnyFolders,
}

/// A path as the pattern spells it, and where it really is.
struct Place {
    named: PathBuf,
    real: PathBuf,
}

pub(super) struct Search<'a> {
    finder: Finder<'a>,
    work: GlobWork,
    paths_given: usize,
    /// The alternatives of each pattern.
    parsed: HashMap<String, Rc<[Vec<Part>]>>,
    /// What a pattern gave in a folder. Every start tries the root's entries in the root again.
    known: HashMap<(String, PathBuf), Vec<PathBuf>>,
}

impl<'a> Search<'a> {
    pub fn new(finder: Finder<'a>) -> Self {
        Self { finder, work: GlobWork::default(), paths_given: 0, parsed: HashMap::new(), known: HashMap::new() }
    }

    /// What an entry names when it is tried in each of `folders`. The error is in words.
    pub fn files(&mut self, entry: &str, folders: &[&Path]) -> Result<Vec<PathBuf>, String> {
        if is_unknown(entry) {
            return Ok(Vec::new());
        }
        let absolute = match (entry.strip_prefix("~/"), self.finder.home) {
            (Some(_), None) => return Ok(Vec::new()),
            (Some(rest), Some(home)) => Some(paths::join(home, rest)),
            (None, _) => Path::new(entry).is_absolute().then(|| PathBuf::from(entry)),
        };
        // In an absolute path, only the last name is a glob.
        let (pattern, folders) = match &absolute {
            Some(path) => (path.file_name().unwrap_or_default().to_string_lossy(), &[paths::parent(path)][..]),
            None => (entry.into(), folders),
        };
        let patterns = self.parse(&pattern)?;
        let mut files = Vec::new();
        for folder in folders {
            let key = (pattern.to_string(), folder.to_path_buf());
            if !self.known.contains_key(&key) {
                let mut found = Vec::new();
                for parts in patterns.iter() {
                    found.extend(self.matches(folder, parts)?);
                }
                // OpenCode's own order is not defined.
                found.sort();
                self.known.insert(key.clone(), found);
            }
            self.paths_given += self.known[&key].len();
            if self.paths_given > MAX_PATHS {
                return Err(format!("the entries name more than {} paths", grouped(MAX_PATHS)));
            }
            files.extend_from_slice(&self.known[&key]);
        }
        Ok(files)
    }

    fn parse(&mut self, pattern: &str) -> Result<Rc<[Vec<Part>]>, String> {
        if !self.parsed.contains_key(pattern) {
            let spelled_out = alternatives(pattern)?;
            if has_wildcard(pattern) || pattern.contains('\\') {
                spelled_out.iter().try_for_each(|glob| self.work.admit(glob))?;
            }
            let parsed = spelled_out.iter().map(|glob| parts(glob, &mut self.work)).collect();
            self.parsed.insert(pattern.to_owned(), parsed);
        }
        Ok(self.parsed[pattern].clone())
    }

    fn matches(&mut self, folder: &Path, parts: &[Part]) -> Result<Vec<PathBuf>, String> {
        let Ok(Resolved::Found(real, Kind::Folder)) = self.finder.resolve(folder) else { return Ok(Vec::new()) };
        let (mut files, mut tried) = (Vec::new(), HashSet::new());
        let mut pending = vec![(Place { named: folder.to_owned(), real }, 0)];
        while let Some((place, index)) = pending.pop() {
            let Some(part) = parts.get(index) else { continue };
            if !tried.insert((place.named.clone(), index)) {
                continue;
            }
            let entries = if let Part::Name(name) = part {
                self.work.look_at(1)?;
                // Its kind is not known yet. As a link, it is looked up.
                vec![(name.into(), Kind::Link)]
            } else {
                self.work.list(self.finder.tree, &place.real)?
            };
            let is_last = index + 1 == parts.len();
            for (name, kind) in entries {
                let is_refused = matches!(part, Part::Glob(glob) if !glob.is_match(&name));
                if is_refused || (kind == Kind::File && !is_last) {
                    continue;
                }
                let named = paths::join(&place.named, &name);
                match self.finder.resolve_from(&place.real, name.as_ref()) {
                    Ok(Resolved::Found(_, Kind::File)) if is_last => files.push(named),
                    Ok(Resolved::Found(real, Kind::Folder)) => match (part, kind) {
                        (Part::AnyFolders, Kind::Folder) => pending.push((Place { named, real }, index)),
                        // `**` ends at a link, and enters none if it is the first part.
                        (Part::AnyFolders, _) if index == 0 => {}
                        _ => pending.push((Place { named, real }, index + 1)),
                    },
                    _ => {}
                }
            }
            if matches!(part, Part::AnyFolders) {
                pending.push((place, index + 1));
            }
        }
        Ok(files)
    }
}

fn parts(pattern: &str, work: &mut GlobWork) -> Vec<Part> {
    let part = |name: &str| {
        if name == "**" {
            return Part::AnyFolders;
        }
        if !name.contains(['*', '?', '[', '\\']) {
            return Part::Name(name.into());
        }
        // The braces that are left stand for themselves.
        let glob = work.matcher(&name.replace('{', "[{]").replace('}', "[}]"));
        glob.map_or_else(|| Part::Name(name.into()), Part::Glob)
    };
    // Such a pattern asks for folders, and those give nothing.
    if pattern.ends_with('/') {
        return Vec::new();
    }
    let mut names = Vec::new();
    for name in pattern.split('/').filter(|name| !["", "."].contains(name)) {
        match names.last() {
            Some(&last) if name == ".." && last != ".." && last != "**" => drop(names.pop()),
            _ => names.push(name),
        }
    }
    names.into_iter().map(part).collect()
}

/// Spells out each `{a,b}`.
fn alternatives(pattern: &str) -> Result<Vec<String>, String> {
    if pattern.len() > MAX_GLOB_BYTES {
        return Err(format!("an entry is longer than {} bytes", grouped(MAX_GLOB_BYTES)));
    }
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(pattern) = pending.pop() {
        match first_choice(&pattern) {
            Some((open, close)) => {
                let (before, after) = (&pattern[..open], &pattern[close + 1..]);
                pending.extend(pattern[open + 1..close].split(',').map(|choice| format!("{before}{choice}{after}")));
            }
            None => done.push(pattern),
        }
        if done.len() + pending.len() > MAX_ALTERNATIVES {
            return Err(format!("an entry has over {} alternatives", grouped(MAX_ALTERNATIVES)));
        }
    }
    Ok(done)
}

/// The offsets of the first two braces that hold a comma and no other brace.
fn first_choice(pattern: &str) -> Option<(usize, usize)> {
    let mut open = None;
    for (at, brace) in pattern.match_indices(['{', '}']) {
        if brace == "{" {
            open = Some(at);
        } else if let Some(open) = open.take()
            && pattern[open..at].contains(',')
        {
            return Some((open, at));
        }
    }
    None
}
