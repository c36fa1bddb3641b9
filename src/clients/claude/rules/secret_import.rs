//! Imports, and attachments of skills, that send credentials to the model.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::Facts;
use super::leaks::{Leak, leaks};
use crate::clients::claude::skills::attachments::{self, Attachment};
use crate::clients::claude::{ClaudeFile, Mention, Surveyed};
use crate::document::Document;
use crate::lint::{Finding, check_each};
use crate::model::{Target, is_secret};
use crate::rule::Rule;
use crate::text::clipped;
use crate::tree::{self, Kind, Resolved};

pub fn check(facts: &Facts) -> Vec<Finding> {
    let leaks = leaks(Surveyed { project: facts.project, survey: facts.survey });
    let attachments = check_each(facts.invoked_files(), |(file, route)| {
        let mut findings = Vec::new();
        for attachment in file.document().map(attachments::find).unwrap_or_default() {
            if let Some(secret) = attached_secret(facts, file, &route.entry.path, attachment) {
                findings.extend(attachment.spans.iter().filter_map(|span| attached(facts, file, &secret, span)));
            }
        }
        findings
    });
    leaks.iter().filter_map(|leak| imported(facts, leak)).chain(attachments).collect()
}

/// `found_at` is the path under which the client finds the skill.
fn attached_secret(facts: &Facts, skill: &ClaudeFile, found_at: &Path, attachment: &Attachment) -> Option<PathBuf> {
    facts.project.starts.iter().find_map(|start| {
        let path = attachment.path(found_at, &start.folder);
        let settings = if skill.is_personal { &start.own } else { &start.shared };
        let root = &facts.project.root;
        let found = path.strip_prefix(root).ok().map(|rest| tree::resolve(facts.tree, true, root, rest));
        let holds_secret = match found {
            Some(Ok(Resolved::Found(real, Kind::File))) => {
                (is_secret(&path, true) || is_secret(&real, true)) && settings.denying(&real).is_none()
            }
            Some(Ok(Resolved::Found(..))) => false,
            _ => is_secret(&path, false),
        };
        (holds_secret && settings.denying(&path).is_none()).then_some(path)
    })
}

fn attached(facts: &Facts, skill: &ClaudeFile, secret: &Path, span: &Range<usize>) -> Option<Finding> {
    let (document, subject) = (skill.document()?, facts.project.display(secret));
    let message = format!(
        "this attaches {} when the skill is invoked, and so sends credentials to the model wherever the file exists",
        clipped(&subject)
    );
    let (help, mark) = if document.code_at(span.start).is_some() {
        ("in a skill the client also attaches files from code: put the name and its `@` in double quotes", '"')
    } else {
        ("put the name and its `@` in backticks", '`')
    };
    let finding = Finding::new(Rule::SecretImport, &skill.path, message, help).about(&*subject);
    let finding = finding.fixed_by(Some(wrapped(document, span, mark)));
    Some(finding.at(skill, span.clone(), "attaches the file, whatever the sentence says"))
}

fn imported(facts: &Facts, leak: &Leak) -> Option<Finding> {
    let Leak { importer, secret, import, .. } = *leak;
    let document = importer.document()?;
    let subject = facts.project.display(&secret.path);
    let name = clipped(&subject);
    let message = match secret.target {
        Target::File(id) if facts.project[id].path != secret.path => {
            format!("this imports {name}, a link to {}, and so sends credentials to the model", facts.project.name(id))
        }
        Target::File(_) => format!("this imports {name}, and so sends the credentials in it to the model"),
        Target::Outside(_) => format!(
            "this imports {name}, and so sends the credentials in it to the model once a user approves external imports"
        ),
        _ => format!("this imports {name}, and so sends credentials to the model in every clone that has the file"),
    };
    let (help, fix) = if !importer.is_prose() {
        ("the client looks for imports in every file that it loads: stop importing this file, or remove the `@`", None)
    } else if is_in_code_span(document, &import.mention) {
        let help = "in a list item the client also imports from the middle of a code span: put the name and its `@` in double quotes";
        (help, Some(wrapped(document, &import.mention.span, '"')))
    } else {
        ("put the name and its `@` in backticks", Some(wrapped(document, &import.mention.span, '`')))
    };
    let finding = Finding::new(Rule::SecretImport, &importer.path, message, help).about(&*subject).fixed_by(fix);
    Some(finding.at(importer, import.mention.span.clone(), "loads the file, whatever the sentence says"))
}

/// Outside ordinary text, the client finds imports in a list item's code spans, but also in comments and link titles.
fn is_in_code_span(document: &Document, mention: &Mention) -> bool {
    /// How many bytes on each side of the token a backtick is looked for.
    const REACH: usize = 1_000;
    let bytes = document.source.text().as_bytes();
    let is_on_the_line = |byte: &&u8| **byte != b'\n';
    let before = bytes[..mention.span.start].iter().rev().take(REACH).take_while(is_on_the_line);
    let after = bytes[mention.span.end..].iter().take(REACH).take_while(is_on_the_line);
    !mention.is_prose && !document.is_in_comment(mention.span.start) && before.chain(after).any(|&byte| byte == b'`')
}

/// The edit that puts `mark` on both sides of a token. A space keeps it from joining a backtick that is there already.
fn wrapped(document: &Document, span: &Range<usize>, mark: char) -> (Range<usize>, String) {
    let text = document.source.text();
    let before = if text[..span.start].ends_with('`') { " " } else { "" };
    let after = if text[span.end..].starts_with('`') { " " } else { "" };
    (span.clone(), format!("{before}{mark}{}{mark}{after}", &text[span.clone()]))
}
