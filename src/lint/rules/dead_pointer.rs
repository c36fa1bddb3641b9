//! Loaded text that sends the model to a document which is not there.
//!
//! Git's history plays no part, so a shallow clone gives the same answer. A link is taken at its word. A path in prose
//! may be an example or a file to create, so it needs more evidence: see [`Search::is_meant`].

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::lint::pointers::{Pointer, Referrer};
use crate::lint::{Facts, Finding, Measure, is_among_payloads, is_payload};
use crate::model::{File, Profile};
use crate::paths;
use crate::rule::Rule;
use crate::tree::{Kind, Listing, Node};

/// Many folders have a file of such a name, so a namesake is no sign of a move.
const COMMON_NAMES: &str = "readme index skill claude agents gemini changelog contributing spec plan tasks design";
/// Words in a path that stand for any name.
const PLACEHOLDERS: &str =
    "foo bar baz x xx xxx xxxx y n nn nnn nnnn yyyy my your name path file filename example slug topic other";

pub fn check(facts: &Facts) -> Vec<Finding> {
    // A sparse checkout cannot tell a document that is gone from one that it leaves out.
    let Some(listing) = facts.tree.listing().filter(|_| !facts.tree.is_sparse()) else { return Vec::new() };
    let search = Search { facts, listing, documents: OnceCell::new() };
    facts.project.files().filter_map(|(_, file)| search.finding(file)).collect()
}

struct Search<'a> {
    facts: &'a Facts<'a>,
    listing: &'a Listing,
    /// The project's Markdown files, by their names in lower case. Made when the first pointer misses.
    documents: OnceCell<HashMap<String, Vec<PathBuf>>>,
}

struct Dead<'a> {
    pointer: &'a Pointer,
    /// How to write the path of the file that it most likely means.
    successor: Option<String>,
}

