//! Carrying entries to the place that their files have moved to.
//!
//! A path has moved if it is gone, and a finding without an entry names a file with much the same text. Where there is
//! no text to compare (a folder, or a shallow clone), the figures must be equal instead. A path moves to one place
//! only, so a copy is new. Nothing is read unless there are both spare entries and findings that lack one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::{Amount, Baseline, Key, Need, Table, worse_than};
use crate::lint::Finding;
use crate::model::Project;
use crate::paths;
use crate::rule::{Rule, Severity};
use crate::text::Bytes;
use crate::tree::{Contents, Kind, Tree};

/// The largest file whose text is compared.
const MAX_COMPARED: Bytes = Bytes(8 << 20);
/// Past this many pairs, only files with equal text are matched, since each pair costs a comparison.
const MAX_PAIRS: usize = 40_000;
/// The share of their text that two files must have in common. Git asks as much of a rename.
const MIN_LIKENESS_PERCENT: usize = 50;

/// Gives the last version that history has of each deleted path, up to a size.
type History<'a> = &'a dyn Fn(&[&Path], Bytes) -> Vec<Option<Contents>>;
type Entries = BTreeMap<Key, Amount>;

impl Baseline {
    /// This baseline with each entry at the place where its finding now is.
    pub fn after_moves(&self, project: &Project, findings: &[Finding], tree: &dyn Tree, history: History) -> Self {
        let (mut used, mut lacking) = (BTreeSet::new(), Entries::new());
        for finding in findings.iter().filter(|finding| finding.rule != Rule::TailLoss) {
            let is_open = finding.severity > Severity::Note && !self.accepts(project, finding);
            for need in Need::all_of(project, finding).into_iter().chain([Need::of_whole(project, finding)]) {
                if self.0.contains_key(&need.key) {
                    used.insert(need.key);
                } else if is_open {
                    lacking.insert(need.key, need.amount);
                }
            }
        }
        let mut carried = self.clone();
        if lacking.is_empty() {
            return carried;
        }
        let mut spare = self.0.clone();
        spare.retain(|key, _| !used.contains(key));
        let moved = moved_paths(&spare, &lacking, tree, history);
        spare.retain(|key, amount| {
            let Some(new) = new_key(key, &moved, &lacking, &project.root) else { return true };
            lacking.remove(&new);
            carried.0.remove(key);
            carried.add(new, amount.clone());
            false
        });
        for key in lacking.into_keys() {
            if let Some(amount) = self.budget_of_related_folder(&key, &spare) {
                carried.add(key, amount.clone());
            }
        }
        carried
    }

    /// The touch total that a folder takes over from another.
    ///
    /// A new scope sets a folder apart from the one above it, and a narrower or wider scope leaves an entry spare. The
    /// root does not share an entry that it still uses: the folders below it may well have been within the budget.
    fn budget_of_related_folder<'a>(&'a self, key: &Key, spare: &'a Entries) -> Option<&'a Amount> {
        if key.table != Table::Measure || key.rule != Rule::OverBudget.name() {
            return None;
        }
        let mut above = key.path.rmatch_indices('/').map(|(end, _)| &key.path[..end]);
        let of_folder_above = above.find_map(|path| self.0.get(&Key { path: path.into(), ..key.clone() }));
        let is_related = |old: &Key| {
            (old.table, &old.rule, &old.subject) == (key.table, &key.rule, &key.subject)
                && (old.path == "." || key.path == "." || Path::new(&old.path).starts_with(&key.path))
        };
        let related = spare.iter().filter(|(old, _)| is_related(old)).map(|(_, amount)| amount);
        related.chain(of_folder_above).max_by_key(|amount| amount.size)
    }
}

/// The key among the `lacking` that an entry has after the moves. A subject that is a path can move too.
fn new_key(key: &Key, moved: &BTreeMap<String, String>, lacking: &Entries, root: &Path) -> Option<Key> {
    let path = moved.get(&key.path).unwrap_or(&key.path);
    // A relative import names another path once its file has moved.
    let (old_file, new_file) = (paths::join(root, &key.path), paths::join(root, path));
    let route = paths::route(paths::parent(&old_file), &paths::join(root, &key.subject));
    let carried_along = paths::display(root, &paths::join(paths::parent(&new_file), route));
    let subjects = moved.get(&key.subject).into_iter().chain([&key.subject, &carried_along]);
    let mut keys = subjects.map(|subject| Key { path: path.clone(), subject: subject.clone(), ..key.clone() });
    keys.find(|new| lacking.contains_key(new)).or_else(|| {
        // The file was shortened as well, and now has a milder finding that this entry covers.
        let milder =
            Key { path: path.clone(), rule: Rule::NearCap.name().into(), table: Table::Finding, ..key.clone() };
        let is_covered = worse_than(&milder.rule).iter().any(|rule| rule.name() == key.rule);
        (is_covered && lacking.contains_key(&milder)).then_some(milder)
    })
}

/// A path that some entries name.
struct Place<'a> {
    name: &'a str,
    entries: Vec<(&'a Key, &'a Amount)>,
    /// Its lines, trimmed so that line ends do not count. Empty if there is no text to compare.
    lines: BTreeSet<String>,
}

