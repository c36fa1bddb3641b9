//! What one Codex session is given, and why it is not given the rest.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::config::Settings;
use super::project::CodexProject;
use super::trust::Access;
use super::{CLIENT, FOLDER};
use crate::document::Document;
use crate::model::{
    Ban, Client, Content, Cut, Delivery, Fate, File, Files, Limit, Loader, Moment, Omission, Origin, Outcome, Profile,
    Reason, Reference, Route, Scenario, StartAt, Status, Target, Usage, When,
};
use crate::paths;
use crate::text::{Bytes, CharBoundaries, Chars};

impl Loader for CodexProject {
    fn client(&self) -> &'static Client {
        &CLIENT
    }

    fn usage(&self, is_excluded: &dyn Fn(&Path) -> bool) -> Usage {
        let has_files = self.signs_of_use.iter().any(|path| !is_excluded(path));
        match (has_files, self.has_own_folder) {
            (false, _) => Usage::Unused,
            (true, false) => Usage::Possible,
            (true, true) => Usage::Certain,
        }
    }

    fn starts(&self) -> Vec<&Path> {
        self.starts.iter().map(PathBuf::as_path).collect()
    }

    fn moments<'p>(&'p self, _: StartAt<'p>) -> Vec<Moment<'p>> {
        Vec::new()
    }

    fn play<'p>(
        &'p self,
        files: &'p Files,
        scenario: &Scenario<'p>,
        _: &[&'p Profile],
        take: &mut dyn FnMut(Moment<'p>, Outcome<'p>),
    ) {
        take(Moment::Launch, self.launch(files, scenario.start.folder(), scenario.with_personal));
        for &moment in &scenario.moments {
            take(moment, Outcome::refused("Codex loads nothing after launch"));
        }
    }

    fn text<'p>(&self, file: &'p File, delivery: &Delivery, fate: &Fate) -> Option<Cow<'p, str>> {
        let document = file.document()?;
        Some(match (delivery.route.origin, fate.cut) {
            (Origin::User, _) => document.source.text().trim().into(),
            (_, Some(cut)) => String::from_utf8_lossy(&document.bytes()[..cut.kept]),
            (_, None) => document.source.text().into(),
        })
    }

    fn why_loaded(&self, _: &Files, delivery: &Delivery) -> String {
        match delivery.route.origin {
            Origin::User => "the user's own file, outside the budget".into(),
            _ => "on Codex's way from the root to the start folder".into(),
        }
    }

    fn why_not(&self, files: &Files, omission: &Omission) -> String {
        match (omission.reason, &self.access) {
            (Reason::Excluded(Ban { settings, written }), _) => {
                format!("{} marks {written} as untrusted", files.display(settings))
            }
            (Reason::External, _) if omission.route.folder.ends_with(FOLDER) => {
                format!("Codex looks for it beside {FOLDER}, not inside")
            }
            (Reason::External, Access::From { marker: Some(marker), .. }) => {
                // From the folder of the file, since the marker's own folder is often the root of every other path.
                let marker = paths::route(omission.route.folder, marker);
                format!("Codex takes the folder with {marker} for the project's root, and reads nothing above it")
            }
            (Reason::External, _) => {
                "Codex finds no root marker, such as .git, so it reads only the start folder".into()
            }
            (Reason::Displaced(other), _) if other.target == Target::Loop => {
                format!("{} is a loop of links, so Codex loads no file of the project", files.display(&other.path))
            }
            (Reason::Displaced(other), _) => {
                format!("Codex takes one file from each folder, and here that is {}", files.display(&other.path))
            }
            (Reason::Empty, _) => "it is empty".into(),
            _ => "it is not a file, or a link to one".into(),
        }
    }
}

impl CodexProject {
    /// The launch of a session. A file that the budget has no room for is among its deliveries, with no text.
    pub(super) fn launch<'p>(&'p self, files: &Files, start: &'p Path, with_personal: bool) -> Outcome<'p> {
        let with_text = |entry: &'p Reference| {
            let file = &files[entry.file()?];
            (!is_blank(file, file.size())).then_some((entry, file))
        };
        let users_file = self.user_files.iter().find_map(with_text);
        let mut deliveries =
            Vec::from_iter(users_file.map(|(entry, file)| deliver(entry, file, Origin::User, Limit::None)));

