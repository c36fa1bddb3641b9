//! `dead-scope`: a rule whose `paths` bring it in for no file, or one pattern that does not do what it says.
//!
//! A pattern with a flaw gets a finding of its own, and so does one that the change under review leaves with no match.
//! A rule that has neither, and matches nothing, gets one finding as a whole.

use std::cell::LazyCell;
use std::path::Path;

use super::Facts;
use super::patterns::{anchored, entry_span, exact_entry_span, paths_key_span};
use super::scope_ignored::unquoted_items;
use super::unanchored_scope::reads_as_anchored;
use crate::clients::claude::scope::{Entry, Pattern, Search, bases_of_rules, deciding_pattern, split_list};
use crate::clients::claude::{ClaudeFile, ClaudeText, Scope};
use crate::lint::{Finding, Subject};
use crate::model::Reason;
use crate::paths;
use crate::rule::{Rule, Severity};
use crate::text::{clipped, counted, fold_case};

pub fn check(facts: &Facts) -> Vec<Finding> {
    let project = facts.project;
    // A rule that links bring into several folders is alive if it matches in any.
    let mut bases = bases_of_rules(project);
    bases.retain(|&id, _| {
        facts.survey.reaches(id) || facts.survey.absence(id).is_none_or(|it| matches!(it.reason, Reason::Unmatchable))
    });
    let entries = bases.keys().filter_map(|&id| project[id].scope()).flat_map(|scope| &scope.entries);
    let literal_scopes: Vec<Scope> = entries.filter_map(|entry| with_literal_brackets(&entry.written)).collect();
    let bracket_search = LazyCell::new(|| Some(Search::new(facts.tree.listing()?, literal_scopes.iter())));
    let bracket_search = || bracket_search.as_ref();
    let rules = bases.iter().filter_map(|(&id, bases)| {
        let (file, search) = (&project[id], facts.search()?);
        Some(Scoped { facts, search, bracket_search: &bracket_search, file, scope: file.scope()?, bases })
    });
    rules.flat_map(|rule| rule.findings()).collect()
}

struct Scoped<'a, 'f> {
    facts: &'a Facts<'f>,
    search: &'a Search<'f>,
    /// For the patterns that [`with_literal_brackets`] gives. It is seldom needed.
    bracket_search: &'a dyn Fn() -> Option<&'a Search<'a>>,
    file: &'a ClaudeFile,
    scope: &'a Scope,
    bases: &'a [&'a Path],
}

/// Why a pattern cannot do what it says, and how it should be written, if that is certain.
struct Flaw {
    cause: &'static str,
    help: String,
    replacement: Option<String>,
}

impl Scoped<'_, '_> {
    fn findings(&self) -> Vec<Finding> {
        let entries = self.scope.entries.iter().enumerate();
        let flawed: Vec<Finding> = entries
            .filter_map(|(index, entry)| Some(self.flaw_finding(entry, self.flaw(index, entry)?)))
            .chain(self.dropped_negations())
            .collect();
        let mut emptied = (0..self.scope.entries.len()).filter_map(|index| self.emptied(index));
        if !flawed.is_empty() || self.is_alive() {
            return flawed.into_iter().chain(emptied).collect();
        }
        // Where the change has ended the whole rule, that is one finding, and it can say why.
        if let Some(mut finding) = emptied.next() {
            finding.message += ". Nothing brings this rule in now";
            return vec![finding.about(Subject::WholeFile)];
        }
        let base = self.facts.project.display(self.bases[0]);
        let from = if base == "." { "the root".into() } else { base };
        let help = format!("correct the patterns, which count from {from}, or remove the rule");
        let finding = Finding::new(
            Rule::DeadScope,
            &self.file.path,
            "no file in the project matches `paths`, so nothing brings this rule in",
            help,
        );
        let finding = finding.at(self.file, paths_key_span(self.file), "matches no file");
        vec![if self.is_for_a_file_type() { finding.severity(Severity::Note) } else { finding }]
    }

    /// A rule for `**/*.dart` names no place that could be wrong. It waits for the project's first such file.
    fn is_for_a_file_type(&self) -> bool {
        let written = || self.scope.entries.iter().map(|entry| &entry.written).filter(|text| !text.starts_with('!'));
        written().all(|text| text.starts_with('*')) && written().any(|text| text.contains("*."))
    }

