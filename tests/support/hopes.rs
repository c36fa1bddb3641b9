//! Holds `check`, `report` and `show` to what a client did in one session.
//!
//! They speak for every session at once, so they cannot be compared for equality as `context` is. They may know of a
//! worse session than this one. They may never promise more than this one received.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::case::Case;
use super::load::{Load, Status, When, units};
use super::loadlint::ask;
use super::scratch::Scratch;
use super::{Result, disk};

#[derive(Deserialize)]
struct Report {
    files: Vec<Claim>,
}

/// What `report` or `show` says of one file.
#[derive(Deserialize)]
struct Claim {
    path: String,
    profiles: BTreeMap<String, Fate>,
    #[serde(default)]
    not_launched_here: Vec<String>,
    #[serde(default)]
    missed_on_linux: bool,
}

#[derive(Deserialize)]
struct Fate {
    when: String,
    status: String,
    loaded_chars: usize,
}

#[derive(Deserialize)]
struct Check {
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    severity: String,
    path: String,
    profiles: Vec<String>,
    message: String,
    #[serde(default)]
    related: Vec<String>,
}

/// The session, as far as the three commands can know it.
pub struct Session<'a> {
    pub case: &'a Case,
    pub scratch: &'a Scratch,
    /// The built-in profile that speaks for the session's model.
    pub profile: &'a str,
    pub loads: &'a [Load],
    /// The project's root, which is below the case's if the session starts in a nested repository.
    pub root: &'a Path,
}

impl Session<'_> {
    /// Each promise that the client did not keep, as indented lines.
    pub fn false_hopes(&self) -> Result<Option<String>> {
        let mut lines = Vec::new();
        let mut cut: Vec<&str> = self.loads.iter().map(|load| load.path.as_str()).collect();
        cut.retain(|path| self.best(path).is_some_and(|load| load.status != Status::Whole));
        if self.case.has_cuts_by_read() {
            cut.clear();
        }
        cut.sort_unstable();
        cut.dedup();
        // `show` is the one command of the three that looks at the user's own files, such as auto memory.
        let is_in_project = |path: &str| self.scratch.path(path).starts_with(self.root);
        let is_shared = self.is_the_same_on_every_machine();
        for path in cut.iter().filter(|path| is_shared || !is_in_project(path)) {
            lines.extend(self.doubt("show", path, &self.show(path)?));
        }
        if is_shared {
            cut.retain(|path| is_in_project(path));
            lines.extend(self.doubt_the_project(&cut)?);
        }
        Ok((!lines.is_empty()).then(|| lines.join("\n")))
    }

    fn doubt_the_project(&self, cut: &[&str]) -> Result<Vec<String>> {
        let mut report: Report = ask(self.case, self.scratch, &["report"])?;
        report.files.iter_mut().for_each(|claim| claim.path = self.in_case(&claim.path));
        let mut lines: Vec<String> = report.files.iter().filter_map(|it| self.doubt("report", &it.path, it)).collect();
        let unlisted = cut.iter().filter(|path| report.files.iter().all(|claim| claim.path != **path));
        lines.extend(unlisted.map(|path| format!("  {path}: the client cut it, and `report` does not list it")));

        // Each `show` is one more process, so it is asked about one launch file that never came.
        let is_absent = |claim: &&Claim| {
            claim.profiles.get(self.profile).is_some_and(|fate| fate.when == "launch")
                && self.best(&claim.path).is_none()
                && self.scratch.path(&claim.path).is_file()
                && !claim.path.starts_with("../")
        };
        if let Some(claim) = report.files.iter().find(is_absent) {
            lines.extend(self.doubt("show", &claim.path, &self.show(&claim.path)?));
        }

        let is_skipped = |claim: &&Claim| claim.profiles.get(self.profile).is_some_and(|fate| fate.status == "skipped");
        let skipped = report.files.iter().filter(is_skipped).map(|claim| claim.path.as_str());
        let lost: Vec<&str> = cut.iter().copied().chain(skipped).collect();
        if !lost.is_empty() {
            let check: Check = ask(self.case, self.scratch, &["check"])?;
            let unnamed = lost.iter().filter(|path| !check.findings.iter().any(|it| self.warns_about(it, path)));
            lines.extend(unnamed.map(|path| format!("  {path}: the client lost text of it, and `check` is silent")));
        }
        Ok(lines)
    }

    /// A path of loadlint's, as the case names it.
    fn in_case(&self, path: &str) -> String {
        self.scratch.relative(&self.root.join(path))
    }

    fn show(&self, path: &str) -> Result<Claim> {
        ask(self.case, self.scratch, &["show", &self.scratch.path(path).to_string_lossy()])
    }

    /// One finding can speak for several files that have the same cause.
    fn warns_about(&self, finding: &Finding, path: &str) -> bool {
        finding.severity != "note"
            && finding.profiles.iter().any(|profile| profile == self.profile)
            && (self.in_case(&finding.path) == path
                || finding.related.iter().any(|other| self.in_case(other) == path)
                || finding.message.contains(path))
    }

    fn doubt(&self, command: &str, path: &str, claim: &Claim) -> Option<String> {
        let fate = claim.profiles.get(self.profile)?;
        let is_promised_at_launch = fate.when == "launch"
            && fate.loaded_chars > 0
            && (!claim.missed_on_linux || disk::ignores_case())
            && !claim.not_launched_here.iter().any(|profile| profile == self.profile);
        let came_at_launch = self.loads.iter().any(|load| load.path == path && load.when == When::Launch);
        let client = match self.best(path) {
            _ if is_promised_at_launch && !came_at_launch => "did not load it at launch".to_owned(),
            _ if self.case.has_cuts_by_read() => return None,
            Some(load) if load.status != Status::Whole && promises_more(fate, load) => format!("gave {load}"),
            _ => return None,
        };
        let Fate { when, status, loaded_chars, .. } = fate;
        Some(format!("  {path}: `{command}` says {when}, {status}, {loaded_chars} characters, but the client {client}"))
    }

    /// The delivery that brought the most of a file.
    fn best(&self, path: &str) -> Option<&Load> {
        self.loads
            .iter()
            .filter(|load| load.path == path)
            .max_by_key(|load| (load.status == Status::Whole, length(load)))
    }

    /// `check` and `report` do not see the environment, the client's options or the files outside the project.
    fn is_the_same_on_every_machine(&self) -> bool {
        // A worktree's session also reads the personal files of its main checkout.
        let is_inside = |path: &String| {
            let within = if path.contains(".local.") { self.root } else { &self.scratch.root };
            self.scratch.path(path).starts_with(within)
        };
        self.case.env.is_empty() && self.case.add_dirs.is_empty() && self.case.files.keys().all(is_inside)
    }
}

/// A cut file that is said never to load is a false hope too: no size rule looks at it.
fn promises_more(fate: &Fate, cut: &Load) -> bool {
    fate.status == "whole" || fate.when == "never" || length(cut).is_some_and(|length| fate.loaded_chars > length)
}

/// A recording keeps no length for a preview.
fn length(load: &Load) -> Option<usize> {
    load.units.or(load.text.as_deref().map(units))
}
