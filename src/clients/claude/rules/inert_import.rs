//! `@` tokens that are meant to import a file that exists, and do not.

use std::collections::HashSet;
use std::path::Path;

use super::{Facts, prohibition, wording};
use crate::clients::claude::markdown::Barrier;
use crate::clients::claude::project::{Intent, SKILL_MD};
use crate::clients::claude::{
    Behaviour, CLOSING_PUNCTUATION, ClaudeFile, ClaudeText, Import, Obstacle, import_token, limits,
};
use crate::lint::{Finding, check_each};
use crate::model::{Omission, Reason, Route, is_secret};
use crate::paths;
use crate::rule::{Rule, Severity};
use crate::text::{Source, is_js_space, listed};
use crate::tree::Kind;

pub fn check(facts: &Facts) -> Vec<Finding> {
    let miswritten = facts.prose_imports().filter_map(|(_, file, import)| miswritten(facts, file, import));
    let too_deep = facts.survey.omissions.iter().filter_map(|omission| too_deep(facts, omission));
    let in_skills = check_each(facts.invoked_files(), |(file, route)| beside_skill(facts, file, route));
    miswritten.chain(too_deep).chain(in_skills).collect()
}

fn too_deep(facts: &Facts, omission: &Omission) -> Option<Finding> {
    if !matches!(omission.reason, Reason::TooDeep) || omission.reference.is_secret {
        return None;
    }
    let (importer, mention) = (&facts.project[*omission.route.importers.last()?], omission.mention.clone()?);
    let chain: Vec<String> = omission.route.importers.iter().map(|&id| facts.project.name(id)).collect();
    let cause = format!("it is a fifth hop, and the client follows {} ({})", limits().import_hops, chain.join(" → "));
    let (written, target) =
        (wording::text_at(importer, mention.clone()), &facts.project[omission.reference.file()?].path);
    let help = "import it from a file earlier in the chain";
    Some(finding(facts, importer, &written, target, &cause, help).at(importer, mention, "not followed"))
}

/// In a skill, `@path` counts from the working folder, so it misses a file that lies beside SKILL.md.
///
/// An author who writes one writes many, so a skill gets one finding.
fn beside_skill(facts: &Facts, file: &ClaudeFile, route: &Route) -> Option<Finding> {
    if !route.entry.path.ends_with(SKILL_MD) {
        return None;
    }
    let (document, listing, folder) = (file.document()?, facts.tree.listing()?, paths::parent(&file.path));
    let missed = |token: &str| {
        let written = token.split('#').next()?.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        let node = |folder: &Path| listing.node(&paths::join(folder, written));
        let is_beside = node(folder)?.kind != Kind::Folder && !is_secret(Path::new(written), true);
        (is_beside && node(&facts.project.root).or(node(route.folder)).is_none()).then(|| paths::join(folder, written))
    };
    if !document.may_mention(|token| missed(token).is_some()) {
        return None;
    }
    let mut named = HashSet::new();
    let mentions = document.mentions(|_| true).into_iter().filter(|mention| mention.is_prose);
    let misses = mentions.filter_map(|it| Some((it, missed(&document.source.text()[it.span.start + 1..it.span.end])?)));
    let misses: Vec<_> = misses.filter(|(_, target)| named.insert(target.clone())).collect();
    let ((mention, target), others) = misses.split_first()?;
    let path = paths::route(folder, target);
    let mut message =
        format!("`@{path}` does not attach the file beside this skill: the path counts from the working folder");
    if !others.is_empty() {
        message +=
            &format!("\nthe same holds for {}", listed(others.iter().map(|(_, it)| paths::route(folder, it)), 3));
    }
    let help = format!(
        "to let the model read it when it needs to, leave out the `@`. To send its text with the skill, write \
         `@${{CLAUDE_SKILL_DIR}}/{path}` after white space"
    );
    // The model is told the skill's folder, so it can still find the file.
    let mut finding = Finding::new(Rule::InertImport, &file.path, message, help).severity(Severity::Warning);
    finding.related = misses.iter().map(|(_, target)| target.clone()).collect();
    Some(finding.about("beside-skill").sized(misses.len()).at(file, mention.span.clone(), "attaches nothing"))
}