    /// The finding for an entry whose last matches the change under review removes.
    fn emptied(&self, index: usize) -> Option<Finding> {
        let (Facts { project, tree, shared, .. }, patterns) = (self.facts, self.scope.patterns_of(index));
        let written = &self.scope.entries[index].written;
        let hits = || patterns.iter().flat_map(|it| self.bases.iter().flat_map(move |base| self.search.hits(base, it)));
        // When `docs` moves away, a stray `skills/docs` must not hide that from `docs/**`.
        if shared.removals.is_empty() || hits().any(|hit| hit.depth == 1 || !reads_as_anchored(written)) {
            return None;
        }
        let has_strays = hits().next().is_some();
        let what = if has_strays { "a top folder" } else { "any file" };
        let is_meant = |path: &str| match path.split_once('/') {
            Some((top, _)) if has_strays => patterns.iter().any(|pattern| pattern.matches(&[fold_case(top)], true)),
            _ => deciding_pattern(patterns, path).is_some(),
        };
        let was_matched = |path: &Path| self.seen_from_bases(path).any(|path| is_meant(&path)) && self.takes_in(path);
        let lost: Vec<_> = shared.removals.iter().filter(|removal| was_matched(&removal.path)).collect();
        // A file that git now ignores is still there for the client.
        if lost.iter().any(|removal| tree.is_personal(&removal.path)) {
            return None;
        }
        let example = lost.iter().find(|removal| removal.moved_to.is_some()).or(lost.first())?;
        let (pattern, old) = (clipped(written), project.display(&example.path));
        let (message, help) = match &example.moved_to {
            // Another pattern has followed the files, so the rule still applies to them.
            Some(new) if self.takes_in(new) => return None,
            Some(new) => (
                format!("`{pattern}` no longer matches {what}: {old} seems to have moved to {}", project.display(new)),
                "change the pattern to match the new place",
            ),
            None => (
                format!(
                    "`{pattern}` no longer matches {what}: this change removes the {} that it matched, such as {old}",
                    counted(lost.len(), "file")
                ),
                "correct the pattern if the files have moved, or remove it",
            ),
        };
        let finding = Finding::new(Rule::DeadScope, &self.file.path, message, help).about(pattern);
        Some(finding.at(self.file, entry_span(self.file, written), "matched before this change"))
    }

    fn takes_in(&self, path: &Path) -> bool {
        self.seen_from_bases(path).any(|path| self.scope.matching(&path).is_some())
    }

    fn seen_from_bases(&self, path: &Path) -> impl Iterator<Item = String> {
        self.bases.iter().filter(move |base| paths::is_within(base, path)).map(move |base| paths::display(base, path))
    }

    /// YAML takes an unquoted `!gen/**` for a tag with no value, so the client never sees the pattern.
    fn dropped_negations(&self) -> impl Iterator<Item = Finding> {
        let document = self.file.document();
        let items = document.and_then(|it| Some(unquoted_items(it, it.frontmatter()?, &paths_key_span(self.file))));
        let negations =
            items.into_iter().flatten().filter(|(_, quoted)| quoted.starts_with("\"!") && !quoted.contains(' '));
        negations.map(|(span, quoted)| {
            let written = clipped(quoted.trim_matches('"')).into_owned();
            let message = format!("`{written}` does not work as written: without quotes, YAML drops it");
            let finding = Finding::new(Rule::DeadScope, &self.file.path, message, "put it in double quotes");
            finding.about(written).at(self.file, span.clone(), "has no effect").fixed_by([(span, quoted)])
        })
    }

