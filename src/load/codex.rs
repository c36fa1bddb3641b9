//! Codex: one file a folder from the root down to the start, under one budget of bytes.

use std::path::Path;

use super::{Channel, Delivery, Origin, Route};
use crate::paths;
use crate::project::{Content, File, Project, Reference, Target};
use crate::text::Bytes;

/// The files of a session that starts in `start`. Those that the budget has no room for are there too, with none.
pub fn codex_session<'p>(project: &'p Project, start: &Path, with_personal: bool) -> Vec<Delivery<'p>> {
    let deliver = |entry: &'p Reference, channel: Channel| {
        let folder = paths::parent(&entry.path);
        let route = Route { origin: Origin::Codex, folder, entry, importers: Vec::new(), pattern: None };
        entry.file().map(|file| Delivery { file, channel, route })
    };
    let has_text = |delivery: &Delivery| !is_blank(&project[delivery.file], project[delivery.file].size());
    let user = project.codex.user_files.iter().filter_map(|entry| deliver(entry, Channel::CodexUser)).find(has_text);
    let mut deliveries = Vec::from_iter(user);
    let Some(top) = &project.codex.top else { return deliveries };

    let rules = project.codex.rules(start, with_personal);
    let mut chain = Vec::new();
    for folder in project.folders_down_to(start).into_iter().filter(|folder| paths::is_within(top, &folder.path)) {
        let named = rules
            .names
            .iter()
            .filter_map(|name| folder.codex.iter().find(|entry| entry.path.file_name() == Some(name.as_ref())));
        let mut present = named.filter(|entry| with_personal || !entry.is_personal);
        match present.find(|entry| matches!(entry.target, Target::File(_) | Target::Outside(_) | Target::Loop)) {
            Some(Reference { target: Target::Loop, .. }) => return deliveries,
            entry => chain.extend(entry),
        }
    }
    let mut room = rules.budget;
    for delivery in chain.into_iter().filter_map(|entry| deliver(entry, Channel::CodexUser)).filter(has_text) {
        let file = &project[delivery.file];
        let taken = if is_blank(file, room) { Bytes(0) } else { file.size().min(room) };
        let channel = Channel::Codex { room: if taken == Bytes(0) { taken } else { room }, budget: rules.budget };
        deliveries.push(Delivery { channel, ..delivery });
        room = room - taken;
    }
    deliveries
}

/// Whether the first `length` bytes are only white space. Codex passes over those at no cost.
fn is_blank(file: &File, length: Bytes) -> bool {
    match &file.content {
        Content::Text(document) => {
            let text = document.source.text();
            Bytes((text.len() - text.trim_start().len()) as u64) >= length.min(document.size())
        }
        Content::TooLarge(_) => false,
        Content::Unreadable => true,
    }
}
