//! A project as its clients see it: the files, and a loader for each client.

use std::any::Any;
use std::ops::Deref;
use std::path::PathBuf;

use super::{Client, Files, Loader, Profile};
use crate::error::Error;
use crate::tree::Respelling;
use crate::version::Version;

pub struct Project {
    pub files: Files,
    pub loaders: Vec<Box<dyn Loader>>,
    /// The profiles that are checked.
    pub profiles: Vec<Profile>,
    /// A profile for each client that is modelled but not checked.
    pub unchecked: Vec<Profile>,
    /// The checked clients that the project may not really use.
    pub doubtful: Vec<&'static Client>,
    /// The folders in which people start. The first is the root, or the start of the one session.
    pub start_folders: Vec<PathBuf>,
    /// Of Claude Code.
    pub version: Version,
    /// The names that were found only because some disks ignore letter case or Unicode form.
    pub respellings: Vec<Respelling>,
    /// What could not be read. A command carries on past these, then exits with 2.
    pub problems: Vec<Error>,
}

impl Project {
    /// The loader of one client, for code that serves that client alone.
    pub fn loader<L: Loader>(&self) -> Option<&L> {
        self.loaders.iter().find_map(|loader| (&**loader as &dyn Any).downcast_ref())
    }

    /// The client must be one that is modelled, as that of any of the project's profiles is.
    pub fn loader_of(&self, client: &Client) -> &dyn Loader {
        &**self.loaders.iter().find(|loader| loader.client() == client).expect("each profile's client has a loader")
    }

    pub fn checked_profiles(&self, client: &Client) -> impl Iterator<Item = &Profile> + Clone {
        self.profiles.iter().filter(move |profile| profile.client == client)
    }

    pub fn is_checked(&self, client: &Client) -> bool {
        self.checked_profiles(client).next().is_some()
    }

    /// The profiles that a client's sessions are played on. There is always one.
    pub fn played_profiles(&self, client: &Client) -> Vec<&Profile> {
        self.profiles.iter().chain(&self.unchecked).filter(|profile| profile.client == client).collect()
    }
}

impl Deref for Project {
    type Target = Files;

    fn deref(&self) -> &Files {
        &self.files
    }
}
