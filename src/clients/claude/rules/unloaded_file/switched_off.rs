//! The part of `unloaded-file` that is about AGENTS.md files which a CLAUDE.md switches off.
//!
//! One CLAUDE.md gives up to two findings. The AGENTS.md beside it is often written for another tool, and is then a
//! note. The AGENTS.md files in the folders below are the loss that people do not expect. Before the help advises an
//! import, each file is judged as that import would deliver it, so that following the help brings no error.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use crate::clients::claude::rules::{Facts, broken_import};
use crate::clients::claude::{
    Behaviour, CLAUDE_FOLDER, CLAUDE_MD, CLIENT, ClaudeFile, ClaudeText, Import, fate_under_cap, import_token, limits,
};
use crate::clients::clients;
use crate::lint::{Finding, Measure};
use crate::model::{FileId, Omission, Reason, Reference, Target};
use crate::paths;
use crate::rule::{Rule, Severity};
use crate::text::{Chars, grouped, listed};

const AGENTS_MD: &str = "AGENTS.md";

/// `links_as_text` are the CLAUDE.md files that have a finding of their own, for being a link checked out as text.
pub fn check(facts: &Facts, links_as_text: &HashSet<FileId>) -> Vec<Finding> {
    let project = facts.project;
    let mut hidden: BTreeMap<&Path, (&Reference, Vec<&ClaudeFile>)> = BTreeMap::new();
    let (mut findings, mut personal) = (Vec::new(), HashSet::new());
    for omission in &facts.survey.omissions {
        let (Reason::Displaced(claude), Some(id)) = (omission.reason, omission.reference.file()) else { continue };
        let agents = &project[id];
        if claude.is_personal && facts.survey.reaches_in_every_clone(id) {
            if !is_covered(facts, agents, omission, claude) && personal.insert(&claude.path) {
                findings.push(personal_finding(facts, claude, agents));
            }
            continue;
        }
        let is_lost = facts.survey.every_arrival(id).next().is_none()
            && !omission.reference.is_secret
            && !claude.file().is_some_and(|id| links_as_text.contains(&id))
            && !facts.config.excludes(&project.root, &agents.path)
            && !is_in_another_clients_folder(&agents.path)
            && !facts.is_payload(&agents.path)
            && !is_covered(facts, agents, omission, claude);
        if is_lost {
            hidden.entry(&claude.path).or_insert((claude, Vec::new())).1.push(agents);
        }
    }
    for (claude, mut files) in hidden.into_values() {
        files.sort_by_key(|file| (file.path.components().count(), &file.path));
        files.dedup_by_key(|file| file.id);
        let (beside, below): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| home(&file.path) == home(&claude.path));
        findings.extend(beside.into_iter().map(|agents| beside_finding(facts, claude, agents)));
        findings.extend(below_finding(facts, claude, below));
    }
    findings
}

/// The folder that an instruction file speaks for.
fn home(path: &Path) -> &Path {
    let folder = paths::parent(path);
    if folder.ends_with(CLAUDE_FOLDER) { paths::parent(folder) } else { folder }
}

fn is_in_another_clients_folder(path: &Path) -> bool {
    clients().any(|client| *client != CLIENT && paths::parent(path).ends_with(format!(".{}", client.name)))
}

fn text(file: &ClaudeFile) -> &str {
    file.document().map_or("", |document| document.text())
}

/// A personal file that switches the team's AGENTS.md off. The finding is its owner's alone, so it stands on that file.
fn personal_finding(facts: &Facts, claude: &Reference, agents: &ClaudeFile) -> Finding {
    let name = facts.project.name(agents.id);
    let message = format!("this file switches {name} off on this machine, and does not bring in its text");
    let import = import_token(&paths::route(paths::parent(&claude.path), &agents.path));
    Finding::new(Rule::UnloadedFile, &claude.path, message, format!("add `{import}` to it")).about(AGENTS_MD)
}

