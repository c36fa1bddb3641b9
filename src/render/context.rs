//! What one session receives, in order.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::offers::Offers;
use super::report::Cell;
use super::report_words::{loss, status};
use super::terminal::{BOLD, DIM, RED, Terminal, bar, inert};
use crate::clients::claude;
use crate::error::{Error, Result};
use crate::model::{
    Delivery, FileId, Limit, Loader, Moment, Omission, Origin, Outcome, Profile, Project, Reason, Return, Scenario,
    Target,
};
use crate::paths;
use crate::text::{Chars, Source, clipped, counted, grouped};

const MOST_LISTED: usize = 50;

#[derive(Serialize)]
pub struct Context<'a> {
    profile: &'a str,
    /// Claude Code's version. Absent for another client.
    client: Option<String>,
    /// Absolute. The other paths count from here.
    root: String,
    start: String,
    /// The subagent whose session this is.
    agent: Option<&'a str>,
    agent_model: Option<&'a str>,
    files: Vec<Entry<'a>>,
    not_loaded: Vec<Absent>,
    /// The files that `@path` in the invoked skills attaches.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attached: Vec<String>,
    /// Where the client looks for those.
    #[serde(skip)]
    tried_attachments: Vec<PathBuf>,
    /// The files that a compaction took away.
    #[serde(skip_serializing_if = "Option::is_none")]
    compacted: Option<Vec<Compacted>>,
    #[serde(flatten)]
    offers: Offers,
    #[serde(skip)]
    steps: Vec<Step>,
    /// Whether this is a subagent that is not given the files which the main session has at launch.
    #[serde(skip)]
    lacks_launch_files: bool,
    #[serde(skip)]
    project: &'a Project,
    #[serde(skip)]
    model: &'a Profile,
    #[serde(skip)]
    loader: &'a dyn Loader,
}

struct Step {
    title: String,
    refusal: Option<String>,
}

#[derive(Serialize)]
struct Compacted {
    path: String,
    returns: Return,
}

#[derive(Serialize)]
struct Entry<'a> {
    path: String,
    #[serde(flatten)]
    cell: Cell,
    /// The touched file that brought it in.
    touched: Option<String>,
    /// Its place in `steps`.
    #[serde(skip)]
    step: usize,
    #[serde(skip)]
    file: FileId,
    reason: String,
    imported_by: Vec<String>,
    pattern: Option<&'a str>,
    /// For auto memory, the entries that fall off.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lost_entries: Vec<LostLine>,
    text: Cow<'a, str>,
}

#[derive(Serialize)]
pub(super) struct LostLine {
    pub line: usize,
    pub text: String,
}

#[derive(Serialize)]
struct Absent {
    path: String,
    #[serde(skip)]
    file: Option<FileId>,
    reason: String,
}

impl<'a> Context<'a> {
    pub fn play(project: &'a Project, scenario: &Scenario<'a>, profile: &'a Profile) -> Result<Self> {
        let loader = project.loader_of(profile.client);
        let mut context = Self {
            profile: &profile.name,
            client: (*profile.client == claude::CLIENT).then(|| project.version.to_string()),
            root: paths::slashed(&project.root),
            start: project.display(scenario.start.folder()),
            agent: scenario.subagent,
            agent_model: scenario.subagent.and(profile.model.as_deref()),
            files: Vec::new(),
            not_loaded: Vec::new(),
            offers: Offers::default(),
            attached: Vec::new(),
            tried_attachments: Vec::new(),
            compacted: None,
            steps: Vec::new(),
            lacks_launch_files: false,
            project,
            model: profile,
            loader,
        };
        let mut outcomes = Vec::new();
        loader.play(project, scenario, &[profile], &mut |moment, outcome| outcomes.push((moment, outcome)));
        outcomes.into_iter().try_for_each(|(moment, outcome)| context.add(moment, outcome))?;
        context.drop_false_absences();
        Ok(context)
    }

    /// Lists each attached file once. The files are not opened, since they may hold credentials.
    pub fn list_attachments(&mut self, is_file: impl Fn(&Path) -> bool) {
        let mut seen = HashSet::new();
        let files = self.tried_attachments.iter().filter(|path| seen.insert(*path) && is_file(path));
        self.attached = files.map(|path| self.project.display(path)).collect();
    }

    /// One route to a file can fail while another works, at any moment. A path is named once, with its first reason.
    fn drop_false_absences(&mut self) {
        let loaded: HashSet<FileId> = self.files.iter().map(|entry| entry.file).collect();
        let mut named = HashSet::new();
        self.not_loaded.retain(|absent| {
            absent.file.is_none_or(|file| !loaded.contains(&file)) && named.insert(absent.path.clone())
        });
    }

