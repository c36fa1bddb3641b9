//! For each folder, the file whose touch brings in the most.
//!
//! Only a folder that has instruction files, or that a scope names, counts as one: the others are part of the nearest
//! such folder above them. So a new folder of source files changes nothing.
//!
//! Playing out a touch for every file would cost files times rules. Instead each file gets a cheap upper bound, and
//! only those whose bound beats both the limit and their folder's best so far are played out.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::launch::Launch;
use crate::clients::claude::ClaudeProject;
use crate::clients::claude::scope::{Pattern, Search};
use crate::clients::claude::settings::Start;
use crate::model::{Delivery, Profile, StartAt};
use crate::paths;
use crate::text::fold_case;
use crate::tree::Tree;

pub struct Heaviest<'p> {
    pub folder: PathBuf,
    pub touched: PathBuf,
    pub weight: u64,
    pub deliveries: Vec<Delivery<'p>>,
}

/// Which touches are looked for.
#[derive(Clone, Copy)]
pub enum Wanted {
    /// The heaviest of each folder in which one weighs more than this.
    Over(u64),
    /// The heaviest of all. Some lighter ones may come with it.
    Heaviest,
}

/// The most that touching a file can bring in. Files with the same `class` have the same folder and match the same
/// patterns, so one touch answers for them all.
#[derive(Clone, Copy, Default)]
struct Bound {
    weight: u64,
    class: u64,
}

impl Bound {
    fn add(&mut self, weight: u64, trait_of_class: impl Hash) {
        let mut hasher = DefaultHasher::new();
        trait_of_class.hash(&mut hasher);
        *self = Self { weight: self.weight + weight, class: self.class.wrapping_add(hasher.finish()) };
    }
}

/// The heaviest touch of all, in characters, after a launch in the root.
pub fn heaviest_touch<'p>(project: &'p ClaudeProject, tree: &dyn Tree, profile: &'p Profile) -> Option<Heaviest<'p>> {
    let search = Search::new(tree.listing()?, project.files().filter_map(|(_, file)| file.scope()));
    let weigh = |delivery: &Delivery| delivery.fate(profile).loaded.0 as u64;
    let is_personal = |path: &Path| tree.is_personal(path);
    let start = project.starts.first()?;
    let touches = heaviest_touches(project, start, profile, &search, Wanted::Heaviest, &is_personal, &weigh);
    touches.into_iter().min_by_key(|touch| (Reverse(touch.weight), touch.folder.clone()))
}

