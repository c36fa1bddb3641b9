//! Every way in which each file can arrive, for each client, over all start folders and moments.
//!
//! Each start folder is played as a fresh clone. If this machine has personal files, it is then played again with them,
//! and that only adds what the first pass could not know. Deliveries that differ in nothing that a rule asks are kept once.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};
use std::path::Path;

use serde::Serialize;

use super::repeat::RepeatFinder;
use super::{
    Client, Delivery, Fate, File, FileId, Limit, ListedAgent, Loader, Moment, Omission, Origin, Outcome, Profile,
    Project, Reason, Reference, Repeat, Scenario, SkillListing, StartAt, Status, When,
};
use crate::text::Chars;
use crate::threads;

pub struct Survey<'p> {
    pub project: &'p Project,
    /// In the order of the project's loaders.
    pub clients: Vec<ClientSurvey<'p>>,
}

pub struct ClientSurvey<'p> {
    pub loader: &'p dyn Loader,
    /// For each of the project's start folders that the client was started in.
    pub launches: Vec<LaunchFiles<'p>>,
    /// Each path that gave nothing, once for each reason.
    pub omissions: Vec<Omission<'p>>,
    /// The same for skills and the other add-ons.
    pub addon_omissions: Vec<Omission<'p>>,
    /// The texts that a fresh clone gets twice in one session.
    pub repeats: Vec<Repeat<'p>>,
    project: &'p Project,
    /// For each file, one delivery for each moment, limit, origin and importer.
    arrivals: Vec<Vec<Delivery<'p>>>,
    /// The deliveries by hooks, and of add-ons. The rules on imports, comments and caps do not hold for them.
    other_arrivals: foldhash::HashMap<FileId, Vec<Delivery<'p>>>,
    /// For each file, whether it arrives with no help from a personal one.
    in_every_clone: Vec<bool>,
    /// For each file, the first of its omissions.
    absences: Vec<Option<usize>>,
}

pub struct LaunchFiles<'p> {
    pub start: &'p Path,
    /// What a fresh clone loads.
    pub shared: Vec<Delivery<'p>>,
    /// What loads here besides.
    pub personal: Vec<Delivery<'p>>,
    /// In a fresh clone. These count apart from the files above, and so does each listing.
    pub addons: Vec<Delivery<'p>>,
    /// One for each profile.
    pub skills: Vec<SkillListing<'p>>,
    pub agents: Vec<ListedAgent<'p>>,
}

/// What a session costs before its first prompt.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub struct LaunchTotal {
    pub files: usize,
    pub chars: Chars,
    /// The total past which the client warns.
    pub limit: Option<Chars>,
    /// How much the client holds against that limit. It leaves out hooks, and each file that it warns about by itself.
    pub counted_chars: Option<Chars>,
    /// What personal files add on this machine.
    pub personal_chars: Chars,
}

/// The earliest time at which a client loads a file. Unlike [`When`], it tells the root from other start folders.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Timing {
    /// At a launch in the root.
    Launch,
    Demand,
    /// Only at a launch in another folder.
    SubfolderLaunch,
    /// When the skill, command or subagent that it defines is used.
    Use,
    Never,
}

impl<'p> Survey<'p> {
    pub fn new(project: &'p Project) -> Self {
        Self {
            project,
            clients: threads::map(&project.loaders, project.files().len(), |loader| {
                ClientSurvey::new(project, &**loader)
            }),
        }
    }

    /// The client must be one that the project models, as that of any of its profiles is.
    pub fn of(&self, client: &Client) -> &ClientSurvey<'p> {
        self.clients.iter().find(|survey| survey.client() == client).expect("each profile's client has a loader")
    }

    /// Without the clients that are only modelled.
    pub fn checked(&self) -> impl Iterator<Item = &ClientSurvey<'p>> {
        self.clients.iter().filter(|survey| self.project.is_checked(survey.client()))
    }

    /// The ways in which any client is given a file.
    pub fn arrivals(&self, file: FileId) -> impl Iterator<Item = &Delivery<'p>> {
        self.clients.iter().flat_map(move |survey| survey.arrivals(file))
    }

    /// Whether some client loads the file or looks for it, as against a file that was only read on request.
    pub fn is_instruction_file(&self, file: FileId) -> bool {
        self.clients.iter().any(|survey| survey.every_arrival(file).next().is_some() || survey.absence(file).is_some())
    }

    /// Whether a file is a skill or one of its kin, and no client takes it for any other kind of instruction file.
    pub fn is_only_addon(&self, file: FileId) -> bool {
        let mut arrivals = self.clients.iter().flat_map(|survey| survey.every_arrival(file)).peekable();
        arrivals.peek().is_some()
            && arrivals.all(|delivery| delivery.route.origin.is_addon())
            && self.clients.iter().all(|survey| survey.absence(file).is_none())
    }

    /// The least of a file that any session on a profile receives.
    pub fn fate(&self, file: FileId, profile: &Profile) -> Fate {
        self.of(profile.client).fate(file, profile)
    }
}

