//! The baseline as TOML, with or without git's conflict markers in it.
//!
//! Version 2 adds `[[measure]]` tables to version 1. A `[[finding]]` table means the same in both.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::{Amount, Baseline, Key, Table};
use crate::error::{Error, Result};

const VERSION: u32 = 2;

/// The length of git's conflict markers, unless `conflict-marker-size` makes them longer.
const MIN_MARKER: usize = 7;

/// What the file holds.
pub struct Stored {
    /// After a conflict: every entry of either side.
    pub baseline: Baseline,
    pub has_conflict: bool,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    finding: Vec<WrittenEntry>,
    #[serde(default)]
    measure: Vec<WrittenEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenEntry {
    path: String,
    rule: String,
    #[serde(default)]
    subject: String,
    size: Option<u64>,
    #[serde(default)]
    lost: BTreeMap<String, u64>,
}

impl Stored {
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let Some([ours, theirs]) = sides_of_conflict(&String::from_utf8_lossy(bytes)) else {
            return Ok(Self { baseline: Baseline::parse(path, bytes)?, has_conflict: false });
        };
        let mut baseline = Baseline::parse(path, ours.as_bytes())?;
        for (key, amount) in Baseline::parse(path, theirs.as_bytes())?.0 {
            baseline.add(key, amount);
        }
        Ok(Self { baseline, has_conflict: true })
    }
}

/// The text as each side has it, if it holds conflicts and each is complete.
///
/// The lines that a side lacks are left blank, so that an error names the right line.
fn sides_of_conflict(text: &str) -> Option<[String; 2]> {
    #[derive(Clone, Copy, PartialEq)]
    enum Region {
        Shared,
        Ours,
        Base,
        Theirs,
    }
    let (mut sides, mut region, mut marker_length) = ([String::new(), String::new()], Region::Shared, 0);
    for line in text.lines() {
        let sign = line.bytes().next();
        let length = line.bytes().take_while(|&byte| Some(byte) == sign).count();
        // The base can hold a conflict of its own, which git gives longer markers.
        let next = match (region, sign) {
            (Region::Shared, Some(b'<')) if length >= MIN_MARKER => {
                marker_length = length;
                Region::Ours
            }
            (Region::Ours, Some(b'|')) if length == marker_length => Region::Base,
            (Region::Ours | Region::Base, Some(b'=')) if length == marker_length => Region::Theirs,
            (Region::Theirs, Some(b'>')) if length == marker_length => Region::Shared,
            _ => region,
        };
        for (side, own) in sides.iter_mut().zip([Region::Ours, Region::Theirs]) {
            if next == region && (region == Region::Shared || region == own) {
                side.push_str(line);
            }
            side.push('\n');
        }
        region = next;
    }
    (marker_length > 0 && region == Region::Shared).then_some(sides)
}

impl Baseline {
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let text = String::from_utf8_lossy(bytes);
        let damaged = |fault: toml::de::Error| Error::Syntax {
            path: path.to_owned(),
            text: text.to_string(),
            span: fault.span().unwrap_or_default(),
            cause: fault.message().trim().to_owned(),
            help: Some("mend this line, or delete the file and run `loadlint baseline`".into()),
        };
        let version = toml::from_str::<Header>(&text).map_err(damaged)?.version;
        if !(1..=VERSION).contains(&version) {
            let cause =
                format!("has format version {version}, and this loadlint reads 1 to {VERSION}: upgrade loadlint");
            return Err(Error::file(path, cause));
        }
        let written = toml::from_str::<Written>(&text).map_err(damaged)?;
        let mut baseline = Self::default();
        for (table, entries) in [(Table::Finding, written.finding), (Table::Measure, written.measure)] {
            for WrittenEntry { path, rule, subject, size, lost } in entries {
                baseline.add(Key { path, rule, subject, table }, Amount { size, lost });
            }
        }
        Ok(baseline)
    }

    /// One table an entry, so that unchanged lines stand between the figures that two branches change.
    pub fn to_toml(&self) -> String {
        // A JSON string is a TOML string, but for this one character.
        let quoted = |text: &str| serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f");
        let mut text = format!(
            "# Findings that `loadlint check` accepts until they grow. `loadlint baseline` tightens it.\nversion = {VERSION}\n"
        );
        for (key, amount) in &self.0 {
            let table = match key.table {
                Table::Finding => "finding",
                Table::Measure => "measure",
            };
            text += &format!("\n[[{table}]]\npath = {}\nrule = {}\n", quoted(&key.path), quoted(&key.rule));
            if !key.subject.is_empty() {
                text += &format!("subject = {}\n", quoted(&key.subject));
            }
            if let Some(size) = amount.size {
                text += &format!("size = {size}\n");
            }
            if !amount.lost.is_empty() {
                let losses: Vec<String> =
                    amount.lost.iter().map(|(profile, lost)| format!("{} = {lost}", quoted(profile))).collect();
                text += &format!("lost = {{ {} }}\n", losses.join(", "));
            }
        }
        text
    }
}

#[test]
fn the_manual_shows_the_format_as_it_is_written() {
    let page = include_str!("../../../docs/baseline.md").replace("\r\n", "\n");
    let example = page.split_once("```toml\n").unwrap().1.split_once("```").unwrap().0;
    assert!(Baseline::parse(Path::new("baseline"), example.as_bytes()).unwrap().to_toml().ends_with(example));
}
