//! Running the loader model on a planned split, and refusing it unless every promise holds.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::draft::{Original, Piece};
use super::sessions::{Moment, Sessions};
use super::subject::{self, Subject};
use crate::config::Level;
use crate::edit::Change;
use crate::edit::change::overlay;
use crate::error::Result;
use crate::lint::baseline::BASELINE_FILE;
use crate::lint::{self, Facts, Finding};
use crate::load::{Delivery, Status, Survey, When, fit};
use crate::profile::Profile;
use crate::project::Project;
use crate::rule::{Rule, Severity};
use crate::text::{Chars, grouped};

const MAX_NOTED_FINDINGS: usize = 10;

/// When the new parts must load.
#[derive(Clone, Copy)]
pub enum Promise<'a> {
    /// Exactly when the original did.
    SameAsBefore,
    /// For the touched files that `is_in_scope` accepts, and never at launch. `in_place` puts the original under it too.
    Scoped { is_in_scope: &'a dyn Fn(&Path) -> bool, in_place: bool },
}

pub struct Verdict {
    pub pieces: Vec<Piece>,
    /// What the model receives of each piece.
    pub sizes: Vec<Chars>,
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
}

pub fn judge(
    subject: &Subject,
    sessions: &Sessions,
    original: &Original,
    mut pieces: Vec<Piece>,
    importers: Vec<Change>,
    promise: Promise,
) -> Result<Verdict> {
    let site = subject.site;
    let mut changes: Vec<Change> = (pieces.iter().zip(original.contents(&pieces)))
        .map(|(piece, after)| Change { path: piece.path.clone(), before: None, after })
        .collect();
    let first = Change { before: Some(original.text().to_owned()), ..changes.remove(0) };
    changes.extend(importers.iter().cloned().chain([first]));

    let tree = overlay(site.tree, &changes);
    let also: Vec<_> = subject.opened.also.iter().chain(pieces.iter().map(|piece| &piece.path)).cloned().collect();
    let project = subject::build(site, &tree, &also)?;
    let documents = pieces.iter().map(|piece| project.file_at(&piece.path).and_then(|id| project[id].document()));
    let documents: Vec<_> = documents.collect::<Option<_>>().ok_or_else(|| {
        subject.refusal("what stays in it would still be too large to load", "split the whole file first")
    })?;
    if let Some(lost) = original.first_lost(&pieces, &documents.iter().map(|it| it.text()).collect::<Vec<_>>()) {
        let line = grouped(original.document.source.line_at(lost));
        let cause = format!("in its part, the client would take line {line} for frontmatter or a comment, and drop it");
        return Err(subject.refusal(&cause, "put a heading above that line, then split again"));
    }
    if let Some((piece, _)) = pieces.iter().zip(&documents).find(|(_, document)| document.text().is_empty()) {
        let cause = format!("{} would be left with no text", project.display(&piece.path));
        return Err(subject.refusal(&cause, "move less of the text, or move the file by hand"));
    }
    Comparison { subject, after: &project, pieces: &pieces, promise }.run(sessions)?;

    let survey = Survey::new(&project);
    let findings = lint::lint(&Facts::new(&tree, &survey, site.config, site.selection));
    let new = new_findings(subject, &pieces, &findings);
    if carry_suppressions(original, &mut pieces, &new) {
        return judge(subject, sessions, original, pieces, importers, promise);
    }
    let describe = |it: &Finding| {
        format!("{} in {}: {}", it.rule, project.display(&it.path), it.message.lines().next().unwrap_or_default())
    };
    if let Some(fault) = new.iter().find(|finding| !is_expected(subject, finding, promise)) {
        return Err(subject.refusal(&format!("`check` would then report {}", describe(fault)), &fault.help));
    }
    let has_baseline = matches!(site.tree.kind(&project.root.join(BASELINE_FILE)), Ok(Some(_)));
    let outlook = if has_baseline { "The baseline will accept" } else { "`check` will report" };
    let mut notes: Vec<String> =
        new.iter().take(MAX_NOTED_FINDINGS).map(|it| format!("{outlook} {}", describe(it))).collect();
    if new.len() > notes.len() {
        notes.push(format!("{outlook} {} more.", grouped(new.len() - notes.len())));
    }
    Ok(Verdict { sizes: documents.iter().map(|it| it.chars()).collect(), pieces, changes, notes })
}

struct Comparison<'a> {
    subject: &'a Subject<'a>,
    after: &'a Project,
    pieces: &'a [Piece],
    promise: Promise<'a>,
}

/// For each file of one moment: when it came, and whether whole every time.
type Received<'p> = BTreeMap<&'p Path, (When, bool)>;

