//! Which files a rule's `paths` take in.
//!
//! A [`Scope`] splits the written entries at commas and expands their braces into [`Pattern`]s, which then work like the
//! lines of a `.gitignore`. It answers for one path. A [`Search`] answers for all the files of a tree.

mod braces;
mod expression;
mod matches;
mod pattern;
mod search;

pub use braces::split_list;
pub use matches::{ScopeMatches, bases_of_rules, files_in_scopes};
pub use pattern::Pattern;
pub use search::Search;

use crate::text::fold_case;

/// What the client makes of a rule's `paths`.
#[derive(Clone, Debug)]
pub struct Scope {
    pub entries: Vec<Entry>,
    patterns: Vec<Pattern>,
    /// For each pattern, the entry that it came from.
    origins: Vec<usize>,
}

/// One pattern as its author wrote it, before braces expand.
#[derive(Clone, Debug)]
pub struct Entry {
    pub written: String,
    /// Its braces would pass the client's limit, so they stay as literal text.
    pub is_over_budget: bool,
}

impl Scope {
    /// `None` if these values leave the rule unscoped, so that it loads always.
    pub fn new(values: &[String]) -> Option<Self> {
        let mut scope = Self { entries: Vec::new(), patterns: Vec::new(), origins: Vec::new() };
        let mut budget = braces::Budget::default();
        let mut is_narrow = false;
        for written in values.iter().flat_map(|value| braces::split_list(value)).filter(|item| !item.is_empty()) {
            let expanded = budget.expand(written);
            let entry = Entry { written: written.to_owned(), is_over_budget: expanded.is_none() };
            for text in expanded.unwrap_or_else(|| vec![written.to_owned()]) {
                let text = text.strip_suffix("/**").unwrap_or(&text);
                is_narrow |= !matches!(text, "" | "**");
                if let Some(pattern) = Pattern::new(text) {
                    scope.patterns.push(pattern);
                    scope.origins.push(scope.entries.len());
                }
            }
            scope.entries.push(entry);
        }
        is_narrow.then_some(scope)
    }

    /// The entry that takes in `file`, a path with `/` from the folder that holds the rule's `.claude`.
    pub fn matching(&self, file: &str) -> Option<&Entry> {
        deciding_pattern(&self.patterns, file).map(|index| &self.entries[self.origins[index]])
    }

    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    /// The patterns that one entry stands for.
    pub fn patterns_of(&self, entry: usize) -> &[Pattern] {
        let [from, to] = [entry, entry + 1].map(|bound| self.origins.partition_point(|&origin| origin < bound));
        &self.patterns[from..to]
    }

    /// The patterns that take files in, rather than out.
    pub fn positive_patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.patterns.iter().filter(|pattern| !pattern.is_negated())
    }

    /// Whether it takes in every file, as `**/*` does.
    pub fn takes_everything(&self) -> bool {
        ["\u{1}", "\u{1}/\u{1}"].iter().all(|unlikely_file| self.matching(unlikely_file).is_some())
    }

    /// Whether any file, present or future, could match.
    pub fn can_match(&self) -> bool {
        self.positive_patterns().any(Pattern::is_possible)
    }
}

/// The pattern that takes in `file` as a `.gitignore` would: the last to match wins, and a folder settles all below it.
pub fn deciding_pattern(patterns: &[Pattern], file: &str) -> Option<usize> {
    let file = fold_case(file);
    let names: Vec<&str> = file.split('/').collect();
    (1..=names.len()).find_map(|depth| {
        let last = patterns.iter().rposition(|pattern| pattern.matches(&names[..depth], depth < names.len()))?;
        (!patterns[last].is_negated()).then_some(last)
    })
}
