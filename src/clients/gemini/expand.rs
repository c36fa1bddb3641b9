//! Follows the imports of one instruction file.
//!
//! Gemini CLI writes an imported file into its importer, between two comments, and a comment in place of an import that
//! fails. Here each file stays a [`Part`] of its own: the importer keeps the comments, and the imported file follows it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::mentions;
use crate::document::Document;
use crate::error::{Error, Result};
use crate::model::{Content, FileId, Reader, Reason, Reference, Target};
use crate::paths;
use crate::text::{Chars, grouped, js_trim, js_trimmed_span};
use crate::tree::{Kind, MAX_TOTAL, Resolved};

pub(super) const MAX_HOPS: usize = 5;
/// Ours. Repeats are expanded again, so a few small files can ask for billions of imports.
const MAX_IMPORTS: usize = 200_000;
/// Ours. The flat format has no limit on hops.
const MAX_FLAT_HOPS: usize = 100;

#[derive(Default)]
pub(super) struct Expansion {
    /// An importer comes before what it imports. None is empty.
    pub parts: Vec<Part>,
    pub imports: Vec<Import>,
    /// Of all parts together, in bytes.
    pub length: usize,
}

/// What the client makes of one file.
pub(super) struct Part {
    pub file: FileId,
    /// The folder from which its imports count.
    pub folder: PathBuf,
    pub importers: Vec<FileId>,
    pub text: String,
    pub chars: Chars,
    pub runs: Vec<Run>,
}

/// A stretch of a part's text that no imported file interrupts.
pub(super) struct Run {
    /// Where it starts in the whole expansion.
    pub sent_at: usize,
    pub in_text: Range<usize>,
    pub source_at: usize,
    /// False for a comment that the client wrote.
    pub is_copied: bool,
}

pub(super) struct Import {
    pub reference: Reference,
    /// The token in the last of `importers`.
    pub mention: Range<usize>,
    pub importers: Vec<FileId>,
    /// Why it gives no text.
    pub failure: Option<Reason<'static>>,
}

/// What all expansions of a project have cost so far.
#[derive(Default)]
pub(super) struct Cost {
    imports: usize,
    bytes: u64,
}

pub(super) struct Expander<'a, 'r> {
    reader: &'a mut Reader<'r>,
    cost: &'a mut Cost,
    /// No import may leave this folder.
    boundary: &'a Path,
    importers: Vec<FileId>,
    made: Expansion,
}

impl<'a, 'r> Expander<'a, 'r> {
    pub fn new(reader: &'a mut Reader<'r>, cost: &'a mut Cost, boundary: &'a Path) -> Self {
        Self { reader, cost, boundary, importers: Vec::new(), made: Expansion::default() }
    }

    /// The default format.
    pub fn tree(mut self, entry: &Reference) -> Result<Expansion> {
        self.add_nested(entry, &mut Vec::new())?;
        Ok(self.finish())
    }

    /// With `context.importFormat` set to `flat`: every token stays, and each file follows once, the last import first.
    pub fn flat(mut self, entry: &Reference) -> Result<Expansion> {
        self.add_flat(entry, &mut HashSet::new())?;
        Ok(self.finish())
    }

    fn finish(mut self) -> Expansion {
        self.made.parts.retain(|part| !part.text.is_empty());
        self.made
    }

    /// `chain` holds the imported paths that lead here. The client does not count the first file among them.
    fn add_nested(&mut self, reference: &Reference, chain: &mut Vec<PathBuf>) -> Result<()> {
        let Some((file, document)) = self.open(reference)? else { return Ok(()) };
        let source = document.source.text();
        let kept = if chain.is_empty() { js_trimmed_span(source) } else { 0..source.len() };
        let part = self.start_part(file, reference);
        let mut copied = kept.start;
        for mut import in self.imports_of(reference, source)? {
            let (at, written) = (import.mention.start, &source[import.mention.start + 1..import.mention.end]);
            if chain.len() == MAX_HOPS {
                import.failure = Some(Reason::TooDeep);
                self.made.imports.push(import);
                continue;
            }
            self.write(part, &source[copied..at], copied, true);
            copied = import.mention.end;
            if chain.contains(&import.reference.path) {
                import.failure = Some(Reason::Cycle);
                self.write(part, &format!("<!-- File already processed: {written} -->"), at, false);
            } else if let Some(cause) = self.error_message(&import.reference) {
                self.write(part, &format!("<!-- Import failed: {written} - {cause} -->"), at, false);
            } else {
                self.write(part, &format!("<!-- Imported from: {written} -->\n"), at, false);
                chain.push(import.reference.path.clone());
                self.add_nested(&import.reference, chain)?;
                chain.pop();
                self.write(part, &format!("\n<!-- End of import from: {written} -->"), at, false);
            }
            self.made.imports.push(import);
        }
        self.write(part, &source[copied..kept.end.max(copied)], copied, true);
        self.importers.pop();
        Ok(())
    }

