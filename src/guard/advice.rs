//! What the model is told when its Write or shell redirect is refused.

use std::ops::Range;
use std::path::Path;

use serde_json::{Value, json};

use super::lines::Lines;
use crate::clients::claude::read::{Page, TokenRange, pages};
use crate::clients::claude::{Behaviour, limits};
use crate::text::{Bytes, Source, Tokens};
use crate::version::Version;

/// More calls than this, and one Read of everything is the shorter way.
const MOST_PAGES: usize = 8;
const USE_EDIT: &str = "Use Edit, which keeps the rest of the file, after a Read of the lines that you want to change.";

/// The tool whose call would replace the file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tool {
    Write,
    Bash,
}

impl Tool {
    fn refusal(self, path: &Path) -> String {
        let what = match self {
            Self::Write => "nothing was written. Write",
            Self::Bash => "no part of the command was run. It",
        };
        format!("loadlint guard: {what} replaces all of {}", quoted(path))
    }

    fn retry(self) -> &'static str {
        match self {
            Self::Write => "Write again",
            Self::Bash => "run the command again",
        }
    }
}

/// What decides which Read calls will work.
pub(super) struct Reader {
    pub tool: Tool,
    pub version: Version,
    pub window: Option<Tokens>,
    /// Whether the client may have loaded only a start of the file.
    pub may_be_cut: bool,
}

impl Reader {
    pub fn advise(&self, path: &Path, source: &Source, missing: &Lines) -> String {
        let refusal = format!("{}, and you have not seen {missing} as the file stands now.", self.tool.refusal(path));
        match self.reads(source, missing) {
            Ok(reads) => {
                let call = |mut input: Value| {
                    if let Some(fields) = input.as_object_mut() {
                        fields.shift_insert(0, "file_path".into(), path.to_string_lossy().into());
                    }
                    format!("Read {input}\n")
                };
                format!(
                    "{refusal}\nMake these calls in order, then {}, keeping what should stay:\n{}\
                     Or use Edit, which keeps the rest of the file. If a Read fails, use Edit.",
                    self.tool.retry(),
                    reads.into_iter().map(call).collect::<String>()
                )
            }
            Err(obstacle) => format!("{refusal} {obstacle}\n{USE_EDIT}"),
        }
    }

    /// The input of each call, less its path, or why no calls can do it.
    fn reads(&self, source: &Source, missing: &Lines) -> Result<Vec<Value>, &'static str> {
        const TOO_LARGE: &str = "It is too large to Read in full.";
        if source.text().contains('\0') {
            return Err("It is not UTF-8 text.");
        }
        // The conversation and the Write need room too.
        let is_over = |window: Tokens| TokenRange::of(source.text()).high.0 > window.0 / 5 * 4;
        if Bytes::of(source.text()) > limits().file_bytes || self.window.is_some_and(is_over) {
            return Err(TOO_LARGE);
        }
        let paged = |run: Range<usize>| pages(source, run.start..=run.end - 1);
        let mut wanted: Vec<Page> = missing.runs().flat_map(paged).collect();
        let has_allow_large = Behaviour::AllowLarge.is_in(self.version);
        let needs_one_read =
            self.tool == Tool::Write && self.may_be_cut && Behaviour::WriteNeedsFullRead.is_in(self.version);
        let mut reads = Vec::new();
        if needs_one_read || wanted.len() > MOST_PAGES {
            wanted = paged(1..source.line_count() + 1);
            match wanted[..] {
                [Page { fits: true, .. }] => reads.push(json!({})),
                _ if has_allow_large => reads.push(json!({ "allow_large": true })),
                _ => {}
            }
        }
        if reads.is_empty() {
            if !has_allow_large && (wanted.len() > MOST_PAGES || wanted.iter().any(|page| !page.fits)) {
                return Err(TOO_LARGE);
            }
            reads.extend(wanted.iter().map(page_input));
        }
        // These clients answer a repeat of their last Read with a stub, even after a compaction. Any other Read resets that.
        if !Behaviour::RepeatedReadCosts.is_in(self.version) {
            let limit = if reads[0]["limit"] == 1 { 2 } else { 1 };
            reads.insert(0, json!({ "offset": source.line_count(), "limit": limit }));
        }
        Ok(reads)
    }
}

fn page_input(page: &Page) -> Value {
    let mut input = json!({ "offset": page.offset, "limit": page.limit });
    if !page.fits {
        input["allow_large"] = true.into();
    }
    input
}

pub(super) fn edit_instead(tool: Tool, path: &Path, cause: &str) -> String {
    format!("{}, and nothing shows that you have seen it: {cause}.\n{USE_EDIT}", tool.refusal(path))
}

/// A file's name is its author's text, and must not read as part of the message.
pub(super) fn quoted(path: &Path) -> String {
    Value::from(path.to_string_lossy()).to_string()
}
