//! The one interface through which every command asks a client what it loads.

use std::any::Any;
use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use super::{
    Candidate, Client, Delivery, Fate, File, FileId, Files, Offers, Omission, Outcome, Profile, Read, Reads, Route,
    Touch, Touches, Usage,
};
use crate::text::Chars;
use crate::tree::Tree;

/// One client's view of one project. It does no I/O: all that it needs was read when it was made.
pub trait Loader: Any + Send + Sync {
    fn client(&self) -> &'static Client;

    /// `is_excluded` names the paths that the project's config leaves out of every check.
    fn usage(&self, is_excluded: &dyn Fn(&Path) -> bool) -> Usage;

    /// The folders from which sessions between them show every way in which a file can arrive. The root is first.
    fn starts(&self) -> Vec<&Path>;

    /// The moments after a launch that can bring text in, when a session starts there.
    fn moments<'p>(&'p self, start: StartAt<'p>) -> Vec<Moment<'p>>;

    /// Whether ordinary work seldom leads to a moment. Text that only such a moment repeats is no waste worth telling.
    fn is_rare(&self, _moment: Moment) -> bool {
        false
    }

    /// Whether settings that a clone lacks bring text in, even where no instruction file is personal.
    fn has_personal_settings(&self) -> bool {
        false
    }

    /// Plays a scenario on these profiles, and hands over the outcome of the launch and then of each other moment.
    fn play<'p>(
        &'p self,
        files: &'p Files,
        scenario: &Scenario<'p>,
        profiles: &[&'p Profile],
        take: &mut dyn FnMut(Moment<'p>, Outcome<'p>),
    );

    /// The text that the model receives. `None` for a file too large to read.
    fn text<'p>(&self, file: &'p File, delivery: &Delivery, fate: &Fate) -> Option<Cow<'p, str>>;

    /// In words, why a file is there.
    fn why_loaded(&self, files: &Files, delivery: &Delivery) -> String;

    /// In words, why a path gave nothing.
    fn why_not(&self, files: &Files, omission: &Omission) -> String;

    /// The files that this client takes the ordinary text of `file` to import, each with where it is named.
    fn imports(&self, _file: FileId) -> Vec<(Range<usize>, FileId)> {
        Vec::new()
    }

    /// For each profile, the file of `tree` whose touch brings in the most after a launch in the root. The list is empty
    /// if no touch can bring anything. A client that has scopes must give its own.
    fn heaviest_touches<'p>(
        &'p self,
        files: &'p Files,
        tree: &dyn Tree,
        profiles: &[&'p Profile],
    ) -> Vec<Option<Touch<'p>>> {
        let start = self.starts()[0];
        let reads = PlayedReads(&|file| {
            let scenario = Scenario::of(StartAt::Folder(start), false, vec![Moment::Touch(file)]);
            let mut brought = Vec::new();
            self.play(files, &scenario, profiles, &mut |_, outcome| {
                brought = outcome.deliveries.iter().map(|delivery| delivery.file).collect();
            });
            brought
        });
        let touches = Touches::new(tree, offers(self, files, start, profiles), &reads);
        touches.map(|touches| touches.heaviest_on(profiles)).unwrap_or_default()
    }

    /// For each route, the files of `tree` that its scope takes in. One number stands for one file in all the sets.
    fn files_in_scopes(&self, _tree: &dyn Tree, _routes: &[&Route]) -> Vec<HashSet<usize>> {
        Vec::new()
    }

    /// If the client warns about the size of its launch files: how much of them it counts, and past what it warns.
    fn launch_warning(&self, _launched: &[&File], _profile: &Profile) -> Option<(Chars, Chars)> {
        None
    }
}

/// All that reads can bring in after a launch in `start`, in a fresh clone.
pub fn offers<'p>(
    loader: &'p (impl Loader + ?Sized),
    files: &'p Files,
    start: &'p Path,
    profiles: &[&'p Profile],
) -> Offers<'p> {
    let scenario = Scenario::of(StartAt::Folder(start), false, loader.moments(StartAt::Folder(start)));
    let mut offers = Offers::new(start);
    loader.play(files, &scenario, profiles, &mut |moment, outcome| {
        if let Moment::TouchAnyIn(folder) = moment {
            offers.add(folder, outcome.deliveries);
        }
    });
    offers
}

/// For a client without scopes. It holds a function that plays a read, and gives the files that the read brings.
struct PlayedReads<'a>(&'a dyn Fn(&Path) -> Vec<FileId>);

impl<'p> Reads<'p> for PlayedReads<'_> {
    fn read(&self, file: &Candidate<'_, 'p>) -> Read<'p> {
        let brought = self.0(file.path);
        let kept = file.offered.iter().filter(|delivery| brought.contains(&delivery.file));
        let kept: Vec<Delivery> = kept.map(|&delivery| delivery.clone()).collect();
        if kept.len() == file.offered.len() { Read::AsOffered } else { Read::Special(kept) }
    }
}

/// A session.
pub struct Scenario<'p> {
    pub start: StartAt<'p>,
    /// Without personal files, it is the session of a fresh clone.
    pub with_personal: bool,
    /// If given, it is the session of the subagent of this name.
    pub subagent: Option<&'p str>,
    /// What happens after the launch.
    pub moments: Vec<Moment<'p>>,
    /// Whether each moment follows the launch directly, as if the others had not happened.
    pub is_each_alone: bool,
}

impl<'p> Scenario<'p> {
    /// Everything that can happen from one start. This is the one list of the sessions that matter.
    pub fn everything(loader: &'p dyn Loader, start: StartAt<'p>, with_personal: bool) -> Self {
        Self::of(start, with_personal, loader.moments(start))
    }

    /// A main session, in which each moment follows the launch directly.
    pub(super) fn of(start: StartAt<'p>, with_personal: bool, moments: Vec<Moment<'p>>) -> Self {
        Self { start, with_personal, subagent: None, moments, is_each_alone: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartAt<'p> {
    Folder(&'p Path),
    /// Some folder below this one, with no instruction files or settings of its own.
    Below(&'p Path),
}

impl<'p> StartAt<'p> {
    /// The deepest folder whose files can load at launch.
    pub fn folder(self) -> &'p Path {
        let (Self::Folder(folder) | Self::Below(folder)) = self;
        folder
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment<'p> {
    Launch,
    /// The skill or command of this name is invoked.
    Invoke(&'p str),
    /// The subagent of this name is started. This gives only its own files: see [`Scenario::subagent`] for the rest.
    Delegate(&'p str),
    /// The model reads this file.
    Touch(&'p Path),
    /// The model reads files in this folder, enough of them to match every scope.
    ///
    /// Below the start, this leaves out the scoped rules of the start and the folders above it. They come with the
    /// moment for the start itself, so that a survey plays them once and not for every folder.
    TouchAnyIn(&'p Path),
    /// The session is resumed, cleared or compacted. This gives only what a launch does not.
    Restart,
    /// The conversation is replaced by a summary. This gives all that the model has afterwards, and ends a scenario.
    Compact,
}
