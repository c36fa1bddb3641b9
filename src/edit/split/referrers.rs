//! What else in the project depends on the file that is split.
//!
//! One parallel pass reads the project's text files. It finds links to headings that move, which are updated, and
//! code that names the file, other paths of it and copies of it, which only a person can judge.

use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;
use rayon::prelude::*;

use super::code_references::Sought;
use super::moves::Moves;
use super::subject::Subject;
use super::verify::Verdict;
use crate::clients::claude::{ClaudeText, Folder};
use crate::config::CONFIG_FILE;
use crate::document::Document;
use crate::edit::Change;
use crate::edit::change::{edited, overlay};
use crate::lint::baseline::BASELINE_FILE;
use crate::paths;
use crate::text::{Bytes, Chars, listed};
use crate::tree::{Contents, Kind, Resolved, Tree, resolve};

/// A larger file is data that a program made.
const MAX_SEARCHED: Bytes = Bytes(16 << 20);
/// As git does, a file counts as binary if it has a NUL this early.
const BINARY_PROBE_BYTES: usize = 8000;
const MAX_LISTED: usize = 5;

#[derive(Default)]
pub struct Referrers {
    /// The other files whose links follow a heading that moves.
    pub links_updated: Vec<PathBuf>,
    /// Such links in files that must not be changed.
    pub links_left: Vec<Place>,
    /// Code and config that name the file, and may read it.
    pub named_by: Vec<Place>,
    /// Comments, messages and plain text that name it.
    pub mentioned_by: Vec<Place>,
    /// Symbolic and hard links through which a reader gets less text than before.
    pub aliases: Vec<PathBuf>,
    /// The payloads that are identical to it.
    pub copies: Vec<PathBuf>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub path: PathBuf,
    pub line: usize,
}

/// What the search finds in one file.
enum Found {
    Relinked(Change),
    LinkLeft(Place, &'static str),
    Named(Place),
    Mentioned(Place),
    Unsearched(PathBuf),
}

/// Adds the updates of links to a plan, and notes what they cannot make up for.
pub fn follow(subject: &Subject, verdict: &mut Verdict, notes: &mut Vec<String>) -> Referrers {
    let (tree, path) = (subject.site.tree, subject.file.path.as_path());
    let (files, links) = files_and_links(tree);
    let document = subject.document;
    let twins: Vec<&PathBuf> =
        files.par_iter().filter(|file| *file != path && is_identical(tree, document, file)).collect();
    let (hard_links, copies): (Vec<&PathBuf>, Vec<_>) = twins.iter().partition(|twin| is_same_file(twin, path));
    let copies = copies.into_iter().filter(|copy| subject.is_payload(copy));
    let mut referrers = Referrers { copies: copies.cloned().collect(), ..Referrers::default() };
    if verdict.pieces.len() > 1 {
        let mut aliases: Vec<PathBuf> = links.iter().filter_map(|link| alias(subject, verdict, link)).collect();
        aliases.extend(hard_links.iter().copied().cloned());
        aliases.sort();

        let moves = Moves::of(subject.document, verdict);
        relink_planned(tree, &moves, verdict, &mut referrers);
        let sought = aliases.iter().map(PathBuf::as_path).chain([path]).filter_map(|path| {
            let others = files.iter().chain(&links).filter(|it| it.file_name() == path.file_name() && *it != path);
            let namesakes = others.filter(|it| !referrers.copies.contains(it)).map(PathBuf::as_path).collect();
            Some(Sought { tree, path, name: path.file_name()?.to_str()?, namesakes })
        });
        let search = Search { subject, moves: &moves, sought: sought.collect() };
        let is_planned =
            |file: &PathBuf| verdict.changes.iter().any(|it| it.path == *file) || hard_links.contains(&file);
        let found =
            files.par_iter().filter(|file| !is_planned(file)).flat_map_iter(|file| search.in_file(file)).collect();
        referrers.take(subject, found, verdict, notes);

        // The loader model has shown that Claude Code gets the parts by each path that it loads.
        let loaded =
            || subject.project.folders.iter().flat_map(|Folder { claude, rules, .. }| claude.iter().chain(rules));
        referrers.aliases = aliases
            .into_iter()
            .filter(|alias| !loaded().any(|it| it.path == *alias && it.file() == Some(subject.id)))
            .collect();
    }
    notes.extend(referrers.notes(subject));
    referrers
}

impl Referrers {
    fn take(&mut self, subject: &Subject, found: Vec<Found>, verdict: &mut Verdict, notes: &mut Vec<String>) {
        let (mut left, mut unsearched) = (Vec::new(), Vec::new());
        for item in found {
            match item {
                Found::Relinked(change) => {
                    self.links_updated.push(change.path.clone());
                    verdict.changes.insert(verdict.changes.len() - 1, change);
                }
                Found::LinkLeft(place, reason) => {
                    left.push(format!("{} ({reason})", place.display(subject)));
                    self.links_left.push(place);
                }
                Found::Named(place) => self.named_by.push(place),
                Found::Mentioned(place) => self.mentioned_by.push(place),
                Found::Unsearched(file) => unsearched.push(subject.project.display(&file)),
            }
        }
        if !left.is_empty() {
            notes.push(format!(
                "These links lead to a heading that moves, and are not updated: {}.",
                listed(left, MAX_LISTED)
            ));
        }
        if !unsearched.is_empty() {
            let files = listed(unsearched, MAX_LISTED);
            notes.push(format!(
                "These files are too large or cannot be read, so they were not searched for this file's name: {files}."
            ));
        }
    }

