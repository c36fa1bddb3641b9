//! Packs of rules, one for each language or kind of file. A project installs the whole pack and has files for only
//! some of it, so a rule that matches nothing is waiting rather than broken.

use super::Facts;
use crate::clients::claude::ClaudeFile;
use crate::lint::{Finding, Subject};
use crate::rule::{Rule, Severity};

/// With fewer rules than this, each was probably written for this project.
const SMALLEST_PACK: usize = 5;

/// Makes a note of each `dead-scope` finding that only says that a rule of a pack matches no file.
pub fn quieten(facts: &Facts, findings: &mut [Finding]) {
    let project = facts.project;
    if project.files().filter(|(_, file)| is_for_a_kind_of_file(file)).count() < SMALLEST_PACK {
        return;
    }
    for finding in findings.iter_mut().filter(|it| it.rule == Rule::DeadScope && it.subject == Subject::WholeFile) {
        if project.file_at(&finding.path).is_some_and(|id| is_for_a_kind_of_file(&project[id])) {
            finding.severity = Severity::Note;
            finding.help = format!("nothing to do, if the rule waits for such files. Otherwise, {}", finding.help);
        }
    }
}

/// Whether every pattern of a rule is about names in any folder, as `**/*.go` and `**/go.mod` are.
fn is_for_a_kind_of_file(file: &ClaudeFile) -> bool {
    let is_a_name = |pattern: &str| !pattern.trim_start_matches("**/").contains('/');
    file.scope().is_some_and(|scope| scope.entries.iter().all(|entry| is_a_name(&entry.written)))
}
