//! Gemini CLI: a session against a scripted Gemini API, and the files that it names in its requests.

use std::fs;
use std::path::{Path, PathBuf};

use loadlint::paths;
use serde_json::{Value, json};

use crate::api::{Api, DUMMY_KEY, Reply};
use crate::install::{self, Agent};
use crate::support::Result;
use crate::support::case::Case;
use crate::support::load::{Load, Status, When};
use crate::support::scratch::Scratch;

const FILE: &str = "--- Context from: ";
const FLAT_FILE: &str = "--- File: ";
const IMPORT: &str = "<!-- Imported from: ";
const END_OF_IMPORT: &str = "\n<!-- End of import from: ";
const CUT_NOTICE: &str = "\n... [Tool output truncated";

/// What the real client loads at launch, and with each read.
pub fn observe(case: &Case, scratch: &Scratch) -> Result<Vec<Load>> {
    let requests = requests(case, scratch)?;
    let mut loads = Loads { scratch, when: When::Launch, all: Vec::new() };
    for message in [&requests[0]["systemInstruction"], &requests[0]["contents"][0]] {
        let parts = message["parts"].as_array().ok_or("Gemini CLI sent a message with no `parts`")?;
        parts.iter().filter_map(|part| part["text"].as_str()).try_for_each(|text| loads.add_files(text))?;
    }
    loads.when = When::Demand;
    for request in &requests[1..] {
        let last = request["contents"].as_array().and_then(|contents| contents.last()).ok_or("no `contents`")?;
        let result = last["parts"][0]["functionResponse"]["response"]["output"].as_str().unwrap_or_default();
        loads.add_files(result.split_once(CUT_NOTICE).map_or(result, |(kept, _)| kept))?;
    }
    loads.all.retain(|(_, has_text)| *has_text);
    Ok(loads.all.into_iter().map(|(load, _)| load).collect())
}

/// One for the launch, and one after each read.
fn requests(case: &Case, scratch: &Scratch) -> Result<Vec<Value>> {
    sign_in(case, scratch)?;
    let api = Api::bind()?;
    let mut command = scratch.command("node");
    command.arg(install::program(Agent::Gemini, &case.client)?).args(["--model", "gemini-2.5-pro", "--prompt", "go"]);
    command.env("GEMINI_API_KEY", DUMMY_KEY).env("GOOGLE_GEMINI_BASE_URL", &api.url);
    command.env("GEMINI_CLI_TRUST_WORKSPACE", "true").env("GEMINI_CLI_NO_RELAUNCH", "true");

    let mut requests = Vec::new();
    let printed = api.serve(command, |path, request| {
        if !path.ends_with(":streamGenerateContent") {
            return Reply::NotFound;
        }
        let part = match case.touch.get(requests.len()) {
            Some(file) => {
                json!({ "functionCall": { "name": "read_file", "args": { "file_path": scratch.path(file) } } })
            }
            None => json!({ "text": "done" }),
        };
        requests.push(request);
        Reply::Event(
            json!({ "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }] }),
        )
    })?;
    if requests.len() != case.touch.len() + 1 {
        return Err(format!("Gemini CLI sent {} requests: {printed}", requests.len()).into());
    }
    Ok(requests)
}

/// Adds to the user's settings of the case, which must have no comments.
fn sign_in(case: &Case, scratch: &Scratch) -> Result<()> {
    let home = case.env.get("GEMINI_CLI_HOME").map_or(scratch.home.clone(), |path| scratch.path(path));
    let path = home.join(".gemini/settings.json");
    let mut settings = fs::read(&path).map_or(Ok(json!({})), |bytes| serde_json::from_slice(&bytes))?;
    settings["security"] = json!({ "auth": { "selectedType": "gemini-api-key" } });
    settings["general"] = json!({ "enableAutoUpdate": false });
    settings["privacy"] = json!({ "usageStatisticsEnabled": false });
    fs::create_dir_all(paths::parent(&path))?;
    Ok(fs::write(path, settings.to_string())?)
}

struct Loads<'a> {
    scratch: &'a Scratch,
    when: When,
    /// Each with whether any text came, be it only white space.
    all: Vec<(Load, bool)>,
}

impl Loads<'_> {
    fn add_files(&mut self, mut text: &str) -> Result<()> {
        while let Some((path, rest)) = text.split_once(FILE).and_then(|(_, rest)| rest.split_once(" ---\n")) {
            let closed = rest.split_once(&format!("\n--- End of Context from: {path} ---"));
            let mut inside = closed.map_or(rest, |(inside, _)| inside);
            if inside.starts_with(FLAT_FILE) {
                self.add_flat(path.into(), inside)?;
            } else {
                self.add_nested(Path::new(path), &mut inside, closed.is_some())?;
            }
            text = closed.map_or("", |(_, after)| after);
        }
        Ok(())
    }

    /// Takes one file off the front of `text`. An imported file is taken out of its importer, which keeps the comments.
    /// A cut that falls in the marks after a file is taken for a cut of that file, so cases keep clear of them.
    fn add_nested(&mut self, path: &Path, text: &mut &str, is_closed: bool) -> Result<()> {
        let (place, mut own) = (self.all.len(), String::new());
        // The text may begin with the end of an import: that of the file itself, if it is empty.
        let mut from = 0;
        let is_whole = loop {
            let find = |mark| text[from..].find(mark).map(|at| from + at);
            let end = find(END_OF_IMPORT);
            let import = find(IMPORT).filter(|start| end.is_none_or(|end| *start < end));
            let Some((start, length)) = import.and_then(|start| Some((start, text[start..].find(" -->\n")?))) else {
                let (rest, after) = text.split_at(end.unwrap_or(text.len()));
                own += rest;
                *text = after;
                break is_closed || end.is_some();
            };
            let imported = paths::join(paths::parent(path), &text[start + IMPORT.len()..start + length]);
            let (before, after) = text.split_at(start + length + " -->\n".len());
            own += before;
            *text = after;
            self.add_nested(&imported, text, is_closed)?;
            from = usize::from(!text.is_empty());
        };
        let load = self.load(path, if is_whole { Status::Whole } else { Status::Prefix }, &own)?;
        self.all.insert(place, load);
        Ok(())
    }

    /// The client names the first file by its folder.
    fn add_flat(&mut self, entry: PathBuf, mut text: &str) -> Result<()> {
        let mut entry = Some(entry);
        while let Some((path, rest)) = text.split_once(FLAT_FILE).and_then(|(_, rest)| rest.split_once(" ---\n")) {
            let (inside, after) = rest.split_once(&format!("\n--- End of File: {path} ---")).ok_or("an open file")?;
            self.all.push(self.load(&entry.take().unwrap_or_else(|| path.into()), Status::Whole, inside)?);
            text = after;
        }
        Ok(())
    }

    fn load(&self, path: &Path, status: Status, text: &str) -> Result<(Load, bool)> {
        Ok((Load::new(self.scratch.relative(&path.canonicalize()?), self.when, status, text), !text.is_empty()))
    }
}
