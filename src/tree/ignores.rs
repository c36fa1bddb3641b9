//! What the repository's own ignore files cover.
//!
//! The user's global ignore file plays no part, so that a check gives the same answer on every machine.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{Contents, Git, Kind, Tree, read_file};
use crate::paths;
use crate::text::Bytes;

pub(super) const IGNORE_FILE: &str = ".gitignore";
pub(super) const MAX_IGNORE_FILE: Bytes = Bytes(4 << 20);

/// The ignore files in force in one folder, innermost first.
#[derive(Clone, Default)]
pub(super) struct Rules {
    innermost: Option<Arc<(Gitignore, Rules)>>,
    ignores_case: bool,
}

impl Rules {
    /// Those that reach the root from above. `read` gives the ignore file of one of the repository's outer folders.
    pub fn above(git: &Git, with_info_exclude: bool, read: impl Fn(&Path) -> Option<Contents>) -> Self {
        let mut rules = Self { innermost: None, ignores_case: git.ignores_case() };
        if with_info_exclude && let Some(repository) = git.repository() {
            let file = repository.common_folder().join("info/exclude");
            rules = rules.with(&repository.top, read_file(&file, MAX_IGNORE_FILE).ok());
        }
        let outer: Vec<&Path> = git.outer_folders().collect();
        outer.iter().rev().fold(rules, |rules, folder| rules.with(folder, read(folder)))
    }

    pub fn with(&self, folder: &Path, file: Option<Contents>) -> Self {
        let Some(Contents::Bytes(bytes)) = file else { return self.clone() };
        let mut builder = GitignoreBuilder::new(folder);
        builder.case_insensitive(self.ignores_case).ok();
        for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
            // Git, too, passes over a pattern that it cannot parse.
            builder.add_line(None, line).ok();
        }
        match builder.build() {
            Ok(matcher) if !matcher.is_empty() => Self { innermost: Some(Arc::new((matcher, self.clone()))), ..*self },
            _ => self.clone(),
        }
    }

    /// Whether a pattern names this very path. Its folders are the caller's to ask about.
    pub fn cover(&self, path: &Path, is_folder: bool) -> bool {
        let chain = std::iter::successors(self.innermost.as_deref(), |(_, outer)| outer.innermost.as_deref());
        let verdict = chain.map(|(matcher, _)| matcher.matched(path, is_folder)).find(|verdict| !verdict.is_none());
        verdict.is_some_and(|verdict| verdict.is_ignore())
    }
}

/// Answers for any path, present or not, reading each ignore file once.
#[derive(Default)]
pub(super) struct Ignores(Mutex<HashMap<PathBuf, Rules>>);

impl Ignores {
    /// `above` gives the rules that reach the root from outside it.
    pub fn cover(&self, tree: &dyn Tree, path: &Path, above: impl Fn() -> Rules) -> bool {
        let root = tree.root();
        let mut steps: Vec<&Path> = path.ancestors().take_while(|up| paths::is_within(root, up)).collect();
        steps.reverse();
        let mut rules = Rules::default();
        let mut is_real = true;
        steps.windows(2).any(|pair| {
            let (folder, next) = (pair[0], pair[1]);
            is_real = is_real && matches!(tree.kind(folder), Ok(Some(Kind::Folder)));
            if is_real {
                rules = self.rules_in(tree, folder, || if folder == root { above() } else { rules.clone() });
            }
            rules.cover(next, next != path)
        })
    }

    fn rules_in(&self, tree: &dyn Tree, folder: &Path, outer: impl Fn() -> Rules) -> Rules {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(rules) = known().get(folder) {
            return rules.clone();
        }
        let file = tree.read_whole(&folder.join(IGNORE_FILE), MAX_IGNORE_FILE).ok().flatten();
        let rules = outer().with(folder, file.map(Contents::Bytes));
        known().insert(folder.to_owned(), rules.clone());
        rules
    }
}