impl Comparison<'_> {
    fn run(&self, sessions: &Sessions) -> Result<()> {
        let before = self.subject.project;
        let profiles = self.subject.profiles.iter().filter(|profile| !profile.is_codex());
        let Some(profile) = profiles.min_by_key(|profile| profile.cap()) else { return Ok(()) };
        let has_personal = before.files().any(|(_, file)| file.is_personal);
        let views = [false, true].into_iter().filter(|&with_personal| has_personal || !with_personal);
        for (with_personal, start) in views.flat_map(|view| sessions.starts.iter().map(move |start| (view, start))) {
            let (old, new) =
                (sessions.play(before, start, with_personal), sessions.play(self.after, start, with_personal));
            for &touched in old.keys() {
                let so_far = [None, touched];
                let old = received(before, profile, so_far.iter().filter_map(|it| old.get(it)).flatten());
                let new = received(self.after, profile, so_far.iter().filter_map(|it| new.get(it)).flatten());
                // One user's own files must not cost them text, but neither may they stop the team's split.
                if let Some((path, fault)) =
                    self.fault(&old, &new, touched).filter(|(_, it)| !with_personal || *it != GAINED)
                {
                    let moment = Moment { start: &start.folder, touched }.describe(before);
                    let cause = format!("{} {fault} {moment}", before.display(path));
                    return Err(self.subject.refusal(&cause, self.help(path)));
                }
            }
        }
        Ok(())
    }

    fn fault<'p>(
        &'p self,
        old: &Received<'p>,
        new: &Received<'p>,
        touched: Option<&Path>,
    ) -> Option<(&'p Path, &'static str)> {
        let original = self.pieces[0].path.as_path();
        let was = old.get(original).map(|(when, _)| *when);
        let mut promised = old.clone();
        let parts = self.pieces[1..].iter().map(|piece| piece.path.as_path());
        match self.promise {
            Promise::SameAsBefore => promised.extend(parts.chain([original]).filter_map(|it| Some((it, (was?, true))))),
            Promise::Scoped { is_in_scope, in_place } => {
                if in_place {
                    promised.remove(original);
                }
                if touched.is_some_and(is_in_scope) {
                    let scoped = parts.chain(in_place.then_some(original));
                    let due = scoped.filter(|part| was.is_some() || new.contains_key(part));
                    promised.extend(due.map(|part| (part, (When::Demand, true))));
                }
            }
        }
        let broken = promised.iter().find_map(|(&path, &(when, was_whole))| match new.get(path) {
            None => Some((path, "would not load")),
            Some((_, false)) if was_whole => Some((path, "would not load whole")),
            Some((now, _)) if *now != when => Some((path, "would load at another moment")),
            Some(_) => None,
        });
        broken.or_else(|| new.keys().find(|path| !promised.contains_key(*path)).map(|&path| (path, GAINED)))
    }

    fn help(&self, path: &Path) -> &'static str {
        match self.pieces.iter().any(|piece| piece.path == path) {
            true => {
                "no layout serves every link, import and setting that bears on this file. `loadlint show` lists how it loads; take one of those ways away, or shorten the file"
            }
            false => {
                "the split would change how that file loads. If this file imports it, move the import to the top, which stays in place"
            }
        }
    }
}

const GAINED: &str = "would load where that text did not:";

fn received<'p: 'd, 'd>(
    project: &'p Project,
    profile: &Profile,
    deliveries: impl Iterator<Item = &'d Delivery<'p>>,
) -> Received<'p> {
    let mut received = Received::new();
    for delivery in deliveries {
        let fate = fit(project, delivery, profile);
        let (when, is_whole) = received.entry(&project[delivery.file].path).or_insert((fate.when, true));
        *when = fate.when.min(*when);
        *is_whole &= fate.status == Status::Whole;
    }
    received
}

/// A finding that moves into a part with its text, or with the frontmatter, is not new.
fn new_findings<'f>(subject: &Subject, pieces: &[Piece], after: &'f [Finding]) -> Vec<&'f Finding> {
    let parts: HashSet<&Path> = pieces.iter().map(|piece| piece.path.as_path()).collect();
    let key = |it: &Finding| {
        let path = it.owner.as_ref().unwrap_or(&it.path);
        (it.rule, if parts.contains(path.as_path()) { &pieces[0].path } else { path }.clone(), it.subject.clone())
    };
    let known: HashSet<_> = subject.findings.iter().map(key).collect();
    after.iter().filter(|it| it.severity > Severity::Note && !known.contains(&key(it))).collect()
}

/// Whether a new finding follows from what was asked for, rather than from a fault in the plan.
fn is_expected(subject: &Subject, finding: &Finding, promise: Promise) -> bool {
    let (config, is_own) =
        (subject.site.config, subject.project.file_at(&finding.path).is_none_or(|id| id == subject.id));
    let was_unseen = subject.is_skipped()
        || config.excludes(&subject.project.root, &subject.file.path)
        || config.level(finding.rule, &subject.name) == Some(Level::Off);
    match (finding.rule, promise) {
        // More text arrives, in more files, and a comment that excused the size has no more use.
        (Rule::OverBudget | Rule::LaunchTotal | Rule::UnusedSuppression, _) => true,
        // Codex's cut was reported together with Claude Code's, and is now left by itself.
        (Rule::PrefixOnly, _) if finding.path == subject.file.path && subject.is_cut_for_codex() => true,
        // Nor did Codex receive the text that the file now imports.
        (Rule::InertImport, _) if finding.path == subject.file.path && finding.subject == "codex" => true,
        // The files of a new scope may be yet to come, and imports go on loading as they did.
        (Rule::DeadScope, Promise::Scoped { .. }) => finding.subject.is_empty(),
        (Rule::ScopeLeak, Promise::Scoped { .. }) => true,
        // What is left of a file that was over the cap may now be just under it.
        (Rule::NearCap, Promise::Scoped { .. }) => finding.path == subject.file.path,
        (Rule::NearCap, _) => false,
        _ => is_own && was_unseen,
    }
}

/// Gives a part the original's comment that suppresses a rule for the whole file, where the part needs it.
fn carry_suppressions(original: &Original, pieces: &mut [Piece], new: &[&Finding]) -> bool {
    let mut is_carried = false;
    for finding in new {
        let Some(comment) = lint::file_suppression(original.document, finding.rule) else { continue };
        let comment = comment + original.line_end();
        if let Some(piece) = pieces.iter_mut().find(|it| it.path == finding.path && !it.closing.contains(&comment)) {
            piece.closing.insert_str(0, &comment);
            is_carried = true;
        }
    }
    is_carried
}
