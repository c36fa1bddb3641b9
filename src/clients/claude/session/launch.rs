//! What a session is given before its first prompt.

use foldhash::HashSet;

use super::agents::{self, AgentsFiles};
use super::controls;
use super::fit::SizeRule;
use super::gather::{Found, Gather, Name, View};
use crate::clients::claude::settings::AgentsMode;
use crate::clients::claude::{ClaudeProject, ClaudeText, Folder};
use crate::model::{Delivery, Omission, Origin, Outcome, Profile, Reason, Route, StartAt, When};

/// The variable that makes the client load the files of the folders that are given to `--add-dir`.
pub(super) const LOADS_ADDED_FOLDERS: &str = "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD";

/// What the rest of a session needs to know of its launch.
pub(super) struct Launch<'p> {
    pub view: View<'p>,
    pub profiles: Vec<&'p Profile>,
    pub names: HashSet<Name<'p>>,
    pub agents: AgentsFiles<'p>,
}

impl<'p> Launch<'p> {
    /// Without `with_personal`, this is the launch of a fresh clone.
    pub fn play(
        project: &'p ClaudeProject,
        start: StartAt<'p>,
        with_personal: bool,
        profiles: &[&'p Profile],
    ) -> (Self, Outcome<'p>) {
        let view = View { project, start, settings: project.settings_at(start, with_personal), with_personal };
        let mut launch =
            Self { view, profiles: profiles.to_vec(), names: HashSet::default(), agents: AgentsFiles::default() };
        let (mut gather, mut found) = (Gather::new(view, true), Vec::new());
        let folders = project.folders_down_to(start.folder());
        if let Some(managed) = &project.managed {
            found.extend(gather.take(Origin::Managed, managed, managed.claude.iter().chain(&managed.rules)));
        }
        if view.settings.agents_mode != AgentsMode::ManagedOnly {
            if let Some(user) = &project.user {
                found.extend(gather.take(Origin::User, user, &user.claude));
                found.extend(gather.take(Origin::UserRule, user, &user.rules));
            }
            let loads_added = view.settings.variables.is_on(LOADS_ADDED_FOLDERS);
            let (loaded, passed_over) = project.added.split_at(if loads_added { project.added.len() } else { 0 });
            gather.omissions.extend(passed_over.iter().flat_map(|folder| view.pass_over(folder, Reason::AddedOnly)));
            for folder in folders.iter().copied().chain(loaded) {
                found.extend(gather.take(Origin::Project, folder, &folder.claude));
                found.extend(gather.take(Origin::Rule, folder, &folder.rules));
                found.extend(gather.take(Origin::Local, folder, &folder.local));
            }
        }
        found.retain(|found| !found.is_scoped(project));
        let mut outcome = Outcome { omissions: gather.omissions, ..Outcome::default() };
        outcome.omissions.extend(project.skipped.iter().flat_map(|folder| of_main_checkout(view, folder)));
        launch.agents = agents::at_launch(view, &folders, &mut found, &mut outcome.omissions);
        launch.names = found.iter().map(|found| found.name).collect();
        outcome.deliveries = found.into_iter().map(|found| launch.deliver(found, SizeRule::Launch)).collect();
        outcome.deliveries.extend(launch.memory());
        controls::add_policy(view, &mut outcome);
        (launch, controls::obey_switches(view, When::Launch, outcome))
    }

    pub fn deliver(&self, found: Found<'p>, rule: SizeRule) -> Delivery<'p> {
        rule.deliver(self.view.project, found.file, found.route, &self.profiles)
    }

    fn memory(&self) -> Option<Delivery<'p>> {
        let project = self.view.project;
        let entry = project.memory.as_ref()?;
        let file = entry.file().filter(|&file| project[file].document().is_some_and(|it| !it.text().is_empty()))?;
        Some(SizeRule::Memory.deliver(project, file, Route::to(entry, Origin::Memory, &project.root), &self.profiles))
    }
}

fn of_main_checkout<'p>(view: View<'p>, folder: &'p Folder) -> impl Iterator<Item = Omission<'p>> {
    let agents = folder.agents.iter().map(|entry| Route::to(entry, Origin::Fallback, &folder.path));
    let agents = agents.map(move |route| Omission::of_entry(route, Reason::OtherCheckout, view.start.folder()));
    view.pass_over(folder, Reason::OtherCheckout).chain(agents)
}
