//! The findings that only Copilot CLI can have.

use std::collections::BTreeMap;
use std::ops::Range;

use super::project::{CopilotProject, Import, Source, has_ending};
use super::scope::{Scope, frontmatter, value_on_line};
use super::session::is_dangling_link;
use super::{CLIENT, OWN_FILE, OWN_RULE_ENDING, budget};
use crate::lint::{Facts, Finding, Subject};
use crate::model::{File, Loader, Omission, Reason, Target};
use crate::paths;
use crate::rule::{Rule, Severity};
use crate::text::{clipped, without_bom};
use crate::tree::Kind;

/// Keys that people write for `applyTo`.
const MISTAKEN_KEYS: [&str; 7] = ["globs", "applyto", "ApplyTo", "appliesTo", "applies_to", "apply_to", "apply-to"];

pub(super) fn check(facts: &Facts, copilot: &CopilotProject) -> Vec<Finding> {
    let mut findings = secrets(facts, copilot);
    findings.extend(budget::check(facts, copilot));
    for omission in &facts.survey.of(&CLIENT).omissions {
        findings.extend(
            [misnamed(facts, omission), dangling(omission), lost_import(facts, copilot, omission)]
                .into_iter()
                .flatten(),
        );
    }
    for rule in copilot.folders.values().flat_map(|folder| &folder.rules) {
        let Some(file) = rule.entry.file().map(|id| &facts.project[id]) else { continue };
        let Some(scope) = file.document().map(Scope::of).filter(|scope| !scope.is_excluded) else { continue };
        if scope.patterns.is_empty() && is_own(rule) {
            findings.extend(ignored_scope(file));
        }
        findings.extend(scope.patterns.iter().filter_map(|pattern| misread_pattern(rule, file, scope, pattern)));
    }
    findings.into_iter().map(|finding| finding.on(facts.project.checked_profiles(&CLIENT))).collect()
}

pub(super) fn note(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::UnloadedFile => {
            "Copilot CLI reads only the files in `.github/instructions` whose names end in `.instructions.md`. Another file there is reported if it has `applyTo` and no loaded file names it. So is one of its own files that is a link to nothing."
        }
        Rule::BrokenImport => {
            "Copilot CLI counts an import in `.github/copilot-instructions.md` from `.github`, so a path from the root fails. Under one file it follows 8 hops, and imports 64 files and 524,288 bytes."
        }
        Rule::SecretImport => {
            "Copilot CLI imports from comments and indented code too. As all its findings, this is a warning unless the profile `copilot` is named."
        }
        Rule::OverBudget => {
            "What Copilot CLI receives is held to `launch` and `touch` too. For it, a baseline keeps only the largest total of each."
        }
        Rule::DeadScope => {
            "For Copilot CLI, a pattern that starts or ends with `/` matches nothing, in `.claude/rules` too."
        }
        Rule::ScopeLeak => {
            "For Copilot CLI, a pattern that starts with `!` excludes nothing, and adds nearly every file."
        }
        Rule::ScopeIgnored => {
            "Copilot CLI reads `applyTo` or `paths`, and only from frontmatter that opens on line 1. This is checked in `.github/instructions`."
        }
        _ => return None,
    })
}

fn is_own(rule: &Source) -> bool {
    has_ending(&rule.entry.path, OWN_RULE_ENDING)
}

fn text(file: &File) -> &str {
    file.document().map_or("", |document| document.source.text())
}

fn span_of(file: &File, part: &str) -> Range<usize> {
    text(file).find(part).map_or(0..0, |start| start..start + part.len())
}

/// Another client may report the same import. The subjects are the same as theirs, so only the gravest stays.
fn secrets(facts: &Facts, copilot: &CopilotProject) -> Vec<Finding> {
    let survey = facts.survey.of(&CLIENT);
    let mut findings = Vec::new();
    let mut leaks = BTreeMap::new();
    for ((importer, _), imports) in copilot.imports.iter().filter(|((importer, _), _)| survey.reaches(*importer)) {
        for Import { span, reference } in imports.iter().filter(|import| import.reference.is_secret) {
            if matches!(reference.target, Target::File(_) | Target::Missing) {
                leaks.insert((*importer, span.start, facts.project.display(&reference.path)), span.clone());
            }
        }
    }
    for ((importer, _, secret), span) in leaks {
        let (file, name) = (&facts.project[importer], clipped(&secret));
        let message =
            format!("Copilot CLI imports {name} here, and so sends credentials to the model wherever the file exists");
        let finding = Finding::new(Rule::SecretImport, &file.path, message, "put the name and its `@` in backticks");
        findings.push(finding.about(&*secret).at(file, span, "loads the file, whatever the sentence says"));
    }
    findings
}

/// Many teams keep ordinary pages in the folder, so only a file that is written as a rule counts.
fn misnamed(facts: &Facts, omission: &Omission) -> Option<Finding> {
    let (Reason::Unregistered, path) = (omission.reason, &omission.reference.path) else { return None };
    let file = &facts.project[omission.reference.file()?];
    value_on_line(frontmatter(without_bom(text(file)))?, "applyTo")?;
    let (survey, name) = (facts.survey.of(&CLIENT), path.file_name()?.to_str()?);
    let is_named = survey.deliveries().any(|delivery| text(&facts.project[delivery.file]).contains(name));
    if is_named || survey.reaches(file.id) {
        return None;
    }
    let message = format!("Copilot CLI never loads this: the name of a rule must end in {OWN_RULE_ENDING}");
    let help = format!("rename it so that it ends in {OWN_RULE_ENDING}");
    Some(Finding::new(Rule::UnloadedFile, path, message, help).about(Subject::Client(&CLIENT)))
}

