//! The files that were found, and through their imports, all that those lead to.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::intent::Guesser;
use super::secret::{is_secret, may_be_bare_secret};
use super::settings::LOCAL_FILE;
use super::{CLAUDE_LOCAL_MD, Content, File, FileId, Import, Reach, Reference, Request, Stray, Target};
use crate::document::{Document, Mention};
use crate::error::{Error, Result};
use crate::paths;
use crate::profile::{Behaviour, limits};
use crate::scope::Scope;
use crate::text::{Bytes, grouped};
use crate::tree::{self, Contents, Kind, MAX_TOTAL, Resolved, Tree};

/// Fewer files than this are parsed sooner than threads start.
const WORTH_THREADS: usize = 16;

/// Each costs memory. A project with a thousand imports is a very large one.
const MAX_IMPORTS: usize = 400_000;

/// A path as it was named, and where it leads.
type Sought = (PathBuf, io::Result<Resolved>);

/// Looks paths up, within the project or on the whole machine.
#[derive(Clone, Copy)]
pub(super) struct Finder<'a> {
    pub tree: &'a dyn Tree,
    /// `None` keeps every look-up inside the project.
    pub home: Option<&'a Path>,
}

impl Finder<'_> {
    pub fn resolve(&self, path: &Path) -> io::Result<Resolved> {
        let root = self.tree.root();
        self.resolve_from(root, path.strip_prefix(root).unwrap_or(path))
    }

    pub fn resolve_from(&self, real_folder: &Path, rest: &Path) -> io::Result<Resolved> {
        tree::resolve(self.tree, self.home.is_none(), real_folder, rest)
    }

    /// The path that `written` names when a file in `folder` imports it, and where that leads.
    pub fn import(&self, folder: &Path, written: &str) -> Sought {
        let path = match (written.strip_prefix("~/"), self.home) {
            (Some(rest), Some(home)) => paths::join(home, rest.trim_start_matches('/')),
            (Some(_), None) => return (written.into(), Ok(Resolved::Outside(written.into()))),
            (None, _) => paths::join(folder, written),
        };
        let found = self.resolve(&path);
        (path, found)
    }
}

pub(super) struct Graph<'a> {
    pub finder: Finder<'a>,
    pub strays: Vec<Stray>,
    pub problems: Vec<Error>,
    drops_punctuation: bool,
    /// Present when what authors meant is wanted too.
    guesser: Option<Guesser<'a>>,
    import_count: AtomicUsize,
    pub files: Vec<File>,
    pub ids: HashMap<OsString, FileId>,
}

/// A file's content and tokens, before the files that they name are given ids.
struct Parsed {
    content: Content,
    scope: Option<Scope>,
    imports: Vec<(Import, Option<Sought>)>,
}

impl<'a> Graph<'a> {
    pub fn new(tree: &'a dyn Tree, request: &Request<'a>) -> Self {
        let finder = Finder { tree, home: request.machine.map(|machine| machine.home.as_path()) };
        Self {
            finder,
            strays: Vec::new(),
            problems: Vec::new(),
            drops_punctuation: request.client.has(Behaviour::DropsPunctuation),
            guesser: matches!(request.reach, Reach::Everything { .. }).then(|| Guesser::new(finder)),
            import_count: AtomicUsize::new(0),
            files: Vec::new(),
            ids: HashMap::new(),
        }
    }

    /// Records what `path` was found to lead to, and queues that file to be read.
    pub fn reference(&mut self, path: PathBuf, found: io::Result<Resolved>) -> Reference {
        let is_secret = leads_to_secret(&path, &found);
        let mut is_personal = false;
        let target = match found {
            Ok(Resolved::Found(real, Kind::File)) => {
                let id = self.file_id(real);
                let file = &self.files[id.0];
                is_personal =
                    file.is_personal || (file.path.as_os_str() != path.as_os_str() && self.is_personal(&path));
                Target::File(id)
            }
            Ok(Resolved::Found(_, Kind::Folder)) => Target::Folder,
            Ok(Resolved::Found(..)) => Target::Special,
            Ok(Resolved::Missing(missing)) => {
                // Most missing targets are mentions such as `@sam`, which are not worth a look at the ignore files.
                is_personal = (missing.extension().is_some() || missing != path) && self.is_personal(&missing);
                Target::Missing
            }
            Ok(Resolved::Loop) => Target::Loop,
            Ok(Resolved::Outside(outside)) => {
                is_personal = outside != path && self.is_personal(&path);
                Target::Outside(outside)
            }
            Err(cause) => {
                self.problems.push(Error::file(&path, cause));
                Target::Unreadable
            }
        };
        Reference { path, target, is_personal, is_secret }
    }

    /// Only a survey of the whole project tells personal files from shared ones, and to tell can take a call to git.
    pub fn is_personal(&self, path: &Path) -> bool {
        let tree = self.finder.tree;
        // Claude Code has people ignore these two in their global ignore file, which we do not read.
        let is_local = || path.ends_with(CLAUDE_LOCAL_MD) || path.ends_with(LOCAL_FILE);
        self.guesser.is_some() && (tree.is_personal(path) || (is_local() && !tree.is_tracked(path)))
    }

    /// A reference to `path` if it is a regular file, whatever its name.
    pub fn plain_file(&mut self, path: &Path) -> Option<Reference> {
        let found = self.finder.resolve(path);
        Some(self.reference(path.to_owned(), found)).filter(|reference| reference.file().is_some())
    }

