//! How much of a project to read, and as whom.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Client, Machine, Profile};
use crate::config::Globs;
use crate::paths;
use crate::tree::Tree;
use crate::version::Version;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// Of Claude Code, the one client whose versions are told apart.
    pub version: Version,
    pub reach: Reach<'a>,
    /// With a machine, the user's, managed and parent files count. Without, nothing outside the root is opened.
    pub machine: Option<&'a Machine>,
    /// Real paths of files to read even if nothing loads them.
    pub also: &'a [PathBuf],
    /// Real paths of the folders that the session is given besides its start.
    pub added_folders: &'a [PathBuf],
    /// Whether listed names are found as on macOS, and not only in their exact spelling. See [`crate::tree::AnyDisk`].
    pub is_for_any_disk: bool,
    /// Whether skills, commands, subagents and styles are read. There can be many, and edits and the guard need none.
    pub with_addons: bool,
    /// The profiles that are asked for by name.
    pub named: &'a [Profile],
}

#[derive(Clone, Copy)]
pub enum Reach<'a> {
    /// Every folder in the tree's listing, for sessions that start in the root or in one of `start_folders`.
    ///
    /// An edit must harm nobody. So for one, the clients that are not checked are modelled too, and enough is read to
    /// play a session from any folder.
    Everything { start_folders: &'a Globs, is_for_edit: bool },
    /// Only what one session can meet, which takes no walk.
    Session { start: &'a Path, touched: &'a [PathBuf] },
}

impl<'a> Request<'a> {
    /// The least that can be asked: the project's own files in their exact spelling, with no add-ons.
    pub fn plain(version: Version, reach: Reach<'a>) -> Self {
        Self {
            version,
            reach,
            machine: None,
            also: &[],
            added_folders: &[],
            named: &[],
            is_for_any_disk: false,
            with_addons: false,
        }
    }

    /// Whether a client must be modelled even if the project shows no sign of its use.
    pub fn asks_for(&self, client: &Client) -> bool {
        self.named.iter().any(|profile| profile.client == client)
    }

    /// The folders in which people start. There is always a first: the root, or that of the one session.
    pub fn start_folders(&self, tree: &dyn Tree) -> Vec<PathBuf> {
        let globs = match self.reach {
            Reach::Session { start, .. } => return vec![start.to_owned()],
            Reach::Everything { start_folders, .. } => start_folders,
        };
        let root = tree.root();
        let mut starts = vec![root.to_owned()];
        if let Some(listing) = tree.listing()
            && !globs.written.is_empty()
        {
            let folders = listing.folders(|_| true).into_iter().skip(1).map(|(path, _)| path);
            starts.extend(folders.filter(|path| globs.names(&paths::display(root, path))));
        }
        starts
    }

    /// The folders within reach that may hold an entry with one of these names in any letter case, parents first.
    pub fn folders_holding(&self, tree: &dyn Tree, names: &[&str]) -> Vec<PathBuf> {
        let root = tree.root();
        let ends: Vec<&Path> = match self.reach {
            Reach::Session { start, touched } => {
                touched.iter().map(|file| paths::parent(file)).chain([start]).collect()
            }
            Reach::Everything { .. } => vec![root],
        };
        let on_the_way = ends.into_iter().flat_map(Path::ancestors);
        let in_reach = on_the_way.filter(|folder| self.machine.is_some() || paths::is_within(root, folder));
        let mut folders: Vec<PathBuf> = in_reach.collect::<BTreeSet<_>>().into_iter().map(Path::to_owned).collect();
        if let (Reach::Everything { .. }, Some(listing)) = (self.reach, tree.listing()) {
            let index = listing.index();
            folders.extend(
                listing.folders_at(index.named(names).filter(|&at| index.depth(at) > 1).map(|at| index.parent(at))),
            );
        }
        folders
    }
}
