//! A case's tree on disk: `repo/` and `home/` side by side in a temporary folder.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use loadlint::paths::slashed;
use loadlint::real_path;
use tempfile::TempDir;

use super::Result;
use super::case::{Case, Content};
use super::load::Load;

pub struct Scratch {
    pub base: PathBuf,
    /// A fresh git repository.
    pub root: PathBuf,
    pub home: PathBuf,
    pub start: PathBuf,
    env: BTreeMap<String, String>,
    _folder: TempDir,
}

impl Scratch {
    pub fn new(case: &Case) -> Result<Self> {
        // The default name starts with a dot, which globs over absolute paths may treat specially.
        let folder = tempfile::Builder::new().prefix("case-").tempdir()?;
        let base = real_path(folder.path())?;
        let (root, home) = (base.join("repo"), base.join("home"));
        fs::create_dir(&root)?;
        fs::create_dir(&home)?;
        let mut scratch = Self { start: root.clone(), base, root, home, env: BTreeMap::new(), _folder: folder };

        if !case.files.contains_key(".git") {
            let git = scratch.command("git").args(["init", "--quiet", "--template="]).output();
            let git = git.map_err(|error| format!("git: {error}"))?;
            if !git.status.success() {
                return Err(format!("git init: {}", String::from_utf8_lossy(&git.stderr)).into());
            }
        }
        for (path, content) in &case.files {
            scratch.write(path, content).map_err(|error| format!("cannot write {path:?}: {error}"))?;
        }
        scratch.start = scratch.path(&case.start);
        scratch.create_folder(&scratch.start)?;
        scratch.env = case.env.iter().map(|(name, value)| (name.clone(), scratch.expand(value))).collect();
        Ok(scratch)
    }

    /// A command that runs in the start folder and inherits only what it takes to find and start a program.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.start).stdin(Stdio::null()).env_clear();
        command.envs(["PATH", "SYSTEMROOT"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.env("HOME", &self.home).envs(&self.env);
        if cfg!(windows) {
            command.env("USERPROFILE", self.env.get("HOME").map_or(self.home.as_os_str(), OsStr::new));
        }
        command
    }

    /// The absolute form of a path in a case. Links stay unresolved.
    pub fn path(&self, path: &str) -> PathBuf {
        let mut absolute = PathBuf::new();
        for component in self.root.join(self.expand(path)).components() {
            match component {
                Component::ParentDir => drop(absolute.pop()),
                other => absolute.push(other),
            }
        }
        absolute
    }

    /// `path` as seen from the root, with `..` when it lies outside.
    pub fn relative(&self, path: &Path) -> String {
        let shared = self.root.components().zip(path.components()).take_while(|(a, b)| a == b).count();
        let up = self.root.components().skip(shared).map(|_| "..".into());
        let down = path.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
        up.chain(down).collect::<Vec<_>>().join("/")
    }

    /// Recorded loads, with this tree's folders in place of the placeholders.
    pub fn expected(&self, recorded: &[Load]) -> Vec<Load> {
        let expand = |load: &Load| Load {
            path: self.relative(&self.path(&load.path)),
            text: load.text.as_deref().map(|text| self.expand(text)),
            ..load.clone()
        };
        recorded.iter().map(expand).collect()
    }

    /// Loads seen in this tree, in the form that a case keeps.
    pub fn recordable(&self, seen: Vec<Load>) -> Vec<Load> {
        let contract = |load: Load| Load {
            path: self.contract(&load.path),
            text: load.text.as_deref().map(|text| self.contract(text)),
            ..load
        };
        seen.into_iter().map(Load::abridged).map(contract).collect()
    }

    /// Each placeholder and its value, a value before any that it contains.
    fn placeholders(&self) -> [(&'static str, String); 4] {
        let [root, home, base] = [&self.root, &self.home, &self.base].map(|path| slashed(path));
        let slug = root.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        [("{root-slug}", slug), ("{root}", root), ("{home}", home), ("{base}", base)]
    }

    fn expand(&self, text: &str) -> String {
        self.placeholders().iter().fold(text.to_owned(), |text, (name, value)| text.replace(name, value))
    }

    fn contract(&self, text: &str) -> String {
        self.placeholders().iter().fold(text.to_owned(), |text, (name, value)| text.replace(value, name))
    }

    fn write(&self, path: &str, content: &Content) -> Result<()> {
        let path = self.path(path);
        self.create_folder(path.parent().ok_or("it has no folder")?)?;
        let bytes = match content {
            Content::Link { link } => return Ok(symlink(self.expand(link), path)?),
            Content::Text(text) => with_native_trust_keys(self.expand(text)).into_bytes(),
            Content::Pieces(pieces) => {
                pieces.iter().map(|(text, count)| self.expand(text).repeat(*count)).collect::<String>().into_bytes()
            }
            Content::Bytes { hex } => (0..hex.len())
                .step_by(2)
                .map(|at| Ok(u8::from_str_radix(hex.get(at..at + 2).ok_or("half a byte of hex")?, 16)?))
                .collect::<Result<_>>()?,
        };
        // A new file only, so that a write never passes through a link.
        Ok(std::io::Write::write_all(&mut fs::File::create_new(path)?, &bytes)?)
    }

    fn create_folder(&self, folder: &Path) -> Result<()> {
        let existing = folder.ancestors().find_map(|ancestor| real_path(ancestor).ok());
        if !existing.is_some_and(|real| real.starts_with(&self.base)) {
            return Err(format!("{} is outside the scratch folder", folder.display()).into());
        }
        Ok(fs::create_dir_all(folder)?)
    }
}

/// Codex compares the key of a `[projects."FOLDER"]` table as text, so on Windows it must have backslashes.
fn with_native_trust_keys(text: String) -> String {
    if !cfg!(windows) {
        return text;
    }
    let native = |line: &str| if line.starts_with("[projects.\"") { line.replace('/', r"\\") } else { line.to_owned() };
    text.split_inclusive('\n').map(native).collect()
}

#[cfg(unix)]
pub(super) use std::os::unix::fs::symlink;
#[cfg(windows)]
pub(super) use std::os::windows::fs::symlink_file as symlink;
