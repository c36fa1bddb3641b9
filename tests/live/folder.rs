//! Turns a folder on disk into a case's files, so that the client only ever runs in a copy.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Map, Value};

use crate::opencode;
use crate::support::Result;
use crate::support::case::Content;

/// Other settings, such as `hooks` and `apiKeyHelper`, would have the client run the folder's commands.
const SETTINGS_THAT_AFFECT_LOADING: [&str; 9] = [
    "claudeMdExcludes",
    "permissions",
    "autoMemoryEnabled",
    "skillListingBudgetFraction",
    "skillListingMaxDescChars",
    "skillOverrides",
    "disableBundledSkills",
    "disableWorkflows",
    "context",
];

/// Everything in `folder` but `.git`, `node_modules`, build caches and links that lead out of it.
pub fn files(folder: &Path) -> Result<BTreeMap<String, Content>> {
    let folder = folder.canonicalize().map_err(|error| format!("{}: {error}", folder.display()))?;
    let is_bulk =
        |path: &Path| path.ends_with(".git") || path.ends_with("node_modules") || path.join("CACHEDIR.TAG").exists();
    let mut walk = ignore::WalkBuilder::new(&folder);
    walk.standard_filters(false).filter_entry(move |entry| !is_bulk(entry.path()));

    let mut files = BTreeMap::new();
    for entry in walk.build() {
        let path = entry?.into_path();
        let name = path.strip_prefix(&folder)?.to_str().ok_or_else(|| format!("{path:?}: the name is not UTF-8"))?;
        if let Some(content) = content(&path, &folder).map_err(|error| format!("{}: {error}", path.display()))? {
            files.insert(name.to_owned(), content);
        }
    }
    Ok(files)
}

fn content(path: &Path, folder: &Path) -> Result<Option<Content>> {
    let real = path.canonicalize().ok();
    if real.as_ref().is_some_and(|real| !real.starts_with(folder)) {
        eprintln!("warning: {path:?} is left out, because it leads out of the folder");
        return Ok(None);
    }
    if path.is_file() && (path.ends_with("settings.json") || path.ends_with("settings.local.json")) {
        return Ok(Some(harmless_settings(&fs::read(path)?).into()));
    }
    if path.is_file() && opencode::is_config(path) {
        return Ok(Some(opencode::harmless_config(&fs::read_to_string(path)?)?.into()));
    }
    if opencode::may_be_plugin(path.strip_prefix(folder)?) {
        return Ok(None);
    }
    if path.is_file() && path.ends_with(".codex/config.toml") {
        return Ok(Some(harmless_codex_config(&fs::read_to_string(path)?)?.into()));
    }
    if path.is_file() && may_name_a_program(path.strip_prefix(folder)?) {
        return Ok(Some(String::new().into()));
    }
    if path.is_symlink() {
        let target = fs::read_link(path)?;
        // An absolute link would lead from the copy back to the original.
        let link = match real.filter(|_| target.is_absolute()) {
            Some(real) => Path::new("{root}").join(real.strip_prefix(folder)?),
            None => target,
        };
        return Ok(Some(Content::Link { link: link.to_string_lossy().into() }));
    }
    Ok(if path.is_file() { Some(Content::from_bytes(&fs::read(path)?)) } else { None })
}

/// Clients find hooks, servers and extensions in hidden places, such as `.mcp.json` and `.github/hooks`.
fn may_name_a_program(path: &Path) -> bool {
    let is_hidden = path.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
    let endings = ["json", "jsonc", "toml", "yaml", "yml", "js", "mjs", "cjs", "ts"];
    is_hidden && path.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

/// The keys that affect loading hold numbers and lists of strings, which TOML and JSON write alike.
fn harmless_codex_config(text: &str) -> Result<String> {
    let config: Map<String, Value> = toml::from_str(text)?;
    let kept = config.iter().filter(|(key, _)| key.starts_with("project_doc_") || *key == "project_root_markers");
    Ok(kept.map(|(key, value)| format!("{key} = {value}\n")).collect())
}

/// The client ignores settings that are not JSON, so those become empty.
fn harmless_settings(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let mut settings: Map<String, Value> =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    // Of Gemini CLI's `context`, other keys can name folders outside the copy.
    if let Some(Value::Object(context)) = settings.get_mut("context") {
        context.retain(|key, _| ["fileName", "importFormat"].contains(&key.as_str()));
    }
    settings.retain(|key, _| SETTINGS_THAT_AFFECT_LOADING.contains(&key.as_str()));
    Value::Object(settings).to_string()
}
