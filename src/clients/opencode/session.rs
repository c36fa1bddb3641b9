//! What one OpenCode session is given, and why it is not given the rest.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::Path;

use foldhash::HashSet;

use super::project::{OpenCodeProject, Start, way};
use super::{CLIENT, NO_PROJECT, pattern};
use crate::model::{
    Client, Content, Delivery, Fate, File, Files, Limit, Loader, Moment, Omission, Origin, Outcome, Profile, Reason,
    Reference, Route, Scenario, StartAt, Switch, Target, Usage, When,
};
use crate::paths;
use crate::text::{Chars, without_bom};

/// The read tool gives these as attachments, with no text.
const ATTACHED: [&str; 6] = ["png", "jpg", "jpeg", "gif", "webp", "pdf"];

impl Loader for OpenCodeProject {
    fn client(&self) -> &'static Client {
        &CLIENT
    }

    fn usage(&self, is_excluded: &dyn Fn(&Path) -> bool) -> Usage {
        Usage::possible_by(&self.signs_of_use, is_excluded)
    }

    fn starts(&self) -> Vec<&Path> {
        self.starts.iter().map(|start| start.folder.as_path()).collect()
    }

    fn moments<'p>(&'p self, start: StartAt<'p>) -> Vec<Moment<'p>> {
        let below = self.entries.after(start.folder()).take_while(|folder| is_below(start.folder(), folder));
        below.map(Moment::TouchAnyIn).collect()
    }

    fn has_personal_settings(&self) -> bool {
        self.starts.iter().flat_map(|start| &start.lists).any(|list| list.config.reference.is_personal)
    }

    fn play<'p>(
        &'p self,
        files: &'p Files,
        scenario: &Scenario<'p>,
        _: &[&'p Profile],
        take: &mut dyn FnMut(Moment<'p>, Outcome<'p>),
    ) {
        let (start, with_personal) = (scenario.start.folder(), scenario.with_personal);
        let mut session = Session {
            project: self,
            files,
            start,
            with_personal,
            launched: HashSet::default(),
            touched: HashSet::default(),
        };
        take(Moment::Launch, session.launch());
        for &moment in &scenario.moments {
            if scenario.is_each_alone {
                session.touched.clear();
            }
            let outcome = match moment {
                Moment::Touch(file) => session.read(file),
                Moment::TouchAnyIn(folder) => session.touch(folder, None),
                _ => Outcome::refused("for OpenCode, loadlint models only the launch and the reading of files"),
            };
            take(moment, outcome);
        }
    }

    fn text<'p>(&self, file: &'p File, _: &Delivery, _: &Fate) -> Option<Cow<'p, str>> {
        Some(without_bom(file.document()?.source.text()).into())
    }

    fn why_loaded(&self, _: &Files, delivery: &Delivery) -> String {
        let words = match (delivery.route.origin, delivery.when) {
            (Origin::User, _) => "the user's own file",
            (Origin::Listed, _) => "`instructions` names it in OpenCode's config",
            (_, When::Launch) => "on OpenCode's way from the start folder up to the root",
            _ => "in a folder that holds the file that was read",
        };
        words.into()
    }

    fn why_not(&self, files: &Files, omission: &Omission) -> String {
        match omission.reason {
            Reason::Displaced(other) => format!("OpenCode takes {} in its place", files.display(&other.path)),
            Reason::SwitchedOff(Switch { variable, .. }) => format!("{variable} is set"),
            Reason::Empty => "it is empty".into(),
            Reason::NotFollowed => {
                "its `instructions` have a URL, a substitution or an extended glob. OpenCode may load more from that \
                 entry, but loadlint does not follow it"
                    .into()
            }
            Reason::External => "OpenCode reads nothing above the root of the repository".into(),
            _ => "it is not a file, or a link to one".into(),
        }
    }
}

struct Session<'p> {
    project: &'p OpenCodeProject,
    files: &'p Files,
    start: &'p Path,
    with_personal: bool,
    /// OpenCode tells files apart by the paths that name them, so a link and its target both load.
    launched: HashSet<&'p OsStr>,
    touched: HashSet<&'p OsStr>,
}

impl<'p> Session<'p> {
    fn launch(&mut self) -> Outcome<'p> {
        let (project, mut outcome) = (self.project, Outcome::default());
        // An edit also plays sessions from other folders. They get the configs of the nearest start above them.
        let above = project.starts.iter().filter(|start| paths::is_within(&start.folder, self.start));
        let Some(Start { top, lists, .. }) = above.max_by_key(|start| start.folder.as_os_str().len()) else {
            return outcome;
        };
        self.take_first(&mut outcome, project.user_files.iter(), Origin::User, When::Launch);

