//! Whether a Write may go ahead.

use std::path::Path;

use super::advice::{self, Reader, Tool};
use super::content::{Content, Digest};
use super::lines::Lines;
use super::record::{self, Entry};
use super::transcript::Transcript;
use super::{Guard, Problems};
use crate::error::Result;
use crate::tree::real_path;

impl Guard<'_> {
    /// The reason to refuse, if there is one.
    pub(super) fn judge_write(&self, tool: Tool, path: &Path, problems: &mut Problems) -> Option<String> {
        let config = problems.note(self.config()).unwrap_or_default();
        let real = real_path(path).ok().filter(|real| real.is_file())?;
        let entries = problems.note(self.entries(Digest::of_file(&real)));
        let loads = || entries.iter().flatten().filter_map(Entry::load);
        let reason = match Content::read(path) {
            Err(cause) => advice::edit_instead(tool, path, &cause.to_string()),
            Ok(content) => {
                let seen = self.still_seen(entries.as_deref().unwrap_or_default(), &content);
                let missing = content.missing(&seen);
                if missing.is_empty() {
                    return None;
                }
                // If nothing is on record, the entry that was lost may have been that of a cut load.
                let may_be_cut = seen.is_empty() || loads().any(|load| load.is_cut);
                let reader = Reader { tool, version: self.version, window: self.event.window, may_be_cut };
                match entries {
                    Some(_) => reader.advise(path, &content.source, &missing),
                    None => advice::edit_instead(tool, path, "the record of what you have seen cannot be kept"),
                }
            }
        };
        // This comes last because it can take a walk of the project. The usual Write after a Read never gets here.
        (loads().next().is_some() || self.protects(path, &real, &config, problems)).then_some(reason)
    }

    /// A subagent may be given its session's launch files, with no event. Its transcript decides which.
    fn entries(&self, file: Digest) -> Result<Vec<Entry>> {
        let mut entries = self.store.open_launch(&self.event.context)?.entries_for(file)?;
        entries.extend(self.store.open(&self.event.context)?.entries_for(file)?);
        Ok(entries)
    }

    fn still_seen(&self, entries: &[Entry], content: &Content) -> Lines {
        // What the model did for the current prompt is beyond doubt, and the transcript can be long.
        let is_certain = |entry: &Entry| entry.load().is_none() && entry.prompt == self.event.prompt;
        let certain = record::seen(entries.iter().filter(|entry| is_certain(entry)), content.hash);
        if entries.iter().all(is_certain) || content.missing(&certain).is_empty() {
            return certain;
        }
        let path = self.event.transcript.as_deref();
        let transcript =
            path.map(|path| Transcript::read_for(path, |it| !it.lags_behind(self.event.prompt))).unwrap_or_default();
        let lacks_launch = self.event.context.agent.is_some() && !transcript.has_attachments;
        let is_void = |entry: &Entry| {
            transcript.strikes(entry) || (lacks_launch && entry.load().is_some_and(|load| load.at_launch))
        };
        record::seen(entries.iter().filter(|entry| is_certain(entry) || !is_void(entry)), content.hash)
    }
}