impl<'a> Place<'a> {
    /// The paths of the `entries`, and those of their subjects that `is_path` accepts.
    fn all(entries: &'a Entries, is_path: impl Fn(&Key) -> bool) -> Vec<Self> {
        let mut by_name: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for (key, amount) in entries {
            by_name.entry(&key.path).or_default().push((key, amount));
            if !key.subject.is_empty() && is_path(key) {
                by_name.entry(&key.subject).or_default();
            }
        }
        by_name.into_iter().map(|(name, entries)| Self { name, entries, lines: BTreeSet::new() }).collect()
    }

    fn take_text(&mut self, contents: Option<Contents>) {
        // Git's listing of a folder holds NUL, as binary files do.
        if let Some(Contents::Bytes(bytes)) = contents
            && !bytes.contains(&0)
        {
            self.lines = String::from_utf8_lossy(&bytes).lines().map(|line| line.trim().to_owned()).collect();
        }
    }

    /// How many names the two paths share at their ends.
    fn shared_ending(&self, other: &Self) -> usize {
        self.name.rsplit('/').zip(other.name.rsplit('/')).take_while(|(a, b)| a == b).count()
    }

    /// In percent. With `only_equal`, text that differs at all counts as nothing.
    fn likeness(&self, other: &Self, only_equal: bool) -> usize {
        if self.lines.is_empty() || other.lines.is_empty() {
            return if self.has_equal_figures(other) { MIN_LIKENESS_PERCENT } else { 0 };
        }
        if only_equal {
            return if self.lines == other.lines { 100 } else { 0 };
        }
        let length = |line: &String| line.len() + 1;
        let shared: usize = self.lines.intersection(&other.lines).map(length).sum();
        let total = |place: &Self| place.lines.iter().map(length).sum::<usize>();
        shared * 100 / total(self).max(total(other))
    }

    fn has_equal_figures(&self, other: &Self) -> bool {
        self.entries.iter().any(|&(key, amount)| {
            // No figure, or a count of one, says too little by itself.
            let is_telling = amount.size > Some(1) || !amount.lost.is_empty() || self.shared_ending(other) > 0;
            is_telling
                && other.entries.iter().any(|&(new, now)| (new.table, &new.rule, now) == (key.table, &key.rule, amount))
        })
    }
}

/// The new path of each old one.
fn moved_paths(spare: &Entries, lacking: &Entries, tree: &dyn Tree, history: History) -> BTreeMap<String, String> {
    let absolute = |name: &str| paths::join(tree.root(), name);
    // The listing holds nothing outside the project or behind a link, whatever path the baseline names.
    let kind = |name: &str| Some(tree.listing()?.node(&absolute(name))?.kind);
    let names_a_file = |key: &Key| kind(&key.subject) == Some(Kind::File);
    let rules_about_files: HashSet<&str> =
        lacking.keys().filter(|key| names_a_file(key)).map(|key| key.rule.as_str()).collect();
    let mut gone = Place::all(spare, |key| rules_about_files.contains(key.rule.as_str()));
    gone.retain(|place| {
        let path = absolute(place.name);
        // A checkout may rightly lack a personal file, and a link may be left where a file was.
        paths::is_within(tree.root(), &path)
            && matches!(kind(place.name), None | Some(Kind::Link))
            && !(tree.is_sparse() && tree.is_personal(&path))
    });
    if gone.is_empty() {
        return BTreeMap::new();
    }
    let old_paths: Vec<PathBuf> = gone.iter().map(|place| absolute(place.name)).collect();
    let versions = history(&old_paths.iter().map(PathBuf::as_path).collect::<Vec<_>>(), MAX_COMPARED);
    gone.iter_mut().zip(versions).for_each(|(place, version)| place.take_text(version));

    let mut arrived = Place::all(lacking, names_a_file);
    let files: Vec<&mut Place> = arrived.iter_mut().filter(|place| kind(place.name) == Some(Kind::File)).collect();
    let new_paths: Vec<PathBuf> = files.iter().map(|place| absolute(place.name)).collect();
    let contents = tree.read(&new_paths.iter().map(PathBuf::as_path).collect::<Vec<_>>(), MAX_COMPARED);
    files.into_iter().zip(contents).for_each(|(place, contents)| place.take_text(contents.ok()));
    best_pairs(&gone, &arrived)
}

/// Pairs the most alike first, and uses each place once.
fn best_pairs(gone: &[Place], arrived: &[Place]) -> BTreeMap<String, String> {
    let only_equal = gone.len().saturating_mul(arrived.len()) > MAX_PAIRS;
    let mut pairs = Vec::new();
    for old in gone {
        for new in arrived {
            let likeness = old.likeness(new, only_equal);
            if likeness >= MIN_LIKENESS_PERCENT {
                pairs.push((Reverse(likeness), Reverse(old.shared_ending(new)), old.name, new.name));
            }
        }
    }
    pairs.sort_unstable();
    let (mut moved, mut taken) = (BTreeMap::new(), HashSet::new());
    for (_, _, old, new) in pairs {
        if !moved.contains_key(old) && taken.insert(new) {
            moved.insert(old.to_owned(), new.to_owned());
        }
    }
    moved
}