    fn add(&mut self, moment: Moment, outcome: Outcome<'a>) -> Result<()> {
        let touched = if let Moment::Touch(path) = moment { Some(self.project.display(path)) } else { None };
        let title = match (moment, &outcome.refusal) {
            (Moment::Invoke(name), Some(refusal)) => {
                let message = format!("--skill {name}: {refusal}");
                return Err(Error::with_help(
                    message,
                    "`loadlint context` lists the skills of a session, and `--touch FILE` adds those that a file brings",
                ));
            }
            (Moment::Invoke(name), None) => format!("After invoking {}", inert(name)),
            (Moment::Compact, _) => {
                self.start_again(&outcome);
                "After a compaction".into()
            }
            _ => touched.as_ref().map_or("At launch".into(), |path| format!("After touching {}", inert(path))),
        };
        self.offers.add(self.project, &outcome);
        self.tried_attachments.extend(outcome.attached);
        self.steps.push(Step { title, refusal: outcome.refusal });
        for delivery in &outcome.deliveries {
            self.add_delivery(delivery, touched.clone())?;
        }
        self.lacks_launch_files |= outcome.omissions.iter().any(|omission| {
            matches!(omission.reason, Reason::Withheld)
                && !matches!(omission.route.origin, Origin::Hook | Origin::OutputStyle)
        });
        let absent = outcome.omissions.iter().filter(|omission| is_worth_naming(omission)).map(|omission| Absent {
            path: self.project.display(&omission.reference.path),
            file: omission.reference.file(),
            reason: self.loader.why_not(self.project, omission),
        });
        self.not_loaded.extend(absent);
        Ok(())
    }

    /// Forgets all that came before a compaction.
    fn start_again(&mut self, outcome: &Outcome) {
        self.drop_false_absences();
        (self.files, self.steps, self.offers, self.tried_attachments) = Default::default();
        let taken =
            outcome.compacted.iter().map(|&(file, returns)| Compacted { path: self.project.name(file), returns });
        self.compacted = Some(taken.collect());
    }

    fn add_delivery(&mut self, delivery: &Delivery<'a>, touched: Option<String>) -> Result<()> {
        let (project, fate) = (self.project, delivery.fate(self.model));
        let (file, path) = (&project[delivery.file], project.name(delivery.file));
        let is_skill = matches!(delivery.route.origin, Origin::Skill | Origin::Command);
        if !is_skill && fate.loaded == Chars(0) && (fate.cut.is_some() || !fate.loses_text()) {
            let reason = if matches!(delivery.limit, Limit::Shared { .. }) {
                "the files above it use up the budget"
            } else {
                "the files before it use up the preview"
            };
            self.not_loaded.push(Absent { path, file: Some(delivery.file), reason: reason.into() });
            return Ok(());
        }
        let text = self
            .loader
            .text(file, delivery, &fate)
            .ok_or_else(|| Error::file(&file.path, "over 4 MiB, so its start is not shown"))?;
        let lost = file.document().zip(fate.cut).filter(|_| delivery.limit == Limit::Lines);
        self.files.push(Entry {
            path,
            cell: fate.into(),
            touched,
            step: self.steps.len() - 1,
            file: delivery.file,
            reason: self.loader.why_loaded(project, delivery),
            imported_by: delivery.route.importers.iter().map(|&id| project.name(id)).collect(),
            pattern: delivery.route.pattern,
            lost_entries: lost.map(|(document, cut)| lost_lines(&document.source, cut.line)).unwrap_or_default(),
            text,
        });
        Ok(())
    }

    pub fn delivered_files(&self) -> impl Iterator<Item = FileId> {
        self.files.iter().map(|entry| entry.file)
    }

    pub fn human(&self, terminal: Terminal) -> String {
        let version = self.client.as_ref().map(|version| format!(" {version}, profile {}", self.profile));
        let client = format!("{}{}", self.model.client.title, version.unwrap_or_default());
        let start = if self.start == "." { "the root" } else { &self.start };
        let mut text = terminal.paragraph(&format!("{client}, started in {start}"), 0);
        text += &self.about_subagent(terminal);
        for (step, Step { title, refusal }) in self.steps.iter().enumerate() {
            text += &format!("\n{}\n", terminal.paint(BOLD, title));
            let entries = self.files.iter().enumerate().filter(|(_, entry)| entry.step == step);
            let listed: String = entries.map(|(index, entry)| entry.human(terminal, index + 1)).collect();
            let nothing = || refusal.as_ref().map_or("nothing".into(), |refusal| format!("nothing: {refusal}"));
            text += &if listed.is_empty() { terminal.paragraph(&nothing(), 2) } else { listed };
        }
        if !self.attached.is_empty() {
            text += &format!("\n{}\n", terminal.paint(BOLD, "Attached by the skills, and not counted below"));
            text += &some_lines(terminal, self.attached.iter().map(|path| inert(path).to_string()), 2);
        }
        if let Some(compacted) = self.compacted.as_ref().filter(|files| !files.is_empty()) {
            text += &format!("\n{}\n", terminal.paint(BOLD, "Taken away by the compaction"));
            text += &some_lines(terminal, compacted.iter().map(Compacted::human), 2);
        }
        text += &self.offers.human(terminal);
        if !self.not_loaded.is_empty() {
            text += &format!("\n{}\n", terminal.paint(BOLD, "Not loaded"));
            text += &some_lines(
                terminal,
                self.not_loaded.iter().map(|it| format!("{}: {}", inert(&it.path), it.reason)),
                2,
            );
        }
        let total: Chars = self.files.iter().map(|entry| entry.cell.loaded_chars).sum();
        format!("{text}\n{} in {}.\n", counted(total.0, "character"), counted(self.files.len(), "file"))
    }

