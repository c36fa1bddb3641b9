//! The part of `unloaded-file` that is about skills and commands.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::cause::{Cause, cause};
use super::switched_off::is_mostly_copied;
use crate::clients::claude::project::{Misplaced, SKILL_MD, StrayKind};
use crate::clients::claude::rules::Facts;
use crate::clients::claude::skills::skill_limits;
use crate::clients::claude::{CLAUDE_FOLDER, ClaudeText};
use crate::document::Document;
use crate::lint::is_among_payloads;
use crate::model::{Omission, Origin, Reason, Reference, Target};
use crate::paths;
use crate::tree::{Contents, Resolved, resolve};

/// Each file that is meant as a skill or a command and is none, with the cause.
pub(super) fn causes<'a>(facts: &Facts<'a>) -> Vec<(Cause, &'a Path)> {
    let skipped = facts.survey.addon_omissions.iter().filter_map(|omission| {
        let path = omission.reference.file().map_or(&omission.reference.path, |id| &facts.project[id].path);
        Some((skipped_cause(facts, omission)?, path.as_path()))
    });
    let misplaced = misplaced(facts).into_iter().map(|(path, how)| (misplaced_cause(path, how), path));
    skipped.chain(misplaced).collect()
}

fn misplaced<'a>(facts: &Facts<'a>) -> Vec<(&'a Path, Misplaced)> {
    let project = facts.project;
    let strays = project.strays.iter().filter_map(|stray| match stray.kind {
        StrayKind::Skill(how) => Some((stray.path.as_path(), how)),
        _ => None,
    });
    // A file that was read is reached by a link or an import.
    let (mut links, unread): (Vec<_>, Vec<_>) =
        strays.filter(|(path, _)| project.file_at(path).is_none()).partition(|(_, how)| *how == Misplaced::Dangling);
    links.retain(|(path, _)| dangles(facts, path));
    if unread.is_empty() {
        return links;
    }
    let working = project.addons.iter().flat_map(|addons| {
        addons.skills.iter().chain(&addons.commands).map(|skill| (addons.path.as_path(), skill.name.as_str()))
    });
    let working: HashSet<(&Path, &str)> = working.collect();
    let given = project.files().filter(|(id, _)| facts.survey.every_arrival(*id).next().is_some());
    let mentioned: HashSet<&PathBuf> = given.filter_map(|(_, file)| file.document()).flat_map(skill_paths).collect();
    let paths: Vec<&Path> = unread.iter().map(|(path, _)| *path).collect();
    let contents = facts.tree.read(&paths, skill_limits().skill_bytes);
    let meant = unread.into_iter().zip(contents).filter_map(|((path, how), contents)| {
        let claude_folder = claude_folder(path);
        let name = if how == Misplaced::Loose { path.file_stem() } else { paths::parent(path).file_name() };
        let is_spare = working.contains(&(paths::parent(claude_folder), name?.to_str()?));
        let is_read_by_path = mentioned.contains(&path.strip_prefix(claude_folder).ok()?.to_owned());
        let is_meant = match how {
            // The model may be told to read it, but the client does take it for a skill on other systems.
            Misplaced::LetterCase => true,
            Misplaced::NotAFolder => {
                matches!(contents, Ok(Contents::Bytes(bytes)) if bytes.starts_with(b"../") && !bytes.trim_ascii().contains(&b'\n'))
            }
            _ if is_spare || is_read_by_path => false,
            Misplaced::Loose | Misplaced::FileName => {
                let Ok(Contents::Bytes(bytes)) = contents else { return None };
                let document = Document::new(bytes);
                // One of several files in a folder must also call itself by its own name.
                let is_among_others = how == Misplaced::Loose && paths::parent(paths::parent(path)) != claude_folder;
                let is_named = !is_among_others || document.value("name") == name?.to_str();
                !path.ends_with("README.md") && is_named && document.value("description").is_some()
            }
            _ => true,
        };
        is_meant.then_some((path, how))
    });
    meant.chain(links).collect()
}

/// A link to what git ignores is not reported, since a setup step may create its target.
fn dangles(facts: &Facts, link: &Path) -> bool {
    let name = Path::new(link.file_name().unwrap_or_default());
    match resolve(facts.tree, true, paths::parent(link), name) {
        Ok(Resolved::Missing(target)) => !facts.tree.is_personal(&target.join(SKILL_MD)),
        Ok(Resolved::Loop) => true,
        _ => false,
    }
}

