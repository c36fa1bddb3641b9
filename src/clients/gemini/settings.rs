//! The keys of a `.gemini/settings.json` that decide which instruction files load.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::error::{Error, Result};
use crate::model::Reader;
use crate::model::config_file::{self, FileNames};
use crate::text::js_trim;

/// One file. It keeps only the keys that we need, since others can hold credentials.
pub(super) struct Settings {
    pub path: PathBuf,
    pub is_personal: bool,
    /// `context.fileName`.
    pub names: Option<Vec<String>>,
    /// `context.importFormat`.
    pub is_flat: Option<bool>,
    /// `contextFileName`, which the client no longer reads.
    pub ignored_names: Vec<String>,
}

impl Settings {
    /// Of a `.gemini` folder. The names that it gives are added to `file_names`.
    pub fn read(reader: &Reader, folder: &Path, file_names: &mut FileNames) -> Result<Option<Self>> {
        let path = folder.join("settings.json");
        let Some((_, mut bytes)) = config_file::read(reader.finder, &path)? else { return Ok(None) };
        blank_comments(&mut bytes);
        let json: Value = serde_json::from_str(&String::from_utf8_lossy(&bytes)).map_err(|fault| {
            Error::file(&path, format!("line {} is not valid JSON, so Gemini CLI refuses to start", fault.line()))
        })?;
        let named = names(&json["context"]["fileName"]);
        file_names.add(&path, named.as_deref().unwrap_or_default())?;
        Ok(Some(Self {
            names: named,
            is_flat: json["context"]["importFormat"].as_str().map(|format| format == "flat"),
            ignored_names: names(&json["contextFileName"]).unwrap_or_default(),
            is_personal: reader.is_personal(&path),
            path,
        }))
    }
}

fn names(value: &Value) -> Option<Vec<String>> {
    let items = if value.is_string() { std::slice::from_ref(value) } else { value.as_array()? };
    let names = items.iter().filter_map(Value::as_str).map(|name| js_trim(name).trim_start_matches("./"));
    Some(names.map(|name| name.trim_start_matches('/').to_owned()).filter(|name| !name.is_empty()).collect())
}

/// Puts spaces in place of comments. Lines keep their numbers.
fn blank_comments(json: &mut [u8]) {
    let (mut at, mut is_in_string) = (0, false);
    while at < json.len() {
        let rest = &json[at..];
        let comment = match rest {
            [b'/', b'/', ..] if !is_in_string => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            [b'/', b'*', inside @ ..] if !is_in_string => {
                memchr::memmem::find(inside, b"*/").map_or(rest.len(), |length| length + 4)
            }
            _ => 0,
        };
        is_in_string ^= rest[0] == b'"';
        let step = if is_in_string && rest[0] == b'\\' { 2 } else { comment.max(1) };
        json[at..at + comment].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        at += step;
    }
}
