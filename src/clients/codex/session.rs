//! What one Codex session is given.

use std::borrow::Cow;
use std::path::Path;

use super::CLIENT;
use super::project::CodexProject;
use crate::document::Document;
use crate::model::{
    Client, Content, Cut, Delivery, Fate, File, Files, Limit, Loader, Moment, Omission, Origin, Outcome, Profile,
    Reference, Route, Scenario, StartAt, Status, Target, Usage, When,
};
use crate::paths;
use crate::text::{Bytes, Chars};

impl Loader for CodexProject {
    fn client(&self) -> &'static Client {
        &CLIENT
    }

    fn usage(&self, is_excluded: &dyn Fn(&Path) -> bool) -> Usage {
        let has_files = self.folders.iter().flat_map(|folder| &folder.entries).any(|entry| !is_excluded(&entry.path));
        match (has_files, self.has_own_folder) {
            (false, _) => Usage::Unused,
            (true, false) => Usage::Possible,
            (true, true) => Usage::Certain,
        }
    }

    /// A folder's file loads only for a session that starts there or below, so each such folder is a start.
    fn starts(&self) -> Vec<&Path> {
        let with_files = self.folders.iter().map(|folder| &folder.path).filter(|path| **path != self.first_start);
        [&self.first_start].into_iter().chain(with_files).map(|path| path.as_path()).collect()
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
        let deliveries = self.launch(files, scenario.start.folder(), scenario.with_personal);
        take(Moment::Launch, Outcome { deliveries, ..Outcome::default() });
        for &moment in &scenario.moments {
            take(moment, Outcome { refusal: Some("Codex loads nothing after launch".into()), ..Outcome::default() });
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

    fn why_not(&self, _: &Files, _: &Omission) -> String {
        "Codex passes over it".into()
    }
}

impl CodexProject {
    /// The files of a session that starts in `start`. Those that the budget has no room for are there too, with none.
    pub(super) fn launch<'p>(&'p self, files: &Files, start: &Path, with_personal: bool) -> Vec<Delivery<'p>> {
        let with_text = |entry: &'p Reference| {
            let file = &files[entry.file()?];
            (!is_blank(file, file.size())).then_some((entry, file))
        };
        let users_file = self.setup.user_files.iter().find_map(with_text);
        let mut deliveries =
            Vec::from_iter(users_file.map(|(entry, file)| deliver(entry, file, Origin::User, Limit::None)));

        let rules = self.setup.rules(start, with_personal);
        let mut chosen = Vec::new();
        for folder in self.chain_to(start) {
            let named = rules.names.iter().filter_map(|name| folder.entry(name));
            let mut present = named.filter(|entry| with_personal || !entry.is_personal);
            match present.find(|entry| matches!(entry.target, Target::File(_) | Target::Outside(_) | Target::Loop)) {
                Some(Reference { target: Target::Loop, .. }) => return deliveries,
                entry => chosen.extend(entry),
            }
        }
        let mut left = rules.budget;
        for (entry, file) in chosen.into_iter().filter_map(with_text) {
            let room = if is_blank(file, left) { Bytes(0) } else { left };
            deliveries.push(deliver(entry, file, Origin::Project, Limit::Shared { room, budget: rules.budget }));
            left = left - file.size().min(room);
        }
        deliveries
    }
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
    let route = Route::to(entry, origin, paths::parent(&entry.path));
    Delivery { file: file.id, when: When::Launch, route, limit, usual, exceptions: Vec::new() }
}

/// Codex stops at a byte, even inside a character.
fn cut_at(document: &Document, room: Bytes) -> Fate {
    let (source, kept) = (document.source.text(), room.0 as usize);
    let shown = String::from_utf8_lossy(&document.bytes()[..kept]);
    let offset = source.floor_char_boundary(source.bytes().zip(shown.bytes()).take_while(|(a, b)| a == b).count());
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
