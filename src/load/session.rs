//! One Claude Code session: its launch, and what each touched file then brings in.

use std::collections::HashSet;
use std::path::Path;

use super::agents::{self, AgentsFiles};
use super::gather::{Found, Gather, Name, View};
use super::{Channel, Delivery, Origin, Outcome, Route};
use crate::paths;
use crate::project::settings::{AgentsMode, Ban, Start};
use crate::project::{Folder, Project};

pub struct Launch<'p> {
    pub outcome: Outcome<'p>,
    pub(super) view: View<'p>,
    pub(super) names: HashSet<Name<'p>>,
    pub(super) agents: AgentsFiles<'p>,
}

impl<'p> Launch<'p> {
    /// Without `with_personal`, this is the launch of a fresh clone.
    pub fn new(project: &'p Project, start: &'p Start, with_personal: bool) -> Self {
        let settings = if with_personal { &start.own } else { &start.shared };
        let view = View { project, start: &start.folder, settings, with_personal };
        let mut launch =
            Self { outcome: Outcome::default(), view, names: HashSet::new(), agents: AgentsFiles::default() };
        if settings.loads_nothing() {
            return launch;
        }
        let mut gather = Gather::new(view, true);
        let mut found = Vec::new();
        let folders = project.folders_down_to(&start.folder);
        if let Some(managed) = &project.managed {
            found.extend(gather.take(Origin::Managed, managed, managed.claude.iter().chain(&managed.rules)));
        }
        if settings.agents_mode != AgentsMode::ManagedOnly {
            if let Some(user) = &project.user {
                found.extend(gather.take(Origin::User, user, &user.claude));
                found.extend(gather.take(Origin::UserRule, user, &user.rules));
            }
            for folder in &folders {
                found.extend(gather.take(Origin::Project, folder, &folder.claude));
                found.extend(gather.take(Origin::Rule, folder, &folder.rules));
                found.extend(gather.take(Origin::Local, folder, &folder.local));
            }
        }
        found.retain(|found| !is_scoped(project, found));
        launch.outcome.omissions = gather.omissions;
        launch.agents = agents::at_launch(view, &folders, &mut found, &mut launch.outcome.omissions);
        launch.names = found.iter().map(|found| found.name).collect();
        launch.outcome.deliveries = found.into_iter().map(|found| found.delivered(Channel::Launch)).collect();
        launch.outcome.deliveries.extend(memory(project));
        launch
    }

    pub fn session(&self) -> Session<'_, 'p> {
        Session { launch: self, demanded: HashSet::new(), agents_given: HashSet::new() }
    }
}

fn memory(project: &Project) -> Option<Delivery<'_>> {
    let entry = project.memory.as_ref()?;
    let file = entry.file().filter(|&file| project[file].document().is_some_and(|it| !it.text().is_empty()))?;
    let route = Route { origin: Origin::Memory, folder: &project.root, entry, importers: Vec::new(), pattern: None };
    Some(Delivery { file, channel: Channel::Memory, route })
}

/// `paths` count in a rule and in what a rule imports, and nowhere else.
fn is_scoped(project: &Project, found: &Found) -> bool {
    found.route.origin.is_rule() && project[found.file].scope.is_some()
}

