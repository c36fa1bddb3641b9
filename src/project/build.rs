//! Putting a project together, in the order in which its parts depend on each other.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::graph::Graph;
use super::settings::{Reader, Start};
use super::{AGENTS_MD, CLAUDE_FOLDER, CLAUDE_LOCAL_MD, CLAUDE_MD, Folder, Machine, Project, codex, machine, strays};
use crate::config::Globs;
use crate::error::Result;
use crate::paths;
use crate::profile::Client;
use crate::tree::Tree;

pub struct Request<'a> {
    pub client: Client,
    pub reach: Reach<'a>,
    /// With a machine, the user's, managed and parent files count. Without, nothing outside the root is opened.
    pub machine: Option<&'a Machine>,
    /// Whether to read Codex's config and look for its other file names.
    pub codex: bool,
    /// Real paths of files to read even if nothing loads them.
    pub also: &'a [PathBuf],
}

#[derive(Clone, Copy)]
pub enum Reach<'a> {
    /// Every folder in the tree's listing, for sessions that start in the root or in one of `start_folders`.
    Everything { start_folders: &'a [Globs] },
    /// Only what one session can meet, which takes no walk.
    Session { start: &'a Path, touched: &'a [PathBuf] },
}

impl Project {
    pub fn build(tree: &dyn Tree, request: &Request) -> Result<Self> {
        let mut graph = Graph::new(tree, request);
        let start_folders = start_folders(tree, request.reach);
        let mut reader = Reader::new(request.machine);
        let starts: Vec<Start> = start_folders.into_iter().map(|folder| reader.start(&mut graph, folder)).collect();
        let first = &starts[0];

        let holding = |names: &[&str]| folders_holding(tree, request, names);
        let codex = match request.codex {
            true => codex::Setup::read(&mut graph, request, &first.folder, &holding(&[codex::FOLDER]))?,
            false => codex::Setup::default(),
        };
        let codex_names = codex.every_name();
        let names: Vec<&str> = [CLAUDE_MD, CLAUDE_LOCAL_MD, AGENTS_MD, CLAUDE_FOLDER]
            .into_iter()
            .chain(codex_names.iter().copied())
            .collect();
        let candidates = holding(&names);
        let mut folders: Vec<_> = candidates.into_iter().filter_map(|path| graph.folder(path, &codex_names)).collect();

        let config_folder = reader.config_folder();
        let usual = request.machine.map(|machine| machine.home.join(CLAUDE_FOLDER));
        if let Some(usual) = usual.filter(|usual| config_folder != Some(usual)) {
            // Once the user's folder is elsewhere, `~/.claude` does not load as a parent folder's either.
            for Folder { claude, rules, agents, .. } in folders.iter_mut().filter(|it| it.path == paths::parent(&usual))
            {
                [claude, rules, agents]
                    .into_iter()
                    .for_each(|entries| entries.retain(|it| !it.path.starts_with(&usual)));
            }
        }
        let managed = request.machine.and_then(|_| graph.managed_folder(machine::managed_folder()));
        let user = config_folder.and_then(|folder| graph.user_folder(folder));
        let memory =
            request.machine.zip(config_folder).and_then(|(machine, config)| machine.memory_file(config, first));
        let memory = memory.and_then(|path| graph.plain_file(&path));
        for path in request.also {
            graph.plain_file(path);
        }
        let mut strays = std::mem::take(&mut graph.strays);
        strays.extend(tree.listing().map(|listing| strays::misnamed(tree.root(), listing)).unwrap_or_default());

        graph.read_all()?;
        let Graph { files, ids: file_ids, problems, .. } = graph;
        let folder_indices = folders.iter().enumerate().map(|(index, it)| (it.path.clone().into(), index)).collect();
        Ok(Self {
            root: tree.root().to_owned(),
            client: request.client,
            starts,
            folders,
            managed,
            user,
            memory,
            codex,
            strays,
            problems,
            files,
            file_ids,
            folder_indices,
        })
    }
}

fn start_folders(tree: &dyn Tree, reach: Reach) -> Vec<PathBuf> {
    let globs = match reach {
        Reach::Session { start, .. } => return vec![start.to_owned()],
        Reach::Everything { start_folders } => start_folders,
    };
    let root = tree.root();
    let mut starts = vec![root.to_owned()];
    if let Some(listing) = tree.listing().filter(|_| !globs.is_empty()) {
        let folders = listing.folders(|_| true).into_iter().skip(1).map(|(path, _)| path);
        starts.extend(folders.filter(|path| globs.iter().any(|glob| glob.names(&paths::display(root, path)))));
    }
    starts
}

/// The folders within reach that may hold an entry with one of these names, parents first.
fn folders_holding(tree: &dyn Tree, request: &Request, names: &[&str]) -> Vec<PathBuf> {
    let root = tree.root();
    let ends: Vec<&Path> = match request.reach {
        Reach::Session { start, touched } => touched.iter().map(|file| paths::parent(file)).chain([start]).collect(),
        Reach::Everything { .. } => vec![root],
    };
    let on_the_way = ends.into_iter().flat_map(Path::ancestors);
    let in_reach = on_the_way.filter(|folder| request.machine.is_some() || paths::is_within(root, folder));
    let mut folders: Vec<PathBuf> = in_reach.collect::<BTreeSet<_>>().into_iter().map(Path::to_owned).collect();
    if let (Reach::Everything { .. }, Some(listing)) = (request.reach, tree.listing()) {
        let holding = listing
            .folders(|folder| folder.children().iter().any(|child| names.iter().any(|name| child.name == *name)));
        // What lies directly in a `.claude` belongs to the folder above. Only work on the rules themselves meets it anew.
        let below_root =
            holding.into_iter().filter(|(_, folder)| !folder.name.is_empty() && folder.name != CLAUDE_FOLDER);
        folders.extend(below_root.map(|(path, _)| path));
    }
    folders
}
