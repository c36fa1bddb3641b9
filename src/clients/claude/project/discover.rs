//! The names that Claude Code looks for in one folder.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::{Stray, StrayKind};
use crate::clients::claude::{AGENTS_MD, CLAUDE_FOLDER, CLAUDE_LOCAL_MD, CLAUDE_MD, Folder, RULES_FOLDER, limits};
use crate::error::Error;
use crate::model::{Reader, Reference};
use crate::paths;
use crate::tree::{Kind, Node, Resolved};

/// A link can point a rules folder at a whole disk.
const MAX_ENTRIES: usize = 200_000;

/// A folder as it is named, and where it really is.
pub(super) struct Place<'a> {
    pub named: PathBuf,
    real: PathBuf,
    /// What the walk saw there. Most names that are looked for are absent, and this says so at once.
    listed: Option<&'a Node>,
}

pub(super) struct Discovery<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub strays: Vec<Stray>,
}

impl<'a> Discovery<'_, 'a> {
    /// What a project's folder, or one above it, offers. `None` if nothing.
    pub fn folder(&mut self, path: PathBuf) -> Option<Folder> {
        let place = self.place(path)?;
        let mut folder = Folder {
            claude: self.named(&place, CLAUDE_MD).into_iter().collect(),
            local: self.named(&place, CLAUDE_LOCAL_MD),
            agents: self.named(&place, AGENTS_MD).into_iter().collect(),
            ..Folder::default()
        };
        for inner in self.subfolders(&place, CLAUDE_FOLDER, &mut folder.rules) {
            folder.claude.extend(self.named(&inner, CLAUDE_MD));
            folder.agents.extend(self.named(&inner, AGENTS_MD));
            self.rules(&inner, &mut folder.rules);
            if self.look(&inner, CLAUDE_LOCAL_MD).is_some() {
                self.strays
                    .push(Stray { path: inner.named.join(CLAUDE_LOCAL_MD), kind: StrayKind::LocalInClaudeFolder });
            }
        }
        let is_empty = folder.entries().next().is_none();
        (!is_empty).then_some(Folder { path: place.named, ..folder })
    }

    pub fn user_folder(&mut self, config_folder: &Path) -> Option<Folder> {
        let place = self.place(config_folder.to_owned())?;
        let mut folder = Folder { claude: self.named(&place, CLAUDE_MD).into_iter().collect(), ..Folder::default() };
        self.rules(&place, &mut folder.rules);
        Some(Folder { path: place.named, ..folder })
    }

    pub fn managed_folder(&mut self, path: &Path) -> Option<Folder> {
        let Folder { path, claude, rules, .. } = self.folder(path.to_owned())?;
        Some(Folder { path, claude, rules, ..Folder::default() })
    }

    pub fn place(&self, named: PathBuf) -> Option<Place<'a>> {
        let listed = self.reader.finder.listed(&named);
        if listed.is_some() {
            return Some(Place { real: named.clone(), named, listed });
        }
        match self.reader.finder.resolve(&named) {
            Ok(Resolved::Found(real, Kind::Folder)) => Some(self.place_at(named, real)),
            _ => None,
        }
    }

    pub fn place_at(&self, named: PathBuf, real: PathBuf) -> Place<'a> {
        Place { listed: self.reader.finder.listed(&real), named, real }
    }

    /// Where an entry of a folder leads, or `None` if the folder has no such entry.
    pub fn look(&self, place: &Place, name: impl AsRef<Path>) -> Option<io::Result<Resolved>> {
        let sought = name.as_ref().as_os_str();
        let listed = match place.listed.map(|folder| (folder, folder.child(sought))) {
            Some((folder, None)) if folder.children_spelled_like(sought).is_empty() => return None,
            Some((_, Some(child))) => Some(child.kind),
            // Only the tree knows whether another spelling will do.
            _ => None,
        };
        match listed {
            Some(kind) if kind != Kind::Link => Some(Ok(Resolved::Found(paths::child(&place.real, &name), kind))),
            _ => self.reader.finder.entry(&place.real, name.as_ref()),
        }
    }

    pub fn named(&mut self, place: &Place, name: &str) -> Option<Reference> {
        let found = self.look(place, name)?;
        Some(self.reader.reference(paths::child(&place.named, name), found))
    }

    /// The folder of this name, and those that some disks merge with it.
    fn subfolders(&mut self, place: &Place, name: &str, rules: &mut Vec<Reference>) -> Vec<Place<'a>> {
        let Some(first) = self.subfolder(place, name, rules) else { return Vec::new() };
        let merged = self.reader.finder.tree.merged_folders(&paths::child(&place.real, name));
        [first].into_iter().chain(merged.into_iter().map(|real| self.place_at(place.named.join(name), real))).collect()
    }

    /// A folder on the way to rules. A link that leads elsewhere is recorded among them, as the cause of their absence.
    fn subfolder(&mut self, place: &Place, name: &str, rules: &mut Vec<Reference>) -> Option<Place<'a>> {
        match self.look(place, name)? {
            Ok(Resolved::Found(real, Kind::Folder)) => return Some(self.place_at(place.named.join(name), real)),
            Ok(Resolved::Found(..)) => {
                self.strays.push(Stray { path: place.named.join(name), kind: StrayKind::NotAFolder });
            }
            found => rules.push(self.reader.reference(place.named.join(name), found)),
        }
        None
    }

    fn rules(&mut self, claude_folder: &Place, rules: &mut Vec<Reference>) {
        let tops = self.subfolders(claude_folder, RULES_FOLDER, rules);
        for (named, found) in self.files_under(tops) {
            rules.extend(self.rule(named, found));
        }
    }

    /// The names in a folder.
    pub fn list(&mut self, place: &Place) -> Vec<OsString> {
        let entries = self.reader.finder.tree.list(&place.real).unwrap_or_else(|cause| {
            self.reader.problems.push(Error::file(&place.named, cause));
            Vec::new()
        });
        entries.into_iter().map(|(name, _)| name).collect()
    }

    /// All that is not a folder below these, as it is named and as it is found. Links to folders are followed.
    pub fn files_under(&mut self, mut pending: Vec<Place<'a>>) -> Vec<(PathBuf, io::Result<Resolved>)> {
        let Some(top) = pending.first().map(|place| place.named.clone()) else { return Vec::new() };
        pending.reverse();
        let (mut files, mut entered, mut seen) = (Vec::new(), HashSet::new(), 0);
        while let Some(place) = pending.pop() {
            if !entered.insert(place.real.clone()) {
                continue;
            }
            let names = self.list(&place);
            seen += names.len();
            if seen > MAX_ENTRIES {
                self.reader
                    .problems
                    .push(Error::file(&top, format!("holds more than {MAX_ENTRIES} files and folders")));
                break;
            }
            let first_new = pending.len();
            for name in names {
                let named = place.named.join(&name);
                match self.look(&place, &name) {
                    Some(Ok(Resolved::Found(real, Kind::Folder))) => pending.push(self.place_at(named, real)),
                    Some(found) => files.push((named, found)),
                    None => {}
                }
            }
            pending[first_new..].reverse();
        }
        files
    }

    fn rule(&mut self, named: PathBuf, found: io::Result<Resolved>) -> Option<Reference> {
        let is_markdown = named.as_os_str().as_encoded_bytes().ends_with(b".md");
        let kind = match &found {
            // The client turns names into text, and then cannot open this one.
            _ if is_markdown && named.file_name().is_some_and(|name| name.to_str().is_none()) => StrayKind::NameNotUtf8,
            // It resolves a rule's link before it judges the extension.
            Ok(Resolved::Found(real, Kind::File)) if is_markdown && !limits().loads_extension_of(real) => {
                return Some(Reference::refused(named));
            }
            _ if is_markdown => return Some(self.reader.reference(named, found)),
            Ok(Resolved::Found(..)) => match paths::extension(&named)?.as_str() {
                "md" | "mdc" | "mdx" | "markdown" | "txt" => StrayKind::RuleExtension,
                _ => return None,
            },
            // A link that we cannot follow may well be to a folder of rules.
            _ => return named.extension().is_none().then(|| self.reader.reference(named, found)),
        };
        self.strays.push(Stray { path: named, kind });
        None
    }
}
