//! Files that are meant for Claude Code, and that it never loads.
//!
//! This file has the instruction files that are misplaced or hidden by a setting. The others here each have one more kind.

mod cause;
mod skills;
pub mod subagents;
mod switched_off;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use self::cause::{Cause, cause};
use super::Facts;
use crate::clients::claude::project::{Stray, StrayKind};
use crate::clients::claude::{
    CLAUDE_FOLDER, CLAUDE_LOCAL_MD, CLAUDE_MD, ClaudeFile, ClaudeText, RULES_FOLDER, import_token,
};
use crate::lint::{Finding, Measure};
use crate::model::{FileId, Omission, Origin, Reason, Target};
use crate::paths;
use crate::rule::{Rule, Severity};
use crate::text::{Bytes, listed};
use crate::tree::Contents;

pub fn check(facts: &Facts) -> Vec<Finding> {
    let project = facts.project;
    let links_as_text: BTreeMap<FileId, PathBuf> =
        facts.loaded_files().filter_map(|(id, file)| Some((id, link_as_text(facts, file)?))).collect();
    let in_use = folders_in_use(facts);
    let strays =
        project.strays.iter().filter_map(|stray| Some((stray_cause(facts, stray, &in_use)?, stray.path.as_path())));
    let omitted = facts.survey.omissions.iter().filter_map(|omission| {
        let path = omission.reference.file().map_or(&omission.reference.path, |id| &project[id].path);
        Some((omission_cause(facts, omission)?, path.as_path()))
    });
    let mut hidden: BTreeMap<Cause, Vec<&Path>> = BTreeMap::new();
    let causes = strays.chain(omitted).chain(skills::causes(facts));
    for (cause, path) in causes.filter(|(_, path)| !facts.config.excludes(&project.root, path)) {
        hidden.entry(cause).or_default().push(path);
    }

    let grouped = hidden.into_iter().map(|(cause, mut files)| {
        // The first file decides how loud the finding is, so a payload comes last.
        files.sort_by_cached_key(|path| (facts.is_payload(path), path.components().count(), *path));
        files.dedup();
        let mut message = format!("{}: {}", cause.effect, cause.why);
        if files.len() > 1 {
            message +=
                &format!("\nthe same goes for {}", listed(files[1..].iter().map(|path| project.display(path)), 3));
        }
        let finding = Finding::new(Rule::UnloadedFile, files[0], message, cause.help).severity(cause.severity);
        let finding = finding.measured(files.iter().map(|path| Measure::of(path, &cause.subject)));
        let finding = Finding { related: files[1..].iter().map(|&path| path.to_owned()).collect(), ..finding };
        finding.owned_by(&cause.owner).about(cause.subject).sized(files.len())
    });
    let as_text = links_as_text.iter().map(|(&id, target)| {
        let message = format!(
            "this looks like a link to {} that was checked out as text, so the model receives only that path",
            project.display(target)
        );
        let import = import_token(&paths::route(paths::parent(&project[id].path), target));
        let help =
            format!("write `{import}` instead, which works on every platform, or check out with `core.symlinks` on");
        Finding::new(Rule::UnloadedFile, &project[id].path, message, help).about("link as text")
    });
    let switched_off = switched_off::check(facts, &links_as_text.keys().copied().collect());
    grouped.chain(as_text).chain(switched_off).collect()
}

/// The file that `file` names, if it holds nothing but that path.
fn link_as_text(facts: &Facts, file: &ClaudeFile) -> Option<PathBuf> {
    let text = file.document()?.source.text().trim();
    let is_path =
        text.len() < 1024 && !text.contains('\n') && !text.starts_with('@') && Path::new(text).extension().is_some();
    let target = is_path.then(|| paths::join(paths::parent(&file.path), text))?;
    (target != file.path && facts.tree.listing()?.node(&target).is_some()).then_some(target)
}

/// The unread folders that an instruction file names, or a skill, command, hook or setting beside them does.
fn folders_in_use<'a>(facts: &Facts<'a>) -> HashSet<&'a Path> {
    const MAX_SEARCHED_FILE: Bytes = Bytes(256 << 10);
    let unread = facts.project.strays.iter().filter_map(|stray| match &stray.kind {
        StrayKind::InUnreadFolder(folder) => Some(folder.as_path()),
        _ => None,
    });
    let mut folders: HashSet<&Path> = unread.collect();
    folders.retain(|folder| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let forms = [format!("{CLAUDE_FOLDER}/{name}"), format!("{name}/"), format!("\"{name}\""), format!("'{name}'")];
        let names_it = |text: &str| forms.iter().any(|form| text.contains(form));
        let mut loaded = facts.loaded_files().filter_map(|(_, file)| file.document());
        if loaded.any(|document| names_it(document.text())) {
            return true;
        }
        let claude_folder = paths::parent(folder);
        let node = facts.tree.listing().and_then(|listing| listing.node(claude_folder));
        let beside = node.map(|node| node.files(claude_folder)).unwrap_or_default();
        let shared = beside
            .iter()
            .map(PathBuf::as_path)
            .filter(|file| !file.starts_with(folder) && !facts.tree.is_personal(file));
        let contents = facts.tree.read(&shared.collect::<Vec<_>>(), MAX_SEARCHED_FILE);
        contents
            .iter()
            .any(|read| matches!(read, Ok(Contents::Bytes(bytes)) if names_it(&String::from_utf8_lossy(bytes))))
    });
    folders
}