impl<'p> ClientSurvey<'p> {
    fn new(project: &'p Project, loader: &'p dyn Loader) -> Self {
        let count = project.files().len();
        let survey = Self {
            loader,
            launches: Vec::new(),
            omissions: Vec::new(),
            addon_omissions: Vec::new(),
            repeats: Vec::new(),
            project,
            arrivals: vec![Vec::new(); count],
            other_arrivals: Default::default(),
            in_every_clone: Vec::new(),
            absences: vec![None; count],
        };
        let mut recorder =
            Recorder { survey, later_ways: Default::default(), omitted: Default::default(), settled: None };
        recorder.play_all(false);
        let played = &mut recorder.survey;
        played.in_every_clone = project.files().map(|(id, _)| played.every_arrival(id).next().is_some()).collect();
        if project.has_personal() || loader.has_personal_settings() {
            recorder.settled =
                Some(project.files().map(|(id, _)| played.reaches(id) || played.absence(id).is_some()).collect());
            recorder.play_all(true);
        }
        recorder.survey
    }

    pub fn client(&self) -> &'static Client {
        self.loader.client()
    }

    /// The ways in which the client itself loads a file.
    pub fn arrivals(&self, file: FileId) -> &[Delivery<'p>] {
        &self.arrivals[file.index()]
    }

    /// The same, with the hooks that print it and its use as an add-on.
    pub fn every_arrival(&self, file: FileId) -> impl Iterator<Item = &Delivery<'p>> {
        self.arrivals(file).iter().chain(self.other_arrivals.get(&file).into_iter().flatten())
    }

    /// Whether the client itself loads all of a file at launch, so that a hook which prints it adds nothing.
    pub fn launches_whole(&self, file: FileId) -> bool {
        self.arrivals(file).iter().any(|delivery| delivery.limit == Limit::None)
    }

    /// The files that a session started in `folder` gets at launch on this machine.
    pub fn launched_in(&self, folder: &Path) -> HashSet<FileId> {
        let scenario = Scenario::of(StartAt::Folder(folder), true, Vec::new());
        let mut files = HashSet::new();
        self.loader.play(self.project, &scenario, &self.project.played_profiles(self.client()), &mut |_, outcome| {
            files.extend(outcome.deliveries.iter().map(|delivery| delivery.file));
        });
        files
    }

    /// For each file, by its index.
    pub fn timings(&self) -> Vec<Timing> {
        let timing = |delivery: &Delivery| match delivery.when {
            _ if delivery.route.origin.is_addon() => Timing::Use,
            When::Demand => Timing::Demand,
            When::Launch | When::Never => Timing::SubfolderLaunch,
        };
        let earliest = |id| self.every_arrival(id).map(timing).min().unwrap_or(Timing::Never);
        let mut timings: Vec<Timing> = self.project.files().map(|(id, _)| earliest(id)).collect();
        if let Some(root) = self.launches.first() {
            for delivery in root.shared.iter().chain(&root.personal).chain(&root.addons) {
                timings[delivery.file.index()] = Timing::Launch;
            }
        }
        timings
    }

    pub fn deliveries(&self) -> impl Iterator<Item = &Delivery<'p>> {
        self.arrivals.iter().flatten()
    }

    /// Whether the client itself ever loads any of a file.
    pub fn reaches(&self, file: FileId) -> bool {
        !self.arrivals(file).is_empty()
    }

    /// Whether any of a file arrives, by a hook too, for someone who has none of this machine's personal files.
    pub fn reaches_in_every_clone(&self, file: FileId) -> bool {
        self.in_every_clone[file.index()]
    }

    /// Why a session that tried a file got nothing from it.
    pub fn absence(&self, file: FileId) -> Option<&Omission<'p>> {
        self.absences[file.index()].map(|index| &self.omissions[index])
    }

    /// The arrival that brings the least of a file on a profile.
    pub fn worst(&self, file: FileId, profile: &Profile) -> Option<(&Delivery<'p>, Fate)> {
        let fates = self.arrivals(file).iter().map(|delivery| (delivery, delivery.fate(profile)));
        fates.min_by_key(|(_, fate)| (fate.loaded, fate.when))
    }

    pub fn fate(&self, file: FileId, profile: &Profile) -> Fate {
        let counts = |delivery: &&Delivery| delivery.route.origin != Origin::Hook || !self.launches_whole(file);
        let fates = self.every_arrival(file).filter(counts).map(|delivery| delivery.fate(profile));
        let worst = fates.min_by_key(|fate| (!fate.loses_text(), fate.loaded, fate.when));
        match (worst, self.absence(file).map(|omission| omission.reason)) {
            (Some(fate), _) => fate,
            (None, Some(Reason::TooLarge)) => Fate::unloaded(Status::Skipped),
            (None, _) => Fate::unloaded(Status::Never),
        }
    }

    pub fn launch_total(&self, launch: &LaunchFiles, profile: &Profile) -> LaunchTotal {
        let chars = |deliveries: &[Delivery]| deliveries.iter().map(|delivery| delivery.fate(profile).loaded).sum();
        let arrived = launch.shared.iter().filter(|delivery| delivery.fate(profile).when == When::Launch);
        let loaded = arrived.clone().filter(|delivery| delivery.route.origin != Origin::Hook);
        let files: Vec<&File> = loaded.map(|delivery| &self.project[delivery.file]).collect();
        let (counted_chars, limit) = self.loader.launch_warning(&files, profile).unzip();
        let (files, personal_chars) = (arrived.count(), chars(&launch.personal));
        LaunchTotal { files, chars: chars(&launch.shared), limit, counted_chars, personal_chars }
    }
}