    fn notes(&self, subject: &Subject) -> Vec<String> {
        let names = |files: &[PathBuf]| listed(files.iter().map(|file| subject.project.display(file)), MAX_LISTED);
        let mut notes = Vec::new();
        if !self.aliases.is_empty() {
            let verbs = if self.aliases.len() == 1 {
                "is a link to this file, and loses"
            } else {
                "are links to this file, and lose"
            };
            notes.push(format!(
                "{} {verbs} the text that moves. A tool that reads only such a link no longer gets that text.",
                names(&self.aliases)
            ));
        }
        if subject.is_payload(&subject.file.path) {
            notes.push("This file looks like a template, fixture or example for another project. Whatever ships it must ship every part.".into());
        }
        if !self.copies.is_empty() {
            let copies = names(&self.copies);
            notes.push(format!("This file has an identical copy that is meant for another project and is not changed: {copies}. If they must stay the same, make the same change there."));
        }
        if !self.mentioned_by.is_empty() {
            let places = listed(self.mentioned_by.iter().map(|place| place.display(subject)), MAX_LISTED);
            notes.push(format!(
                "Comments, messages or plain text name this file, and may mean text that moves: {places}."
            ));
        }
        notes
    }
}

impl Place {
    fn display(&self, subject: &Subject) -> String {
        format!("{}:{}", subject.project.display(&self.path), self.line)
    }
}

/// The regular files and the symbolic links of the project, each in order.
fn files_and_links(tree: &dyn Tree) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (mut files, mut links) = (Vec::new(), Vec::new());
    for (folder, node) in tree.listing().map(|listing| listing.folders(|_| true)).unwrap_or_default() {
        for child in node.children() {
            match child.kind {
                Kind::File => files.push(paths::child(&folder, &child.name)),
                Kind::Link => links.push(paths::child(&folder, &child.name)),
                Kind::Folder | Kind::Special => {}
            }
        }
    }
    (files, links)
}

fn is_identical(tree: &dyn Tree, document: &Document, file: &Path) -> bool {
    let size = document.size();
    fs::symlink_metadata(file).is_ok_and(|metadata| metadata.len() == size.0)
        && tree.read_whole(file, size).is_ok_and(|bytes| bytes.as_deref() == Some(document.bytes()))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    same_file::is_same_file(one, other).unwrap_or(false)
}

/// The path that a symbolic link gives to the file. A link to a folder counts only if it leaves a part out.
fn alias(subject: &Subject, verdict: &Verdict, link: &Path) -> Option<PathBuf> {
    let Ok(Resolved::Found(real, _)) =
        resolve(subject.site.tree, true, paths::parent(link), Path::new(link.file_name()?))
    else {
        return None;
    };
    let rest = subject.file.path.strip_prefix(&real).ok()?;
    let holds_all = verdict.pieces.iter().all(|piece| piece.path.starts_with(&real));
    (!holds_all).then(|| paths::join(link, rest))
}

/// Updates the links in the files that the plan changes already: the parts, and their importers.
fn relink_planned(tree: &dyn Tree, moves: &Moves, verdict: &mut Verdict, referrers: &mut Referrers) {
    let planned = overlay(tree, &verdict.changes);
    for change in &mut verdict.changes {
        let edits = moves.edits(&planned, &change.path, &Document::new(change.after.clone().into_bytes()));
        if edits.is_empty() {
            continue;
        }
        change.after = edited(&change.after, &edits);
        match verdict.pieces.iter().position(|piece| piece.path == change.path) {
            Some(index) => verdict.sizes[index] = delivered(&change.after),
            None => referrers.links_updated.push(change.path.clone()),
        }
    }
}

