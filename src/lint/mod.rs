//! The rules, and the one place where the config and comments decide which of their findings stand. No I/O of its own.

pub mod baseline;
mod finding;
mod leaks;
mod rewrite;
mod rules;
mod suppress;

use std::collections::HashSet;
use std::path::Path;
use std::sync::OnceLock;

pub use finding::{Edit, Finding, Measure, Place};
pub use leaks::leaks;
pub use rewrite::{
    Addition, Cause, Rewrite, Unseen, added_text, ending_id, may_lose_ending, new_confirmations, phrases, version_id,
};
pub use suppress::file_suppression;

use crate::config::Config;
use crate::load::{Selection, Survey};
use crate::profile::Profile;
use crate::project::{File, FileId, Import, Project, Search};
use crate::rule::Rule;
use crate::text::grouped;
use crate::tree::Tree;

/// A generated file can have thousands of one fault. Past this many, they are counted rather than listed.
const MAX_FOR_A_FILE_AND_RULE: usize = 20;

/// All that the rules may look at.
pub struct Facts<'a> {
    pub survey: &'a Survey<'a>,
    pub project: &'a Project,
    pub config: &'a Config,
    pub selection: &'a Selection,
    pub profiles: Vec<Profile>,
    /// The files that the change under review rewrote.
    pub rewrites: &'a [Rewrite],
    /// For its listing and what git ignores.
    tree: &'a dyn Tree,
    search: OnceLock<Option<Search<'a>>>,
}

impl<'a> Facts<'a> {
    pub fn new(tree: &'a dyn Tree, survey: &'a Survey<'a>, config: &'a Config, selection: &'a Selection) -> Self {
        let project = survey.project;
        let profiles = selection.profiles(project, config);
        Self { survey, project, config, selection, profiles, rewrites: &[], tree, search: OnceLock::new() }
    }

    fn claude_profiles(&self) -> impl Iterator<Item = &Profile> {
        self.profiles.iter().filter(|profile| !profile.is_codex())
    }

    fn codex_profile(&self) -> Option<&Profile> {
        self.profiles.iter().find(|profile| profile.is_codex())
    }

    /// The files of which Claude Code is given some text.
    fn loaded_files(&self) -> impl Iterator<Item = (FileId, &'a File)> {
        self.project.files().filter(|(id, _)| self.survey.reaches_claude(*id))
    }

    /// The `@` tokens in the ordinary text of loaded Markdown.
    fn prose_imports(&self) -> impl Iterator<Item = (FileId, &'a File, &'a Import)> {
        let files = self.loaded_files().filter(|(_, file)| !file.imports.is_empty() && file.is_prose());
        files.flat_map(|(id, file)| file.imports.iter().filter(|it| it.mention.is_prose).map(move |it| (id, file, it)))
    }

    /// Whether a file is a template, fixture, example or asset that is meant for another project.
    fn is_payload(&self, path: &Path) -> bool {
        is_payload(self.tree, self.survey, path)
    }

    fn search(&self) -> Option<&Search<'a>> {
        let scopes = self.project.files().filter_map(|(_, file)| file.scope.as_ref());
        self.search.get_or_init(|| Some(Search::new(&self.project.root, self.tree.listing()?, scopes))).as_ref()
    }
}

/// Whether an instruction file is meant for another project: see [`Project::is_payload`].
pub fn is_payload(tree: &dyn Tree, survey: &Survey, path: &Path) -> bool {
    let arrivals = survey.project.file_at(path).into_iter().flat_map(|id| survey.arrivals(id));
    survey.project.is_payload(tree.listing(), path, arrivals.map(|delivery| delivery.route.entry.path.as_path()))
}

/// Ends the help with the offer of `--fix`, or for a payload withdraws the repair and says why.
fn settle_repair(facts: &Facts, finding: &mut Finding) {
    if facts.is_payload(&finding.path) {
        finding.fix.clear();
        // A leak or a deleted tail is as bad in the other project as here.
        if !matches!(finding.rule, Rule::SecretImport | Rule::TailLoss) {
            finding.help += ". This file looks like a template or example for another project: change it only if the finding holds there too";
        }
    } else if !finding.fix.is_empty() && !facts.tree.is_personal(&finding.path) {
        finding.help += ", or run `loadlint check --fix`";
    }
}

/// Every finding that stands, the gravest first.
pub fn lint(facts: &Facts) -> Vec<Finding> {
    let mut findings = suppress::apply(facts, rules::run(facts));
    rules::drop_findings_in_secrets(facts, &mut findings);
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
    findings.iter_mut().for_each(|finding| settle_repair(facts, finding));
    findings.sort_by_cached_key(|it| (std::cmp::Reverse(it.severity), it.path.clone(), it.rule, it.offset()));
    findings
}

/// Keeps the first of findings that say the same, and counts those past the limit for a file and rule.
pub fn condense(mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut said: HashSet<(Rule, std::path::PathBuf, String)> = HashSet::new();
    findings.retain(|finding| said.insert((finding.rule, finding.path.clone(), finding.subject.clone())));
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
