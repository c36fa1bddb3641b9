//! The line at the top of an instruction file, and the one on each of its `paths` patterns.
//!
//! They are shown as code lenses, as inlay hints where an editor has no lenses, and on hover.

use serde_json::{Value, json};

use super::analysis::Page;
use super::position::{Position, Span};
use crate::clients::claude::{self, ScopeMatches};
use crate::render::terminal::inert;
use crate::text::{clipped, counted};

const MOST_EXAMPLES: usize = 5;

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
