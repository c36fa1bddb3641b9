//! The write guard: one record of the lines that the model has been given, and the hook that consults it.
//!
//! Claude Code runs the hook once for each `event`. A load, a Read or an Edit adds an entry to the `record`, which the
//! `store` keeps on disk. Before a Write or a `shell` redirect, `verdict` compares the record with the file. If the file
//! is `protected` and has lines that the model has not seen, the call is refused with `advice`. After a change,
//! `overflow` says if the file no longer loads whole. `install` puts the hook into a settings file.

mod advice;
mod content;
mod event;
pub mod install;
mod json;
mod lines;
mod loading;
mod overflow;
mod protected;
mod record;
mod revision;
mod shell;
mod shell_syntax;
mod store;
mod transcript;
mod vacancy;
mod verdict;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub use event::Event;
pub use protected::is_protected_by_name;
pub use store::Store;
pub use vacancy::Vacancies;

use self::advice::Tool;
use self::content::{Content, is_markdown};
use self::event::{Action, Change, Survivors};
use self::record::{Entry, Sight};
use self::revision::Revision;
use self::shell::Overwrite;
use self::transcript::Transcript;
use crate::clients::claude;
use crate::config::Config;
use crate::document::Documents;
use crate::engine::{Selection, Site, load_config};
use crate::error::{Error, Result};
use crate::model::{Machine, Profile, Project, Reach, Request};
use crate::paths;
use crate::text::Chars;
use crate::tree::{Disk, Git, real_path};
use crate::version::Version;

/// The files that a shell script replaces, found without a look at the disk.
#[cfg(any(test, fuzzing))]
pub fn overwritten(script: &str, folder: &Path) -> Vec<PathBuf> {
    shell::overwrites(script, folder, folder).into_iter().map(|overwrite| overwrite.path).collect()
}

/// One run of the hook.
pub struct Guard<'a> {
    pub event: &'a Event,
    pub store: &'a Store,
    pub machine: &'a Machine,
    pub version: Version,
    /// The folder that the session started in, a real path.
    pub start: &'a Path,
    /// The root of the project that holds a folder, if anything marks one.
    pub marked_root: fn(&Path) -> Option<&Path>,
    pub git: &'a dyn Fn(&Path) -> Git,
}

/// All that the guard can say. It has no way to allow a call or to change a result.
pub enum Answer {
    Deny(String),
    Tell(String),
}

impl Answer {
    pub fn to_json(&self) -> Value {
        let output = match self {
            Self::Deny(reason) => json!({
                "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason
            }),
            Self::Tell(context) => json!({ "hookEventName": "PostToolUse", "additionalContext": context }),
        };
        json!({ "hookSpecificOutput": output })
    }
}

/// What went wrong on the way. None of it keeps the guard from answering.
#[derive(Default)]
pub struct Problems(pub Vec<Error>);

impl Problems {
    fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|problem| self.0.push(problem)).ok()
    }
}

