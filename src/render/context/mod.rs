//! What one session receives, in order. This file plays the session and gathers the data, and `human` lays it out.

mod human;
mod offers;

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use self::offers::Offers;
use super::fates::Cell;
use super::lost_lines::{self, LostLine};
use crate::clients::claude;
use crate::error::{Error, Result};
use crate::model::{
    Delivery, FileId, Limit, Loader, Moment, Omission, Origin, Outcome, Profile, Project, Reason, Return, Scenario,
    Target,
};
use crate::paths;
use crate::text::Chars;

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
    files: Vec<Received<'a>>,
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
struct Received<'a> {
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
        let loaded: HashSet<FileId> = self.files.iter().map(|received| received.file).collect();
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
            (Moment::Invoke(name), None) => format!("After invoking {name}"),
            (Moment::Compact, _) => {
                self.start_again(&outcome);
                "After a compaction".into()
            }
            _ => touched.as_ref().map_or("At launch".into(), |path| format!("After touching {path}")),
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
        let lost_entries = match (file.document(), fate.cut, delivery.limit) {
            (Some(document), Some(cut), Limit::Lines) => lost_lines::from(&document.source, cut.line),
            _ => Vec::new(),
        };
        self.files.push(Received {
            path,
            cell: fate.into(),
            touched,
            step: self.steps.len() - 1,
            file: delivery.file,
            reason: self.loader.why_loaded(project, delivery),
            imported_by: delivery.route.importers.iter().map(|&id| project.name(id)).collect(),
            pattern: delivery.route.pattern,
            lost_entries,
            text,
        });
        Ok(())
    }

    pub fn delivered_files(&self) -> impl Iterator<Item = FileId> {
        self.files.iter().map(|received| received.file)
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
