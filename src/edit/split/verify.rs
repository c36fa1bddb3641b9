//! Running the loader model on a planned split, and refusing it unless every promise holds.

use std::collections::HashSet;
use std::path::Path;

use super::draft::{Original, Piece};
use super::input::{self, Input};
use super::others::spare_others;
use super::promise::Promise;
use super::sessions::Sessions;
use crate::clients::claude::ClaudeText;
use crate::config::Level;
use crate::edit::Change;
use crate::edit::change::overlay;
use crate::engine::Site;
use crate::error::Result;
use crate::lint::baseline::BASELINE_FILE;
use crate::lint::{self, Finding};
use crate::model::Survey;
use crate::rule::{Rule, Severity};
use crate::text::{Chars, grouped};

const MAX_NOTED_FINDINGS: usize = 10;

pub struct Verdict {
    pub pieces: Vec<Piece>,
    /// What the model receives of each piece.
    pub sizes: Vec<Chars>,
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
}

pub fn judge(
    input: &Input,
    sessions: &Sessions,
    original: &Original,
    mut pieces: Vec<Piece>,
    importers: Vec<Change>,
    promise: Promise,
) -> Result<Verdict> {
    let site = input.site;
    let mut changes: Vec<Change> = (pieces.iter().zip(original.contents(&pieces)))
        .map(|(piece, after)| Change { path: piece.path.clone(), before: None, after })
        .collect();
    let first = Change { before: Some(original.text().to_owned()), ..changes.remove(0) };
    changes.extend(importers.iter().cloned().chain([first]));

    let tree = overlay(site.tree, &changes);
    let also: Vec<_> = input.opened.also.iter().chain(pieces.iter().map(|piece| &piece.path)).cloned().collect();
    let project = input::build(site, &tree, &also)?;
    let documents = pieces.iter().map(|piece| project.file_at(&piece.path).and_then(|id| project[id].document()));
    let documents: Vec<_> = documents.collect::<Option<_>>().ok_or_else(|| {
        input.refusal("what stays in it would still be too large to load", "split the whole file first")
    })?;
    if let Some(lost) = original.first_lost(&pieces, &documents.iter().map(|it| it.text()).collect::<Vec<_>>()) {
        let line = grouped(original.document.source.line_at(lost));
        let cause = format!("in its part, the client would take line {line} for frontmatter or a comment, and drop it");
        return Err(input.refusal(&cause, "put a heading above that line, then split again"));
    }
    if let Some((piece, _)) = pieces.iter().zip(&documents).find(|(_, document)| document.text().is_empty()) {
        let cause = format!("{} would be left with no text", project.display(&piece.path));
        return Err(input.refusal(&cause, "move less of the text, or move the file by hand"));
    }

    let survey = Survey::new(&project);
    let kept = promise.ensure_kept(input, sessions, &project, &pieces);
    let kept = match kept.and_then(|()| spare_others(input, &survey, &pieces, promise)) {
        Err(refusal) if !promise.is_scoped() => return Err(refusal),
        kept => kept,
    };
    let findings = Site { tree: &tree, ..site }.findings(&survey, &[]);
    let new = new_findings(input, &pieces, &findings);
    // A pattern that can match nothing breaks the promise too, but its finding says how to mend it.
    let is_dead = |finding: &&Finding| finding.rule == Rule::DeadScope && !is_expected(input, finding, promise);
    let mut losses_of_unchecked = if promise.is_scoped() && new.iter().any(is_dead) { Vec::new() } else { kept? };
    if carry_suppressions(original, &mut pieces, &new) {
        return judge(input, sessions, original, pieces, importers, promise);
    }
    let describe = |it: &Finding| {
        format!("{} in {}: {}", it.rule, project.display(&it.path), it.message.lines().next().unwrap_or_default())
    };
    if let Some(fault) = new.iter().find(|finding| !is_expected(input, finding, promise)) {
        return Err(input.refusal(&format!("`check` would then report {}", describe(fault)), &fault.full_help()));
    }
    let has_baseline = matches!(site.tree.kind(&project.root.join(BASELINE_FILE)), Ok(Some(_)));
    let outlook = if has_baseline { "The baseline will accept" } else { "`check` will report" };
    let mut notes: Vec<String> =
        new.iter().take(MAX_NOTED_FINDINGS).map(|it| format!("{outlook} {}", describe(it))).collect();
    if new.len() > notes.len() {
        notes.push(format!("{outlook} {} more.", grouped(new.len() - notes.len())));
    }
    notes.append(&mut losses_of_unchecked);
    Ok(Verdict { sizes: documents.iter().map(|it| it.chars()).collect(), pieces, changes, notes })
}

/// A finding that moves into a part with its text, or with the frontmatter, is not new.
fn new_findings<'f>(input: &Input, pieces: &[Piece], after: &'f [Finding]) -> Vec<&'f Finding> {
    let parts: HashSet<&Path> = pieces.iter().map(|piece| piece.path.as_path()).collect();
    let key = |it: &Finding| {
        let path = it.owner.as_ref().unwrap_or(&it.path);
        (it.rule, if parts.contains(path.as_path()) { &pieces[0].path } else { path }.clone(), it.subject.clone())
    };
    let known: HashSet<_> = input.findings.iter().map(key).collect();
    after.iter().filter(|it| it.severity > Severity::Note && !known.contains(&key(it))).collect()
}

/// Whether a new finding follows from what was asked for, rather than from a fault in the plan.
fn is_expected(input: &Input, finding: &Finding, promise: Promise) -> bool {
    let config = input.site.config;
    let is_own = input.project.file_at(&finding.path).is_none_or(|id| id == input.id);
    let was_unseen = input.is_skipped()
        || config.excludes(&input.project.root, &input.file.path)
        || config.level(finding.rule, &input.name) == Some(Level::Off);
    match (finding.rule, promise) {
        // More text arrives, in more files, and a comment that excused the size has no more use.
        (Rule::OverBudget | Rule::LaunchTotal | Rule::UnusedSuppression, _) => true,
        // A client that follows no imports did not receive the text that the file now imports.
        (Rule::InertImport, _)
            if finding.path == input.file.path && matches!(finding.subject, lint::Subject::Client(_)) =>
        {
            true
        }
        // The files of a new scope may be yet to come, and imports go on loading as they did.
        (Rule::DeadScope, Promise::Scoped { .. }) => finding.subject == lint::Subject::WholeFile,
        (Rule::ScopeLeak, Promise::Scoped { .. }) => true,
        // What is left of a file that was over the cap may now be just under it.
        (Rule::NearCap, Promise::Scoped { .. }) => finding.path == input.file.path,
        (Rule::NearCap, _) => false,
        _ => is_own && was_unseen,
    }
}

/// Gives a part the original's comment that suppresses a rule for the whole file, where the part needs it.
fn carry_suppressions(original: &Original, pieces: &mut [Piece], new: &[&Finding]) -> bool {
    let mut is_carried = false;
    for finding in new {
        let Some(comment) = lint::file_suppression(original.document, finding.rule) else { continue };
        let comment = comment + original.line_end;
        if let Some(piece) = pieces.iter_mut().find(|it| it.path == finding.path && !it.closing.contains(&comment)) {
            piece.closing.insert_str(0, &comment);
            is_carried = true;
        }
    }
    is_carried
}
