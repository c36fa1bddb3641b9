//! The one interface through which every command asks a client what it loads.

use std::any::Any;
use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Client, Delivery, Fate, File, FileId, Files, Omission, Outcome, Profile, Route, Usage};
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

    /// The file of `tree` whose touch brings in the most after a launch in the root, and what it brings.
    fn heaviest_touch<'p>(
        &'p self,
        _files: &'p Files,
        _tree: &dyn Tree,
        _profile: &'p Profile,
    ) -> Option<(PathBuf, Vec<Delivery<'p>>)> {
        None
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
        Self { start, with_personal, subagent: None, moments: loader.moments(start), is_each_alone: true }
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

/// When a file that a compaction took away comes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Return {
    /// At once if it is among the files that were changed last, and otherwise at the next touch.
    IfRecent,
    NextTouch,
    NextInvocation,
}
