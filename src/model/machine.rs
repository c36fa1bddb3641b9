//! One user's surroundings, as far as they change what a client loads.

use std::collections::HashMap;
use std::path::PathBuf;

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
