//! The other clients that read the file. Some get the new parts and some do not, so the model says who would lose text.

use super::draft::Piece;
use super::input::Input;
use super::promise::Promise;
use crate::clients::claude;
use crate::edit::narrowing::narrowings;
use crate::error::Result;
use crate::model::{Client, Limit, Survey, Usage, compare};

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

/// Each client but Claude Code that is given the file, unless nothing shows that the project uses it.
pub fn other_readers(input: &Input) -> Vec<OtherReader> {
    let (project, length) = (&input.opened.project, input.document.source.text().len());
    let others = input.all_surveys.clients.iter().filter(|survey| *survey.client() != claude::CLIENT);
    let used = others.filter(|it| project.is_checked(it.client()) || it.loader.usage(&|_| false) != Usage::Unused);
    let readers = used.filter_map(|survey| {
        let ends = survey.arrivals(input.id).iter().map(|delivery| match delivery.limit {
            // The project holds only a short stand-in for a file that Claude Code skips.
            Limit::Shared { room, .. } if input.is_skipped() => length.min(room.0 as usize),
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

/// Refuses a plan that takes text away from another client, or says so if that client is not checked.
pub fn spare_others(input: &Input, after: &Survey, pieces: &[Piece], promise: Promise) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for other in other_readers(input) {
        let Some(cause) = loss(input, &other, after, pieces, promise) else { continue };
        let title = other.client.title;
        if other.is_checked {
            let what = if promise.is_scoped() { "the section" } else { "text that it receives today" };
            return Err(input.harm(&format!("{title} reads this file too, and would lose {what}: {cause}")));
        }
        notes.push(format!("{title}, which is not checked, will lose text that it receives today: {cause}."));
    }
    Ok(notes)
}

/// Why a client would receive less than it does, if it would.
fn loss(input: &Input, other: &OtherReader, after: &Survey, pieces: &[Piece], promise: Promise) -> Option<String> {
    let (before, client) = (input.all_surveys, other.client);
    let (earlier, later) = (before.of(client), after.of(client));
    let profile = *before.project.played_profiles(client).first()?;
    let files = compare(profile, (before.project, earlier.deliveries()), (after.project, later.deliveries()));
    let (was_due, timings) = (earlier.timings()[input.id.index()], later.timings());

    // The text beyond its reach is lost to it already.
    for piece in pieces.iter().filter(|piece| piece.spans[0].start < other.reaches) {
        let name = after.project.display(&piece.path);
        let Some(receipt) = files.get(piece.path.as_path()).and_then(|file| file.after) else {
            return Some(format!("it would not read {name}"));
        };
        if receipt.lost_lines() > 0 && !other.is_cut {
            return Some(format!("it would cut {name}"));
        }
        if !promise.is_scoped() && timings[receipt.file.id.index()] > was_due {
            return Some(format!("it would read {name} in fewer sessions"));
        }
    }
    if promise.is_scoped()
        && let Some(narrowing) = narrowings(input.site.tree, client, before, after).first()
    {
        return Some(format!("the patterns would {}", narrowing.cause));
    }
    // An import can move into a part in which this client follows none, and a part can use up a shared budget.
    let mut rest = files.iter().filter(|(path, _)| pieces.iter().all(|piece| piece.path != **path));
    rest.find_map(|(path, file)| {
        let (before, name) = (file.before?, after.project.display(path));
        match file.after {
            None => Some(format!("it would no longer read {name}")),
            Some(now) => (now.lost_lines() > before.lost_lines()).then(|| format!("it would cut {name}")),
        }
    })
}
