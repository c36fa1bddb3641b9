//! `unloaded-file` for a subagent that the client does not register, and for a style or a preloaded skill that it
//! does not find.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use serde_json::Value;

use crate::clients::claude::rules::Facts;
use crate::clients::claude::session::{View, skill_named};
use crate::clients::claude::settings::{SettingsFile, Start};
use crate::clients::claude::skills::{self, skill_limits};
use crate::clients::claude::subagents::definition::{Definition, Flaw};
use crate::clients::claude::subagents::registry;
use crate::clients::claude::{CLAUDE_FOLDER, ClaudeFile, ClaudeText, style};
use crate::document::Document;
use crate::lint::{Finding, Measure};
use crate::model::{Omission, Origin, Reason, StartAt};
use crate::rule::Rule;
use crate::text::{clipped, listed};
use crate::tree::Kind;

pub const NOTE: &str = "For Claude Code, this also covers a file in `.claude/agents` that is [not registered](subagents.md#which-files-count), a subagent that another in the same `.claude/agents` hides by having its name, an `outputStyle` that matches no style, and an entry of a subagent's `skills` that is not preloaded. Supporting documents are not reported. Nor is a name that may come from a plugin, or an `outputStyle` in personal settings.";

/// How far into a file we look for frontmatter that starts late, or for the words of a prompt.
const OPENING_LINES: usize = 12;

pub fn check(facts: &Facts) -> Vec<Finding> {
    let omissions = facts.survey.addon_omissions.iter().filter(|omission| omission.route.origin == Origin::Agent);
    let mut findings: Vec<Finding> = omissions.clone().filter_map(|omission| unregistered(facts, omission)).collect();
    findings.extend(namesakes(facts, omissions));
    for start in &facts.project.starts {
        let folder = StartAt::Folder(&start.folder);
        let view = View { project: facts.project, start: folder, settings: &start.shared, with_personal: false };
        findings.extend(unknown_style(facts, view, start));
        findings.extend(missed_preloads(facts, view, start));
    }
    // Several start folders can share a subagent.
    let mut seen = HashSet::new();
    findings.retain(|finding| seen.insert((finding.path.clone(), finding.subject.as_str().to_owned())));
    findings
}

fn unregistered(facts: &Facts, omission: &Omission) -> Option<Finding> {
    let file = &facts.project[omission.reference.file()?];
    let finding = |why: String, help: &str| {
        let message = format!("Claude Code does not register this subagent: {why}");
        Finding::new(Rule::UnloadedFile, &file.path, message, help).about("subagent")
    };
    if let Reason::Over(limit) = omission.reason {
        return Some(finding(format!("it is over {limit} bytes"), "shorten the file"));
    }
    let document = file.document()?;
    let flaw = Definition::read(document).err()?;
    if !is_meant_as_subagent(omission, document) {
        return None;
    }
    let help = match flaw {
        Flaw::NoFrontmatter | Flaw::NoText(_) => {
            "start the file with `---` on line 1, then `name: ...` and `description: ...`, then `---`"
        }
        Flaw::InvalidYaml(_) => "write a long value as `description: |`, with each of its lines indented below it",
        Flaw::ColonInName | Flaw::HyphenBeforeName | Flaw::LongName => "give it a name such as `code-reviewer`",
        Flaw::Hooks(_) => "write `hooks` as it is written in settings.json, or remove it",
    };
    Some(finding(flaw.to_string(), help))
}

/// People also keep notes, templates and checklists among their subagents.
fn is_meant_as_subagent(omission: &Omission, document: &Document) -> bool {
    let path = &omission.reference.path;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_set_apart = stem.starts_with(['_', '.']) || stem.to_lowercase().contains("template");
    if is_set_apart || (stem.to_uppercase() == stem && stem.to_lowercase() != stem) {
        return false;
    }
    let opening = || document.source.text().trim_start_matches('\u{feff}').lines().take(OPENING_LINES);
    let is_at_top = path.parent() == Some(&omission.route.folder.join(CLAUDE_FOLDER).join("agents"));
    let is_prompt = is_at_top && opening().chain(document.body().lines().take(OPENING_LINES)).any(opens_a_prompt);
    let keys: Vec<&str> = match document.frontmatter() {
        Some(frontmatter) => document.source.text()[frontmatter.yaml.clone()].lines().collect(),
        None => opening().take_while(|line| !line.starts_with("```")).skip_while(|line| line.trim() != "---").collect(),
    };
    let has = |key: &str| keys.iter().any(|line| line.starts_with(key));
    is_prompt
        || (has("name:") && has("description:"))
        || ((has("name:") || has("description:")) && (is_at_top || has("tools:") || has("model:")))
}

