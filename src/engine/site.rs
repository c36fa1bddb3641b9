//! One tree of files with the means to model it. A plan or an earlier commit is the same site with another tree.

use std::path::Path;

use super::Selection;
use crate::clients::{self, claude};
use crate::config::Config;
use crate::document::Documents;
use crate::error::Result;
use crate::lint::{self, Facts, Finding, Rewrite};
use crate::model::{Client, Profile, Project, Reach, Reader, Request, Survey, Usage};
use crate::threads;
use crate::tree::{AnyDisk, Tree};

#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub tree: &'a dyn Tree,
    pub config: &'a Config,
    pub selection: &'a Selection,
    pub documents: &'a Documents,
    /// What the change under review took out of the tree.
    pub removals: &'a [lint::Removal],
}

impl<'a> Site<'a> {
    /// The request for the whole project, as every machine sees it.
    pub fn request(&self) -> Request<'a> {
        let reach = Reach::Everything { start_folders: &self.config.start_folders, is_for_edit: false };
        Request {
            is_for_any_disk: true,
            with_addons: true,
            named: self.selection.named.as_deref().unwrap_or_default(),
            ..Request::plain(self.selection.version, reach)
        }
    }

    pub fn project(&self) -> Result<Project> {
        self.project_for(&self.request())
    }

    pub fn project_for(&self, request: &Request) -> Result<Project> {
        self.project_from(request, None)
    }

    /// The same, with one more start folder.
    pub fn project_from(&self, request: &Request, working_folder: Option<&Path>) -> Result<Project> {
        let any_disk = AnyDisk::new(self.tree);
        let tree: &dyn Tree = if request.is_for_any_disk { &any_disk } else { self.tree };
        let named = self.selection.named.as_deref();
        let may_be_checked = |client: &Client| named.is_none() || request.asks_for(client);
        let is_for_edit = matches!(request.reach, Reach::Everything { is_for_edit: true, .. });

        let mut start_folders = request.start_folders(tree);
        if let Some(folder) = working_folder
            && let Err(place) = start_folders.binary_search_by(|start| start.as_path().cmp(folder))
        {
            start_folders.insert(place, folder.to_owned());
        }
        let mut reader = Reader::new(tree, self.documents, request, clients::clients());
        for path in request.also {
            reader.plain_file(path);
        }
        let mut loaders = Vec::new();
        // Claude Code is first in the list and loads last, since it looks for imports in all that the others found.
        for plugin in clients::ALL.iter().rev() {
            let (client, known_problems) = (plugin.client(), reader.problems.len());
            if *client == claude::CLIENT || may_be_checked(client) {
                loaders.insert(0, plugin.load(&mut reader, request, &start_folders)?);
            } else if is_for_edit {
                loaders.insert(0, plugin.load(&mut reader, request, &start_folders)?);
                reader.problems.truncate(known_problems);
            }
        }
        let (files, problems) = reader.finish()?;

        let mut profiles: Vec<Profile> = named.unwrap_or_default().to_vec();
        let (mut unchecked, mut doubtful) = (Vec::new(), Vec::new());
        for loader in loaders.iter().filter(|loader| !request.asks_for(loader.client())) {
            let client = loader.client();
            match loader.usage(&|path: &Path| self.config.excludes(&files.root, path) || self.leads_to_a_page(path)) {
                usage @ (Usage::Possible | Usage::Certain) if named.is_none() => {
                    profiles.extend(client.built_in_profiles());
                    doubtful.extend((usage == Usage::Possible).then_some(client));
                }
                _ => unchecked.extend(client.built_in_profiles().take(1)),
            }
        }
        Ok(Project {
            files,
            loaders,
            profiles,
            unchecked,
            doubtful,
            start_folders,
            version: request.version,
            respellings: any_disk.respellings(),
            problems,
        })
    }

    /// See [`Self::findings`].
    pub(super) fn findings_on_one_disk(&self, survey: &Survey, rewrites: &[Rewrite]) -> Vec<Finding> {
        let project = survey.project;
        let is_overridden = self.selection.is_overridden;
        let facts = Facts {
            survey,
            project,
            config: self.config,
            tree: self.tree,
            rewrites,
            removals: self.removals,
            is_overridden,
        };
        let checked: Vec<_> = clients::ALL.iter().filter(|plugin| project.is_checked(plugin.client())).collect();
        let by_client = threads::map(&checked, project.files().len(), |plugin| plugin.check(&facts));
        lint::lint(&facts, by_client.into_iter().flatten().collect())
    }
}
