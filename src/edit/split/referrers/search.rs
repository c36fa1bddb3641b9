//! Searching one file for links to the file that is split, and for its name.

use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::Place;
use super::code::Sought;
use super::moves::Moves;
use crate::clients::claude::ClaudeText;
use crate::config::CONFIG_FILE;
use crate::document::Document;
use crate::edit::change::{Change, edited};
use crate::edit::split::input::Input;
use crate::lint::baseline::BASELINE_FILE;
use crate::paths;
use crate::text::{Bytes, Chars};
use crate::tree::Contents;

/// A larger file is data that a program made.
const MAX_SEARCHED: Bytes = Bytes(16 << 20);
/// As git does, a file counts as binary if it has a NUL this early.
const BINARY_PROBE_BYTES: usize = 8000;

pub enum Found {
    Relinked(Change),
    /// A link that must stay as it is, and why.
    LinkLeft(Place, &'static str),
    Named(Place),
    Mentioned(Place),
    Copy(PathBuf),
    Unsearched(PathBuf),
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

pub struct Search<'a> {
    pub input: &'a Input<'a>,
    pub moves: &'a Moves,
    pub sought: Vec<Sought<'a>>,
}

impl Search<'_> {
    pub fn in_file(&self, file: &Path) -> Vec<Found> {
        let (tree, role) = (self.input.site.tree, role(file));
        // What git ignores is built, or private.
        if role == Role::Unrelated || (role != Role::Markdown && tree.is_personal(file)) {
            return Vec::new();
        }
        let Some(Ok(Contents::Bytes(bytes))) = tree.read(&[file], MAX_SEARCHED).pop() else {
            return vec![Found::Unsearched(file.to_owned())];
        };
        if memchr::memchr(0, &bytes[..bytes.len().min(BINARY_PROBE_BYTES)]).is_some() {
            return Vec::new();
        }
        let is_copy = bytes == self.input.document.bytes() && self.input.is_payload(file);
        let mut found =
            if role == Role::Markdown { self.in_markdown(file, bytes) } else { self.in_code(file, &bytes, role) };
        if is_copy {
            found.push(Found::Copy(file.to_owned()));
        }
        found
    }

    fn in_markdown(&self, file: &Path, bytes: Vec<u8>) -> Vec<Found> {
        // A link can spell a name in many ways, but its last letter is followed by `#` or `?`.
        let ends_name = |at: usize| self.sought.iter().any(|it| bytes[..at].last() == it.name.as_bytes().last());
        if !memchr::memchr2_iter(b'#', b'?', &bytes).any(ends_name) {
            return Vec::new();
        }
        let (tree, document) = (self.input.site.tree, Document::new(bytes));
        let edits = self.moves.edits(tree, file, &document);
        if edits.is_empty() {
            return Vec::new();
        }
        let (before, project) = (document.source.text(), self.input.project);
        let after = edited(before, &edits);
        let loaded = project.file_at(file).map(|id| &project[id]);
        let outgrows = |cap: Chars| document.chars() <= cap && cap < delivered(&after);
        let reason = if tree.is_personal(file) || loaded.is_some_and(|it| it.is_personal) {
            "the file is personal"
        } else if self.input.is_payload(file) {
            "the file is meant for another project"
        } else if !document.is_utf8() {
            "the file is not UTF-8"
        } else if loaded.is_some() && self.input.cap().is_ok_and(outgrows) {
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
                let is_foreign = self.input.is_payload(file) && !self.input.is_payload(sought.path);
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

/// Whether a file is a payload with the same content as the one that is split, and not just another name for that one.
pub fn is_copy(input: &Input, file: &Path) -> bool {
    let (tree, document) = (input.site.tree, input.document);
    fs::symlink_metadata(file).is_ok_and(|metadata| metadata.len() == document.size().0)
        && tree.read_whole(file, document.size()).is_ok_and(|bytes| bytes.as_deref() == Some(document.bytes()))
        && !same_file::is_same_file(file, &input.file.path).unwrap_or(false)
        && input.is_payload(file)
}

/// What the model receives of a file with this content.
pub fn delivered(content: &str) -> Chars {
    Document::new(content.into()).chars()
}