/// At most one touch for each folder.
pub fn heaviest_touches<'p>(
    project: &'p ClaudeProject,
    start: &'p Start,
    profile: &'p Profile,
    search: &Search,
    wanted: Wanted,
    is_personal: &(dyn Fn(&Path) -> bool + Sync),
    weigh: &(dyn Fn(&Delivery) -> u64 + Sync),
) -> Vec<Heaviest<'p>> {
    let (launch, _) = Launch::play(project, StartAt::Folder(&start.folder), false, &[profile]);
    // What the start and the folders above it offer is weighed by its patterns, further down.
    let nested_in = |folder: &Path| match paths::is_within(folder, &start.folder) {
        true => Vec::new(),
        false => launch.session().touch_any_in(folder).deliveries,
    };
    let files: Vec<(usize, usize)> = search.files_under(&start.folder).collect();
    let indices = files.first().map_or(0, |(file, _)| *file)..files.last().map_or(0, |(file, _)| file + 1);
    let mut bounds = vec![Bound::default(); indices.len()];
    let mut by_folder: HashMap<usize, Bound> = HashMap::new();
    let mut by_nearest: HashMap<&Path, u64> = HashMap::new();
    for siblings in files.chunk_by(|a, b| a.1 == b.1) {
        let bound = by_folder.entry(siblings[0].1).or_insert_with_key(|&folder| {
            let mut bound = Bound::default();
            if let Some(nearest) = search.path(folder).ancestors().find_map(|up| project.folder_at(up)) {
                let most = || nested_in(&nearest.path).iter().map(weigh).sum();
                bound.add(*by_nearest.entry(&nearest.path).or_insert_with(most), nearest.path.as_os_str());
            }
            bound
        });
        siblings.iter().for_each(|(file, _)| bounds[file - indices.start] = *bound);
    }

    // A pattern that many rules share is searched for once. Those of nested rules only tell classes apart.
    let mut patterns: HashMap<(&Path, &Pattern), u64> = HashMap::new();
    let nested = by_nearest.keys().flat_map(|folder| nested_in(folder));
    for delivery in launch.session().touch_any_in(&start.folder).deliveries.into_iter().chain(nested) {
        let is_outer = paths::is_within(delivery.route.folder, &start.folder);
        for pattern in project[delivery.file].scope().into_iter().flat_map(|scope| scope.patterns()) {
            let weight = if is_outer && !pattern.is_negated() { weigh(&delivery) } else { 0 };
            *patterns.entry((delivery.route.folder, pattern)).or_default() += weight;
        }
    }
    let folded = |path: &Path| fold_case(&paths::slashed(path)).into_owned();
    let named: HashSet<String> =
        patterns.keys().map(|(folder, pattern)| folded(&paths::join(folder, pattern.spelled_out()))).collect();
    for (index, ((folder, pattern), weight)) in patterns.into_iter().enumerate() {
        for hit in search.hits(folder, &start.folder, pattern) {
            if indices.contains(&hit.file) {
                bounds[hit.file - indices.start].add(weight, (index, hit.depth));
            }
        }
    }

    let limit = if let Wanted::Over(limit) = wanted { limit } else { 0 };
    let bound_of = |file: usize| bounds[file - indices.start];
    let mut suspects: BTreeMap<PathBuf, Vec<usize>> = BTreeMap::new();
    for siblings in files.chunk_by(|a, b| a.1 == b.1) {
        let mut over = siblings.iter().map(|&(file, _)| file).filter(|&file| bound_of(file).weight > limit).peekable();
        if over.peek().is_some() {
            let path = search.path(siblings[0].1);
            let counted = path.ancestors().find(|up| project.folder_at(up).is_some() || named.contains(&folded(up)));
            suspects.entry(counted.unwrap_or(&project.root).to_owned()).or_default().extend(over);
        }
    }

    let heaviest_in = |(folder, mut files): (PathBuf, Vec<usize>), limit: u64| {
        files.sort_unstable_by_key(|&file| (Reverse(bound_of(file).weight), file));
        let mut played = HashSet::new();
        let mut best: Option<Heaviest> = None;
        for file in files {
            let (bound, to_beat) = (bound_of(file), best.as_ref().map_or(limit, |best| best.weight));
            if bound.weight <= to_beat {
                break;
            }
            if played.contains(&bound.class) {
                continue;
            }
            let touched = search.path(file);
            // What only this machine has must not change the answer.
            if is_personal(&touched) {
                continue;
            }
            let outcome = launch.session().touch_approved(&touched);
            if outcome.refusal.is_some() {
                continue;
            }
            // An instruction file does not bring itself in, so it cannot speak for its class.
            if project.file_at(&touched).is_none() && !search.is_link(file) {
                played.insert(bound.class);
            }
            let weight = outcome.deliveries.iter().map(weigh).sum();
            if weight > to_beat {
                best = Some(Heaviest { folder: folder.clone(), touched, weight, deliveries: outcome.deliveries });
            }
        }
        best
    };
    if matches!(wanted, Wanted::Over(_)) {
        return suspects.into_par_iter().filter_map(|suspect| heaviest_in(suspect, limit)).collect();
    }
    // The most promising folder comes first, and each later one must at least equal the best so far.
    let mut suspects: Vec<_> = suspects.into_iter().collect();
    suspects.sort_by_cached_key(|(_, files)| Reverse(files.iter().map(|&file| bound_of(file).weight).max()));
    let mut touches: Vec<Heaviest> = Vec::new();
    for suspect in suspects {
        touches.extend(heaviest_in(suspect, touches.last().map_or(limit, |best| best.weight - 1)));
    }
    touches
}