fn finding(facts: &Facts, importer: &ClaudeFile, written: &str, target: &Path, cause: &str, help: &str) -> Finding {
    let name = facts.project.display(target);
    let arrives = loads_anyway(facts, target);
    let mut message = format!("`{written}` does not import {name}: {cause}");
    if arrives {
        message += ". That file reaches the model by another route";
    }
    // The size is the number of files lost, so that a baseline notices when the other route goes.
    let finding =
        Finding::new(Rule::InertImport, &importer.path, message, help).about(name).sized(usize::from(!arrives));
    if arrives || facts.tree.is_personal(target) { finding.severity(Severity::Note) } else { finding }
}

fn miswritten(facts: &Facts, file: &ClaudeFile, import: &Import) -> Option<Finding> {
    // `@.env` beside no such file is reported as a secret, whichever other `.env` the author meant.
    if import.secret().is_some() {
        return None;
    }
    let intent = import.intent.as_deref()?;
    let source = &file.document()?.source;
    let text = source.text();
    let cause = listed(intent.obstacles.iter().map(|&obstacle| cause(facts, obstacle, intent, source)), usize::MAX);
    let shown = intent.span.start..intent.span.end.max(import.mention.span.end);
    let found = |help: &str| {
        finding(facts, file, &wording::text_at(file, shown.clone()), &intent.real_path, &cause, help).at(
            file,
            intent.span.clone(),
            "loads nothing",
        )
    };
    if is_secret(&intent.path, true) || is_secret(&intent.real_path, true) {
        // Nothing is lost, but one small edit would make a leak of it.
        let help = "it may hold credentials, so keep it that way: put the name and its `@` in backticks";
        return Some(found(help).severity(Severity::Note));
    }
    if intent.obstacles.contains(&Obstacle::FromRoot) && facts.is_payload(&file.path) {
        // The right spelling for this project would lead out of the other one.
        return Some(found("make sure that the path is right where this file is installed"));
    }
    let how = match intent.obstacles.iter().rev().find_map(|&obstacle| advice(obstacle)) {
        Some(advice) => advice.to_owned(),
        None => format!("write `{}` with white space on both sides", spelling(file, intent)),
    };
    let caution = if facts.tree.is_personal(&intent.real_path) { "that file may be private, so " } else { "" };
    let help = format!("{caution}if it is only a mention, put it in backticks. To send its text to the model, {how}");
    let fix = if is_safe_to_switch_on(facts, intent, text) { fix(facts, file, import, intent, text) } else { None };
    Some(found(&help).fixed_by(fix.map(|text| (intent.span.clone(), text))))
}

fn loads_anyway(facts: &Facts, target: &Path) -> bool {
    facts.project.file_at(target).is_some_and(|id| facts.survey.reaches_in_every_clone(id))
}

/// Only the author knows whether a mention of code or data is meant to load it, so only the project's own Markdown is
/// imported for them, and only where the model misses it.
fn is_safe_to_switch_on(facts: &Facts, intent: &Intent, text: &str) -> bool {
    let is_own_markdown =
        |path: &Path| paths::extension(path).as_deref() == Some("md") && !facts.tree.is_personal(path);
    is_own_markdown(&intent.path)
        && is_own_markdown(&intent.real_path)
        && !facts.is_payload(&intent.real_path)
        && !loads_anyway(facts, &intent.real_path)
        && !prohibition::may_forbid(text, intent.span.clone())
}