fn finding(claude: &Reference, files: &[&ClaudeFile], message: String, help: String) -> Finding {
    let mut finding = Finding::new(Rule::UnloadedFile, &files[0].path, message, help);
    finding.related = files[1..].iter().map(|file| file.path.clone()).collect();
    let measures = files.iter().map(|file| Measure::of(&file.path, AGENTS_MD));
    finding.measured(measures).owned_by(&claude.path).about(AGENTS_MD).sized(files.len())
}

fn beside_finding(facts: &Facts, claude: &Reference, agents: &ClaudeFile) -> Finding {
    let name = facts.project.display(&claude.path);
    let own = claude.file().map(|id| &facts.project[id]);
    let is_root = home(&claude.path) == facts.project.root;
    let is_per_tool = is_root && own.is_some_and(|own| stands_alone(own, agents));
    let is_routed = own.is_some_and(|own| text(own).lines().any(|line| tells_to_read(line, AGENTS_MD)));
    let mut message = if is_routed {
        format!("this is not loaded automatically: {name} switches AGENTS.md off, and only points to it in words")
    } else {
        format!("Claude Code never loads this: {name} switches AGENTS.md off, and does not bring in its text")
    };
    let import = import_token(&paths::route(paths::parent(own.map_or(&claude.path, |own| &own.path)), &agents.path));
    let mut help = match obstacle(facts, agents) {
        Some(obstacle) => format!("say in {name} when to read it. Do not import it as it is: {obstacle}"),
        None if own.is_some_and(|own| own.path != claude.path) => {
            format!("{name} is a link. Replace it with a file that imports both its target and this file")
        }
        None => format!("add `{import}` to {name}"),
    };
    if !is_per_tool {
        return finding(claude, &[agents], message, help);
    }
    message += ". Each of the two seems to be written for its own tool";
    help = format!("nothing to do, if that is meant. Otherwise, {help}");
    finding(claude, &[agents], message, help).severity(Severity::Note)
}

/// Whether a CLAUDE.md is a set of instructions in itself: not a stub, and not a link to some other document.
fn stands_alone(claude: &ClaudeFile, agents: &ClaudeFile) -> bool {
    const ENOUGH_BYTES: usize = 1_000;
    let (own, other) = (text(claude), text(agents));
    let is_pointer = own.len() < ENOUGH_BYTES && own.lines().any(|line| tells_to_read(line, AGENTS_MD));
    claude.path.ends_with(CLAUDE_MD) && !is_pointer && (own.len() >= ENOUGH_BYTES || own.len() * 5 >= other.len())
}

fn below_finding(facts: &Facts, claude: &Reference, mut files: Vec<&ClaudeFile>) -> Option<Finding> {
    if files.is_empty() {
        return None;
    }
    let (project, folder) = (facts.project, home(&claude.path));
    let launched = facts.survey.launched_in(folder);
    let lines = launched.iter().flat_map(|&id| text(&project[id]).lines());
    let pointers: Vec<&str> = lines.filter(|line| line.contains(AGENTS_MD)).collect();
    let routes_to_all = pointers.iter().any(|line| points_to_every_folder(line));
    let is_routed = |file: &ClaudeFile| {
        let path = paths::route(folder, &file.path);
        routes_to_all || pointers.iter().any(|line| line.contains(&path))
    };
    files.sort_by_cached_key(|file| is_routed(file));
    let routed = files.iter().filter(|file| is_routed(file)).count();

    let name = project.display(&claude.path);
    let effect = if is_routed(files[0]) { "this is not loaded automatically" } else { "Claude Code never loads this" };
    let mut message = format!("{effect}: {name} switches off every AGENTS.md in the folders below it");
    if files.len() > 1 {
        let others = listed(files[1..].iter().map(|file| project.name(file.id)), 3);
        message += &format!("\n{} files in all: the same goes for {others}", grouped(files.len()));
    }
    if routed == files.len() {
        message += "\nthe instructions point there in words, so the model gets the text only if it chooses to read it";
    } else if routed > 0 {
        message += &format!("\nnamed in words, but not loaded automatically: {} of them", grouped(routed));
    }
    // A project that imports some of these files wants them loaded, and has forgotten the rest.
    let imports_others = facts
        .loaded_files()
        .any(|(id, file)| file.path.ends_with(AGENTS_MD) && !launched.contains(&id) && !facts.is_payload(&file.path));
    let severity = if routed == files.len() && !imports_others { Severity::Note } else { Severity::Warning };
    Some(finding(claude, &files, message, help_for_below(facts, claude, &files)).severity(severity))
}

