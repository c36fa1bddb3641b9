//! The one line that says when an instruction file loads, how large it is, and how much more would fit.

use std::cell::OnceCell;

use crate::clients::claude::{self, Behaviour, limits};
use crate::model::{ClientSurvey, FileId, Limit, Profile, Survey, Timing, When};
use crate::text::{Bytes, Chars, counted, grouped, listed};

pub struct Summaries<'a> {
    survey: &'a Survey<'a>,
    /// For each checked client, by file.
    timings: OnceCell<Vec<(&'a ClientSurvey<'a>, Vec<Timing>)>>,
}

impl<'a> Summaries<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        Self { survey, timings: OnceCell::new() }
    }

    /// `None` for a file that no client loads or looks for.
    pub fn of(&self, id: FileId) -> Option<String> {
        let file = &self.survey.project[id];
        if !self.survey.is_instruction_file(id) {
            return None;
        }
        let size = match file.document() {
            Some(document) => counted(self.loaded_size(id).unwrap_or(document.source_chars()).0, "character"),
            None => format!("{} bytes", file.size()),
        };
        let parts: Vec<String> = [self.when(id), size].into_iter().chain(self.loss(id).or(self.headroom(id))).collect();
        Some(parts.join(" · "))
    }

    fn when(&self, id: FileId) -> String {
        let project = self.survey.project;
        let timings =
            self.timings.get_or_init(|| self.survey.checked().map(|client| (client, client.timings())).collect());
        let phrases = [
            (Timing::Launch, "at launch"),
            (Timing::Demand, "on demand"),
            (Timing::SubfolderLaunch, "at a launch in a subfolder"),
            (Timing::Use, "when it is used"),
        ];
        let phrases = phrases.into_iter().filter_map(|(timing, words)| {
            let clients = timings.iter().filter(|(_, by_file)| by_file[id.index()] == timing);
            let titles = listed(clients.map(|(client, _)| client.client().title), usize::MAX);
            (!titles.is_empty()).then(|| format!("{words} in {titles}"))
        });
        let phrases: Vec<String> = phrases.collect();
        if !phrases.is_empty() {
            return format!("Loads {}", phrases.join(", and "));
        }
        match self.survey.checked().find_map(|client| Some((client, client.absence(id)?))) {
            Some((client, omission)) => {
                format!("{} never loads it: {}", client.client().title, client.loader.why_not(project, omission))
            }
            None => "No client that is checked loads it".into(),
        }
    }

    /// What the first profile that gets the file counts of it, which can leave out frontmatter and comments.
    fn loaded_size(&self, id: FileId) -> Option<Chars> {
        let mut sizes = self.survey.project.profiles.iter().map(|profile| self.survey.fate(id, profile).whole);
        sizes.find(|&size| size > Chars(0))
    }

    /// The earliest cut.
    fn loss(&self, id: FileId) -> Option<String> {
        let profiles = &self.survey.project.profiles;
        let cut = |profile: &Profile| self.survey.fate(id, profile).cut.map(|cut| cut.line);
        let line = profiles.iter().filter_map(cut).min()?;
        let names = profiles.iter().filter(|profile| cut(profile) == Some(line)).map(|profile| &profile.name);
        Some(format!("line {} onward is lost on {}", grouped(line), listed(names, usize::MAX)))
    }

    /// Under the nearest limit on the file's size.
    fn headroom(&self, id: FileId) -> Option<String> {
        let (project, mut rooms) = (self.survey.project, Vec::new());
        let (mut arrives, mut is_limited) = (false, false);
        for profile in &project.profiles {
            let client = self.survey.of(profile.client);
            is_limited |= client.every_arrival(id).any(|delivery| delivery.limit != Limit::None);
            for delivery in client.arrivals(id) {
                arrives = true;
                let in_chars = |cap: Chars| ((cap - delivery.fate(profile).whole).0, "character", "");
                let room = match delivery.limit {
                    Limit::Cap if Behaviour::OnDemandCap.is_in(project.version) => profile.cap.map(in_chars),
                    // The client counts a header too, whose length depends on where the project is.
                    Limit::Preview if *profile.client == claude::CLIENT => {
                        Some((in_chars(limits().agents_file_chars).0, "character", "at most "))
                    }
                    Limit::Shared { room, .. } => {
                        let Bytes(left) = room - project[id].size();
                        // On demand, the room is shared with a touched file of unknown size.
                        Some((left as usize, "byte", if delivery.when == When::Demand { "at most " } else { "" }))
                    }
                    _ => None,
                };
                rooms.extend(room.map(|room| (room, &profile.name)));
            }
        }
        let Some(least @ (count, unit, doubt)) = rooms.iter().map(|(room, _)| *room).min() else {
            return (arrives && !is_limited).then(|| "it is not cut at any length up to 4 MiB".into());
        };
        let mut names: Vec<&String> = rooms.iter().filter(|(room, _)| *room == least).map(|(_, name)| *name).collect();
        names.dedup();
        Some(format!("{doubt}{} of headroom on {}", counted(count, unit), listed(names, usize::MAX)))
    }
}
