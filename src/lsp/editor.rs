//! The folders and files that the editor has open, and the projects that they belong to.
//!
//! A project is kept for as long as a folder or a file of it is open. Events only note what is out of date, and
//! [`Editor::catch_up`] does the work.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::Host;
use super::analysis::{Analysis, Page};
use super::buffers::{Buffer, Change};
use super::uri::{self, Location};
use crate::clients;
use crate::clients::claude::CLAUDE_FOLDER;
use crate::engine::LiveWorkspace;
use crate::paths;

pub struct Editor<'h> {
    host: &'h dyn Host,
    /// These two are by URI.
    folders: BTreeMap<String, Location>,
    buffers: BTreeMap<String, Buffer>,
    /// By root.
    projects: BTreeMap<PathBuf, OpenProject>,
    edits: u64,
    must_look: bool,
    /// Whether a folder or a file was opened or closed since the last catching up.
    has_other_files: bool,
}

pub struct OpenProject {
    pub live: LiveWorkspace,
    pub analysis: Analysis,
    is_outdated: bool,
}

impl<'h> Editor<'h> {
    pub fn new(host: &'h dyn Host) -> Self {
        let (folders, buffers, projects) = Default::default();
        Self { host, folders, buffers, projects, edits: 0, must_look: false, has_other_files: false }
    }

    pub fn add_folder(&mut self, uri: &str) {
        self.folders.extend(Location::of(uri).map(|location| (uri.to_owned(), location)));
        self.note_other_files(None);
    }

    pub fn remove_folder(&mut self, uri: &str) {
        let gone = Location::of(uri).map(|location| location.named);
        self.folders.retain(|_, folder| Some(&folder.named) != gone.as_ref());
        self.note_other_files(None);
    }

    pub fn open(&mut self, uri: String, version: i64, text: String) {
        let Some(location) = Location::of(&uri) else { return };
        // A commit message is edited in `.git`, which is no part of a project.
        if !location.real.iter().any(|name| name == ".git") && !location.real.is_dir() {
            self.note_other_files(Some(&location.real));
            self.buffers.insert(uri.clone(), Buffer { uri, location, version, text, last_edit: 0 });
        }
    }

    pub fn close(&mut self, uri: &str) {
        if let Some(buffer) = self.buffers.remove(uri) {
            self.note_other_files(Some(&buffer.location.real));
        }
    }

    pub fn change(&mut self, uri: &str, version: i64, changes: Vec<Change>) {
        let Some(buffer) = self.buffers.get_mut(uri) else { return };
        self.edits += 1;
        (buffer.version, buffer.last_edit) = (version, self.edits);
        changes.into_iter().for_each(|change| buffer.apply(change));
        let path = &buffer.location.real;
        for (_, project) in self.projects.iter_mut().filter(|(root, _)| paths::is_within(root, path)) {
            // Typing in a file that the last check did not read changes nothing.
            project.is_outdated |= project.live.workspace.tree.may_have_read(path);
        }
    }

    pub fn note_disk_may_differ(&mut self) {
        self.must_look = true;
    }

    /// Without a path, every project is affected.
    fn note_other_files(&mut self, path: Option<&Path>) {
        (self.must_look, self.has_other_files) = (true, true);
        for (root, project) in &mut self.projects {
            project.is_outdated |= path.is_none_or(|path| paths::is_within(root, path));
        }
    }

    /// Checks each project that is out of date, and says whether any result may be different now.
    pub fn catch_up(&mut self) -> bool {
        if self.must_look {
            self.look_at_disk();
        }
        let mut has_news = self.has_other_files;
        (self.must_look, self.has_other_files) = (false, false);
        let folders: Vec<&Path> = self.folders.values().map(|folder| folder.real.as_path()).collect();
        for (root, project) in self.projects.iter_mut().filter(|(_, project)| project.is_outdated) {
            let inside = self.buffers.values().filter(|buffer| paths::is_within(root, &buffer.location.real));
            let mut buffers: Vec<&Buffer> = inside.collect();
            buffers.sort_by_key(|buffer| (&buffer.location.real, std::cmp::Reverse(buffer.last_edit)));
            buffers.dedup_by_key(|buffer| &buffer.location.real);
            // Another core frees the last analysis while this one finds the files for the next.
            let outdated = std::mem::take(&mut project.analysis);
            rayon::spawn(move || drop(outdated));
            project.analysis = Analysis::new(&mut project.live, &buffers, &folders);
            (project.is_outdated, has_news) = (false, true);
        }
        has_news
    }

