//! Which existing file an author meant by an `@` token that loads nothing.

use std::collections::HashMap;
use std::ffi::OsString;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::clients::claude::markdown::Barrier;
use crate::clients::claude::{CLAUDE_FOLDER, Mention, limits};
use crate::model::Finder;
use crate::paths;
use crate::text::{Chars, Source};
use crate::tree::{Kind, Node, Resolved};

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
    /// A code fence opens at this offset and never closes.
    OpenFence(usize),
    /// A word stands between the `@` and the name, as in `@import a.md`.
    Keyword,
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

impl Reading {
    /// In `@sam, see @../a.md` the `..` would cancel the words before it, and a repair would then delete them.
    fn is_one_name(&self) -> bool {
        let mut after_the_way_up = self.name.split('/').skip_while(|name| matches!(*name, "." | ".."));
        after_the_way_up.all(|name| name != "..") && !self.name.contains(" @")
    }
}

pub(super) struct Guesser<'a> {
    finder: Finder<'a>,
    folders: Mutex<HashMap<OsString, Arc<Names>>>,
}

/// A folder's entries, each in lower case and as it is, sorted.
struct Names(Vec<(String, OsString)>);

impl Names {
    fn first_from(&self, lower_case: &str) -> Option<&(String, OsString)> {
        self.0.get(self.0.partition_point(|(name, _)| name.as_str() < lower_case))
    }
}

/// The names in the folders from which one file's tokens could be written.
pub(super) struct Neighbours<'a> {
    /// The entries of small folders, which are searched sooner than sorted.
    few: Vec<&'a [Node]>,
    many: Vec<Arc<Names>>,
}

impl Neighbours<'_> {
    /// False if the token cannot name anything that exists, however it is read. Most tokens are such, and this is quick.
    pub fn may_hold(&self, written: &str) -> bool {
        let stem = &written[..written.bytes().take_while(u8::is_ascii_alphanumeric).count()];
        let starts_with_stem =
            |name: &[u8]| name.get(..stem.len()).is_some_and(|it| it.eq_ignore_ascii_case(stem.as_bytes()));
        let has_stem = |names: &Arc<Names>| {
            names.first_from(&stem.to_ascii_lowercase()).is_some_and(|(name, _)| starts_with_stem(name.as_bytes()))
        };
        stem.is_empty()
            || is_keyword(written)
            || self.few.iter().copied().flatten().any(|node| starts_with_stem(node.name.as_encoded_bytes()))
            || self.many.iter().any(has_stem)
    }
}

/// The importer's own folder, then the one that holds its `.claude`, then the root.
fn bases<'p>(importer: &'p Path, root: &'p Path) -> impl Iterator<Item = &'p Path> {
    let folder = paths::parent(importer);
    let holder = folder.ancestors().find(|up| up.ends_with(CLAUDE_FOLDER)).map(paths::parent);
    [folder].into_iter().chain(holder.filter(|holder| paths::is_within(root, holder))).chain([root])
}

impl<'a> Guesser<'a> {
    pub fn new(finder: Finder<'a>) -> Self {
        Self { finder, folders: Mutex::default() }
    }

