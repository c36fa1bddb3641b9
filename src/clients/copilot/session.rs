//! What one session of Copilot CLI is given, and why it is not given the rest.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::expand::{Expansion, Form, MAX_IMPORTED, MAX_IMPORTS};
use super::project::{CopilotProject, Folder, INNER_FILE, MAX_HOPS, Source};
use super::scope::Scope;
use super::{CLIENT, OWN_FILE, OWN_RULE_ENDING, touches};
use crate::model::{
    Client, Delivery, Fate, File, FileId, Files, Loader, Moment, Omission, Origin, Outcome, Profile, Reason, Route,
    Scenario, StartAt, Target, Touch, Touches, Usage, When, offers,
};
use crate::paths;
use crate::text::{clipped, grouped, listed, without_bom};
use crate::tree::Tree;

impl Loader for CopilotProject {
    fn client(&self) -> &'static Client {
        &CLIENT
    }

    /// The editor and review products read the same files, so they never prove that the CLI is used.
    fn usage(&self, is_excluded: &dyn Fn(&Path) -> bool) -> Usage {
        Usage::possible_by(&self.signs_of_use, is_excluded)
    }

    fn starts(&self) -> Vec<&Path> {
        self.starts.iter().map(PathBuf::as_path).collect()
    }

    fn moments<'p>(&'p self, start: StartAt<'p>) -> Vec<Moment<'p>> {
        let start = start.folder();
        [start].into_iter().chain(self.folders.below(start)).map(Moment::TouchAnyIn).collect()
    }

    /// Work on a project's code does not read the files in `.claude`.
    fn is_rare(&self, moment: Moment) -> bool {
        matches!(moment, Moment::TouchAnyIn(folder) if folder.ends_with(".claude"))
    }

    fn play<'p>(
        &'p self,
        files: &'p Files,
        scenario: &Scenario<'p>,
        _: &[&'p Profile],
        take: &mut dyn FnMut(Moment<'p>, Outcome<'p>),
    ) {
        let session =
            Session { project: self, files, start: scenario.start.folder(), with_personal: scenario.with_personal };
        let (launch, scoped) = session.launch();
        take(Moment::Launch, launch);
        let after_launch = || Known { waiting: scoped.clone(), ..Known::default() };
        let mut known = after_launch();
        for &moment in &scenario.moments {
            let outcome = match moment {
                Moment::TouchAnyIn(folder) if scenario.is_each_alone && folder != session.start => {
                    session.touch(folder, None, &mut Known::default())
                }
                Moment::TouchAnyIn(folder) => session.touch(folder, None, &mut known),
                Moment::Touch(file) => session.touch(paths::parent(file), Some(file), &mut known),
                _ => Outcome::refused("this is not modelled for Copilot CLI"),
            };
            take(moment, outcome);
            if scenario.is_each_alone && (known.waiting.len() != scoped.len() || !known.folders.is_empty()) {
                known = after_launch();
            }
        }
    }

    fn text<'p>(&self, file: &'p File, delivery: &Delivery, _: &Fate) -> Option<Cow<'p, str>> {
        Some(Form::of(delivery.when, &delivery.route).text(file.document()?))
    }

    fn why_loaded(&self, files: &Files, delivery: &Delivery) -> String {
        let route = &delivery.route;
        match (route.importers.last(), route.pattern, route.origin) {
            (Some(importer), ..) => format!("imported by {}", files.name(*importer)),
            (_, Some(pattern), _) => format!("its pattern `{}` matches", clipped(pattern)),
            _ if !route.scope.is_empty() => {
                format!("a rule for {}", listed(route.scope.iter().map(|pattern| format!("`{}`", clipped(pattern))), 4))
            }
            (.., Origin::User) => "the user's own file".into(),
            _ if delivery.when == When::Demand => "on the way to a file that was read".into(),
            (.., Origin::Rule | Origin::UserRule) => "a rule for every file".into(),
            _ => "on the way from the root to the start folder".into(),
        }
    }

    fn why_not(&self, _: &Files, omission: &Omission) -> String {
        match omission.reason {
            Reason::Unregistered => format!("its name does not end in {OWN_RULE_ENDING}"),
            Reason::Withheld => "its `excludeAgent` keeps it from Copilot CLI".into(),
            Reason::SameText => "a file with the same text has loaded".into(),
            Reason::Empty => "it is empty".into(),
            Reason::TooLarge => "it is larger than a model can take".into(),
            Reason::TooDeep => format!("Copilot CLI follows imports for {MAX_HOPS} hops"),
            Reason::Over(_) => {
                format!("one file can import {MAX_IMPORTS} files and {} bytes in all", grouped(MAX_IMPORTED.0))
            }
            Reason::OnlyOnDemand => {
                "in the root or the start folder, it comes only when a file in .claude is read".into()
            }
            Reason::LinkedOut => "it is a link out of the repository, which Copilot CLI follows only at launch".into(),
            Reason::External => "it lies outside the folder that Copilot CLI imports from".into(),
            Reason::NotUtf8 => "it is not valid UTF-8".into(),
            _ if matches!(omission.reference.target, Target::Outside(_)) => "it lies outside the project".into(),
            _ if is_dangling_link(omission) => "it is a link that leads to no file".into(),
            _ => "there is no such file, or it cannot be read".into(),
        }
    }

    fn heaviest_touches<'p>(
        &'p self,
        files: &'p Files,
        tree: &dyn Tree,
        profiles: &[&'p Profile],
    ) -> Vec<Option<Touch<'p>>> {
        let reads = touches::CopilotReads(files);
        let touches = Touches::new(tree, offers(self, files, &self.root, profiles), &reads);
        touches.map(|touches| touches.heaviest_on(profiles)).unwrap_or_default()
    }

    fn files_in_scopes(&self, tree: &dyn Tree, routes: &[&Route]) -> Vec<HashSet<usize>> {
        touches::files_in_scopes(tree, routes)
    }

    fn imports(&self, file: FileId) -> Vec<(Range<usize>, FileId)> {
        // Only its own files are sure to be written for it. In the others, `@path` is there for another client.
        let sources = self.starts.iter().filter_map(|start| self.folders.get(start)).flat_map(|folder| &folder.files);
        let own = sources.filter(|source| source.name == OWN_FILE && source.entry.file() == Some(file));
        let imports = own.filter_map(|source| self.imports.get(&(file, source.beside.clone().into()))).flatten();
        imports.filter_map(|import| Some((import.span.clone(), import.reference.file()?))).collect()
    }
}

