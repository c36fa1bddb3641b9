//! Which existing file an author meant by an `@` token that loads nothing.

use std::collections::HashMap;
use std::ffi::OsString;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::CLAUDE_FOLDER;
use super::graph::Finder;
use crate::document::{Barrier, Mention};
use crate::paths;
use crate::profile::limits;
use crate::text::{Chars, Source};
use crate::tree::{Kind, Resolved};

/// How far past the `@` a name is looked for, and how many readings of it are tried.
const MAX_NAME: Chars = Chars(300);
const MAX_READINGS: usize = 8;
const QUOTES: [(char, char); 5] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('<', '>')];

#[derive(Debug)]
pub struct Intent {
    /// The path that an import would have to name.
    pub path: PathBuf,
    pub real_path: PathBuf,
    /// From the `@` to the end of the name as the author wrote it.
    pub span: Range<usize>,
    /// Never empty.
    pub obstacles: Vec<Obstacle>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    HtmlBlock,
    Quotes,
    /// No white space before the `@`.
    Glued,
    FirstCharacter,
    /// Punctuation follows the name, and counts as part of it.
    Trailing,
    Space,
    Backslash,
    LetterCase,
    FromRoot,
    Extension,
    Folder,
}

/// One way to read the text after an `@` as a name.
struct Reading {
    name: String,
    end: usize,
    obstacles: Vec<Obstacle>,
}

pub(super) struct Guesser<'a> {
    finder: Finder<'a>,
    /// For each folder asked about, its entries by their names in lower case.
    by_lower_case: Mutex<HashMap<PathBuf, HashMap<String, OsString>>>,
}

impl<'a> Guesser<'a> {
    pub fn new(finder: Finder<'a>) -> Self {
        Self { finder, by_lower_case: Mutex::default() }
    }

    /// `written` is the path that the client reads in the token.
    pub fn guess(&self, importer: &Path, source: &Source, mention: &Mention, written: &str) -> Option<Intent> {
        let stands_alone = mention.stands_alone(source);
        readings(source.text(), mention, written).into_iter().find_map(|reading| {
            // A bare word is a person or a decorator far more often than a file's name gone wrong.
            let is_path = reading.name.contains(['.', '/']) || stands_alone;
            let (path, real_path, kind, misplaced) = self.locate(importer, &reading.name, is_path)?;
            let mut obstacles = barrier_obstacles(source.text(), mention);
            obstacles.extend(reading.obstacles.into_iter().chain(misplaced));
            match kind {
                Kind::File if !limits().loads_extension_of(&path) => obstacles.push(Obstacle::Extension),
                Kind::File if is_path || reading.name.starts_with(char::is_uppercase) => {}
                Kind::Folder if self.is_meant_as_folder(&reading.name, &real_path, stands_alone, &obstacles) => {
                    obstacles.push(Obstacle::Folder);
                }
                _ => return None,
            }
            obstacles.dedup();
            (!obstacles.is_empty()).then_some(Intent {
                path,
                real_path,
                span: mention.span.start..reading.end,
                obstacles,
            })
        })
    }

    /// Looks beside the importer, then from the folder that holds its `.claude`, then from the root.
    fn locate(&self, importer: &Path, name: &str, is_path: bool) -> Option<(PathBuf, PathBuf, Kind, Vec<Obstacle>)> {
        let (root, folder) = (self.finder.tree.root(), paths::parent(importer));
        let holder = folder.ancestors().find(|up| up.ends_with(CLAUDE_FOLDER)).map(paths::parent);
        let others = [holder, Some(root)].into_iter().flatten().filter(|_| is_path && !name.starts_with('~'));
        let from_root = others.map(|base| (paths::join(base, name.trim_start_matches('/')), Some(Obstacle::FromRoot)));
        let mut places: Vec<_> = [(paths::join(folder, name), None)].into_iter().chain(from_root).collect();
        places.dedup_by(|later, earlier| later.0 == earlier.0);
        let exact = places.iter().map(|(path, obstacle)| (path.clone(), Vec::from_iter(*obstacle)));
        let recased = places.iter().filter(|_| is_path).filter_map(|(path, obstacle)| {
            Some((self.recase(path)?, obstacle.iter().copied().chain([Obstacle::LetterCase]).collect()))
        });
        exact.chain(recased).find_map(|(path, obstacles)| match self.finder.resolve(&path) {
            // "Edit @CLAUDE.md" names the file that it stands in, which needs no import.
            Ok(Resolved::Found(real, kind)) if real != importer => Some((path, real, kind, obstacles)),
            _ => None,
        })
    }

