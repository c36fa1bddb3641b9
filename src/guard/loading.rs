//! Entering instruction loads in the record. The client says that a file has loaded; the loader model says how much.

use std::path::Path;

use super::Guard;
use super::content::{Content, Digest};
use super::lines::Lines;
use super::record::{Entry, Load, Sight};
use crate::document::Document;
use crate::error::Result;
use crate::load::{Channel, Launch, Origin, When, fit_document};
use crate::paths;
use crate::profile::{limits, tightest};
use crate::project::AGENTS_MD;
use crate::text::{Chars, js_trim};
use crate::tree::{Contents, read_file, real_path};

impl Guard<'_> {
    pub(super) fn record_load(&self, path: &Path, trigger: Option<&Path>) -> Result<()> {
        // The client does not wait for this hook, so a compaction may come before it ends.
        let context = &self.event.context;
        let is_the_sessions_launch = trigger.is_none() && context.agent.is_none();
        let mut log = if is_the_sessions_launch { self.store.open_launch(context) } else { self.store.open(context) }?;
        let Ok(real) = real_path(path) else { return Ok(()) };
        let Ok(Contents::Bytes(bytes)) = read_file(&real, limits().file_bytes) else { return Ok(()) };
        let document = Document::parse(bytes);
        let mut channels = match trigger {
            Some(trigger) => self.demand_channels(&real, trigger)?,
            None => Vec::from_iter(self.loads_at_launch(&real, &document)?.then_some(Channel::Launch)),
        };
        // The client knows best, but an AGENTS.md that the model did not expect may have been only a preview.
        if channels.is_empty() && !path.ends_with(AGENTS_MD) {
            channels.push(Channel::Demand);
        }
        channels.dedup();
        let loads = channels.into_iter().map(|channel| self.load(&document, channel));
        let least = loads.min_by_key(|load| load.text_bytes);
        least.map_or(Ok(()), |load| log.append(&self.load_entry(&real, &document, load)))
    }

    /// No event announces auto memory, nor AGENTS.md on older clients.
    pub(super) fn record_silent_launch(&self) -> Result<()> {
        let project = self.session_project(&[])?;
        let launch = Launch::new(&project, &project.starts[0], true);
        let deliveries = launch.outcome.deliveries.iter();
        for delivery in deliveries.filter(|it| matches!(it.route.origin, Origin::Memory | Origin::Agents)) {
            let file = &project[delivery.file];
            if let Some(document) = file.document() {
                let load = self.load(document, delivery.channel);
                self.store.open_launch(&self.event.context)?.append(&self.load_entry(&file.path, document, load))?;
            }
        }
        Ok(())
    }

    /// An event that names no trigger is taken at its word, unless a cut would hang on it.
    fn loads_at_launch(&self, real: &Path, document: &Document) -> Result<bool> {
        if tightest().cap().is_none_or(|cap| document.chars() <= cap) {
            return Ok(true);
        }
        let project = self.session_project(&[])?;
        let launch = Launch::new(&project, &project.starts[0], true);
        Ok(launch.outcome.deliveries.iter().any(|delivery| project[delivery.file].path == real))
    }

    /// The ways in which a touch can have brought a file in.
    ///
    /// Nested AGENTS.md files share their room, so the way depends on which folders above were touched earlier.
    fn demand_channels(&self, real: &Path, trigger: &Path) -> Result<Vec<Channel>> {
        let project = self.session_project(&[trigger.to_owned()])?;
        let launch = Launch::new(&project, &project.starts[0], true);
        let mut channels = Vec::new();
        for earlier in paths::parent(trigger).ancestors().take_while(|folder| paths::is_within(self.start, folder)) {
            let mut session = launch.session();
            session.touch(&earlier.with_file_name("_")).ok();
            let deliveries = session.touch(trigger).map(|outcome| outcome.deliveries).unwrap_or_default();
            channels.extend(deliveries.iter().filter(|it| project[it.file].path == real).map(|it| it.channel));
        }
        Ok(channels)
    }

    fn load(&self, document: &Document, channel: Channel) -> Load {
        let profile = self.profile_for(if channel == Channel::Demand { document.chars() } else { Chars(0) });
        let fate = fit_document(document, channel, &profile, self.client);
        let text = fate.loaded.prefix(document.text());
        Load {
            lines: whole_lines(document, text),
            at_launch: fate.when == When::Launch,
            is_cut: fate.cut.is_some(),
            text: Digest::of(text),
            text_bytes: text.len(),
        }
    }

    fn load_entry(&self, real: &Path, document: &Document, load: Load) -> Entry {
        self.entry(&Content::new(real, document.source.text()), Sight::Load(load))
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