    fn add_flat(&mut self, reference: &Reference, seen: &mut HashSet<PathBuf>) -> Result<()> {
        if self.importers.len() > MAX_FLAT_HOPS {
            return Err(Error::file(&reference.path, format!("imported through more than {MAX_FLAT_HOPS} files")));
        }
        let Some((file, document)) = self.open(reference)? else { return Ok(()) };
        let source = document.source.text();
        let part = self.start_part(file, reference);
        self.write(part, js_trim(source), js_trimmed_span(source).start, true);
        for import in self.imports_of(reference, source)?.into_iter().rev() {
            if seen.insert(import.reference.path.clone()) {
                self.add_flat(&import.reference, seen)?;
            }
            self.made.imports.push(import);
        }
        self.importers.pop();
        Ok(())
    }

    fn open(&mut self, reference: &Reference) -> Result<Option<(FileId, Arc<Document>)>> {
        let Some(file) = reference.file() else { return Ok(None) };
        let Content::Text(document) = &self.reader.read_queued()?[file.index()].content else { return Ok(None) };
        self.cost.bytes += document.size().0;
        if self.cost.bytes > MAX_TOTAL.0 {
            let cause = format!("with its imports, Gemini CLI's files add up to more than {} MiB", MAX_TOTAL.0 >> 20);
            return Err(Error::file(&reference.path, cause));
        }
        Ok(Some((file, document.clone())))
    }

    /// Also makes the file the last of the importers.
    fn start_part(&mut self, file: FileId, reference: &Reference) -> usize {
        let (folder, importers) = (paths::parent(&reference.path).to_owned(), self.importers.clone());
        self.made.parts.push(Part { file, folder, importers, text: String::new(), chars: Chars(0), runs: Vec::new() });
        self.importers.push(file);
        self.made.parts.len() - 1
    }

    fn write(&mut self, part: usize, text: &str, source_at: usize, is_copied: bool) {
        let part = &mut self.made.parts[part];
        let in_text = part.text.len()..part.text.len() + text.len();
        part.runs.push(Run { sent_at: self.made.length, in_text, source_at, is_copied });
        part.text += text;
        part.chars += Chars::of(text);
        self.made.length += text.len();
    }

    /// Paths count from the folder in which the importer was found, even if it is a link.
    fn imports_of(&mut self, importer: &Reference, source: &str) -> Result<Vec<Import>> {
        let mentions = mentions::find(source);
        self.cost.imports += mentions.len();
        if self.cost.imports > MAX_IMPORTS {
            let cause = format!("Gemini CLI would follow more than {} imports", grouped(MAX_IMPORTS));
            return Err(Error::file(&importer.path, cause));
        }
        let folder = paths::parent(&importer.path);
        let mut known: HashMap<&str, Reference> = HashMap::new();
        let tokens = mentions.iter().map(|token| &source[token.start + 1..token.end]);
        let references: Vec<Reference> = tokens
            .map(|written| known.entry(written).or_insert_with(|| self.look_up(folder, written)).clone())
            .collect();
        let files = self.reader.read_queued()?;
        let imports = references.into_iter().zip(mentions).map(|(reference, mention)| {
            let failure = match reference.target {
                Target::File(id) if files[id.index()].document().is_none() => Some(Reason::TooLarge),
                Target::File(_) => None,
                Target::Outside(_) => Some(Reason::External),
                _ => Some(Reason::NoFile),
            };
            Import { reference, mention, importers: self.importers.clone(), failure }
        });
        Ok(imports.collect())
    }

    fn look_up(&mut self, folder: &Path, written: &str) -> Reference {
        let path = paths::join(folder, written);
        let is_url = ["file://", "http://", "https://"].iter().any(|scheme| written.starts_with(scheme));
        let found = match self.reader.finder.resolve(&path) {
            Ok(Resolved::Found(end, _) | Resolved::Missing(end))
                if is_url || !paths::is_within(self.boundary, &end) =>
            {
                Ok(Resolved::Outside(end))
            }
            found => found,
        };
        self.reader.reference(path, found)
    }

    /// In the client's words, why it cannot import a path.
    fn error_message(&self, reference: &Reference) -> Option<String> {
        let path = paths::slashed(&reference.path);
        Some(match reference.target {
            Target::File(_) => return None,
            Target::Outside(_) | Target::Loop => "Path traversal attempt".into(),
            Target::Folder => "EISDIR: illegal operation on a directory, read".into(),
            _ if self.leads_through_a_file(&reference.path) => {
                format!("ENOTDIR: not a directory, access '{path}'")
            }
            _ => format!("ENOENT: no such file or directory, access '{path}'"),
        })
    }

    /// This goes from the top and stops at the first missing name, since a path can have any number of names.
    fn leads_through_a_file(&self, path: &Path) -> bool {
        let above: Vec<&Path> = path.ancestors().skip(1).collect();
        for folder in above.into_iter().rev() {
            match self.reader.finder.resolve(folder) {
                Ok(Resolved::Found(_, Kind::File)) => return true,
                Ok(Resolved::Found(..)) => {}
                // The folders above the project are on the way to it.
                _ if paths::is_within(folder, self.reader.finder.tree.root()) => {}
                _ => return false,
            }
        }
        false
    }
}
