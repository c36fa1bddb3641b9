//! The guard's entries in a Claude Code settings file.

use std::path::Path;

use serde_json::{Value, json};

use super::Vacancies;
use super::content::is_blank;
use super::json::JsonText;
use crate::error::{Error, Result};
use crate::paths;
use crate::text::without_bom;

/// Found on each user's own PATH, since the file is shared.
const COMMAND: &str = "loadlint guard";

/// Claude Code sets this variable for its hooks, so a path from here is the same in every clone.
const FROM_PROJECT: &str = "\"$CLAUDE_PROJECT_DIR\"/";

/// The text that a new settings file starts from.
pub const NO_SETTINGS: &str = "{}\n";

/// Each event, and the tools that it is wanted for.
///
/// Bash has entries of its own. Settings without them are then updated by adding alone, and a teammate's older
/// `install` still finds the entries that it knows.
const EVENTS: [(&str, Option<&str>); 6] = [
    ("SessionStart", None),
    ("InstructionsLoaded", None),
    ("PreToolUse", Some("Write")),
    ("PostToolUse", Some("Read|Write|Edit")),
    ("PreToolUse", Some("Bash")),
    ("PostToolUse", Some("Bash")),
];

/// Where one of our handlers stands.
struct Handler<'a> {
    event: &'a str,
    matcher: Option<&'a str>,
    command: &'a str,
    group: usize,
    index: usize,
}

impl Handler<'_> {
    /// A user may have joined two of our matchers, or widened one.
    fn covers(&self, event: &str, wanted: Option<&str>) -> bool {
        let has_tools = match (self.matcher, wanted) {
            (None | Some("*"), _) => true,
            (Some(own), Some(wanted)) => wanted.split('|').all(|tool| own.split('|').any(|name| name == tool)),
            (Some(_), None) => false,
        };
        self.event == event && has_tools
    }
}

/// What the entries run. In a Node project, `programs` is the way from the project to `node_modules/.bin`.
pub fn command(programs: Option<&str>) -> String {
    match programs {
        Some(programs) => format!("{FROM_PROJECT}{}/{COMMAND}", paths::shell_word(programs)),
        None => COMMAND.into(),
    }
}

pub fn has_guard(settings: &str) -> bool {
    parse(Path::new(""), settings).is_ok_and(|settings| handlers(&settings).next().is_some())
}

/// The empty things that [`with_guard`] would fill. `settings` is `None` where there is no file.
pub fn vacancies(settings: Option<&str>) -> Vacancies {
    let Some(settings) = settings else { return Vacancies::default() };
    if is_blank(settings) {
        return Vacancies { file: Some(settings.into()), ..Vacancies::default() };
    }
    let text = JsonText(settings.into());
    let paths = [vec![], vec!["hooks"]].into_iter().chain(EVENTS.map(|(event, _)| vec!["hooks", event]));
    let containers = paths.filter_map(|keys| {
        let written = text.empty_container(&keys)?.to_owned();
        Some((keys.into_iter().map(str::to_owned).collect(), written))
    });
    Vacancies { containers: containers.collect(), ..Vacancies::default() }
}

