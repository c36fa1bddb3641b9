//! One settings file: the keys that we need from it, or why the client ignores it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::exclude::Exclude;
use super::hook::HookSettings;
use super::shape;
use crate::clients::claude::CLIENT;
use crate::clients::claude::limits::ModelSettings;
use crate::clients::claude::skills::settings::AddonSettings;
use crate::error::Error;
use crate::model::config_file::{self, items, span_of_string};
use crate::model::{Reader, Reference, Variables};
use crate::text::{CharBoundaries, Source, grouped, js_trim};

/// Each pattern is tried on every instruction file.
const MAX_PATTERNS: usize = 10_000;
/// Each name of a model is compared with all the others.
const MAX_MODELS: usize = 500;
const MAX_LIST_BYTES: usize = 512 << 10;
const AGENTS_PLUGIN_IDS: [&str; 2] = ["cc-plugin-agents-md@builtin", "agents-md@builtin"];

/// Whose file it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Owner {
    User,
    Project,
    /// A managed file. A wrong value in it is dropped, and the rest counts.
    Organisation,
}

#[derive(Debug)]
pub struct SettingsFile {
    pub path: PathBuf,
    /// For positions and fixes only. It may hold keys, so it is never shown.
    pub source: Arc<Source>,
    pub is_personal: bool,
    /// Why the client ignores the whole file, if it does.
    pub fault: Option<Fault>,
    pub(super) owner: Owner,
    values: Values,
}

#[derive(Debug)]
pub struct Fault {
    pub offset: usize,
    pub cause: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AgentsMode {
    /// AGENTS.md loads only where no CLAUDE.md does.
    #[default]
    Fallback,
    Both,
    ClaudeOnly,
    /// Neither kind loads at launch.
    ManagedOnly,
}

#[derive(Debug, Default)]
pub(super) struct Values {
    pub excludes: Vec<Exclude>,
    pub denials: Vec<String>,
    pub asks: Vec<String>,
    pub added_folders: Vec<String>,
    pub variables: Variables,
    /// The names in `variables`, with those that are set to nothing.
    pub set_variables: Vec<&'static str>,
    pub models: ModelSettings,
    /// The managed `claudeMd`, trimmed, with a reference to this file.
    pub policy: Option<(Reference, String)>,
    pub allows_managed_rules_only: Option<bool>,
    pub auto_memory: Option<bool>,
    pub memory_folder: Option<String>,
    pub agents_mode: Option<AgentsMode>,
    pub agents_plugin: Option<bool>,
    pub hooks: HookSettings,
    pub addons: AddonSettings,
}

impl SettingsFile {
    pub(super) fn read(reader: &mut Reader, path: &Path, owner: Owner) -> Option<Self> {
        match Self::try_read(reader, path, owner) {
            Ok(file) => file,
            Err(problem) => {
                reader.problems.push(problem);
                None
            }
        }
    }

    fn try_read(reader: &mut Reader, path: &Path, owner: Owner) -> Result<Option<Self>, Error> {
        let Some((real, bytes)) = config_file::read(reader.finder, path)? else { return Ok(None) };
        let source = Arc::new(Source::new(String::from_utf8_lossy(&bytes).into_owned()));
        let parsed = parse(&source, owner);
        if let Some(cause) = parsed.as_ref().ok().and_then(overlong_list) {
            return Err(Error::file(path, cause));
        }
        let (values, fault) = match (parsed, owner) {
            (Ok(json), Owner::Organisation) => (Values::of_managed(&json, reader, path), None),
            (Ok(json), _) => (Values::of(&json, reader), None),
            (Err(fault), Owner::Organisation) => {
                return Err(Error::file(path, format!("Claude Code does not start, because {}", fault.cause)));
            }
            (Err(fault), _) => (Values::default(), Some(fault)),
        };
        Ok(Some(Self { is_personal: reader.is_personal(path), path: real, source, fault, owner, values }))
    }

    pub(super) fn values(&self) -> &Values {
        &self.values
    }

    pub fn excludes(&self) -> &[Exclude] {
        &self.values.excludes
    }

    /// Where a pattern of `claudeMdExcludes` stands in the file, quotes included, if it is spelled the usual way.
    pub fn span_of_exclude(&self, pattern: &str) -> Option<std::ops::Range<usize>> {
        let list = span_of_string(self.source.text(), "claudeMdExcludes")?.end;
        span_of_string(&self.source.text()[list..], pattern).map(|span| list + span.start..list + span.end)
    }
}

fn parse(source: &Source, owner: Owner) -> Result<Value, Fault> {
    let text = source.text().trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Ok(Value::Null);
    }
    let json: Value = serde_json::from_str(text).map_err(|fault| {
        let line = source.line_span(fault.line());
        let offset = source.text().floor_boundary((line.start + fault.column().saturating_sub(1)).min(line.end));
        let message = fault.to_string();
        Fault {
            offset,
            cause: format!("it is not strict JSON ({})", message.split(" at line").next().unwrap_or_default()),
        }
    })?;
    if !json.is_object() {
        return Err(Fault { offset: 0, cause: "it is not a JSON object".into() });
    }
    if owner != Owner::Organisation
        && let Some(mismatch) = shape::mismatch(&json)
    {
        return Err(Fault { offset: offset_of_keys(source.text(), mismatch.keys()), cause: mismatch.cause() });
    }
    Ok(json)
}

