//! What a command models: a version of Claude Code and some profiles.

use crate::clients::{self, claude};
use crate::config::{Config, CustomLimit};
use crate::error::{Error, Result, suggest};
use crate::model::Profile;
use crate::tree::Tree;
use crate::version::Version;

#[derive(Clone, Debug)]
pub struct Selection {
    pub version: Version,
    /// The profiles that the command line or the config names. Otherwise those of each client that the project uses.
    pub named: Option<Vec<Profile>>,
    /// Whether the command line departs from what the project itself checks.
    pub is_overridden: bool,
}

impl Selection {
    /// What the project itself checks.
    pub fn of(config: &Config) -> Self {
        let named = |names: &Vec<String>| names.iter().filter_map(|name| profile_named(config, name).ok()).collect();
        Self {
            version: config.client.unwrap_or_else(claude::verified_version),
            named: config.profiles.as_ref().map(named),
            is_overridden: false,
        }
    }

    /// Adds the built-in profiles of each client that has none here.
    pub fn add_every_client(&mut self) {
        let named = self.named.get_or_insert_default();
        let is_missing = |profile: &Profile| named.iter().all(|other| other.client != profile.client);
        let missing: Vec<Profile> = clients::built_in_profiles().filter(is_missing).collect();
        named.extend(missing);
    }
}

/// The config in the tree's root, or the defaults if it has none.
pub fn load_config(tree: &dyn Tree) -> Result<Config> {
    Config::load(tree, || clients::built_in_profiles().map(|profile| profile.name).collect())
}

/// The built-in profiles, then the project's own, which are all of Claude Code.
pub fn known_profiles(config: &Config) -> Vec<Profile> {
    let custom = config.custom_profiles.iter().map(|(name, limit)| match *limit {
        CustomLimit::Cap(cap) => claude::profile_with_cap(name.clone(), cap),
        CustomLimit::Window(window) => claude::profile_with_window(name.clone(), window),
    });
    clients::built_in_profiles().chain(custom).collect()
}

pub fn profile_named(config: &Config, name: &str) -> Result<Profile> {
    let all = known_profiles(config);
    all.iter().find(|profile| profile.name == name).cloned().ok_or_else(|| {
        Error::with_help(format!("unknown profile `{name}`"), suggest(name, all.iter().map(|it| it.name.as_str())))
    })
}
