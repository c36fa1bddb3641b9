//! What only the client's transcript tells: a rewind, and the text that a load really carried.
//!
//! Its format is not documented, so it is used only to remove entries from the record, and never to add one.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::content::Digest;
use super::record::{Entry, Load};
use crate::text::js_trim;
use crate::tree::real_path;

#[derive(Default)]
pub(super) struct Transcript {
    /// The model of the last turn.
    pub model: Option<String>,
    /// Whether this client keeps what it attaches to a request.
    pub has_attachments: bool,
    prompts: HashSet<Digest>,
    rewound_prompts: HashSet<Digest>,
    /// The instructions given since the last compaction.
    given: Vec<Given>,
}

struct Given {
    path: PathBuf,
    text: String,
    at_launch: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    uuid: Option<String>,
    parent_uuid: Option<String>,
    prompt_id: Option<String>,
    subtype: Option<String>,
    message: Option<Message>,
    attachment: Option<Value>,
}

#[derive(Deserialize)]
struct Message {
    model: Option<String>,
}

/// Each row names the one before it. After a rewind, the next prompt names an earlier one.
#[derive(Default)]
struct Thread {
    positions: HashMap<String, usize>,
    prompts: HashSet<Digest>,
    /// The position of each row that belongs to a prompt and is still in the conversation.
    live: Vec<(usize, Digest)>,
}

impl Thread {
    /// Takes the next row, and gives the prompts that it leaves behind.
    fn follow(&mut self, position: usize, row: &Row) -> Vec<Digest> {
        self.positions.extend(row.uuid.clone().map(|uuid| (uuid, position)));
        let Some(prompt) = row.prompt_id.as_ref().map(Digest::of) else { return Vec::new() };
        let kept = match row.parent_uuid.as_ref().map(|parent| self.positions.get(parent)) {
            _ if !self.prompts.insert(prompt) => self.live.len(),
            Some(Some(parent)) => self.live.partition_point(|(position, _)| position <= parent),
            Some(None) => self.live.len(),
            None => 0,
        };
        let left = self.live.drain(kept..).map(|(_, prompt)| prompt).collect();
        self.live.push((position, prompt));
        left
    }
}

impl Transcript {
    /// A missing file, or a row that is not understood, tells nothing.
    fn read(path: &Path) -> Self {
        let (mut transcript, mut thread) = (Self::default(), Thread::default());
        let Some(file) = path.is_file().then(|| File::open(path).ok()).flatten() else { return transcript };
        let lines = BufReader::with_capacity(1 << 16, file).split(b'\n').map_while(Result::ok);
        for (position, row) in lines.filter_map(|line| serde_json::from_slice::<Row>(&line).ok()).enumerate() {
            transcript.rewound_prompts.extend(thread.follow(position, &row));
            transcript.take(row);
        }
        Self { prompts: thread.prompts, ..transcript }
    }

    /// The client writes its rows a little late, so this waits once if what is wanted is not there yet.
    pub fn read_for(path: &Path, has_it: impl Fn(&Self) -> bool) -> Self {
        const WRITE_DELAY: Duration = Duration::from_millis(300);
        let transcript = Self::read(path);
        if has_it(&transcript) {
            return transcript;
        }
        std::thread::sleep(WRITE_DELAY);
        Self::read(path)
    }

    /// A rewind shows only in the row of the prompt after it.
    pub fn lags_behind(&self, prompt: Option<Digest>) -> bool {
        !self.prompts.is_empty() && prompt.is_some_and(|prompt| !self.prompts.contains(&prompt))
    }

    fn take(&mut self, row: Row) {
        if row.subtype.as_deref() == Some("compact_boundary") {
            self.given.clear();
        }
        // The client's own error messages stand as turns of the model `<synthetic>`.
        if let Some(model) = row.message.and_then(|message| message.model).filter(|model| !model.starts_with('<')) {
            self.model = Some(model);
        }
        let Some(attachment) = row.attachment else { return };
        self.has_attachments = true;
        let given = |file: &Value, at_launch| {
            Some(Given { path: file["path"].as_str()?.into(), text: file["content"].as_str()?.into(), at_launch })
        };
        match (attachment["type"].as_str(), attachment["files"].as_array()) {
            (Some("instructions"), Some(files)) => self.given.extend(files.iter().filter_map(|it| given(it, true))),
            (Some("nested_memory"), _) => self.given.extend(given(&attachment["content"], false)),
            (Some("model"), _) => self.model = attachment["identity"]["modelId"].as_str().map(str::to_owned),
            _ => {}
        }
    }

    pub fn strikes(&self, entry: &Entry) -> bool {
        entry.prompt.is_some_and(|prompt| self.rewound_prompts.contains(&prompt))
            || entry.load().is_some_and(|load| self.contradicts(entry.file, load))
    }

    /// The file can change between the client's reading it and the hook's, and no event carries the text.
    fn contradicts(&self, file: Digest, load: &Load) -> bool {
        let is_of_file = |given: &&Given| real_path(&given.path).is_ok_and(|real| Digest::of_file(&real) == file);
        let given: Vec<&Given> =
            self.given.iter().filter(|it| it.at_launch == load.at_launch).filter(is_of_file).collect();
        let agrees = |given: &&Given| js_trim(&given.text).get(..load.text_bytes).map(Digest::of) == Some(load.text);
        // A nested AGENTS.md is not kept under its path.
        if given.is_empty() { load.at_launch && self.has_attachments } else { !given.iter().any(agrees) }
    }
}
