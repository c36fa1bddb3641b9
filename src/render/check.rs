//! The result of `check`, for people and as JSON.

use std::collections::HashSet;

use serde::Serialize;

use super::diagnostic;
use super::terminal::{GREEN, RED, Terminal, YELLOW, inert};
use crate::engine::Standing;
use crate::lint::Finding;
use crate::model::Project;
use crate::rule::{Rule, Severity};
use crate::text::{counted, grouped, listed};

/// Nobody reads more than this on a screen. `--verbose` and the other formats have them all.
const MOST_DRAWN: usize = 200;

#[derive(Serialize)]
pub struct Check<'a> {
    pub findings: Vec<Item<'a>>,
    /// How many instruction files were checked.
    pub files: usize,
    pub profiles: Vec<&'a str>,
    pub client: String,
    /// How many findings the baseline accepted.
    pub baselined: usize,
    #[serde(skip)]
    project: &'a Project,
    #[serde(skip)]
    standing: &'a Standing,
    #[serde(skip)]
    is_verbose: bool,
}

#[derive(Serialize)]
pub struct Item<'a> {
    pub rule: Rule,
    pub severity: Severity,
    pub path: String,
    pub line: usize,
    pub column: usize,
    pub profiles: &'a [String],
    pub message: &'a str,
    pub help: String,
    pub fixable: bool,
    /// Every other file that the same cause affects.
    pub related: Vec<String>,
    #[serde(skip)]
    pub finding: &'a Finding,
}

impl<'a> Check<'a> {
    pub fn new(project: &'a Project, standing: &'a Standing) -> Self {
        let &Standing { ref findings, files, baselined, .. } = standing;
        let items = findings.iter().map(|finding| Item {
            rule: finding.rule,
            severity: finding.severity,
            path: project.display(&finding.path),
            line: finding.line(),
            column: finding.column(),
            profiles: &finding.profiles,
            message: &finding.message,
            help: finding.full_help(),
            fixable: !finding.fix.is_empty(),
            related: finding.related.iter().map(|path| project.display(path)).collect(),
            finding,
        });
        let profiles = project.profiles.iter().map(|profile| profile.name.as_str()).collect();
        Self {
            findings: items.collect(),
            files,
            profiles,
            client: project.version.to_string(),
            baselined,
            project,
            standing,
            is_verbose: false,
        }
    }

    /// Whether people see the notes, and all the files of each finding.
    pub fn verbose(self, is_verbose: bool) -> Self {
        Self { is_verbose, ..self }
    }

    /// The findings that people see in full. The summary counts the rest.
    pub fn shown(&self) -> impl Iterator<Item = &'a Finding> {
        let findings = self.standing.news.as_ref().unwrap_or(&self.standing.findings);
        findings.iter().filter(|finding| self.shows(finding.severity))
    }

    pub fn shows(&self, severity: Severity) -> bool {
        self.is_verbose || severity > Severity::Note
    }

    pub fn human(&self, terminal: Terminal) -> String {
        let most = if self.is_verbose { usize::MAX } else { MOST_DRAWN };
        let mut text: String = self.shown().take(most).map(|finding| self.draw(terminal, finding)).collect();
        let more = self.shown().skip(most).count();
        if more > 0 {
            text += &terminal
                .paragraph(&format!("{} more are not shown. Name a PATH, or use `--verbose`.", grouped(more)), 0);
        }
        let style = match self.shown().map(|finding| finding.severity).max() {
            Some(Severity::Error) => RED,
            Some(Severity::Warning) => YELLOW,
            _ => GREEN,
        };
        text.extend(terminal.wrap(&self.summary(), 0).iter().map(|line| terminal.paint(style.bold(), line) + "\n"));
        text
    }

    /// The same for a hook. With nothing to show it is one line, however narrow the terminal.
    pub fn brief(&self, terminal: Terminal) -> String {
        if self.shown().next().is_some() {
            return self.human(terminal);
        }
        terminal.paint(GREEN.bold(), &inert(&self.summary())) + "\n"
    }

    fn draw(&self, terminal: Terminal, finding: &Finding) -> String {
        let mut text = diagnostic::finding(terminal, finding, &self.project.display(&finding.path));
        let related: Vec<String> = finding.related.iter().map(|path| self.project.display(path)).collect();
        if names_all(&finding.message, &related) {
            return text + "\n";
        }
        if self.is_verbose {
            text += "  also affects:\n";
            text.extend(related.iter().map(|path| format!("    {}\n", inert(path))));
        } else {
            text += &format!("  `--verbose` lists the {} that this affects.\n", counted(related.len(), "other file"));
        }
        text + "\n"
    }

    pub fn summary(&self) -> String {
        if self.files == 0 && self.findings.is_empty() {
            return NO_FILES.into();
        }
        let accepted = if self.baselined > 0 {
            format!(" The baseline accepts {} more.", grouped(self.baselined))
        } else {
            String::new()
        };
        let all = |severity| self.findings.iter().filter(|item| item.severity == severity).count();
        let new_warnings = self.shown().filter(|finding| finding.severity == Severity::Warning).count();
        if all(Severity::Warning) > new_warnings {
            let new = counts(&[(all(Severity::Error), "error"), (new_warnings, "new warning")]);
            // A grouped warning can be partly new, so beside new ones only the total is exact.
            let noun = if new_warnings == 0 { "older warning" } else { "warning" };
            let in_all = if new_warnings == 0 { "" } else { "all " };
            let rest = counts(&[(all(Severity::Warning), noun), (all(Severity::Note), "note")]);
            let new = new.unwrap_or_else(|| "Nothing new".into());
            return format!("{new}. `loadlint check --verbose` shows {in_all}{}.", rest.unwrap_or_default());
        }
        let found = counts(&[Severity::Error, Severity::Warning, Severity::Note].map(|it| (all(it), it.name())));
        let found = found.unwrap_or_else(|| "No findings".into());
        let hint = match all(Severity::Note) {
            notes if notes == 0 || self.is_verbose => "",
            1 => " `loadlint check --verbose` shows the note.",
            _ => " `loadlint check --verbose` shows the notes.",
        };
        if self.files == 0 {
            return format!("{found}.{accepted}{hint}");
        }
        format!(
            "{found} in {} on {}.{accepted}{hint}",
            counted(self.files, "instruction file"),
            listed(&self.profiles, usize::MAX)
        )
    }
}

/// As in "1 error and 2 notes". `None` if every count is zero.
fn counts(counts: &[(usize, &str)]) -> Option<String> {
    let words: Vec<String> =
        counts.iter().filter(|(count, _)| *count > 0).map(|&(count, noun)| counted(count, noun)).collect();
    (!words.is_empty()).then(|| listed(words, usize::MAX))
}

/// Whether a message spells out each of these paths, so that a list of them would add nothing.
pub(super) fn names_all(message: &str, paths: &[String]) -> bool {
    let words: HashSet<&str> = message.split_whitespace().map(|word| word.trim_end_matches([',', ':', '.'])).collect();
    paths.iter().all(|path| words.contains(path.as_str()))
}

pub const NO_FILES: &str = "No instruction files found (CLAUDE.md, .claude/rules, AGENTS.md).";
