//! The findings that only Gemini CLI can have.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::expand::{Import, MAX_HOPS};
use super::mentions::{self, Exposure};
use super::project::GeminiProject;
use super::read::max_result;
use super::{CLIENT, FOLDER, GEMINI_MD};
use crate::lint::{Facts, Finding, Subject};
use crate::model::{Delivery, Limit, Profile, Reason, Target, is_copy_of_a_home};
use crate::paths;
use crate::rule::{Rule, Severity};
use crate::text::{clipped, grouped};
use crate::tree::{Kind, Resolved, resolve};

/// Source files of this many bytes are common. Instructions that leave less room for one are often cut.
const ORDINARY_READ: u64 = 32_768;

pub(super) fn check(facts: &Facts, gemini: &GeminiProject) -> Vec<Finding> {
    let Some(profile) = facts.project.checked_profiles(&CLIENT).next() else { return Vec::new() };
    let findings =
        [imports(facts, gemini), hidden_imports(facts, gemini), cuts(facts, profile), unloaded(facts, gemini)];
    findings.into_iter().flatten().map(|finding| finding.on([profile])).collect()
}

pub(super) fn note(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::BrokenImport => {
            "Gemini CLI puts an error comment in place of each `@word` that is no file, such as `@types/node`. That is a note, unless the word looks like the path of a document. It takes punctuation after a path as part of the name."
        }
        Rule::InertImport => {
            "Gemini CLI pairs backticks across the whole file, so a stray one can make it take a later import for code. The rule fires when that import names a Markdown file which the client does not get by another route."
        }
        Rule::PrefixOnly => {
            "Gemini CLI adds the GEMINI.md files below its start folder to the result of the first read there, and cuts that result to 65,536 bytes. The rule fires when text is lost even if the file that is read is empty."
        }
        Rule::NearCap => {
            "For Gemini CLI, the rule fires when a GEMINI.md below the start folder is cut if the first file read there has 32,768 bytes."
        }
        Rule::UnloadedFile => {
            "Gemini CLI does not read a project's `.gemini/GEMINI.md`, a `gemini.md` on Linux, or the files that the old setting `contextFileName` names. It reads AGENTS.md only if `context.fileName` names it or a GEMINI.md imports it."
        }
        _ => return None,
    })
}

fn imports(facts: &Facts, gemini: &GeminiProject) -> Vec<Finding> {
    let survey = facts.survey.of(&CLIENT);
    let is_all_flat = gemini
        .starts
        .iter()
        .all(|(start, _)| gemini.settings.get(start).is_some_and(|settings| settings.is_flat == Some(true)));
    let (mut findings, mut seen) = (Vec::new(), HashSet::new());
    for (folder, entries) in &gemini.entries {
        let keeps_tokens = is_all_flat && gemini.settings.contains_key(folder);
        for entry in entries.iter().filter(|entry| entry.reference.file().is_some_and(|file| survey.reaches(file))) {
            let imports = if keeps_tokens { &entry.flat.imports } else { &entry.tree.imports };
            let is_new =
                |import: &&Import| seen.insert((import.importers.last().copied(), import.reference.path.clone()));
            findings.extend(imports.iter().filter(is_new).filter_map(|it| import_finding(facts, it, keeps_tokens)));
        }
    }
    findings
}