fn stray_cause(facts: &Facts, stray: &Stray, in_use: &HashSet<&Path>) -> Option<Cause> {
    let path = &stray.path;
    let is_loaded = |path: &Path| {
        let is_given = |id: FileId| {
            facts.survey.reaches_in_every_clone(id) || (facts.project[id].is_personal && facts.survey.reaches(id))
        };
        facts.project.file_at(path).is_some_and(is_given)
    };
    Some(match &stray.kind {
        StrayKind::InPlugin(plugin) => Cause {
            effect: "the people who install this plugin never get this",
            severity: Severity::Note,
            ..cause(
                plugin,
                "plugin",
                format!("Claude Code loads no {CLAUDE_MD} and no rules from a plugin"),
                "if the text is meant for them, put it in one of the plugin's skills",
            )
        },
        StrayKind::Skill(_) => return None,
        _ if is_loaded(path) => return None,
        StrayKind::InUnreadFolder(folder) if facts.tree.is_personal(path) || in_use.contains(folder.as_path()) => {
            return None;
        }
        StrayKind::InUnreadFolder(folder) => cause(
            folder,
            "unread folder",
            format!(
                "it does not read the folder {}, and no instruction file points there",
                facts.project.display(folder)
            ),
            format!(
                "move the file to {CLAUDE_FOLDER}/{RULES_FOLDER}, import it, or say in {CLAUDE_MD} when to read it"
            ),
        ),
        StrayKind::RuleExtension if is_loaded(&path.with_extension("md")) => return None,
        StrayKind::RuleExtension => {
            let extension = path.extension()?.to_string_lossy();
            let rules = path.ancestors().find(|up| paths::parent(up).ends_with(CLAUDE_FOLDER))?;
            cause(
                rules,
                &extension,
                format!("a rule's name must end in `.md`, not `.{extension}`"),
                "rename it to end in `.md`",
            )
        }
        StrayKind::LetterCase(right) => Cause {
            effect: "Claude Code misses this on Linux",
            ..cause(
                path,
                "letter case",
                format!(
                    "it looks for {right}, and letter case matters there. On macOS and Windows it finds this name too"
                ),
                format!("rename it to {right} with `git mv`"),
            )
        },
        StrayKind::Twin(right) => Cause {
            effect: "Claude Code misses this on Linux",
            ..cause(
                path,
                "letter case",
                format!(
                    "it looks for {right}, which is beside it. On macOS and Windows the two names are one, so a checkout cannot keep them apart"
                ),
                format!("keep only {right}, and move what this holds there"),
            )
        },
        StrayKind::LocalInClaudeFolder => cause(
            path,
            "place",
            format!("the client does not look for {CLAUDE_LOCAL_MD} inside {CLAUDE_FOLDER}"),
            "move it up one folder",
        ),
        StrayKind::NotAFolder => cause(
            path,
            "not a folder",
            "it is a file where the client expects a folder, as a link is when it is checked out as text",
            "make it a folder, or check out with `core.symlinks` on",
        ),
        StrayKind::NameNotUtf8 => cause(path, "name", "its name is not UTF-8", "rename it"),
    })
}

fn omission_cause(facts: &Facts, omission: &Omission) -> Option<Cause> {
    let (reference, project) = (omission.reference, facts.project);
    let is_loaded = reference.file().is_some_and(|id| facts.survey.every_arrival(id).next().is_some());
    match omission.reason {
        _ if is_loaded || reference.is_secret => None,
        Reason::NoFile | Reason::External if omission.mention.is_none() => entry_cause(omission),
        Reason::SwitchedOff(switch) => {
            let why = format!("{} is set in {}", switch.variable, project.display(switch.settings?));
            Some(cause(switch.settings?, switch.variable, why, "remove that variable from `env`"))
        }
        Reason::Denied(ban) => {
            let settings = project.display(ban.settings);
            let why = format!("`{}` under permissions.deny in {settings} also stops instruction files", ban.written);
            Some(cause(
                ban.settings,
                ban.written,
                why,
                "narrow that rule. To hide the file on purpose, use `claudeMdExcludes`",
            ))
        }
        _ => None,
    }
}

/// What is wrong with a path that the client looks for by name.
fn entry_cause(omission: &Omission) -> Option<Cause> {
    let (reference, folder) = (omission.reference, paths::parent(&omission.reference.path));
    Some(match &reference.target {
        Target::Missing if reference.is_personal => Cause {
            severity: Severity::Note,
            ..cause(
                folder,
                "absent",
                "it is a link to something that is not in this checkout",
                "nothing to do, if the target is optional",
            )
        },
        Target::Missing | Target::Loop => {
            cause(folder, "dangling", "it is a link that leads to no file", "mend the link, or remove it")
        }
        // A linked CLAUDE.md loads wherever it points.
        Target::Outside(_) if omission.route.origin == Origin::Rule => cause(
            folder,
            "outside",
            "it is a link to outside the project, and rules from there are dropped unless each user approves external imports",
            "copy the rules into the project, or put them in ~/.claude/rules",
        ),
        Target::Refused => cause(
            folder,
            "refused",
            "it is a link to a file whose extension the client does not load",
            "give the link's target the extension `.md`",
        ),
        Target::Folder | Target::Special => {
            cause(&reference.path, "not a file", "it is not a regular file", "replace it with one, or remove it")
        }
        _ => return None,
    })
}