fn opens_a_prompt(line: &str) -> bool {
    let is_role_heading = line.starts_with('#') && line.trim_end().ends_with(" Role");
    is_role_heading || ["You are ", "An agent that ", "This agent "].iter().any(|words| line.starts_with(words))
}

/// One finding for each name. To replace a subagent of a farther folder, or of the user's, is a feature.
fn namesakes<'a>(facts: &Facts, omissions: impl Iterator<Item = &'a Omission<'a>>) -> Vec<Finding> {
    let project = facts.project;
    let mut hidden: BTreeMap<&Path, Vec<&ClaudeFile>> = BTreeMap::new();
    for omission in omissions {
        let (Reason::Namesake(winner), Some(file)) = (omission.reason, omission.reference.file()) else { continue };
        let text = |file| project[file].document().map(|document| document.source.text());
        let is_copy = winner.file().is_some_and(|winner| text(winner) == text(file));
        if !is_copy && winner.path.starts_with(omission.route.folder.join(CLAUDE_FOLDER).join("agents")) {
            hidden.entry(&winner.path).or_default().push(&project[file]);
        }
    }
    let findings = hidden.into_iter().filter_map(|(winner, files)| {
        let (first, others) = files.split_first()?;
        let name = Definition::read(first.document()?).ok()?.name;
        let mut message = format!(
            "this subagent is hidden: {} is also named `{}`, and Claude Code keeps only one",
            project.display(winner),
            clipped(name)
        );
        if !others.is_empty() {
            message += &format!("\nthe same goes for {}", listed(others.iter().map(|file| project.name(file.id)), 3));
        }
        let help = "give each its own `name`, or remove the ones that you do not use";
        let finding = Finding::new(Rule::UnloadedFile, &first.path, message, help).about("namesake");
        let mut finding = finding.measured(files.iter().map(|file| Measure::of(&file.path, "namesake")));
        finding.related = others.iter().map(|file| file.path.clone()).collect();
        Some(at_value(finding, first, "name", name, "another subagent has this name"))
    });
    findings.collect()
}

fn unknown_style(facts: &Facts, view: View, start: &Start) -> Option<Finding> {
    let name = view.settings.addons.output_style.as_deref().filter(|name| !name.is_empty() && !name.contains(':'))?;
    let styles: Vec<style::Style> = style::available(view).collect();
    if styles.iter().any(|style| style.name == name)
        || style::BUILT_IN.iter().any(|known| known.eq_ignore_ascii_case(name))
    {
        return None;
    }
    let is_meant = |style: &&style::Style| {
        let stem = style.route.entry.path.file_stem().unwrap_or_default();
        stem.eq_ignore_ascii_case(name) || style.name.eq_ignore_ascii_case(name)
    };
    let has_unread_style = registry::candidates(view, Origin::OutputStyle).iter().any(|style| style.content.is_err());
    let help = match styles.iter().find(is_meant) {
        Some(style) => {
            format!(
                "write \"{}\", which is the name of {}",
                clipped(style.name),
                view.project.display(&style.route.entry.path)
            )
        }
        None if enables_plugins(start) || is_unread_link(facts, start, "output-styles") || has_unread_style => {
            return None;
        }
        None => "add the style to .claude/output-styles, or move the setting to your own settings.local.json".into(),
    };
    let (file, _) = shared_settings(start).find(|(_, json)| json["outputStyle"] == name)?;
    let message = format!(
        "no output style in this project is named `{}`, so a fresh clone gets the default style",
        clipped(name)
    );
    let key = "\"outputStyle\"";
    let offset = file.source.text().find(key).unwrap_or_default();
    let finding = Finding::new(Rule::UnloadedFile, &file.path, message, help).about("outputStyle");
    Some(finding.at_unquoted(&file.source, offset..offset))
}

