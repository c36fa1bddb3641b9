//! What each rule applies to: the files of the project that its `paths` take in, in all and pattern by pattern.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::Scope;
use super::search::{Search, in_order};
use crate::clients::claude::project::SKILL_MD;
use crate::clients::claude::{ClaudeProject, owner_of_addon};
use crate::model::{FileId, Route};
use crate::tree::Tree;

/// Answers for every scoped rule of one project. Making it costs one pass over the project's names.
pub struct ScopeMatches<'a> {
    project: &'a ClaudeProject,
    search: Search<'a>,
    bases: BTreeMap<FileId, Vec<&'a Path>>,
}

/// One pattern as its author wrote it.
pub struct PatternMatches<'a> {
    pub written: &'a str,
    /// The files that it brings the rule in for. For a pattern that starts with `!`, those that it takes out.
    pub files: Vec<PathBuf>,
}

impl<'a> ScopeMatches<'a> {
    /// `None` for a tree that was made without a walk.
    pub fn new(project: &'a ClaudeProject, tree: &'a dyn Tree) -> Option<Self> {
        let scopes = project.files().filter_map(|(_, file)| file.scope());
        let search = Search::new(tree.listing()?, scopes);
        let mut bases = bases_of_rules(project);
        let outer_rules = project.user.iter().chain(&project.managed).flat_map(|folder| &folder.rules);
        for id in outer_rules.filter_map(|entry| entry.file()) {
            bases.entry(id).or_default().push(&project.root);
        }
        for (id, file) in project.files().filter(|(_, file)| file.path.ends_with(SKILL_MD)) {
            if let Some(owner) = owner_of_addon(&file.path) {
                bases.entry(id).or_insert_with(|| vec![owner]);
            }
        }
        Some(Self { project, search, bases })
    }

    /// The files that a rule applies to, in the order of the tree. `None` unless it is a rule or skill with `paths`.
    pub fn files(&self, rule: FileId) -> Option<Vec<PathBuf>> {
        let (scope, bases) = (self.project[rule].scope()?, self.bases.get(&rule)?);
        Some(self.paths(bases.iter().flat_map(|base| self.search.files_in_scope(base, scope)).collect()))
    }

    /// The same for each pattern, in the order written. One file may count for several.
    pub fn patterns(&self, rule: FileId) -> Vec<PatternMatches<'a>> {
        let Some((scope, bases)) = self.project[rule].scope().zip(self.bases.get(&rule)) else { return Vec::new() };
        let mut by_entry = vec![Vec::new(); scope.entries.len()];
        for base in bases {
            let taken = self.search.files_in_scope(base, scope);
            let named = self.search.files_named(base, scope.positive_patterns());
            for (entry, files) in by_entry.iter_mut().enumerate() {
                for pattern in scope.patterns_of(entry) {
                    let has_effect = |file: &usize| match taken.binary_search(file) {
                        Ok(_) => !pattern.is_negated(),
                        Err(_) => pattern.is_negated() && named.binary_search(file).is_ok(),
                    };
                    files.extend(self.search.hits(base, pattern).map(|hit| hit.file).filter(has_effect));
                }
            }
        }
        let entries = scope.entries.iter().zip(by_entry);
        entries.map(|(entry, files)| PatternMatches { written: &entry.written, files: self.paths(files) }).collect()
    }

    fn paths(&self, files: Vec<usize>) -> Vec<PathBuf> {
        in_order(files).into_iter().map(|file| self.search.path(file)).collect()
    }
}

/// For each route, the files of `tree` whose touch follows it. The routes may be those of another commit than `tree`.
/// One with no scope takes in all of its folder.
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

/// The folders from which each scoped rule's patterns count. Links can bring one rule into several.
pub fn bases_of_rules(project: &ClaudeProject) -> BTreeMap<FileId, Vec<&Path>> {
    let mut bases: BTreeMap<FileId, Vec<&Path>> = BTreeMap::new();
    for folder in &project.folders {
        let rules = folder.rules.iter().filter_map(|entry| entry.file());
        let imported = rules.clone().flat_map(|id| project[id].imported_files());
        for id in rules.chain(imported).filter(|&id| project[id].scope().is_some()) {
            bases.entry(id).or_default().push(&folder.path);
        }
    }
    bases
}
