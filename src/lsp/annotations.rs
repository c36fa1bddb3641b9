//! The line at the top of an instruction file, and the one on each of its `paths` patterns.
//!
//! They are shown as code lenses, as inlay hints where an editor has no lenses, and on hover.

use std::cell::OnceCell;

use serde_json::{Value, json};

use super::analysis::Page;
use super::position::{Position, Span};
use crate::clients::claude::{self, Behaviour, ScopeMatches, limits};
use crate::model::{ClientSurvey, FileId, Limit, Profile, Survey, Timing, When};
use crate::render::terminal::inert;
use crate::text::{Bytes, Chars, clipped, counted, grouped, listed};

const MOST_EXAMPLES: usize = 5;

/// Says for a file when it loads, its size and its headroom.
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
        let checked = || self.survey.clients.iter().filter(|client| project.is_checked(client.client()));
        let timings = self.timings.get_or_init(|| checked().map(|client| (client, client.timings())).collect());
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
        match checked().find_map(|client| Some((client, client.absence(id)?))) {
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

struct Annotation {
    /// On one line.
    span: Span,
    title: String,
    /// The lines that only a hover has room for.
    details: Vec<String>,
}

fn annotations(page: Page) -> Vec<Annotation> {
    let lines = page.lines();
    let title = inert(&page.open.summary).into_owned();
    let mut all = vec![Annotation { span: lines.visible_span(&(0..0)), title, details: Vec::new() }];
    let (project, id) = (claude::project(page.project), page.open.id);
    // The search costs a pass over the project's names, so it is made only for a file that has patterns.
    let scopes = project[id].scope().and_then(|_| ScopeMatches::new(project, &*page.live.workspace.tree));
    for pattern in scopes.iter().flat_map(|scopes| scopes.patterns(id)) {
        let verb = if pattern.written.starts_with('!') { "takes out" } else { "matches" };
        let count = if pattern.files.is_empty() { "no file".into() } else { counted(pattern.files.len(), "file") };
        let examples = pattern.files.iter().take(MOST_EXAMPLES);
        all.push(Annotation {
            span: lines.span(&claude::entry_span(&project[id], pattern.written)),
            title: format!("{} {verb} {count}", inert(&clipped(pattern.written))),
            details: examples.map(|file| inert(&project.display(file)).into_owned()).collect(),
        });
    }
    all
}

pub fn lenses(page: Page) -> Value {
    // A lens with an empty command is a label. VS Code would draw `$(name)` in it as an icon.
    let command = |title: &str| json!({ "title": title.replace("$(", "$\u{200b}("), "command": "" });
    annotations(page).iter().map(|it| json!({ "range": it.span, "command": command(&it.title) })).collect()
}

/// Each stands at the end of its line.
pub fn hints(page: Page, visible: Span) -> Value {
    let lines = page.lines();
    let shown = annotations(page).into_iter().filter(|annotation| annotation.span.touches(visible));
    let hints = shown.map(|Annotation { span, title, .. }| {
        json!({ "position": lines.position(lines.content(span.end.line).end), "label": title, "paddingLeft": true })
    });
    hints.collect()
}

pub fn hover(page: Page, position: Position) -> Option<Value> {
    let Annotation { span, title, details } = annotations(page).into_iter().rfind(|it| it.span.holds(position))?;
    let value = [vec![title], details].concat().join("\n");
    Some(json!({ "range": span, "contents": { "kind": "plaintext", "value": value } }))
}