/// Where the last of some nested keys stands, taking the first place that spells each.
fn offset_of_keys<'k>(json: &str, keys: impl Iterator<Item = &'k str>) -> usize {
    let mut found = 0..0;
    for key in keys {
        let Some(span) = span_of_string(&json[found.end..], key) else { break };
        found = found.end + span.start..found.end + span.end;
    }
    found.start
}

/// In words, the first list that is past our limits.
fn overlong_list(json: &Value) -> Option<String> {
    let lists = [
        ("claudeMdExcludes", &json["claudeMdExcludes"], MAX_PATTERNS),
        ("permissions.deny", &json["permissions"]["deny"], MAX_PATTERNS),
        ("permissions.ask", &json["permissions"]["ask"], MAX_PATTERNS),
        ("availableModels", &json["availableModels"], MAX_MODELS),
        ("modelOverrides", &json["modelOverrides"], MAX_MODELS),
    ];
    lists.into_iter().find_map(|(key, list, most)| {
        let entries = items(list).chain(list.as_object().into_iter().flat_map(|map| map.values()));
        let lengths: Vec<usize> = entries.map(|entry| entry.as_str().map_or(0, str::len)).collect();
        let is_overlong = lengths.len() > most || lengths.iter().sum::<usize>() > MAX_LIST_BYTES;
        is_overlong.then(|| format!("`{key}` has more than {} entries or {} KiB", grouped(most), MAX_LIST_BYTES >> 10))
    })
}

impl Values {
    /// With the keys that count only in a managed file.
    fn of_managed(json: &Value, reader: &mut Reader, path: &Path) -> Self {
        let text = json["claudeMd"].as_str().map(|text| js_trim(text).to_owned());
        Self {
            policy: text.and_then(|text| Some((reader.plain_file(path)?, text))),
            allows_managed_rules_only: json["allowManagedPermissionRulesOnly"].as_bool(),
            ..Self::of(json, reader)
        }
    }

    fn of(json: &Value, reader: &Reader) -> Self {
        let string = |value: &Value| value.as_str().map(str::to_owned);
        let mode =
            AGENTS_PLUGIN_IDS.iter().find_map(|id| json["pluginConfigs"][id]["options"]["instructionFiles"].as_str());
        Self {
            excludes: items(&json["claudeMdExcludes"])
                .filter_map(string)
                .map(|it| Exclude::new(it, reader.finder))
                .collect(),
            denials: items(&json["permissions"]["deny"]).filter_map(string).collect(),
            asks: items(&json["permissions"]["ask"]).filter_map(string).collect(),
            added_folders: items(&json["permissions"]["additionalDirectories"]).filter_map(string).collect(),
            variables: Variables::from_lookup(CLIENT.variables.iter().copied(), |name| {
                json["env"].get(name).map(|it| string(it).unwrap_or_else(|| it.to_string()))
            }),
            set_variables: CLIENT.variables.iter().copied().filter(|name| json["env"].get(name).is_some()).collect(),
            models: ModelSettings {
                model: string(&json["model"]),
                overrides: (json["modelOverrides"].as_object().into_iter().flatten())
                    .filter_map(|(model, name)| Some((model.clone(), string(name)?)))
                    .collect(),
                available: json.get("availableModels").map(|list| items(list).filter_map(string).collect()),
                enforces_available: json["enforceAvailableModels"].as_bool(),
            },
            policy: None,
            allows_managed_rules_only: None,
            auto_memory: json["autoMemoryEnabled"].as_bool(),
            memory_folder: string(&json["autoMemoryDirectory"]),
            agents_mode: mode.map(|mode| match mode {
                "claude-md" => AgentsMode::ClaudeOnly,
                "claude-md-and-agents-md" => AgentsMode::Both,
                "managed-only" => AgentsMode::ManagedOnly,
                _ => AgentsMode::Fallback,
            }),
            agents_plugin: AGENTS_PLUGIN_IDS.iter().find_map(|id| json["enabledPlugins"][id].as_bool()),
            hooks: HookSettings::of(json),
            addons: AddonSettings::of(json),
        }
    }
}
