//! Comments that switch a rule off for a file or a line.

use std::ops::Range;

use foldhash::HashSet;
use memchr::memmem;

use super::{Facts, Finding};
use crate::config::Level;
use crate::document::Document;
use crate::error::suggest;
use crate::model::{File, FileId};
use crate::rule::Rule;
use crate::text::clipped;
use crate::threads;

const WHOLE_FILE: &str = "loadlint-ignore";
const NEXT_LINE: &str = "loadlint-ignore-next-line";

/// How far below a comment its line is looked for, past empty ones.
const MAX_GAP: usize = 10;

/// One rule name in one comment.
struct Suppression {
    name: String,
    comment: Range<usize>,
    /// `None` for the whole file.
    line: Option<usize>,
}

/// The words of each comment that starts with `directive`, up to a `--` that opens a reason.
pub(super) fn directives<'a>(
    document: &'a Document,
    directive: &'a str,
) -> impl Iterator<Item = (Range<usize>, Vec<&'a str>)> {
    // Finding the comments takes a parse, which most files are thus spared.
    let comments = if holds(document, directive) { document.comments() } else { &[] };
    comments.iter().filter_map(move |span| {
        let inside = &document.source.text()[span.start + "<!--".len()..span.end - "-->".len()];
        let mut words =
            inside.split(|c: char| c.is_whitespace() || c == ',' || c == ':').filter(|word| !word.is_empty());
        (words.next()? == directive).then(|| (span.clone(), words.take_while(|word| *word != "--").collect()))
    })
}

fn holds(document: &Document, word: &str) -> bool {
    memmem::find(document.source.text().as_bytes(), word.as_bytes()).is_some()
}

fn suppressions(document: &Document) -> Vec<Suppression> {
    let source = &document.source;
    // The other directive starts with this one.
    if !holds(document, WHOLE_FILE) {
        return Vec::new();
    }
    let next_line = |comment: &Range<usize>| {
        let following = source.line_at(comment.end) + 1..=source.line_count();
        following.take(MAX_GAP).find(|&line| !source.line(line).trim_start().is_empty()).unwrap_or_default()
    };
    let whole = directives(document, WHOLE_FILE).map(|(comment, names)| (None, comment, names));
    let single = directives(document, NEXT_LINE).map(|(comment, names)| (Some(next_line(&comment)), comment, names));
    let each_name = whole.chain(single).flat_map(|(line, comment, names)| {
        let names = if names.is_empty() { vec![""] } else { names };
        names.into_iter().map(move |name| Suppression { name: name.into(), comment: comment.clone(), line })
    });
    each_name.collect()
}

/// The comment that suppresses `rule` for a whole file, if `document` has one to that effect.
pub fn file_suppression(document: &Document, rule: Rule) -> Option<String> {
    let is_suppressed = directives(document, WHOLE_FILE).any(|(_, names)| names.contains(&rule.name()));
    is_suppressed.then(|| format!("<!-- {WHOLE_FILE} {rule} -->"))
}

/// Drops the findings that a comment covers, and adds one for each comment that covers none.
pub(super) fn apply(facts: &Facts, mut findings: Vec<Finding>) -> Vec<Finding> {
    let files: Vec<_> = facts.project.files().filter_map(|(id, file)| Some((id, file.document()?))).collect();
    let mut commented =
        threads::map(&files, files.len(), |&(id, document)| (id, document.derived(|| suppressions(document))));
    commented.retain(|(_, all)| !all.is_empty());
    if commented.is_empty() {
        return findings;
    }
    // A subfolder's skill can have findings although no surveyed session invokes it.
    let with_findings: HashSet<FileId> = findings.iter().filter_map(|it| facts.project.file_at(&it.path)).collect();
    commented.retain(|(id, _)| facts.survey.is_instruction_file(*id) || with_findings.contains(id));
    let all = || commented.iter().flat_map(|&(id, all)| all.iter().map(move |suppression| (id, suppression)));
    let written: HashSet<_> = all().map(|(id, it)| (id, it.name.as_str(), it.line)).collect();
    let mut used = HashSet::default();
    findings.retain(|finding| {
        let Some(id) = facts.project.file_at(&finding.path) else { return true };
        let covering = [Some(finding.line()), None].map(|line| (id, finding.rule.name(), line));
        let is_suppressed = finding.rule != Rule::TailLoss && covering.iter().any(|key| written.contains(key));
        if is_suppressed {
            used.extend(covering);
        }
        !is_suppressed
    });
    let unused = all().filter(|(id, it)| !used.contains(&(*id, it.name.as_str(), it.line)));
    findings.extend(unused.filter_map(|(id, suppression)| unused_finding(facts, &facts.project[id], suppression)));
    findings
}

fn unused_finding(facts: &Facts, file: &File, suppression: &Suppression) -> Option<Finding> {
    let name = suppression.name.as_str();
    let (message, help) = match Rule::named(name) {
        _ if name.is_empty() => (
            "this comment names no rule, so it suppresses nothing".into(),
            format!("write `<!-- {WHOLE_FILE} RULE -->`"),
        ),
        None => (format!("there is no rule `{}`", clipped(name)), suggest(name, Rule::names())),
        Some(Rule::TailLoss) => (
            "`tail-loss` cannot be suppressed for good".into(),
            "remove this comment; each finding gives one that confirms that loss alone".into(),
        ),
        // With other profiles or another client than the project's own, the comment may still have its use.
        Some(_) if facts.is_overridden => return None,
        Some(rule) if facts.config.level(rule, &facts.project.display(&file.path)) == Some(Level::Off) => return None,
        Some(rule) => (
            format!("there is no `{rule}` finding here to suppress"),
            format!("remove `{rule}` from the comment, or the comment"),
        ),
    };
    let finding = Finding::new(Rule::UnusedSuppression, &file.path, message, help);
    Some(finding.at(file, suppression.comment.clone(), "suppresses nothing").about(name).on(&facts.project.profiles))
}
