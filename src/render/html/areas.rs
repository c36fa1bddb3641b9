//! The tree that the treemap draws: groups, folders, files and sections, each with the sum of its parts.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::escape::shortened;
use crate::render::terminal::inert;
use crate::text::{Chars, counted};

#[derive(PartialEq, Serialize)]
pub(super) struct Area {
    kind: Kind,
    /// Already inert.
    name: String,
    pub arrives: Chars,
    #[serde(skip_serializing_if = "is_zero")]
    pub lost: Chars,
    /// A few words more, such as where the cut is.
    #[serde(skip_serializing_if = "String::is_empty")]
    note: String,
    /// The largest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Area>,
    #[serde(skip)]
    files: usize,
}

/// The first five are the groups at the top. The style sheet has a colour for each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Launch,
    Personal,
    Demand,
    Subfolder,
    Use,
    Folder,
    File,
    Section,
    Listing,
    /// Stands for areas that are not drawn one by one.
    Rest,
}

/// Where there is no room for all areas, those that lose text stay, and then the largest.
type Rank = (bool, Chars);

fn is_zero(chars: &Chars) -> bool {
    chars.0 == 0
}

impl Area {
    pub fn new(kind: Kind, name: &str, arrives: Chars, lost: Chars, note: String) -> Self {
        let (name, files) = (inert(&shortened(name)).into_owned(), usize::from(kind == Kind::File));
        Self { kind, name, arrives, lost, note, parts: Vec::new(), files }
    }

    /// An area that is the sum of its parts.
    pub fn of_parts(kind: Kind, name: &str, parts: Vec<Self>) -> Self {
        let (arrives, lost) = (parts.iter().map(|it| it.arrives).sum(), parts.iter().map(|it| it.lost).sum());
        let files = parts.iter().map(|part| part.files).sum();
        let note = if files > 0 { counted(files, "file") } else { String::new() };
        Self { files, ..Self::new(kind, name, arrives, lost, note) }.divided(parts)
    }

    /// The parts must add up to this area.
    pub fn divided(mut self, mut parts: Vec<Self>) -> Self {
        parts.retain(|part| part.size() > Chars(0));
        parts.sort_by_key(|part| Reverse(part.size()));
        self.parts = parts;
        self
    }

    pub fn size(&self) -> Chars {
        self.arrives + self.lost
    }

    fn rank(&self) -> Rank {
        (self.lost > Chars(0), self.size())
    }

    /// Keeps the `most` areas that matter most, at any depth. Each sum stays what it was.
    pub fn pruned(mut self, most: usize) -> Self {
        let mut ranks = Vec::new();
        self.add_ranks(&mut ranks);
        if ranks.len() > most {
            // No part outranks the area that holds it, so one threshold serves every depth.
            let (above, &mut threshold, _) = ranks.select_nth_unstable_by_key(most, |&rank| Reverse(rank));
            let mut ties = above.iter().filter(|&&rank| rank == threshold).count();
            self.prune(threshold, &mut ties);
        }
        self
    }

    fn add_ranks(&self, ranks: &mut Vec<Rank>) {
        for part in &self.parts {
            ranks.push(part.rank());
            part.add_ranks(ranks);
        }
    }

    /// `ties` is how many more areas may stay that rank exactly at the threshold.
    fn prune(&mut self, threshold: Rank, ties: &mut usize) {
        let (mut kept, mut rest): (Vec<Self>, Vec<Self>) = self.parts.drain(..).partition(|part| {
            let wins_tie = part.rank() == threshold && *ties > 0;
            *ties -= usize::from(wins_tie);
            wins_tie || part.rank() > threshold
        });
        if kept.is_empty() {
            return;
        }
        kept.iter_mut().for_each(|part| part.prune(threshold, ties));
        if rest.len() > 1 {
            let name = match rest.iter().map(|part| part.files).sum() {
                0 => counted(rest.len(), "more section"),
                files => counted(files, "more file"),
            };
            rest = vec![Self { note: String::new(), ..Self::of_parts(Kind::Rest, &name, rest) }];
        }
        kept.extend(rest.into_iter().map(|part| Self { parts: Vec::new(), ..part }));
        kept.sort_by_key(|part| Reverse(part.size()));
        self.parts = kept;
    }
}

/// Files, sorted into their folders.
#[derive(Default)]
pub(super) struct Folder<'a> {
    folders: BTreeMap<&'a str, Folder<'a>>,
    files: Vec<Area>,
}

impl<'a> Folder<'a> {
    /// `file` gets the last part of `path` as its name.
    pub fn add(&mut self, path: &'a str, file: impl FnOnce(&str) -> Area) {
        let mut names = path.split('/');
        let name = names.next_back().unwrap_or_default();
        names.fold(self, |folder, name| folder.folders.entry(name).or_default()).files.push(file(name));
    }

    pub fn into_areas(self) -> Vec<Area> {
        let folders = self.folders.into_iter().map(|(name, folder)| {
            // A folder that holds one thing would only cost a click, so the two share an area.
            match <[Area; 1]>::try_from(folder.into_areas()) {
                Ok([only]) => Area { name: shortened(&format!("{}/{}", inert(name), only.name)).into_owned(), ..only },
                Err(parts) => Area::of_parts(Kind::Folder, &format!("{name}/"), parts),
            }
        });
        folders.chain(self.files).collect()
    }
}
