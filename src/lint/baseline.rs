//! The findings that a team has agreed to live with, for as long as they do not grow.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use serde::Deserialize;

use super::Finding;
use crate::error::{Error, Result};
use crate::project::Project;
use crate::rule::Rule;
use crate::text::{Bytes, grouped};

pub const BASELINE_FILE: &str = "loadlint-baseline.toml";
pub const MAX_BASELINE: Bytes = Bytes(32 << 20);
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Baseline(BTreeMap<Key, Option<u64>>);

/// The rule is held by name: the file sorts by it, and one that a later release drops must still open.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    path: String,
    rule: String,
    subject: String,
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
    finding: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    path: String,
    rule: String,
    #[serde(default)]
    subject: String,
    size: Option<u64>,
}

fn key(project: &Project, finding: &Finding) -> Key {
    let path = project.display(finding.owner.as_ref().unwrap_or(&finding.path));
    Key { path, rule: finding.rule.name().into(), subject: finding.subject.clone() }
}

impl Baseline {
    /// A loss is never to be lived with.
    pub fn of(project: &Project, findings: &[Finding]) -> Self {
        let recorded = findings.iter().filter(|finding| finding.rule != Rule::TailLoss);
        Self::from_entries(recorded.map(|finding| (key(project, finding), finding.size)))
    }

    /// A merge can leave one entry twice; the larger size is the one that both sides passed with.
    fn from_entries(entries: impl Iterator<Item = (Key, Option<u64>)>) -> Self {
        let mut baseline = Self::default();
        for (key, size) in entries {
            let recorded = baseline.0.entry(key).or_default();
            *recorded = size.max(*recorded);
        }
        baseline
    }

    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let text = String::from_utf8_lossy(bytes);
        let damaged = |fault: toml::de::Error| Error::Syntax {
            path: path.to_owned(),
            text: text.to_string(),
            span: fault.span().unwrap_or_default(),
            cause: fault.message().trim().to_owned(),
            help: Some("mend this line, or delete the file and run `loadlint baseline`".into()),
        };
        match toml::from_str::<Header>(&text).map_err(damaged)?.version {
            VERSION => {}
            other => {
                return Err(Error::file(
                    path,
                    format!("has format version {other}, and this loadlint reads {VERSION}: upgrade loadlint"),
                ));
            }
        }
        let entries = toml::from_str::<Written>(&text).map_err(damaged)?.finding.into_iter();
        Ok(Self::from_entries(entries.map(|Entry { path, rule, subject, size }| (Key { path, rule, subject }, size))))
    }

    /// One table a finding, so that unchanged lines stand between the sizes that two branches change.
    pub fn to_toml(&self) -> String {
        // A JSON string is a TOML string, but for this one character.
        let quoted = |text: &str| serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f");
        let mut text = format!(
            "# Findings that `loadlint check` accepts until they grow. `loadlint baseline` tightens it.\nversion = {VERSION}\n"
        );
        for (key, size) in &self.0 {
            let subject = (!key.subject.is_empty()).then(|| format!("subject = {}\n", quoted(&key.subject)));
            let size = size.map(|size| format!("size = {size}\n"));
            let (path, rule) = (quoted(&key.path), quoted(&key.rule));
            write!(
                text,
                "\n[[finding]]\npath = {path}\nrule = {rule}\n{}{}",
                subject.unwrap_or_default(),
                size.unwrap_or_default()
            )
            .ok();
        }
        text
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// This baseline without what is gone `now`, and with each size that has shrunk. Only `loosen` adds or raises.
    ///
    /// The entries of paths that this run could not judge stay as they are.
    pub fn updated(&self, now: &Self, loosen: bool, is_unjudged: impl Fn(&str) -> bool) -> Self {
        let unjudged = self.0.iter().filter(|(key, _)| !now.0.contains_key(key) && is_unjudged(&key.path));
        let current = now
            .0
            .iter()
            .filter_map(|(key, &size)| Some((key, if loosen { size } else { size.min(self.recorded(key)?) })));
        let entries = unjudged.map(|(key, &size)| (key, size)).chain(current);
        Self::from_entries(entries.map(|(key, size)| (key.clone(), size)))
    }

    /// A file that was cut and has shrunk to just under the cap has not got a new fault.
    fn recorded(&self, key: &Key) -> Option<Option<u64>> {
        let worse = [Rule::PrefixOnly, Rule::PreviewOnly].into_iter().filter(|_| key.rule == Rule::NearCap.name());
        let mut earlier = worse.filter_map(|rule| self.0.get(&Key { rule: rule.name().into(), ..key.clone() }));
        self.0.get(key).or_else(|| earlier.next()).copied()
    }

    /// Removes the findings that it accepts and gives their number. One that has grown stays, and says so.
    pub fn apply(&self, project: &Project, findings: &mut Vec<Finding>) -> usize {
        let before = findings.len();
        findings.retain_mut(|finding| match (self.recorded(&key(project, finding)), finding.size) {
            _ if finding.rule == Rule::TailLoss => true,
            (None, _) => true,
            (Some(Some(recorded)), Some(size)) if size > recorded => {
                finding.message += &format!(" (grown past the baseline: {} to {})", grouped(recorded), grouped(size));
                true
            }
            (Some(_), _) => false,
        });
        before - findings.len()
    }
}
