//! Has git convert stored files as a checkout would.
//!
//! Git checks them out into a scratch folder, from a scratch index that holds only them and their attribute files.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::attributes::{self, Attributes};
use super::file::read_regular_file;
use super::git_config::{GitConfig, Smudge};
use super::program::{feed, first_line};
use super::spelling::key;
use super::{Allowance, Contents, Git, Repository, lfs};
use crate::text::Bytes;

const GIT_CRYPT_HEADER: &[u8] = b"\0GITCRYPT\0";

/// A regular file in the index or in a commit.
#[derive(Clone, Copy)]
pub(super) struct Stored<'a> {
    pub path: &'a Path,
    pub object: &'a str,
}

/// A private folder, with an index of its own, that git checks files out into.
pub(super) struct Scratch<'a> {
    git: &'a Git,
    repository: &'a Repository,
    config: &'a GitConfig,
    folder: TempDir,
    /// An empty folder. Git would prefer the attribute files of the real work tree to those of the index.
    work_tree: PathBuf,
}

impl<'a> Scratch<'a> {
    pub fn new(git: &'a Git, repository: &'a Repository, config: &'a GitConfig) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        // A filter may decrypt what it writes.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("loadlint-").tempdir()?;
        let work_tree = folder.path().join("empty");
        std::fs::create_dir(&work_tree)?;
        Ok(Self { git, repository, config, folder, work_tree })
    }

    /// Replaces each blob that git converts with what it becomes.
    pub fn convert(
        &self,
        attribute_files: &[Stored],
        files: &mut [(Stored, &mut io::Result<Contents>)],
        limit: Bytes,
    ) -> io::Result<()> {
        let stored: Vec<Stored> = files.iter().map(|(file, _)| *file).collect();
        self.fill_index(attribute_files.iter().chain(&stored))?;
        let attributes = self.attributes(&stored)?;
        let is_converted = |index: &usize| {
            let is_pointer = matches!(&*files[*index].1, Ok(blob) if lfs::is_pointer(blob));
            attributes[*index].converts(self.config) && !(is_pointer && attributes[*index].filter.is_some())
        };
        let converted: Vec<usize> = (0..files.len()).filter(is_converted).collect();
        let complaint = self.check_out(converted.iter().map(|&index| &stored[index]))?;

        let allowance = Allowance::default();
        for index in converted {
            let written =
                self.output().join(stored[index].path.strip_prefix(&self.repository.top).map_err(io::Error::other)?);
            *files[index].1 = read_regular_file(&written, limit, &allowance).map_err(|cause| match cause.kind() {
                io::ErrorKind::NotFound => io::Error::other(format!("git cannot check it out: {complaint}")),
                _ => cause,
            });
        }
        for ((file, contents), attributes) in files.iter_mut().zip(&attributes) {
            let (Some(filter), Ok(written)) = (&attributes.filter, &**contents) else { continue };
            if lfs::is_pointer(written) || (filter == lfs::FILTER && self.config.only_cleans(filter)) {
                **contents = lfs::content(self.git, file.path, file.object, written, limit, &allowance);
            } else if matches!(written, Contents::Bytes(bytes) if bytes.starts_with(GIT_CRYPT_HEADER)) {
                **contents = Err(io::Error::other(
                    "it is encrypted, so its text is not known: run `git-crypt unlock`, or exclude it in loadlint.toml",
                ));
            }
        }
        Ok(())
    }

    fn fill_index<'s>(&self, files: impl Iterator<Item = &'s Stored<'s>>) -> io::Result<()> {
        let entries = files.flat_map(|file| [b"100644 ", file.object.as_bytes(), b"\t", &self.name(file)].concat());
        self.run(&["update-index", "-z", "--index-info"], &entries.collect::<Vec<u8>>()).map(drop)
    }

    fn attributes(&self, files: &[Stored]) -> io::Result<Vec<Attributes>> {
        let arguments = [&["check-attr", "--cached", "--stdin", "-z"][..], &attributes::NAMES].concat();
        let names: Vec<u8> = files.iter().flat_map(|file| self.name(file)).collect();
        let attributes = Attributes::parse_all(&self.run(&arguments, &names)?);
        if attributes.len() != files.len() {
            return Err(io::Error::other("`git check-attr` stopped early"));
        }
        Ok(attributes)
    }

    /// Writes the files under [`Self::output`]. Gives git's complaint, which explains any that is then missing.
    fn check_out<'s>(&self, files: impl Iterator<Item = &'s Stored<'s>>) -> io::Result<String> {
        let names: Vec<u8> = files.flat_map(|file| self.name(file)).collect();
        if names.is_empty() {
            return Ok(String::new());
        }
        let mut command = self.command();
        // A filter's command may name a script in the real work tree, or ask git about that tree.
        const IN_REAL_TOP: &str = r#"cd "$LOADLINT_TOP" || exit; GIT_WORK_TREE=$LOADLINT_TOP; unset GIT_INDEX_FILE;"#;
        command.env("LOADLINT_TOP", &self.repository.top);
        for Smudge { filter, key, shell_line } in self.config.smudges() {
            command.arg("-c").arg(format!("{key}={IN_REAL_TOP} {shell_line}"));
            // Otherwise git writes the stored form when a filter fails.
            command.arg("-c").arg(format!("filter.{filter}.required=true"));
        }
        command.args(["checkout-index", "--force", "--stdin", "-z", "--prefix"]).arg(self.output().join(""));
        // Git LFS would download what it lacks.
        Ok(first_line(&feed(command.env("GIT_LFS_SKIP_SMUDGE", "1"), &names)?.stderr))
    }

    fn output(&self) -> PathBuf {
        self.folder.path().join("files")
    }

    /// The file's path from the top, as `-z` takes it.
    fn name(&self, file: &Stored) -> Vec<u8> {
        let mut name = key(&self.repository.top, file.path).unwrap_or_default();
        name.push(0);
        name
    }

    fn run(&self, arguments: &[&str], input: &[u8]) -> io::Result<Vec<u8>> {
        let output = feed(self.command().args(arguments), input)?;
        if output.status.success() { Ok(output.stdout) } else { Err(io::Error::other(first_line(&output.stderr))) }
    }

    fn command(&self) -> Command {
        let mut command = self.git.command(&["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"]);
        // Writing an index runs a hook, and this folder has none.
        command.arg("-c").arg(format!("core.hooksPath={}", self.folder.path().display()));
        command.current_dir(&self.work_tree).env("GIT_WORK_TREE", &self.work_tree);
        command.env("GIT_DIR", self.repository.own_folder()).env("GIT_INDEX_FILE", self.folder.path().join("index"));
        command
    }
}