fn import_finding(facts: &Facts, import: &Import, keeps_token: bool) -> Option<Finding> {
    let (importer, reference) = (&facts.project[*import.importers.last()?], &import.reference);
    let document = importer.document()?;
    let token = &document.source.text()[import.mention.clone()];
    let target = facts.project.display(&reference.path);
    let finding = |rule, message: String, help: &str, label: &str| {
        Finding::new(rule, &importer.path, message, help).about(&*target).at(importer, import.mention.clone(), label)
    };
    let is_tried = !matches!(import.failure, Some(Reason::TooDeep | Reason::External));
    if reference.is_secret && is_tried {
        let name = clipped(&target);
        let message =
            format!("Gemini CLI imports {name} here, and so sends credentials to the model wherever the file exists");
        let help = "put the name and its `@` in backticks, and check that every backtick above it has a partner";
        return Some(finding(Rule::SecretImport, message, help, "loads the file, whatever the sentence says"));
    }
    if !importer.is_prose() {
        return None;
    }
    let bare = token.trim_end_matches(|c: char| c.is_ascii_punctuation() && c != '/');
    let is_document = bare.ends_with(".md") || bare.starts_with("@./") || bare.starts_with("@../");
    let (failure, exposure) = (import.failure?, mentions::exposure(document, &import.mention));
    let code_advice = exposure.map(|exposure| match exposure {
        Exposure::StrayBacktick(at) => {
            ("a stray backtick makes it take this code for an import", help_with_backtick(document.source.line_at(at)))
        }
        Exposure::BlockWithoutBackticks => {
            ("it takes this code for an import", "put the code in a fence of three backticks".to_owned())
        }
    });
    let (cause, help) = match (failure, &reference.target) {
        (Reason::TooDeep, Target::File(_)) => {
            let message = format!("Gemini CLI does not import `{}`: it stops after {MAX_HOPS} hops", clipped(token));
            return Some(finding(Rule::BrokenImport, message, "import the file from an earlier one", "too deep"));
        }
        (Reason::TooDeep | Reason::Cycle | Reason::TooLarge, _) => return None,
        _ if !is_document && keeps_token => return None,
        _ if !is_document => ("it takes this for an import", "put the word and its `@` in backticks"),
        (Reason::External, _) => ("the path leads out of the repository", "use a relative path inside the repository"),
        (_, Target::Folder) => ("it cannot import a folder", "import each file by name, or put the path in backticks"),
        _ if bare != token => ("it takes the punctuation as part of the name", "put a space after the path"),
        _ => ("there is no such file", "add the file, or correct the path, which counts from this file's folder"),
    };
    let (cause, help) = code_advice.as_ref().map_or((cause, help), |(cause, help)| (*cause, help.as_str()));
    let result = if keeps_token { "imports nothing for" } else { "gives the model an error comment in place of" };
    let message = format!("Gemini CLI {result} `{}`: {cause}", clipped(token));
    let finding = finding(Rule::BrokenImport, message, help, "the import fails");
    Some(if is_document && !reference.is_personal { finding } else { finding.severity(Severity::Note) })
}

fn hidden_imports(facts: &Facts, gemini: &GeminiProject) -> Vec<Finding> {
    let survey = facts.survey.of(&CLIENT);
    let parts = gemini.entries.values().flatten().flat_map(|entry| &entry.tree.parts);
    let (mut findings, mut scanned, mut reported) = (Vec::new(), HashSet::new(), HashSet::new());
    for part in parts.filter(|part| survey.reaches(part.file) && part.importers.len() < MAX_HOPS) {
        let file = &facts.project[part.file];
        let Some(document) = file.document() else { continue };
        if !file.is_prose() || !scanned.insert((part.file, &part.folder)) {
            continue;
        }
        for (mention, backtick) in mentions::hidden(document) {
            let token = &document.source.text()[mention.clone()];
            // Any other file may be a mere mention, or hold credentials.
            if !token.ends_with(".md") {
                continue;
            }
            let target = paths::join(&part.folder, &token[1..]);
            let is_lost = real_file(facts, &target).is_some() && !is_loaded(facts, &target);
            if !is_lost || facts.tree.is_personal(&target) || !reported.insert((part.file, target.clone())) {
                continue;
            }
            let name = facts.project.display(&target);
            let message =
                format!("Gemini CLI does not import {}: a stray backtick makes it take this for code", clipped(&name));
            let help = help_with_backtick(document.source.line_at(backtick));
            let finding = Finding::new(Rule::InertImport, &file.path, message, help).about(name);
            findings.push(finding.at(file, mention, "plain text to Gemini CLI"));
        }
    }
    findings
}

fn help_with_backtick(line: usize) -> String {
    format!("the pairs go wrong on line {}: remove the backtick that has no partner, or add one", grouped(line))
}

fn real_file(facts: &Facts, path: &Path) -> Option<PathBuf> {
    match resolve(facts.tree, true, &facts.project.root, path) {
        Ok(Resolved::Found(real, Kind::File)) => Some(real),
        _ => None,
    }
}

fn is_loaded(facts: &Facts, path: &Path) -> bool {
    let file = real_file(facts, path).and_then(|real| facts.project.file_at(&real));
    file.is_some_and(|file| facts.survey.of(&CLIENT).reaches(file))
}

