//! The rules that hold for Claude Code alone, a file for each.

mod broken_import;
mod compacted_skill;
mod dead_exclude;
mod dead_scope;
mod dropped_description;
mod external_import;
mod import_cycle;
mod inert_import;
mod launch_total;
mod leaks;
mod mangled_skill;
mod near_cap;
mod oversized_launch;
mod paginated_read;
mod patterns;
mod prefix_only;
mod preview_only;
mod prohibition;
mod scope_ignored;
mod scope_leak;
mod secret_import;
mod session_budget;
mod skipped_file;
mod swallowed_text;
mod unanchored_scope;
mod unloaded_file;
mod wording;

use std::path::Path;
use std::sync::OnceLock;

pub use self::leaks::leaks;
pub use self::patterns::entry_span;
pub use self::unloaded_file::subagents::NOTE as UNLOADED_AGENT_NOTE;
pub use self::wording::key_span;
use super::scope::Search;
use super::{CLIENT, ClaudeFile, ClaudeProject, Import, Surveyed};
use crate::config::Config;
use crate::lint::{self, Finding};
use crate::model::{ClientSurvey, FileId, Origin, Profile, Route};
use crate::threads;
use crate::tree::Tree;

const RULES: &[fn(&Facts) -> Vec<Finding>] = &[
    prefix_only::check,
    oversized_launch::check,
    session_budget::check,
    launch_total::check,
    near_cap::check,
    secret_import::check,
    preview_only::check,
    skipped_file::check,
    broken_import::check,
    inert_import::check,
    dropped_description::check,
    paginated_read::check,
    unloaded_file::check,
    unloaded_file::subagents::check,
    swallowed_text::check,
    mangled_skill::check,
    compacted_skill::check,
    scope_ignored::check,
    scope_leak::check,
    unanchored_scope::check,
    dead_scope::check,
    dead_exclude::check,
    external_import::check,
    import_cycle::check,
];

/// A finding that names no profiles holds on all of them.
pub fn check(shared: &lint::Facts) -> Vec<Finding> {
    let Surveyed { project, survey } = Surveyed::of(shared.survey);
    let profiles = shared.project.checked_profiles(&CLIENT).collect();
    let facts =
        Facts { project, survey, profiles, config: shared.config, tree: shared.tree, shared, search: OnceLock::new() };
    let findings = threads::map(RULES, project.files().len(), |check| check(&facts)).into_iter().flatten();
    findings.map(|it| if it.profiles.is_empty() { it.on(facts.profiles.iter().copied()) } else { it }).collect()
}

/// All that these rules may look at.
struct Facts<'a> {
    project: &'a ClaudeProject,
    survey: &'a ClientSurvey<'a>,
    /// Those of Claude Code that are checked.
    profiles: Vec<&'a Profile>,
    config: &'a Config,
    /// For its listing and what git ignores.
    tree: &'a dyn Tree,
    shared: &'a lint::Facts<'a>,
    search: OnceLock<Option<Search<'a>>>,
}

impl<'a> Facts<'a> {
    /// The files of which the model is given some text.
    fn loaded_files(&self) -> impl Iterator<Item = (FileId, &'a ClaudeFile)> {
        self.project.files().filter(|(id, _)| self.survey.reaches(*id))
    }

    /// The skills and commands that a session can invoke.
    fn invoked_files(&self) -> impl Iterator<Item = (&'a ClaudeFile, &'a Route<'a>)> {
        let survey = self.survey;
        self.project.files().filter_map(move |(id, file)| {
            let mut routes = survey.every_arrival(id).map(|delivery| &delivery.route);
            Some((file, routes.find(|route| matches!(route.origin, Origin::Skill | Origin::Command))?))
        })
    }

    /// The `@` tokens in the ordinary text of loaded Markdown.
    fn prose_imports(&self) -> impl Iterator<Item = (FileId, &'a ClaudeFile, &'a Import)> {
        let files = self.loaded_files().filter(|(_, file)| !file.imports.is_empty() && file.is_prose());
        files.flat_map(|(id, file)| file.imports.iter().filter(|it| it.mention.is_prose).map(move |it| (id, file, it)))
    }

    fn is_payload(&self, path: &Path) -> bool {
        lint::is_payload(self.tree, self.shared.survey, path)
    }

    fn search(&self) -> Option<&Search<'a>> {
        let scopes = self.project.files().filter_map(|(_, file)| file.scope());
        self.search.get_or_init(|| Some(Search::new(self.tree.listing()?, scopes))).as_ref()
    }
}