/// What tells one arrival of a file from another. The last part is its importer.
type Way = (FileId, When, Limit, Chars, Origin, Option<FileId>);

fn way(Delivery { file, when, limit, usual, route, .. }: &Delivery) -> Way {
    (*file, *when, *limit, usual.loaded, route.origin, route.importers.last().copied())
}

/// Keeps each delivery and omission once.
struct Recorder<'p> {
    survey: ClientSurvey<'p>,
    /// The ways that are known, but for each file's first.
    later_ways: foldhash::HashSet<Way>,
    omitted: foldhash::HashSet<(*const Reference, Discriminant<Reason<'p>>)>,
    /// Set for the second pass, with personal files: it must change nothing that is known of a shared file.
    settled: Option<Vec<bool>>,
}

impl<'p> Recorder<'p> {
    fn play_all(&mut self, with_personal: bool) {
        let ClientSurvey { project, loader, .. } = self.survey;
        let profiles = project.played_profiles(loader.client());
        let usual_starts: HashSet<&Path> = project.start_folders.iter().map(|folder| folder.as_path()).collect();
        let (mut launches, mut finder) = (0, RepeatFinder::default());
        for start in loader.starts() {
            let scenario = Scenario::everything(loader, StartAt::Folder(start), with_personal);
            loader.play(project, &scenario, &profiles, &mut |moment, outcome| {
                if moment == Moment::Launch && usual_starts.contains(start) {
                    self.record_launch(launches, start, &outcome);
                    launches += 1;
                }
                if !with_personal && !loader.is_rare(moment) {
                    finder.watch(project, start, moment, &outcome.deliveries);
                }
                self.record(outcome);
            });
        }
        self.survey.repeats.append(&mut finder.found);
    }

    fn record_launch(&mut self, index: usize, start: &'p Path, outcome: &Outcome<'p>) {
        let (addons, deliveries): (Vec<_>, Vec<_>) =
            outcome.deliveries.iter().cloned().partition(|it| it.route.origin.is_addon());
        let Some(launch) = self.survey.launches.get_mut(index) else {
            let (skills, agents) = (outcome.skills.clone(), outcome.agents.clone());
            let launch = LaunchFiles { start, shared: deliveries, personal: Vec::new(), addons, skills, agents };
            return self.survey.launches.push(launch);
        };
        let shared: HashSet<FileId> = launch.shared.iter().map(|delivery| delivery.file).collect();
        launch.personal = deliveries.iter().filter(|delivery| !shared.contains(&delivery.file)).cloned().collect();
    }

    fn record(&mut self, outcome: Outcome<'p>) {
        let is_settled = |file: FileId| self.settled.as_ref().is_some_and(|settled| settled[file.index()]);
        for delivery in outcome.deliveries.into_iter().filter(|delivery| !is_settled(delivery.file)) {
            let origin = delivery.route.origin;
            let arrivals = if origin == Origin::Hook || origin.is_addon() {
                self.survey.other_arrivals.entry(delivery.file).or_default()
            } else {
                &mut self.survey.arrivals[delivery.file.index()]
            };
            match arrivals.first() {
                // Most files arrive one way, and a first push would make room for four.
                None => *arrivals = vec![delivery],
                Some(first) if way(first) != way(&delivery) && self.later_ways.insert(way(&delivery)) => {
                    arrivals.push(delivery);
                }
                Some(_) => {}
            }
        }
        for omission in outcome.omissions {
            let (file, importer) = (omission.reference.file(), omission.route.importers.last().copied());
            // A personal file that switches a shared one off is still worth knowing about.
            let is_known = importer.or(file).is_some_and(is_settled)
                && !omission.reference.is_personal
                && !matches!(omission.reason, Reason::Displaced(_));
            if is_known || !self.omitted.insert((omission.reference, discriminant(&omission.reason))) {
                continue;
            }
            if omission.route.origin.is_addon() {
                self.survey.addon_omissions.push(omission);
                continue;
            }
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
