//! Files in `.claude/skills` that look like skills, but have a name or a place that the client passes over.
//!
//! All that lies in the folder of a skill supports that skill, and is never a stray.

use std::path::Path;

use super::addons::SKILL_MD;
use super::strays::{PLUGIN_FOLDER, Stray, StrayKind};
use crate::lint::is_among_payloads;
use crate::paths;
use crate::tree::{Kind, Node};

/// A folder with one of these words in its name keeps skills out of use on purpose.
const RETIRED: [&str; 8] = ["archive", "disabled", "deprecated", "backup", "draft", "retired", "inactive", "legacy"];
/// Folders for the documents that several skills share.
const SUPPORTING: [&str; 5] = ["shared", "common", "docs", "reference", "references"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misplaced {
    /// `skills/x/skill.md`.
    LetterCase,
    /// `skills/x.md`, or `skills/group/x.md` where `group` is no skill. Only its text can tell it from a supporting document.
    Loose,
    /// `skills/x/x.md`, with no SKILL.md beside it. The same holds.
    FileName,
    /// `skills/a/b/SKILL.md`.
    TooDeep,
    /// `skills/synced/SKILL.md`.
    FolderName,
    /// `skill/x/SKILL.md`.
    Singular,
    /// `skills` or `skills/x` is a link. Only following it tells whether it leads anywhere.
    Dangling,
    /// `skills` or `skills/x` is a file, as a link is when it is checked out as text.
    NotAFolder,
}

impl Misplaced {
    pub fn why(self) -> &'static str {
        match self {
            Self::LetterCase => "it looks for SKILL.md, and letter case matters on Linux",
            Self::Loose => "a skill must have a folder of its own, and be named SKILL.md",
            Self::FileName => "a skill must be named SKILL.md",
            Self::TooDeep => "it looks for skills only one folder below .claude/skills",
            Self::FolderName => {
                "it passes over a folder named `synced` or `anthropic-skills`, or with `: ` in its name"
            }
            Self::Singular => "it looks in .claude/skills, not in .claude/skill",
            Self::Dangling => "it is a link that leads to no folder",
            Self::NotAFolder => "it is a file that holds a path, as a link does when it is checked out as text",
        }
    }
}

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
