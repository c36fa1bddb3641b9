//! Which subagents count in a session, in the order of the listing.

use std::collections::{HashMap, HashSet};

use super::definition::Definition;
use super::memory;
use crate::clients::claude::project::Addon;
use crate::clients::claude::session::View;
use crate::clients::claude::skills::collation_key;
use crate::clients::claude::skills::registry::readable;
use crate::document::Document;
use crate::model::{FileId, ListedAgent, Omission, Origin, Reason, Reference, Route};

pub struct Subagent<'p> {
    pub definition: Definition<'p>,
    pub file: FileId,
    pub route: Route<'p>,
}

/// A file that a session may take a subagent or a style from.
pub struct Candidate<'p> {
    pub route: Route<'p>,
    pub content: Result<(FileId, &'p Document), Reason<'p>>,
}

/// The files of subagents, or of styles. Of two with one name, the earlier wins.
///
/// A nearer folder beats a farther one, and any beats the user's. Within a folder, the last path wins.
pub fn candidates(view: View<'_>, origin: Origin) -> Vec<Candidate<'_>> {
    if view.settings.is_plain_mode() {
        return Vec::new();
    }
    let project = view.project;
    let mut folders = project.addons_at_launch(view.start.folder());
    folders.sort_by_key(|&folder| project.user_addons.as_ref().is_some_and(|user| std::ptr::eq(user, folder)));
    let mut candidates = Vec::new();
    let mut files = HashSet::new();
    for folder in folders {
        let addons = if origin == Origin::Agent { &folder.agents } else { &folder.styles };
        let mut entries: Vec<&Reference> = addons.iter().map(|Addon { entry, .. }| entry).collect();
        entries.sort_by(|a, b| b.path.as_os_str().cmp(a.path.as_os_str()));
        entries.retain(|entry| view.with_personal || !entry.is_personal);
        // One real file counts once.
        entries.retain(|entry| entry.file().is_none_or(|file| files.insert(file)));
        candidates.extend(entries.into_iter().map(|entry| Candidate {
            route: Route::to(entry, origin, &folder.path),
            content: readable(project, entry, origin),
        }));
    }
    candidates
}

/// The subagents that a session can start, besides those that come with the client.
pub fn at_launch<'p>(view: View<'p>, omissions: &mut Vec<Omission<'p>>) -> Vec<Subagent<'p>> {
    let mut names: HashMap<&str, &Reference> = HashMap::new();
    let mut registered = Vec::new();
    for Candidate { route, content } in candidates(view, Origin::Agent) {
        let subagent = content.and_then(|(file, document)| {
            let definition = Definition::read(document).map_err(|_| Reason::Unregistered)?;
            if let Some(winner) = names.get(definition.name) {
                return Err(Reason::Namesake(winner));
            }
            names.insert(definition.name, route.entry);
            match view.settings.denying_subagent(definition.name) {
                Some(ban) => Err(Reason::Denied(ban)),
                None => Ok(Subagent { definition, file, route: route.clone() }),
            }
        });
        match subagent {
            Ok(subagent) => registered.push(subagent),
            Err(reason) => omissions.push(Omission::of_entry(route, reason, view.start.folder())),
        }
    }
    registered.sort_by_cached_key(|subagent| collation_key(subagent.definition.name));
    registered
}

/// The listing has no budget: every description arrives whole.
pub fn listing<'p>(view: View<'p>, subagents: &[Subagent<'p>]) -> Vec<ListedAgent<'p>> {
    let listed = subagents.iter().map(|Subagent { definition, file, .. }| ListedAgent {
        name: definition.name,
        file: *file,
        text: definition.listed_text(memory::is_kept(view.settings, definition)),
    });
    listed.collect()
}