    fn hits<'s>(&'s self, pattern: &'s Pattern) -> impl Iterator<Item = String> {
        self.bases
            .iter()
            .flat_map(move |base| self.search.hits(base, pattern))
            .map(|hit| self.search.relative_path(&hit))
    }

    fn is_alive(&self) -> bool {
        let (tree, positive) = (self.facts.tree, || self.scope.positive_patterns());
        // Generated and ignored files are matched too, in the checkouts that have them.
        let may_be_elsewhere = |base: &&Path| {
            let mut examples = positive().map(|pattern| paths::join(base, pattern.example()));
            self.search.may_match_unlisted(base, self.scope)
                || examples.any(|it| tree.is_personal(&it) || tree.is_personal(&it.join("x")))
        };
        positive().any(|pattern| self.hits(pattern).any(|path| self.scope.matching(&path).is_some()))
            || self.bases.iter().any(may_be_elsewhere)
            || tree.is_sparse()
    }

    fn flaw(&self, index: usize, entry: &Entry) -> Option<Flaw> {
        let written = entry.written.as_str();
        let patterns = || self.scope.patterns_of(index).iter();
        let flaw = |cause, help: &str| Some(Flaw { cause, help: help.into(), replacement: None });
        let respelled = |cause, right: String| {
            Some(Flaw { cause, help: format!("write `{}`", clipped(&right)), replacement: Some(right) })
        };
        if let Some(rest) = written.strip_prefix("./") {
            // Without a slash of its own, the rest would match at any depth.
            let is_anchored =
                rest.strip_suffix("/**").unwrap_or(rest).trim_end_matches('/').contains('/') || rest.starts_with("**");
            return respelled(
                "no path starts with `./`",
                if is_anchored { rest.into() } else { anchored(self.facts, rest) },
            );
        }
        let is_absolute = ["/Users/", "/home/", "~/"].iter().any(|start| written.starts_with(start))
            || written.get(1..3).is_some_and(|drive| drive == ":\\" || drive == ":/")
            || (written.starts_with('/') && paths::is_within(&self.facts.project.root, Path::new(written)));
        let is_extglob = ["+(", "@(", "!(", "?(", "*("].iter().any(|opening| written.contains(opening));
        let is_dead = || patterns().all(|pattern| self.hits(pattern).next().is_none());
        match () {
            _ if entry.is_over_budget => {
                flaw("its braces pass the limit of 1,000 patterns a rule", "use fewer braces, or `*`")
            }
            _ if written.split('/').any(|name| name == "..") => flaw(
                "a rule sees only files under the folder that holds its `.claude`",
                "move the rule up, to a `.claude/rules` above those files",
            ),
            _ if written.starts_with('#') => flaw("a leading `#` makes it a comment", "start it with `\\#`"),
            _ if written.starts_with('[') && written.ends_with(']') && written.contains('*') => {
                let items = split_list(&written[1..written.len() - 1]).map(|item| item.trim_matches(['"', '\'']));
                let list = items.map(|item| serde_json::Value::from(item).to_string()).collect::<Vec<_>>().join(", ");
                respelled(
                    "without quotes inside it, the client reads the whole list as one pattern",
                    format!("[{list}]"),
                )
            }
            _ if written.contains('\\') && !written.contains('/') && is_dead() => {
                flaw("a backslash does not separate folders", "use `/`")
            }
            _ if patterns().any(|pattern| !pattern.is_possible()) => {
                flaw("it is malformed", "close each `[`, and separate names with one `/`")
            }
            _ if is_absolute && is_dead() => {
                flaw("patterns are not absolute paths", "write it from the folder that holds `.claude`")
            }
            _ if is_extglob && is_dead() => flaw("the client does not know extglobs", "use braces, as in `*.{ts,js}`"),
            _ if written.contains(char::is_whitespace) && written.contains('*') && is_list(written) && is_dead() => {
                flaw("white space does not separate patterns", "write each as an item of a list")
            }
            _ if written.contains('[') && is_dead() && self.names_bracketed_folder(written) => flaw(
                "`[...]` stands for one character, so it misses a name with brackets",
                "write `\\[` and `\\]`, in single quotes",
            ),
            _ if written.starts_with('!') && self.is_idle_negation(index) => flaw(
                "files that it names stay in the scope. As in .gitignore, `!` cannot undo a matched folder; nor does a negated folder undo matched files",
                "match and negate files rather than folders, as in `src/**/*.ts` and `!src/gen/**/*.ts`",
            ),
            _ => None,
        }
    }

    /// Whether the pattern would match with its brackets taken literally.
    fn names_bracketed_folder(&self, written: &str) -> bool {
        let Some((scope, search)) = with_literal_brackets(written).zip((self.bracket_search)()) else { return false };
        scope
            .positive_patterns()
            .any(|pattern| self.bases.iter().any(|base| search.hits(base, pattern).next().is_some()))
    }

    /// Whether a file that the entry means to take out is kept in by an earlier one. A later one does so on purpose.
    fn is_idle_negation(&self, index: usize) -> bool {
        // A negation that works is the common case, and proving so of every file would cost files times rules.
        const SAMPLE: usize = 200;
        let mut meant = self.scope.patterns_of(index).iter().flat_map(|pattern| self.hits(pattern).take(SAMPLE));
        let is_earlier =
            |entry: &Entry| self.scope.entries[..index].as_ptr_range().contains(&std::ptr::from_ref(entry));
        meant.any(|path| self.scope.matching(&path).is_some_and(is_earlier))
    }

    fn flaw_finding(&self, entry: &Entry, flaw: Flaw) -> Finding {
        let text = self.file.document().map_or("", |document| document.source.text());
        let fix = exact_entry_span(self.file, &entry.written).zip(flaw.replacement).map(|(span, right)| {
            let is_bare_item = text[..span.start].ends_with("- ") && right.starts_with(['*', '{']);
            (span, if is_bare_item { serde_json::Value::from(right).to_string() } else { right })
        });
        let written = clipped(&entry.written);
        let message = format!("`{}` does not work as written: {}", written.replace('\n', " "), flaw.cause);
        let finding = Finding::new(Rule::DeadScope, &self.file.path, message, flaw.help).about(written);
        finding.at(self.file, entry_span(self.file, &entry.written), "has no effect").fixed_by(fix)
    }
}

fn is_list(written: &str) -> bool {
    written.split_whitespace().filter(|word| word.contains('*')).count() > 1
}

/// `None` if the pattern has no brackets.
fn with_literal_brackets(written: &str) -> Option<Scope> {
    if written.contains('[') { Scope::new(&[written.replace('[', "\\[").replace(']', "\\]")]) } else { None }
}