fn cause(facts: &Facts, obstacle: Obstacle, intent: &Intent, source: &Source) -> String {
    let text = source.text();
    match obstacle {
        Obstacle::HtmlBlock => "it stands in an HTML block, where the client looks for no imports".into(),
        Obstacle::OpenFence(at) => {
            format!("it counts as code, because the code fence on line {} never closes", source.line_at(at))
        }
        Obstacle::Keyword => "the path must come right after the `@`, with no word between".into(),
        Obstacle::Quotes => "the client does not understand quotes around an import".into(),
        Obstacle::Glued => "an `@` counts only after white space".into(),
        Obstacle::FirstCharacter => "a path must start with an ASCII letter, a digit or `./`".into(),
        Obstacle::Trailing => {
            let next = text[intent.span.end..].chars().next().unwrap_or_default();
            let since = Behaviour::DropsPunctuation.since();
            let is_mended = !Behaviour::DropsPunctuation.is_in(facts.project.version) && closes_markdown(intent, text);
            format!(
                "the client takes the `{next}` for part of the path{}",
                if is_mended { format!(" (until {since})") } else { String::new() }
            )
        }
        Obstacle::Space => "the path ends at the first space".into(),
        Obstacle::Backslash => "the path ends at the first backslash".into(),
        Obstacle::LetterCase => "the letter case differs, which fails on Linux".into(),
        Obstacle::FromRoot => "the path is written from the root, but counts from this file's folder".into(),
        Obstacle::Extension => {
            format!("the client does not load `.{}` files", paths::extension(&intent.path).unwrap_or_default())
        }
        Obstacle::Folder => "it is a folder".into(),
    }
}

/// For the obstacles that no respelling removes.
fn advice(obstacle: Obstacle) -> Option<&'static str> {
    match obstacle {
        Obstacle::HtmlBlock => Some("leave an empty line between the tag and the import"),
        Obstacle::OpenFence(_) => {
            Some("close the fence. A fence that holds another needs more backticks than the inner one")
        }
        Obstacle::Extension => Some("give the file an extension that loads, such as .md or .txt"),
        Obstacle::Folder => Some("import each file in it by name"),
        _ => None,
    }
}

/// Whether what follows the name is only punctuation that current clients drop.
fn closes_markdown(intent: &Intent, text: &str) -> bool {
    let after = text[intent.span.end..].trim_start_matches(CLOSING_PUNCTUATION);
    paths::extension(&intent.path).as_deref() == Some("md") && after.chars().next().is_none_or(is_js_space)
}

fn spelling(importer: &ClaudeFile, intent: &Intent) -> String {
    import_token(&paths::route(paths::parent(&importer.path), &intent.path))
}

/// What to put in place of the intent's span, where there is one right answer.
fn fix(facts: &Facts, file: &ClaudeFile, import: &Import, intent: &Intent, text: &str) -> Option<String> {
    let has = |obstacle| intent.obstacles.contains(&obstacle);
    let mut after = text[intent.span.end..].chars();
    let (next, then) = (after.next(), after.next());
    // `@a.md:12` and `@a.md's` point at a file rather than ask for it, and a quoted `"@a.md"` may be an example.
    let is_a_pointer = matches!(next, Some(':' | '\'' | '’')) && then.is_some_and(char::is_alphanumeric);
    let is_quoted = has(Obstacle::Quotes) && import.mention.barrier == Some(Barrier::Glued);
    if is_a_pointer || is_quoted || intent.obstacles.iter().any(|&obstacle| advice(obstacle).is_some()) {
        return None;
    }
    let is_dropped = Behaviour::DropsPunctuation.is_in(facts.project.version) && closes_markdown(intent, text);
    let is_stuck =
        next.is_some_and(|c| !is_js_space(c) && !"#*".contains(c)) && intent.span.end != import.mention.span.end;
    let space = |is_needed: bool| if is_needed { " " } else { "" };
    Some([space(has(Obstacle::Glued)), &spelling(file, intent), space(is_stuck && !is_dropped)].concat())
}
