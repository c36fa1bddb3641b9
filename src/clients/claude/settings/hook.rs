//! The hooks that print files for the model: which of them a session runs, and which files those are.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use regex_automata::meta::Regex;
use serde_json::Value;

use super::cat::{Cat, MAX_MATCHES};
use super::hook_switch::{Switches, switch_against};
use super::{Owner, SHARED_FILE, SettingsFile};
use crate::clients::claude::CLAUDE_FOLDER;
use crate::error::Error;
use crate::model::{Reader, Reference, Target};
use crate::text::grouped;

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

/// What one settings file says about such hooks.
#[derive(Debug, Default)]
pub(super) struct HookSettings {
    declared: Vec<Declared>,
    pub switches: Switches,
}

#[derive(Debug)]
struct Declared {
    event: Event,
    follows_compaction: bool,
    /// The command and its arguments. The client runs equal ones once.
    written: String,
    cat: Cat,
}

impl HookSettings {
    pub fn of(json: &Value) -> Self {
        let mut declared = Vec::new();
        for key in [Event::Startup, Event::Prompt] {
            for group in items(&json["hooks"][key.name()]) {
                let commands = items(&group["hooks"]).filter_map(|hook| Some((hook, cat_of(hook)?)));
                for (hook, cat) in commands {
                    let matcher = group["matcher"].as_str().unwrap_or_default();
                    let event = match key {
                        Event::Startup if is_match(matcher, &["startup"]) => key,
                        Event::Startup if is_match(matcher, &RESTARTS) => Event::Restart,
                        Event::Startup => continue,
                        _ => key,
                    };
                    let follows_compaction = key == Event::Prompt || is_match(matcher, &["compact"]);
                    let written = format!("{}{}", hook["command"], hook["args"]);
                    declared.push(Declared { event, follows_compaction, written, cat });
                }
            }
        }
        Self { declared, switches: Switches::of(json) }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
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
        Regex::new(matcher).is_ok_and(|regex| names.iter().any(|name| regex.is_match(*name)))
    }
}

/// A hook that prints files, in one start folder.
pub struct CatHook {
    pub settings: Arc<SettingsFile>,
    pub event: Event,
    /// Whether it runs between a compaction and the next answer.
    pub follows_compaction: bool,
    /// The files and globs that it names.
    pub operands: Vec<String>,
    /// Whether it runs with this machine's personal settings, and whether it runs in a fresh clone.
    runs_here: bool,
    runs_in_a_clone: bool,
    ignores_failure: bool,
    /// Each path that `cat` is given, and whether a glob found it.
    paths: Vec<(Reference, bool)>,
}

impl CatHook {
    /// The files that it prints. If `cat` fails, the client throws all of the output away.
    pub fn printed(&self, with_personal: bool) -> Vec<&Reference> {
        let is_there = |path: &Reference| with_personal || !path.is_personal;
        let given =
            || self.paths.iter().filter(|(path, is_matched)| !is_matched || is_there(path)).map(|(path, _)| path);
        // A file outside the project is not looked at, and may well be there.
        let fails = given().any(|path| !is_there(path) || !matches!(path.target, Target::File(_) | Target::Outside(_)));
        let runs = if with_personal { self.runs_here } else { self.runs_in_a_clone };
        if !runs || (fails && !self.ignores_failure) {
            return Vec::new();
        }
        given().filter(|path| is_there(path) && path.file().is_some()).collect()
    }

    /// Whether this very reference is one of its own.
    pub fn names(&self, reference: &Reference) -> bool {
        self.paths.iter().any(|(path, _)| std::ptr::eq(path, reference))
    }

    pub fn is_personal(&self) -> bool {
        !self.runs_in_a_clone
    }
}

/// The hooks of a session that reads these settings files, which are in rising order of precedence.
pub(super) fn cat_hooks(reader: &mut Reader, files: &[Arc<SettingsFile>], start: &Path) -> Vec<CatHook> {
    let (mut hooks, mut seen) = (Vec::new(), HashSet::new());
    for settings in files {
        for Declared { event, follows_compaction, written, cat } in &settings.values().hooks.declared {
            if !seen.insert((event, written)) {
                continue;
            }
            let mut paths = Vec::new();
            let finder = reader.finder;
            for operand in cat.operands.iter().filter(|operand| !operand.is_out_of_sight(finder)) {
                let Some(found) = operand.expand(finder, start) else {
                    let cause =
                        format!("a glob in its {} hook matches more than {} paths", event.name(), grouped(MAX_MATCHES));
                    reader.problems.push(Error::file(&settings.path, cause));
                    continue;
                };
                let is_matched = found.len() > 1;
                for path in found {
                    let target = finder.resolve(&path);
                    paths.push((reader.reference(path, target), is_matched));
                }
            }
            hooks.push(CatHook {
                settings: settings.clone(),
                event: *event,
                follows_compaction: *follows_compaction,
                operands: cat.operands.iter().map(|operand| operand.pattern().to_owned()).collect(),
                runs_here: runs(settings, files.iter(), start),
                runs_in_a_clone: !settings.is_personal
                    && runs(settings, files.iter().filter(|it| !it.is_personal), start),
                ignores_failure: cat.ignores_failure,
                paths,
            });
        }
    }
    hooks.sort_by_key(|hook| hook.event);
    hooks
}

/// Whether `files` leave the hooks of `settings` switched on.
fn runs<'a>(settings: &SettingsFile, files: impl Iterator<Item = &'a Arc<SettingsFile>>, start: &Path) -> bool {
    let shared = start.join(CLAUDE_FOLDER).join(SHARED_FILE);
    switch_against(settings.owner == Owner::Organisation, files, Some(&shared)).is_none()
}
