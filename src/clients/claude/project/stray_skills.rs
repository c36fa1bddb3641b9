//! Files in `.claude/skills` that look like skills, but have a name or a place that the client passes over.
//!
//! All that lies in the folder of a skill supports that skill, and is never a stray.

use std::path::Path;

use super::addons::SKILL_MD;
use super::stray::{Misplaced, Stray, StrayKind};
use crate::lint::is_among_payloads;
use crate::paths;
use crate::tree::{Kind, Node};

pub(super) const PLUGIN_FOLDER: &str = ".claude-plugin";

/// A folder with one of these words in its name keeps skills out of use on purpose.
const RETIRED: [&str; 8] = ["archive", "disabled", "deprecated", "backup", "draft", "retired", "inactive", "legacy"];
/// Folders for the documents that several skills share.
const SUPPORTING: [&str; 5] = ["shared", "common", "docs", "reference", "references"];

/// The strays of the `.claude` folder at `path`. A skill that the client does find may be among them.
pub(super) fn in_claude_folder(path: &Path, folder: &Node) -> Vec<Stray> {
    let mut strays = Vec::new();
    if let Some(singular) = folder.child("skill".as_ref()) {
        skills_below(&path.join("skill"), singular, Misplaced::Singular, &mut strays);
    }
    let top = path.join("skills");
    let Some(skills) = folder.child("skills".as_ref()) else { return strays };
    strays.extend(in_place_of_folder(&top, skills));
    for node in skills.children() {
        let (path, name) = (top.join(&node.name), node.name.to_string_lossy());
        if node.kind != Kind::Folder {
            strays.extend(in_place_of_folder(&path, node));
            strays.extend(is_markdown(node).then(|| stray(&path, Misplaced::Loose)));
        } else if node.child(SKILL_MD.as_ref()).is_some() {
            let is_passed_over = ["synced", "anthropic-skills"].contains(&&*name) || name.contains(": ");
            strays.extend(is_passed_over.then(|| stray(&path.join(SKILL_MD), Misplaced::FolderName)));
        } else if let Some(file) = file_named(node, &[SKILL_MD]) {
            strays.push(stray(&path.join(&file.name), Misplaced::LetterCase));
        } else if let Some(file) = file_named(node, &[&format!("{name}.md"), "SKILLS.md"]) {
            strays.push(stray(&path.join(&file.name), Misplaced::FileName));
        } else if name != "synced" {
            skills_below(&path, node, Misplaced::TooDeep, &mut strays);
            let loose = node.children().iter().filter(|file| is_markdown(file) && !is_kept_apart(node));
            strays.extend(loose.map(|file| stray(&path.join(&file.name), Misplaced::Loose)));
        }
    }
    strays.retain(|stray| !is_among_payloads(path, paths::parent(&stray.path)));
    strays
}

fn in_place_of_folder(path: &Path, node: &Node) -> Option<Stray> {
    match node.kind {
        Kind::Link => Some(stray(path, Misplaced::Dangling)),
        Kind::File if path.extension().is_none() => Some(stray(path, Misplaced::NotAFolder)),
        _ => None,
    }
}

fn skills_below(path: &Path, folder: &Node, how: Misplaced, strays: &mut Vec<Stray>) {
    if is_kept_apart(folder) {
        return;
    }
    for inner in folder.children().iter().filter(|node| node.kind == Kind::Folder) {
        let path = path.join(&inner.name);
        match file_named(inner, &[SKILL_MD]) {
            Some(file) => strays.push(stray(&path.join(&file.name), how)),
            None => skills_below(&path, inner, how, strays),
        }
    }
}

fn is_kept_apart(folder: &Node) -> bool {
    let name = folder.name.to_string_lossy().to_lowercase();
    name.starts_with(['_', '.'])
        || RETIRED.iter().any(|word| name.contains(word))
        || SUPPORTING.contains(&name.as_str())
        || folder.child(PLUGIN_FOLDER.as_ref()).is_some()
}

fn is_markdown(node: &Node) -> bool {
    node.kind == Kind::File && node.name.as_encoded_bytes().ends_with(b".md")
}

/// In any letter case.
fn file_named<'n>(folder: &'n Node, names: &[&str]) -> Option<&'n Node> {
    let mut files = folder.children().iter().filter(|node| node.kind != Kind::Folder);
    files.find(|file| names.iter().any(|name| file.name.eq_ignore_ascii_case(name)))
}

fn stray(path: &Path, how: Misplaced) -> Stray {
    Stray { path: path.to_owned(), kind: StrayKind::Skill(how) }
}