/// The paths in a document that start with `skills/`.
fn skill_paths(document: &Document) -> &[PathBuf] {
    struct SkillPaths(Vec<PathBuf>);
    let is_end = |c: char| c.is_whitespace() || "`'\"()[]<>,;#*".contains(c);
    let SkillPaths(paths) = document.derived(|| {
        let (mut rest, mut paths) = (document.source.text(), Vec::new());
        while let Some(start) = memmem::find(rest.as_bytes(), b"skills/") {
            let (path, after) = rest[start..].split_once(is_end).unwrap_or((&rest[start..], ""));
            paths.push(path.trim_end_matches(['.', ':']).into());
            rest = after;
        }
        SkillPaths(paths)
    });
    paths
}

fn claude_folder(path: &Path) -> &Path {
    path.ancestors().find(|folder| folder.ends_with(CLAUDE_FOLDER)).unwrap_or(path)
}

fn misplaced_cause(path: &Path, how: Misplaced) -> Cause {
    let (subject, help) = match how {
        Misplaced::LetterCase => ("skill letter case", "rename it to SKILL.md with `git mv`"),
        Misplaced::Loose => ("loose skill", "move it to .claude/skills/NAME/SKILL.md"),
        Misplaced::FileName => ("skill file name", "rename it to SKILL.md"),
        Misplaced::TooDeep => ("deep skill", "move its folder directly into .claude/skills, or link it from there"),
        Misplaced::FolderName => ("skill folder name", "rename its folder"),
        Misplaced::Singular => ("skill folder", "move its folder into .claude/skills"),
        Misplaced::Dangling => ("dangling skill folder", "mend the link, or remove it"),
        Misplaced::NotAFolder => ("skill link as text", "make it a folder, or check out with `core.symlinks` on"),
    };
    let effect = match how {
        Misplaced::LetterCase => "Claude Code can miss this skill",
        _ => "Claude Code never finds this skill",
    };
    Cause { effect, ..cause(claude_folder(path), subject, how.why(), help) }
}

/// Whether a hidden file only sends the model to the one that hides it, or has nearly the same text.
fn adds_nothing(facts: &Facts, hidden: &Reference, winner: &Reference) -> bool {
    let body = |entry: &Reference| Some(facts.project[entry.file()?].document()?.body());
    let name = paths::parent(&winner.path).file_name().unwrap_or_default().to_string_lossy();
    let pointers =
        [format!("skills/{name}"), format!("{name} skill"), format!("`{name}` skill"), format!("**{name}** skill")];
    body(hidden).is_some_and(|text| {
        is_mostly_copied(text, body(winner)) || pointers.iter().any(|pointer| text.contains(pointer))
    })
}

fn skipped_cause(facts: &Facts, omission: &Omission) -> Option<Cause> {
    let (project, reference, folder) = (facts.project, omission.reference, omission.route.folder);
    let is_loaded = reference.file().is_some_and(|id| facts.survey.every_arrival(id).next().is_some());
    let is_template = || is_among_payloads(&project.root, &folder.join(CLAUDE_FOLDER));
    if !matches!(omission.route.origin, Origin::Skill | Origin::Command) || is_loaded || is_template() {
        return None;
    }
    match omission.reason {
        Reason::Over(limit) => Some(cause(
            &reference.path,
            "size",
            format!("it skips a file of this kind that is over {limit} bytes"),
            "move most of its text into other files, and say in it when to read them",
        )),
        Reason::LongFrontmatter => Some(cause(
            &reference.path,
            "frontmatter size",
            "it skips a skill or command whose frontmatter is over 65,536 characters",
            "move the long text from the frontmatter into the body",
        )),
        Reason::Namesake(winner) if !winner.is_personal && !adds_nothing(facts, reference, winner) => Some(cause(
            folder,
            "skill namesake",
            "a skill or command of the same name takes its place",
            "rename it, or remove it. `loadlint show` on it names the other file",
        )),
        Reason::NoFile if matches!(reference.target, Target::Missing | Target::Loop) && !reference.is_personal => {
            Some(cause(folder, "dangling skill", "it is a link that leads to no file", "mend the link, or remove it"))
        }
        _ => None,
    }
}
