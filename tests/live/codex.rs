//! Codex: one turn against a scripted Responses API, and the files that its instructions came from.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::api::{Api, DUMMY_KEY, Reply};
use crate::install::{self, Agent};
use crate::support::Result;
use crate::support::case::Case;
use crate::support::load::{Load, Status, When};
use crate::support::scratch::Scratch;

/// Tells loadlint where a case keeps the system's config. Its value is `{base}/etc/codex`.
pub const SYSTEM_VARIABLE: &str = "LOADLINT_CODEX_SYSTEM_DIR";

const HEADING: &str = "# AGENTS.md instructions";
const AFTER_USER_FILE: &str = "\n\n--- project-doc ---\n\n";
const BETWEEN_FILES: &str = "\n\n";
const USUAL_NAMES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];

/// What the real client loads when it starts in the case's start folder.
pub fn observe(case: &Case, scratch: &Scratch) -> Result<Vec<Load>> {
    let request = first_request(case, scratch)?;
    let Some(text) = instructions(&request)? else { return Ok(Vec::new()) };
    attribute(text, &sources(case, scratch), 0, scratch).ok_or_else(|| {
        let start: String = text.chars().take(200).collect();
        format!("Codex sent {} bytes that no series of the tree's files explains: {start:?}", text.len()).into()
    })
}

fn first_request(case: &Case, scratch: &Scratch) -> Result<Value> {
    let api = Api::bind()?;
    let provider = format!(r#"name="scripted",base_url="{}/v1",wire_api="responses",env_key="SCRIPTED_KEY""#, api.url);
    let mut command = client(case, scratch)?;
    command.args(["exec", "--skip-git-repo-check"]).env("SCRIPTED_KEY", DUMMY_KEY);
    // Overrides leave config.toml to the case.
    for setting in [
        r#"model_provider="scripted""#,
        &format!("model_providers.scripted={{{provider}}}"),
        "analytics.enabled=false",
        "check_for_update_on_startup=false",
        "features.plugins=false",
    ] {
        command.args(["-c", setting]);
    }
    command.arg("go");

    let mut first = None;
    let printed = api.serve(command, |path, request| {
        if path != "/v1/responses" {
            return Reply::NotFound;
        }
        first.get_or_insert(request);
        Reply::Events(vec![json!({ "type": "response.completed", "response": { "id": "scripted" } })])
    })?;
    first.ok_or_else(|| format!("Codex sent no request: {printed}").into())
}

/// Codex cannot be told where the system's config is. So it gets a mount namespace, with the case's `etc` as `/etc`.
fn client(case: &Case, scratch: &Scratch) -> Result<Command> {
    let program = install::program(Agent::Codex, &case.client)?;
    let etc = scratch.base.join("etc");
    if !case.env.contains_key(SYSTEM_VARIABLE) || !etc.exists() {
        return Ok(scratch.command(program));
    }
    let mut command = scratch.command("unshare");
    command.args(["--map-root-user", "--mount", "sh", "-c", r#"mount --bind "$0" /etc && exec "$@""#]);
    command.arg(etc).arg(program);
    Ok(command)
}

fn instructions(request: &Value) -> Result<Option<&str>> {
    let items = request["input"].as_array().ok_or("Codex sent a request with no `input`")?;
    let blocks = items.iter().filter_map(|item| item["content"].as_array()).flatten();
    let Some(text) = blocks.filter_map(|block| block["text"].as_str()).find(|text| text.starts_with(HEADING)) else {
        return Ok(None);
    };
    let inside = text.split_once("<INSTRUCTIONS>\n").and_then(|(_, rest)| rest.strip_suffix("\n</INSTRUCTIONS>"));
    Ok(Some(inside.ok_or("Codex wraps its instructions in a new way")?))
}

/// A file that the instructions may have come from.
struct Source {
    real_path: PathBuf,
    text: String,
    /// 0 for the user's file, else the depth of the folder in which Codex would find it.
    level: usize,
    separator: &'static str,
}

/// The likeliest first, which settles the choice between files of equal text.
fn sources(case: &Case, scratch: &Scratch) -> Vec<Source> {
    let codex_home = case.env.get("CODEX_HOME").filter(|path| !path.is_empty());
    let codex_home = codex_home.map_or(scratch.home.join(".codex"), |path| scratch.path(path));
    let start = scratch.start.canonicalize().unwrap_or_else(|_| scratch.start.clone());
    let mut folders: Vec<&Path> = start.ancestors().filter(|folder| folder.starts_with(&scratch.base)).collect();
    folders.sort_by_key(|folder| (!folder.starts_with(&scratch.root), folder.components().count()));

    let files: Vec<PathBuf> = case.files.keys().map(|path| scratch.path(path)).collect();
    let mut places = USUAL_NAMES.map(|name| (codex_home.join(name), 0)).to_vec();
    for folder in &folders {
        let others = files.iter().filter(|file| file.parent() == Some(folder)).cloned();
        let names = USUAL_NAMES.iter().map(|name| folder.join(name)).chain(others);
        places.extend(names.map(|file| (file, folder.components().count())));
    }

    let read = |(path, level): (PathBuf, usize)| {
        let text = String::from_utf8_lossy(&fs::read(&path).ok()?).into_owned();
        let (text, separator) = if level == 0 { (text.trim().into(), AFTER_USER_FILE) } else { (text, BETWEEN_FILES) };
        Some(Source { real_path: path.canonicalize().ok()?, text, level, separator })
    };
    places.into_iter().filter_map(read).filter(|source| !source.text.trim().is_empty()).collect()
}

/// Splits `text` into files of rising level, of which only the last may be cut. Codex does not name them.
fn attribute(text: &str, sources: &[Source], lowest_level: usize, scratch: &Scratch) -> Option<Vec<Load>> {
    let load =
        |source: &Source, status, text| Load::new(scratch.relative(&source.real_path), When::Launch, status, text);
    let candidates = || sources.iter().filter(|source| source.level >= lowest_level);
    let whole = candidates().find_map(|source| {
        let mut loads = match text.strip_prefix(&source.text)? {
            "" => Vec::new(),
            rest => attribute(rest.strip_prefix(source.separator)?, sources, source.level + 1, scratch)?,
        };
        loads.insert(0, load(source, Status::Whole, &source.text));
        Some(loads)
    });
    // A cut inside a character leaves a replacement character.
    let kept = text.strip_suffix(char::REPLACEMENT_CHARACTER).unwrap_or(text);
    let is_cut = |source: &&Source| source.level > 0 && source.text.starts_with(kept);
    whole.or_else(|| Some(vec![load(candidates().find(is_cut)?, Status::Prefix, text)]))
}
