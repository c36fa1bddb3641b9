//! The result of `check`, for people and as JSON.

use serde::Serialize;

use super::diagnostic;
use super::terminal::{GREEN, RED, Terminal, YELLOW};
use crate::engine::Standing;
use crate::lint::Finding;
use crate::model::Project;
use crate::rule::{Rule, Severity};
use crate::text::{counted, grouped, listed};

/// Nobody reads more than this on a screen. The other formats have them all.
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
        let &Standing { ref findings, files, baselined } = standing;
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
        Self { findings: items.collect(), files, profiles, client: project.version.to_string(), baselined }
    }

    pub fn human(&self, terminal: Terminal) -> String {
        let drawn = self
            .findings
            .iter()
            .take(MOST_DRAWN)
            .map(|item| diagnostic::finding(terminal, item.finding, &item.path) + "\n");
        let mut text: String = drawn.collect();
        if self.findings.len() > MOST_DRAWN {
            let more = grouped(self.findings.len() - MOST_DRAWN);
            text += &terminal.paragraph(&format!("{more} more are not shown. Name a PATH, or use `--format json`."), 0);
        }
        let style = match self.findings.iter().map(|item| item.severity).max() {
            Some(Severity::Error) => RED,
            Some(Severity::Warning) => YELLOW,
            _ => GREEN,
        };
        text + &terminal
            .wrap(&self.summary(), 0)
            .iter()
            .map(|line| terminal.paint(style.bold(), line) + "\n")
            .collect::<String>()
    }

    pub fn summary(&self) -> String {
        if self.files == 0 && self.findings.is_empty() {
            return NO_FILES.into();
        }
        let counts = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(|severity| {
            let count = self.findings.iter().filter(|item| item.severity == severity).count();
            (count > 0).then(|| counted(count, severity.name()))
        });
        let found = if self.findings.is_empty() { "No findings".into() } else { listed(counts, 3) };
        let accepted = if self.baselined > 0 {
            format!(" The baseline accepts {} more.", grouped(self.baselined))
        } else {
            String::new()
        };
        if self.files == 0 {
            return format!("{found}.{accepted}");
        }
        format!(
            "{found} in {} on {}.{accepted}",
            counted(self.files, "instruction file"),
            listed(&self.profiles, usize::MAX)
        )
    }
}

pub const NO_FILES: &str = "No instruction files found (CLAUDE.md, .claude/rules, AGENTS.md).";