    fn look_at_disk(&mut self) {
        // A link may lead elsewhere now, and a new config or repository makes a new root.
        let mut has_moved = false;
        for buffer in self.buffers.values_mut() {
            if let Some(location) = Location::of(&buffer.uri) {
                has_moved |= location != buffer.location;
                buffer.location = location;
            }
        }
        let of_folders = self.folders.values().filter_map(|folder| self.host.marked_root(&folder.real));
        let of_files = self.buffers.values().filter_map(|buffer| self.root_for(&buffer.location.real));
        let roots: BTreeSet<PathBuf> = of_folders.chain(of_files).filter(|root| root.is_dir()).collect();
        self.has_other_files |= !roots.iter().eq(self.projects.keys());
        self.projects.retain(|root, _| roots.contains(root));
        for (root, project) in &mut self.projects {
            project.is_outdated |= project.live.look_at_disk(|| self.host.git(root)) || has_moved;
        }
        for root in roots {
            self.projects.entry(root).or_insert_with_key(|root| OpenProject {
                live: LiveWorkspace::open(self.host.git(root)),
                analysis: Analysis::default(),
                is_outdated: true,
            });
        }
    }

    /// With no mark, it is the open folder that holds the file. Outside those, only an instruction file has a project.
    fn root_for(&self, file: &Path) -> Option<PathBuf> {
        self.host.marked_root(paths::parent(file)).or_else(|| {
            let open = self.folders.values().map(|folder| folder.real.as_path());
            let open = open.filter(|folder| paths::is_within(folder, file) && self.host.may_be_root(folder)).max();
            let own = match file.ancestors().find(|folder| folder.ends_with(CLAUDE_FOLDER)) {
                Some(claude_folder) => Some(paths::parent(claude_folder)),
                None => clients::has_instruction_name(file).then(|| paths::parent(file)),
            };
            open.or(own.filter(|folder| self.host.may_be_root(folder))).map(Path::to_owned)
        })
    }

    pub fn projects(&self) -> impl Iterator<Item = &OpenProject> {
        self.projects.values()
    }

    /// The one project that speaks for a path: the innermost.
    pub fn project_of(&self, path: &Path) -> Option<&OpenProject> {
        self.projects.iter().rfind(|(root, _)| paths::is_within(root, path)).map(|(_, project)| project)
    }

    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        self.buffers.values()
    }

    pub fn buffer(&self, uri: &str) -> Option<&Buffer> {
        self.buffers.get(uri)
    }

    /// `None` unless it is an open instruction file.
    pub fn page(&self, uri: &str) -> Option<Page<'_>> {
        let buffer = self.buffers.get(uri)?;
        let OpenProject { live, analysis, .. } = self.project_of(&buffer.location.real)?;
        let open = analysis.open_files.get(&buffer.location.real)?;
        Some(Page { buffer, live, project: analysis.project.as_ref()?, open })
    }

    pub fn is_in_a_folder(&self, path: &Path) -> bool {
        self.folders.values().any(|folder| paths::is_within(&folder.real, path))
    }

    /// A real path as the editor would name it. It may have opened a folder through a link.
    pub fn uri_of(&self, path: &Path) -> String {
        let as_named = |folder: &Location| Some(paths::join(&folder.named, path.strip_prefix(&folder.real).ok()?));
        uri::from_path(self.folders.values().find_map(as_named).as_deref().unwrap_or(path))
    }

    /// How many things are kept.
    #[cfg(test)]
    pub fn held(&self) -> usize {
        self.folders.len() + self.buffers.len() + self.projects().map(|it| 1 + it.live.held()).sum::<usize>()
    }
}
