//! What the listing of skills or of subagents holds of one file.

use serde::Serialize;

use crate::clients::claude::{CLIENT, ClaudeText};
use crate::model::{Described, FileId, Origin, Outcome, Scenario, StartAt, Survey};
use crate::render::terminal::{Terminal, inert};
use crate::text::{Chars, clipped, counted};

#[derive(Serialize)]
pub struct Listed {
    profile: String,
    name: String,
    status: Described,
    /// The description as the model receives it.
    text: String,
}

/// For each checked profile, from the first session that lists the file. A fresh clone in the root comes first.
pub fn entries(survey: &Survey, id: FileId) -> Vec<Listed> {
    let mut entries: Vec<Listed> = Vec::new();
    for client in &survey.clients {
        let (loader, profiles) = (client.loader, Vec::from_iter(survey.project.checked_profiles(client.client())));
        if profiles.is_empty() {
            continue;
        }
        let starts = loader.starts();
        let sessions =
            [false, true].into_iter().flat_map(|personal| starts.iter().map(move |&start| (start, personal)));
        for (start, with_personal) in sessions {
            let scenario = Scenario::everything(loader, StartAt::Folder(start), with_personal);
            loader.play(survey.project, &scenario, &profiles, &mut |_, outcome| {
                let is_open = entries.iter().all(|entry| entry.status == Described::Unlisted);
                let agent = outcome.agents.iter().find(|agent| agent.file == id);
                let found = match agent {
                    Some(agent) => Vec::from_iter(profiles.iter().map(|profile| Listed {
                        profile: profile.name.clone(),
                        name: agent.name.to_string(),
                        status: Described::Whole,
                        text: agent.text.clone(),
                    })),
                    None => of_skill(&outcome, id),
                };
                if is_open && !found.is_empty() {
                    entries = found;
                }
            });
        }
    }
    entries
}

/// What must happen before a session has a skill or one of its kin, if a launch in the root is not enough.
pub fn condition(survey: &Survey, id: FileId) -> Option<String> {
    let project = survey.project;
    let route = &survey.of(&CLIENT).every_arrival(id).find(|delivery| delivery.route.origin.is_addon())?.route;
    let is_skill = route.origin == Origin::Skill;
    if route.folder != project.root && route.folder.starts_with(&project.root) {
        let or_touch = if is_skill { ", or one that has touched a file there" } else { "" };
        let folder = project.display(route.folder);
        return Some(format!("It is there only for a session that starts in {folder} or below it{or_touch}."));
    }
    let waits = is_skill && project[id].document()?.scope().is_some();
    waits.then(|| "It is listed, and can be invoked, once a file that its `paths` match is touched.".into())
}

fn of_skill(outcome: &Outcome, id: FileId) -> Vec<Listed> {
    let entries = outcome.skills.iter().filter_map(|listing| {
        let skill = listing.skills.iter().find(|skill| skill.file == id)?;
        let (profile, name) = (listing.profile.name.clone(), skill.name.to_string());
        Some(Listed { profile, name, status: skill.status, text: skill.text().into() })
    });
    entries.collect()
}

pub fn human(terminal: Terminal, entries: &[Listed]) -> String {
    let lines = entries.iter().map(|entry| {
        let size = counted(Chars::of(&entry.text).0, "character");
        let words = match entry.status {
            Described::Whole => format!("its description arrives whole, {size}"),
            Described::Prefix => format!("its description is cut to {size}"),
            Described::Dropped => "name only: a new user's listing has no room for its description".into(),
            Described::NameOnly => "name only, as the settings ask".into(),
            Described::Unlisted => "not listed at launch".into(),
        };
        format!("{}: {words}", entry.profile)
    });
    let described = entries.iter().find(|entry| !entry.text.is_empty());
    let quote = described.map(|entry| format!("{}: {}", entry.name, clipped(&entry.text)));
    quote.into_iter().chain(lines).map(|line| terminal.paragraph(&inert(&line), 2)).collect()
}