/// Only of its own files. The clients that the others were written for report those.
fn dangling(omission: &Omission) -> Option<Finding> {
    let link = omission.reference;
    let is_own = link.path.ends_with(OWN_FILE) || has_ending(&link.path, OWN_RULE_ENDING);
    if !(is_own && is_dangling_link(omission)) || link.is_personal || link.is_secret {
        return None;
    }
    let message = "Copilot CLI never loads this: it is a link that leads to no file";
    let help = "mend the link, or remove it. Its target counts from the folder that holds the link";
    Some(Finding::new(Rule::UnloadedFile, &link.path, message, help).about(Subject::Client(&CLIENT)))
}

fn lost_import(facts: &Facts, copilot: &CopilotProject, omission: &Omission) -> Option<Finding> {
    let (span, importer) = (omission.mention.clone()?, &facts.project[*omission.route.importers.last()?]);
    let (survey, source) = (facts.survey.of(&CLIENT), text(importer));
    let written = &source[span.start + 1..span.end];
    let (message, help) = match omission.reason {
        Reason::TooDeep | Reason::Over(_) if !survey.reaches(omission.reference.file()?) => (
            format!("Copilot CLI skips this import: {}", copilot.why_not(facts.project, omission)),
            "import fewer files, or move some of the text into scoped rules".to_owned(),
        ),
        Reason::NoFile
            if omission.reference.target == Target::Missing
                && omission.is_meant
                && omission.route.importers.len() == 1
                // Not a link: its target is also read from its own folder, where the import may be right.
                && importer.path.ends_with(OWN_FILE) =>
        {
            let meant = paths::join(omission.route.folder, written);
            let exists = paths::is_within(&copilot.root, &meant) && facts.tree.kind(&meant).ok()? == Some(Kind::File);
            if !exists || facts.project.file_at(&meant).is_some_and(|file| survey.reaches(file)) {
                return None;
            }
            let message = "Copilot CLI does not load this import: it counts the path from .github";
            (message.to_owned(), format!("write `@../{written}`"))
        }
        _ => return None,
    };
    if !importer.is_prose() {
        return None;
    }
    // Within a sentence, the path still tells the model where to look.
    let source_map = &importer.document()?.source;
    let is_alone = source_map.line(source_map.line_at(span.start)).trim() == &source[span.clone()];
    let finding = Finding::new(Rule::BrokenImport, &importer.path, message, help).about(written);
    Some(finding.severity(if is_alone { Severity::Warning } else { Severity::Note }).at(importer, span, "not loaded"))
}

fn ignored_scope(file: &File) -> Option<Finding> {
    let source = without_bom(text(file));
    let yaml = frontmatter(source.trim_start())?;
    let is_narrow = |key: &&str| value_on_line(yaml, key).is_some_and(|it| !["", "*", "**", "**/*"].contains(&it));
    let (key, cause, help) = if frontmatter(source).is_none() {
        let key = ["applyTo", "paths"].into_iter().find(is_narrow)?;
        (key, "its frontmatter does not open on line 1".to_owned(), "remove the white space before `---`".to_owned())
    } else if value_on_line(yaml, "applyTo").is_none() && value_on_line(yaml, "alwaysApply") != Some("true") {
        let key = MISTAKEN_KEYS.into_iter().find(is_narrow)?;
        (key, format!("it does not read `{key}`"), format!("write `applyTo` in place of `{key}`"))
    } else {
        return None;
    };
    let message = format!("Copilot CLI loads this rule for every file: {cause}");
    let finding = Finding::new(Rule::ScopeIgnored, &file.path, message, help).about(Subject::Client(&CLIENT));
    Some(finding.at(file, span_of(file, &format!("{key}:")), "not read"))
}

fn misread_pattern(rule: &Source, file: &File, scope: &Scope, pattern: &str) -> Option<Finding> {
    let (kind, message, help) = if pattern.starts_with('!') {
        // In `.claude/rules`, the `!` works for the client that the rule was written for.
        if !is_own(rule) || scope.patterns.iter().find(|other| other.starts_with('!'))? != pattern {
            return None;
        }
        let message =
            format!("for Copilot CLI, `{pattern}` excludes nothing, and brings this rule for nearly every file");
        (Rule::ScopeLeak, message, "remove each pattern with `!`, and name only the files that you want".to_owned())
    } else if pattern.starts_with('/') || (pattern.ends_with('/') && pattern != "**/") {
        let inner = pattern.trim_matches('/');
        let is_folder = pattern.ends_with('/') || inner.ends_with("/**");
        let cure = if is_folder { format!("{}/**/*", inner.trim_end_matches("/**")) } else { inner.to_owned() };
        // Without any slash, it would match at every depth.
        if inner.is_empty() || (!is_own(rule) && !cure.contains('/')) {
            return None;
        }
        let side = if pattern.starts_with('/') { "starts" } else { "ends" };
        let message = format!("for Copilot CLI, `{pattern}` matches nothing, because it {side} with `/`");
        (Rule::DeadScope, message, format!("write `{cure}`"))
    } else {
        return None;
    };
    let finding = Finding::new(kind, &file.path, message, help).about(pattern);
    Some(finding.at(file, span_of(file, pattern), "this pattern"))
}