    fn about_subagent(&self, terminal: Terminal) -> String {
        let Some(name) = self.agent else { return String::new() };
        let model = self.agent_model.map(|model| format!(", on {}", inert(model))).unwrap_or_default();
        let mut words = format!("This is the session of the subagent {}{model}.", inert(name));
        if self.lacks_launch_files {
            words += " It is given no CLAUDE.md at launch. Put what it must know in the prompt that starts it.";
        }
        terminal.paragraph(&words, 0)
    }

    /// The text itself. On a terminal, control characters other than line breaks and tabs are spelled out.
    pub fn text(&self, is_terminal: bool) -> String {
        let sections = self.files.iter().map(|entry| {
            let spell = |line: &str| line.split('\t').map(inert).collect::<Vec<_>>().join("\t");
            let text = if is_terminal {
                entry.text.lines().map(spell).collect::<Vec<_>>().join("\n").into()
            } else {
                entry.text.clone()
            };
            format!("==> {} ({}) <==\n{text}\n", inert(&entry.path), status(entry.cell.status))
        });
        sections.collect::<Vec<_>>().join("\n")
    }
}

/// Leaves out the `@` tokens that are only mentions.
fn is_worth_naming(omission: &Omission) -> bool {
    let is_markdown = || omission.reference.path.extension().is_some_and(|extension| extension == "md");
    match (omission.reason, &omission.reference.target) {
        (Reason::Cycle | Reason::Unmatchable, _) => false,
        (_, Target::File(_) | Target::Refused) => true,
        _ => omission.mention.is_none() || is_markdown(),
    }
}

impl Compacted {
    fn human(&self) -> String {
        let words = match self.returns {
            Return::IfRecent => {
                "depends on timing: it returns at once if it is among the five most recently changed files that the \
                 session read or loaded, and otherwise at the next touch"
            }
            Return::NextTouch => "returns at the next touch",
            Return::NextInvocation => {
                "returns when it is invoked again: skills that were invoked later use up the budget"
            }
        };
        format!("{}: {words}", inert(&self.path))
    }
}

impl Entry<'_> {
    fn human(&self, terminal: Terminal, number: usize) -> String {
        const INDENT: usize = 6;
        let size = match self.cell.fate.cut {
            Some(_) => {
                let share = terminal.paint(RED, &bar(self.cell.loaded_chars.0, self.cell.fate.whole.0));
                format!("\n{:INDENT$}{share} {}: {}", "", status(self.cell.status), loss(&self.cell))
            }
            None => format!(" ({})", counted(self.cell.loaded_chars.0, "character")),
        };
        let reason = terminal
            .wrap(&self.reason, INDENT)
            .into_iter()
            .map(|line| format!("{:INDENT$}{}\n", "", terminal.paint(DIM, &line)));
        format!(
            "{number:>4}. {}{size}\n{}{}",
            inert(&self.path),
            reason.collect::<String>(),
            lost_entries(terminal, &self.lost_entries, INDENT)
        )
    }
}

pub(super) fn lost_lines(source: &Source, first: usize) -> Vec<LostLine> {
    let lines = (first..=source.line_count())
        .map(|line| LostLine { line, text: clipped(source.line(line).trim()).into_owned() });
    lines.filter(|lost| !lost.text.is_empty()).collect()
}

pub(super) fn lost_entries(terminal: Terminal, lost: &[LostLine], indent: usize) -> String {
    some_lines(terminal, lost.iter().map(|lost| format!("falls off, line {}: {}", lost.line, lost.text)), indent)
}

/// The first of some lines, and the number of the rest.
pub(super) fn some_lines(terminal: Terminal, lines: impl ExactSizeIterator<Item = String>, indent: usize) -> String {
    let more = lines.len().saturating_sub(MOST_LISTED);
    let rest = (more > 0).then(|| format!("and {} more, which `--format json` lists", grouped(more)));
    lines.take(MOST_LISTED).chain(rest).map(|line| terminal.paragraph(&line, indent)).collect()
}
