//! Comments that switch a rule off for a file or a line.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use super::{Facts, Finding};
use crate::config::Level;
use crate::document::Document;
use crate::error::suggest;
use crate::model::File;
use crate::rule::Rule;
use crate::text::clipped;

const WHOLE_FILE: &str = "loadlint-ignore";
const NEXT_LINE: &str = "loadlint-ignore-next-line";

/// How far below a comment its line is looked for, past empty ones.
const MAX_GAP: usize = 10;

/// One rule name in one comment.
struct Suppression<'a> {
    name: &'a str,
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
    let comments = if document.source.text().contains(directive) { document.comments() } else { &[] };
    comments.iter().filter_map(move |span| {
        let inside = &document.source.text()[span.start + "<!--".len()..span.end - "-->".len()];
        let mut words =
            inside.split(|c: char| c.is_whitespace() || c == ',' || c == ':').filter(|word| !word.is_empty());
        (words.next()? == directive).then(|| (span.clone(), words.take_while(|word| *word != "--").collect()))
    })
}

fn suppressions(document: &Document) -> Vec<Suppression<'_>> {
    let source = &document.source;
    let next_line = |comment: &Range<usize>| {
        let following = source.line_at(comment.end) + 1..=source.line_count();
        following.take(MAX_GAP).find(|&line| !source.line(line).trim_start().is_empty()).unwrap_or_default()
    };
    let whole = directives(document, WHOLE_FILE).map(|(comment, names)| (None, comment, names));
    let single = directives(document, NEXT_LINE).map(|(comment, names)| (Some(next_line(&comment)), comment, names));
    let each_name = whole.chain(single).flat_map(|(line, comment, names)| {
        let names = if names.is_empty() { vec![""] } else { names };
        names.into_iter().map(move |name| Suppression { name, comment: comment.clone(), line })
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
    // A subfolder's skill can have findings although no surveyed session invokes it.
    let with_findings: HashSet<_> = findings.iter().filter_map(|it| facts.project.file_at(&it.path)).collect();
    let commented =
        facts.project.files().filter(|(id, _)| facts.survey.is_instruction_file(*id) || with_findings.contains(id));
    let all: Vec<(&File, Suppression)> = commented
        .flat_map(|(_, file)| file.document().map(suppressions).into_iter().flatten().map(move |it| (file, it)))
        .collect();
    let mut is_used: HashMap<(&Path, &str, Option<usize>), bool> =
        all.iter().map(|(file, it)| ((file.path.as_path(), it.name, it.line), false)).collect();
    let paths: HashMap<&Path, &Path> = all.iter().map(|(file, _)| (file.path.as_path(), file.path.as_path())).collect();
    findings.retain(|finding| {
        let Some(&path) = paths.get(finding.path.as_path()).filter(|_| finding.rule != Rule::TailLoss) else {
            return true;
        };
        let lines = [Some(finding.line()), None];
        lines.map(|line| is_used.get_mut(&(path, finding.rule.name(), line)).map(|used| *used = true)) == [None, None]
    });
    let unused = all.iter().filter(|(file, it)| !is_used[&(file.path.as_path(), it.name, it.line)]);
    findings.extend(unused.filter_map(|(file, suppression)| unused_finding(facts, file, suppression)));
    findings
}

fn unused_finding(facts: &Facts, file: &File, suppression: &Suppression) -> Option<Finding> {
    let name = suppression.name;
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
