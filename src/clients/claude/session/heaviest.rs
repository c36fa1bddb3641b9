//! Claude Code's part in the search for the heaviest touch. [`Touches`] does the search.
//!
//! A baseline holds each folder to its own heaviest touch. Only a folder that has instruction files, or that a scope
//! names, counts as one: the others are part of the nearest such folder above them. So a new folder of source files
//! changes nothing.

use std::cell::OnceCell;
use std::path::Path;

use foldhash::HashSet;

use super::launch::Launch;
use super::touch::{Session, usual_worktree};
use crate::clients::claude::{ClaudeProject, ClaudeText};
use crate::model::{Candidate, Delivery, Offers, Profile, Read, Reads, Reason, StartAt, Ties, Touch, Touches};
use crate::paths;
use crate::text::fold_case;
use crate::tree::{Index, Kind, PathPattern, Tree};

/// For each profile, the heaviest touch after a launch in the root.
pub(super) fn heaviest_touches<'p>(
    project: &'p ClaudeProject,
    tree: &dyn Tree,
    profiles: &[&'p Profile],
) -> Vec<Option<Touch<'p>>> {
    let (reads, offers) = ClaudeReads::after_launch(project, &project.starts[0].folder, profiles);
    Touches::new(tree, offers, &reads).map(|touches| touches.heaviest_on(profiles)).unwrap_or_default()
}

/// The heaviest touch of each folder in which one weighs more than `limit`, after a launch in `start`.
pub fn touches_over<'p>(
    project: &'p ClaudeProject,
    tree: &dyn Tree,
    start: &'p Path,
    profile: &'p Profile,
    limit: u64,
    weigh: &dyn Fn(&Delivery<'p>) -> u64,
) -> Vec<Touch<'p>> {
    let (reads, offers) = ClaudeReads::after_launch(project, start, &[profile]);
    let mut over = Touches::new(tree, offers, &reads).map(|it| it.each_over(limit, weigh)).unwrap_or_default();
    if let Some(touch) = over.first_mut().filter(|touch| touch.folder == start) {
        let counts = |folder: &&Path| project.folder_at(folder).is_some() || reads.is_named(folder);
        touch.folder = start.ancestors().find(counts).unwrap_or(&project.root).to_owned();
    }
    over
}

struct ClaudeReads<'p> {
    launch: Launch<'p>,
    /// A chain of imports that ends early can hide a file from the rules that import it too.
    has_long_chain: bool,
    /// The case-folded paths that the patterns spell out.
    named: OnceCell<HashSet<String>>,
}

impl<'p> ClaudeReads<'p> {
    fn after_launch(project: &'p ClaudeProject, start: &'p Path, profiles: &[&'p Profile]) -> (Self, Offers<'p>) {
        let (launch, _) = Launch::play(project, StartAt::Folder(start), false, profiles);
        let (mut offers, mut has_long_chain) = (Offers::new(start), false);
        for folder in super::touched_folders(project, StartAt::Folder(start)) {
            let outcome = Session::after(&launch).touch_any_in(folder);
            has_long_chain |= outcome.omissions.iter().any(|omission| matches!(omission.reason, Reason::TooDeep));
            offers.add(folder, outcome.deliveries);
        }
        (Self { launch, has_long_chain, named: OnceCell::new() }, offers)
    }

    fn is_named(&self, folder: &Path) -> bool {
        self.named.get().is_some_and(|named| named.contains(&folded(folder)))
    }
}

impl<'p> Reads<'p> for ClaudeReads<'p> {
    fn patterns(&self, delivery: &Delivery<'p>) -> Vec<&'p dyn PathPattern> {
        let scope = self.launch.view.project[delivery.file].document().and_then(|document| document.scope());
        scope.into_iter().flat_map(|scope| scope.patterns()).map(|pattern| pattern as &dyn PathPattern).collect()
    }

    fn named_folders(&self, index: &Index, start: usize, offered: &[Delivery<'p>]) -> Vec<usize> {
        let named = self.named.get_or_init(|| {
            let mut named = HashSet::default();
            for delivery in offered {
                let Some(scope) = self.launch.view.project[delivery.file].scope() else { continue };
                let base = folded(delivery.route.folder);
                named.extend(scope.patterns().iter().map(|pattern| pattern.spelled_out(&base)));
            }
            named
        });
        // The last name rules out most folders, and needs no path.
        let last_names: HashSet<&[u8]> =
            named.iter().filter_map(|it| Some(it.rsplit_once('/')?.1.as_bytes())).collect();
        let folders = index.stretch(start).filter(|&at| index.kind(at) == Kind::Folder);
        folders.filter(|&at| last_names.contains(index.folded_name(at)) && self.is_named(&index.path(at))).collect()
    }

    fn ties(&self) -> Ties {
        Ties::MostPatterns
    }

    fn read(&self, file: &Candidate<'_, 'p>) -> Read<'p> {
        let view = self.launch.view;
        let play = || Session::after(&self.launch).touch_approved(file.path).deliveries;
        // An instruction file does not bring itself in, so it cannot speak for its class.
        if file.kind == Kind::Link
            || view.project.file_at(file.path).is_some()
            || view.settings.denying(file.path).is_some()
        {
            return Read::Special(play());
        }
        let is_in_worktree = usual_worktree(view.start.folder(), paths::parent(file.path)).is_some();
        if file.is_in_doubt || self.has_long_chain || is_in_worktree { Read::Usual(play()) } else { Read::AsOffered }
    }
}

fn folded(path: &Path) -> String {
    fold_case(&paths::slashed(path)).into_owned()
}
