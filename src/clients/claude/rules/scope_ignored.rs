//! Rules that are meant to have a scope, and load for every file.

use std::ops::Range;

use super::Facts;
use super::wording::key_span;
use crate::clients::claude::markdown::{Field, Fields, Frontmatter, find_frontmatter};
use crate::clients::claude::{CLAUDE_FOLDER, ClaudeFile, ClaudeText, Scope};
use crate::document::Document;
use crate::lint::Finding;
use crate::model::Delivery;
use crate::rule::Rule;

/// What other tools, and slips of the pen, call `paths`. In lower case.
const OTHER_KEYS: [&str; 7] = ["globs", "glob", "applyto", "paths", "path", "filematchpattern", "globpatterns"];

pub fn check(facts: &Facts) -> Vec<Finding> {
    let findings = facts.loaded_files().filter_map(|(id, file)| {
        let document = file.document()?;
        let mut arrivals = facts.survey.arrivals(id).iter();
        match (file.scope(), document.frontmatter()) {
            (Some(scope), _) if scope.takes_everything() => None,
            (Some(_), frontmatter) => {
                bypassed(facts, file, frontmatter?, arrivals.find(|it| !it.route.origin.is_rule())?)
            }
            _ if !arrivals.any(|it| it.route.origin.is_rule() && it.route.importers.is_empty()) => None,
            (None, None) => lone_returns(file, document).or_else(|| misplaced(file, document)),
            (None, Some(frontmatter)) => match &frontmatter.fields {
                Ok(fields) => wrong_key(file, document, frontmatter, fields),
                Err(fault) => broken(file, document, frontmatter, fault),
            },
        }
    });
    findings.collect()
}

fn finding(file: &ClaudeFile, cause: &str, help: impl Into<String>) -> Finding {
    Finding::new(Rule::ScopeIgnored, &file.path, format!("this rule loads whichever files are touched: {cause}"), help)
}

fn is_narrow(values: &[String]) -> bool {
    Scope::new(values).is_some_and(|scope| !scope.takes_everything())
}

/// `paths` count only on the way in through a rules folder.
fn bypassed(facts: &Facts, file: &ClaudeFile, frontmatter: &Frontmatter, delivery: &Delivery) -> Option<Finding> {
    let found = match delivery.route.importers.last() {
        Some(&importer) => {
            let importer = facts.project.name(importer);
            finding(
                file,
                &format!("{importer} imports it, and on that route `paths` do not count"),
                format!("put the import in {importer} in backticks or remove it, and keep this file in .claude/rules"),
            )
        }
        None => finding(file, "`paths` count only in .claude/rules", "move the file there, or remove `paths`"),
    };
    let span = key_span(file.document()?.source.text(), frontmatter.yaml.clone(), "paths").unwrap_or_default();
    Some(found.at(file, span, "has no effect"))
}

/// The field with which the author meant to narrow the rule, under `paths` or another name.
fn meant_as_scope(fields: &Fields) -> Option<&Field> {
    let is_always = fields.get("alwaysApply").is_some_and(|field| field.other.as_deref() == Some("true"));
    if is_always && fields.get("paths").is_none() {
        return None;
    }
    fields.iter().find(|field| OTHER_KEYS.contains(&field.key.to_lowercase().as_str()) && is_narrow(&field.strings))
}

fn wrong_key(file: &ClaudeFile, document: &Document, frontmatter: &Frontmatter, fields: &Fields) -> Option<Finding> {
    let text = document.source.text();
    let span_of = |key: &str| key_span(text, frontmatter.yaml.clone(), key);
    if let Some(paths) = fields.get("paths") {
        // An empty value, or `**`, says "always" on purpose.
        let is_no_pattern =
            paths.is_map || paths.other.as_deref().is_some_and(|other| !matches!(other, "" | "~" | "null"));
        let found = finding(
            file,
            "`paths` is neither a string nor a list of strings",
            "write each pattern as a list item: `- \"src/**\"`",
        );
        return is_no_pattern.then(|| found.at(file, span_of("paths").unwrap_or_default(), "ignored"));
    }
    if let Some(key) = span_of("paths")
        .filter(|key| text[key.end..].strip_prefix(':').is_some_and(|it| !it.starts_with(char::is_whitespace)))
    {
        let found = finding(file, "YAML needs a space after the colon", "add one");
        return Some(found.fixed_by([(key.end + 1..key.end + 1, " ".into())]).at(file, key, "not a key"));
    }
    let field = meant_as_scope(fields)?;
    let span = span_of(&field.key);
    // A file that a link brings in from elsewhere is shared with the tool that reads that key.
    let is_shared = !file.path.iter().any(|name| name == CLAUDE_FOLDER);
    let (help, fix) = match span.clone() {
        Some(key) if is_shared => {
            let line_end = crate::text::line_end(text);
            let list = serde_json::Value::from(field.strings.clone());
            (
                "add a `paths` key with the same patterns",
                Some((key.start..key.start, format!("paths: {list}{line_end}"))),
            )
        }
        key => ("rename the key to `paths`", key.map(|key| (key, "paths".into()))),
    };
    let found = finding(file, &format!("Claude Code reads `paths`, not `{}`", field.key), help);
    Some(found.at(file, span.unwrap_or_default(), "ignored").fixed_by(fix))
}

