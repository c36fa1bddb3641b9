//! Every way in which each file can arrive, over all start folders and touched files.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};
use std::path::Path;

use super::{Channel, Delivery, Fate, Launch, Omission, Origin, Outcome, Reason, Status, codex_session, fit};
use crate::paths;
use crate::profile::Profile;
use crate::project::settings::Start;
use crate::project::{FileId, Project, Reference};
use crate::text::Chars;

pub struct Survey<'p> {
    pub project: &'p Project,
    /// For each start folder, in the project's order.
    pub launches: Vec<LaunchFiles<'p>>,
    /// Each path that gave nothing, once for each reason.
    pub omissions: Vec<Omission<'p>>,
    /// For each file, one delivery for each channel, origin and importer.
    arrivals: Vec<Vec<Delivery<'p>>>,
    /// For each file, whether Claude Code is given it with no help from a personal one.
    in_every_clone: Vec<bool>,
    /// For each file, the first of its omissions.
    absences: Vec<Option<usize>>,
}

pub struct LaunchFiles<'p> {
    pub start: &'p Path,
    /// What a fresh clone loads.
    pub shared: Vec<FileId>,
    /// What loads here besides.
    pub personal: Vec<FileId>,
}

impl LaunchFiles<'_> {
    /// The total that the client holds against its combined limit: untrimmed, and without the files over the cap.
    pub fn counted_total(&self, project: &Project, cap: Chars) -> Chars {
        let lengths = self.shared.iter().filter_map(|&file| project[file].document());
        lengths.map(|document| Chars::of(document.untrimmed_text())).filter(|&length| length <= cap).sum()
    }
}

/// Keeps each delivery and omission once.
struct Recorder<'p> {
    survey: Survey<'p>,
    delivered: HashSet<(FileId, Channel, Origin, Option<FileId>)>,
    omitted: HashSet<(*const Reference, Discriminant<Reason<'p>>)>,
    /// Set for the second pass, with personal files: it must change nothing that is known of a shared file.
    settled: Option<Vec<bool>>,
}

impl<'p> Survey<'p> {
    pub fn new(project: &'p Project) -> Self {
        let count = project.files().len();
        let survey = Self {
            project,
            launches: Vec::new(),
            omissions: Vec::new(),
            arrivals: vec![Vec::new(); count],
            in_every_clone: Vec::new(),
            absences: vec![None; count],
        };
        let mut recorder = Recorder { survey, delivered: HashSet::new(), omitted: HashSet::new(), settled: None };
        for start in &project.starts {
            let shared = recorder.claude(start, false);
            recorder.survey.launches.push(LaunchFiles { start: &start.folder, shared, personal: Vec::new() });
        }
        recorder.survey.in_every_clone = project.files().map(|(id, _)| recorder.survey.reaches_claude(id)).collect();
        recorder.codex(false);

        let mut offered = project.folders.iter().flat_map(|folder| folder.claude_references().chain(&folder.codex));
        if project.files().any(|(_, file)| file.is_personal) || offered.any(|entry| entry.is_personal) {
            let Survey { arrivals, absences, .. } = &recorder.survey;
            recorder.settled = Some(
                project
                    .files()
                    .map(|(id, _)| !arrivals[id.index()].is_empty() || absences[id.index()].is_some())
                    .collect(),
            );
            for (index, start) in project.starts.iter().enumerate() {
                let mut personal = recorder.claude(start, true);
                let launch = &mut recorder.survey.launches[index];
                let shared: HashSet<&FileId> = launch.shared.iter().collect();
                personal.retain(|file| !shared.contains(file));
                launch.personal = personal;
            }
            recorder.codex(true);
        }
        recorder.survey
    }

    pub fn arrivals(&self, file: FileId) -> &[Delivery<'p>] {
        &self.arrivals[file.index()]
    }

