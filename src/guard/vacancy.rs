//! What was there, but empty, before `install` filled it.
//!
//! `uninstall` removes whatever it leaves empty. A settings file cannot show which of those things the user had
//! before, and a mark in it would be litter in a shared file. So a note in the user's cache lists them.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Store;
use super::content::Digest;
use crate::error::{Error, Result};

/// It holds only brackets, white space and the names of events, so none of the user's settings.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Vacancies {
    pub folder: bool,
    /// The text of a file that was blank.
    pub(super) file: Option<String>,
    /// The keys that lead to each empty object or list, and how it was written.
    pub(super) containers: Vec<(Vec<String>, String)>,
}

impl Vacancies {
    pub fn recall(store: &Store, settings: &Path) -> Self {
        let note = fs::read(note_path(store, settings)).unwrap_or_default();
        serde_json::from_slice(&note).unwrap_or_default()
    }

    /// Replaces the note for this settings file. With nothing to remember, there is no note.
    pub fn remember(&self, store: &Store, settings: &Path) -> Result<()> {
        let path = note_path(store, settings);
        let write = || {
            if *self != Self::default() {
                store.make_folder()?;
                fs::write(&path, serde_json::to_vec(self)?)?;
            } else if path.exists() {
                fs::remove_file(&path)?;
            }
            Ok(())
        };
        write().map_err(|cause: std::io::Error| Error::file(&path, cause))
    }

    pub(super) fn container(&self, keys: &[&str]) -> Option<&str> {
        self.containers.iter().find(|(path, _)| path == keys).map(|(_, written)| written.as_str())
    }
}

fn note_path(store: &Store, settings: &Path) -> PathBuf {
    store.folder.join(format!("{}.install", Digest::of_file(settings)))
}