fn broken(file: &ClaudeFile, document: &Document, frontmatter: &Frontmatter, fault: &str) -> Option<Finding> {
    let text = document.source.text();
    let key = ["paths", "globs", "applyTo"].iter().find_map(|key| key_span(text, frontmatter.yaml.clone(), key))?;
    let unquoted = unquoted_items(document, frontmatter, &key);
    let found = match unquoted.first() {
        Some((span, _)) => {
            let cause =
                "its frontmatter is not valid YAML, because a pattern that starts with this character needs quotes";
            finding(file, cause, "put the pattern in double quotes").at(file, span.clone(), "not quoted")
        }
        None => finding(
            file,
            &format!("its frontmatter is not valid YAML ({fault})"),
            "put each value in quotes, and write `paths` as a list with one `- \"pattern\"` a line",
        )
        .at(file, key, "never read"),
    };
    Some(found.fixed_by(unquoted))
}

/// The items of the list under `key` that start with a character which YAML reads as syntax, each with its quoted form.
pub(super) fn unquoted_items(
    document: &Document,
    frontmatter: &Frontmatter,
    key: &Range<usize>,
) -> Vec<(Range<usize>, String)> {
    let (source, text) = (&document.source, document.source.text());
    let lines =
        (source.line_at(key.start) + 1..source.line_at(frontmatter.yaml.end)).map(|line| source.line_span(line));
    let items = lines.take_while(|line| text[line.clone()].starts_with([' ', '\t', '-', '#']) || line.is_empty());
    let unquoted = items.filter_map(|line| {
        let value = text[line.clone()].trim_start().strip_prefix("- ")?.trim_start();
        let (start, value) = (line.end - value.len(), value.split(" #").next()?.trim_end());
        let is_syntax = value.starts_with(['*', '{', '[', '!', '@']) && !value.contains(['"', '\'']);
        is_syntax.then(|| (start..start + value.len(), serde_json::Value::from(value).to_string()))
    });
    unquoted.collect()
}

/// The client needs an LF after the opening `---`, and so finds no frontmatter in a file whose lines end in CR alone.
fn lone_returns(file: &ClaudeFile, document: &Document) -> Option<Finding> {
    let text = document.source.text();
    let after_fence = text.trim_start_matches('\u{feff}').strip_prefix("---")?;
    let with_line_feeds = text.replace("\r\n", "\n").replace('\r', "\n");
    meant_as_scope(&find_frontmatter(&with_line_feeds)?.fields.ok()?)?;
    let fence_end = text.len() - after_fence.len();
    let cause = "its lines end in CR alone, so the client does not see its frontmatter";
    let found = finding(file, cause, "save the file with LF or CRLF line endings");
    Some(found.at(file, fence_end - 3..fence_end, "no LF follows").fixed_by([(0..text.len(), with_line_feeds)]))
}

/// Whether at most a title stands before the first `---`. Any later, and it opens an example.
fn opens_with_dashes(text: &str) -> bool {
    let text = text.trim_start();
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let follows_title = first.starts_with('#') && (first.contains("---") || rest.trim_start().starts_with("---"));
    text.starts_with("---") || follows_title
}

/// Frontmatter that the client does not see as such.
fn misplaced(file: &ClaudeFile, document: &Document) -> Option<Finding> {
    let text = document.source.text();
    if !opens_with_dashes(document.text()) {
        return None;
    }
    let fence = text.match_indices("---").map(|(at, _)| at).find(|&at| {
        let opens_line = text[..at].trim_end_matches([' ', '\u{feff}']).chars().next_back().is_none_or(|c| c == '\n');
        opens_line && !document.is_in_comment(at)
    })?;
    let Some(frontmatter) = find_frontmatter(&text[fence..]) else {
        let key = key_span(text, fence..text.len(), "paths").filter(|key| document.source.line_at(key.start) <= 10)?;
        return Some(finding(file, "its frontmatter is never closed", "add a line with `---` after the last key").at(
            file,
            key,
            "never read",
        ));
    };
    frontmatter.fields.ok()?.get("paths").filter(|paths| is_narrow(&paths.strings))?;
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let fix = text[start..fence].trim().is_empty().then(|| (start..fence, String::new()));
    let found =
        finding(file, "frontmatter counts only when its `---` opens line 1", "move the frontmatter to the very top");
    Some(found.at(file, fence..fence + 3, "not on line 1").fixed_by(fix))
}
