//! How much of a file reaches the model, and the text that does.

use std::borrow::Cow;

use super::defuse::{defuse_reminders, defuse_tags};
use crate::clients::claude::{Behaviour, ClaudeProject, ClaudeText, limits};
use crate::document::Document;
use crate::model::{Cut, Delivery, Fate, FileId, Limit, Profile, Route, Status, When};
use crate::text::{Chars, is_js_space};
use crate::version::Version;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SizeRule {
    Launch,
    /// Cut at the profile's cap.
    Demand,
    /// A nested AGENTS.md, or an import of one. If it does not fit, only the first `preview` bytes of its text arrive.
    NestedAgents {
        preview: Option<usize>,
    },
    Memory,
}

impl SizeRule {
    pub fn deliver<'p>(
        self,
        project: &ClaudeProject,
        file: FileId,
        route: Route<'p>,
        profiles: &[&'p Profile],
    ) -> Delivery<'p> {
        let (when, limit) = match self {
            Self::Launch => (When::Launch, Limit::None),
            Self::Demand => (When::Demand, Limit::Cap),
            Self::NestedAgents { .. } => (When::Demand, Limit::Preview),
            Self::Memory => (When::Launch, Limit::Lines),
        };
        let mut delivery =
            Delivery { file, when, route, limit, usual: Fate::unloaded(Status::Never), exceptions: Vec::new() };
        let Some(document) = project[file].document() else { return delivery };
        delivery.usual = match self {
            Self::NestedAgents { preview: Some(kept) } => cut_after(document, kept, when, Status::Preview),
            Self::Memory => {
                let text = document.text();
                let fate = cut_after(document, memory_share(text).len(), when, Status::Prefix);
                let kept = fate.cut.map_or(text, |cut| &text[..cut.kept]);
                Fate { loaded: Chars::of(&as_memory(kept)), whole: Chars::of(&as_memory(text)), ..fate }
            }
            _ => Fate::whole(when, document.chars()),
        };
        if self == Self::Demand {
            let fates = profiles.iter().map(|&profile| (profile, fate_under_cap(document, profile, project.version)));
            delivery.exceptions.extend(fates.filter(|(_, fate)| fate.cut.is_some()));
        }
        delivery
    }
}

/// What arrives of a file that loads on demand.
pub fn fate_under_cap(document: &Document, profile: &Profile, version: Version) -> Fate {
    match profile.cap {
        Some(cap) if document.chars() > cap && Behaviour::OnDemandCap.is_in(version) => {
            let cut = || cut_after(document, up_to_cap(document.text(), cap).len(), When::Demand, Status::Prefix);
            Fate::remembered(document, cap, cut)
        }
        _ => Fate::whole(When::Demand, document.chars()),
    }
}

/// The fate of a document of which the first `kept` bytes of text arrive.
fn cut_after(document: &Document, kept: usize, when: When, status: Status) -> Fate {
    let (text, whole) = (document.text(), document.chars());
    if kept == text.len() {
        return Fate::whole(when, whole);
    }
    let offset = document.source_offset(kept + usize::from(text[kept..].starts_with('\n')));
    let shown = text[..kept].trim_end_matches(is_js_space);
    let cut = Cut { kept: shown.len(), offset, line: document.source.line_at(offset) };
    Fate { when, status, loaded: Chars::of(shown), whole, cut: Some(cut) }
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

/// The start of a memory that the client loads.
pub(super) fn memory_share(text: &str) -> &str {
    let lines = text.match_indices('\n').nth(limits().memory_lines - 1).map_or(text, |(end, _)| &text[..end]);
    up_to_cap(lines, limits().memory_chars)
}

pub(super) fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace(['\r', '\u{2028}', '\u{2029}'], "\n")
}

/// What the client shows of an output that is too long: its start, back to a line break if that keeps over half.
pub fn preview(text: &str) -> &str {
    let size = limits().preview_chars;
    let head = size.prefix(text);
    match head.rfind('\n').map(|end| &head[..end]) {
        Some(lines) if head.len() < text.len() && Chars::of(lines).0 > size.0 / 2 => lines,
        _ => head,
    }
}

pub(super) fn received_text<'p>(document: &'p Document, limit: Limit, fate: &Fate) -> Cow<'p, str> {
    let text = fate.cut.map_or(document.text(), |cut| &document.text()[..cut.kept]);
    match limit {
        Limit::None | Limit::Shared { .. } => text.into(),
        Limit::Cap => defuse_tags(text),
        Limit::Preview => defuse_reminders(text),
        Limit::Lines => defuse_tags(&as_memory(text)).into_owned().into(),
    }
}

/// The client ends every line of a memory with LF, and quotes it with one `> `, which swallows those that it had.
fn as_memory(text: &str) -> String {
    with_line_feeds(text).split('\n').map(|line| line.trim_start_matches("> ")).collect::<Vec<_>>().join("\n")
}