struct Session<'p> {
    project: &'p CopilotProject,
    files: &'p Files,
    start: &'p Path,
    with_personal: bool,
}

/// What a session has found since its launch.
#[derive(Default)]
struct Known<'p> {
    folders: foldhash::HashSet<&'p OsStr>,
    files: foldhash::HashSet<FileId>,
    /// The files that were found and not yet sent. A scoped rule waits here for any file that it matches.
    waiting: Vec<(&'p Source, &'p File)>,
}

impl<'p> Session<'p> {
    /// The launch, and the scoped rules that it finds.
    fn launch(&self) -> (Outcome<'p>, Vec<(&'p Source, &'p File)>) {
        let CopilotProject { root, user, added_rules, folders, .. } = self.project;
        let start = (self.start != root).then_some(self.start);
        let ends: Vec<&Folder> = [root.as_path()].into_iter().chain(start).filter_map(|it| folders.get(it)).collect();
        let between = self.start.ancestors().skip(1).filter(|path| path != root).filter_map(|path| folders.get(path));
        let (own, others): (Vec<_>, Vec<_>) =
            ends.iter().flat_map(|folder| &folder.files).partition(|source| source.name == OWN_FILE);
        let (unread, others): (Vec<_>, Vec<_>) = others.into_iter().partition(|source| source.name == INNER_FILE);

        let mut outcome = Outcome::default();
        let mut sent = HashSet::new();
        for source in user.files.iter().chain(own).chain(others).chain(between.flat_map(|folder| &folder.files)) {
            let Some(file) = self.open(source, &mut outcome) else { continue };
            let expanded = self.expand(source, file, When::Launch, None);
            // The client compares texts once their imports are in place.
            let imported: Vec<FileId> = expanded.deliveries.iter().skip(1).map(|delivery| delivery.file).collect();
            let text = file.document().map(|document| without_bom(document.source.text()));
            if expanded.deliveries.is_empty() || sent.insert((text, imported)) {
                append(&mut outcome, expanded);
            } else if outcome.deliveries.iter().all(|delivery| delivery.file != file.id) {
                self.omit(source, Reason::SameText, &mut outcome);
            }
        }

        let (mut found, mut scoped) = (HashSet::new(), Vec::new());
        for source in user.rules.iter().chain(ends.iter().flat_map(|folder| &folder.rules)).chain(added_rules) {
            match self.open(source, &mut outcome) {
                Some(file) if !found.insert(file.id) => {}
                Some(file) if scope(source, file).is_some() => scoped.push((source, file)),
                Some(file) => append(&mut outcome, self.expand(source, file, When::Launch, None)),
                None => {}
            }
        }

        let misnamed = ends.iter().flat_map(|folder| &folder.misnamed).map(|source| (source, Reason::Unregistered));
        for (source, reason) in unread.into_iter().map(|source| (source, Reason::OnlyOnDemand)).chain(misnamed) {
            if outcome.deliveries.iter().all(|delivery| Some(delivery.file) != source.entry.file()) {
                self.omit(source, reason, &mut outcome);
            }
        }
        (outcome, scoped)
    }

