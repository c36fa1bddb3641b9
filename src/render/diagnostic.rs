//! Findings and errors, drawn by miette.

use std::fmt::{self, Display};

use miette::{Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode};

use super::excerpt::Excerpt;
use super::terminal::{Terminal, inert};
use crate::error::Error;
use crate::lint::Finding;
use crate::rule::Severity;
use crate::text::{CharBoundaries, Chars, Source};

/// The columns that miette puts before a message, a help text, and a line of an excerpt.
const MESSAGE_INDENT: usize = 4;
const HELP_INDENT: usize = 8;
const GUTTER: usize = 10;

struct Drawing {
    heading: Option<String>,
    severity: Severity,
    message: String,
    help: Option<String>,
    excerpt: Option<(Excerpt, Option<String>)>,
}

pub fn finding(terminal: Terminal, finding: &Finding, path: &str) -> String {
    let position = finding.place.as_ref().map(|_| format!(":{}:{}", finding.line(), finding.column()));
    let excerpt = finding.place.as_ref().and_then(|place| {
        let label = inert(place.label.as_ref()?).into_owned();
        Some((Excerpt::new(&place.source, &place.span, excerpt_width(terminal), place.span.is_empty()), Some(label)))
    });
    let heading =
        format!("{}[{}] {}{}", finding.severity.name(), finding.rule, inert(path), position.unwrap_or_default());
    let drawing = Drawing {
        heading: Some(heading),
        severity: finding.severity,
        message: finding.message.clone(),
        help: Some(finding.full_help()),
        excerpt,
    };
    drawing.draw(terminal)
}

/// `describe` names a path as the user would.
pub fn error(terminal: Terminal, error: &Error, describe: impl Fn(&std::path::Path) -> String) -> String {
    let (message, excerpt) = match error {
        Error::File { path, cause } => (format!("{}: {cause}", inert(&describe(path))), None),
        Error::Syntax { path, text, span, cause, .. } => {
            let source = Source::new(text.clone());
            let span = text.floor_boundary(span.start)..text.floor_boundary(span.end);
            let position = format!("{}:{}", source.line_at(span.start), source.column_at(span.start));
            let excerpt = Excerpt::new(&source, &span, excerpt_width(terminal), false);
            (format!("{}:{position}: {}", inert(&describe(path)), Chars(400).prefix(cause)), Some((excerpt, None)))
        }
        other => (other.to_string(), None),
    };
    let help = error.help().map(str::to_owned);
    // An error is one line however long, so that a search of a log finds all of it.
    let message = format!("  error: {}", message.replace('\n', " "));
    Drawing { heading: None, severity: Severity::Error, message, help, excerpt }.draw(terminal)
}

fn excerpt_width(terminal: Terminal) -> usize {
    terminal.width.clamp(40, 120) - GUTTER
}

impl Drawing {
    fn draw(mut self, terminal: Terminal) -> String {
        self.message = terminal.wrap(&self.message, MESSAGE_INDENT).join("\n").trim_start().to_owned();
        self.help = self.help.map(|help| terminal.wrap(&help, HELP_INDENT).join("\n"));
        let theme = if terminal.has_colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        let handler = GraphicalReportHandler::new_themed(theme).with_links(false).with_wrap_lines(false);
        let mut drawn = String::new();
        match handler.render_report(&mut drawn, &self) {
            // miette sets the heading off by an empty line, which would part it from its own finding.
            Ok(()) => drawn.lines().filter(|line| !line.is_empty()).flat_map(|line| [line.trim_end(), "\n"]).collect(),
            Err(fmt::Error) => format!("{}\n{}\n", self.heading.unwrap_or_default(), self.message),
        }
    }
}

impl Display for Drawing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for Drawing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Drawing {}

impl Diagnostic for Drawing {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        self.heading.as_ref().map(|heading| Box::new(heading) as _)
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
            Severity::Note => miette::Severity::Advice,
        })
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        self.help.as_ref().map(|help| Box::new(help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.excerpt.as_ref().map(|(excerpt, _)| excerpt as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let (excerpt, label) = self.excerpt.as_ref()?;
        Some(Box::new(std::iter::once(LabeledSpan::new_with_span(label.clone(), excerpt.span.clone()))))
    }
}
