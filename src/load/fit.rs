//! How much of a delivered file reaches the model, and the text that does.

use std::borrow::Cow;

use serde::Serialize;

use super::defuse::{defuse_reminders, defuse_tags};
use super::{Channel, Delivery};
use crate::document::Document;
use crate::profile::{Behaviour, Client, Profile, limits};
use crate::project::Project;
use crate::text::{Bytes, Chars, is_js_space};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum When {
    Launch,
    Demand,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Whole,
    Prefix,
    Preview,
    Skipped,
    Never,
    External,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fate {
    pub when: When,
    pub status: Status,
    pub loaded: Chars,
    /// What a whole load would be. Zero for a file too large to read.
    pub whole: Chars,
    pub cut: Option<Cut>,
}

/// Where a file stops reaching the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cut {
    /// How many bytes of the text arrive.
    kept: usize,
    /// The first lost character, in the source.
    pub offset: usize,
    /// Its line in the file on disk.
    pub line: usize,
}

impl Fate {
    pub fn unloaded(status: Status) -> Self {
        Self { when: When::Never, status, loaded: Chars(0), whole: Chars(0), cut: None }
    }

    /// Whether text that was meant to load does not.
    pub fn loses_text(&self) -> bool {
        self.cut.is_some() || matches!(self.status, Status::Prefix | Status::Skipped)
    }
}

pub fn fit(project: &Project, delivery: &Delivery, profile: &Profile) -> Fate {
    let when = delivery.channel.when();
    let Some(document) = project[delivery.file].document() else {
        // Only Codex takes the start of a file that is too large for us to read.
        let has_room = matches!(delivery.channel, Channel::Codex { room, .. } if room > Bytes(0));
        return if has_room { Fate { when, ..Fate::unloaded(Status::Prefix) } } else { Fate::unloaded(Status::Never) };
    };
    fit_document(document, delivery.channel, profile, project.client)
}

/// The same for a document that is known to have come by `channel`.
pub fn fit_document(document: &Document, channel: Channel, profile: &Profile, client: Client) -> Fate {
    let (when, text, whole) = (channel.when(), document.text(), document.chars());
    let (status, kept) = match channel {
        Channel::Codex { room, .. } => return fit_bytes(document, room),
        Channel::CodexUser => return fit_bytes(document, document.size()),
        Channel::Launch | Channel::Agents => (Status::Whole, text.len()),
        Channel::Demand => {
            let cap = profile.cap().filter(|&cap| whole > cap && client.has(Behaviour::OnDemandCap));
            (Status::Prefix, cap.map_or(text.len(), |cap| up_to_cap(text, cap).len()))
        }
        Channel::Preview { kept } => (Status::Preview, kept),
        Channel::Memory => {
            let lines = text.match_indices('\n').nth(limits().memory_lines - 1).map_or(text, |(end, _)| &text[..end]);
            (Status::Prefix, up_to_cap(lines, limits().memory_chars).len())
        }
    };
    if kept == text.len() {
        return Fate { when, status: Status::Whole, loaded: whole, whole, cut: None };
    }
    let offset = document.source_offset(kept + usize::from(text[kept..].starts_with('\n')));
    let shown = text[..kept].trim_end_matches(is_js_space);
    let cut = Cut { kept: shown.len(), offset, line: document.source.line_at(offset) };
    Fate { when, status, loaded: Chars::of(shown), whole, cut: Some(cut) }
}

/// Codex takes the file as it is on disk, and stops at a byte.
fn fit_bytes(document: &Document, room: Bytes) -> Fate {
    let source = document.source.text();
    let whole = Chars::of(source);
    if document.size() <= room {
        return Fate { when: When::Launch, status: Status::Whole, loaded: whole, whole, cut: None };
    }
    let kept = room.0 as usize;
    let shown = String::from_utf8_lossy(&document.bytes()[..kept]);
    let offset = source.bytes().zip(shown.bytes()).take_while(|(a, b)| a == b).count();
    let offset = source.floor_char_boundary(offset);
    let (when, status) = if kept == 0 { (When::Never, Status::Never) } else { (When::Launch, Status::Prefix) };
    Fate {
        when,
        status,
        loaded: Chars::of(&shown),
        whole,
        cut: Some(Cut { kept, offset, line: document.source.line_at(offset) }),
    }
}

/// The start of `text` that fits in `cap`.
///
/// The client backs up to a line break, so one long line can cost far more than the excess.
fn up_to_cap(text: &str, cap: Chars) -> &str {
    let fitting = cap.prefix(text);
    if fitting.len() == text.len() {
        return text;
    }
    (cap + Chars(1)).prefix(text).rfind('\n').map_or(fitting, |end| &text[..end])
}

/// What the client shows of an output that is too long: its start, back to a line break if that keeps over half.
pub fn preview(text: &str) -> &str {
    let size = limits().preview_chars;
    let head = size.prefix(text);
    let lines = head.rfind('\n').map(|end| &head[..end]).filter(|lines| Chars::of(lines).0 > size.0 / 2);
    lines.filter(|_| head.len() < text.len()).unwrap_or(head)
}

/// The text that the model receives. `None` for a file too large to read.
pub fn received_text<'p>(project: &'p Project, delivery: &Delivery, fate: &Fate) -> Option<Cow<'p, str>> {
    let document = project[delivery.file].document()?;
    let kept = |whole: usize| fate.cut.map_or(whole, |cut| cut.kept);
    let text = || &document.text()[..kept(document.text().len())];
    Some(match delivery.channel {
        Channel::Codex { .. } => String::from_utf8_lossy(&document.bytes()[..kept(document.bytes().len())]),
        Channel::CodexUser => document.source.text().trim().into(),
        Channel::Launch => text().into(),
        Channel::Demand => defuse_tags(text()),
        Channel::Agents | Channel::Preview { .. } => defuse_reminders(text()),
        Channel::Memory => {
            let with_lf = text().replace("\r\n", "\n").replace(['\r', '\u{2028}', '\u{2029}'], "\n");
            // The client quotes every line with one `> `, which swallows those that the line had.
            let unquoted: Vec<&str> = with_lf.split('\n').map(|line| line.trim_start_matches("> ")).collect();
            defuse_tags(&unquoted.join("\n")).into_owned().into()
        }
    })
}
