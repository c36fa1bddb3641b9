//! One user's surroundings, as far as they change what a client loads.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::tree::Tree;

#[derive(Clone, Debug)]
pub struct Machine {
    pub home: PathBuf,
    pub variables: Variables,
}

/// Only the variables that a client declares are kept, since others can hold keys.
#[derive(Clone, Debug, Default)]
pub struct Variables(HashMap<&'static str, String>);

impl Variables {
    pub fn from_lookup(names: impl IntoIterator<Item = &'static str>, lookup: impl Fn(&str) -> Option<String>) -> Self {
        Self(names.into_iter().filter_map(|name| Some((name, lookup(name)?))).collect())
    }

    pub fn override_with(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    /// An empty value counts as none.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name).and_then(is_truthy) == Some(true)
    }
}

/// How a switch is read. An unknown value is neither on nor off.
pub fn is_truthy(value: &str) -> Option<bool> {
    match value.trim().to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// In a repository of dotfiles, a client's folder is meant for a home folder, where the client does read it.
pub fn is_copy_of_a_home(tree: &dyn Tree, folder: &Path) -> bool {
    let names = [".bashrc", ".bash_profile", ".zshrc", ".profile", ".gitconfig", ".vimrc"];
    names.iter().any(|name| matches!(tree.kind(&folder.join(name)), Ok(Some(_))))
}