fn has_word(line: &str, words: &[&str]) -> bool {
    line.split(|c: char| !c.is_alphabetic()).any(|word| words.iter().any(|known| word.eq_ignore_ascii_case(known)))
}

fn tells_to_read(line: &str, name: &str) -> bool {
    const VERBS: [&str; 8] = ["read", "see", "follow", "use", "check", "consult", "refer", "look"];
    line.contains(name) && has_word(line, &VERBS) && !has_word(line, &["not", "never", "don"])
}

/// As "Before you change a package, read its AGENTS.md" does.
fn points_to_every_folder(line: &str) -> bool {
    const WORDS: [&str; 8] = ["its", "their", "own", "each", "closest", "nearest", "nested", "local"];
    // `docs/AGENTS.md` is one file, whatever else the line says.
    let is_general = line.match_indices(AGENTS_MD).any(|(at, _)| !line[..at].ends_with('/'));
    is_general && tells_to_read(line, AGENTS_MD) && has_word(line, &WORDS)
}

fn help_for_below(facts: &Facts, claude: &Reference, files: &[&ClaudeFile]) -> String {
    let name = facts.project.display(&claude.path);
    let held = files.iter().filter_map(|file| Some((facts.project.name(file.id), obstacle(facts, file)?)));
    let held: Vec<String> = held.map(|(path, obstacle)| format!("{path} ({obstacle})")).collect();
    let which = if files.len() == 1 { "it" } else { "each" };
    let import = format!("put the line `@AGENTS.md` in a {CLAUDE_MD} beside {which}");
    // Every file that must be left out is named, or following the help would bring an error.
    let mut help = match held.len() {
        0 => import,
        count if count == files.len() => format!("first mend {}. Then {import}", listed(&held, usize::MAX)),
        _ => format!("{import}, but first mend {}", listed(&held, usize::MAX)),
    };
    if can_be_removed(facts, claude, files) {
        let since = Behaviour::AgentsMd.since();
        help += &format!(
            ". Or remove {name}, which adds nothing to AGENTS.md: from version {since}, Claude Code then reads every AGENTS.md by itself"
        );
    }
    help
}

/// A file and all that it imports.
fn with_imports<'a>(facts: &Facts<'a>, file: &ClaudeFile) -> Vec<&'a ClaudeFile> {
    let (mut ids, mut seen, mut next) = (vec![file.id], HashSet::from([file.id]), 0);
    while let Some(&id) = ids.get(next) {
        ids.extend(facts.project[id].imported_files().filter(|&imported| seen.insert(imported)));
        next += 1;
    }
    ids.into_iter().map(|id| &facts.project[id]).collect()
}

/// The error that an import of `agents` would bring, if any.
fn obstacle(facts: &Facts, agents: &ClaudeFile) -> Option<String> {
    let project = facts.project;
    with_imports(facts, agents).into_iter().find_map(|file| {
        let name = if file.id == agents.id { "it".to_owned() } else { project.name(file.id) };
        let Some(document) = file.document() else { return Some(format!("{name} is too large to load")) };
        let mut cutting =
            facts.profiles.iter().filter(|profile| fate_under_cap(document, profile, project.version).cut.is_some());
        if let Some(cap) = cutting.find_map(|profile| profile.cap) {
            return Some(format!("{name} has {} characters, over the cap of {cap}", document.chars()));
        }
        let line = document.source.line_at(faulty_import(facts, file)?.mention.span.start);
        Some(format!("{name} has an `@` on line {line} that is broken or names a secret"))
    })
}