/// Why reading a file brings nothing in.
#[derive(Clone, Copy, Debug)]
pub enum Refusal<'p> {
    OutsideStart,
    Denied(Ban<'p>),
    /// The client asks first, and a session without a user gets no answer.
    Unanswered(Ban<'p>),
    /// The client loads nothing after its launch.
    NoDemand,
}

pub struct Session<'l, 'p> {
    launch: &'l Launch<'p>,
    demanded: HashSet<Name<'p>>,
    /// Nested AGENTS.md files and their imports are tracked apart from the rest.
    agents_given: HashSet<Name<'p>>,
}

/// Which scoped rules a touch sets off.
#[derive(Clone, Copy)]
enum Trigger<'a> {
    File(&'a Path),
    /// Every rule that some file could set off.
    Any,
}

impl<'p> Session<'_, 'p> {
    /// What the model is given when it reads `file`.
    pub fn touch(&mut self, file: &Path) -> Result<Outcome<'p>, Refusal<'p>> {
        let settings = self.launch.view.settings;
        match settings.asking(file).filter(|_| settings.denying(file).is_none()) {
            Some(ban) => Err(Refusal::Unanswered(ban)),
            None => self.touch_approved(file),
        }
    }

    /// The same, with a user who says yes when asked.
    pub(super) fn touch_approved(&mut self, file: &Path) -> Result<Outcome<'p>, Refusal<'p>> {
        let View { project, start, settings, .. } = self.launch.view;
        if !paths::is_within(start, file) {
            return Err(Refusal::OutsideStart);
        }
        if let Some(ban) = settings.denying(file) {
            return Err(Refusal::Denied(ban));
        }
        // What the model has read for itself is not loaded for it.
        let folders = project.folders_down_to(paths::parent(file));
        let mut offered = folders.iter().flat_map(|folder| folder.claude_references());
        let as_link = || offered.find(|it| it.path == file).map(|it| Name::Link(it.path.as_os_str()));
        if let Some(name) = project.file_at(file).map(Name::Real).or_else(as_link) {
            self.demanded.insert(name);
        }
        let (outer, nested) = self.split(&folders);
        Ok(self.load(outer, nested, Trigger::File(file)))
    }

    /// The most that touching some file in `folder` brings in from the folders below the start.
    pub(super) fn touch_any_in(&mut self, folder: &Path) -> Outcome<'p> {
        let folders = self.launch.view.project.folders_down_to(folder);
        self.load(&[], self.split(&folders).1, Trigger::Any)
    }

    /// The most that touching files brings in from the scoped rules at and above the start.
    pub(super) fn touch_any(&mut self) -> Outcome<'p> {
        let View { project, start, .. } = self.launch.view;
        self.load(&project.folders_down_to(start), &[], Trigger::Any)
    }

    /// The folders at or above the start, and those below it.
    fn split<'f>(&self, folders: &'f [&'p Folder]) -> (&'f [&'p Folder], &'f [&'p Folder]) {
        folders.split_at(folders.partition_point(|folder| paths::is_within(&folder.path, self.launch.view.start)))
    }

    fn load(&mut self, outer: &[&'p Folder], nested: &[&'p Folder], trigger: Trigger) -> Outcome<'p> {
        let view = self.launch.view;
        let project = view.project;
        let mut outcome = Outcome::default();
        if view.settings.loads_nothing() {
            return outcome;
        }
        let read = if let Trigger::File(file) = trigger { Some(file) } else { None };
        agents::on_demand(self.launch, nested, read, &mut self.agents_given, &mut outcome);

        let matching = |base: &Path, rules: Vec<Found<'p>>| -> Vec<Found<'p>> {
            let file = read.and_then(|file| paths::relative(base, file));
            let matched = rules.into_iter().filter_map(|mut found| {
                let scope = project[found.file].scope.as_ref()?;
                match &file {
                    Some(file) => found.route.pattern = Some(&scope.matching(file)?.written),
                    None if scope.can_match() => {}
                    None => return None,
                }
                Some(found)
            });
            matched.collect()
        };
        let mut gather = Gather::new(view, false);
        let mut found = Vec::new();
        if let Some(user) = project.user.as_ref().filter(|_| matches!(trigger, Trigger::File(_)) || nested.is_empty()) {
            found.extend(matching(view.start, gather.take(Origin::UserRule, user, &user.rules)));
        }
        for folder in nested {
            found.extend(gather.take(Origin::Project, folder, &folder.claude));
            found.extend(gather.take(Origin::Local, folder, &folder.local));
            let rules = gather.take(Origin::Rule, folder, &folder.rules);
            let (scoped, unscoped): (Vec<_>, Vec<_>) = rules.into_iter().partition(|found| is_scoped(project, found));
            found.extend(unscoped.into_iter().chain(matching(&folder.path, scoped)));
        }
        for folder in outer {
            found.extend(matching(&folder.path, gather.take(Origin::Rule, folder, &folder.rules)));
        }
        found.retain(|found| !self.launch.names.contains(&found.name) && self.demanded.insert(found.name));
        outcome.deliveries.extend(found.into_iter().map(|found| found.delivered(Channel::Demand)));
        outcome.omissions.extend(gather.omissions);
        outcome
    }
}
