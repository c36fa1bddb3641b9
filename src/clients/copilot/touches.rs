//! Questions about every file of the tree: which of them a scope takes in, and which brings in the most when it is read.
//!
//! Playing a read of each file would cost files times rules. Instead one pass tries all patterns on each file at once.
//! Files that match the same patterns, under the same instruction files, bring the same text and are weighed once.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::project::CopilotProject;
use super::scope::Matcher;
use crate::model::{Delivery, Files, Loader, Moment, Route, Scenario, StartAt};
use crate::paths;
use crate::tree::{Kind, Node, Tree};

/// The file under `start` whose read brings in the most after a launch there in a fresh clone, and what it brings.
pub(super) fn heaviest<'p>(
    project: &'p CopilotProject,
    files: &'p Files,
    tree: &dyn Tree,
    start: &'p Path,
    weigh: &dyn Fn(&Delivery) -> u64,
) -> Option<(PathBuf, Vec<Delivery<'p>>)> {
    // The start offers its scoped rules. Each folder below offers what lies on the way to it.
    let mut offers: HashMap<&Path, Vec<(u64, Delivery)>> = HashMap::new();
    let scenario = Scenario::everything(project, StartAt::Folder(start), false);
    project.play(files, &scenario, &[], &mut |moment, outcome| {
        if let Moment::TouchAnyIn(folder) = moment {
            offers.insert(folder, outcome.deliveries.into_iter().map(|it| (weigh(&it), it)).collect());
        }
    });
    if offers.values().all(Vec::is_empty) {
        return None;
    }
    let patterns = Patterns::of(offers.values().flatten().map(|(_, delivery)| &delivery.route));
    let brought = |nearest: &Path, matched: &[usize]| -> Vec<&(u64, Delivery)> {
        let nested = if nearest == start { &[] } else { offers[nearest].as_slice() };
        let offered = offers[start].iter().chain(nested);
        offered.filter(|(_, delivery)| patterns.admit(&delivery.route, matched)).collect()
    };

    let folders = patterns.try_on_files(tree);
    let mut weights: HashMap<(&Path, &[usize]), u64> = HashMap::new();
    let (mut best, mut to_beat) = (None, 0);
    for (folder, listed) in &folders {
        let Some(nearest) = folder.ancestors().find(|folder| offers.contains_key(folder)) else { continue };
        for (node, matched) in listed.iter().filter(|(node, _)| node.kind == Kind::File) {
            let total = || brought(nearest, matched).iter().map(|(weight, _)| weight).sum();
            let weight = *weights.entry((nearest, matched)).or_insert_with(total);
            // What only this machine has must not change the answer.
            if weight > to_beat && !tree.is_personal(&folder.join(&node.name)) {
                (best, to_beat) = (Some((folder.join(&node.name), nearest, matched)), weight);
            }
        }
    }
    let (touched, nearest, matched) = best?;
    Some((touched, brought(nearest, matched).into_iter().map(|(_, delivery)| delivery.clone()).collect()))
}

/// The routes may be those of another commit than `tree`. One with no scope takes in all of its folder.
pub(super) fn files_in_scopes(tree: &dyn Tree, routes: &[&Route]) -> Vec<HashSet<usize>> {
    let patterns = Patterns::of(routes.iter().copied());
    let folders = patterns.try_on_files(tree);
    let files_of = |route: &&Route| {
        let all = folders.iter().flat_map(|(folder, listed)| listed.iter().map(move |(_, matched)| (folder, matched)));
        let taken = all
            .enumerate()
            .filter(|(_, (folder, matched))| patterns.admit(route, matched) && paths::is_within(route.folder, folder));
        taken.map(|(number, _)| number).collect()
    };
    routes.iter().map(files_of).collect()
}

/// The patterns of some routes, sorted and each once.
struct Patterns(Vec<String>);

/// A file, and the sorted indices of the patterns that take it in.
type Tried<'t> = (&'t Node, Vec<usize>);

impl Patterns {
    fn of<'r>(routes: impl Iterator<Item = &'r Route<'r>>) -> Self {
        let mut patterns: Vec<String> = routes.flat_map(|route| route.scope).cloned().collect();
        patterns.sort_unstable();
        patterns.dedup();
        Self(patterns)
    }

    /// Each folder of the tree with its files, parents first.
    fn try_on_files<'t>(&self, tree: &'t dyn Tree) -> Vec<(PathBuf, Vec<Tried<'t>>)> {
        let (matcher, root) = (Matcher::new(&self.0), tree.root());
        let folders = tree.listing().map(|listing| listing.folders(|_| true)).unwrap_or_default();
        let try_in = |(path, folder): (PathBuf, &'t Node)| {
            let from_root = path.strip_prefix(root).unwrap_or(&path);
            let files = folder.children().iter().filter(|node| node.kind != Kind::Folder);
            let tried = files.map(|node| (node, matcher.taking_in(&from_root.join(&node.name)))).collect();
            (path, tried)
        };
        folders.into_par_iter().map(try_in).collect()
    }

    /// Whether a file that `matched` these patterns is in the scope of a route.
    fn admit(&self, route: &Route, matched: &[usize]) -> bool {
        let is_matched = |pattern: &String| matched.binary_search_by(|&index| self.0[index].cmp(pattern)).is_ok();
        route.scope.is_empty() || route.scope.iter().any(is_matched)
    }
}
