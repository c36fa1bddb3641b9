//! Random settings files, environment variables and models for Claude Code.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Dice, absolute, folder_of, name_of, scope};

const SWITCHES: &[(&str, &str)] = &[
    ("CLAUDE_CODE_DISABLE_1M_CONTEXT", "1"),
    ("CLAUDE_CODE_DISABLE_1M_CONTEXT", "true"),
    ("CLAUDE_CODE_DISABLE_1M_CONTEXT", "0"),
    ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1"),
    ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "0"),
    ("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1"),
    ("CLAUDE_CODE_MAX_CONTEXT_TOKENS", "500000"),
    ("ANTHROPIC_DEFAULT_OPUS_MODEL", "claude-opus-4-6"),
    ("ANTHROPIC_DEFAULT_SONNET_MODEL", "claude-sonnet-4-5"),
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP", "1"),
    ("CLAUDE_CODE_SAFE_MODE", "1"),
];
const PROVIDERS: &[&str] = &["BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS"];
const AVAILABLE: &[&str] = &[
    "opus",
    "sonnet",
    "haiku",
    "claude-opus-4-6",
    "claude-opus-4-7",
    "claude-sonnet-4-5",
    "claude-haiku-4-5",
    "gateway",
];
const SHAPES: &str = include_str!("../../../src/clients/claude/settings/shapes.json");
/// A string in one of these is run as a command, or keeps the session from starting.
const ACTIVE_KEYS: &[&str] = &["agent", "Helper", "Refresh", "Export", "Wrapper", "Version", "forceLogin", "model"];

/// A model and its usual cap, which only steers the sizes of files.
pub fn model(dice: &mut Dice) -> (&'static str, usize) {
    dice.pick(&[
        ("claude-haiku-4-5", 40_000),
        ("claude-haiku-4-5", 40_000),
        ("claude-sonnet-4-5", 40_000),
        ("claude-opus-4-6", 40_000),
        ("claude-opus-4-6[1m]", 200_000),
        ("claude-sonnet-4-6[1m]", 200_000),
        ("claude-opus-4-7", 150_000),
        ("opus", 150_000),
        ("sonnet", 150_000),
        ("some-unknown-model", 150_000),
        ("default", 150_000),
        ("haiku", 40_000),
        ("gateway", 40_000),
        ("claude-opus-4-1", 40_000),
        ("us.anthropic.claude-opus-4-1-20250805-v1:0", 40_000),
        ("claude-opus-4@20250514", 40_000),
    ])
}

/// The variable that chooses a provider other than Anthropic, in some sessions.
pub fn provider(dice: &mut Dice) -> Option<(String, String)> {
    dice.chance(35).then(|| (format!("CLAUDE_CODE_USE_{}", dice.pick(PROVIDERS)), "1".into()))
}

pub fn switches(dice: &mut Dice) -> BTreeMap<String, String> {
    dice.several(1, 2, |dice| dice.pick(SWITCHES))
        .into_iter()
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}

/// A settings file whose patterns come close to `files`.
pub fn file(dice: &mut Dice, files: &[String]) -> String {
    let mut settings = json!({});
    if dice.chance(50) {
        settings["claudeMdExcludes"] = dice.several(1, 2, |dice| exclusion(dice, files)).into();
    }
    if dice.chance(35) {
        settings["permissions"] = json!({ "deny": dice.several(1, 2, |dice| denial(dice, files)) });
    }
    if dice.chance(12) {
        settings["autoMemoryEnabled"] = dice.chance(30).into();
    }
    if dice.chance(10) {
        settings["env"] = json!(switches(dice));
    }
    if dice.chance(30) {
        let mode = dice.pick(&["claude-md-and-agents-md", "claude-md-and-agents-md", "claude-md", "managed-only"]);
        settings["pluginConfigs"] = json!({ "agents-md@builtin": { "options": { "instructionFiles": mode } } });
    }
    if dice.chance(25) {
        settings["availableModels"] = dice.several(0, 3, |dice| dice.pick(AVAILABLE)).into();
        settings["enforceAvailableModels"] = dice.chance(30).into();
    }
    if dice.chance(25) {
        settings["modelOverrides"] = json!({ dice.pick(&["claude-opus-4-6", "claude-opus-4-7"]): "gateway" });
    }
    if dice.chance(20) {
        let key = typed_key(dice);
        let value = dice.pick(&[json!(null), json!(true), json!(0), json!(1.5), json!("x"), json!([1]), json!({})]);
        if !value.is_string() || !ACTIVE_KEYS.iter().any(|active| key.contains(active)) {
            settings[key] = value;
        }
    }
    spelling(dice, &settings)
}

/// A key whose type loadlint checks.
fn typed_key(dice: &mut Dice) -> String {
    let shapes: BTreeMap<&str, Value> = serde_json::from_str(SHAPES).expect("the shapes are a JSON object");
    dice.pick(&shapes.keys().flat_map(|names| names.split('|')).collect::<Vec<_>>()).into()
}

fn spelling(dice: &mut Dice, settings: &Value) -> String {
    match dice.between(0, 24) {
        0 => format!("\u{feff}{settings}"),
        1 => format!("// not JSON\n{settings}"),
        _ => settings.to_string(),
    }
}

fn exclusion(dice: &mut Dice, files: &[String]) -> String {
    let file = dice.pick(files);
    let (name, whole) = (name_of(&file), absolute(&file));
    let folder = folder_of(&whole);
    dice.pick(&[
        whole.clone(),
        file.clone(),
        format!("**/{name}"),
        format!("**/{}/{name}", name_of(folder)),
        format!("**/{}/**", name_of(folder)),
        format!("**/{}", name_of(folder)),
        format!("**/{{{name},other.md}}"),
        format!("**/{}", name.to_lowercase()),
        format!("{folder}/*.md"),
        "**/.claude/rules/**".into(),
    ])
}

fn denial(dice: &mut Dice, files: &[String]) -> String {
    let file = dice.pick(files);
    let pattern = match dice.between(0, 5) {
        0 => format!("/{}", absolute(&file)),
        1 => format!("./{file}"),
        _ => scope::pattern(dice, &file),
    };
    format!("{}({pattern})", if dice.chance(90) { "Read" } else { "Edit" })
}
