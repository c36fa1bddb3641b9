use std::ops::Range;

use super::Facts;
use super::leaks::{Leak, leaks};
use crate::clients::claude::{Folder, Mention, Surveyed};
use crate::document::Document;
use crate::lint::Finding;
use crate::model::{Reference, Target};
use crate::rule::Rule;
use crate::text::clipped;

pub fn check(facts: &Facts) -> Vec<Finding> {
    let imports = leaks(Surveyed { project: facts.project, survey: facts.survey })
        .into_iter()
        .filter_map(|leak| imported(facts, &leak));
    let entries = facts.project.folders.iter().flat_map(Folder::entries);
    imports.chain(entries.filter(|entry| entry.is_secret).filter_map(|entry| linked(facts, entry))).collect()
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
        (help, Some(wrapped(document, &import.mention, '"')))
    } else {
        ("put the name and its `@` in backticks", Some(wrapped(document, &import.mention, '`')))
    };
    let finding = Finding::new(Rule::SecretImport, &importer.path, message, help).about(&*subject).fixed_by(fix);
    Some(finding.at(importer, import.mention.span.clone(), "loads the file, whatever the sentence says"))
}

/// A CLAUDE.md or a rule that is itself a link to a secret.
fn linked(facts: &Facts, entry: &Reference) -> Option<Finding> {
    if entry.file().is_some_and(|id| !facts.survey.reaches(id)) {
        return None;
    }
    let message = "this is a link to a file that holds credentials, which the client loads as instructions";
    Some(Finding::new(Rule::SecretImport, &entry.path, message, "remove the link").about("link"))
}

/// Outside ordinary text, the client finds imports in a list item's code spans, but also in comments and link titles.
fn is_in_code_span(document: &Document, mention: &Mention) -> bool {
    /// How many bytes on each side of the token a backtick is looked for.
    const REACH: usize = 1_000;
    let comments_before = document.comments().partition_point(|comment| comment.start < mention.span.start);
    let is_in_comment = document.comments()[..comments_before].last().is_some_and(|last| last.end > mention.span.start);
    let bytes = document.source.text().as_bytes();
    let is_on_the_line = |byte: &&u8| **byte != b'\n';
    let before = bytes[..mention.span.start].iter().rev().take(REACH).take_while(is_on_the_line);
    let after = bytes[mention.span.end..].iter().take(REACH).take_while(is_on_the_line);
    !mention.is_prose && !is_in_comment && before.chain(after).any(|&byte| byte == b'`')
}

/// The edit that puts `mark` on both sides of a token. A space keeps it from joining a backtick that is there already.
fn wrapped(document: &Document, mention: &Mention, mark: char) -> (Range<usize>, String) {
    let (text, span) = (document.source.text(), mention.span.clone());
    let before = if text[..span.start].ends_with('`') { " " } else { "" };
    let after = if text[span.end..].starts_with('`') { " " } else { "" };
    (span.clone(), format!("{before}{mark}{}{mark}{after}", &text[span]))
}
