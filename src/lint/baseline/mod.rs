//! The findings that a team has agreed to live with, for as long as they do not grow.
//!
//! A baseline is a set of entries, each a key with an amount. Most findings need one entry. A finding that has
//! [measures](super::Measure) needs one for each, so that a gain in one file cannot hide a loss in another.
//! This file judges findings and tightens entries. `format` reads and writes them, and `moves` follows moved files.

mod format;
mod moves;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use format::Stored;

use super::{Finding, Subject};
use crate::model::Project;
use crate::rule::Rule;
use crate::text::{Bytes, grouped};

pub const BASELINE_FILE: &str = "loadlint-baseline.toml";
pub const MAX_BASELINE: Bytes = Bytes(32 << 20);

/// How many causes of growth one finding lists.
const MAX_LISTED_GROWTH: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Baseline(BTreeMap<Key, Amount>);

/// The rule is held by name: the file sorts by it, and one that a later release drops must still open.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    path: String,
    rule: String,
    subject: String,
    table: Table,
}

/// Whether an entry stands for a whole finding or for one of its measures. Version 1 has only the first kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Table {
    Finding,
    Measure,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Amount {
    size: Option<u64>,
    /// By the name of the profile.
    lost: BTreeMap<String, u64>,
}

/// The entry that a finding, or one measure of it, needs today.
struct Need<'a> {
    key: Key,
    amount: Amount,
    leeway: u64,
    own_finding: Option<&'a Finding>,
}

enum Growth {
    /// There is no entry for it.
    New,
    Size {
        recorded: u64,
        now: u64,
    },
    Loss {
        profile: String,
        recorded: u64,
        now: u64,
    },
}

impl<'a> Need<'a> {
    fn of_whole(project: &Project, finding: &Finding) -> Self {
        let path = project.display(finding.owner.as_ref().unwrap_or(&finding.path));
        let key = Key {
            path,
            rule: finding.rule.name().into(),
            subject: finding.subject.as_str().into(),
            table: Table::Finding,
        };
        Self { key, amount: Amount { size: finding.size, lost: BTreeMap::new() }, leeway: 0, own_finding: None }
    }

    fn all_of(project: &Project, finding: &'a Finding) -> Vec<Self> {
        if finding.measures.is_empty() {
            return vec![Self::of_whole(project, finding)];
        }
        let needs = finding.measures.iter().map(|measure| Self {
            key: Key {
                path: project.display(&measure.path),
                rule: finding.rule.name().into(),
                subject: measure.subject.clone(),
                table: Table::Measure,
            },
            amount: Amount { size: measure.size, lost: measure.lost.clone() },
            leeway: measure.leeway,
            own_finding: measure.own_finding.as_deref(),
        });
        needs.collect()
    }

    /// Where the entry holds a profile's loss, that decides. Otherwise the size does.
    fn growth_from(&self, entry: &Amount) -> Option<Growth> {
        let larger = match (entry.size, self.amount.size) {
            (Some(recorded), Some(now)) if now > recorded => Some(Growth::Size { recorded, now }),
            _ => None,
        };
        let mut is_size_decisive = self.amount.lost.is_empty();
        for (profile, &now) in &self.amount.lost {
            match entry.lost.get(profile) {
                Some(&recorded) if now <= recorded => {}
                Some(&recorded) if now - recorded > self.leeway => {
                    return Some(Growth::Loss { profile: profile.clone(), recorded, now });
                }
                _ => is_size_decisive = true,
            }
        }
        if is_size_decisive { larger } else { None }
    }

    /// The entry to keep for a need that `entry` accepts. Leeway is never recorded, so that it cannot add up.
    fn tightened(&self, entry: &Amount) -> Amount {
        let mut amount = self.amount.clone();
        for (profile, lost) in &mut amount.lost {
            *lost = entry.lost.get(profile).map_or(*lost, |&recorded| recorded.min(*lost));
        }
        amount
    }
}

impl Growth {
    fn describe(&self, key: &Key, path_of_finding: &str) -> String {
        let is_elsewhere = key.table == Table::Measure && key.path != path_of_finding;
        let place = if is_elsewhere { format!(" in {}", key.path) } else { String::new() };
        match self {
            Self::New if is_elsewhere || key.subject.is_empty() => format!("{} is new to it", key.path),
            Self::New => format!("{} in {} is new to it", key.subject, key.path),
            Self::Size { recorded, now } => format!("{} to {}{place}", grouped(recorded), grouped(now)),
            Self::Loss { profile, recorded, now } => {
                format!("the text lost on {profile} went from {} to {}{place}", grouped(recorded), grouped(now))
            }
        }
    }
}

/// The rules that a file reported before it was shortened to where it reports `rule`.
fn worse_than(rule: &str) -> &'static [Rule] {
    match Rule::named(rule) {
        Some(Rule::NearCap) => &[Rule::PrefixOnly, Rule::PreviewOnly, Rule::SkippedFile],
        Some(Rule::PrefixOnly | Rule::PreviewOnly | Rule::OversizedLaunch | Rule::PaginatedRead) => {
            &[Rule::SkippedFile]
        }
        _ => &[],
    }
}

impl Baseline {
    /// Adds an entry. A merge can bring one key twice; the larger figures are those that both sides passed with.
    fn add(&mut self, key: Key, amount: Amount) {
        let entry = self.0.entry(key).or_default();
        entry.size = entry.size.max(amount.size);
        for (profile, lost) in amount.lost {
            let recorded = entry.lost.entry(profile).or_default();
            *recorded = lost.max(*recorded);
        }
    }

