//! The file whose touch brings in the most.
//!
//! Playing out a touch for every file would cost files times rules. Instead each file gets a cheap upper bound, and
//! only those whose bound beats the best so far are played out.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::{Delivery, Launch};
use crate::paths;
use crate::project::settings::Start;
use crate::project::{Project, Search};
use crate::scope::Pattern;

pub struct Heaviest<'p> {
    pub touched: PathBuf,
    pub weight: u64,
    pub deliveries: Vec<Delivery<'p>>,
}

/// Files of one class bring in the same.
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

pub fn heaviest_touch<'p>(
    project: &'p Project,
    start: &'p Start,
    search: &Search,
    is_personal: &dyn Fn(&Path) -> bool,
    weigh: &dyn Fn(&Delivery) -> u64,
) -> Option<Heaviest<'p>> {
    let launch = Launch::new(project, start, false);
    let files: Vec<(usize, usize)> = search.files_under(&start.folder).collect();
    let indices = files.first().map_or(0, |(file, _)| *file)..files.last().map_or(0, |(file, _)| file + 1);
    let mut bounds = vec![Bound::default(); indices.len()];
    let mut by_folder: HashMap<usize, Bound> = HashMap::new();
    let mut by_nearest: HashMap<&Path, u64> = HashMap::new();
    for siblings in files.chunk_by(|a, b| a.1 == b.1) {
        let bound = by_folder.entry(siblings[0].1).or_insert_with_key(|&folder| {
            let mut bound = Bound::default();
            if let Some(nearest) = search.path(folder).ancestors().find_map(|up| project.folder_at(up)) {
                let most = || launch.session().touch_any_in(&nearest.path).deliveries.iter().map(weigh).sum();
                bound.add(*by_nearest.entry(&nearest.path).or_insert_with(most), nearest.path.as_os_str());
            }
            bound
        });
        siblings.iter().for_each(|(file, _)| bounds[file - indices.start] = *bound);
    }

    // A pattern that many rules share is searched for once. Those of nested rules only tell classes apart.
    let mut patterns: HashMap<(&Path, &Pattern), u64> = HashMap::new();
    let nested = by_nearest.keys().flat_map(|folder| launch.session().touch_any_in(folder).deliveries);
    for delivery in launch.session().touch_any().deliveries.into_iter().chain(nested) {
        let is_outer = paths::is_within(delivery.route.folder, &start.folder);
        for pattern in project[delivery.file].scope.iter().flat_map(|scope| scope.patterns()) {
            let weight = if is_outer && !pattern.is_negated() { weigh(&delivery) } else { 0 };
            *patterns.entry((delivery.route.folder, pattern)).or_default() += weight;
        }
    }
    for (index, ((folder, pattern), weight)) in patterns.into_iter().enumerate() {
        for hit in search.hits(folder, &start.folder, pattern) {
            if indices.contains(&hit.file) {
                bounds[hit.file - indices.start].add(weight, (index, hit.depth));
            }
        }
    }

    let bound_of = |file: usize| bounds[file - indices.start];
    let mut pending: BinaryHeap<_> = files.iter().map(|&(file, _)| (bound_of(file).weight, Reverse(file))).collect();
    let mut played = HashSet::new();
    let mut best: Option<Heaviest> = None;
    while let Some((_, Reverse(file))) = pending.pop() {
        let bound = bound_of(file);
        if best.as_ref().is_some_and(|best| best.weight >= bound.weight) {
            break;
        }
        if played.contains(&bound.class) {
            continue;
        }
        let touched = search.path(file);
        // What only this machine has must not change the answer.
        let Some(Ok(outcome)) = (!is_personal(&touched)).then(|| launch.session().touch_approved(&touched)) else {
            continue;
        };
        // An instruction file does not bring itself in, so it cannot speak for its class.
        if project.file_at(&touched).is_none() && !search.is_link(file) {
            played.insert(bound.class);
        }
        let weight = outcome.deliveries.iter().map(weigh).sum();
        if best.as_ref().is_none_or(|best| weight > best.weight) {
            best = Some(Heaviest { touched, weight, deliveries: outcome.deliveries });
        }
    }
    best
}
