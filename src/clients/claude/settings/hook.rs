//! What one settings file says about hooks: those that print files for the model, and the switches against all hooks.

use regex_automata::meta::Regex;
use serde_json::Value;

use super::cat::Cat;
use crate::model::config_file::items;

pub(super) const DISABLE_ALL: &str = "disableAllHooks";
pub(super) const MANAGED_ONLY: &str = "allowManagedHooksOnly";
/// Far more than a matcher of a few words needs. A short one such as `a{999}{99}` would take long to compile.
const MAX_MATCHER_BYTES: usize = 32 << 10;
/// What can start a session again, in the words of a `SessionStart` matcher.
const RESTARTS: [&str; 3] = ["resume", "clear", "compact"];

/// When a hook's plain output goes to the model. At launch, the outputs come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Event {
    Startup,
    Prompt,
    /// Only when a session is resumed, cleared or compacted.
    Restart,
}

impl Event {
    /// Its key in the settings.
    pub fn name(self) -> &'static str {
        match self {
            Self::Startup | Self::Restart => "SessionStart",
            Self::Prompt => "UserPromptSubmit",
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct HookSettings {
    pub declared: Vec<Declared>,
    pub disable_all: Option<bool>,
    pub managed_only: Option<bool>,
}

/// A hook that does nothing but print files.
#[derive(Debug)]
pub(super) struct Declared {
    pub event: Event,
    pub follows_compaction: bool,
    /// The command and its arguments. The client runs equal ones once.
    pub written: String,
    pub cat: Cat,
}

impl HookSettings {
    pub fn of(json: &Value) -> Self {
        let mut declared = Vec::new();
        for key in [Event::Startup, Event::Prompt] {
            for group in items(&json["hooks"][key.name()]) {
                let cats: Vec<_> = items(&group["hooks"]).filter_map(|hook| Some((hook, cat_of(hook)?))).collect();
                if cats.is_empty() {
                    continue;
                }
                let matcher = group["matcher"].as_str().unwrap_or_default();
                let event = match key {
                    Event::Startup if is_match(matcher, &["startup"]) => key,
                    Event::Startup if is_match(matcher, &RESTARTS) => Event::Restart,
                    Event::Startup => continue,
                    _ => key,
                };
                let follows_compaction = key == Event::Prompt || is_match(matcher, &["compact"]);
                for (hook, cat) in cats {
                    let written = format!("{}{}", hook["command"], hook["args"]);
                    declared.push(Declared { event, follows_compaction, written, cat });
                }
            }
        }
        Self { declared, disable_all: json[DISABLE_ALL].as_bool(), managed_only: json[MANAGED_ONLY].as_bool() }
    }
}

fn cat_of(hook: &Value) -> Option<Cat> {
    // The client does not wait for an `async` hook, and an `if` can hold only for a tool call.
    if hook["type"] != "command" || hook["async"] == true || hook["if"].is_string() {
        return None;
    }
    match (hook["command"].as_str()?, hook["args"].as_array()) {
        ("cat", Some(arguments)) => Cat::with_arguments(arguments.iter().filter_map(Value::as_str)),
        (command, None) => Cat::parse(command),
        _ => None,
    }
}

/// A matcher is a list of exact names, or else a regular expression.
fn is_match(matcher: &str, names: &[&str]) -> bool {
    if matches!(matcher, "" | "*") {
        true
    } else if matcher.chars().all(|c| c.is_ascii_alphanumeric() || "_-|, ".contains(c)) {
        matcher.split(['|', ',']).any(|name| names.contains(&name.trim()))
    } else {
        let config = Regex::config().nfa_size_limit(Some(MAX_MATCHER_BYTES));
        Regex::builder()
            .configure(config)
            .build(matcher)
            .is_ok_and(|regex| names.iter().any(|name| regex.is_match(*name)))
    }
}