    fn entry_for(&self, key: &Key) -> Option<&Amount> {
        let of_worse = |rule: &Rule| {
            let entry = |table| self.0.get(&Key { rule: rule.name().into(), table, ..key.clone() });
            entry(Table::Measure).or_else(|| entry(Table::Finding))
        };
        self.0.get(key).or_else(|| worse_than(&key.rule).iter().find_map(of_worse))
    }

    fn growth(&self, need: &Need) -> Option<Growth> {
        self.entry_for(&need.key).map_or(Some(Growth::New), |entry| need.growth_from(entry))
    }

    /// What a finding needs and this baseline does not give. Nothing, if it is accepted.
    fn unmet<'a>(&self, project: &Project, finding: &'a Finding) -> Vec<(Need<'a>, Growth)> {
        let judge = |need: Need<'a>| self.growth(&need).map(|growth| (need, growth));
        let unmet: Vec<_> = Need::all_of(project, finding).into_iter().filter_map(judge).collect();
        // An entry from version 1 stands for the whole finding, until `loadlint baseline` replaces it.
        let whole = Need::of_whole(project, finding);
        // Version 1 also had one entry for all the clients that cut a file. The first client's finding still holds it.
        let is_a_further_cut = finding.rule == Rule::PrefixOnly && matches!(finding.subject, Subject::Client(_));
        if is_a_further_cut && self.0.contains_key(&Key { subject: String::new(), ..whole.key.clone() }) {
            return Vec::new();
        }
        if !unmet.is_empty() && self.0.contains_key(&whole.key) { Vec::from_iter(judge(whole)) } else { unmet }
    }

    /// Text that a change deletes unseen is never to be lived with.
    pub fn accepts(&self, project: &Project, finding: &Finding) -> bool {
        finding.rule != Rule::TailLoss && self.unmet(project, finding).is_empty()
    }

    /// This baseline without what is mended, and with each figure that has shrunk. Only `loosen` adds or raises.
    ///
    /// What it holds about the paths that this run could not judge in full stays.
    pub fn updated(
        &self,
        project: &Project,
        findings: &[Finding],
        loosen: bool,
        is_unjudged: impl Fn(&str) -> bool,
    ) -> Self {
        let mut updated = Self::default();
        for finding in findings.iter().filter(|finding| finding.rule != Rule::TailLoss) {
            let is_accepted = self.accepts(project, finding);
            for need in Need::all_of(project, finding) {
                let amount = match self.entry_for(&need.key) {
                    Some(entry) if !loosen && need.growth_from(entry).is_none() => need.tightened(entry),
                    _ if loosen || is_accepted => need.amount,
                    Some(entry) => entry.clone(),
                    None => continue,
                };
                updated.add(need.key, amount);
            }
            let whole = Need::of_whole(project, finding).key;
            if !loosen && !is_accepted && self.0.contains_key(&whole) {
                updated.add(whole.clone(), self.0[&whole].clone());
            }
        }
        for (key, old) in self.0.iter().filter(|(key, _)| is_unjudged(&key.path)) {
            let entry = updated.0.entry(key.clone()).or_insert_with(|| old.clone());
            for (profile, &lost) in &old.lost {
                entry.lost.entry(profile.clone()).or_insert(lost);
            }
        }
        updated
    }

    /// This baseline with all that a split changes: `parts` are the files that now hold the text of the `original`.
    ///
    /// What it did not accept before the split, it does not accept after.
    pub fn after_split(
        &self,
        (old_project, old_findings): (&Project, &[Finding]),
        (project, findings): (&Project, &[Finding]),
        original: &Path,
        parts: &[&Path],
    ) -> Self {
        let old_unmet = old_findings.iter().flat_map(|finding| self.unmet(old_project, finding));
        let refused: BTreeSet<Key> = old_unmet.map(|(need, _)| need.key).collect();
        let parts: BTreeSet<String> = parts.iter().map(|part| project.display(part)).collect();
        let was_refused = |key: &Key| {
            let path = if parts.contains(&key.path) { project.display(original) } else { key.path.clone() };
            refused.contains(&Key { path, ..key.clone() })
        };
        let mut carried = self.clone();
        for finding in findings.iter().filter(|finding| !was_refused(&Need::of_whole(project, finding).key)) {
            for need in Need::all_of(project, finding) {
                if !was_refused(&need.key) && self.growth(&need).is_some() {
                    carried.add(need.key, need.amount);
                }
            }
        }
        carried
    }

    /// Removes the findings that it accepts and gives their number. One that has grown stays, and says so first.
    pub fn apply(&self, project: &Project, findings: &mut Vec<Finding>) -> usize {
        let before = findings.len();
        findings.retain(|finding| !self.accepts(project, finding));
        for finding in findings.iter_mut().filter(|finding| finding.rule != Rule::TailLoss) {
            if let Some(grown) = self.as_grown(project, finding) {
                *finding = grown;
            }
        }
        before - findings.len()
    }

    /// How to report a finding that is not accepted, unless the baseline knows nothing of it.
    fn as_grown(&self, project: &Project, finding: &Finding) -> Option<Finding> {
        let unmet = self.unmet(project, finding);
        let new = unmet.iter().filter(|(_, growth)| matches!(growth, Growth::New)).count();
        if new == finding.measures.len().max(1) {
            return None;
        }
        let mut grown = unmet.first()?.0.own_finding.unwrap_or(finding).clone();
        let path = project.display(&grown.path);
        let mut causes: Vec<String> =
            unmet.iter().take(MAX_LISTED_GROWTH).map(|(need, growth)| growth.describe(&need.key, &path)).collect();
        if unmet.len() > causes.len() {
            causes.push(format!("and {} more", grouped(unmet.len() - causes.len())));
        }
        grown.severity = finding.severity;
        grown.message = format!("this has grown past the baseline: {}\n{}", causes.join("; "), grown.message);
        grown.has_grown = true;
        Some(grown)
    }
}