    /// A read of `touched` in `folder`, or of enough files there to match every scope.
    fn touch(&self, folder: &Path, touched: Option<&Path>, known: &mut Known<'p>) -> Outcome<'p> {
        let mut outcome = Outcome::default();
        let root = &self.project.root;
        if !paths::is_within(root, folder) {
            return outcome;
        }
        let on_the_way = folder.ancestors().take_while(|folder| !paths::is_within(folder, self.start));
        for (path, folder) in on_the_way.filter_map(|path| self.project.folders.get_with_path(path)) {
            if !known.folders.insert(path.as_os_str()) {
                continue;
            }
            for source in folder.files.iter().chain(&folder.rules) {
                match self.open(source, &mut outcome) {
                    Some(file) if !paths::is_within(root, &file.path) => {
                        self.omit(source, Reason::LinkedOut, &mut outcome);
                    }
                    Some(file) if known.files.insert(file.id) => known.waiting.push((source, file)),
                    _ => {}
                }
            }
        }
        let touched = touched.and_then(|path| path.strip_prefix(root).ok());
        known.waiting.retain(|&(source, file)| {
            let pattern = match scope(source, file).zip(touched).map(|(scope, path)| scope.matching(path)) {
                Some(None) => return true,
                matched => matched.flatten(),
            };
            append(&mut outcome, self.expand(source, file, When::Demand, pattern));
            false
        });
        outcome
    }

    /// The file of a source, unless the session lacks it or is not meant to have it.
    fn open(&self, source: &'p Source, outcome: &mut Outcome<'p>) -> Option<&'p File> {
        if source.entry.is_personal && !self.with_personal {
            return None;
        }
        let Some(file) = source.entry.file().map(|id| &self.files[id]) else {
            self.omit(source, Reason::NoFile, outcome);
            return None;
        };
        if source.origin.is_rule() && file.document().is_some_and(|document| Scope::of(document).is_excluded) {
            self.omit(source, Reason::Withheld, outcome);
            return None;
        }
        Some(file)
    }

    fn expand(&self, source: &'p Source, file: &'p File, when: When, pattern: Option<&'p str>) -> Outcome<'p> {
        let &Self { project, files, start, with_personal } = self;
        let mut route = Route::to(&source.entry, source.origin, &source.folder);
        if let Some(scope) = scope(source, file) {
            // Patterns count from the root, wherever the rule is.
            route = Route { folder: &project.root, scope: &scope.patterns, pattern, ..route };
        }
        Expansion { project, files, source, start, when, with_personal }.run(file, route)
    }

    fn omit(&self, source: &'p Source, reason: Reason<'p>, outcome: &mut Outcome<'p>) {
        if self.with_personal || !source.entry.is_personal {
            let route = Route::to(&source.entry, source.origin, &source.folder);
            outcome.omissions.push(Omission::of_entry(route, reason, self.start));
        }
    }
}

pub(super) fn is_dangling_link(omission: &Omission) -> bool {
    omission.mention.is_none() && matches!(omission.reference.target, Target::Missing | Target::Loop)
}

/// `None` unless it is a rule for some files only.
fn scope<'p>(source: &Source, file: &'p File) -> Option<&'p Scope> {
    let scope = if source.origin.is_rule() { Scope::of(file.document()?) } else { return None };
    (!scope.patterns.is_empty()).then_some(scope)
}

fn append<'p>(outcome: &mut Outcome<'p>, more: Outcome<'p>) {
    outcome.deliveries.extend(more.deliveries);
    outcome.omissions.extend(more.omissions);
}