    /// The ways in which Claude Code is given a file.
    pub fn claude_arrivals(&self, file: FileId) -> impl Iterator<Item = &Delivery<'p>> {
        self.arrivals(file).iter().filter(|delivery| !delivery.channel.is_codex())
    }

    /// Whether Claude Code is ever given any of a file.
    pub fn reaches_claude(&self, file: FileId) -> bool {
        self.claude_arrivals(file).next().is_some()
    }

    /// The same, for someone who has none of this machine's personal files.
    pub fn reaches_claude_in_every_clone(&self, file: FileId) -> bool {
        self.in_every_clone[file.index()]
    }

    /// Why a session that tried a file got nothing from it.
    pub fn absence(&self, file: FileId) -> Option<&Omission<'p>> {
        self.absences[file.index()].map(|index| &self.omissions[index])
    }

    /// Whether some client loads the file or looks for it, as against a file that was only read on request.
    pub fn is_instruction_file(&self, file: FileId) -> bool {
        let is_scoped_away = || self.project[file].scope.as_ref().is_some_and(|scope| !scope.can_match());
        !self.arrivals(file).is_empty() || self.absence(file).is_some() || is_scoped_away()
    }

    /// The arrival that brings the least of a file on a profile.
    pub fn worst(&self, file: FileId, profile: &Profile) -> Option<(&Delivery<'p>, Fate)> {
        let mut channels = Vec::new();
        let arrivals = self.arrivals(file).iter().filter(|delivery| {
            let is_new = !channels.contains(&delivery.channel);
            channels.extend(is_new.then_some(delivery.channel));
            is_new && delivery.channel.is_codex() == profile.is_codex()
        });
        let fates = arrivals.map(|delivery| (delivery, fit(self.project, delivery, profile)));
        fates.min_by_key(|(_, fate)| (fate.loaded, fate.when))
    }

    /// What is left of a file when it loads on demand under the cap, if it ever does.
    pub fn demand_fate(&self, file: FileId, profile: &Profile) -> Option<Fate> {
        self.arrivals(file).iter().find(|it| it.channel == Channel::Demand).map(|it| fit(self.project, it, profile))
    }

    pub fn fate(&self, file: FileId, profile: &Profile) -> Fate {
        match (self.worst(file, profile), self.absence(file).map(|omission| omission.reason)) {
            (Some((_, fate)), _) => fate,
            (None, Some(Reason::TooLarge)) if !profile.is_codex() => Fate::unloaded(Status::Skipped),
            (None, _) => Fate::unloaded(Status::Never),
        }
    }
}

impl<'p> Recorder<'p> {
    /// Records every session that starts here, and gives its launch files.
    fn claude(&mut self, start: &'p Start, with_personal: bool) -> Vec<FileId> {
        let project = self.survey.project;
        let mut launch = Launch::new(project, start, with_personal);
        let launched = std::mem::take(&mut launch.outcome);
        let files = launched.deliveries.iter().map(|delivery| delivery.file).collect();
        self.record(launched);
        self.record(launch.session().touch_any());
        // Parents come first, so the folders below the start stand together.
        let first_below = project.folders.partition_point(|folder| folder.path <= start.folder);
        for folder in project.folders[first_below..].iter().take_while(|it| paths::is_within(&start.folder, &it.path)) {
            self.record(launch.session().touch_any_in(&folder.path));
        }
        files
    }

    fn codex(&mut self, with_personal: bool) {
        let project = self.survey.project;
        for folder in project.folders.iter().filter(|folder| !folder.codex.is_empty()) {
            let deliveries = codex_session(project, &folder.path, with_personal);
            self.record(Outcome { deliveries, omissions: Vec::new() });
        }
    }

    fn record(&mut self, outcome: Outcome<'p>) {
        let is_settled = |file: FileId| self.settled.as_ref().is_some_and(|settled| settled[file.index()]);
        for delivery in outcome.deliveries.into_iter().filter(|delivery| !is_settled(delivery.file)) {
            let route = &delivery.route;
            if self.delivered.insert((delivery.file, delivery.channel, route.origin, route.importers.last().copied())) {
                let arrivals = &mut self.survey.arrivals[delivery.file.index()];
                // Most files arrive one way, and a first push would make room for four.
                arrivals.reserve_exact(usize::from(arrivals.is_empty()));
                arrivals.push(delivery);
            }
        }
        for omission in outcome.omissions {
            let (file, importer) = (omission.reference.file(), omission.route.importers.last().copied());
            // A personal CLAUDE.local.md that switches a shared AGENTS.md off is still worth knowing about.
            let is_known = importer.or(file).is_some_and(is_settled)
                && !omission.reference.is_personal
                && !matches!(omission.reason, Reason::Displaced(_));
            if !is_known && self.omitted.insert((omission.reference, discriminant(&omission.reason))) {
                if let Some(file) = file {
                    let first = &mut self.survey.absences[file.index()];
                    // Being too large is the reason that no other route can get round.
                    if first.is_none() || matches!(omission.reason, Reason::TooLarge) {
                        *first = Some(self.survey.omissions.len());
                    }
                }
                self.survey.omissions.push(omission);
            }
        }
    }
}
