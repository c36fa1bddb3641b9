//! Finds the files that hooks printed in a transcript. The client does not name them, so they are known by their text.

use std::fs;

use regex::Regex;

use super::Transcript;
use crate::support::Result;
use crate::support::case::{Case, Content};
use crate::support::load::{Load, Status, js_trim};
use crate::support::scratch::Scratch;

const OUTPUT: &str = r"(?s)\n(?:SessionStart:\w+|UserPromptSubmit) hook success: (.*?)\n</system-reminder>";
const PREVIEW: &str = r"(?s)^<persisted-output>\n.*?Preview \(first 2KB\):\n(.*)\n\.\.\.\n</persisted-output>$";

pub fn find(transcript: &Transcript, case: &Case, scratch: &Scratch) -> Result<Vec<Load>> {
    let (output, preview) = (Regex::new(OUTPUT)?, Regex::new(PREVIEW)?);
    let mut loads = Vec::new();
    for (when, text) in transcript.texts() {
        for found in output.captures_iter(text) {
            let files = texts(case, scratch);
            let shown = preview.captures(&found[1]).map(|preview| preview[1].to_owned());
            let mut rest = js_trim(shown.as_deref().unwrap_or(&found[1]));
            while !rest.is_empty() {
                let whole = files.iter().filter(|(_, text)| rest.starts_with(text)).max_by_key(|(_, text)| text.len());
                let cut = files.iter().find(|(_, text)| shown.is_some() && text.starts_with(rest));
                let (path, status, length) = match (whole, cut) {
                    (Some((path, text)), _) => (path, Status::Whole, text.len()),
                    (None, Some((path, _))) => (path, Status::Preview, rest.len()),
                    (None, None) => return Err(format!("a hook printed what no file holds: {rest:.50?}").into()),
                };
                loads.push(Load::new(path.clone(), when, status, &rest[..length]));
                rest = js_trim(&rest[length..]);
            }
        }
    }
    Ok(loads)
}

/// The path of each file that has text, and that text as it would stand in a hook's output.
fn texts(case: &Case, scratch: &Scratch) -> Vec<(String, String)> {
    let paths = case.files.keys().map(|path| scratch.path(path)).filter(|path| !path.is_symlink());
    let texts = paths.filter_map(|path| {
        let text = js_trim(&fs::read_to_string(&path).ok()?)
            .replace("<system-reminder", "&lt;system-reminder")
            .replace("</system-reminder", "&lt;/system-reminder");
        (!text.is_empty()).then(|| (scratch.relative(&path), text))
    });
    texts.collect()
}

/// Hooks run side by side, and their outputs come in the order in which they end.
pub fn have_defined_order(case: &Case) -> bool {
    let count = |content: &Content| match content {
        Content::Text(text) => text.matches(r#""type":"command""#).count(),
        _ => 0,
    };
    case.files.values().map(count).sum::<usize>() <= 1
}
