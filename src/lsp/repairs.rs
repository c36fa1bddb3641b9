//! Quick fixes. They are planned as `check --fix` plans them, so a repair that would lose text is not offered.

use std::ops::Range;

use serde_json::{Value, json};

use super::buffers::{Buffer, has_same_lines};
use super::diagnostics::Diagnostic;
use super::editor::Editor;
use super::position::{Lines, Span};
use crate::edit::{self, Change};
use crate::lint::Finding;
use crate::render::terminal::inert;
use crate::text::clipped;

const QUICK_FIX: &str = "quickfix";
/// Each costs some more models of the project, and a selection can take in any number of findings.
const MOST_OFFERED_APART: usize = 5;

pub fn is_wanted(only: Option<&[String]>) -> bool {
    only.is_none_or(|kinds| kinds.iter().any(|kind| kind == QUICK_FIX || kind.is_empty()))
}

/// One for each finding on the lines of `span`, and one for the whole file if that does more.
pub fn actions(editor: &Editor, uri: &str, span: Span, is_versioned: bool) -> Option<Value> {
    let buffer = editor.buffer(uri)?;
    let (path, open) = (&buffer.location.real, editor.project_of(&buffer.location.real)?);
    let project = open.analysis.project.as_ref()?;
    let repairable: Vec<&Finding> =
        open.analysis.findings.iter().filter(|finding| finding.path == *path && !finding.fix.is_empty()).collect();
    let lines = Lines::as_in(&buffer.text, repairable.first()?.place.as_ref()?.source.text());
    let diagnosed = repairable.iter().map(|&finding| (finding, Diagnostic::of_finding(finding, &lines)));
    let here = diagnosed.filter(|(_, it)| it.range.start.line <= span.end.line && span.start.line <= it.range.end.line);
    let here: Vec<(&Finding, Diagnostic)> = here.take(MOST_OFFERED_APART).collect();
    if here.is_empty() {
        return None;
    }

    let repair = |covers: &dyn Fn(&Finding) -> bool| {
        let site = open.live.workspace.site();
        let plan = edit::fix::plan(site, project, &|_, finding| finding.path == *path && covers(finding)).ok()?;
        let change = plan.changes.iter().find(|change| change.path == *path)?;
        Some((workspace_edit(buffer, change, is_versioned)?, first_new_line(change)))
    };
    let mut actions = Vec::new();
    for (finding, diagnostic) in &here {
        let Some((edit, line)) = repair(&|other| other.rule == finding.rule && other.subject == finding.subject) else {
            continue;
        };
        let title = format!("Fix {}: write `{}`", finding.rule, inert(&line));
        actions.push(
            json!({ "title": title, "kind": QUICK_FIX, "diagnostics": [diagnostic], "isPreferred": true, "edit": edit }),
        );
    }
    if let Some((edit, _)) = repair(&|_| true).filter(|(edit, _)| actions.iter().all(|action| action["edit"] != *edit))
    {
        actions.push(json!({ "title": "Make every safe repair in this file", "kind": QUICK_FIX, "edit": edit }));
    }
    Some(actions.into())
}

/// The first line that a change writes, for a title.
fn first_new_line(change: &Change) -> String {
    let (span, _) = difference(change.before.as_deref().unwrap_or_default(), &change.after);
    let start = change.after[..span.start].rfind('\n').map_or(0, |at| at + 1);
    clipped(change.after[start..].trim_start().lines().next().unwrap_or_default().trim_end()).into()
}

/// `None` if the repair was planned on another text, as when a second buffer for the same file has been edited.
fn workspace_edit(buffer: &Buffer, change: &Change, is_versioned: bool) -> Option<Value> {
    let before = change.before.as_deref().filter(|before| has_same_lines(before, &buffer.text))?;
    let (span, text) = difference(before, &change.after);
    let edits = json!([{ "range": Lines::as_in(&buffer.text, before).span(&span), "newText": buffer.with_own_line_ends(text) }]);
    let document = json!({ "uri": buffer.uri, "version": buffer.version });
    Some(if is_versioned {
        json!({ "documentChanges": [{ "textDocument": document, "edits": edits }] })
    } else {
        json!({ "changes": { &buffer.uri: edits } })
    })
}

/// The least span of `before` to replace, and what takes its place. No position lies inside a CRLF, so none is parted.
fn difference<'a>(before: &str, after: &'a str) -> (Range<usize>, &'a str) {
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
    };
    let head = before[..shared(&mut before.chars().zip(after.chars()))].trim_end_matches('\r').len();
    let mut tail = shared(&mut before[head..].chars().rev().zip(after[head..].chars().rev()));
    if [before, after].iter().any(|text| text[head..text.len() - tail].ends_with('\r'))
        && before[before.len() - tail..].starts_with('\n')
    {
        tail -= 1;
    }
    (head..before.len() - tail, &after[head..after.len() - tail])
}
