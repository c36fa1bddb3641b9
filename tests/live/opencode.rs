//! OpenCode: a session against scripted chat completions, and the files that it names in its requests.

use std::path::Path;

use serde_json::{Deserializer, Value, json};

use crate::api::{Api, DUMMY_KEY};
use crate::chat;
use crate::install::{self, Agent};
use crate::support::Result;
use crate::support::case::Case;
use crate::support::load::{Load, Status, When};
use crate::support::scratch::Scratch;

const HEADING: &str = "\nInstructions from: ";
const AFTER_LAUNCH_FILES: &str = "\nSkills provide specialized instructions";

/// What the real client loads when it starts in the case's start folder and reads the case's files.
pub fn observe(case: &Case, scratch: &Scratch) -> Result<Vec<Load>> {
    let api = Api::bind()?;
    let options = json!({ "baseURL": format!("{}/v1", api.url), "apiKey": DUMMY_KEY });
    let provider = json!({ "npm": "@ai-sdk/openai-compatible", "options": options, "models": { "scripted": {} } });
    let config = json!({ "share": "disabled", "snapshot": false, "provider": { "scripted": provider } });
    let mut command = scratch.command(install::program(Agent::Opencode, &case.client)?);
    command.args(["run", "--title", "case", "--model", "scripted/scripted", "go"]);
    command.env("OPENCODE_CONFIG_CONTENT", config.to_string()).env("npm_config_offline", "true");
    for feature in ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"] {
        command.env(format!("OPENCODE_DISABLE_{feature}"), "true");
    }
    let calls: Vec<_> = case.touch.iter().map(|path| ("read", json!({ "filePath": scratch.path(path) }))).collect();
    let requests = chat::converse(api, command, &calls)?;

    let system: String = chat::messages(&requests[0], "system").collect();
    let (launch, _) = system.split_once(AFTER_LAUNCH_FILES).ok_or("OpenCode ends its instructions in a new way")?;
    let mut loads = named_files(launch, When::Launch, scratch)?;
    for result in chat::messages(&requests[calls.len()], "tool") {
        if let Some((_, reminder)) = result.split_once("\n<system-reminder>") {
            let inside = reminder.strip_suffix("</system-reminder>").ok_or("OpenCode cut a tool's result")?;
            loads.extend(named_files(inside, When::Demand, scratch)?);
        }
    }
    Ok(loads)
}

fn named_files(text: &str, when: When, scratch: &Scratch) -> Result<Vec<Load>> {
    let load = |section: &str| {
        let (path, text) = section.split_once('\n').ok_or("OpenCode names a file and gives no text")?;
        Ok(Load::new(scratch.relative(&Path::new(path).canonicalize()?), when, Status::Whole, text))
    };
    text.split(HEADING).skip(1).map(load).collect()
}

pub fn is_config(path: &Path) -> bool {
    path.ends_with("opencode.json") || path.ends_with("opencode.jsonc")
}

/// Only the `instructions` of a config. Other keys, such as `mcp` and `plugin`, would have the client run commands.
pub fn harmless_config(text: &str) -> Result<String> {
    let Some((_, rest)) = text.split_once("\"instructions\":") else { return Ok("{}".into()) };
    match Deserializer::from_str(rest).into_iter::<Value>().next() {
        Some(Ok(list)) => Ok(json!({ "instructions": list }).to_string()),
        _ => Err("write `instructions` as plain JSON, with no comment or trailing comma".into()),
    }
}

/// OpenCode runs the scripts that it finds in `.opencode`, so of that folder only documents are safe to copy.
pub fn may_be_plugin(path: &Path) -> bool {
    let is_document = path.extension().is_some_and(|extension| ["md", "mdc", "txt"].iter().any(|it| extension == *it));
    path.iter().any(|name| name == ".opencode") && !is_document
}

/// The matches of one glob come in no fixed order.
pub fn has_defined_order(case: &Case) -> bool {
    let is_glob = |text: &str| text.contains(['*', '?']) || text.contains("}.md");
    let mut configs = case.files.iter().filter(|(path, _)| path.contains("opencode.json"));
    !configs.any(|(_, content)| is_glob(&format!("{content:?}")))
}