    pub fn neighbours(&self, importer: &Path) -> Neighbours<'a> {
        const FEW: usize = 32;
        let (tree, mut neighbours) = (self.finder.tree, Neighbours { few: Vec::new(), many: Vec::new() });
        for folder in bases(importer, tree.root()) {
            match tree.listing().and_then(|listing| listing.node(folder)) {
                Some(node) if node.is_entered() && node.children().len() <= FEW => neighbours.few.push(node.children()),
                _ => neighbours.many.push(self.names_in(folder)),
            }
        }
        neighbours
    }

    fn names_in(&self, folder: &Path) -> Arc<Names> {
        let known = || self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(names) = known().get(folder.as_os_str()) {
            return names.clone();
        }
        let entries = self.finder.tree.list(folder).unwrap_or_default().into_iter();
        let mut names: Vec<_> = entries.map(|(name, _)| (name.to_string_lossy().to_lowercase(), name)).collect();
        names.sort_unstable();
        known().entry(folder.into()).or_insert(Arc::new(Names(names))).clone()
    }

    /// `written` is the path that the client reads in the token.
    pub fn guess(&self, importer: &Path, source: &Source, mention: &Mention, written: &str) -> Option<Intent> {
        let stands_alone = mention.stands_alone(source);
        let readings = if is_keyword(written) {
            Vec::from_iter(reading_after_keyword(source, mention))
        } else {
            readings(source.text(), mention, written)
        };
        readings.into_iter().filter(Reading::is_one_name).find_map(|reading| {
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

    fn locate(&self, importer: &Path, name: &str, is_path: bool) -> Option<(PathBuf, PathBuf, Kind, Vec<Obstacle>)> {
        let folder = paths::parent(importer);
        let others = bases(importer, self.finder.tree.root()).skip(1).filter(|_| is_path && !name.starts_with('~'));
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
            let (names, wanted) = (self.names_in(&found), name.to_string_lossy().to_lowercase());
            found.push(&names.first_from(&wanted).filter(|(name, _)| *name == wanted)?.1);
        }
        Some(found)
    }

    /// `@types`, `@app/core` and `@/components` name packages and aliases even where a folder has that name too.
    fn is_meant_as_folder(&self, name: &str, folder: &Path, stands_alone: bool, obstacles: &[Obstacle]) -> bool {
        let is_explicit = name.starts_with("./") || name.starts_with("../") || (stands_alone && name.ends_with('/'));
        let ends_in_slash = name.ends_with('/');
        let holds_pages = || {
            let entries = self.finder.tree.list(folder).unwrap_or_default();
            let is_page =
                |name: &str| name.ends_with(".md") && (ends_in_slash || !name.starts_with(char::is_uppercase));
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
        Barrier::OpenFence(at) => Obstacle::OpenFence(at),
        Barrier::Glued if is_quoted(&before) => Obstacle::Quotes,
        Barrier::Glued => Obstacle::Glued,
        Barrier::FirstCharacter if is_quoted(&source[mention.span.start + 1..]) => Obstacle::Quotes,
        Barrier::FirstCharacter => Obstacle::FirstCharacter,
    }))
}

/// The words that other tools and languages put before the name of a file.
fn is_keyword(token: &str) -> bool {
    let word = token.strip_suffix(':').unwrap_or(token);
    ["import", "include"].iter().any(|keyword| word.eq_ignore_ascii_case(keyword))
}

/// The name in `@import a.md`. Stylesheets have these words too, so a name counts only if it is of a Markdown file, or
/// of some other document or data with nothing else on its line.
fn reading_after_keyword(source: &Source, mention: &Mention) -> Option<Reading> {
    let rest = MAX_NAME.prefix(&source.text()[mention.span.end..]).split(['\n', '\r']).next()?;
    let spelled = rest.trim_start();
    let (name, length) = match QUOTES.iter().chain(&[('`', '`')]).find(|(open, _)| spelled.starts_with(*open)) {
        Some((open, close)) => {
            let (name, after) = spelled[open.len_utf8()..].split_once(*close)?;
            (name, spelled.len() - after.len())
        }
        None => {
            let name = spelled.split_whitespace().next()?.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
            (name, name.len())
        }
    };
    let end = mention.span.end + rest.len() - spelled.len() + length;
    let is_meant = match paths::extension(Path::new(name))?.as_ref() {
        "md" | "mdx" | "mdc" | "markdown" => true,
        "txt" | "rst" | "json" | "yaml" | "yml" | "toml" => {
            Mention { span: mention.span.start..end, ..mention.clone() }.stands_alone(source)
        }
        _ => false,
    };
    (is_meant && !name.starts_with('@')).then(|| Reading { name: name.into(), end, obstacles: vec![Obstacle::Keyword] })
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
        let is_mid_path =
            rest[..length].ends_with('/') && rest[length..].starts_with(|c: char| c == '*' || c.is_alphanumeric());
        !goes_on && !is_mid_path && rest[..length].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '/')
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
