//! Copilot CLI: a session against scripted chat completions, and the files that its instructions came from.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::api::{Api, DUMMY_KEY};
use crate::chat;
use crate::install::{self, Agent};
use crate::support::Result;
use crate::support::case::Case;
use crate::support::load::{Load, Status, When};
use crate::support::scratch::Scratch;

const OPEN: &str = "<custom_instruction>\n";
const CLOSE: &str = "\n</custom_instruction>";
const IMPORT_OPEN: &str = "\n\n<imported_custom_instruction source=\"";
const IMPORT_CLOSE: &str = "\n</imported_custom_instruction>";
const TABLE: &str = "Here is a list of ";
const REMINDER_OPEN: &str = "<system_reminder>\nCustom instructions from ";
const AFTER_PATH: &str = ". Apply these to any code you write here:\n\n";
const ENTITIES: [(&str, &str); 5] = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&apos;")];

/// What the real client loads when it starts in the case's start folder and reads the touched files.
pub fn observe(case: &Case, scratch: &Scratch) -> Result<Vec<Load>> {
    let (api, program) = (Api::bind()?, install::program(Agent::Copilot, &case.client)?);
    let mut command = scratch.command(&program);
    command.args(["--disable-client-telemetry", "--disable-builtin-mcps", "-p", "go"]);
    command.envs([("COPILOT_OFFLINE", "true"), ("COPILOT_AUTO_UPDATE", "false")]);
    command.envs([("COPILOT_MODEL", "claude-sonnet-4.5"), ("COPILOT_PROVIDER_API_KEY", DUMMY_KEY)]);
    // It unpacks itself into the cache, which takes longer than a session.
    command.env("COPILOT_PROVIDER_BASE_URL", format!("{}/v1", api.url));
    command.env("XDG_CACHE_HOME", program.with_file_name("unpacked"));
    let calls: Vec<_> = case.touch.iter().map(|path| ("view", json!({ "path": scratch.path(path) }))).collect();
    let requests = chat::converse(api, command, &calls)?;
    let last = requests.last().ok_or("no request")?;

    let mut seen = Seen { scratch, loads: Vec::new() };
    seen.launch(&chat::messages(last, "system").collect::<String>(), case)?;
    for message in chat::messages(last, "user") {
        for reminder in message.split(REMINDER_OPEN).skip(1) {
            seen.reminder(reminder)?;
        }
    }
    Ok(seen.loads)
}

struct Seen<'a> {
    scratch: &'a Scratch,
    loads: Vec<Load>,
}

impl Seen<'_> {
    /// The client does not name its launch files, so each is told by its text.
    fn launch(&mut self, system: &str, case: &Case) -> Result<()> {
        let inside = system.split_once("</tools>").and_then(|(_, rest)| rest.split_once("<system_notifications>"));
        let mut rest = inside.ok_or("Copilot CLI lays out its system prompt in a new way")?.0.trim_start();
        let (mut files, mut rules) = candidates(case, self.scratch);
        while let Some((block, after)) = rest.strip_prefix(OPEN).and_then(|rest| rest.split_once(CLOSE)) {
            let (own, imports) = take_imports(block)?;
            if !own.trim().is_empty() {
                let index = files.iter().position(|(_, text)| *text == own);
                let index = index.ok_or_else(|| format!("no file explains {own:?}"))?;
                self.add(When::Launch, [(files.remove(index).0, own)].into_iter().chain(imports))?;
            }
            rest = after.trim_start();
        }
        rest = rest.split(TABLE).next().unwrap_or_default().trim();
        while !rest.is_empty() {
            let fitting = rules.iter().enumerate().filter(|(_, (_, text))| rest.starts_with(text.trim()));
            let longest = fitting.min_by_key(|(_, (_, text))| std::cmp::Reverse(text.trim().len()));
            let (path, text) = rules.remove(longest.ok_or_else(|| format!("no rule explains {rest:?}"))?.0);
            rest = rest[text.trim().len()..].trim_start();
            self.add(When::Launch, [(path, text)])?;
        }
        Ok(())
    }

    fn reminder(&mut self, reminder: &str) -> Result<()> {
        let parts = reminder.split_once("\n</system_reminder>").and_then(|(inside, _)| inside.split_once(AFTER_PATH));
        let (name, escaped) = parts.ok_or("Copilot CLI wraps a reminder in a new way")?;
        let plain = ENTITIES.iter().rev().fold(escaped.to_owned(), |text, (plain, entity)| text.replace(entity, plain));
        if escape(&plain) != escaped {
            return Err(format!("Copilot CLI escapes {name} in a new way").into());
        }
        let (own, imports) = take_imports(&plain)?;
        // A rule of the start folder is named from there.
        let places = [&self.scratch.root, &self.scratch.start].map(|folder| folder.join(name));
        let path = places.into_iter().find(|path| read(path).as_ref() == Some(&own));
        let path = path.ok_or_else(|| format!("{name} does not hold {own:?}"))?;
        self.add(When::Demand, [(path, own)].into_iter().chain(imports).map(|(path, text)| (path, escape(&text))))
    }

    fn add(&mut self, when: When, texts: impl IntoIterator<Item = Text>) -> Result<()> {
        for (path, text) in texts.into_iter().filter(|(_, text)| !text.trim().is_empty()) {
            self.loads.push(Load::new(self.scratch.relative(&path.canonicalize()?), when, Status::Whole, &text));
        }
        Ok(())
    }
}

