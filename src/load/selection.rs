//! What a command models: a client version and some profiles.

use std::path::PathBuf;

use crate::config::Config;
use crate::error::Result;
use crate::profile::{self, BuiltIn, Client, Profile};
use crate::project::{Project, Reach, Request, codex};
use crate::tree::Tree;

#[derive(Clone, Debug)]
pub struct Selection {
    pub client: Client,
    /// The profiles that the command line or the config names. Otherwise the project decides.
    pub named: Option<Vec<Profile>>,
    /// Whether the command line departs from what the project itself checks.
    pub is_overridden: bool,
}

impl Selection {
    /// What the project itself checks.
    pub fn of(config: &Config) -> Self {
        Self {
            client: config.client.unwrap_or_else(Client::verified),
            named: config.profiles.clone(),
            is_overridden: false,
        }
    }

    /// The request for the whole project, as every machine sees it.
    pub fn request<'a>(&self, config: &'a Config, also: &'a [PathBuf]) -> Request<'a> {
        let reach = Reach::Everything { start_folders: &config.start_folders };
        let codex = self.named.as_ref().is_none_or(|named| named.iter().any(Profile::is_codex));
        Request { client: self.client, reach, machine: None, codex, also }
    }

    pub fn project(&self, tree: &dyn Tree, config: &Config) -> Result<Project> {
        Project::build(tree, &self.request(config, &[]))
    }

    /// Unless some are named: those of Claude Code, and Codex if the project has a file for it.
    pub fn profiles(&self, project: &Project, config: &Config) -> Vec<Profile> {
        self.named.clone().unwrap_or_else(|| {
            let mut for_codex = project.folders.iter().flat_map(|folder| &folder.codex);
            let has_codex = for_codex.any(|entry| !config.excludes(&project.root, &entry.path));
            profile::built_in()
                .iter()
                .map(BuiltIn::profile)
                .filter(|profile| has_codex || !profile.is_codex())
                .collect()
        })
    }

    /// Whether the team has shown that it uses Codex. An AGENTS.md alone may be there for another tool.
    pub fn is_sure_of_codex(&self, tree: &dyn Tree) -> bool {
        self.named.is_some() || matches!(tree.kind(&tree.root().join(codex::FOLDER)), Ok(Some(_)))
    }
}
