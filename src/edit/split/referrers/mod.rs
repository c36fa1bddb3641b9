//! What else in the project depends on the file that is split.
//!
//! One parallel pass reads the project's text files. It finds links to headings that move, which are updated, and
//! code that names the file, other paths of it and copies of it, which only a person can judge.

mod code;
mod moves;
mod notes;
mod search;

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::code::Sought;
use self::moves::Moves;
use self::search::{Found, Search, delivered, is_copy};
use super::input::Input;
use super::verify::Verdict;
use crate::clients::claude::Folder;
use crate::document::Document;
use crate::edit::change::{edited, overlay};
use crate::edit::linked::shared_identity;
use crate::paths;
use crate::tree::{Kind, Resolved, Tree, resolve};

#[derive(Default)]
pub struct Referrers {
    /// The other files whose links follow a heading that moves.
    pub links_updated: Vec<PathBuf>,
    /// Such links in files that must not be changed.
    pub links_left: Vec<Place>,
    /// For each of those, why.
    reasons_left: Vec<&'static str>,
    /// Code and config that name the file, and may read it.
    pub named_by: Vec<Place>,
    /// Comments, messages and plain text that name it.
    pub mentioned_by: Vec<Place>,
    /// Symbolic and hard links through which a reader gets less text than before.
    pub aliases: Vec<PathBuf>,
    /// The payloads that are identical to it.
    pub copies: Vec<PathBuf>,
    /// The files that are too large or cannot be read.
    unsearched: Vec<PathBuf>,
}

pub struct Place {
    pub path: PathBuf,
    pub line: usize,
}

/// Adds the updates of links to a plan, and gives what they cannot make up for.
pub fn follow(input: &Input, verdict: &mut Verdict) -> Referrers {
    let (tree, path) = (input.site.tree, input.file.path.as_path());
    let (files, links) = files_and_links(tree);
    // No text moves, so nothing that names the file is affected.
    if verdict.pieces.len() == 1 {
        let copies = files.into_par_iter().filter(|file| is_copy(input, file)).collect();
        return Referrers { copies, ..Referrers::default() };
    }
    let mut aliases: Vec<PathBuf> = links.iter().filter_map(|link| alias(input, verdict, link)).collect();
    if let Some(identity) = shared_identity(path) {
        aliases.par_extend(
            files.par_iter().filter(|file| *file != path && shared_identity(file) == Some(identity)).cloned(),
        );
    }
    aliases.sort();

    let (moves, mut referrers) = (Moves::of(input.document, verdict), Referrers::default());
    relink_planned(tree, &moves, verdict, &mut referrers);
    let sought = aliases.iter().map(PathBuf::as_path).chain([path]).filter_map(|path| {
        let name = path.file_name()?;
        let alike = files.iter().chain(&links).map(PathBuf::as_path).filter(|other| other.file_name() == Some(name));
        let namesakes = alike.filter(|&other| other != path && !is_copy(input, other)).collect();
        Some(Sought { tree, path, name: name.to_str()?, namesakes })
    });
    let search = Search { input, moves: &moves, sought: sought.collect() };
    let settled: HashSet<&OsStr> =
        verdict.changes.iter().map(|change| &change.path).chain(&aliases).map(|path| path.as_os_str()).collect();
    let unsettled = files.par_iter().filter(|file| !settled.contains(file.as_os_str()));
    for found in unsettled.flat_map_iter(|file| search.in_file(file)).collect::<Vec<_>>() {
        match found {
            Found::Relinked(change) => {
                referrers.links_updated.push(change.path.clone());
                // The original stays the last file to be written.
                verdict.changes.insert(verdict.changes.len() - 1, change);
            }
            Found::LinkLeft(place, reason) => {
                referrers.links_left.push(place);
                referrers.reasons_left.push(reason);
            }
            Found::Named(place) => referrers.named_by.push(place),
            Found::Mentioned(place) => referrers.mentioned_by.push(place),
            Found::Copy(file) => referrers.copies.push(file),
            Found::Unsearched(file) => referrers.unsearched.push(file),
        }
    }

    // The loader model has shown that Claude Code gets the parts by each path that it loads.
    let loaded = || input.project.folders.iter().flat_map(|Folder { claude, rules, .. }| claude.iter().chain(rules));
    aliases.retain(|alias| !loaded().any(|entry| entry.path == *alias && entry.file() == Some(input.id)));
    Referrers { aliases, ..referrers }
}

/// The regular files and the symbolic links of the project, each in order.
fn files_and_links(tree: &dyn Tree) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (mut files, mut links) = (Vec::new(), Vec::new());
    for (folder, node) in tree.listing().map(|listing| listing.folders(|_| true)).unwrap_or_default() {
        for child in node.children() {
            match child.kind {
                Kind::File => files.push(paths::child(&folder, &child.name)),
                Kind::Link => links.push(paths::child(&folder, &child.name)),
                Kind::Folder | Kind::Special => {}
            }
        }
    }
    (files, links)
}

/// The path that a symbolic link gives to the file. A link to a folder counts only if it leaves a part out.
fn alias(input: &Input, verdict: &Verdict, link: &Path) -> Option<PathBuf> {
    let Ok(Resolved::Found(real, _)) =
        resolve(input.site.tree, true, paths::parent(link), Path::new(link.file_name()?))
    else {
        return None;
    };
    let rest = input.file.path.strip_prefix(&real).ok()?;
    let holds_all = verdict.pieces.iter().all(|piece| piece.path.starts_with(&real));
    (!holds_all).then(|| paths::join(link, rest))
}

/// Updates the links in the files that the plan changes already: the parts, and their importers.
fn relink_planned(tree: &dyn Tree, moves: &Moves, verdict: &mut Verdict, referrers: &mut Referrers) {
    let planned = overlay(tree, &verdict.changes);
    for change in &mut verdict.changes {
        let edits = moves.edits(&planned, &change.path, &Document::new(change.after.clone().into_bytes()));
        if edits.is_empty() {
            continue;
        }
        change.after = edited(&change.after, &edits);
        match verdict.pieces.iter().position(|piece| piece.path == change.path) {
            Some(index) => verdict.sizes[index] = delivered(&change.after),
            None => referrers.links_updated.push(change.path.clone()),
        }
    }
}
