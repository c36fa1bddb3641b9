//! Text that reaches one session twice: the same file by two routes, or a file and a copy of it.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::{Delivery, FileId, Files, Moment, Origin, Reference, Status};
use crate::text::Chars;

/// A shorter text, such as a stub that points to another file, costs too little to count.
const LEAST_TEXT: Chars = Chars(500);

/// Two deliveries of one text in one session.
pub struct Repeat<'p> {
    pub start: &'p Path,
    /// The one to keep.
    pub original: Delivery<'p>,
    /// The one that is more likely the accident: printed by a hook, imported, further down, or a link.
    pub extra: Delivery<'p>,
}

impl<'p> Repeat<'p> {
    /// The two files that the client looked for by name. All the repeats that share them have one cause.
    pub fn cause(&self) -> [&'p Path; 2] {
        let mut entries = [&self.original, &self.extra].map(|delivery| delivery.route.entry.path.as_path());
        entries.sort();
        entries
    }

    /// The file to change: the one that imports the extra text, or else the one that is it.
    pub fn holder(&self, files: &'p Files) -> &'p Path {
        let route = &self.extra.route;
        route.importers.last().map_or(&route.entry.path, |&importer| &files[importer].path)
    }
}

/// Watches the sessions of a survey, one moment after another.
#[derive(Default)]
pub(super) struct RepeatFinder<'p> {
    pub found: Vec<Repeat<'p>>,
    known: HashSet<(*const Reference, *const Reference, FileId)>,
    /// The first file that was seen with each text. The length comes first, so that texts are seldom compared.
    by_text: BTreeMap<(usize, &'p str), FileId>,
    first_with_same_text: HashMap<FileId, Option<FileId>>,
    /// What the launch of the current session brought, by the first file with its text.
    launched: HashMap<FileId, Delivery<'p>>,
}

impl<'p> RepeatFinder<'p> {
    pub fn watch(&mut self, files: &'p Files, start: &'p Path, moment: Moment, deliveries: &[Delivery<'p>]) {
        match moment {
            Moment::Launch => self.launched.clear(),
            Moment::Touch(_) | Moment::TouchAnyIn(_) => {}
            // These begin a new context, or bring text that was asked for.
            _ => return,
        }
        let mut brought: HashMap<FileId, &Delivery> = HashMap::default();
        for delivery in deliveries.iter().filter(|delivery| counts(delivery)) {
            let Some(text) = self.text_of(files, delivery.file) else { continue };
            let Some(earlier) = self.launched.get(&text).or(brought.get(&text).copied()) else {
                brought.insert(text, delivery);
                continue;
            };
            // One text under two scopes is how people give it to two sets of files.
            let (scope, other_scope) = (earlier.route.scope, delivery.route.scope);
            let come_together = scope.is_empty() || other_scope.is_empty() || scope == other_scope;
            if come_together && self.known.insert((earlier.route.entry, delivery.route.entry, text)) {
                let mut both = [earlier.clone(), delivery.clone()];
                both.sort_by_key(|delivery| likeness_to_an_accident(files, delivery));
                let [original, extra] = both;
                self.found.push(Repeat { start, original, extra });
            }
        }
        if moment == Moment::Launch {
            self.launched.extend(brought.into_iter().map(|(text, delivery)| (text, delivery.clone())));
        }
    }

    /// Names a file's text by the first file that has it. `None` if it is too short to count.
    fn text_of(&mut self, files: &'p Files, file: FileId) -> Option<FileId> {
        *self.first_with_same_text.entry(file).or_insert_with(|| {
            let text = body(files[file].document()?.source.text());
            (text.len() >= LEAST_TEXT.0).then(|| *self.by_text.entry((text.len(), text)).or_insert(file))
        })
    }
}

/// A preview has only the start of its file, and a rule of its own.
fn counts(delivery: &Delivery) -> bool {
    !delivery.route.origin.is_addon() && delivery.usual.status != Status::Preview && delivery.usual.loaded >= LEAST_TEXT
}

fn likeness_to_an_accident(files: &Files, delivery: &Delivery) -> impl Ord + use<> {
    let route = &delivery.route;
    let is_link = route.entry.path != files[delivery.file].path;
    // Of two copies, the one to keep is that with the name which most clients read.
    let has_rarer_name = !route.entry.path.ends_with("AGENTS.md");
    (route.origin == Origin::Hook, route.importers.len(), route.folder.components().count(), is_link, has_rarer_name)
}

/// Without frontmatter and outer white space, since a copy that is made for another client differs in those.
fn body(text: &str) -> &str {
    let text = text.trim_start_matches('\u{feff}');
    let after_frontmatter = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    after_frontmatter.map_or(text, |(_, body)| body).trim()
}
