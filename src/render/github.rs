//! Findings as GitHub Actions annotations.

use super::check::{Check, names_all};
use super::terminal::{inert, without_workflow_commands};
use crate::rule::Severity;

/// GitHub makes annotations of this many commands of each level in a step, and only logs the rest.
const MOST_ANNOTATED: usize = 10;

/// `locate` gives a finding's path from the top of the repository, which is where GitHub counts from.
pub fn annotations(check: &Check, locate: impl Fn(&std::path::Path) -> String) -> String {
    // An annotation stands in the diff of every pull request, so notes are left out as they are in a terminal.
    let shown: Vec<_> = check.findings.iter().filter(|item| check.shows(item.severity)).collect();
    let commands = shown.iter().map(|item| {
        let level = match item.severity {
            Severity::Note => "notice",
            other => other.name(),
        };
        let (path, rule, line, column) = (locate(&item.finding.path), item.rule, item.line, item.column);
        // The log shows the message without the properties, so the message repeats the place and the rule.
        let mut message = format!("{}:{line}:{column}: {rule}: {}\nhelp: {}", inert(&path), item.message, item.help);
        if !names_all(item.message, &item.related) {
            message += &format!("\nalso affects: {}", item.related.join(", "));
        }
        format!(
            "::{level} file={},line={line},col={column},title=loadlint {rule}::{}\n",
            property(&path),
            data(&message)
        )
    });
    let mut text = commands.collect::<String>() + &without_workflow_commands(&inert(&check.summary())) + "\n";
    if shown.chunk_by(|a, b| a.severity == b.severity).any(|level| level.len() > MOST_ANNOTATED) {
        text += &format!("GitHub annotates the first {MOST_ANNOTATED} of each severity. This log has them all.\n");
    }
    text
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").split('\n').map(inert).collect::<Vec<_>>().join("%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
