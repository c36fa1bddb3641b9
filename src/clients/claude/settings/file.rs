//! One settings file: the keys that we need from it, or why the client ignores it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::Exclude;
use super::hook::HookSettings;
use crate::clients::claude::CLIENT;
use crate::error::Error;
use crate::model::{Reader, Variables};
use crate::text::{Bytes, Source};
use crate::tree::{Kind, Resolved};

const MAX_SETTINGS: Bytes = Bytes(4 << 20);
/// Each pattern is tried on every instruction file.
const MAX_PATTERNS: usize = 10_000;
const MAX_PATTERN_LIST_BYTES: usize = 512 << 10;
const AGENTS_PLUGIN_IDS: [&str; 2] = ["cc-plugin-agents-md@builtin", "agents-md@builtin"];
const PERMISSION_MODES: [&str; 7] =
    ["default", "manual", "plan", "acceptEdits", "dontAsk", "auto", "bypassPermissions"];

type TypeTest = fn(&Value) -> bool;

/// Keys whose type the client checks. One wrong value, and it ignores the whole file.
const TYPED_KEYS: &[(&str, &str, TypeTest)] = &[
    ("/$schema", "a string", Value::is_string),
    ("/allowManagedHooksOnly", "true or false", Value::is_boolean),
    ("/autoMemoryDirectory", "a string", Value::is_string),
    ("/autoMemoryEnabled", "true or false", Value::is_boolean),
    ("/claudeMdExcludes", "a list of strings", |value| {
        value.as_array().is_some_and(|all| all.iter().all(Value::is_string))
    }),
    ("/cleanupPeriodDays", "a number", Value::is_number),
    ("/disableAllHooks", "true or false", Value::is_boolean),
    ("/enabledPlugins", "an object", Value::is_object),
    ("/env", "an object", Value::is_object),
    ("/includeCoAuthoredBy", "true or false", Value::is_boolean),
    ("/model", "a string", Value::is_string),
    ("/permissions", "an object", Value::is_object),
    ("/permissions/additionalDirectories", "a list", Value::is_array),
    ("/permissions/allow", "a list", Value::is_array),
    ("/permissions/ask", "a list", Value::is_array),
    ("/permissions/defaultMode", "a permission mode", |value| PERMISSION_MODES.iter().any(|mode| value == mode)),
    ("/permissions/deny", "a list", Value::is_array),
    ("/pluginConfigs", "an object", Value::is_object),
    ("/statusLine", "an object", Value::is_object),
];

#[derive(Debug)]
pub struct SettingsFile {
    pub path: PathBuf,
    /// For positions and fixes only. It may hold keys, so it is never shown.
    pub source: Arc<Source>,
    pub is_personal: bool,
    /// Why the client ignores the whole file, if it does.
    pub fault: Option<Fault>,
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
    pub model: Option<String>,
    pub auto_memory: Option<bool>,
    pub memory_folder: Option<String>,
    pub agents_mode: Option<AgentsMode>,
    pub agents_plugin: Option<bool>,
    pub hooks: HookSettings,
}

impl SettingsFile {
    pub(super) fn read(reader: &mut Reader, path: &Path) -> Option<Self> {
        let Ok(Resolved::Found(real, Kind::File)) = reader.finder.resolve(path) else { return None };
        let bytes = reader
            .finder
            .tree
            .read_whole(&real, MAX_SETTINGS)
            .map_err(|problem| reader.problems.push(problem))
            .ok()??;
        let source = Arc::new(Source::new(String::from_utf8_lossy(&bytes).into_owned()));
        let (values, fault) = match parse(&source) {
            Ok(json) if has_too_many_patterns(&json) => {
                let cause = format!(
                    "a list of excludes or permissions has more than {MAX_PATTERNS} entries or {} KiB",
                    MAX_PATTERN_LIST_BYTES >> 10
                );
                reader.problems.push(Error::file(path, cause));
                return None;
            }
            Ok(json) => (Values::of(&json, reader), None),
            Err(fault) => (Values::default(), Some(fault)),
        };
        Some(Self { is_personal: reader.is_personal(path), path: real, source, fault, values })
    }

    pub(super) fn values(&self) -> &Values {
        &self.values
    }

    pub fn excludes(&self) -> &[Exclude] {
        &self.values.excludes
    }

    /// Where a pattern of `claudeMdExcludes` stands in the file, quotes included, if it is spelled the usual way.
    pub fn span_of_exclude(&self, pattern: &str) -> Option<std::ops::Range<usize>> {
        let list = span_of(self.source.text(), "claudeMdExcludes")?.end;
        span_of(&self.source.text()[list..], pattern).map(|span| list + span.start..list + span.end)
    }
}

fn span_of(json: &str, string: &str) -> Option<std::ops::Range<usize>> {
    let quoted = Value::from(string).to_string();
    json.find(&quoted).map(|start| start..start + quoted.len())
}

fn parse(source: &Source) -> Result<Value, Fault> {
    let text = source.text().trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Ok(Value::Null);
    }
    let json: Value = serde_json::from_str(text).map_err(|fault| {
        let line = source.line_span(fault.line());
        let offset = source.text().floor_char_boundary((line.start + fault.column().saturating_sub(1)).min(line.end));
        let message = fault.to_string();
        Fault {
            offset,
            cause: format!("it is not strict JSON ({})", message.split(" at line").next().unwrap_or_default()),
        }
    })?;
    if !json.is_object() {
        return Err(Fault { offset: 0, cause: "it is not a JSON object".into() });
    }
    match TYPED_KEYS.iter().find(|(pointer, _, is_right)| json.pointer(pointer).is_some_and(|value| !is_right(value))) {
        Some((pointer, expected, _)) => Err(Fault {
            offset: pointer.rsplit('/').next().and_then(|key| span_of(source.text(), key)).unwrap_or_default().start,
            cause: format!("`{}` is not {expected}", pointer[1..].replace('/', ".")),
        }),
        None => Ok(json),
    }
}

fn has_too_many_patterns(json: &Value) -> bool {
    [&json["claudeMdExcludes"], &json["permissions"]["deny"], &json["permissions"]["ask"]].into_iter().any(|list| {
        let bytes: usize = items(list).filter_map(Value::as_str).map(str::len).sum();
        items(list).count() > MAX_PATTERNS || bytes > MAX_PATTERN_LIST_BYTES
    })
}

impl Values {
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
            model: string(&json["model"]),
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
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