fn faulty_import<'a>(facts: &Facts, file: &'a ClaudeFile) -> Option<&'a Import> {
    file.imports.iter().find(|import| {
        let is_missing =
            import.reference.as_ref().is_some_and(|it| matches!(it.target, Target::Missing | Target::Loop));
        let is_broken =
            import.intent.is_some() || (is_missing && broken_import::is_plainly_a_file(facts, file, import));
        import.secret().is_some() || (file.is_prose() && import.mention.is_prose && is_broken)
    })
}

/// Whether every file would load whole, and nothing would be lost, without this CLAUDE.md.
fn can_be_removed(facts: &Facts, claude: &Reference, files: &[&ClaudeFile]) -> bool {
    /// Room for the header that the client puts before each file, which holds its absolute path.
    const HEADER: Chars = Chars(300);
    let (project, folder) = (facts.project, home(&claude.path));
    let is_only_one = project.folder_at(folder).is_some_and(|it| it.claude.len() == 1 && it.local.is_none());
    let adds_nothing = claude.file().is_some_and(|id| {
        project[id].path == folder.join(AGENTS_MD) || matches!(text(&project[id]), "@AGENTS.md" | "@./AGENTS.md")
    });
    if folder != project.root || !is_only_one || !adds_nothing {
        return false;
    }
    let mut sizes: BTreeMap<&Path, Chars> = BTreeMap::new();
    for agents in files {
        for file in with_imports(facts, agents) {
            let Some(size) = file.document().map(|document| document.chars() + HEADER) else { return false };
            if size > limits().agents_file_chars || faulty_import(facts, file).is_some() {
                return false;
            }
            *sizes.entry(home(&agents.path)).or_default() += size;
        }
    }
    let on_the_way = |folder: &Path| folder.ancestors().filter_map(|up| sizes.get(up).copied()).sum::<Chars>();
    sizes.keys().all(|folder| on_the_way(folder) <= limits().agents_total_chars)
}

/// Whether four fifths of `text` are lines that the `originals` have too.
pub(super) fn is_mostly_copied<'a>(text: &str, originals: impl IntoIterator<Item = &'a str>) -> bool {
    let known: foldhash::HashSet<&str> = originals.into_iter().flat_map(str::lines).map(str::trim).collect();
    // A copy has its own title and a few lines that name its tool.
    let shared: usize = text.lines().filter(|line| known.contains(line.trim())).map(|line| line.len() + 1).sum();
    shared * 10 >= text.len() * 8
}

/// Whether Claude Code misses nothing by not reading this AGENTS.md: it is a copy of what does load, or points at it.
fn is_covered(facts: &Facts, agents: &ClaudeFile, omission: &Omission, claude: &Reference) -> bool {
    const POINTER_BYTES: usize = 600;
    let project = facts.project;
    let Some(text) = agents.document().map(|document| document.text()) else { return false };
    // What lies outside the project is not opened, so it may well hold the same.
    if text.is_empty() || (text.len() <= POINTER_BYTES && text.contains(CLAUDE_MD)) || claude.file().is_none() {
        return true;
    }
    let beside = project
        .folder_at(omission.route.folder)
        .into_iter()
        .flat_map(|folder| folder.claude.iter().chain(&folder.local).chain(&folder.rules));
    let files: Vec<FileId> = beside.filter_map(Reference::file).collect();
    let imported = files.iter().flat_map(|&id| project[id].imported_files());
    let texts =
        files.iter().copied().chain(imported).filter_map(|id| project[id].document()).map(|document| document.text());
    is_mostly_copied(text, texts)
}
