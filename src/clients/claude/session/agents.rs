//! How Claude Code reads AGENTS.md: only where no CLAUDE.md loads, and with size rules of its own.

use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::fit::{SizeRule, preview};
use super::gather::{Found, Gather, Name, View, filed_under};
use crate::clients::claude::settings::AgentsMode;
use crate::clients::claude::{Behaviour, ClaudeProject, ClaudeText, Folder, limits};
use crate::model::{Omission, Origin, Reason, Reference, Route, Target};
use crate::paths;
use crate::text::{Chars, js_trimmed_span};

/// What the client wraps a preview in. An estimate: it holds a path in the user's own folder.
const PREVIEW_WRAPPER: Chars = Chars(340);

const WHOLE: SizeRule = SizeRule::NestedAgents { preview: None };

/// What a launch settled about AGENTS.md for the rest of the session.
#[derive(Default)]
pub(super) struct AgentsFiles<'p> {
    are_read: bool,
    /// The launch file that switches them all off.
    displaced_by: Option<&'p Reference>,
    launch_texts: Texts<'p>,
}

/// Texts by their length, so that few are ever compared.
#[derive(Default)]
struct Texts<'p>(HashMap<usize, Vec<&'p str>>);

impl<'p> Texts<'p> {
    /// Only a project's files count: an AGENTS.md that repeats the user's own file still loads.
    fn add(&mut self, project: &'p ClaudeProject, found: &[Found]) {
        let is_projects =
            |found: &&Found| !matches!(found.route.origin, Origin::Managed | Origin::User | Origin::UserRule);
        for text in found.iter().filter(is_projects).map(|found| text_of(project, found)) {
            self.0.entry(text.len()).or_default().push(text);
        }
    }

    fn has(&self, text: &str) -> bool {
        self.0.get(&text.len()).is_some_and(|texts| texts.contains(&text))
    }
}

fn text_of<'p>(project: &'p ClaudeProject, found: &Found) -> &'p str {
    project[found.file].document().map_or("", |document| document.text())
}

/// Adds each folder's AGENTS.md files to `found`, after the folder's other files.
pub(super) fn at_launch<'p>(
    view: View<'p>,
    folders: &[&'p Folder],
    found: &mut Vec<Found<'p>>,
    omissions: &mut Vec<Omission<'p>>,
) -> AgentsFiles<'p> {
    let (project, mode) = (view.project, view.settings.agents_mode);
    let mut files = AgentsFiles::default();
    if !Behaviour::AgentsMd.is_in(project.version) || !matches!(mode, AgentsMode::Fallback | AgentsMode::Both) {
        return files;
    }
    if mode == AgentsMode::Fallback {
        files.displaced_by = folders.iter().find_map(|it| displacer(view, it)).or_else(|| view.added_displacer(found));
    }
    if let Some(claude) = files.displaced_by {
        omissions.extend(folders.iter().flat_map(|folder| displaced(view, folder, claude)));
        return files;
    }
    files.are_read = true;
    files.launch_texts.add(project, found);
    let loaded: HashSet<_> = found.iter().map(|found| found.name).collect();
    let mut gather = Gather::new(view, true);
    gather.skip_users_file();
    let mut added = Texts::default();
    for (folder, entry) in folders.iter().flat_map(|folder| folder.agents.iter().map(move |entry| (folder, entry))) {
        let mut own = gather.take(Origin::Fallback, folder, [entry]);
        let own_folder = filed_under(&entry.path);
        own.retain(|found| !loaded.contains(&found.name) && is_new_text(view, &files.launch_texts, found, omissions));
        added.add(project, &own);
        let is_deeper = |other: &Found| {
            let is_in_a_folder =
                matches!(other.route.origin, Origin::Project | Origin::Rule | Origin::Local | Origin::Fallback);
            let owner = owning_folder(project, &other.route);
            is_in_a_folder && owner != own_folder && paths::is_within(own_folder, owner)
        };
        let at = found.iter().position(is_deeper).unwrap_or(found.len());
        found.splice(at..at, own);
    }
    for (length, texts) in added.0 {
        files.launch_texts.0.entry(length).or_default().extend(texts);
    }
    omissions.extend(gather.omissions);
    files
}

/// The folder that the client files a route under. A linked rule counts where its target lies, and what a scoped
/// file imports counts where that file lies.
fn owning_folder<'p>(project: &'p ClaudeProject, route: &Route<'p>) -> &'p Path {
    let scoped = route.importers.iter().copied().rfind(|&file| project[file].scope().is_some());
    let Some(rule) = scoped.or(route.entry.file()).filter(|_| route.origin.is_rule()) else {
        return filed_under(&route.entry.path);
    };
    filed_under(&project[rule].path)
}

/// The folder's CLAUDE.md that would load, even if an import brought it in first.
///
/// A link to a file outside the project is never opened, so it is assumed to load.
fn displacer<'p>(view: View<'p>, folder: &'p Folder) -> Option<&'p Reference> {
    // In a project below HOME, the user's own file is also the `.claude/CLAUDE.md` of a folder above.
    let users_own = view.project.user.as_ref().and_then(|user| user.claude.first()).map(|entry| &entry.path);
    folder.claude.iter().chain(&folder.local).filter(|entry| Some(&entry.path) != users_own).find(|entry| {
        matches!(entry.target, Target::Outside(_))
            || Gather::new(view, false).would_take(Origin::Project, folder, entry)
    })
}

