//! What one session of Gemini CLI is given, and why it is not given the rest.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::expand::{Expansion, MAX_HOPS, Part};
use super::project::{Entry, GeminiProject};
use super::read::{self, Read, max_result};
use super::{CLIENT, GEMINI_MD};
use crate::model::{
    Client, Content, Cut, Delivery, Fate, File, FileId, Files, Limit, Loader, Moment, Omission, Origin, Outcome,
    Profile, Reason, Route, Scenario, StartAt, Status, Target, Usage, When,
};
use crate::paths;
use crate::text::{Bytes, CharBoundaries, Chars, grouped};

const BEFORE_FILES: &str = "\n\n--- Newly Discovered Project Context ---\n";
const BETWEEN_FILES: &str = "\n\n";
const AFTER_FILES: &str = "\n--- End Project Context ---";

impl Loader for GeminiProject {
    fn client(&self) -> &'static Client {
        &CLIENT
    }

    fn usage(&self, is_excluded: &dyn Fn(&Path) -> bool) -> Usage {
        Usage::possible_by(&self.signs_of_use(), is_excluded)
    }

    fn starts(&self) -> Vec<&Path> {
        self.starts.iter().map(|(start, _)| start.as_path()).collect()
    }

    fn moments<'p>(&'p self, start: StartAt<'p>) -> Vec<Moment<'p>> {
        let StartAt::Folder(start) = start else { return Vec::new() };
        let from_start = self.entries.range(start.to_owned()..).map(|(folder, _)| folder.as_path());
        let within = from_start.take_while(|folder| paths::is_within(start, folder));
        within.filter(|folder| *folder != start && !self.is_users(folder)).map(Moment::TouchAnyIn).collect()
    }

    fn has_personal_settings(&self) -> bool {
        self.settings.values().any(|settings| settings.is_personal)
    }

    fn play<'p>(
        &'p self,
        files: &'p Files,
        scenario: &Scenario<'p>,
        _: &[&'p Profile],
        take: &mut dyn FnMut(Moment<'p>, Outcome<'p>),
    ) {
        let mut session = Session::new(self, files, scenario);
        take(Moment::Launch, session.launch());
        let launched = session.loaded.clone();
        for &moment in &scenario.moments {
            let outcome = match moment {
                Moment::TouchAnyIn(folder) => session.touch(folder, None),
                Moment::Touch(file) => match self.reads.get(file) {
                    Some(Read::Refused(cause)) => Outcome::refused(*cause),
                    Some(Read::Gives(length)) => session.touch(paths::parent(file), Some(*length)),
                    None => session.touch(paths::parent(file), None),
                },
                _ => Outcome::refused("for Gemini CLI, loadlint models only a launch and the files that are read"),
            };
            take(moment, outcome);
            if scenario.is_each_alone {
                session.loaded.clone_from(&launched);
            }
        }
    }

    fn text<'p>(&self, _: &'p File, delivery: &Delivery, fate: &Fate) -> Option<Cow<'p, str>> {
        let text = delivery.route.rewritten?;
        Some(text[..fate.cut.map_or(text.len(), |cut| cut.kept)].to_owned().into())
    }

    fn why_loaded(&self, files: &Files, delivery: &Delivery) -> String {
        let cause = match (delivery.route.importers.last(), delivery.route.origin, delivery.when) {
            (Some(&importer), ..) => format!("imported by {}", files.name(importer)),
            (None, Origin::User, _) => "the user's own file".into(),
            (None, ..) if !delivery.route.entry.path.ends_with(GEMINI_MD) => "named by `context.fileName`".into(),
            (None, _, When::Launch) => "on Gemini CLI's way from the root to the start folder".into(),
            (None, ..) => "on the way to the file that is read".into(),
        };
        if delivery.limit == Limit::None {
            return cause;
        }
        let limit = grouped(max_result());
        format!("{cause}. It shares {limit} bytes with the first file read there, and what is cut is never sent again")
    }

    fn why_not(&self, _: &Files, omission: &Omission) -> String {
        match omission.reason {
            Reason::Over(read) => format!(
                "the read gives {} bytes, and Gemini CLI cuts its result to {} before this file. It is never sent again",
                grouped(read.0),
                grouped(max_result())
            ),
            Reason::TooDeep => format!("Gemini CLI follows imports for {MAX_HOPS} hops only"),
            Reason::Cycle => "it imports itself".into(),
            Reason::External => "Gemini CLI imports nothing from outside the repository".into(),
            Reason::TooLarge => "it is over 4 MiB, which loadlint does not read".into(),
            Reason::Empty => "it is empty".into(),
            _ if omission.reference.target == Target::Missing => "there is no such file".into(),
            _ => "it is not a file, or a link to one".into(),
        }
    }
}

