//! One delivery of a file to the model, and how two lists of deliveries differ.

use std::fmt;

use serde::{Deserialize, Serialize};

/// In place of a path: the lines of the listing of subagents, without those of the client's own.
pub const AGENT_LISTING: &str = "(subagents)";
/// In place of a path: the model that a subagent runs on.
pub const AGENT_MODEL: &str = "(model)";

/// A longer text is recorded as its length and its end.
const LONGEST_RECORDED_TEXT: usize = 300;
const RECORDED_END: usize = 20;
/// How much of a text a message quotes.
const EXCERPT: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum When {
    Demand,
    Launch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Prefix,
    Preview,
    Whole,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Load {
    /// The real path, from the root.
    pub path: String,
    pub when: When,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The length of the text in UTF-16 code units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub units: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends_with: Option<String>,
}

impl Load {
    pub fn new(path: String, when: When, status: Status, text: &str) -> Self {
        Self { path, when, status, text: Some(js_trim(text).to_owned()), units: None, ends_with: None }
    }

    /// The form that a case keeps. A preview keeps no text: how much fits depends on the scratch folder's path.
    pub fn abridged(self) -> Self {
        match &self.text {
            _ if self.status == Status::Preview => Self { text: None, ..self },
            Some(text) if units(text) > LONGEST_RECORDED_TEXT => {
                Self { units: Some(units(text)), ends_with: Some(end(text, RECORDED_END).into()), text: None, ..self }
            }
            _ => self,
        }
    }

    /// For a cut whose place differs from one scratch folder to the next.
    pub fn forget_cut_text(&mut self) {
        if self.status == Status::Prefix {
            (self.text, self.units, self.ends_with) = (None, None, None);
        }
    }

    fn is_met_by(&self, actual: &Self) -> bool {
        let text = actual.text.as_deref().unwrap_or_default();
        (&self.path, self.when, self.status) == (&actual.path, actual.when, actual.status) && self.is_text(text)
    }

    fn is_text(&self, text: &str) -> bool {
        match (&self.text, self.units, &self.ends_with) {
            (Some(whole), ..) => js_trim(whole) == text,
            (None, Some(length), Some(end)) => units(text) == length && text.ends_with(end),
            _ => self.status != Status::Whole,
        }
    }
}

impl fmt::Display for Load {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", format!("{:?}, {:?}", self.when, self.status).to_lowercase())?;
        match (&self.text, self.units, &self.ends_with) {
            (Some(text), ..) if units(text) <= EXCERPT => write!(f, ", {text:?}"),
            (Some(text), ..) => write!(f, ", {} characters ending {:?}", units(text), end(text, RECORDED_END)),
            (None, Some(length), Some(end)) => write!(f, ", {length} characters ending {end:?}"),
            _ => Ok(()),
        }
    }
}

/// A list of deliveries, and who gave it.
pub type Side<'a> = (&'a str, &'a [Load]);

/// How `actual` departs from `expected`, as indented lines, or `None` if they agree. Order is ignored.
pub fn difference((expected_name, expected): Side, (actual_name, actual): Side) -> Option<String> {
    let mut extra: Vec<&Load> = actual.iter().collect();
    let missing: Vec<&Load> =
        expected.iter().filter(|load| take(&mut extra, |it| load.is_met_by(it)).is_none()).collect();
    let mut pairs: Vec<_> =
        missing.into_iter().map(|load| (&load.path, Some(load), take(&mut extra, |it| it.path == load.path))).collect();
    pairs.extend(extra.into_iter().map(|load| (&load.path, None, Some(load))));

    let mut lines = Vec::new();
    for (path, expected, actual) in pairs {
        lines.push(format!("  {}", path.escape_debug()));
        let texts = expected.and_then(|load| load.text.as_deref()).zip(actual.and_then(|load| load.text.as_deref()));
        let parting = texts.and_then(|(left, right)| parting(left, right));
        for (name, load) in [(expected_name, expected), (actual_name, actual)] {
            lines.push(format!("    {name:>8}: {}", load.map_or("no such delivery".into(), Load::to_string)));
            if let Some((offset, text)) = parting.zip(load.and_then(|load| load.text.as_deref())) {
                let rest: String = text[offset..].chars().take(EXCERPT).collect();
                lines.push(format!("{:14}from character {}: {rest:?}", "", units(&text[..offset])));
            }
        }
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// The same, and where `is_ordered`, also whether the deliveries come in another order.
pub fn difference_in_order(is_ordered: bool, expected: Side, actual: Side) -> Option<String> {
    difference(expected, actual).or_else(|| {
        let line = |(name, loads): Side| {
            format!("    {name:>8}: {:?}", loads.iter().map(|load| &load.path).collect::<Vec<_>>())
        };
        let is_same = expected.1.iter().zip(actual.1).all(|(expected, actual)| expected.is_met_by(actual));
        (is_ordered && !is_same).then(|| format!("  the order\n{}\n{}", line(expected), line(actual)))
    })
}

fn take<'a>(loads: &mut Vec<&'a Load>, is_wanted: impl Fn(&Load) -> bool) -> Option<&'a Load> {
    loads.iter().position(|load| is_wanted(load)).map(|index| loads.remove(index))
}

/// The byte at which two texts part, if they are too long to be quoted whole.
fn parting(left: &str, right: &str) -> Option<usize> {
    let shared = left.chars().zip(right.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
    (left != right && units(left).max(units(right)) > EXCERPT).then_some(shared)
}

pub fn units(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

fn end(text: &str, chars: usize) -> &str {
    &text[text.char_indices().rev().take(chars).last().map_or(0, |(index, _)| index)..]
}

/// JavaScript trims the byte order mark and keeps U+0085; Rust does the opposite.
pub fn js_trim(text: &str) -> &str {
    text.trim_matches(|c: char| c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}'))
}

/// The names of the files that the invoked skills attach, as one load.
pub fn attached(mut names: Vec<String>) -> Option<Load> {
    names.sort();
    (!names.is_empty()).then(|| Load::new("(attached)".into(), When::Demand, Status::Whole, &names.join("\n")))
}