fn displaced<'p>(view: View<'p>, folder: &'p Folder, claude: &'p Reference) -> impl Iterator<Item = Omission<'p>> {
    folder.agents.iter().filter(move |entry| view.with_personal || !entry.is_personal).map(move |entry| {
        let route = Route::to(entry, Origin::Fallback, &folder.path);
        Omission::of_entry(route, Reason::Displaced(claude), view.start.folder())
    })
}

fn is_new_text<'p>(view: View<'p>, known: &Texts, found: &Found<'p>, omissions: &mut Vec<Omission<'p>>) -> bool {
    let is_known = known.has(text_of(view.project, found));
    if is_known && found.route.importers.is_empty() {
        omissions.push(Omission::of_entry(found.route.clone(), Reason::SameText, view.start.folder()));
    }
    !is_known
}

impl<'p> AgentsFiles<'p> {
    /// The AGENTS.md files of the folders between the start and a touched file, but not the file `read`.
    pub fn on_demand(
        &self,
        view: View<'p>,
        launched: &HashSet<Name<'p>>,
        nested: &[&'p Folder],
        read: Option<&Path>,
        given: &mut HashSet<Name<'p>>,
        omissions: &mut Vec<Omission<'p>>,
    ) -> Vec<(Found<'p>, SizeRule)> {
        let offering = nested.iter().filter(|folder| !folder.agents.is_empty());
        if let Some(claude) = self.displaced_by {
            omissions.extend(offering.flat_map(|folder| displaced(view, folder, claude)));
            return Vec::new();
        }
        if !self.are_read || offering.clone().next().is_none() {
            return Vec::new();
        }
        // The client makes one pass over each kind of file, and only then drops the AGENTS.md files that give way.
        let (mut claude_pass, mut claude_files, mut claude_texts) =
            (Gather::new(view, false), Vec::new(), Texts::default());
        for folder in nested {
            claude_files.extend(claude_pass.take(Origin::Project, folder, folder.claude.iter().chain(&folder.local)));
        }
        claude_texts.add(view.project, &claude_files);
        let unopened = claude_pass.omissions.iter().filter(|it| matches!(it.reference.target, Target::Outside(_)));
        let claude_routes = claude_files.iter().map(|found| &found.route).chain(unopened.map(|it| &it.route));
        let (mut gather, mut entries) = (Gather::new(view, true), Vec::new());
        for folder in offering {
            let mut own = gather.take(Origin::Fallback, folder, &folder.agents);
            let own_omissions = std::mem::take(&mut gather.omissions);
            let beside = claude_routes.clone().find(|route| route.folder == folder.path);
            if let Some(claude) = beside.filter(|_| view.settings.agents_mode == AgentsMode::Fallback) {
                omissions.extend(displaced(view, folder, claude.entry));
                continue;
            }
            own.retain(|found| {
                !launched.contains(&found.name)
                    && claude_files.iter().all(|claude| claude.name != found.name)
                    && is_new_text(view, &self.launch_texts, found, omissions)
                    && is_new_text(view, &claude_texts, found, omissions)
                    && given.insert(found.name)
                    && read != Some(found.name.path(view.project))
            });
            entries.extend(own);
            omissions.extend(own_omissions);
        }
        let rules = share_room(&entries.iter().map(|found| Measured::of(view.project, found)).collect::<Vec<_>>());
        entries.into_iter().zip(rules).collect()
    }
}

/// A file as the client measures it: a header with its absolute path, then its text, untrimmed.
struct Measured<'p> {
    header: String,
    untrimmed: &'p str,
}

impl<'p> Measured<'p> {
    fn of(project: &'p ClaudeProject, found: &Found) -> Self {
        let path = found.name.path(project);
        let untrimmed = project[found.file].document().map_or("", |document| document.untrimmed_text());
        Self { header: format!("Contents of {}:\n\n", path.display()), untrimmed }
    }
}

/// How each entry of one touch arrives.
fn share_room(entries: &[Measured]) -> Vec<SizeRule> {
    let limits = limits();
    let (mut rules, mut total) = (Vec::new(), Chars(0));
    while let Some(entry) = entries.get(rules.len()) {
        let length = Chars::of(&entry.header) + Chars::of(entry.untrimmed);
        if length <= limits.agents_file_chars && total + length <= limits.agents_total_chars {
            rules.push(WHOLE);
            total += length;
        } else {
            let rest = &entries[rules.len()..];
            let sharing = if total <= limits.agents_last_preview_chars { &rest[..1] } else { rest };
            total += share_preview(sharing, &mut rules) + PREVIEW_WRAPPER;
        }
    }
    rules
}

/// Gives `entries` one preview between them, and returns its length.
fn share_preview(entries: &[Measured], rules: &mut Vec<SizeRule>) -> Chars {
    const SEPARATOR: &str = "\n\n";
    let head = |entry: &Measured| entry.header.clone() + (limits().preview_chars + Chars(2)).prefix(entry.untrimmed);
    let joined = entries.iter().map(head).collect::<Vec<_>>().join(SEPARATOR);
    let shown = preview(&joined);
    let mut at = 0;
    for entry in entries {
        let text = js_trimmed_span(entry.untrimmed);
        let kept = shown.len().saturating_sub(at + entry.header.len() + text.start);
        rules.push(if kept >= text.len() { WHOLE } else { SizeRule::NestedAgents { preview: Some(kept) } });
        at += entry.header.len() + entry.untrimmed.len() + SEPARATOR.len();
    }
    Chars::of(shown)
}
