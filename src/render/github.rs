//! Findings as GitHub Actions annotations.

use super::check::Check;
use super::terminal::{inert, without_workflow_commands};
use crate::rule::Severity;

/// `locate` gives a finding's path from the top of the repository, which is where GitHub counts from.
pub fn annotations(check: &Check, locate: impl Fn(&std::path::Path) -> String) -> String {
    let commands = check.findings.iter().map(|item| {
        let level = match item.severity {
            Severity::Note => "notice",
            other => other.name(),
        };
        let (file, title) = (property(&locate(&item.finding.path)), property(&format!("loadlint {}", item.rule)));
        let message = data(&format!("{}\nhelp: {}", item.message, item.help));
        format!("::{level} file={file},line={},col={},title={title}::{message}\n", item.line, item.column)
    });
    commands.collect::<String>() + &without_workflow_commands(&inert(&check.summary())) + "\n"
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").split('\n').map(inert).collect::<Vec<_>>().join("%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
