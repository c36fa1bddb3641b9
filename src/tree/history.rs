//! Asking git what changed: between two versions of the project, and in each commit of a range.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::PathBuf;

use super::blob::{Blob, kind_of_printed_mode};
use super::spelling::os_string;
use super::{Git, Kind};
use crate::error::{Error, Result};
use crate::paths;

/// How the id of an empty file starts, under SHA-1 and SHA-256.
const EMPTY_FILES: [&str; 2] = ["e69de29bb2d1d643", "473a0f4c3be8a936"];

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
    was_submodule: bool,
}

impl Difference {
    /// Make git print differences. Renames are left out: its measure of likeness misses a file that was also cut short.
    pub(super) const OPTIONS: [&str; 5] = ["--raw", "--no-abbrev", "--no-renames", "--relative", "-z"];

    /// What a checkout of the earlier revision has at the path, other than a folder of tracked files.
    pub(super) fn kind_before(&self) -> Option<Kind> {
        if self.was_submodule { Some(Kind::Folder) } else { self.before.as_ref().map(Blob::kind) }
    }
}

pub struct Commit {
    pub id: String,
    /// Each parent, and how this commit differs from it.
    pub parents: Vec<(String, Vec<Difference>)>,
}

impl Git {
    /// The commit that a revision names, if any: `HEAD` names none before the first commit.
    pub fn commit(&self, revision: &str) -> Result<Option<String>> {
        let commit = format!("{revision}^{{commit}}");
        self.ask_for_word(&["rev-parse", "--quiet", "--verify", "--end-of-options", &commit])
    }

    /// Where `HEAD` and `revision` parted.
    pub fn merge_base(&self, revision: &str) -> Result<String> {
        let is_shallow = || self.run(&["rev-parse", "--is-shallow-repository"]).map(|said| said.starts_with(b"true"));
        let (problem, help) = match self.commit(revision)? {
            Some(commit) => match self.common_ancestor("HEAD", &commit)? {
                Some(base) => return Ok(base),
                None => (format!("HEAD and `{revision}` share no history"), "name a branch that HEAD was started from"),
            },
            None => (format!("`{revision}` names no commit here"), "check the name, or fetch it with `git fetch`"),
        };
        if is_shallow()? {
            return Err(Error::with_help(
                format!("{problem}: this is a shallow clone"),
                "give actions/checkout `fetch-depth: 0`, or fetch the history and the other branches:\n  \
                 git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'",
            ));
        }
        Err(Error::with_help(problem, help))
    }

    pub(super) fn is_head(&self, commit: &str) -> bool {
        self.head().is_ok_and(|head| head == Some(commit))
    }

    /// The parents that a commit made now would have: `HEAD`, and those being merged. A first commit has none.
    pub fn next_parents(&self) -> Result<Vec<String>> {
        let head = self.head().map_or_else(|_| self.commit("HEAD"), |head| Ok(head.map(str::to_owned)))?;
        Ok(head.into_iter().chain(self.repository().into_iter().flat_map(|it| it.merge_heads())).collect())
    }

    /// Starts on [`Self::differences`].
    pub fn prepare_differences(&self, from: &str, to: Revision) {
        self.prepare(&self.diff_command(from, to));
    }

    /// The tracked paths that differ. For the work tree git looks at every file, and may list one that was only touched.
    pub fn differences(&self, from: &str, to: Revision) -> Result<Vec<Difference>> {
        self.ask_for_differences(&self.diff_command(from, to))
    }

    fn diff_command<'a>(&self, from: &'a str, to: Revision<'a>) -> Vec<&'a str> {
        let (command, revisions): (&[&str], &[&str]) = match to {
            Revision::Commit(to) => (&["diff-tree", "-r"], &[from, to]),
            // That question is put before the id of `HEAD` is known.
            Revision::Index if from == "HEAD" || self.is_head(from) => (&["diff-index", "--cached"], &["HEAD"]),
            Revision::Index => (&["diff-index", "--cached"], &[from]),
            Revision::WorkTree => (&["diff-index"], &[from]),
        };
        // A setting could otherwise hide that a submodule came or went.
        [command, &Difference::OPTIONS, &["--ignore-submodules=dirty"], revisions, &["--"]].concat()
    }

    pub(super) fn ask_for_differences(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<Difference>> {
        Ok(self.parse_raw(&self.ask(arguments)?.stdout).into_iter().flat_map(|(_, differences)| differences).collect())
    }

    /// The files that `git add --intent-to-add` put in the index. A commit leaves them out.
    pub(super) fn intended_files(&self) -> Result<Vec<PathBuf>> {
        let base = match self.head() {
            Ok(Some(head)) => head.to_owned(),
            _ => self.ask_for_word(&["hash-object", "-t", "tree", "--stdin"])?.unwrap_or_default(),
        };
        // They look like new, empty files.
        let is_empty = |blob: &Blob| EMPTY_FILES.iter().any(|id| blob.id.starts_with(id));
        let mut candidates = self.differences(&base, Revision::Index)?;
        candidates.retain(|file| file.kind_before().is_none() && file.after.as_ref().is_some_and(is_empty));
        if candidates.is_empty() {
            return Ok(Vec::new());
        }
        let command = ["diff-index", "--cached", "--ita-invisible-in-index", "--name-only", "--relative", "-z", &base];
        let staged: HashSet<PathBuf> = self.ask_for_paths(&command)?.into_iter().collect();
        Ok(candidates.into_iter().map(|file| file.path).filter(|path| !staged.contains(path)).collect())
    }

    /// The commits that `tip` has and `base` lacks, parents first.
    pub fn commits_between(&self, base: &str, tip: &str) -> Result<Vec<Commit>> {
        let log = ["log", "--reverse", "--topo-order", "--no-show-signature", "--encoding=UTF-8", "--format=%H %P"];
        let output = self.ask(&[&log[..], &Difference::OPTIONS, &[&format!("{base}..{tip}"), "--"]].concat())?;
        let mut commits = Vec::new();
        for (header, differences) in self.parse_raw(&output.stdout) {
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
        self.ask_for_word(&["merge-base", "--end-of-options", one, other])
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
                    before: blob(old_mode, old_id),
                    after: blob(new_mode, new_id),
                    was_submodule: kind_of_printed_mode(old_mode.as_bytes()) == Some(Kind::Folder),
                });
            }
        }
        groups.push(group);
        groups
    }
}

fn blob(mode: &str, id: &str) -> Option<Blob> {
    let kind = kind_of_printed_mode(mode.as_bytes())?;
    (kind != Kind::Folder).then(|| Blob { is_link: kind == Kind::Link, id: id.to_owned() })
}
