//! The files that were found, and through their imports, all that those lead to.

use std::cell::LazyCell;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::intent::Guesser;
use super::{ClaudeFile, Import};
use crate::clients::claude::{Behaviour, ClaudeText, Mention, limits};
use crate::error::{Error, Result};
use crate::model::{File, Finder, Reach, Reader, Reference, Request, may_be_bare_secret};
use crate::paths;
use crate::text::grouped;
use crate::threads;
use crate::tree::{Kind, Resolved};

/// Each costs memory. A project with a thousand imports is a very large one.
const MAX_IMPORTS: usize = 400_000;

/// A path as it was named, and where it leads.
type Sought = (PathBuf, io::Result<Resolved>);

/// Reads every queued file, then what those import, out to the first hop that the client never takes.
pub(super) fn follow_imports(reader: &mut Reader, request: &Request) -> Result<Vec<ClaudeFile>> {
    let finder = reader.finder;
    let parser = ImportParser {
        finder,
        drops_punctuation: Behaviour::DropsPunctuation.is_in(request.version),
        guesser: matches!(request.reach, Reach::Everything { .. }).then(|| Guesser::new(finder)),
        count: AtomicUsize::new(0),
    };
    let mut files: Vec<ClaudeFile> = Vec::new();
    for hop in 0.. {
        let wave: Vec<Arc<File>> = reader.read_queued()?[files.len()..].to_vec();
        if wave.is_empty() {
            break;
        }
        let parse = |file: &Arc<File>| if hop <= limits().import_hops { parser.imports(file) } else { Vec::new() };
        let parsed = threads::map(&wave, wave.len(), parse);
        if parser.has_too_many() {
            let cause = format!("its instruction files hold more than {} imports", grouped(MAX_IMPORTS));
            return Err(Error::file(finder.tree.root(), cause));
        }
        for (file, imports) in wave.into_iter().zip(parsed) {
            let imports = imports.into_iter().map(|(import, sought)| Import {
                reference: sought.map(|(path, found)| match found {
                    Ok(Resolved::Found(_, Kind::File)) if !limits().loads_extension_of(&path) => {
                        Reference::refused(path)
                    }
                    found => reader.reference(path, found),
                }),
                ..import
            });
            files.push(ClaudeFile { file, imports: imports.collect() });
        }
    }
    Ok(files)
}

struct ImportParser<'a> {
    finder: Finder<'a>,
    drops_punctuation: bool,
    /// Present when what authors meant is wanted too.
    guesser: Option<Guesser<'a>>,
    count: AtomicUsize,
}

impl ImportParser<'_> {
    fn has_too_many(&self) -> bool {
        self.count.load(Relaxed) > MAX_IMPORTS
    }

    /// A file's tokens, each with where the client looks for it. The files that they name have no ids yet.
    fn imports(&self, file: &File) -> Vec<(Import, Option<Sought>)> {
        let Some(document) = file.document() else { return Vec::new() };
        if self.has_too_many() {
            return Vec::new();
        }
        let neighbours = LazyCell::new(|| self.guesser.as_ref().map(|guesser| guesser.neighbours(&file.path)));
        let may_exist = |written: &str| neighbours.as_ref().is_none_or(|neighbours| neighbours.may_hold(written));
        // `@sam` and `@types/node` are nobody's concern: they do not look like a file, and name nothing here.
        let may_matter = |written: &str| {
            written.trim_end_matches('.').contains('.') || may_be_bare_secret(written) || may_exist(written)
        };
        let path_of = |mention: &Mention| mention.path(document.source.text(), self.drops_punctuation);
        let tokens = document.mentions(may_matter).into_iter().map(|mention| (mention, path_of(mention)));
        let tokens: Vec<(&Mention, String)> = tokens.filter(|(_, written)| may_matter(written)).collect();
        // They are counted first, so that a project past the limit is refused before any is looked up.
        self.count.fetch_add(tokens.len(), Relaxed);
        if self.has_too_many() {
            return Vec::new();
        }
        let follow = |(mention, written): (&Mention, String)| {
            let found = mention.barrier.is_none().then(|| self.seek(paths::parent(&file.path), &written));
            let loads =
                matches!(&found, Some((path, Ok(Resolved::Found(_, Kind::File)))) if limits().loads_extension_of(path));
            let intent = match &self.guesser {
                Some(guesser) if !loads && mention.is_prose && may_exist(&written) => {
                    guesser.guess(&file.path, &document.source, mention, &written)
                }
                _ => None,
            };
            (Import { mention: mention.clone(), reference: None, intent: intent.map(Box::new) }, found)
        };
        tokens.into_iter().map(follow).collect()
    }

    /// The path that `written` names when a file in `folder` imports it, and where that leads.
    fn seek(&self, folder: &Path, written: &str) -> Sought {
        let path = match (written.strip_prefix("~/"), self.finder.home) {
            (Some(rest), Some(home)) => paths::join(home, rest.trim_start_matches('/')),
            (Some(_), None) => return (written.into(), Ok(Resolved::Outside(written.into()))),
            (None, _) => paths::join(folder, written),
        };
        let found = self.finder.resolve(&path);
        (path, found)
    }
}
