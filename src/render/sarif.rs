//! Findings as SARIF 2.1.0, within the limits of GitHub's code scanning.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};

use super::check::Check;
use super::terminal::inert;
use crate::clients::rule_text;
use crate::lint::version_id;
use crate::rule::Rule;

/// GitHub rejects a run with more.
const MAX_RESULTS: usize = 25_000;
/// GitHub rejects a result with more than 1,000 locations, and one is the finding's own.
const MAX_RELATED: usize = 999;

/// `locate` gives a finding's path from the top of the repository.
pub fn log(check: &Check, locate: impl Fn(&Path) -> String) -> String {
    let mut repeats: HashMap<String, usize> = HashMap::new();
    let results = check.findings.iter().take(MAX_RESULTS).map(|item| {
        let path = locate(&item.finding.path);
        // No line number goes into the fingerprint, so an alert outlives edits above it.
        let identity = version_id([item.rule.name(), &path, item.finding.subject.as_str()].join("\0").as_bytes());
        let repeat = *repeats.entry(identity.clone()).and_modify(|count| *count += 1).or_insert(1);
        let end_column = item.finding.place.as_ref().map_or(1, |place| {
            place.source.column_at(place.span.end.min(place.source.line_span(item.line).end).max(place.span.start))
        });
        let related = item.finding.related.iter().take(MAX_RELATED).enumerate().map(|(id, path)| {
            json!({"id": id, "physicalLocation": {
                "artifactLocation": {"uri": uri(&locate(path)), "uriBaseId": "%SRCROOT%"},
                "region": {"startLine": 1},
            }})
        });
        json!({
            "ruleId": item.rule,
            "ruleIndex": Rule::ALL.iter().position(|rule| *rule == item.rule),
            "level": item.severity,
            "message": {"text": literal(&format!("{}\nhelp: {}", item.message, item.help))},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri(&path), "uriBaseId": "%SRCROOT%"},
                "region": {"startLine": item.line, "startColumn": item.column, "endLine": item.line, "endColumn": end_column},
            }}],
            "relatedLocations": related.collect::<Vec<_>>(),
            "partialFingerprints": {"primaryLocationLineHash": format!("{identity}:{repeat}")},
            "properties": {"profiles": item.profiles},
        })
    });
    super::json_document(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": Rule::ALL.iter().map(|&rule| descriptor(rule)).collect::<Vec<_>>(),
            }},
            "columnKind": "utf16CodeUnits",
            "results": results.collect::<Vec<_>>(),
        }],
    }))
}

fn descriptor(rule: Rule) -> Value {
    json!({
        "id": rule,
        "name": rule.name().split('-').map(|word| word[..1].to_uppercase() + &word[1..]).collect::<String>(),
        "shortDescription": {"text": rule.summary()},
        "fullDescription": {"text": rule.summary()},
        "help": {"text": rule_text(rule), "markdown": rule_text(rule)},
        "defaultConfiguration": {"level": rule.default_severity()},
    })
}

/// In a SARIF message, square brackets make a link and braces a placeholder.
fn literal(text: &str) -> String {
    let text = text.split('\n').map(inert).collect::<Vec<_>>().join("\n").replace('{', "{{").replace('}', "}}");
    // Some viewers show these escapes as they are, so they go only where a link could form.
    if text.contains("](") { text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]") } else { text }
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    path.bytes().map(encode).collect()
}
