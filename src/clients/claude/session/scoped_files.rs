//! The files whose touch follows a route.

use std::collections::HashSet;

use crate::clients::claude::scope::{Scope, Search};
use crate::model::Route;
use crate::tree::Tree;

/// The routes may be those of another commit than `tree`. One with no scope takes in all of its folder.
pub fn files_in_scopes(tree: &dyn Tree, routes: &[&Route]) -> Vec<HashSet<usize>> {
    let Some(listing) = tree.listing() else { return Vec::new() };
    let scopes: Vec<Option<Scope>> = routes.iter().map(|route| Scope::new(route.scope)).collect();
    let search = Search::new(listing, scopes.iter().flatten());
    let files_of = |(route, scope): (&&Route, &Option<Scope>)| match scope {
        None => search.files_under(route.folder).collect(),
        Some(scope) => search.files_in_scope(route.folder, scope).into_iter().collect(),
    };
    routes.iter().zip(&scopes).map(files_of).collect()
}
