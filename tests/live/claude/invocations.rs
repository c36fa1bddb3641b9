//! Finds the bodies of invoked skills in a transcript, and what is left of a session after a compaction.

use super::{Transcript, hooks, loads};
use crate::support::Result;
use crate::support::case::Case;
use crate::support::load::{Load, Status, When, attached};
use crate::support::scratch::Scratch;

const HEADER: &str = "Base directory for this skill: ";
const ATTACHED: &str = r#"Called the Read tool with the following input: {"file_path":""#;
const RETURNED: &str = "The following skills were invoked EARLIER in this session";
const NEXT_SKILL: &str = "\n\n---\n\n### Skill: ";
const CUT_NOTE: &str = "\n\n[... skill content truncated for compaction.";
/// What may follow the last skill that returns. Newer models get no closing tag.
const LIST_ENDS: [&str; 3] =
    ["\n</system-reminder>", "\n\nThe text of these skills was cut short", "\n\n# Environment"];

/// Each body follows the result of the call that asked for it.
pub fn find(transcript: &Transcript, scratch: &Scratch) -> Result<Vec<Load>> {
    let texts = transcript.texts();
    let mut found = Vec::new();
    for (index, (_, text)) in texts.iter().enumerate() {
        let Some(name) = text.strip_prefix("Launching skill: ").and_then(|rest| rest.lines().next()) else { continue };
        let mut later = texts[index + 1..].iter().map(|(_, text)| *text);
        let body = later.find(|text| !text.starts_with("<system-reminder>")).ok_or("a skill had no body")?;
        if !body.starts_with(&format!("Skill /{name} is already loaded")) {
            found.push(load(name, body, scratch)?);
        }
    }
    let paths =
        texts.iter().flat_map(|(_, text)| text.split(ATTACHED).skip(1)).filter_map(|rest| rest.split('"').next());
    found.extend(attached(paths.map(|path| scratch.relative(&scratch.path(path))).collect()));
    Ok(found)
}

/// What is left of the loads from `before`. A file that was loaded on demand is left out, since its return depends
/// on the times at which the tree was written.
pub fn left(transcript: &Transcript, before: &[Load], case: &Case, scratch: &Scratch) -> Result<Vec<Load>> {
    let when_before = |load: &Load| before.iter().find(|other| other.path == load.path).map(|other| other.when);
    let mut found = loads::find(transcript, scratch)?;
    found.retain(|load| when_before(load) != Some(When::Demand));
    found.extend(hooks::find(transcript, case, scratch)?);
    for load in &mut found {
        load.when = when_before(load).unwrap_or(When::Demand);
    }
    let returned = transcript.texts().into_iter().find_map(|(_, text)| Some(text.split_once(RETURNED)?.1));
    if let Some((_, list)) = returned.and_then(|text| text.split_once("### Skill: ")) {
        let list = LIST_ENDS.iter().fold(list, |list, end| list.split(end).next().unwrap_or(list));
        for entry in list.split(NEXT_SKILL) {
            let (title, body) = entry.split_once("\n\n").ok_or("a skill returned with no body")?;
            found.push(load(title.lines().next().unwrap_or_default(), body, scratch)?);
        }
    }
    Ok(found)
}

/// The client names no file for a command, so that of the start folder is assumed.
fn load(name: &str, body: &str, scratch: &Scratch) -> Result<Load> {
    let path = match body.strip_prefix(HEADER).and_then(|rest| rest.lines().next()) {
        Some(folder) => scratch.path(folder).join("SKILL.md"),
        None => scratch.start.join(format!(".claude/commands/{}.md", name.replace(':', "/"))),
    };
    let real = path.canonicalize().map_err(|error| format!("the file of {name}, {}: {error}", path.display()))?;
    let (status, text) = body.split_once(CUT_NOTE).map_or((Status::Whole, body), |(kept, _)| (Status::Prefix, kept));
    Ok(Load::new(scratch.relative(&real), When::Demand, status, text))
}
