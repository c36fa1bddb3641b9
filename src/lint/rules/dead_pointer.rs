//! Loaded text that sends the model to a document which is not there.
//!
//! Git's history plays no part, so a shallow clone gives the same answer. A link is taken at its word. A path in prose
//! may be an example or a file to create, so it needs more evidence: see [`Search::is_meant`].

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use crate::lint::pointers::{Pointer, Referrer};
use crate::lint::{Facts, Finding, Measure, check_each, is_among_payloads, is_payload};
use crate::model::{File, Profile};
use crate::paths;
use crate::rule::Rule;
use crate::text::grouped;
use crate::tree::{Kind, Listing};

/// How many other dead pointers of a file its finding names.
const MOST_LISTED: usize = 20;
/// Many folders have a file of such a name, so a namesake is no sign of a move.
const COMMON_NAMES: &str = "readme index skill claude agents gemini changelog contributing spec plan tasks design";
/// Words in a path that stand for any name.
const PLACEHOLDERS: &str =
    "foo bar baz x xx xxx xxxx y n nn nnn nnnn yyyy my your name path file filename example slug topic other";

pub fn check(facts: &Facts) -> Vec<Finding> {
    // A sparse checkout cannot tell a document that is gone from one that it leaves out.
    let (Some(listing), false) = (facts.tree.listing(), facts.tree.is_sparse()) else { return Vec::new() };
    let search = Search { facts, listing, documents: OnceLock::new() };
    check_each(facts.project.files(), |(_, file)| search.finding(file))
}

struct Search<'a> {
    facts: &'a Facts<'a>,
    listing: &'a Listing,
    /// The project's Markdown files, by their names in lower case. Made when the first pointer misses.
    documents: OnceLock<HashMap<String, Namesakes>>,
}

/// The documents that have one name.
#[derive(Default)]
struct Namesakes {
    /// In the listing's index.
    positions: Vec<usize>,
    /// Those that are in every clone. Made when a pointer with this name misses.
    shared: OnceLock<Vec<Namesake>>,
}

struct Namesake {
    path: PathBuf,
    is_among_payloads: bool,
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
        let missing: HashSet<&String> = dead.iter().map(|dead| &dead.pointer.path).collect();
        let is_created = |pointer: &&Pointer| missing.contains(&pointer.path) && referrer.wording(pointer).creates();
        let mut settled: HashSet<&String> =
            referrer.pointers.iter().filter(is_created).map(|pointer| &pointer.path).collect();
        dead.retain(|dead| settled.insert(&dead.pointer.path));
        let (first, others) = dead.split_first()?;

