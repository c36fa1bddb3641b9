//! What a rule reports.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::document::Heading;
use crate::model::{Client, File, Profile};
use crate::paths::shell_word;
use crate::rule::{Rule, Severity};
use crate::text::{Source, clipped, listed};

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub path: PathBuf,
    pub place: Option<Place>,
    pub profiles: Vec<String>,
    pub message: String,
    /// The one thing to do next. A line that starts with two spaces is for copying, and is never wrapped.
    pub help: String,
    /// The command of ours that does it.
    pub command: Option<Command>,
    /// Whether a baseline accepted less of it.
    pub has_grown: bool,
    /// Tells the findings of one rule on one file apart. It holds no line number, so it outlives edits.
    pub subject: Subject,
    /// What a baseline files it under, when the file that it points at can change while the cause stays.
    pub owner: Option<PathBuf>,
    /// How bad it is, in a unit of the rule's choosing. A baseline lets it shrink and not grow.
    pub size: Option<u64>,
    /// What a baseline records in place of `size`, where one figure cannot show all that is lost.
    pub measures: Vec<Measure>,
    /// Every other file that the same cause affects.
    pub related: Vec<PathBuf>,
    /// Findings with the same words here are shown as one. The words introduce the list of the others' files.
    pub group: Option<&'static str>,
    /// What `--fix` does, as edits to the place's source that do not overlap.
    pub fix: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    WholeFile,
    /// What one client does with the file.
    Client(&'static Client),
    /// An import's target, a pattern, a key or the like.
    Named(String),
}

impl Subject {
    /// As a baseline stores it.
    pub fn as_str(&self) -> &str {
        match self {
            Self::WholeFile => "",
            Self::Client(client) => client.name,
            Self::Named(name) => name,
        }
    }
}

impl<T: Into<String>> From<T> for Subject {
    fn from(name: T) -> Self {
        Self::Named(name.into())
    }
}

/// Each holds a path from the project's root.
#[derive(Clone, Debug)]
pub enum Command {
    Split(String),
    MoveSection(String),
    Show(String),
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Split(path) => write!(f, "loadlint split {}", shell_word(path)),
            Self::MoveSection(path) => write!(f, "loadlint split {} --section HEADING --paths GLOB", shell_word(path)),
            Self::Show(path) => write!(f, "loadlint show {}", shell_word(path)),
        }
    }
}

/// One file or folder that a finding affects, and how badly. Its figures count CRLF as LF, to hold in every checkout.
#[derive(Clone, Debug, Default)]
pub struct Measure {
    pub path: PathBuf,
    pub subject: String,
    pub size: Option<u64>,
    /// How much of the file each profile does not receive, in the unit of that profile's limit.
    pub lost: BTreeMap<String, u64>,
    /// How far a loss may rise while `size` does not.
    pub leeway: u64,
    /// What to report if this measure has grown, where the finding's own words are about another.
    pub own_finding: Option<Box<Finding>>,
}

impl Measure {
    pub fn of(path: &Path, subject: impl Into<String>) -> Self {
        Self { path: path.to_owned(), subject: subject.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug)]
pub struct Place {
    pub source: Arc<Source>,
    pub span: Range<usize>,
    /// `None` keeps the text off the screen: settings and data files can hold secrets.
    pub label: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

impl Finding {
    pub fn new(rule: Rule, path: &Path, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            rule,
            severity: rule.default_severity(),
            path: path.to_owned(),
            place: None,
            profiles: Vec::new(),
            message: message.into(),
            help: help.into(),
            command: None,
            has_grown: false,
            subject: Subject::WholeFile,
            owner: None,
            size: None,
            measures: Vec::new(),
            related: Vec::new(),
            group: None,
            fix: Vec::new(),
        }
    }

    /// Points at a span of an instruction file.
    pub fn at(mut self, file: &File, span: Range<usize>, label: impl Into<String>) -> Self {
        let label = file.is_prose().then(|| label.into());
        self.place = file.document().map(|document| Place { source: document.source.clone(), span, label });
        self
    }

    /// Gives a line and a column, and shows no text.
    pub fn at_unquoted(self, source: &Arc<Source>, span: Range<usize>) -> Self {
        Self { place: Some(Place { source: source.clone(), span, label: None }), ..self }
    }

    pub fn on<'a>(self, profiles: impl IntoIterator<Item = &'a Profile>) -> Self {
        Self { profiles: profiles.into_iter().map(|profile| profile.name.clone()).collect(), ..self }
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn about(self, subject: impl Into<Subject>) -> Self {
        Self { subject: subject.into(), ..self }
    }

    pub fn suggesting(self, command: Option<Command>) -> Self {
        Self { command, ..self }
    }

    /// The help, with the commands that go with it.
    pub fn full_help(&self) -> String {
        let command = self.command.as_ref().map(|command| format!(":\n  {command}")).unwrap_or_default();
        let loosen = if self.has_grown { "\nor accept the growth:\n  loadlint baseline --loosen" } else { "" };
        format!("{}{command}{loosen}", self.help)
    }

    pub fn owned_by(self, owner: &Path) -> Self {
        Self { owner: Some(owner.to_owned()), ..self }
    }

    pub fn sized(self, size: impl TryInto<u64>) -> Self {
        Self { size: size.try_into().ok(), ..self }
    }

    pub fn measured(self, measures: impl IntoIterator<Item = Measure>) -> Self {
        Self { measures: measures.into_iter().collect(), ..self }
    }

    pub fn fixed_by(self, edits: impl IntoIterator<Item = (Range<usize>, String)>) -> Self {
        Self { fix: edits.into_iter().map(|(span, text)| Edit { span, text }).collect(), ..self }
    }

    pub fn offset(&self) -> usize {
        self.place.as_ref().map_or(0, |place| place.span.start)
    }

    /// A finding about a whole file stands at line 1, column 1.
    pub fn line(&self) -> usize {
        self.place.as_ref().map_or(1, |place| place.source.line_at(place.span.start))
    }

    pub fn column(&self) -> usize {
        self.place.as_ref().map_or(1, |place| place.source.column_at(place.span.start))
    }
}

pub fn quoted_headings<'a>(headings: impl IntoIterator<Item = &'a Heading>, most: usize) -> String {
    listed(headings.into_iter().map(|heading| format!("\"{}\"", clipped(&heading.title))), most)
}
