//! Questions about every file of the tree: which of them a scope takes in, and which brings in the most when it is read.

use std::collections::HashSet;

use super::pattern::Pattern;
use super::scope::Scope;
use crate::model::{Candidate, Delivery, Files, Read, Reads, Route};
use crate::tree::{Kind, PathPattern, Sieve, Tree};

/// Copilot CLI's part in the search for the heaviest touch.
pub(super) struct CopilotReads<'p>(pub &'p Files);

impl<'p> Reads<'p> for CopilotReads<'p> {
    fn patterns(&self, delivery: &Delivery<'p>) -> Vec<&'p dyn PathPattern> {
        let scope = self.0[delivery.file].document().map(Scope::of);
        scope.into_iter().flat_map(Scope::parsed).map(|(_, pattern)| pattern as &dyn PathPattern).collect()
    }

    fn read(&self, file: &Candidate<'_, 'p>) -> Read<'p> {
        if file.kind == Kind::File { Read::AsOffered } else { Read::Special(Vec::new()) }
    }
}

/// The routes may be those of another commit than `tree`. One with no scope takes in all of its folder.
pub(super) fn files_in_scopes(tree: &dyn Tree, routes: &[&Route]) -> Vec<HashSet<usize>> {
    let Some(index) = tree.listing().map(|listing| listing.index()) else { return Vec::new() };
    let parse = |route: &&Route| route.scope.iter().flat_map(|written| Pattern::all_in(written)).collect();
    let scopes: Vec<Vec<Pattern>> = routes.iter().map(parse).collect();
    let sieve = Sieve::new(index, scopes.iter().flatten().flat_map(Pattern::clues));
    let files_of = |(route, patterns): (&&Route, &Vec<Pattern>)| match index.position(route.folder) {
        None => HashSet::new(),
        Some(folder) if patterns.is_empty() => index.files_in(index.stretch(folder)).collect(),
        Some(folder) => {
            patterns.iter().flat_map(|pattern| sieve.matches(folder, folder, pattern)).map(|found| found.at).collect()
        }
    };
    routes.iter().zip(&scopes).map(files_of).collect()
}
