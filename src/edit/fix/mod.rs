//! Planning the repairs that findings carry: all that can be made without losing text.
//!
//! A *round* makes, in memory, the repairs that do not touch each other. A *trial* goes round until no repair is left,
//! and then looks for `losses`. A *pass* repeats the trial, each time without the repairs to blame, until nothing is
//! lost. Those are held back, and get another chance in the next pass.

mod effects;
mod losses;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use self::effects::Effects;
use self::losses::Loss;
use super::Change;
use super::change::{edited, overlay};
use crate::engine::Site;
use crate::error::{Error, Result};
use crate::lint::{Edit, Finding, Subject};
use crate::model::{Project, Survey};
use crate::rule::Rule;
use crate::text::Bytes;
use crate::tree::{Resolved, Tree, resolve};

/// One repair can uncover another, as when a mended import brings in a file with faults of its own. Imports go four
/// hops deep, so real chains are far shorter than this.
const MAX_ROUNDS: usize = 32;

#[derive(Default)]
pub struct Plan {
    pub changes: Vec<Change>,
    pub repairs: Vec<Repair>,
    pub held: Vec<Held>,
    /// How the repairs change what loads.
    pub effects: Vec<String>,
}

#[derive(Clone)]
pub struct Repair {
    pub rule: Rule,
    pub line: usize,
    /// The finding's message.
    pub fault: String,
    key: Key,
}

pub struct Held {
    pub repair: Repair,
    pub reason: String,
    /// The file to split so that the repair can be made.
    pub split: Option<PathBuf>,
}

/// What is made or held back as one.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    path: PathBuf,
    /// `None` for all the repairs of one frontmatter: half of them can leave a rule that never loads.
    subject: Option<Subject>,
}

impl Key {
    fn of_frontmatter(path: &Path) -> Self {
        Self { path: path.to_owned(), subject: None }
    }
}

impl Repair {
    pub fn path(&self) -> &Path {
        &self.key.path
    }
}

/// Whether the command was asked about a finding.
pub type Covers<'a> = &'a dyn Fn(&Survey, &Finding) -> bool;

/// The files that are rewritten so far, by real path.
type Written = BTreeMap<PathBuf, Change>;

/// `project` is the site's, as it stands.
pub fn plan(site: Site, project: &Project, covers: Covers) -> Result<Plan> {
    let fixer = Fixer { site, covers };
    let first = Survey::new(project);
    let (mut written, mut plan) = (Written::new(), Plan::default());
    let mut latest: Option<Project> = None;
    // What was held back may be safe once the rest is made. The last pass finds nothing to do, as a second run will.
    for _ in 0..MAX_ROUNDS {
        let survey = latest.as_ref().map(Survey::new);
        let (trial, held) = fixer.pass(&written, survey.as_ref().unwrap_or(&first))?;
        let is_done = trial.repairs.is_empty() || held.is_empty();
        plan.held = held.into_iter().chain(trial.unwritable).collect();
        plan.repairs.extend(trial.repairs);
        written = trial.written;
        latest = trial.project.or(latest);
        if is_done {
            if let Some(last) = &latest {
                plan.effects = Effects { before: &first, after: &Survey::new(last) }.describe(&plan.repairs);
            }
            plan.changes = written.into_values().filter(|it| it.before.as_ref() != Some(&it.after)).collect();
            plan.repairs.sort_by(|a, b| (a.path(), a.line).cmp(&(b.path(), b.line)));
            return Ok(plan);
        }
    }
    Err(endless())
}

fn endless() -> Error {
    Error::with_help(format!("the repairs do not come to an end in {MAX_ROUNDS} rounds"), "nothing was changed")
}

struct Fixer<'a> {
    site: Site<'a>,
    covers: Covers<'a>,
}

/// Some repairs, made in memory until no more of them turn up.
#[derive(Default)]
struct Trial {
    written: Written,
    /// `None` if nothing was repaired.
    project: Option<Project>,
    repairs: Vec<Repair>,
    unwritable: Vec<Held>,
    losses: Vec<Loss>,
}