        let on_the_way: Vec<&Reference> = way(self.start, top).flat_map(|folder| self.entries(folder)).collect();
        let first = project.names.iter().find_map(|name| on_the_way.iter().find(|entry| entry.path.ends_with(name)));
        for &entry in &on_the_way {
            match first {
                _ if project.is_project_switched_off => {
                    let reason = Reason::SwitchedOff(Switch { variable: NO_PROJECT, settings: None });
                    self.omit(&mut outcome, entry, Origin::Project, reason);
                }
                Some(first) if first.path.file_name() != entry.path.file_name() => {
                    self.omit(&mut outcome, entry, Origin::Project, Reason::Displaced(first));
                }
                _ => self.take(&mut outcome, entry, Origin::Project, When::Launch),
            }
        }
        for entry in top.ancestors().skip(1).flat_map(|folder| self.entries(folder)) {
            self.omit(&mut outcome, entry, Origin::Project, Reason::External);
        }

        let is_present = self.is_present();
        for list in lists.iter().filter(|list| is_present(&&list.config.reference)) {
            for entry in list.matches.iter().flatten().filter(is_present) {
                self.take(&mut outcome, entry, Origin::Listed, When::Launch);
            }
            if list.config.instructions.iter().any(|entry| pattern::is_unknown(entry)) {
                self.omit(&mut outcome, &list.config.reference, Origin::Listed, Reason::NotFollowed);
            }
        }
        // A link or a list can bring in a file that was passed over under its own name.
        let delivered: HashSet<_> = outcome.deliveries.iter().map(|delivery| delivery.file).collect();
        outcome.omissions.retain(|omission| omission.reference.file().is_none_or(|file| !delivered.contains(&file)));
        outcome
    }

    fn read(&mut self, file: &'p Path) -> Outcome<'p> {
        let outcome = self.touch(paths::parent(file), Some(file));
        let is_attached = paths::extension(file).is_some_and(|extension| ATTACHED.contains(&extension.as_str()));
        if is_attached && !outcome.deliveries.is_empty() {
            return Outcome::refused(
                "with an image or a PDF, OpenCode counts the files on the way as sent, but does not send them",
            );
        }
        outcome
    }

    fn touch(&mut self, folder: &'p Path, file: Option<&Path>) -> Outcome<'p> {
        let (start, mut outcome) = (self.start, Outcome::default());
        for folder in folder.ancestors().take_while(|folder| is_below(start, folder)) {
            if self.entries(folder).next().is_some_and(|first| Some(first.path.as_path()) != file) {
                self.take_first(&mut outcome, self.entries(folder), Origin::Project, When::Demand);
            }
        }
        outcome
    }

    fn is_present(&self) -> impl Fn(&&Reference) -> bool + Copy + use<> {
        let with_personal = self.with_personal;
        move |entry| with_personal || !entry.is_personal
    }

    fn entries(&self, folder: &Path) -> impl Iterator<Item = &'p Reference> + use<'p> {
        self.project.entries.get(folder).into_iter().flatten().filter(self.is_present())
    }

    fn take_first(
        &mut self,
        outcome: &mut Outcome<'p>,
        mut entries: impl Iterator<Item = &'p Reference>,
        origin: Origin,
        when: When,
    ) {
        let Some(first) = entries.next() else { return };
        self.take(outcome, first, origin, when);
        for entry in entries.filter(|entry| entry.target != first.target) {
            self.omit(outcome, entry, origin, Reason::Displaced(first));
        }
    }

    fn take(&mut self, outcome: &mut Outcome<'p>, entry: &'p Reference, origin: Origin, when: When) {
        let is_new = match when {
            When::Launch => self.launched.insert(entry.path.as_os_str()),
            _ => !self.launched.contains(entry.path.as_os_str()) && self.touched.insert(entry.path.as_os_str()),
        };
        // What lies outside the project was not read.
        if !is_new || matches!(entry.target, Target::Outside(_)) {
            return;
        }
        let Some(file) = entry.file() else { return self.omit(outcome, entry, origin, Reason::NoFile) };
        let chars = match &self.files[file].content {
            Content::Text(document) if without_bom(document.source.text()).is_empty() => {
                return self.omit(outcome, entry, origin, Reason::Empty);
            }
            Content::Text(document) if document.source.text().starts_with('\u{feff}') => {
                Chars::of(without_bom(document.source.text()))
            }
            Content::Text(document) => document.source_chars(),
            // OpenCode takes all of a file that is too large for us to read.
            Content::TooLarge(size) => Chars(size.0 as usize),
            Content::Unreadable => return,
        };
        let (route, usual) = (route(entry, origin), Fate::whole(when, chars));
        outcome.deliveries.push(Delivery { file, when, route, limit: Limit::None, usual, exceptions: Vec::new() });
    }

    fn omit(&self, outcome: &mut Outcome<'p>, entry: &'p Reference, origin: Origin, reason: Reason<'p>) {
        outcome.omissions.push(Omission::of_entry(route(entry, origin), reason, self.start));
    }
}

/// OpenCode compares the paths as text, so `app-tests` counts as below `app`.
fn is_below(start: &Path, folder: &Path) -> bool {
    let [start, folder] = [start, folder].map(|path| path.as_os_str().as_encoded_bytes());
    folder != start && folder.starts_with(start)
}

fn route(entry: &Reference, origin: Origin) -> Route<'_> {
    Route::to(entry, origin, paths::parent(&entry.path))
}