impl GeminiProject {
    fn signs_of_use(&self) -> Vec<PathBuf> {
        let own_files = self.entries.values().flatten().filter(|entry| entry.name == GEMINI_MD);
        let settings = self.settings.values().map(|settings| &settings.path);
        own_files.map(|entry| &entry.reference.path).chain(settings).chain(&self.strays).cloned().collect()
    }

    fn is_users(&self, folder: &Path) -> bool {
        self.user_folder.as_deref() == Some(folder)
    }
}

struct Session<'p> {
    project: &'p GeminiProject,
    files: &'p Files,
    start: &'p Path,
    with_personal: bool,
    names: Vec<&'p str>,
    is_flat: bool,
    /// The files found by name. The client does not count imported ones.
    loaded: HashSet<FileId>,
}

/// An entry, and the folder that offers it.
type Found<'p> = (&'p Path, &'p Entry);

impl<'p> Session<'p> {
    fn new(project: &'p GeminiProject, files: &'p Files, scenario: &Scenario<'p>) -> Self {
        let (start, with_personal) = (scenario.start.folder(), scenario.with_personal);
        // Only the start folder's own settings count, not those of a folder above it.
        let own = if let StartAt::Folder(start) = scenario.start { project.settings.get(start) } else { None };
        let settings = own.into_iter().filter(|it| with_personal || !it.is_personal).chain(&project.user_settings);
        let named = settings.clone().find_map(|settings| settings.names.as_ref()).into_iter().flatten();
        let names = named.map(String::as_str).chain([GEMINI_MD]).collect();
        let is_flat = settings.clone().find_map(|settings| settings.is_flat).unwrap_or(false);
        Self { project, files, start, with_personal, names, is_flat, loaded: HashSet::new() }
    }

    fn launch(&mut self) -> Outcome<'p> {
        let users = self.take_new(self.project.user_folder.as_deref());
        let starts = self.project.starts.iter().filter(|(start, _)| paths::is_within(start, self.start));
        let top = starts.map(|(_, top)| top.as_path()).max().unwrap_or(self.start);
        let mut own = self.take_new(self.way(top, self.start));
        own.sort_by_cached_key(|(_, entry)| entry.reference.path.to_string_lossy().encode_utf16().collect::<Vec<_>>());