fn delivered(content: &str) -> Chars {
    Document::new(content.into()).chars()
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Markdown,
    /// Words for people, or a record. No program follows a path in it.
    Text,
    Code,
    /// Media, or a list of files that says nothing about their text.
    Unrelated,
}

fn role(file: &Path) -> Role {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_list = [CONFIG_FILE, BASELINE_FILE, ".gitattributes", "CODEOWNERS", ".worktreeinclude"].contains(&&*name)
        || ["ignore", "-lock.json", "-lock.yaml", "shrinkwrap.json"].iter().any(|ending| name.ends_with(ending));
    match paths::extension(file).as_deref().unwrap_or_default() {
        _ if is_list => Role::Unrelated,
        _ if name == "CMakeLists.txt" => Role::Code,
        "md" | "mdc" | "mdx" | "markdown" => Role::Markdown,
        "txt" | "rst" | "adoc" | "html" | "log" | "jsonl" | "csv" | "diff" | "patch" => Role::Text,
        "lock" | "sum" | "map" | "svg" | "png" | "jpg" | "jpeg" | "gif" | "webp" | "mp4" | "mov" | "pdf" | "zip"
        | "gz" | "tgz" | "jar" | "wasm" | "db" => Role::Unrelated,
        _ => Role::Code,
    }
}

struct Search<'a> {
    subject: &'a Subject<'a>,
    moves: &'a Moves,
    sought: Vec<Sought<'a>>,
}

impl Search<'_> {
    fn in_file(&self, file: &Path) -> Vec<Found> {
        let (tree, role) = (self.subject.site.tree, role(file));
        // What git ignores is built, or private.
        if role == Role::Unrelated || (role != Role::Markdown && tree.is_personal(file)) {
            return Vec::new();
        }
        let Some(Ok(Contents::Bytes(bytes))) = tree.read(&[file], MAX_SEARCHED).pop() else {
            return vec![Found::Unsearched(file.to_owned())];
        };
        match role {
            _ if bytes[..bytes.len().min(BINARY_PROBE_BYTES)].contains(&0) => Vec::new(),
            Role::Markdown => self.in_markdown(file, bytes),
            _ => self.in_code(file, &bytes, role),
        }
    }

    fn in_markdown(&self, file: &Path, bytes: Vec<u8>) -> Vec<Found> {
        // A link can spell a name in many ways, but its last letter is followed by `#` or `?`.
        let ends_name = |at: usize| self.sought.iter().any(|it| bytes[..at].last() == it.name.as_bytes().last());
        if !memchr::memchr2_iter(b'#', b'?', &bytes).any(ends_name) {
            return Vec::new();
        }
        let (tree, document) = (self.subject.site.tree, Document::new(bytes));
        let edits = self.moves.edits(tree, file, &document);
        if edits.is_empty() {
            return Vec::new();
        }
        let (before, project) = (document.source.text(), self.subject.project);
        let after = edited(before, &edits);
        let loaded = project.file_at(file).map(|id| &project[id]);
        let outgrows = |cap: Chars| document.chars() <= cap && cap < delivered(&after);
        let reason = if tree.is_personal(file) || loaded.is_some_and(|it| it.is_personal) {
            "the file is personal"
        } else if self.subject.is_payload(file) {
            "the file is meant for another project"
        } else if !document.is_utf8() {
            "the file is not UTF-8"
        } else if loaded.is_some() && self.subject.cap().is_ok_and(outgrows) {
            "the file would go over the cap"
        } else {
            return vec![Found::Relinked(Change { path: file.to_owned(), before: Some(before.to_owned()), after })];
        };
        let mut lines: Vec<usize> = edits.iter().map(|edit| document.source.line_at(edit.span.start)).collect();
        lines.dedup();
        lines.into_iter().map(|line| Found::LinkLeft(Place { path: file.to_owned(), line }, reason)).collect()
    }

    fn in_code(&self, file: &Path, bytes: &[u8], role: Role) -> Vec<Found> {
        let named = self.sought.iter().filter(|sought| memmem::find(bytes, sought.name.as_bytes()).is_some());
        let mut mentions: Vec<_> = named
            .flat_map(|sought| {
                let is_foreign = self.subject.is_payload(file) && !self.subject.is_payload(sought.path);
                sought.mentions(file, &String::from_utf8_lossy(bytes), is_foreign)
            })
            .collect();
        mentions.sort_by_key(|mention| (mention.line, mention.is_remark));
        mentions.dedup_by_key(|mention| mention.line);
        let found = mentions.into_iter().map(|mention| {
            let place = Place { path: file.to_owned(), line: mention.line };
            if mention.is_remark || role == Role::Text { Found::Mentioned(place) } else { Found::Named(place) }
        });
        found.collect()
    }
}
