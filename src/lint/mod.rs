//! Findings, the rules that hold for any client, and the one place where the config and comments decide which of their findings stand. No I/O of its own.

pub mod baseline;
mod finding;
mod groups;
mod pages;
mod payload;
pub mod pointers;
mod removal;
mod rewrite;
mod rules;
mod suppress;
mod units;

use std::collections::HashSet;

pub use finding::{Command, Edit, Finding, Measure, Place, Subject, quoted_headings};
pub use groups::merge_groups;
pub use pages::is_page;
pub use payload::{is_among_payloads, is_payload};
pub use removal::Removal;
pub use rewrite::{
    Addition, Cause, Rewrite, Unseen, added_text, ending_id, may_lose_ending, new_confirmations, phrases, version_id,
};
pub use rules::import_span;
pub use suppress::file_suppression;
pub use units::{Unit, as_with_lf};

use crate::config::Config;
use crate::model::{Project, Survey};
use crate::rule::{Rule, Severity};
use crate::text::grouped;
use crate::tree::Tree;

/// A generated file can have thousands of one fault. Past this many, they are counted rather than listed.
const MAX_FOR_A_FILE_AND_RULE: usize = 20;
const OFFER_OF_FIX: &str = ", or run `loadlint check --fix`";

/// All that the rules may look at.
pub struct Facts<'a> {
    pub survey: &'a Survey<'a>,
    pub project: &'a Project,
    pub config: &'a Config,
    /// For its listing and what git ignores.
    pub tree: &'a dyn Tree,
    /// The files that the change under review rewrote.
    pub rewrites: &'a [Rewrite],
    pub removals: &'a [Removal],
    /// Whether other profiles or another version are checked than the project's own.
    pub is_overridden: bool,
}

impl Facts<'_> {
    /// Whether the project may not use the client of a profile at all.
    fn is_doubtful(&self, profile_name: &str) -> bool {
        let mut profiles = self.project.profiles.iter();
        profiles.any(|profile| profile.name == profile_name && self.project.doubtful.contains(&profile.client))
    }
}

/// Makes a payload's finding a note with no repair, and says why. Any other repair is offered in the help.
fn settle(facts: &Facts, finding: &mut Finding) {
    if is_payload(facts.tree, facts.survey, &finding.path) {
        finding.fix.clear();
        // A leak or a deleted tail is as bad in the other project as here.
        if !matches!(finding.rule, Rule::SecretImport | Rule::TailLoss) {
            finding.severity = Severity::Note;
            finding.help += ". This file looks like a template, an example or a copy for use elsewhere: change it only if the finding holds there too";
        }
    } else if !finding.fix.is_empty() && !facts.tree.is_personal(&finding.path) {
        finding.help += OFFER_OF_FIX;
    }
}

/// For a finding that `--fix` does not see.
pub fn withdraw_repair(finding: &mut Finding) {
    finding.fix.clear();
    finding.help.truncate(finding.help.trim_end_matches(OFFER_OF_FIX).len());
}

/// Every finding that stands, the gravest first. `findings` are those of the clients' own rules.
pub fn lint(facts: &Facts, mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.extend(rules::run(facts));
    for finding in findings.iter_mut().filter(|it| it.profiles.iter().all(|profile| facts.is_doubtful(profile))) {
        finding.severity = finding.severity.min(Severity::Warning);
    }
    let mut findings = suppress::apply(facts, findings);
    findings.retain(|finding| !is_in_a_secret(facts.project, finding));
    findings.retain(|finding| !facts.config.excludes(&facts.project.root, &finding.path));
    findings.retain_mut(|finding| {
        let path = facts.project.display(&finding.path);
        let Some(level) = facts.config.level(finding.rule, &path) else { return true };
        // A rule that has found a case to be mild keeps it so, however grave the project thinks the rule.
        let is_mild = finding.severity < finding.rule.default_severity();
        let severity = level.severity().map(|severity| if is_mild { severity.min(finding.severity) } else { severity });
        finding.severity = severity.unwrap_or(finding.severity);
        severity.is_some()
    });
    findings.iter_mut().for_each(|finding| settle(facts, finding));
    sort(&mut findings);
    findings
}

/// The gravest first, then by place.
pub fn sort(findings: &mut [Finding]) {
    findings.sort_by_cached_key(|it| (std::cmp::Reverse(it.severity), it.path.clone(), it.rule, it.offset()));
}

/// What a rule says about the text of a secret could quote that text, and its one cause is the import of the file.
fn is_in_a_secret(project: &Project, finding: &Finding) -> bool {
    // A link with a secret's name may lead to an ordinary instruction file, which keeps its findings.
    let is_markdown = finding.path.extension().is_some_and(|extension| extension == "md");
    !is_markdown && project.file_at(&finding.path).is_some_and(|id| project.is_secret(id))
}

/// Keeps the first of findings that say the same, makes one of a file's like notes, and counts those past the limit for a file and rule.
pub fn condense(mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut said: HashSet<(Rule, std::path::PathBuf, Subject)> = HashSet::new();
    findings.retain(|finding| said.insert((finding.rule, finding.path.clone(), finding.subject.clone())));
    let findings = groups::merge_like_notes(findings);
    let runs = findings.chunk_by(|a, b| (a.rule, a.severity, &a.path) == (b.rule, b.severity, &b.path));
    let shortened = runs.flat_map(|run| {
        let mut shown = run[..run.len().min(MAX_FOR_A_FILE_AND_RULE)].to_vec();
        let more = run.len() - shown.len();
        if let Some(last) = shown.last_mut().filter(|_| more > 0) {
            last.message += &format!(" (and {} more like it in this file)", grouped(more));
        }
        shown
    });
    shortened.collect()
}
