//! `report`: every file against every profile.
//!
//! A [`Report`] is the data, and its JSON. `overview` lays it out as a page. Under `--since`, `changes` finds what
//! differs from the earlier commit, and `since` lays that out instead.

pub(super) mod addon_totals;
pub mod changes;
pub(super) mod clients;
pub mod cost;
pub mod overview;
pub mod since;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use serde::Serialize;

use self::addon_totals::AddonTotal;
use self::changes::Difference;
use self::cost::{Cost, HeaviestTouch};
use super::fates::{ByProfile, Cell, ReadClass, text_chars};
use super::here::Here;
use crate::model::{Client, Fate, FileId, LaunchTotal, Profile, Status, Survey, Target, Timing, When};
use crate::text::{Bytes, Chars};
use crate::threads;
use crate::tree::Tree;

#[derive(Serialize)]
pub struct Report<'a> {
    pub files: Vec<Row<'a>>,
    /// For a fresh clone, started in the root.
    pub launch: ByProfile<'a, LaunchTotal>,
    /// What comes on top of `launch`.
    pub addons: ByProfile<'a, AddonTotal>,
    pub heaviest_touch: ByProfile<'a, Option<HeaviestTouch>>,
    pub client: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Since<'a>>,
    #[serde(skip)]
    pub dropped: Vec<Dropped>,
    #[serde(skip)]
    pub costs: Vec<(&'a Profile, Cost)>,
    /// The clients that are shown although the project does not use them.
    #[serde(skip)]
    pub unused: Vec<&'static Client>,
}

/// The files that a client loads at launch in the root, and not in the working folder.
pub struct Dropped {
    pub client: &'static Client,
    pub start: String,
    pub files: Vec<String>,
}

#[derive(Serialize)]
pub struct Row<'a> {
    pub path: String,
    /// On disk. Absent for a file that is not opened.
    pub chars: Option<Chars>,
    pub bytes: Option<Bytes>,
    /// What Claude Code loads of it when it loads whole.
    pub text_chars: Option<Chars>,
    pub read: Option<ReadClass>,
    /// Whether it is a skill or one of its kin.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_addon: bool,
    pub profiles: ByProfile<'a, Cell>,
    /// The profiles on which it loads at launch, but not for a session in the working folder.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_launched_here: Vec<String>,
    /// The profiles on which one session gets its text twice.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub loaded_twice: Vec<String>,
    /// Whether its fates hold only on the disks that ignore letter case or Unicode form.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub missed_on_linux: bool,
    /// Under `--since`. Absent if the file is new or has the same size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    /// Absent for a file outside the project.
    #[serde(skip)]
    pub file: Option<FileId>,
    /// For each client that is checked.
    #[serde(skip)]
    pub timings: Vec<(&'static Client, Timing)>,
    /// What a whole load comes to for the client that loads it earliest. If none does, its size on disk.
    #[serde(skip)]
    pub size: Chars,
}

#[derive(Clone, Copy, Serialize)]
pub struct Change {
    pub chars: i64,
    pub bytes: i64,
    pub is_new: bool,
}

#[derive(Serialize)]
pub struct Since<'a> {
    pub commit: String,
    pub launch: ByProfile<'a, LaunchTotal>,
    /// Files that were instruction files then, and are not now.
    pub removed: Vec<Row<'a>>,
    pub changes: Vec<Difference>,
    /// Before and after, for each profile that is checked on either side.
    #[serde(skip)]
    pub costs: Vec<(&'a Profile, Cost, Cost)>,
}

impl<'a> Report<'a> {
    pub fn new(
        survey: &Survey,
        tree: &dyn Tree,
        profiles: &'a [Profile],
        here: &Here,
        is_wanted: &dyn Fn(&Path) -> bool,
    ) -> Self {
        let project = survey.project;
        let known = project.files().filter(|(id, file)| survey.is_instruction_file(*id) && is_wanted(&file.path));
        let checked = survey.clients.iter().filter(|client| profiles.iter().any(|it| it.client == client.client()));
        let timings: Vec<_> = checked.map(|client| (client.client(), client.timings())).collect();
        let timings_of = |id: FileId| timings.iter().map(|(client, all)| (*client, all[id.index()])).collect();
        let repeated: HashSet<(&Client, FileId)> = (survey.clients.iter())
            .flat_map(|client| client.repeats.iter().map(|repeat| (client.client(), repeat.extra.file)))
            .collect();
        let known: Vec<FileId> = known.map(|(id, _)| id).collect();
        let mut files = threads::map(&known, known.len(), |&id| {
            let twice = profiles.iter().filter(|profile| repeated.contains(&(profile.client, id)));
            let loaded_twice = twice.map(|profile| profile.name.clone()).collect();
            Row { loaded_twice, ..Row::of(survey, id, profiles, here, timings_of(id)) }
        });

        let mut externals: BTreeMap<&Path, Vec<&Client>> = BTreeMap::new();
        for client in &survey.clients {
            for omission in client.omissions.iter().filter(|omission| omission.is_meant) {
                let holder = omission.route.importers.last().map_or(&omission.reference.path, |&id| &project[id].path);
                if let Target::Outside(outside) = &omission.reference.target
                    && is_wanted(holder)
                {
                    externals.entry(outside).or_default().push(client.client());
                }
            }
        }
        files.extend(externals.iter().map(|(path, clients)| Row::external(project.display(path), clients, profiles)));
        files.sort_by_cached_key(|row| (std::cmp::Reverse(row.lost()), row.when(), row.path.clone()));
        let costs = Cost::on(survey, tree, &Vec::from_iter(profiles));
        let dropped =
            here.dropped().filter(|(client, _)| project.is_checked(client.client())).map(|(client, files)| Dropped {
                client: client.client(),
                start: project.display(here.folder),
                files: files.into_iter().map(|id| project.name(id)).collect(),
            });
        Self {
            files,
            launch: ByProfile(costs.iter().map(|(profile, cost)| (*profile, cost.launch)).collect()),
            addons: ByProfile(costs.iter().map(|(profile, cost)| (*profile, cost.addons)).collect()),
            heaviest_touch: ByProfile(costs.iter().map(|(profile, cost)| (*profile, cost.touch.clone())).collect()),
            client: project.version.to_string(),
            since: None,
            dropped: dropped.collect(),
            costs,
            unused: Vec::new(),
        }
    }