impl Guard<'_> {
    pub fn answer(&self, problems: &mut Problems) -> Option<Answer> {
        let recorded = match &self.event.action {
            Action::BeforeWrite { path } => return self.judge_write(Tool::Write, path, problems).map(Answer::Deny),
            Action::BeforeShell(overwrites) => {
                let mut judged = overwrites.iter().filter(|overwrite| !self.is_scratch(&overwrite.path));
                return judged
                    .find_map(|overwrite| self.judge_write(Tool::Bash, &overwrite.path, problems))
                    .map(Answer::Deny);
            }
            Action::AfterShell(overwrites) => overwrites.iter().try_for_each(|overwrite| match overwrite {
                // Only the lines that the file really holds count, so a command that failed adds nothing.
                Overwrite { path, text: Some(text) } => self.record_read(path, 1, text),
                Overwrite { text: None, .. } => Ok(()),
            }),
            Action::Changed { path, before, change } => {
                let content = Content::read(path).ok()?;
                problems.note(self.record_change(&content, before.as_deref(), change));
                return self.overflow(path, &content, before.as_deref(), problems).map(Answer::Tell);
            }
            Action::Started(survivors) => {
                problems.note(self.config());
                self.start_context(*survivors)
            }
            Action::Loaded { path, trigger } => self.record_load(path, trigger),
            Action::Read { path, first_line, text } => self.record_read(path, *first_line, text),
            Action::Unrelated => Ok(()),
        };
        problems.note(recorded);
        None
    }

    /// Output is often sent to a file such as `/tmp/build.log`, which must not cost a walk of the project each time.
    fn is_scratch(&self, path: &Path) -> bool {
        let real = real_path(path).unwrap_or_else(|_| path.to_owned());
        [path, &real].into_iter().all(|path| !is_markdown(path) && !paths::is_within(self.root(), path))
    }

    fn start_context(&self, survivors: Survivors) -> Result<()> {
        self.store.void(&self.event.context, survivors)?;
        if self.event.context.agent.is_some() {
            return Ok(());
        }
        self.store.prune();
        self.record_silent_launch()
    }

    fn record_read(&self, path: &Path, first_line: usize, text: &str) -> Result<()> {
        // What cannot be read back stays unseen.
        let Ok(content) = Content::read(path) else { return Ok(()) };
        self.record(&content, Sight::Lines(content.matching(first_line, text)))
    }

    fn record_change(&self, content: &Content, before: Option<&str>, change: &Change) -> Result<()> {
        match (change, before) {
            (Change::Write { text }, _) => self.record(content, Sight::Lines(content.matching(1, text))),
            (Change::Edit(edit), Some(before)) => {
                self.record(content, Sight::Edit(Revision::new(before, edit, content)))
            }
            (Change::Edit(_), None) | (Change::ByUser, _) => Ok(()),
        }
    }

    fn record(&self, content: &Content, sight: Sight) -> Result<()> {
        self.store.open(&self.event.context)?.append(&self.entry(content, sight))
    }

    fn entry(&self, content: &Content, sight: Sight) -> Entry {
        Entry { file: content.file, content: content.hash, prompt: self.event.prompt, sight }
    }

    /// The session's profile, as far as it matters to a text of this size.
    ///
    /// Older clients do not name the model in their events. Where the transcript does not either, the least cap holds.
    fn profile_for(&self, size: Chars) -> Profile {
        let Event { model, window, transcript, .. } = self.event;
        let choose = |model: Option<&str>| {
            let choice = claude::choose(model, *window, &self.machine.variables);
            // Only a name that is not known is worth a look at `modelOverrides`.
            let Some(Ok(project)) = choice.assumption.map(|_| self.session_project(&[])) else { return choice.profile };
            let settings = &claude::project(&project).starts[0].own;
            settings.selector(&settings.variables, self.version).choose(model, *window).profile
        };
        if model.is_some() || window.is_some() {
            return choose(model.as_deref());
        }
        let least = claude::tightest();
        if Some(size) <= least.cap {
            return least;
        }
        let model = transcript.as_deref().and_then(|path| Transcript::read_for(path, |it| it.model.is_some()).model);
        model.map_or(least, |model| choose(Some(&model)))
    }

    fn root(&self) -> &Path {
        (self.marked_root)(self.start).unwrap_or(self.start)
    }

    fn config(&self) -> Result<Config> {
        load_config(&Disk::new((self.git)(self.root())))
    }

    /// What this session can meet by touching these files, which takes no walk.
    fn session_project(&self, touched: &[PathBuf]) -> Result<Project> {
        self.project(&Disk::new((self.git)(self.root())), Reach::Session { start: self.start, touched })
    }

    /// As Claude Code alone sees it on this machine. The client reads no config of ours, so none counts.
    fn project(&self, tree: &Disk, reach: Reach) -> Result<Project> {
        let selection = Selection { version: self.version, named: Some(Vec::new()), is_overridden: true };
        let site = Site {
            tree,
            config: &Config::default(),
            selection: &selection,
            documents: &Documents::default(),
            removals: &[],
        };
        site.project_for(&Request { reach, with_addons: false, machine: Some(self.machine), ..site.request() })
    }
}
