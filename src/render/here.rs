//! Where a survey's fates do not hold. A fate says `launch` if any start folder, on any usual disk, loads a file then.

use std::collections::HashSet;
use std::path::Path;

use crate::model::{ClientSurvey, FileId, Profile, Survey, When};

pub struct Here<'a> {
    /// The working folder.
    pub folder: &'a Path,
    pub missed_on_linux: HashSet<FileId>,
    root: &'a Path,
    /// For each client, the files of its launch here.
    launched: Vec<(&'a ClientSurvey<'a>, HashSet<FileId>)>,
}

impl<'a> Here<'a> {
    pub fn new(survey: &'a Survey<'a>, folder: &'a Path, missed_on_linux: HashSet<FileId>) -> Self {
        let launched = survey.clients.iter().map(|client| (client, client.launched_in(folder)));
        Self { folder, missed_on_linux, root: &survey.project.root, launched: launched.collect() }
    }

    /// The profiles on which a file loads at launch, but only from other folders.
    pub fn not_launched(&self, file: FileId, profiles: &[Profile]) -> Vec<String> {
        let is_missing = |profile: &&Profile| {
            self.launched.iter().any(|(client, files)| {
                client.client() == profile.client
                    && !files.contains(&file)
                    && client.fate(file, profile).when == When::Launch
            })
        };
        profiles.iter().filter(is_missing).map(|profile| profile.name.clone()).collect()
    }

    /// For each client that has any, the files that a launch in the root loads and one here does not.
    pub fn dropped(&self) -> impl Iterator<Item = (&'a ClientSurvey<'a>, Vec<FileId>)> {
        self.launched.iter().filter_map(|(client, here)| {
            let mut files: Vec<FileId> = client.launched_in(self.root).difference(here).copied().collect();
            files.sort();
            (!files.is_empty()).then_some((*client, files))
        })
    }
}