    /// The existing path in the project that differs from `path` only in letter case.
    fn recase(&self, path: &Path) -> Option<PathBuf> {
        let tree = self.finder.tree;
        let mut found = tree.root().to_owned();
        for component in path.strip_prefix(tree.root()).ok()?.components() {
            let Component::Normal(name) = component else { return None };
            if tree.kind(&found).ok()? != Some(Kind::Folder) {
                return None;
            }
            let mut known = self.by_lower_case.lock().unwrap_or_else(PoisonError::into_inner);
            let entries = known.entry(found.clone()).or_insert_with(|| {
                let names = tree.list(&found).unwrap_or_default().into_iter().map(|(name, _)| name);
                names.map(|name| (name.to_string_lossy().to_lowercase(), name)).collect()
            });
            found.push(entries.get(&name.to_string_lossy().to_lowercase())?);
        }
        Some(found)
    }

    /// `@types`, `@app/core` and `@/components` name packages and aliases even where a folder has that name too.
    fn is_meant_as_folder(&self, name: &str, folder: &Path, stands_alone: bool, obstacles: &[Obstacle]) -> bool {
        let is_explicit = name.starts_with("./") || name.starts_with("../") || name.ends_with('/');
        let holds_pages = || {
            let entries = self.finder.tree.list(folder).unwrap_or_default();
            let is_page = |name: &str| name.ends_with(".md") && !name.starts_with(char::is_uppercase);
            entries.iter().any(|(name, _)| is_page(&name.to_string_lossy()))
        };
        let is_as_written =
            obstacles.iter().all(|obstacle| matches!(obstacle, Obstacle::Trailing | Obstacle::FromRoot));
        is_as_written
            && !name.starts_with('/')
            && name.contains(char::is_alphanumeric)
            && (is_explicit || ((stands_alone || name.contains('/')) && holds_pages()))
    }
}

fn barrier_obstacles(source: &str, mention: &Mention) -> Vec<Obstacle> {
    let is_quoted = |text: &str| QUOTES.iter().any(|(open, _)| text.starts_with(*open));
    let before = source[..mention.span.start].chars().next_back().map(String::from).unwrap_or_default();
    Vec::from_iter(mention.barrier.map(|barrier| match barrier {
        Barrier::HtmlBlock => Obstacle::HtmlBlock,
        Barrier::Glued if is_quoted(&before) => Obstacle::Quotes,
        Barrier::Glued => Obstacle::Glued,
        Barrier::FirstCharacter if is_quoted(&source[mention.span.start + 1..]) => Obstacle::Quotes,
        Barrier::FirstCharacter => Obstacle::FirstCharacter,
    }))
}

/// The names that the text after the `@` could stand for, likeliest first.
fn readings(source: &str, mention: &Mention, written: &str) -> Vec<Reading> {
    let start = mention.span.start + 1;
    let rest = MAX_NAME.prefix(&source[start..]).lines().next().unwrap_or_default();
    if let Some((open, close)) = QUOTES.iter().find(|(open, _)| rest.starts_with(*open)) {
        let quoted = rest[open.len_utf8()..].split_once(*close).map(|(name, _)| name).filter(|name| !name.is_empty());
        let end = |name: &str| start + open.len_utf8() + name.len() + close.len_utf8();
        return Vec::from_iter(quoted.map(|name| Reading { name: name.into(), end: end(name), obstacles: Vec::new() }));
    }
    let token_length = mention.span.end - start;
    if token_length > rest.len() {
        return Vec::new();
    }
    let reading = |length: usize| {
        let (spelled, mut obstacles) = (&rest[..length], Vec::new());
        let name = spelled.replace("\\ ", " ");
        obstacles.extend(spelled.replace("\\ ", "").contains(' ').then_some(Obstacle::Space));
        obstacles.extend(name.contains('\\').then_some(Obstacle::Backslash));
        let is_closed = rest[length..].chars().next().is_none_or(|c| c.is_whitespace() || "#*".contains(c));
        obstacles.extend((!is_closed && length != token_length).then_some(Obstacle::Trailing));
        Reading { name: name.replace("\\_", "_").replace('\\', "/"), end: start + length, obstacles }
    };
    // A name can end wherever its letters do, unless it goes on with a dot or a slash and more letters.
    let is_inner = |c: char| c.is_ascii_alphanumeric() || "_-/\\".contains(c);
    let can_end = |&length: &usize| {
        let mut after = rest[length..].chars();
        let goes_on = after.next().is_some_and(|c| is_inner(c) || (c == '.' && after.next().is_some_and(is_inner)));
        !goes_on && rest[..length].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '/')
    };
    let ends = || rest.char_indices().map(|(at, c)| at + c.len_utf8()).filter(can_end);
    let has_extension = |&length: &usize| Path::new(&rest[..length]).extension().is_some_and(|it| it.len() <= 8);
    let shorter = ends().take_while(|&length| length < token_length).take(MAX_READINGS);
    let longer = ends().filter(|&length| length > token_length).filter(has_extension).take(2);
    let as_read =
        Reading { name: written.into(), end: start + written.replace(' ', "\\ ").len(), obstacles: Vec::new() };
    // `@my notes.md` names one file even if a folder `my` exists, so the longer readings go before the shorter.
    let first = (!written.is_empty()).then_some(as_read);
    first.into_iter().chain(longer.map(reading)).chain(shorter.map(reading)).collect()
}