impl Search<'_> {
    fn finding(&self, file: &File) -> Option<Finding> {
        let facts = self.facts;
        let receives = |profile: &&Profile| facts.survey.of(profile.client).every_arrival(file.id).next().is_some();
        let profiles: Vec<&Profile> = facts.project.profiles.iter().filter(receives).collect();
        if profiles.is_empty() {
            return None;
        }
        let referrer = Referrer::of(facts, file)?;
        let mut dead: Vec<Dead> =
            referrer.pointers.iter().filter_map(|pointer| self.dead(&referrer, pointer)).collect();
        if dead.is_empty() || is_payload(facts.tree, facts.survey, &file.path) {
            return None;
        }
        // One step of a task often reads the document that another step creates.
        let is_created = |pointer: &&Pointer| referrer.wording(pointer).creates();
        let mut settled: HashSet<&String> =
            referrer.pointers.iter().filter(is_created).map(|pointer| &pointer.path).collect();
        dead.retain(|dead| settled.insert(&dead.pointer.path));
        let (first, others) = dead.split_first()?;

        let mut message = format!("the model is pointed to {}, which is not there", first.pointer.path);
        if let Some(successor) = &first.successor {
            message += &format!(". A file of that name is at {successor}");
        }
        for Dead { pointer, successor } in others {
            let line = referrer.document.source.line_at(pointer.span.start);
            let place = successor.as_ref().map(|path| format!(", but there is {path}")).unwrap_or_default();
            message += &format!("\nline {line}: {} is not there either{place}", pointer.path);
        }
        let help = "correct the path, or remove the pointer if the document is gone";
        let measures = dead.iter().map(|dead| Measure::of(&file.path, &dead.pointer.path));
        let finding = Finding::new(Rule::DeadPointer, &file.path, message, help);
        Some(finding.at(file, first.pointer.span.clone(), "no such file").on(profiles).measured(measures))
    }

    fn dead<'p>(&self, referrer: &Referrer, pointer: &'p Pointer) -> Option<Dead<'p>> {
        let (tree, root) = (self.facts.tree, &self.facts.project.root);
        let tail = pointer.path.trim_start_matches("./");
        let is_bare_name = !pointer.is_link && !tail.trim_start_matches("../").contains('/');
        if is_bare_name || referrer.target(self.facts, pointer).is_some() {
            return None;
        }
        let is_outside = referrer.meanings(pointer).next().is_none_or(|path| !paths::is_within(root, &path));
        let is_ignored = |path: PathBuf| paths::is_within(root, &path) && tree.is_personal(&path);
        if is_outside || has_placeholder(tail) || referrer.meanings(pointer).any(is_ignored) {
            return None;
        }
        let mut namesakes = self.namesakes(tail);
        // Prose often leaves out the first folders of a path, and the model finds such a file.
        if !pointer.is_link && namesakes.iter().any(|path| path.ends_with(tail)) {
            return None;
        }
        // Another spelling of the name counts only in the very place that the pointer names.
        let is_misspelled =
            |path: &Path| referrer.meanings(pointer).any(|meant| meant.as_os_str().eq_ignore_ascii_case(path));
        let has_same_name = |path: &Path| path.file_name() == Path::new(tail).file_name();
        namesakes.retain(|path| (has_same_name(path) || is_misspelled(path)) && !is_among_payloads(root, path));
        let successor = likeliest(&namesakes, Path::new(tail), &referrer.file.path);
        if !self.is_meant(referrer, pointer, successor.is_some()) || pointer.is_inert(referrer.document) {
            return None;
        }
        let from = if pointer.is_link { paths::parent(&referrer.file.path) } else { root };
        Some(Dead { pointer, successor: successor.map(|path| paths::route(from, path)) })
    }

    /// Whether the author expects the document to be in this project now.
    fn is_meant(&self, referrer: &Referrer, pointer: &Pointer, has_successor: bool) -> bool {
        if !has_successor && (!self.starts_in_the_project(referrer, pointer) || referrer.may_be_in_a_sample(pointer)) {
            return false;
        }
        if pointer.is_link {
            return !referrer.wording(pointer).is_about_an_example();
        }
        let first_folder = pointer.path.trim_start_matches("./").split('/').next().unwrap_or_default();
        if !referrer.bases.iter().any(|base| self.listing.has_folder(&paths::join(base, first_folder))) {
            return false;
        }
        let wording = referrer.wording(pointer);
        !wording.excuses_absence() && (has_successor || wording.refers())
    }

    /// Whether the path alone shows that it is one of this project's.
    fn starts_in_the_project(&self, referrer: &Referrer, pointer: &Pointer) -> bool {
        if pointer.is_link {
            // A link from `/` may be a route of a web site.
            return !pointer.path.starts_with('/');
        }
        // `memory/` is how people name the agent's own memory, which lies outside the project.
        !pointer.path.starts_with("memory/")
            && referrer.meanings(pointer).any(|path| self.listing.has_folder(paths::parent(&path)))
    }

    /// The documents that have the last name of `path`, and are in every clone.
    fn namesakes(&self, path: &str) -> Vec<&Path> {
        let is_document = |node: &Node| {
            node.kind != Kind::Folder
                && [".md", ".mdx", ".mdc"]
                    .iter()
                    .any(|ending| node.name.as_encoded_bytes().ends_with(ending.as_bytes()))
        };
        let documents = self.documents.get_or_init(|| {
            let mut documents: HashMap<String, Vec<PathBuf>> = HashMap::new();
            for (folder, node) in self.listing.folders(|folder| folder.children().iter().any(is_document)) {
                for child in node.children().iter().filter(|child| is_document(child)) {
                    documents
                        .entry(child.name.to_string_lossy().to_lowercase())
                        .or_default()
                        .push(paths::child(&folder, &child.name));
                }
            }
            documents
        });
        let name = path.rsplit('/').next().unwrap_or_default().to_lowercase();
        let namesakes = documents.get(&name).into_iter().flatten().map(PathBuf::as_path);
        namesakes.filter(|path| !self.facts.tree.is_personal(path)).collect()
    }
}

/// The one namesake whose path ends most like `written`, and of those lies nearest to `file`.
fn likeliest<'p>(namesakes: &[&'p Path], written: &Path, file: &Path) -> Option<&'p Path> {
    let likeness = |path: &Path| {
        let same_end = path.iter().rev().zip(written.iter().rev()).take_while(|(a, b)| a.eq_ignore_ascii_case(b));
        (same_end.count(), path.iter().zip(file).take_while(|(a, b)| a == b).count())
    };
    let best = namesakes.iter().map(|path| likeness(path)).max()?;
    let [only] = namesakes.iter().copied().filter(|path| likeness(path) == best).collect::<Vec<_>>()[..] else {
        return None;
    };
    // A name of one word, such as README.md, is shared by chance unless more of the path agrees.
    let is_telling = written.file_name()?.to_string_lossy().contains(['-', '_']);
    let is_close = only.starts_with(paths::parent(file)) && namesakes.len() == 1 && !is_common(written);
    let agrees = best.0 >= if is_common(written) { 3 } else { 2 };
    (only != file && (is_telling || is_close || agrees)).then_some(only)
}

fn is_common(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| COMMON_NAMES.split(' ').any(|name| stem.eq_ignore_ascii_case(name)))
}

fn has_placeholder(path: &str) -> bool {
    let is_placeholder = |word: &str| PLACEHOLDERS.split(' ').any(|listed| listed.eq_ignore_ascii_case(word));
    path.contains("...") || path.split(['/', '-', '_', '.']).any(is_placeholder)
}