    fn file_id(&mut self, path: PathBuf) -> FileId {
        if let Some(&id) = self.ids.get(path.as_os_str()) {
            return id;
        }
        let id = FileId(self.files.len());
        self.ids.insert(path.clone().into(), id);
        let is_personal = self.is_personal(&path);
        self.files.push(File { path, content: Content::Unreadable, scope: None, imports: Vec::new(), is_personal });
        id
    }

    /// Reads every queued file, then what those import, out to the first hop that the client never takes.
    pub fn read_all(&mut self) -> Result<()> {
        let (mut read, mut total) = (0, Bytes(0));
        for hop in 0.. {
            let wave: Vec<&Path> = self.files[read..].iter().map(|file| file.path.as_path()).collect();
            if wave.is_empty() {
                break;
            }
            let contents = self.finder.tree.read(&wave, limits().file_bytes);
            total += contents.iter().map(held_size).sum();
            if total > MAX_TOTAL {
                let cause = format!("its instruction files add up to more than {} MiB", MAX_TOTAL.0 >> 20);
                return Err(Error::file(self.finder.tree.root(), cause));
            }
            let parse = |(path, contents): (&&Path, io::Result<Contents>)| {
                contents.map(|contents| self.parse(path, contents, hop <= limits().import_hops))
            };
            let parsed: Vec<io::Result<Parsed>> = match wave.len() {
                ..WORTH_THREADS => wave.iter().zip(contents).map(parse).collect(),
                _ => wave.par_iter().zip(contents).map(parse).collect(),
            };
            if self.has_too_many_imports() {
                let cause = format!("its instruction files hold more than {} imports", grouped(MAX_IMPORTS));
                return Err(Error::file(self.finder.tree.root(), cause));
            }
            for parsed in parsed {
                match parsed {
                    Ok(parsed) => self.store(read, parsed),
                    Err(cause) => self.problems.push(Error::file(&self.files[read].path, cause)),
                }
                read += 1;
            }
        }
        Ok(())
    }

    fn has_too_many_imports(&self) -> bool {
        self.import_count.load(Relaxed) > MAX_IMPORTS
    }

    fn parse(&self, path: &Path, contents: Contents, follows_imports: bool) -> Parsed {
        let unparsed = |content| Parsed { content, scope: None, imports: Vec::new() };
        let document = match contents {
            _ if self.has_too_many_imports() => return unparsed(Content::Unreadable),
            Contents::Bytes(bytes) => Document::parse(bytes),
            Contents::TooLarge(size) => return unparsed(Content::TooLarge(size)),
        };
        let folder = paths::parent(path);
        let neighbours = LazyCell::new(|| self.guesser.as_ref().map(|guesser| guesser.neighbours(path)));
        let may_exist = |written: &str| neighbours.as_ref().is_none_or(|neighbours| neighbours.may_hold(written));
        // `@sam` and `@types/node` are nobody's concern: they do not look like a file, and name nothing here.
        let may_matter = |written: &str| {
            written.trim_end_matches('.').contains('.') || may_be_bare_secret(written) || may_exist(written)
        };
        let mentions = if follows_imports { document.mentions(may_matter) } else { Vec::new() };
        let follow = |mention: &Mention| {
            let written =
                Some(mention.path(document.source.text(), self.drops_punctuation)).filter(|it| may_matter(it))?;
            let found = mention.barrier.is_none().then(|| self.finder.import(folder, &written));
            let loads =
                matches!(&found, Some((path, Ok(Resolved::Found(_, Kind::File)))) if limits().loads_extension_of(path));
            let guesser = self.guesser.as_ref().filter(|_| !loads && mention.is_prose && may_exist(&written));
            let intent = guesser.and_then(|guesser| guesser.guess(path, &document.source, mention, &written));
            Some((Import { mention: mention.clone(), reference: None, intent: intent.map(Box::new) }, found))
        };
        let imports = mentions
            .iter()
            .filter_map(follow)
            .take_while(|_| self.import_count.fetch_add(1, Relaxed) < MAX_IMPORTS)
            .collect();
        Parsed { scope: Scope::new(document.paths()), content: Content::Text(Box::new(document)), imports }
    }

    fn store(&mut self, index: usize, parsed: Parsed) {
        let imports = parsed.imports.into_iter().map(|(import, found)| {
            let reference = found.map(|(path, found)| match found {
                Ok(Resolved::Found(_, Kind::File)) if !limits().loads_extension_of(&path) => Reference::refused(path),
                found => self.reference(path, found),
            });
            Import { reference, ..import }
        });
        let imports = imports.collect();
        let file = &mut self.files[index];
        (file.content, file.scope, file.imports) = (parsed.content, parsed.scope, imports);
    }
}

impl Reference {
    pub(super) fn refused(path: PathBuf) -> Self {
        Self { path, target: Target::Refused, is_personal: false, is_secret: false }
    }
}

fn leads_to_secret(path: &Path, found: &io::Result<Resolved>) -> bool {
    let (end, exists) = match found {
        Ok(Resolved::Found(real, Kind::File)) => (real.as_path(), true),
        // The look-up stops at the first name that is missing. If that is a folder on the way, it says nothing.
        Ok(Resolved::Missing(end) | Resolved::Outside(end)) if !path.starts_with(end) => (end.as_path(), false),
        Ok(Resolved::Found(_, Kind::Folder)) => return false,
        _ => (path, false),
    };
    (is_secret(path, exists) || is_secret(end, exists)) && limits().loads_extension_of(path)
}

fn held_size(contents: &io::Result<Contents>) -> Bytes {
    match contents {
        Ok(Contents::Bytes(bytes)) => Bytes::of(bytes),
        Err(cause) if cause.kind() == io::ErrorKind::OutOfMemory => MAX_TOTAL + Bytes(1),
        _ => Bytes(0),
    }
}