    /// Notes how each size differs from that in `earlier`, the report on `commit`. `unused` has the costs on
    /// the profiles that were checked then and are not now.
    pub fn compare(
        &mut self,
        earlier: Self,
        commit: String,
        changes: Vec<Difference>,
        unused: Vec<(&'a Profile, Cost, Cost)>,
    ) {
        let mut before: HashMap<String, Row> = earlier.files.into_iter().map(|row| (row.path.clone(), row)).collect();
        let sizes = |row: &Row| (row.chars.map(|chars| chars.0 as i64), row.bytes.map_or(0, |bytes| bytes.0 as i64));
        for row in &mut self.files {
            let (then, (chars, bytes)) = (before.remove(&row.path).as_ref().map(sizes), sizes(row));
            let (old_chars, old_bytes) = then.unwrap_or((Some(0), 0));
            let chars = chars.zip(old_chars).map_or(0, |(now, then)| now - then);
            row.change = Some(Change { chars, bytes: bytes - old_bytes, is_new: then.is_none() });
        }
        let mut removed: Vec<Row> = before.into_values().collect();
        removed.sort_by(|a, b| a.path.cmp(&b.path));
        let sides = earlier.costs.into_iter().zip(&self.costs);
        let costs =
            sides.map(|((profile, before), (_, after))| (profile, before, after.clone())).chain(unused).collect();
        self.since = Some(Since { commit, launch: earlier.launch, removed, changes, costs });
    }
}

impl<'a> Row<'a> {
    fn of(
        survey: &Survey,
        id: FileId,
        profiles: &'a [Profile],
        here: &Here,
        timings: Vec<(&'static Client, Timing)>,
    ) -> Self {
        let file = &survey.project[id];
        let chars = file.document().map(|document| document.source_chars());
        let earliest = timings.iter().min_by_key(|(_, timing)| *timing);
        let delivery = earliest.and_then(|(client, _)| survey.of(client).every_arrival(id).next());
        Self {
            path: survey.project.name(id),
            file: Some(id),
            chars,
            size: delivery.map(|delivery| delivery.usual.whole).or(chars).unwrap_or_default(),
            timings,
            bytes: Some(file.size()),
            text_chars: text_chars(survey, id),
            is_addon: survey.is_only_addon(id),
            read: Some(ReadClass::of(file)),
            profiles: ByProfile::new(profiles, |profile| survey.fate(id, profile).into()),
            not_launched_here: here.not_launched(id, profiles),
            loaded_twice: Vec::new(),
            missed_on_linux: here.missed_on_linux.contains(&id),
            change: None,
        }
    }

    /// A file outside the project, which these clients would try.
    fn external(path: String, clients: &[&Client], profiles: &'a [Profile]) -> Self {
        let status =
            |profile: &Profile| if clients.contains(&profile.client) { Status::External } else { Status::Never };
        let profiles = ByProfile::new(profiles, |profile| Fate::unloaded(status(profile)).into());
        Self {
            path,
            file: None,
            chars: None,
            size: Chars(0),
            timings: Vec::new(),
            bytes: None,
            text_chars: None,
            read: None,
            is_addon: false,
            not_launched_here: Vec::new(),
            loaded_twice: Vec::new(),
            missed_on_linux: false,
            profiles,
            change: None,
        }
    }

    pub fn is_changed(&self) -> bool {
        self.change.is_some_and(|change| change.is_new || change.bytes != 0 || change.chars != 0)
    }

    /// The most that any profile misses. A skipped file counts by its bytes.
    fn lost(&self) -> u64 {
        let losing = self.profiles.0.iter().map(|(_, cell)| cell.fate).filter(Fate::loses_text);
        losing
            .map(|fate| {
                fate.cut.map_or(self.bytes.unwrap_or_default().0, |_| ((fate.whole - fate.loaded).0 as u64).max(1))
            })
            .max()
            .unwrap_or(0)
    }

    /// When it loads on the first profile that loads it at all.
    fn when(&self) -> When {
        self.profiles.0.iter().map(|(_, cell)| cell.when).find(|when| *when != When::Never).unwrap_or(When::Never)
    }
}
