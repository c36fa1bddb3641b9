//! Entering instruction loads in the record. The client says that a file has loaded; the loader model says how much.

use std::path::{Path, PathBuf};

use super::Guard;
use super::content::{Content, Digest};
use super::event::Trigger;
use super::lines::Lines;
use super::record::{Entry, Load, Sight};
use crate::clients::claude::{self, AGENTS_MD, ClaudeText, limits, tightest};
use crate::document::Document;
use crate::error::Result;
use crate::model::{Delivery, Fate, Loader, Moment, Origin, Profile, Project, Scenario, StartAt, When};
use crate::paths;
use crate::text::js_trim;
use crate::tree::{Contents, read_file, real_path};

impl Guard<'_> {
    pub(super) fn record_load(&self, path: &Path, trigger: &Trigger) -> Result<()> {
        // The client does not wait for this hook, so a compaction may come before it ends.
        let context = &self.event.context;
        let is_the_sessions_launch = *trigger == Trigger::Launch && context.agent.is_none();
        let mut log = if is_the_sessions_launch { self.store.open_launch(context) } else { self.store.open(context) }?;
        let Ok(real) = real_path(path) else { return Ok(()) };
        let Ok(Contents::Bytes(bytes)) = read_file(&real, limits().file_bytes) else { return Ok(()) };
        let document = Document::new(bytes);
        let profile = || self.profile_for(document.chars());
        let mut fates = match trigger {
            // A file under every cap is whole however it loads, so the project need not be modelled.
            Trigger::Launch if tightest().cap.is_none_or(|cap| document.chars() <= cap) => {
                vec![Fate::whole(When::Launch, document.chars())]
            }
            Trigger::Launch => self.fates(&self.session_project(&[])?, &real, Vec::new(), &profile()),
            Trigger::Touch(touched) => self.demand_fates(&real, touched, Moment::Touch(touched), &profile())?,
            Trigger::UnnamedTouch => {
                self.demand_fates(&real, path, Moment::TouchAnyIn(paths::parent(path)), &profile())?
            }
        };
        // The client knows best, but an AGENTS.md that the model did not expect may have been only a preview.
        if fates.is_empty() && !path.ends_with(AGENTS_MD) {
            fates.push(claude::fate_under_cap(&document, &profile(), self.version));
        }
        let least = fates.iter().min_by_key(|fate| fate.loaded);
        least.map_or(Ok(()), |fate| log.append(&self.load_entry(&real, &document, fate)))
    }

    /// No event announces auto memory, nor AGENTS.md on older clients.
    pub(super) fn record_silent_launch(&self) -> Result<()> {
        let (project, profile) = (self.session_project(&[])?, tightest());
        let deliveries = self.play(&project, Vec::new(), &profile);
        for delivery in deliveries.iter().filter(|it| matches!(it.route.origin, Origin::Memory | Origin::Fallback)) {
            let file = &project[delivery.file];
            if let Some(document) = file.document() {
                let entry = self.load_entry(&stored_path(&file.path), document, &delivery.fate(&profile));
                self.store.open_launch(&self.event.context)?.append(&entry)?;
            }
        }
        Ok(())
    }

    /// The ways in which a touch can have brought a file in.
    ///
    /// Nested AGENTS.md files share their room, so the way depends on which folders above were touched earlier.
    fn demand_fates(&self, real: &Path, touched: &Path, touch: Moment, profile: &Profile) -> Result<Vec<Fate>> {
        let project = self.session_project(&[touched.to_owned()])?;
        let above = paths::parent(touched).ancestors().skip(1).take_while(|up| paths::is_within(self.start, up));
        let sessions = above.map(|earlier| vec![Moment::TouchAnyIn(earlier), touch]).chain([vec![touch]]);
        Ok(sessions.flat_map(|moments| self.fates(&project, real, moments, profile)).collect())
    }

    /// What arrives of one file at the last moment of a session.
    fn fates(&self, project: &Project, real: &Path, moments: Vec<Moment>, profile: &Profile) -> Vec<Fate> {
        let deliveries = self.play(project, moments, profile).into_iter();
        deliveries
            .filter(|it| stored_path(&project[it.file].path) == real)
            .map(|delivery| delivery.fate(profile))
            .collect()
    }

    /// The deliveries of the last moment of a session.
    fn play<'p>(&'p self, project: &'p Project, moments: Vec<Moment<'p>>, profile: &'p Profile) -> Vec<Delivery<'p>> {
        let scenario = Scenario {
            start: StartAt::Folder(self.start),
            with_personal: true,
            subagent: None,
            moments,
            is_each_alone: false,
        };
        let mut last = Vec::new();
        claude::project(project).play(project, &scenario, &[profile], &mut |_, outcome| last = outcome.deliveries);
        last
    }

    fn load_entry(&self, real: &Path, document: &Document, fate: &Fate) -> Entry {
        self.entry(&Content::new(real, document.source.text()), Sight::Load(load(document, fate)))
    }
}

/// A session names a file as the client asks for it, which can differ in letter case from the name on disk.
fn stored_path(path: &Path) -> PathBuf {
    real_path(path).unwrap_or_else(|_| path.to_owned())
}

fn load(document: &Document, fate: &Fate) -> Load {
    let text = fate.loaded.prefix(document.text());
    Load {
        lines: whole_lines(document, text),
        at_launch: fate.when == When::Launch,
        is_cut: fate.cut.is_some(),
        text: Digest::of(text),
        text_bytes: text.len(),
    }
}

/// The lines on disk that lie wholly in `given`, a start of the document's text. What was stripped is not among them.
fn whole_lines(document: &Document, given: &str) -> Lines {
    let mut offset = 0;
    let lines = given.split_inclusive('\n').filter_map(|text| {
        let line = document.source.line_at(document.source_offset(offset));
        offset += text.len();
        (js_trim(document.source.line(line)) == js_trim(text)).then_some(line)
    });
    lines.collect()
}