        let mut outcome = Outcome::default();
        for found @ (_, entry) in users.into_iter().chain(own) {
            let expansion = if self.is_flat { &entry.flat } else { &entry.tree };
            self.omit(found, expansion, &mut outcome);
            for part in self.present(expansion) {
                let usual = Fate::whole(When::Launch, part.chars);
                outcome.deliveries.push(self.deliver(found, part, When::Launch, Limit::None, usual));
            }
        }
        outcome
    }

    /// `read` is the length of what the read itself gives. Where that is not known, this plays the best case: nothing.
    fn touch(&mut self, folder: &Path, read: Option<usize>) -> Outcome<'p> {
        let mut outcome = Outcome::default();
        let mut placed = Vec::new();
        let mut length = read.unwrap_or(0) + BEFORE_FILES.len();
        for found @ (_, entry) in self.take_new(self.way(self.start, folder)) {
            self.omit(found, &entry.tree, &mut outcome);
            if entry.tree.length > 0 {
                let name = self.printed_length(&entry.reference.path);
                length += "--- Context from:  ---\n".len() + name;
                placed.push((found, length));
                length += entry.tree.length + "\n--- End of Context from:  ---".len() + name + BETWEEN_FILES.len();
            }
        }
        let is_cut = length - BETWEEN_FILES.len() + AFTER_FILES.len() > max_result();
        let end = if is_cut { max_result().saturating_sub(self.notice_length()) } else { max_result() };
        for (found @ (_, entry), offset) in placed {
            let room = end.saturating_sub(offset);
            for part in self.present(&entry.tree) {
                let left = Bytes(room.saturating_sub(part.runs[0].sent_at) as u64);
                let limit = Limit::Shared { room: left, budget: Bytes(max_result() as u64) };
                let delivery = self.deliver(found, part, When::Demand, limit, fate(&self.files[part.file], part, room));
                match read {
                    Some(read) if delivery.usual.status == Status::Never => {
                        let mut imports = entry.tree.imports.iter().map(|import| &import.reference);
                        let reference = imports.find(|it| it.file() == Some(part.file)).unwrap_or(&entry.reference);
                        let omission = Omission::of_entry(delivery.route, Reason::Over(Bytes(read as u64)), self.start);
                        outcome.omissions.push(Omission { reference, ..omission });
                    }
                    _ => outcome.deliveries.push(delivery),
                }
            }
        }
        outcome
    }

    /// The client prints absolute paths. Without a machine they count from the root, so that every clone gets one answer.
    fn printed_length(&self, path: &Path) -> usize {
        if self.project.user_folder.is_some() { path.as_os_str().len() } else { self.files.display(path).len() }
    }

    fn notice_length(&self) -> usize {
        match &self.project.user_folder {
            Some(folder) => read::notice_length(folder, self.start),
            None => read::notice_length(Path::new(""), Path::new("")),
        }
    }

    /// The folders from `top` down to `end`.
    fn way<'a>(&self, top: &Path, end: &'a Path) -> Vec<&'a Path> {
        let is_on_the_way = |folder: &&Path| paths::is_within(top, folder) && !self.project.is_users(folder);
        let mut folders: Vec<&Path> = end.ancestors().take_while(is_on_the_way).collect();
        folders.reverse();
        folders
    }

    /// The entries of these folders whose files have not loaded yet. From now on they count as loaded, even if they are cut.
    fn take_new<'a>(&mut self, folders: impl IntoIterator<Item = &'a Path>) -> Vec<Found<'p>> {
        let mut found = Vec::new();
        let offers = folders.into_iter().filter_map(|folder| self.project.entries.get_key_value(folder));
        for (folder, entries) in offers.collect::<Vec<(&'p PathBuf, _)>>() {
            for entry in self.names.iter().filter_map(|name| entries.iter().find(|entry| entry.name == *name)) {
                let is_present = self.with_personal || !entry.reference.is_personal;
                if is_present && entry.reference.file().is_none_or(|file| self.loaded.insert(file)) {
                    found.push((folder.as_path(), entry));
                }
            }
        }
        found
    }

    /// A fresh clone lacks a personal file, and so also what that imports.
    fn present(&self, expansion: &'p Expansion) -> impl Iterator<Item = &'p Part> {
        let is_present = |file: &FileId| self.with_personal || !self.files[*file].is_personal;
        expansion.parts.iter().filter(move |part| is_present(&part.file) && part.importers.iter().all(is_present))
    }

    fn route(&self, (folder, entry): Found<'p>, importers: &[FileId]) -> Route<'p> {
        let origin = if self.project.is_users(folder) { Origin::User } else { Origin::Project };
        Route { importers: importers.to_vec(), ..Route::to(&entry.reference, origin, folder) }
    }

    fn deliver(&self, found: Found<'p>, part: &'p Part, when: When, limit: Limit, usual: Fate) -> Delivery<'p> {
        let route = Route { rewritten: Some(&part.text), ..self.route(found, &part.importers) };
        Delivery { file: part.file, when, route, limit, usual, exceptions: Vec::new() }
    }

    /// Notes an entry that gives nothing, and each of its imports that fails.
    fn omit(&self, found @ (_, entry): Found<'p>, expansion: &'p Expansion, outcome: &mut Outcome<'p>) {
        let reason = match entry.reference.target {
            Target::File(id) if matches!(self.files[id].content, Content::TooLarge(_)) => Some(Reason::TooLarge),
            Target::File(_) => expansion.parts.is_empty().then_some(Reason::Empty),
            // It lies outside the project, and so was not read.
            Target::Outside(_) => None,
            _ => Some(Reason::NoFile),
        };
        outcome.omissions.extend(reason.map(|reason| Omission::of_entry(self.route(found, &[]), reason, self.start)));
        for import in &expansion.imports {
            outcome.omissions.extend(import.failure.map(|reason| Omission {
                reference: &import.reference,
                mention: Some(import.mention.clone()),
                is_meant: import.reference.file().is_some() || import.reference.path.extension().is_some(),
                route: self.route(found, &import.importers),
                reason,
                start: self.start,
            }));
        }
    }
}

/// What is left of a part when only the first `room` bytes of its expansion arrive.
fn fate(file: &File, part: &Part, room: usize) -> Fate {
    let whole = Fate::whole(When::Demand, part.chars);
    let first_cut = part.runs.iter().find(|run| !run.in_text.is_empty() && run.sent_at + run.in_text.len() > room);
    let Some((run, document)) = first_cut.zip(file.document()) else { return whole };
    let kept = part.text.floor_boundary(run.in_text.start + room.saturating_sub(run.sent_at));
    let offset = run.source_at + if run.is_copied { kept - run.in_text.start } else { 0 };
    let (when, status) = if kept == 0 { (When::Never, Status::Never) } else { (When::Demand, Status::Prefix) };
    let cut = Some(Cut { kept, offset, line: document.source.line_at(offset) });
    Fate { when, status, loaded: Chars::of(&part.text[..kept]), cut, ..whole }
}