impl Fixer<'_> {
    fn project(&self, written: &Written) -> Result<Project> {
        Site { tree: &overlay(self.site.tree, written.values()), ..self.site }.project()
    }

    /// Tries every repair at once, and again without those that lose text, so the cost does not grow with their number.
    fn pass(&self, written: &Written, before: &Survey) -> Result<(Trial, Vec<Held>)> {
        let (mut held, mut banned) = (Vec::new(), HashSet::new());
        loop {
            let trial = self.trial(written, before, &|key| !banned.contains(key))?;
            if trial.losses.is_empty() {
                return Ok((trial, held));
            }
            let made: HashSet<&Key> = trial.repairs.iter().map(|repair| &repair.key).collect();
            let blamed = trial
                .losses
                .iter()
                .filter_map(|loss| Some((loss.suspects.iter().find(|key| made.contains(key))?.clone(), loss.clone())));
            let mut blamed: Vec<(Key, Loss)> = blamed.collect();
            if blamed.is_empty() {
                blamed.push(self.bisect(written, before, &trial)?);
            }
            let mut repairs: HashMap<&Key, &Repair> =
                trial.repairs.iter().rev().map(|repair| (&repair.key, repair)).collect();
            for (key, Loss { reason, split, .. }) in blamed {
                held.extend(repairs.remove(&key).map(|repair| Held { repair: repair.clone(), reason, split }));
                banned.insert(key);
            }
        }
    }

    /// The first repair with which text is lost, when the loss itself points at none.
    fn bisect(&self, written: &Written, before: &Survey, failed: &Trial) -> Result<(Key, Loss)> {
        let mut seen = HashSet::new();
        let keys: Vec<&Key> = failed.repairs.iter().map(|repair| &repair.key).filter(|key| seen.insert(*key)).collect();
        let (mut safe, mut harmful, mut loss) = (0, keys.len(), failed.losses[0].clone());
        while harmful - safe > 1 {
            let middle = safe.midpoint(harmful);
            let allowed: HashSet<&Key> = keys[..middle].iter().copied().collect();
            match self.trial(written, before, &|key| allowed.contains(key))?.losses.into_iter().next() {
                Some(found) => (harmful, loss) = (middle, found),
                None => safe = middle,
            }
        }
        Ok((keys[harmful - 1].clone(), loss))
    }

    fn trial(&self, written: &Written, before: &Survey, is_allowed: &dyn Fn(&Key) -> bool) -> Result<Trial> {
        let mut trial = Trial { written: written.clone(), ..Trial::default() };
        if !self.round(&mut trial, before, is_allowed)? {
            return Ok(trial);
        }
        for _ in 0..MAX_ROUNDS {
            let project = self.project(&trial.written)?;
            let survey = Survey::new(&project);
            if !self.round(&mut trial, &survey, is_allowed)? {
                trial.losses = Effects { before, after: &survey }.losses(self.site.tree);
                return Ok(Trial { project: Some(project), ..trial });
            }
        }
        Err(endless())
    }

    /// Makes the repairs that do not touch each other, and says whether there were any.
    fn round(&self, trial: &mut Trial, survey: &Survey, is_allowed: &dyn Fn(&Key) -> bool) -> Result<bool> {
        // A repair adds no file, so the tree on disk answers all that the rules ask of one.
        let (tree, mut findings) = (self.site.tree, self.site.findings(survey, &[]));
        findings.retain(|finding| !finding.fix.is_empty() && (self.covers)(survey, finding));
        findings.sort_by(|a, b| (&a.path, a.offset()).cmp(&(&b.path, b.offset())));

        trial.unwritable.clear();
        let (made, mut rewritten) = (trial.repairs.len(), HashSet::new());
        for findings in findings.chunk_by(|a, b| a.path == b.path) {
            let Some(place) = &findings[0].place else { continue };
            let text = place.source.text();
            let repairs = findings.iter().map(|it| (it, repair(it))).filter(|(_, repair)| is_allowed(&repair.key));
            let path = match writable(tree, &trial.written, &findings[0].path, text) {
                // A second name for a file that this round has rewritten waits for the next.
                Ok(path) if rewritten.insert(path.clone()) => path,
                Ok(_) => continue,
                Err(reason) => {
                    trial.unwritable.extend(repairs.map(|(_, repair)| Held {
                        repair,
                        reason: reason.into(),
                        split: None,
                    }));
                    continue;
                }
            };
            let mut edits: BTreeMap<usize, &Edit> = BTreeMap::new();
            for (finding, repair) in repairs {
                let is_clear = |edit: &Edit| {
                    edits.range(..=edit.span.end).next_back().is_none_or(|(_, other)| other.span.end < edit.span.start)
                };
                if finding.fix.iter().all(is_clear) && finding.fix.iter().any(|it| text[it.span.clone()] != it.text) {
                    edits.extend(finding.fix.iter().map(|edit| (edit.span.start, edit)));
                    trial.repairs.push(repair);
                }
            }
            if !edits.is_empty() {
                let unchanged = || Change { path: path.clone(), before: Some(text.to_owned()), after: String::new() };
                trial.written.entry(path.clone()).or_insert_with(unchanged).after = edited(text, edits.into_values());
            }
        }
        Ok(trial.repairs.len() > made)
    }
}

fn repair(finding: &Finding) -> Repair {
    let is_frontmatter = matches!(finding.rule, Rule::ScopeIgnored | Rule::DeadScope);
    let key = Key { path: finding.path.clone(), subject: (!is_frontmatter).then(|| finding.subject.clone()) };
    Repair { rule: finding.rule, line: finding.line(), fault: finding.message.clone(), key }
}

/// The real path of a file that was read as `text`, or why it must be left alone.
fn writable(tree: &dyn Tree, written: &Written, path: &Path, text: &str) -> std::result::Result<PathBuf, &'static str> {
    let root = tree.root();
    let Ok(Resolved::Found(real, _)) = resolve(tree, true, root, path.strip_prefix(root).unwrap_or(path)) else {
        return Err("the file lies outside the project");
    };
    if written.contains_key(&real) {
        return Ok(real);
    }
    if tree.is_personal(&real) {
        return Err("git ignores the file or it is in a submodule, so a change could not be reviewed or undone");
    }
    match tree.read_whole(&real, Bytes::of(text)) {
        Ok(Some(bytes)) if bytes == text.as_bytes() => Ok(real),
        Ok(Some(bytes)) if std::str::from_utf8(&bytes).is_err() => {
            Err("the file is not UTF-8, and a rewrite would damage it")
        }
        _ => Err("the file has changed since it was read"),
    }
}
