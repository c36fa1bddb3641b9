//! Starts a subagent, and finds what the client sends without naming a file: the listing of subagents, the output
//! style, and a subagent's own instructions, memory and preloaded skills.

use std::fs;

use serde_json::json;

use super::{Session, ToolCall, Transcript};
use crate::support::Result;
use crate::support::case::Case;
use crate::support::load::{AGENT_LISTING, AGENT_MODEL, Load, Status, When, js_trim};
use crate::support::scratch::Scratch;

const TASK: &str = "This is the task of the subagent.";
const BUILT_IN: [&str; 5] = ["claude", "Explore", "general-purpose", "Plan", "statusline-setup"];
const LISTING_START: &str = "Available agent types for the Agent tool:\n";
/// What can follow the listing or a style.
const NEXT_ITEM: [&str; 3] =
    ["\n\nThe following deferred tools", "\n\nAvailable agent types", "\n\nWhen you launch multiple"];
const REMINDER_END: &str = "\n</system-reminder>";
const MEMORY_GUIDE: &str = "\n\n# Persistent Agent Memory";
const MEMORY_START: &str = "\n## MEMORY.md\n\n";
const MEMORY_CUT_NOTE: &str = "\n\n> WARNING: MEMORY.md is ";
const AFTER_OWN_TEXT: &str = "Messages from the agent that launched you";

/// Has the model start a subagent, which then makes `calls`. Returns the subagent's last request.
pub fn delegate(session: Session, name: &str, calls: Vec<ToolCall>) -> Result<Transcript> {
    let input = json!({ "description": "task", "prompt": TASK, "subagent_type": name, "run_in_background": false });
    let (mut start, mut calls, mut last) = (Some(ToolCall::new("Agent", input)), calls.into_iter(), None);
    session.converse(|request| {
        if !request.texts().iter().any(|(when, text)| *when == When::Launch && text.contains(TASK)) {
            return start.take();
        }
        last = Some(request.clone());
        calls.next()
    })?;
    last.ok_or_else(|| format!("the subagent {name} sent no request").into())
}

pub fn find(transcript: &Transcript, case: &Case, scratch: &Scratch) -> Vec<Load> {
    let sources: Vec<(&String, String)> =
        case.files.keys().filter_map(|path| Some((path, fs::read_to_string(scratch.path(path)).ok()?))).collect();
    // The file is recognised by a line of its text.
    let load = |folder: &str, status, text: &str| {
        let holds = |line: &str| sources.iter().find(|(path, source)| path.contains(folder) && source.contains(line));
        let (path, _) = js_trim(text).lines().rev().filter(|line| !line.is_empty()).find_map(holds)?;
        Some(Load::new(scratch.relative(&scratch.path(path)), When::Launch, status, text))
    };
    let whole = |path: &str, text: &str| Load::new(path.into(), When::Launch, Status::Whole, text);
    let texts: Vec<&str> =
        transcript.texts().iter().filter(|(when, _)| *when == When::Launch).map(|(_, text)| *text).collect();
    let section = |start: &str| {
        let (_, rest) = texts.iter().find_map(|text| text.split_once(start))?;
        let rest = rest.trim_end().strip_suffix(REMINDER_END).unwrap_or(rest);
        Some(NEXT_ITEM.iter().fold(rest, |rest, item| before(rest, item)))
    };

    let style = section("# Output Style: ").and_then(|text| text.split_once('\n'));
    let mut loads = Vec::from_iter(style.and_then(|(_, body)| load("output-styles/", Status::Whole, body)));
    if case.agent.is_none() {
        let is_defined = |name: &str| sources.iter().any(|(_, source)| source.contains(&format!("\nname: {name}\n")));
        let is_built_in =
            |line: &&str| BUILT_IN.iter().any(|name| line.starts_with(&format!("- {name}: ")) && !is_defined(name));
        let lines: Vec<&str> =
            section(LISTING_START).unwrap_or_default().split('\n').filter(|line| !is_built_in(line)).collect();
        if lines.iter().any(|line| !line.is_empty()) {
            loads.push(whole(AGENT_LISTING, &lines.join("\n")));
        }
        return loads;
    }

    loads.push(whole(AGENT_MODEL, transcript.model.as_str().unwrap_or_default()));
    let prompt = transcript.system.as_array().and_then(|blocks| blocks.last()?["text"].as_str()).unwrap_or_default();
    let own = before(prompt, AFTER_OWN_TEXT);
    loads.extend(load("agents/", Status::Whole, before(own, MEMORY_GUIDE)));
    if let Some((_, memory)) = own.split_once(MEMORY_START) {
        let kept = before(memory, MEMORY_CUT_NOTE);
        loads.extend(load(
            "agent-memory",
            if kept.len() < memory.len() { Status::Prefix } else { Status::Whole },
            kept,
        ));
    }
    let preloaded = texts.windows(2).filter(|pair| pair[0].ends_with("<skill-format>true</skill-format>"));
    loads.extend(preloaded.filter_map(|pair| load(".claude/", Status::Whole, pair[1])));
    loads
}

fn before<'a>(text: &'a str, marker: &str) -> &'a str {
    text.split_once(marker).map_or(text, |(start, _)| start)
}