/// The settings with the guard in them. `path` is for errors.
pub fn with_guard(path: &Path, settings: &str, command: &str) -> Result<String> {
    let mut text = JsonText(if is_blank(settings) { NO_SETTINGS } else { settings }.to_owned());
    // Entries from before the project installed loadlint would not find it. A folder that the user chose stays.
    if command != COMMAND {
        for Handler { event, group, index, .. } in handlers(&parse(path, &text.0)?).filter(|old| old.command == COMMAND)
        {
            let keys = ["hooks", event, &group.to_string(), "hooks", &index.to_string(), "command"];
            text.replace(&keys, &json!(command).to_string());
        }
    }
    for (event, matcher) in EVENTS {
        let settings = parse(path, &text.0)?;
        if handlers(&settings).any(|handler| handler.covers(event, matcher)) {
            continue;
        }
        let handlers = json!([{ "type": "command", "command": command }]);
        let group = match matcher {
            Some(matcher) => json!({ "matcher": matcher, "hooks": handlers }),
            None => json!({ "hooks": handlers }),
        };
        let misshapen = |cause: String| Error::file(path, format!("{cause}, so the file was left alone"));
        match (settings.get("hooks"), settings["hooks"].get(event)) {
            (None, _) => text.append(&[], Some("hooks"), &json!({ event: [group] })),
            (Some(Value::Object(_)), None) => text.append(&["hooks"], Some(event), &json!([group])),
            (_, Some(Value::Array(_))) => text.append(&["hooks", event], None, &group),
            (_, Some(_)) => return Err(misshapen(format!("`hooks.{event}` is not an array"))),
            (_, None) => return Err(misshapen("`hooks` is not an object".into())),
        }
    }
    Ok(text.0)
}

/// The settings without the guard and the containers that `install` made for it, or `None` if it made the whole file.
pub fn without_guard(path: &Path, settings: &str, vacancies: &Vacancies) -> Result<Option<String>> {
    let mut text = JsonText(settings.to_owned());
    if is_blank(settings) {
        return Ok(Some(text.0));
    }
    let parsed = parse(path, settings)?;
    // From the end, so that no removal moves a handler that is still to go.
    for Handler { event, group, index, .. } in handlers(&parsed).collect::<Vec<_>>().into_iter().rev() {
        let group = group.to_string();
        if !text.remove(&["hooks", event, &group, "hooks"], &index.to_string()) {
            continue;
        }
        for (container, name) in [(&["hooks", event][..], group.as_str()), (&["hooks"], event), (&[], "hooks")] {
            if !text.remove(container, name) {
                break;
            }
            if let Some(written) = vacancies.container(container) {
                text.replace(container, written);
                break;
            }
        }
    }
    let was_filled_from_nothing = text.0 != settings && text.0 == NO_SETTINGS && vacancies.container(&[]).is_none();
    Ok(if was_filled_from_nothing { vacancies.file.clone() } else { Some(text.0) })
}

fn parse(path: &Path, settings: &str) -> Result<Value> {
    match serde_json::from_str(without_bom(settings)) {
        Ok(object @ Value::Object(_)) => Ok(object),
        Ok(_) => Err(Error::file(path, "not a JSON object, so it was left alone")),
        Err(cause) => Err(Error::file(path, format!("not valid JSON ({cause}), so it was left alone"))),
    }
}

fn handlers(settings: &Value) -> impl Iterator<Item = Handler<'_>> {
    settings["hooks"].as_object().into_iter().flatten().flat_map(|(event, groups)| {
        elements(groups).flat_map(move |(group, it)| {
            let commands =
                elements(&it["hooks"]).filter_map(|(index, handler)| Some((index, handler["command"].as_str()?)));
            let ours = commands.filter(|(_, command)| is_ours(command));
            let matcher = it["matcher"].as_str().filter(|matcher| !matcher.is_empty());
            ours.map(move |(index, command)| Handler { event, matcher, command, group, index })
        })
    })
}

fn elements(array: &Value) -> impl Iterator<Item = (usize, &Value)> {
    array.as_array().into_iter().flatten().enumerate()
}

/// A user may have put the program's folder in front. A command that does anything more is theirs.
fn is_ours(command: &str) -> bool {
    command.trim().strip_suffix(COMMAND).is_some_and(|folder| {
        let quoted = folder.strip_prefix(FROM_PROJECT).and_then(|rest| rest.strip_prefix('\'')?.strip_suffix("'/"));
        folder.is_empty()
            || (folder.ends_with(['/', '\\']) && !folder.contains([' ', ';', '&', '|', '\n']))
            || quoted.is_some_and(|name| !name.replace(r"'\''", "").contains('\''))
    })
}