        let Settings { budget, names } = self.configs.settings(start, with_personal);
        let (chosen, mut passed_over) = self.choose(start, &names, with_personal);
        let looping = chosen.iter().find(|entry| entry.target == Target::Loop);
        let mut left = budget;
        for &entry in &chosen {
            match (with_text(entry), looping) {
                (Some(_), Some(looping)) => passed_over.push((entry, Reason::Displaced(looping))),
                (Some((_, file)), None) => {
                    let room = if is_blank(file, left) { Bytes(0) } else { left };
                    deliveries.push(deliver(entry, file, Origin::Project, Limit::Shared { room, budget }));
                    left = left - file.size().min(room);
                }
                (None, _) if entry.file().is_some() => passed_over.push((entry, Reason::Empty)),
                (None, _) if entry.target == Target::Loop => passed_over.push((entry, Reason::NoFile)),
                // It lies outside the project, and so was not read.
                (None, _) => {}
            }
        }

        let misplaced = self.misplaced.iter().filter(|entry| entry.path.ancestors().nth(2) == Some(start));
        passed_over.extend(misplaced.map(|entry| (entry, Reason::External)));
        // A link can bring in a file that was passed over under its own name.
        passed_over.retain(|(entry, _)| !deliveries.iter().any(|delivery| Some(delivery.file) == entry.file()));
        let omit = |(entry, reason)| Omission::of_entry(route(entry, Origin::Project), reason, start);
        Outcome { deliveries, omissions: passed_over.into_iter().map(omit).collect(), ..Outcome::default() }
    }

    /// The one entry that Codex takes from each folder down to `start`, and the other entries with the reason for each.
    fn choose(
        &self,
        start: &Path,
        names: &[&str],
        with_personal: bool,
    ) -> (Vec<&Reference>, Vec<(&Reference, Reason<'_>)>) {
        let (mut chosen, mut passed_over) = (Vec::new(), Vec::new());
        let folders: Vec<_> = start.ancestors().filter_map(|folder| self.entries.get_key_value(folder)).collect();
        for (folder, entries) in folders.into_iter().rev() {
            let mut obstacle = match &self.access {
                Access::Untrusted { config, key } => Some(Reason::Excluded(Ban { settings: config, written: key })),
                Access::From { root, .. } if !paths::is_within(root, folder) => Some(Reason::External),
                Access::From { .. } => None,
            };
            let named = names.iter().filter_map(|name| entries.iter().find(|entry| entry.path.ends_with(name)));
            for entry in named.filter(|entry| with_personal || !entry.is_personal) {
                match (obstacle, &entry.target) {
                    (Some(reason), _) => passed_over.push((entry, reason)),
                    (None, Target::File(_) | Target::Outside(_) | Target::Loop) => {
                        chosen.push(entry);
                        obstacle = Some(Reason::Displaced(entry));
                    }
                    (None, _) => passed_over.push((entry, Reason::NoFile)),
                }
            }
        }
        (chosen, passed_over)
    }
}

fn route(entry: &Reference, origin: Origin) -> Route<'_> {
    Route::to(entry, origin, paths::parent(&entry.path))
}

fn deliver<'p>(entry: &'p Reference, file: &File, origin: Origin, limit: Limit) -> Delivery<'p> {
    let room = if let Limit::Shared { room, .. } = limit { room } else { file.size() };
    let usual = match file.document() {
        Some(document) if document.size() <= room => Fate::whole(When::Launch, document.source_chars()),
        Some(document) => Fate::remembered(document, room, || cut_at(document, room)),
        // Codex takes the start of a file that is too large for us to read.
        None if room > Bytes(0) => Fate { when: When::Launch, ..Fate::unloaded(Status::Prefix) },
        None => Fate::unloaded(Status::Never),
    };
    Delivery { file: file.id, when: When::Launch, route: route(entry, origin), limit, usual, exceptions: Vec::new() }
}

/// Codex stops at a byte, even inside a character.
fn cut_at(document: &Document, room: Bytes) -> Fate {
    let (source, kept) = (document.source.text(), room.0 as usize);
    let shown = String::from_utf8_lossy(&document.bytes()[..kept]);
    let offset = source.floor_boundary(source.bytes().zip(shown.bytes()).take_while(|(a, b)| a == b).count());
    let (when, status) = if kept == 0 { (When::Never, Status::Never) } else { (When::Launch, Status::Prefix) };
    let cut = Some(Cut { kept, offset, line: document.source.line_at(offset) });
    Fate { when, status, loaded: Chars::of(&shown), whole: document.source_chars(), cut }
}

/// Whether the first `length` bytes are only white space. Codex passes over those at no cost.
fn is_blank(file: &File, length: Bytes) -> bool {
    match &file.content {
        Content::Text(document) => {
            let text = document.source.text();
            Bytes((text.len() - text.trim_start().len()) as u64) >= length.min(document.size())
        }
        Content::TooLarge(_) => false,
        Content::Unreadable => true,
    }
}
