//! OpenCode's config files, as far as their `instructions` go. The lists of all the configs of a session add up.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::{FILE_VARIABLE, FOLDER, FOLDER_VARIABLE, XDG_VARIABLE};
use crate::error::{Error, Result};
use crate::model::{Machine, Reader, Reference, config_file};
use crate::paths;
use crate::text::{Source, grouped, without_bom};

pub(super) const NAMES: [&str; 2] = ["opencode.json", "opencode.jsonc"];
/// Each entry is tried from every start, and looked for in the text when it is reported.
const MAX_ENTRIES: usize = 1_000;

/// A file that sets `instructions`. Its other keys can hold credentials, so its text is never quoted.
pub(super) struct Config {
    /// Stands for the file in an omission. It leads to no instruction file.
    pub reference: Reference,
    pub source: Arc<Source>,
    pub instructions: Vec<String>,
}

impl Config {
    /// The folder of the project that it belongs to, which is never `.opencode`.
    pub fn folder(&self) -> &Path {
        let beside = paths::parent(&self.reference.path);
        if beside.ends_with(FOLDER) { paths::parent(beside) } else { beside }
    }
}

#[derive(Deserialize)]
struct Keys {
    instructions: Option<Vec<Option<String>>>,
}

pub(super) fn user_folder(machine: &Machine, start: &Path) -> PathBuf {
    variable(machine, XDG_VARIABLE, start).unwrap_or_else(|| machine.home.join(".config")).join("opencode")
}

/// The path that a variable gives.
pub(super) fn variable(machine: &Machine, name: &str, start: &Path) -> Option<PathBuf> {
    machine.variables.get(name).map(|path| paths::join(start, path))
}

/// Reads each config once, however many starts meet it.
#[derive(Default)]
pub(super) struct Configs(HashMap<PathBuf, Option<Arc<Config>>>);

impl Configs {
    /// Those of a session, in the order in which their lists are joined. `way` leads from its start up to the root.
    pub fn of_session(
        &mut self,
        reader: &mut Reader,
        machine: Option<&Machine>,
        start: &Path,
        way: &[&Path],
    ) -> Vec<Arc<Config>> {
        let in_folder = |folder: &Path| NAMES.map(|name| folder.join(name));
        let (mut configs, mut files) = (Vec::new(), Vec::new());
        if let Some(machine) = machine {
            // Among these three, a later list replaces an earlier one.
            let folder = user_folder(machine, start);
            let own = [folder.join("config.json")].into_iter().chain(in_folder(&folder));
            configs.extend(own.rev().find_map(|path| self.get(reader, path)));
            files.extend(variable(machine, FILE_VARIABLE, start));
        }
        files.extend(way.iter().rev().flat_map(|folder| in_folder(folder)));
        files.extend(way.iter().flat_map(|folder| in_folder(&folder.join(FOLDER))));
        if let Some(machine) = machine {
            files.extend(in_folder(&machine.home.join(FOLDER)));
            files.extend(variable(machine, FOLDER_VARIABLE, start).iter().flat_map(|folder| in_folder(folder)));
        }
        configs.extend(files.into_iter().filter_map(|path| self.get(reader, path)));
        configs
    }

    /// Reports a config that cannot be used. No later session gets it.
    pub fn refuse(&mut self, reader: &mut Reader, config: &Config, cause: String) {
        reader.problems.push(Error::file(&config.reference.path, cause));
        self.0.insert(config.reference.path.clone(), None);
    }

    fn get(&mut self, reader: &mut Reader, path: PathBuf) -> Option<Arc<Config>> {
        let known = self.0.entry(path).or_insert_with_key(|path| match read(reader, path.clone()) {
            Ok(config) => config.map(Arc::new),
            Err(problem) => {
                reader.problems.push(problem);
                None
            }
        });
        known.clone()
    }
}

fn read(reader: &Reader, path: PathBuf) -> Result<Option<Config>> {
    let Some((_, bytes)) = config_file::read(reader.finder, &path)? else { return Ok(None) };
    let text = String::from_utf8_lossy(&bytes).into_owned();
    if text.is_empty() {
        return Ok(None);
    }
    let keys: Keys = serde_json::from_slice(&plain_json(without_bom(&text))).map_err(|fault| {
        // The parser's own message can quote the file.
        Error::file(&path, format!("line {} is not valid, so OpenCode refuses to start", fault.line()))
    })?;
    let Some(instructions) = keys.instructions else { return Ok(None) };
    if instructions.len() > MAX_ENTRIES {
        return Err(Error::file(&path, format!("`instructions` has more than {} entries", grouped(MAX_ENTRIES))));
    }
    Ok(Some(Config {
        reference: Reference { is_personal: reader.is_personal(&path), ..Reference::refused(path) },
        source: Arc::new(Source::new(text)),
        instructions: instructions.into_iter().flatten().collect(),
    }))
}

/// Takes out comments and trailing commas, and keeps the lines. A bare `{env:NAME}` or `{file:PATH}` becomes `null`.
fn plain_json(text: &str) -> Vec<u8> {
    let (mut json, mut rest) = (Vec::with_capacity(text.len()), text);
    let mut open_comma = None;
    while let Some(first) = rest.chars().next() {
        let through = |end: &str| rest[2..].find(end).map_or(rest.len(), |at| 2 + at + end.len());
        let length;
        if rest.starts_with("//") || rest.starts_with("/*") {
            length = through(if rest.starts_with("//") { "\n" } else { "*/" });
            json.push(b' ');
            json.extend(rest[..length].bytes().filter(|&byte| byte == b'\n'));
        } else if rest.starts_with("{env:") || rest.starts_with("{file:") {
            (length, open_comma) = (through("}"), None);
            json.extend(b"null");
        } else {
            length = if first == '"' { string_length(rest) } else { first.len_utf8() };
            if let (Some(comma), '}' | ']') = (open_comma, first) {
                json[comma] = b' ';
            }
            if !first.is_whitespace() {
                open_comma = (first == ',').then_some(json.len());
            }
            json.extend(&rest.as_bytes()[..length]);
        }
        rest = &rest[length..];
    }
    json
}

/// The length of the string that `text` starts with, quotes included.
fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    for (at, byte) in text.bytes().enumerate().skip(1) {
        if byte == b'"' && !is_escaped {
            return at + 1;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    text.len()
}
