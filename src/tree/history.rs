//! Asking git what changed: between two versions of the project, and in each commit of a range.

use std::path::PathBuf;

use super::spelling::os_string;
use super::{Git, Kind};
use crate::error::{Error, Result};
use crate::paths;

/// Renames are left out, since git's measure of likeness misses a file that was also cut short.
const RAW: [&str; 5] = ["--raw", "--no-abbrev", "--no-renames", "--relative", "-z"];

/// One version of the whole project.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Revision<'a> {
    Commit(&'a str),
    Index,
    WorkTree,
}

/// A path that is not the same in two revisions.
#[derive(Clone)]
pub struct Difference {
    pub path: PathBuf,
    pub before: Option<Blob>,
    pub after: Option<Blob>,
}

/// A file or a link, as git holds it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Blob {
    is_link: bool,
    /// All zeros for a file in the work tree.
    id: String,
}

impl Blob {
    fn parse(mode: &str, id: &str) -> Option<Self> {
        let is_link = mode == "120000";
        (is_link || mode.starts_with("100")).then(|| Self { is_link, id: id.to_owned() })
    }

    pub fn kind(&self) -> Kind {
        if self.is_link { Kind::Link } else { Kind::File }
    }
}

pub struct Commit {
    pub id: String,
    /// Each parent, and how this commit differs from it.
    pub parents: Vec<(String, Vec<Difference>)>,
}

impl Git {
    /// The tracked paths that differ. For the work tree, a file that was only touched may be among them.
    pub fn differences(&self, from: &str, to: Revision) -> Result<Vec<Difference>> {
        let (command, revisions): (&[&str], &[&str]) = match to {
            Revision::Commit(to) => (&["diff-tree", "-r"], &[from, to]),
            Revision::Index => (&["diff-index", "--cached"], &[from]),
            Revision::WorkTree => (&["diff-index"], &[from]),
        };
        let output = self.run(&[command, &RAW, revisions, &["--"]].concat())?;
        Ok(self.parse_raw(&output).into_iter().flat_map(|(_, differences)| differences).collect())
    }

    /// The commits that `tip` has and `base` lacks, parents first.
    pub fn commits_between(&self, base: &str, tip: &str) -> Result<Vec<Commit>> {
        let log = ["log", "--reverse", "--topo-order", "--no-show-signature", "--encoding=UTF-8", "--format=%H %P"];
        let output = self.run(&[&log[..], &RAW, &[&format!("{base}..{tip}"), "--"]].concat())?;
        let mut commits = Vec::new();
        for (header, differences) in self.parse_raw(&output) {
            let ids: Vec<&str> = header.split_whitespace().collect();
            let parents = match ids[..] {
                [] | [_] => continue,
                [_, parent] => vec![(parent.to_owned(), differences)],
                // `log` prints no differences for a merge.
                [id, ref parents @ ..] => parents
                    .iter()
                    .map(|&parent| Ok((parent.to_owned(), self.differences(parent, Revision::Commit(id))?)))
                    .collect::<Result<_>>()?,
            };
            commits.push(Commit { id: ids[0].to_owned(), parents });
        }
        Ok(commits)
    }

    /// Where two commits parted, if they share history.
    pub fn common_ancestor(&self, one: &str, other: &str) -> Result<Option<String>> {
        match self.run(&["merge-base", "--end-of-options", one, other]) {
            Ok(id) => Ok(Some(String::from_utf8_lossy(id.trim_ascii()).into_owned())),
            Err(Error::File { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The files with text that a commit would leave out: new ones that are not ignored, and edited ones.
    pub fn unstaged_files(&self) -> Result<Vec<PathBuf>> {
        let output = self.run(&["ls-files", "--others", "--modified", "--exclude-standard", "-z"])?;
        let names = output.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| paths::join(self.root(), os_string(name))).collect())
    }

    /// Each header line with the differences below it. Those before any header come under an empty one.
    fn parse_raw(&self, output: &[u8]) -> Vec<(String, Vec<Difference>)> {
        let (mut groups, mut group) = (Vec::new(), (String::new(), Vec::new()));
        let mut fields = output.split(|&byte| byte == 0);
        while let Some(field) = fields.next() {
            let field = String::from_utf8_lossy(field.trim_ascii());
            let Some(record) = field.strip_prefix(':') else {
                groups.push(std::mem::replace(&mut group, (field.into_owned(), Vec::new())));
                continue;
            };
            let parts: Vec<&str> = record.split(' ').collect();
            if let ([old_mode, new_mode, old_id, new_id, _], Some(name)) = (&parts[..], fields.next()) {
                group.1.push(Difference {
                    path: paths::join(self.root(), os_string(name)),
                    before: Blob::parse(old_mode, old_id),
                    after: Blob::parse(new_mode, new_id),
                });
            }
        }
        groups.push(group);
        groups
    }
}
