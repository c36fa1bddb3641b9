//! The other clients that read the file. They get none of the new parts, so a split must leave them what they have.

use super::subject::Subject;
use crate::clients::claude::{self};
use crate::error::Error;
use crate::model::{Client, Limit};
use crate::paths;

pub struct OtherReader {
    pub client: &'static Client,
    pub is_checked: bool,
    /// Whether the project shows that it uses this client.
    pub is_certain: bool,
    /// The furthest offset in the file that a session receives.
    pub reaches: usize,
    /// Whether any session receives less than all of it.
    pub is_cut: bool,
}

/// Each client but Claude Code that is given the file.
pub fn other_readers(subject: &Subject) -> Vec<OtherReader> {
    let (project, length) = (&subject.opened.project, subject.document.source.text().len());
    let others = subject.all_surveys.clients.iter().filter(|survey| *survey.client() != claude::CLIENT);
    let readers = others.filter_map(|survey| {
        let ends = survey.arrivals(subject.id).iter().map(|delivery| match delivery.limit {
            // The project holds only a short stand-in for a file that Claude Code skips.
            Limit::Shared { room, .. } if subject.is_skipped() => length.min(room.0 as usize),
            _ => delivery.usual.cut.map_or(length, |cut| cut.offset),
        });
        let (client, is_checked) = (survey.client(), project.is_checked(survey.client()));
        Some(OtherReader {
            client,
            is_checked,
            is_certain: is_checked && !project.doubtful.contains(&client),
            reaches: ends.clone().max()?,
            is_cut: ends.min()? < length,
        })
    });
    readers.collect()
}

/// The refusal of a split that is of no use to the one client that needs it.
pub fn no_use_to(client: &Client, subject: &Subject, preamble: &str) -> Error {
    let cause = format!("{preamble}a split does nothing for {}, which would read none of the new parts", client.title);
    subject.refusal(&cause, client.advice_when_cut)
}

/// The refusal of a split that would harm another client.
pub fn harm(subject: &Subject, cause: &str) -> Error {
    let name = paths::shell_word(subject.tightest().map_or("200k", |profile| &profile.name));
    subject.refusal(cause, &format!("shorten the file. If only Claude Code matters here, add `--profile {name}`"))
}
