//! Findings, and the rules that hold for any client.
//!
//! [`lint`] runs those rules, takes the findings of each client's own rules, and lets the comments and the config decide
//! which of them stand. After the baseline has had its say, [`condense`] and [`merge_groups`] shorten the list for people.

pub mod baseline;
mod finding;
mod groups;
mod pages;
mod payload;
pub mod pointers;
mod removal;
mod rewrite;
mod rules;
mod session_budget;
mod suppress;
mod units;

use std::cmp::Reverse;

pub use finding::{Command, Edit, Finding, Measure, Place, Subject, quoted_headings};
pub use groups::{condense, merge_groups};
pub use pages::is_page;
pub use payload::{is_among_payloads, is_payload};
pub use removal::Removal;
pub use rewrite::{
    Addition, Cause, Rewrite, Unseen, added_text, ending_id, may_lose_ending, new_confirmations, phrases, version_id,
};
pub use rules::import_span;
pub use session_budget::{Occasion, SessionBudget, largest};
pub use suppress::file_suppression;
pub use units::{Unit, as_with_lf};

use crate::config::Config;
use crate::model::{Project, Survey};
use crate::rule::{Rule, Severity};
use crate::threads;
use crate::tree::Tree;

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

/// The findings of `check` for each item, in order. The items are spread over the cores.
pub fn check_each<T: Sync, F: IntoIterator<Item = Finding>>(
    items: impl IntoIterator<Item = T>,
    check: impl Fn(&T) -> F + Sync,
) -> Vec<Finding> {
    /// Not generic, so that the code for threads is compiled once for all rules.
    fn by_position(count: usize, check: &(dyn Fn(usize) -> Vec<Finding> + Sync)) -> Vec<Finding> {
        threads::map(&Vec::from_iter(0..count), count, |&position| check(position)).into_iter().flatten().collect()
    }
    let items = Vec::from_iter(items);
    by_position(items.len(), &|position| check(&items[position]).into_iter().collect())
}

/// Every finding that stands, the gravest first. `findings` are those of the clients' own rules.
pub fn lint(facts: &Facts, mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.extend(rules::run(facts));
    for finding in &mut findings {
        if finding.profiles.iter().all(|profile| facts.is_doubtful(profile)) {
            finding.severity = finding.severity.min(Severity::Warning);
        }
    }
    let mut findings = suppress::apply(facts, findings);
    findings.retain(|finding| !is_in_a_secret(facts.project, finding));
    findings.retain(|finding| !facts.config.excludes(&facts.project.root, &finding.path));
    findings.retain_mut(|finding| apply_level(facts, finding));
    // A rule gives the findings of one file in a row, so the file is judged once.
    for of_one_file in findings.chunk_by_mut(|a, b| a.path.as_os_str() == b.path.as_os_str()) {
        let is_payload = is_payload(facts.tree, facts.survey, &of_one_file[0].path);
        for finding in of_one_file {
            if is_payload {
                soften_for_payload(finding);
            } else if !finding.fix.is_empty() && !facts.tree.is_personal(&finding.path) {
                finding.help += OFFER_OF_FIX;
            }
        }
    }
    sort(&mut findings);
    findings
}

/// Gives a finding the severity that the config asks for. False if the config switches its rule off.
fn apply_level(facts: &Facts, finding: &mut Finding) -> bool {
    let Some(level) = facts.config.level(finding.rule, &facts.project.display(&finding.path)) else { return true };
    let Some(severity) = level.severity() else { return false };
    // A rule that has found a case to be mild keeps it so, however grave the project thinks the rule.
    let is_mild = finding.severity < finding.rule.default_severity();
    finding.severity = if is_mild { severity.min(finding.severity) } else { severity };
    true
}

/// Makes a finding a note with no fix, and says why.
fn soften_for_payload(finding: &mut Finding) {
    finding.fix.clear();
    // A leak or a deleted tail is as bad in the other project as here.
    if !matches!(finding.rule, Rule::SecretImport | Rule::TailLoss) {
        finding.severity = Severity::Note;
        finding.help += ". This file looks like a template, an example or a copy for use elsewhere: change it only if the finding holds there too";
    }
}

/// For a finding that `--fix` does not see.
pub fn withdraw_fix(finding: &mut Finding) {
    finding.fix.clear();
    finding.help.truncate(finding.help.trim_end_matches(OFFER_OF_FIX).len());
}

/// The gravest first, then by place.
pub fn sort(findings: &mut [Finding]) {
    findings.sort_by_cached_key(|it| (Reverse(it.severity), it.path.clone(), it.rule, it.offset()));
}

/// What a rule says about the text of a secret could quote that text, and its one cause is the import of the file.
fn is_in_a_secret(project: &Project, finding: &Finding) -> bool {
    // A link with a secret's name may lead to an ordinary instruction file, which keeps its findings.
    let is_markdown = finding.path.extension().is_some_and(|extension| extension == "md");
    !is_markdown && project.file_at(&finding.path).is_some_and(|id| project.is_secret(id))
}
