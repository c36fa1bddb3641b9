//! Putting Claude Code's view of a project together, in the order in which its parts depend on each other.

use std::path::PathBuf;

use super::checkout::Checkout;
use super::discover::Discovery;
use super::{ClaudeFile, ClaudeProject, Folder, graph, machine, plugins, strays};
use crate::clients::claude::settings::{Settings, SettingsReader, Start, has_settings};
use crate::clients::claude::skills::{attachments, usage};
use crate::clients::claude::subagents::memory;
use crate::clients::claude::{CLAUDE_FOLDER, CLIENT};
use crate::error::Result;
use crate::model::{Reach, Reader, Request};
use crate::paths;
use crate::threads;
use crate::tree::Repository;

impl ClaudeProject {
    pub fn read(reader: &mut Reader, request: &Request, start_folders: &[PathBuf]) -> Result<Self> {
        let tree = reader.finder.tree;
        let mut candidates = request.folders_holding(tree, &[CLIENT.file_names, &[CLAUDE_FOLDER]].concat());
        let mut settings = SettingsReader::new(request.machine);
        let mut read_start = |folder: &PathBuf| with_added_folders(settings.start(reader, folder.clone()), request);
        let starts: Vec<Start> = start_folders.iter().map(&mut read_start).collect();
        let mut other_starts = Vec::new();
        // What lies directly in a `.claude` belongs to the folder above. Only work on the rules meets it anew.
        let is_candidate = |folder: &PathBuf| {
            matches!(request.reach, Reach::Session { .. })
                || !folder.ends_with(CLAUDE_FOLDER)
                || paths::is_within(folder, tree.root())
        };
        candidates.retain(is_candidate);
        if let Reach::Everything { is_for_edit, .. } = request.reach {
            let with_settings = candidates.iter().filter(|folder| is_for_edit && has_settings(tree, folder));
            other_starts.extend(with_settings.map(read_start));
        }

        let mut discovery = Discovery { reader, strays: Vec::new() };
        let mut folders: Vec<Folder> = candidates.iter().filter_map(|path| discovery.folder(path.clone())).collect();
        let config_folder = settings.config_folder();
        let usual = request.machine.map(|machine| machine.home.join(CLAUDE_FOLDER));
        if let Some(usual) = usual.filter(|usual| config_folder != Some(usual)) {
            // Once the user's folder is elsewhere, `~/.claude` does not load as a parent folder's either.
            for home in folders.iter_mut().filter(|folder| folder.path == paths::parent(&usual)) {
                for entries in [&mut home.claude, &mut home.rules, &mut home.agents] {
                    entries.retain(|entry| !entry.path.starts_with(&usual));
                }
            }
        }
        let checkout = request.machine.and_then(|_| Checkout::holding(&starts[0].folder));
        let skipped = checkout.map(|checkout| checkout.take_skipped(&mut folders)).unwrap_or_default();
        let added_folder = |path: &PathBuf| {
            discovery.folder(path.clone()).unwrap_or_else(|| Folder { path: path.clone(), ..Folder::default() })
        };
        let added = request.added_folders.iter().map(added_folder).collect();
        let managed = request.machine.and_then(|_| discovery.managed_folder(machine::managed_folder()));
        let user = config_folder.and_then(|folder| discovery.user_folder(folder));
        let mut strays = discovery.strays;
        strays.extend(tree.listing().map(|listing| strays::in_listing(tree.root(), listing)).unwrap_or_default());

        let Start { folder, own, .. } = &starts[0];
        let memory = match request.machine.zip(config_folder) {
            Some((machine, config)) if own.has_auto_memory() => {
                reader.plain_file(&machine::memory_file(machine, config, folder, own.memory_folder.as_deref()))
            }
            _ => None,
        };
        let mut files = graph::follow_imports(reader, request)?;

        // These come last, since an `@` in one of them is no import.
        let (mut addons, mut user_addons) = (Vec::new(), None);
        let (mut added_addons, mut plugins, mut state_file) = (Vec::new(), Vec::new(), None);
        let mut agent_memories = Default::default();
        if request.with_addons {
            let mut discovery = Discovery { reader, strays: Vec::new() };
            let with_claude_folder = request.folders_holding(tree, &[CLAUDE_FOLDER]);
            addons.extend(
                with_claude_folder
                    .iter()
                    .filter(|path| is_candidate(path))
                    .filter_map(|path| discovery.project_addons(path)),
            );
            addons.sort_by(|a, b| a.path.cmp(&b.path));
            added_addons.extend(request.added_folders.iter().filter_map(|path| discovery.project_addons(path)));
            let enabled = config_folder.map(|folder| plugins::enabled(folder, &starts[0])).unwrap_or_default();
            plugins.extend(enabled.iter().filter_map(|(name, folder)| discovery.plugin_addons(name, folder)));
            state_file = request.machine.and_then(|machine| machine::state_file(machine, &starts[0].folder));
            user_addons = config_folder.and_then(|folder| discovery.user_addons(folder));
            agent_memories = memory::find(reader, addons.iter().chain(&user_addons), start_folders, config_folder)?;
            let added = &reader.read_queued()?[files.len()..];
            // Each document keeps its frontmatter and its attachments, so they are parsed here on all cores.
            threads::map(added, added.len(), |file| file.document().map(attachments::find));
            files.extend(added.iter().map(|file| ClaudeFile { file: file.clone(), imports: Vec::new() }));
        }
        let repository = request.machine.and_then(|_| Repository::marked_by_dot_git(&starts[0].folder));
        Ok(Self {
            root: tree.root().to_owned(),
            version: request.version,
            file_ids: files.iter().map(|file| (file.path.clone().into(), file.id)).collect(),
            folder_indices: folders.iter().enumerate().map(|(index, it)| (it.path.clone().into(), index)).collect(),
            no_settings: Settings::default(),
            starts,
            other_starts,
            folders,
            skipped,
            added,
            managed,
            user,
            memory,
            strays,
            addons,
            user_addons,
            added_addons,
            plugins,
            skill_usage: state_file.as_deref().map(usage::scores).unwrap_or_default(),
            agent_memories,
            addons_top: repository.map(|repository| repository.top),
            files,
        })
    }
}

/// The client drops an added folder that the start already holds.
fn with_added_folders(mut start: Start, request: &Request) -> Start {
    for settings in [&mut start.own, &mut start.shared] {
        settings.added_folders.extend_from_slice(request.added_folders);
        settings.added_folders.retain(|folder| !paths::is_within(&start.folder, folder));
    }
    start
}