        let mut message = format!("the model is pointed to {}, which is not there", first.pointer.path);
        if let Some(successor) = &first.successor {
            message += &format!(". A file of that name is at {successor}");
        }
        for Dead { pointer, successor } in others.iter().take(MOST_LISTED) {
            let line = referrer.document.source.line_at(pointer.span.start);
            let place = successor.as_ref().map(|path| format!(", but there is {path}")).unwrap_or_default();
            message += &format!("\nline {line}: {} is not there either{place}", pointer.path);
        }
        if others.len() > MOST_LISTED {
            message += &format!("\nand {} more", grouped(others.len() - MOST_LISTED));
        }
        let help = "correct the path, or remove the pointer if the document is gone";
        let measures = dead.iter().map(|dead| Measure::of(&file.path, &dead.pointer.path));
        let finding = Finding::new(Rule::DeadPointer, &file.path, message, help);
        Some(finding.at(file, first.pointer.span.clone(), "no such file").on(profiles).measured(measures))
    }

    /// The tests that cost least come first.
    fn dead<'p>(&self, referrer: &Referrer, pointer: &'p Pointer) -> Option<Dead<'p>> {
        let (tree, root) = (self.facts.tree, &self.facts.project.root);
        let tail = pointer.path.trim_start_matches("./");
        if !pointer.is_link && !self.starts_with_a_folder(referrer, tail) {
            return None;
        }
        if referrer.target(self.facts, pointer).is_some() || has_placeholder(tail) {
            return None;
        }
        let meanings: Vec<PathBuf> = referrer.meanings(pointer).collect();
        let namesakes = self.namesakes(tail);
        // Prose often leaves out the first folders of a path, and the model finds such a file.
        let is_findable = !pointer.is_link && namesakes.iter().any(|namesake| namesake.path.ends_with(tail));
        if is_findable || !paths::is_within(root, meanings.first()?) {
            return None;
        }
        // Another spelling of the name counts only in the very place that the pointer names.
        let is_misspelled = |path: &Path| meanings.iter().any(|meant| meant.as_os_str().eq_ignore_ascii_case(path));
        let name = Path::new(tail).file_name();
        let candidates = namesakes.iter().filter(|namesake| !namesake.is_among_payloads).map(|it| it.path.as_path());
        let candidates: Vec<&Path> =
            candidates.filter(|path| path.file_name() == name || is_misspelled(path)).collect();
        let successor = likeliest(&candidates, Path::new(tail), &referrer.file.path);
        let is_ignored = |path: &PathBuf| paths::is_within(root, path) && tree.is_personal(path);
        if !self.is_meant(referrer, pointer, successor.is_some()) || meanings.iter().any(is_ignored) {
            return None;
        }
        let from = if pointer.is_link { paths::parent(&referrer.file.path) } else { root };
        Some(Dead { pointer, successor: successor.map(|path| paths::route(from, path)) })
    }

    /// A bare name in prose could be anywhere, and an unknown first folder may be another project's.
    fn starts_with_a_folder(&self, referrer: &Referrer, path: &str) -> bool {
        let first = path.split('/').next().unwrap_or_default();
        path.trim_start_matches("../").contains('/')
            && referrer.bases.iter().any(|base| self.listing.has_folder(&paths::join(base, first)))
    }

    /// Whether the author expects the document to be in this project now.
    fn is_meant(&self, referrer: &Referrer, pointer: &Pointer, has_successor: bool) -> bool {
        if !has_successor && !self.starts_in_the_project(referrer, pointer) {
            return false;
        }
        let (wording, document) = (referrer.wording(pointer), referrer.document);
        let is_worded_so = if pointer.is_link {
            !wording.is_about_an_example()
        } else {
            !wording.excuses_absence(document) && (has_successor || wording.refers(document))
        };
        is_worded_so && !pointer.is_inert(document) && (has_successor || !referrer.may_be_in_a_sample(pointer))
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
    fn namesakes(&self, path: &str) -> &[Namesake] {
        let (index, root) = (self.listing.index(), &self.facts.project.root);
        let documents = self.documents.get_or_init(|| {
            let mut documents: HashMap<String, Namesakes> = HashMap::default();
            for at in index.position(root).map(|root| index.stretch(root)).unwrap_or_default() {
                let name = index.name(at);
                if matches!(name, [.., b'.', b'm', b'd'] | [.., b'.', b'm', b'd', b'x' | b'c'])
                    && index.kind(at) != Kind::Folder
                {
                    documents.entry(String::from_utf8_lossy(name).to_lowercase()).or_default().positions.push(at);
                }
            }
            documents
        });
        let name = path.rsplit('/').next().unwrap_or_default().to_lowercase();
        let Some(namesakes) = documents.get(&name) else { return &[] };
        namesakes.shared.get_or_init(|| {
            let paths = namesakes.positions.iter().map(|&at| index.path(at));
            let shared = paths.filter(|path| !self.facts.tree.is_personal(path));
            shared.map(|path| Namesake { is_among_payloads: is_among_payloads(root, &path), path }).collect()
        })
    }
}

/// The one namesake whose path ends most like `written`, and of those lies nearest to `file`.
fn likeliest<'p>(namesakes: &[&'p Path], written: &Path, file: &Path) -> Option<&'p Path> {
    let likeness = |path: &Path| {
        let same_end = path.iter().rev().zip(written.iter().rev()).take_while(|(a, b)| a.eq_ignore_ascii_case(b));
        (same_end.count(), path.iter().zip(file).take_while(|(a, b)| a == b).count())
    };
    let ranked: Vec<_> = namesakes.iter().map(|&path| (likeness(path), path)).collect();
    let &(best, only) = ranked.iter().max_by_key(|(likeness, _)| *likeness)?;
    if ranked.iter().filter(|(likeness, _)| *likeness == best).count() > 1 {
        return None;
    }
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
