//! What each touched file brings in.

use std::path::Path;

use foldhash::HashSet;

use super::controls;
use super::fit::SizeRule;
use super::gather::{Found, Gather, Name, View};
use super::launch::Launch;
use crate::clients::claude::limits;
use crate::clients::claude::{CLAUDE_FOLDER, ClaudeText, Folder};
use crate::model::{Omission, Origin, Outcome, Reason, When};
use crate::paths;

pub(super) struct Session<'l, 'p> {
    launch: &'l Launch<'p>,
    demanded: HashSet<Name<'p>>,
    /// Nested AGENTS.md files and their imports are tracked apart from the rest.
    agents_given: HashSet<Name<'p>>,
}

impl<'l, 'p> Session<'l, 'p> {
    pub fn after(launch: &'l Launch<'p>) -> Self {
        Self { launch, demanded: HashSet::default(), agents_given: HashSet::default() }
    }

    /// What the model is given when it reads `file`.
    pub fn touch(&mut self, file: &Path) -> Outcome<'p> {
        let settings = self.launch.view.settings;
        match settings.asking(file) {
            Some(ban) if settings.denying(file).is_none() => Outcome::refused(format!(
                "`{}` makes the client ask first, and unless someone says yes, the Read fails",
                ban.written
            )),
            _ => self.touch_approved(file),
        }
    }

    /// The same, with a user who says yes when asked.
    pub fn touch_approved(&mut self, file: &Path) -> Outcome<'p> {
        let view = self.launch.view;
        if !view.is_in_start(file) && !view.is_in_added_folder(file) {
            return Outcome::refused("it lies outside the start folder");
        }
        if let Some(ban) = view.settings.denying(file) {
            return Outcome::refused(format!("`{}` denies the Read", ban.written));
        }
        // What the model has read for itself is not loaded for it.
        let folders = view.project.folders_down_to(paths::parent(file));
        let mut offered = folders.iter().flat_map(|folder| folder.entries());
        let as_link = || offered.find(|entry| entry.path == file).map(|entry| Name::Link(entry.path.as_os_str()));
        self.demanded.extend(view.project.file_at(file).map(Name::Real).or_else(as_link));
        let (outer, nested) = self.split(&folders);
        // Outside the start, a touch can only set off the rules of the folders that hold both.
        let nested = if view.is_in_start(file) { nested } else { &[] };
        self.load(outer, nested, paths::parent(file), Some(file))
    }

    /// See [`crate::model::Moment::TouchAnyIn`].
    pub fn touch_any_in(&mut self, folder: &Path) -> Outcome<'p> {
        let folders = self.launch.view.project.folders_down_to(folder);
        let (outer, nested) = self.split(&folders);
        if folder == self.launch.view.start.folder() {
            self.load(outer, &[], folder, None)
        } else {
            self.load(&[], nested, folder, None)
        }
    }

    /// The folders at or above the start, and those below it.
    fn split<'f>(&self, folders: &'f [&'p Folder]) -> (&'f [&'p Folder], &'f [&'p Folder]) {
        let start = self.launch.view.start.folder();
        folders.split_at(folders.partition_point(|folder| paths::is_within(&folder.path, start)))
    }

    /// What a touch in the folder `touched` brings. Without a file that is `read`, every scoped rule comes that some
    /// file could set off.
    fn load(
        &mut self,
        outer: &[&'p Folder],
        nested: &[&'p Folder],
        touched: &Path,
        read: Option<&Path>,
    ) -> Outcome<'p> {
        let view = self.launch.view;
        let mut outcome = Outcome::default();
        let Launch { agents, names, .. } = self.launch;
        let agents = agents.on_demand(view, names, nested, read, &mut self.agents_given, &mut outcome.omissions);
        outcome.deliveries.extend(agents.into_iter().map(|(found, rule)| self.launch.deliver(found, rule)));

        let worktree = usual_worktree(view.start.folder(), touched);
        let (skipped, nested_kept): (Vec<&Folder>, Vec<&Folder>) = nested
            .iter()
            .partition(|folder| worktree.is_some_and(|top| top.ancestors().take(3).any(|up| up == folder.path)));
        outcome.omissions.extend(skipped.into_iter().flat_map(|folder| view.pass_over(folder, Reason::OtherCheckout)));

        // The rules from above such a worktree see the file as its twin in the main checkout.
        let twin =
            worktree.zip(read).and_then(|(top, file)| Some(top.ancestors().nth(3)?.join(file.strip_prefix(top).ok()?)));
        let seen_from = |base: &Path| match worktree {
            Some(top) if !paths::is_within(top, base) => twin.as_deref(),
            _ => read,
        };
        let mut matching = |base: &Path, rules| matching(view, base, seen_from(base), rules, &mut outcome.omissions);
        let (mut gather, mut found) = (Gather::new(view, false), Vec::new());
        if let Some(user) = &view.project.user
            && (read.is_some() || nested.is_empty())
        {
            found.extend(matching(view.start.folder(), gather.take(Origin::UserRule, user, &user.rules)));
        }
        for folder in nested_kept {
            found.extend(gather.take(Origin::Project, folder, &folder.claude));
            found.extend(gather.take(Origin::Local, folder, &folder.local));
            let rules = gather.take(Origin::Rule, folder, &folder.rules);
            let (scoped, unscoped): (Vec<_>, Vec<_>) = rules.into_iter().partition(|it| it.is_scoped(view.project));
            found.extend(unscoped.into_iter().chain(matching(&folder.path, scoped)));
        }
        for folder in outer {
            found.extend(matching(&folder.path, gather.take(Origin::Rule, folder, &folder.rules)));
        }
        found.retain(|found| !self.launch.names.contains(&found.name) && self.demanded.insert(found.name));
        let agents_count = outcome.deliveries.len();
        outcome.deliveries.extend(found.into_iter().map(|found| self.launch.deliver(found, SizeRule::Demand)));
        if self.launch.profiles.first().is_some_and(|profile| limits::gets_agents_last(profile)) {
            outcome.deliveries.rotate_left(agents_count);
        }
        outcome.omissions.extend(gather.omissions);
        controls::obey_switches(view, When::Demand, outcome)
    }
}

/// The first `.claude/worktrees/NAME` on the way from the start to the touched folder, which is where `claude -w` puts
/// a worktree. The client passes over all three folders, whether or not git knows of a worktree there.
pub(super) fn usual_worktree<'t>(start: &Path, touched: &'t Path) -> Option<&'t Path> {
    let holder = Path::new(CLAUDE_FOLDER).join("worktrees");
    let off_the_way_to_start = touched.ancestors().take_while(|folder| !paths::is_within(paths::parent(folder), start));
    off_the_way_to_start.filter(|folder| paths::parent(folder).ends_with(&holder)).last()
}

/// The scoped rules that a touch sets off. Their patterns count from `base`.
fn matching<'p>(
    view: View<'p>,
    base: &Path,
    read: Option<&Path>,
    rules: Vec<Found<'p>>,
    omissions: &mut Vec<Omission<'p>>,
) -> Vec<Found<'p>> {
    let file = read.and_then(|file| paths::relative(base, file));
    if read.is_some() && file.is_none() {
        return Vec::new();
    }
    let matched = rules.into_iter().filter_map(|mut found| {
        let document = view.project[found.file].document()?;
        let scope = document.scope()?;
        found.route.scope = document.paths();
        match &file {
            Some(file) => found.route.pattern = Some(&scope.matching(file)?.written),
            None if scope.can_match() => {}
            None => {
                let omission = Omission::of_entry(found.route, Reason::Unmatchable, view.start.folder());
                omissions.push(Omission { reference: found.reference, ..omission });
                return None;
            }
        }
        Some(found)
    });
    matched.collect()
}