/// A file and its text.
type Text = (PathBuf, String);

fn escape(text: &str) -> String {
    ENTITIES.iter().fold(text.to_owned(), |text, (plain, entity)| text.replace(plain, entity))
}

fn read(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).replace('\u{feff}', ""))
}

/// A text without the imports that were put into it, and those imports, each without its own.
fn take_imports(mut rest: &str) -> Result<(String, Vec<Text>)> {
    let mut texts = vec![Text::default()];
    let mut open = vec![0];
    loop {
        let current = *open.last().ok_or("an import is closed twice")?;
        let next = [IMPORT_OPEN, IMPORT_CLOSE].into_iter().filter_map(|tag| Some((rest.find(tag)?, tag))).min();
        let Some((at, tag)) = next else {
            texts[current].1 += rest;
            return Ok((texts.remove(0).1, texts));
        };
        texts[current].1 += &rest[..at];
        rest = &rest[at + tag.len()..];
        if tag == IMPORT_CLOSE {
            open.pop();
            continue;
        }
        let (path, after) = rest.split_once('"').ok_or("an import has no source")?;
        if let Some(inside) = after.strip_prefix(">\n") {
            open.push(texts.len());
            texts.push((path.into(), String::new()));
            rest = inside;
        } else {
            rest = after.split_once("/>").ok_or("a skipped import has no end")?.1;
        }
    }
}

/// The files and the rules that a launch may hold. The likeliest are first, which settles the choice between equal texts.
fn candidates(case: &Case, scratch: &Scratch) -> (Vec<Text>, Vec<Text>) {
    let mut texts: Vec<Text> =
        case.files.keys().map(|path| scratch.path(path)).filter_map(|it| Some((it.clone(), read(&it)?))).collect();
    texts.retain(|(_, text)| !text.trim().is_empty());
    texts.sort_by_cached_key(|(path, _)| {
        let is_tools = |folder: &&Path| folder.ends_with(".github") || folder.ends_with(".claude");
        let tools = path.ancestors().find(is_tools);
        let owner = tools.unwrap_or(path).parent().unwrap_or(path);
        let is_own = tools.is_some_and(|folder| folder.ends_with(".github"));
        let (distance, name) = (scratch.start.ancestors().position(|folder| folder == owner), path.file_name());
        let name = name.unwrap_or_default().to_ascii_lowercase();
        let is_end = owner == scratch.root || owner == scratch.start;
        let is_rule = path.parent() != tools && tools.is_some();
        let rank = match distance {
            _ if path.starts_with(&scratch.home) => (0, 0),
            Some(_) if is_end && tools.is_some() && !is_own && !is_rule => (5, 0),
            Some(_) if is_end => (if is_own && !is_rule { 1 } else { 2 }, usize::from(owner != scratch.root)),
            Some(distance) => (3, distance),
            None => (4, 0),
        };
        (rank, !is_own, if is_rule { Default::default() } else { name }, tools.is_some(), path.clone())
    });
    texts.into_iter().partition(|(path, _)| {
        let path = path.to_string_lossy().to_lowercase();
        !path.contains("/rules/") && !path.ends_with(".instructions.md")
    })
}
