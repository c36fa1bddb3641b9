//! What the model receives of the files that a hook prints.
//!
//! They arrive as they are on disk: frontmatter and comments stay, and `@path` imports nothing. The files of one hook
//! are one output, and if that is too long the model gets only a preview of its start.

use std::borrow::Cow;
use std::path::Path;

use serde_json::Value;

use super::defuse::defuse_reminders;
use super::preview;
use crate::clients::claude::settings::{CatHook, Event};
use crate::clients::claude::{ClaudeProject, limits};
use crate::document::Document;
use crate::model::{Content, Cut, Delivery, Fate, File, Limit, Origin, Route, StartAt, Status, When};
use crate::text::{Chars, js_trim, js_trimmed_span};

/// What one hook gives the model.
pub struct HookOutput<'p> {
    pub deliveries: Vec<Delivery<'p>>,
    /// All that it prints, without outer white space. It ends before the first file that is too large to read.
    pub text: String,
}

impl<'p> HookOutput<'p> {
    pub fn of(project: &'p ClaudeProject, start: &'p Path, hook: &'p CatHook, with_personal: bool) -> Self {
        let printed = hook.printed(with_personal);
        let files: Vec<&File> = printed.iter().filter_map(|entry| Some(&*project[entry.file()?])).collect();
        let is_too_large = |file: &File| matches!(file.content, Content::TooLarge(_));
        let read: String = files.iter().take_while(|file| !is_too_large(file)).map(|file| source(file)).collect();
        let span = js_trimmed_span(&read);
        let text = &read[span.clone()];
        // The client takes a JSON object for orders to itself.
        if text.starts_with('{') && serde_json::from_str::<Value>(text).is_ok() {
            return Self { deliveries: Vec::new(), text: String::new() };
        }
        let is_cut = Chars::of(text) > limits().hook_output_chars || files.iter().any(|file| is_too_large(file));
        let end = if is_cut { span.start + preview(text).len() } else { read.len() };

        let when = if hook.event == Event::Restart { When::Demand } else { When::Launch };
        let (mut deliveries, mut offset) = (Vec::new(), 0);
        for (entry, file) in printed.into_iter().zip(files) {
            let usual = match file.document() {
                Some(document) => fate(document, end.saturating_sub(offset), when),
                None if is_too_large(file) => Fate { when, ..Fate::unloaded(Status::Preview) },
                None => continue,
            };
            offset += source(file).len();
            if usual.whole > Chars(0) || usual.loses_text() {
                let route = Route::to(entry, Origin::Hook, start);
                let (file, limit) = (file.id, Limit::Preview);
                deliveries.push(Delivery { file, when, route, limit, usual, exceptions: Vec::new() });
            }
        }
        Self { deliveries, text: text.to_owned() }
    }
}

fn source(file: &File) -> &str {
    file.document().map_or("", |document| document.source.text())
}

/// The fate of a file of which at most the first `room` bytes on disk arrive.
fn fate(document: &Document, room: usize, when: When) -> Fate {
    let source = document.source.text();
    let span = js_trimmed_span(source);
    let whole = Chars::of(&source[span.clone()]);
    if span.is_empty() || room >= span.end {
        return Fate::whole(when, whole);
    }
    let shown = js_trim(&source[..room]);
    let offset = room + usize::from(!shown.is_empty() && source[room..].starts_with('\n'));
    let cut = Cut { kept: shown.len(), offset, line: document.source.line_at(offset) };
    Fate { when, status: Status::Preview, loaded: Chars::of(shown), whole, cut: Some(cut) }
}

pub(super) fn received_text<'p>(document: &'p Document, fate: &Fate) -> Cow<'p, str> {
    let text = js_trim(document.source.text());
    defuse_reminders(fate.cut.map_or(text, |cut| &text[..cut.kept]))
}

/// What the hooks of a start folder deliver at launch, or on demand when a session starts again.
pub(super) fn deliveries<'p>(
    project: &'p ClaudeProject,
    start: StartAt<'p>,
    with_personal: bool,
    when: When,
) -> Vec<Delivery<'p>> {
    let due = of_start(project, start).iter().filter(|hook| (hook.event == Event::Restart) == (when == When::Demand));
    due.flat_map(|hook| HookOutput::of(project, start.folder(), hook, with_personal).deliveries).collect()
}

pub(super) fn after_compaction<'p>(
    project: &'p ClaudeProject,
    start: StartAt<'p>,
    with_personal: bool,
) -> Vec<Delivery<'p>> {
    let due = of_start(project, start).iter().filter(|hook| hook.follows_compaction);
    due.flat_map(|hook| HookOutput::of(project, start.folder(), hook, with_personal).deliveries).collect()
}

pub(super) fn of_start<'p>(project: &'p ClaudeProject, start: StartAt) -> &'p [CatHook] {
    let StartAt::Folder(folder) = start else { return &[] };
    let index = project.starts.binary_search_by(|known| known.folder.as_path().cmp(folder));
    index.map_or(&[], |index| &project.starts[index].hooks)
}

pub(super) fn why_loaded(project: &ClaudeProject, delivery: &Delivery) -> String {
    let prints_it = |hook: &&CatHook| hook.names(delivery.route.entry);
    let Some(hook) = of_start(project, StartAt::Folder(delivery.route.folder)).iter().find(prints_it) else {
        return "a hook prints it".into();
    };
    let occasion = match hook.event {
        Event::Startup => "",
        Event::Prompt => " with every prompt",
        Event::Restart => " when a session is resumed, cleared or compacted",
    };
    format!("the {} hook in {} prints it{occasion}", hook.event.name(), project.display(&hook.settings.path))
}