/// The survey plays each touch with an empty read, so a cut here is certain and the room that is left is the most there is.
fn cuts(facts: &Facts, profile: &Profile) -> Vec<Finding> {
    let survey = facts.survey.of(&CLIENT);
    let limit = grouped(max_result());
    let findings = facts.project.files().filter_map(|(id, file)| {
        let (spare, delivery) = survey.arrivals(id).iter().filter_map(spare_bytes).min_by_key(|(spare, _)| *spare)?;
        let (fate, help) = (delivery.fate(profile), CLIENT.advice_when_cut);
        let finding = if let Some(cut) = fate.cut {
            let message = format!(
                "Gemini CLI loses this file from line {} on, and more if the first file read in its folder is not empty: \
                 that file and the instructions on the way to it share {limit} bytes",
                cut.line
            );
            let finding = Finding::new(Rule::PrefixOnly, &file.path, message, help).sized(fate.whole.0 - fate.loaded.0);
            finding.at(file, cut.offset..cut.offset, "lost from here")
        } else if spare < ORDINARY_READ {
            let message = format!(
                "Gemini CLI cuts this file if the first file read in its folder has more than about {} bytes: \
                 that file and the instructions on the way to it share {limit} bytes",
                grouped(spare / 100 * 100)
            );
            Finding::new(Rule::NearCap, &file.path, message, help)
        } else {
            return None;
        };
        Some(finding.about(Subject::Client(&CLIENT)))
    });
    findings.collect()
}

/// How much a read may give before a file that comes with it is cut.
fn spare_bytes<'a, 'p>(delivery: &'a Delivery<'p>) -> Option<(u64, &'a Delivery<'p>)> {
    let Limit::Shared { room, .. } = delivery.limit else { return None };
    Some((room.0.saturating_sub(delivery.route.rewritten?.len() as u64), delivery))
}

fn unloaded(facts: &Facts, gemini: &GeminiProject) -> Vec<Finding> {
    let survey = facts.survey.of(&CLIENT);
    let exists = |path: &Path| facts.tree.listing().is_some_and(|listing| listing.node(path).is_some());
    // The finding about the old setting covers the file that it names.
    let is_named_by_old_setting = |path: &Path| {
        let mut all = gemini.settings.iter();
        all.any(|(folder, settings)| settings.ignored_names.iter().any(|name| folder.join(name) == path))
    };
    let finding = |path: &Path, message: &str, help: &str| {
        Finding::new(Rule::UnloadedFile, path, message, help).about(Subject::Client(&CLIENT))
    };
    let mut findings = Vec::new();
    for path in gemini.strays.iter().filter(|path| !is_loaded(facts, path) && !is_named_by_old_setting(path)) {
        findings.push(if paths::parent(path).ends_with(FOLDER) {
            let message = "Gemini CLI does not read this file: in a project, it looks beside .gemini, not inside";
            finding(path, message, "move it up one folder, or import it from the GEMINI.md there")
        } else {
            finding(path, "on Linux, Gemini CLI does not read this file", &format!("rename it to {GEMINI_MD}"))
        });
    }
    for (folder, settings) in &gemini.settings {
        let is_missed = |name: &str| exists(&folder.join(name)) && !is_loaded(facts, &folder.join(name));
        let gets_nothing = || facts.project.start_folders.contains(folder) && survey.launched_in(folder).is_empty();
        if let Some(name) = settings.ignored_names.iter().find(|name| is_missed(name)) {
            let message = format!("Gemini CLI ignores `contextFileName`, so it does not read {}", clipped(name));
            findings.push(finding(&settings.path, &message, "move the value to `fileName`, inside `context`"));
        } else if let Some(name) = ["AGENTS.md", "CLAUDE.md"].into_iter().find(|name| is_missed(name))
            && gemini.strays.is_empty()
            && gets_nothing()
            && !is_copy_of_a_home(facts.tree, folder)
        {
            let message = format!("Gemini CLI starts with no instructions: it does not read {name} by default");
            let help = format!("add this setting:\n  \"context\": {{ \"fileName\": [\"{name}\"] }}");
            findings.push(finding(&settings.path, &message, &help));
        }
    }
    findings
}
