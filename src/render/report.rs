//! Every file against every profile.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::{Serialize, Serializer};

use crate::load::read::{Reading, reading};
use crate::load::{Fate, Origin, Status, Survey, When, codex_session, fit};
use crate::profile::{Profile, limits};
use crate::project::{File, FileId, Target};
use crate::text::{Bytes, Chars};

#[derive(Serialize)]
pub struct Report<'a> {
    pub files: Vec<Row<'a>>,
    /// For a fresh clone, started in the root.
    pub launch: ByProfile<'a, LaunchTotal>,
    pub client: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Since<'a>>,
}

/// A JSON object whose keys are profiles, in their order.
pub struct ByProfile<'a, T>(pub Vec<(&'a Profile, T)>);

impl<'a, T> ByProfile<'a, T> {
    pub fn new(profiles: &'a [Profile], value: impl Fn(&Profile) -> T) -> Self {
        Self(profiles.iter().map(|profile| (profile, value(profile))).collect())
    }
}

impl<T: Serialize> Serialize for ByProfile<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(profile, value)| (&profile.name, value)))
    }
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
    pub profiles: ByProfile<'a, Cell>,
    /// Under `--since`. Absent if the file is new or has the same size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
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
}

#[derive(Clone, Copy, Serialize)]
pub struct Cell {
    pub when: When,
    pub status: Status,
    pub loaded_chars: Chars,
    pub first_lost_line: Option<usize>,
    #[serde(skip)]
    pub fate: Fate,
}

impl From<Fate> for Cell {
    fn from(fate: Fate) -> Self {
        let first_lost_line = fate.cut.map(|cut| cut.line).or((fate.status == Status::Skipped).then_some(1));
        Self { when: fate.when, status: fate.status, loaded_chars: fate.loaded, first_lost_line, fate }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReadClass {
    OneCall,
    MaybePaged,
    ProbablyPaged,
    Paged,
    Unpageable,
}

impl ReadClass {
    pub fn of(file: &File) -> Self {
        match reading(file) {
            Reading::OneCall => Self::OneCall,
            Reading::MaybePages => Self::MaybePaged,
            Reading::ProbablyPages => Self::ProbablyPaged,
            Reading::Pages => Self::Paged,
            Reading::Unpageable { .. } => Self::Unpageable,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub struct LaunchTotal {
    pub files: usize,
    pub chars: Chars,
    /// The total past which Claude Code warns.
    pub limit: Option<Chars>,
    /// What personal files add on this machine.
    pub personal_chars: Chars,
}

impl<'a> Report<'a> {
    /// `is_wanted` is asked about a file's id, if it has one, and its path.
    pub fn new(survey: &Survey, profiles: &'a [Profile], is_wanted: &dyn Fn(Option<FileId>, &Path) -> bool) -> Self {
        let project = survey.project;
        let known =
            project.files().filter(|(id, file)| survey.is_instruction_file(*id) && is_wanted(Some(*id), &file.path));
        let mut files: Vec<Row> = known.map(|(id, _)| Row::of(survey, id, profiles)).collect();

        let mut named = HashSet::new();
        for omission in survey.omissions.iter().filter(|it| it.import.is_none_or(|import| import.mention.is_prose)) {
            let Target::Outside(outside) = &omission.reference.target else { continue };
            let importer = omission.route.importers.last().copied();
            // `@/components/ui` is an alias in the project's code, not a file outside it.
            let is_file = omission
                .import
                .is_none_or(|it| it.intent.is_none() && outside.extension().is_some_and(|it| it == "md"));
            let holder = importer.map_or(&omission.reference.path, |id| &project[id].path);
            if (is_file
                || outside.starts_with("~")
                || !outside.ends_with(omission.reference.path.file_name().unwrap_or_default()))
                && is_wanted(importer, holder)
                && named.insert(outside)
            {
                let is_for_codex = omission.route.origin == Origin::Agents && importer.is_none();
                let status =
                    |it: &Profile| if it.is_codex() && !is_for_codex { Status::Never } else { Status::External };
                let profiles = ByProfile::new(profiles, |profile| Fate::unloaded(status(profile)).into());
                let path = project.display(outside);
                files.push(Row {
                    path,
                    chars: None,
                    bytes: None,
                    text_chars: None,
                    read: None,
                    profiles,
                    change: None,
                });
            }
        }
        files.sort_by_cached_key(|row| (std::cmp::Reverse(row.lost()), row.when(), row.path.clone()));
        let launch = ByProfile::new(profiles, |profile| launch_total(survey, profile));
        Self { files, launch, client: project.client.to_string(), since: None }
    }

    /// Notes how each size differs from that in `earlier`, the report on `commit`.
    pub fn compare(&mut self, earlier: Self, commit: String) {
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
        self.since = Some(Since { commit, launch: earlier.launch, removed });
    }
}

impl<'a> Row<'a> {
    fn of(survey: &Survey, id: FileId, profiles: &'a [Profile]) -> Self {
        let file = &survey.project[id];
        Self {
            path: survey.project.name(id),
            chars: file.document().map(|document| Chars::of(document.source.text())),
            bytes: Some(file.size()),
            text_chars: file.document().map(|document| document.chars()),
            read: Some(ReadClass::of(file)),
            profiles: ByProfile::new(profiles, |profile| survey.fate(id, profile).into()),
            change: None,
        }
    }

    /// The most that any profile misses. A skipped file counts by its bytes.
    pub fn lost(&self) -> u64 {
        let losing = self.profiles.0.iter().map(|(_, cell)| cell.fate).filter(Fate::loses_text);
        losing
            .map(|fate| {
                fate.cut.map_or(self.bytes.unwrap_or_default().0, |_| ((fate.whole - fate.loaded).0 as u64).max(1))
            })
            .max()
            .unwrap_or(0)
    }

    /// When it loads on the first profile that loads it at all.
    pub fn when(&self) -> When {
        self.profiles.0.iter().map(|(_, cell)| cell.when).find(|when| *when != When::Never).unwrap_or(When::Never)
    }
}

fn launch_total(survey: &Survey, profile: &Profile) -> LaunchTotal {
    let project = survey.project;
    let Some(cap) = profile.cap() else {
        let fates =
            codex_session(project, &project.root, false).into_iter().map(|delivery| fit(project, &delivery, profile));
        let loaded: Vec<Chars> = fates.filter(|fate| fate.when == When::Launch).map(|fate| fate.loaded).collect();
        return LaunchTotal { files: loaded.len(), chars: loaded.into_iter().sum(), ..LaunchTotal::default() };
    };
    let total =
        |files: &[FileId]| files.iter().filter_map(|&id| project[id].document()).map(|document| document.chars()).sum();
    let launch = &survey.launches[0];
    let limit = Some(limits().launch_total(cap));
    LaunchTotal {
        files: launch.shared.len(),
        chars: total(&launch.shared),
        limit,
        personal_chars: total(&launch.personal),
    }
}