fn missed_preloads(facts: &Facts, view: View, start: &Start) -> Vec<Finding> {
    let mut subagents = registry::at_launch(view, &mut Vec::new());
    subagents.retain(|subagent| !subagent.definition.preloads().is_empty());
    if subagents.is_empty() {
        return Vec::new();
    }
    let skills = skills::registry::at_launch(view, &mut Vec::new());
    let may_have_others = enables_plugins(start) || is_unread_link(facts, start, "skills");
    let bundled = skill_limits().bundled(view).map(|skill| &skill.name);
    // These include the skills of subfolders, and personal ones.
    let on_disk = view.project.addons.iter().flat_map(|folder| &folder.skills).map(|skill| &skill.name);
    let others: HashSet<&str> = bundled.chain(on_disk).map(String::as_str).collect();
    let is_elsewhere = |name: &str| {
        may_have_others
            || name.contains(':')
            || others.contains(name)
            || is_unread_link(facts, start, &format!("skills/{name}"))
    };
    let why_missed = |name: &str| match skill_named(&skills, name) {
        Some(skill) if skill.is_for_user_only() => Some(Miss::ForUserOnly),
        Some(_) => None,
        None if is_elsewhere(name) => None,
        None => Some(Miss::Unknown),
    };
    let (mut findings, mut known) = (Vec::new(), HashMap::new());
    for subagent in &subagents {
        let file = &view.project[subagent.file];
        let mut missed: BTreeMap<Miss, Vec<&str>> = BTreeMap::new();
        for name in subagent.definition.preloads() {
            if let Some(miss) = *known.entry(name).or_insert_with(|| why_missed(name)) {
                missed.entry(miss).or_default().push(name);
            }
        }
        findings.extend(missed.into_iter().map(|(miss, names)| miss.finding(file, &names)));
    }
    findings
}

/// Why an entry of `skills` gives a subagent nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Miss {
    Unknown,
    ForUserOnly,
}

impl Miss {
    fn finding(self, file: &ClaudeFile, names: &[&str]) -> Finding {
        let (subject, why, help) = match self {
            Self::Unknown => (
                "unknown skill",
                "this project has no skill of such a name",
                "write the name of a folder in .claude/skills, or remove the entry",
            ),
            Self::ForUserOnly => (
                "user's skill",
                "a skill with `disable-model-invocation` is never preloaded",
                "remove that key from the skill, or remove the entry",
            ),
        };
        let quoted = listed(names.iter().map(|name| format!("`{}`", clipped(name))), 5);
        let finding =
            Finding::new(Rule::UnloadedFile, &file.path, format!("this subagent starts without {quoted}: {why}"), help);
        at_value(finding.about(subject).sized(names.len()), file, "skills", names[0], "not preloaded")
    }
}

/// Points a finding at the first `value` after `key` in the frontmatter.
fn at_value(finding: Finding, file: &ClaudeFile, key: &str, value: &str, label: &str) -> Finding {
    let span = || -> Option<Range<usize>> {
        let (text, yaml) = (file.document()?.source.text(), file.document()?.frontmatter()?.yaml.clone());
        let key = format!("\n{key}:");
        let after_key = yaml.start - 1 + text[yaml.start - 1..yaml.end].find(&key)? + key.len();
        let start = after_key + text[after_key..yaml.end].find(value)?;
        Some(start..start + value.len())
    };
    match span() {
        Some(span) => finding.at(file, span, label),
        None => finding,
    }
}

/// Whether this path in a `.claude` is a link that we could not follow, so that we do not know what it holds.
fn is_unread_link(facts: &Facts, start: &Start, path: &str) -> bool {
    start.folder.ancestors().any(|folder| {
        let path = folder.join(CLAUDE_FOLDER).join(path);
        let node = facts.tree.listing().and_then(|listing| listing.node(&path));
        node.is_some_and(|node| node.kind == Kind::Link) && !is_followed(facts, folder, &path)
    })
}

fn is_followed(facts: &Facts, folder: &Path, link: &Path) -> bool {
    let mut addons = facts.project.addons_at(folder).into_iter().flat_map(|it| it.skills.iter().chain(&it.styles));
    addons.any(|addon| addon.entry.path.starts_with(link))
}

fn shared_settings(start: &Start) -> impl Iterator<Item = (&SettingsFile, Value)> {
    start.files.iter().filter(|file| !file.is_personal).filter_map(|file| {
        Some((&**file, serde_json::from_str(file.source.text().trim_start_matches('\u{feff}')).ok()?))
    })
}

fn enables_plugins(start: &Start) -> bool {
    shared_settings(start)
        .any(|(_, json)| json["enabledPlugins"].as_object().is_some_and(|all| all.values().any(|on| on != false)))
}
