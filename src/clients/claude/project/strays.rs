//! Finds the files that look like instructions, but have a name or a place that the client does not read on every system.

use std::path::{Path, PathBuf};

use super::ClaudeProject;
use super::stray::{Stray, StrayKind};
use super::stray_skills::{self, PLUGIN_FOLDER};
use crate::clients::claude::settings::{LOCAL_FILE, SHARED_FILE};
use crate::clients::claude::{AGENTS_MD, CLAUDE_FOLDER, CLAUDE_LOCAL_MD, CLAUDE_MD, RULES_FOLDER};
use crate::lint::{is_among_payloads, is_page};
use crate::model::FileId;
use crate::tree::{Kind, Listing, Node};

/// Folders in `.claude` whose names promise that they load. Others, such as `docs` or `plans`, promise nothing.
const UNREAD_FOLDERS: [&str; 4] = ["memories", "memory", "instructions", "rule"];

impl ClaudeProject {
    /// Those below the root, apart from the ones in templates and examples.
    pub fn addons_of_subfolders(&self) -> impl Iterator<Item = &super::Addons> {
        let below = self.addons.iter().filter(|addons| addons.path != self.root && addons.path.starts_with(&self.root));
        below.filter(|addons| !is_among_payloads(&self.root, &addons.path.join(CLAUDE_FOLDER)))
    }

    /// In words, why no session that was played has tried a file.
    pub fn why_passed_over(&self, id: FileId) -> String {
        let misplaced = self.strays.iter().find_map(|stray| match stray.kind {
            StrayKind::Skill(how) if stray.path == self[id].path => Some(how),
            _ => None,
        });
        if let Some(how) = misplaced {
            return how.why().into();
        }
        let mut styles = self.addons.iter().chain(&self.user_addons).flat_map(|addons| &addons.styles);
        if styles.any(|style| style.entry.file() == Some(id)) {
            return "`outputStyle` in the settings does not select it".into();
        }
        "it is not a file that the client looks for, and nothing that loads imports it".into()
    }
}

/// The strays that only a listing of the whole project shows.
pub(super) fn in_listing(root: &Path, listing: &Listing) -> Vec<Stray> {
    const NAMES: [&str; 5] = [CLAUDE_FOLDER, PLUGIN_FOLDER, CLAUDE_MD, CLAUDE_LOCAL_MD, AGENTS_MD];
    let index = listing.index();
    let may_hold_strays = index.named(&NAMES).flat_map(|at| {
        let is_rightly_spelled = NAMES.iter().any(|name| name.as_bytes() == index.name(at));
        let is_claude_folder = index.is_entered(at) && index.name(at).eq_ignore_ascii_case(CLAUDE_FOLDER.as_bytes());
        let is_plugin = index.name(at) == PLUGIN_FOLDER.as_bytes();
        [is_claude_folder.then_some(at), (is_plugin || !is_rightly_spelled).then(|| index.parent(at))]
    });
    let mut strays = Vec::new();
    for path in listing.folders_at(may_hold_strays.flatten()) {
        let Some(folder) = listing.node(&path) else { continue };
        strays.extend(folder.children().iter().filter_map(|node| misnamed(root, listing, &path, folder, node)));
        if !is_among_payloads(root, &path.join(CLAUDE_MD)) {
            strays.extend(in_unread_folders(&path, folder));
            strays.extend(in_plugin(root, &path, folder));
            if folder.name == CLAUDE_FOLDER {
                strays.extend(stray_skills::in_claude_folder(&path, folder));
            }
        }
    }
    strays
}

/// The name that the client looks for, if an entry of `folder` has it in other letter case.
fn right_name(folder: &Node, node: &Node) -> Option<&'static str> {
    let (anywhere, in_claude_folder): (&[&str], &[&str]) = match node.kind {
        Kind::Folder => (&[CLAUDE_FOLDER], &[RULES_FOLDER]),
        _ => (&[CLAUDE_MD, CLAUDE_LOCAL_MD, AGENTS_MD], &[SHARED_FILE, LOCAL_FILE]),
    };
    let among = |names: &[&'static str]| {
        names.iter().copied().find(|name| node.name.eq_ignore_ascii_case(name) && node.name != *name)
    };
    among(anywhere).or_else(|| among(in_claude_folder).filter(|_| folder.name.eq_ignore_ascii_case(CLAUDE_FOLDER)))
}

fn misnamed(root: &Path, listing: &Listing, folder_path: &Path, folder: &Node, node: &Node) -> Option<Stray> {
    let right = right_name(folder, node)?;
    let (path, twin) = (folder_path.join(&node.name), folder.child(right.as_ref()));
    let is_alias = node.kind == Kind::Link && twin.is_some();
    let is_top = folder_path == root || folder_path.ends_with(CLAUDE_FOLDER);
    let is_about_agents = match right {
        AGENTS_MD => !is_top,
        CLAUDE_MD | CLAUDE_LOCAL_MD => is_page(root, listing, &path),
        _ => false,
    };
    let kind = if twin.is_some() { StrayKind::Twin(right) } else { StrayKind::LetterCase(right) };
    (!is_alias && !is_about_agents).then_some(Stray { path, kind })
}

fn in_unread_folders(path: &Path, folder: &Node) -> Vec<Stray> {
    if folder.name != CLAUDE_FOLDER {
        return Vec::new();
    }
    let unread = UNREAD_FOLDERS.iter().filter_map(|name| Some((path.join(name), folder.child(name.as_ref())?)));
    let strays = unread.flat_map(|(home, node)| {
        markdown_in(&home, node)
            .into_iter()
            .map(move |path| Stray { path, kind: StrayKind::InUnreadFolder(home.clone()) })
    });
    strays.collect()
}

fn in_plugin(root: &Path, path: &Path, folder: &Node) -> Vec<Stray> {
    if folder.child(PLUGIN_FOLDER.as_ref()).and_then(|inner| inner.child("plugin.json".as_ref())).is_none() {
        return Vec::new();
    }
    let rules = folder.child(RULES_FOLDER.as_ref());
    let mut files = rules.map(|rules| markdown_in(&path.join(RULES_FOLDER), rules)).unwrap_or_default();
    // The root's CLAUDE.md is for the people who work on the project.
    if path != root && folder.child(CLAUDE_MD.as_ref()).is_some() {
        files.push(path.join(CLAUDE_MD));
    }
    files.into_iter().map(|file| Stray { path: file, kind: StrayKind::InPlugin(path.to_owned()) }).collect()
}

fn markdown_in(path: &Path, folder: &Node) -> Vec<PathBuf> {
    let mut files = folder.files(path);
    files.retain(|file| file.extension().is_some_and(|extension| extension == "md") && !file.ends_with("README.md"));
    files
}
