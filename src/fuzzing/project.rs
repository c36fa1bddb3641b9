//! A project that exists only in memory, with a cap so small that short inputs are cut.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::config::Config;
use crate::paths;
use crate::text::Bytes;
use crate::tree::{Contents, Kind, Listing, Overlay, Tree};

pub const CAP: usize = 200;
const ROOT: &str = "/fuzz";
/// The input is divided among these at each NUL.
pub const FILES: [&str; 8] = [
    "a/CLAUDE.md",
    ".claude/rules/r.md",
    "a/b.md",
    "CLAUDE.md",
    "a/c/AGENTS.md",
    "a/c.json",
    ".claude/settings.json",
    "a/x.ts",
];

pub struct Empty(Listing);

impl Default for Empty {
    fn default() -> Self {
        Self(Listing::empty(ROOT.into()))
    }
}

impl Tree for Empty {
    fn root(&self) -> &Path {
        Path::new(ROOT)
    }

    fn kind(&self, path: &Path) -> io::Result<Option<Kind>> {
        Ok((path == self.root()).then_some(Kind::Folder))
    }

    fn link_target(&self, _: &Path) -> io::Result<PathBuf> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn list(&self, _: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        Ok(Vec::new())
    }

    fn read(&self, files: &[&Path], _: Bytes) -> Vec<io::Result<Contents>> {
        files.iter().map(|_| Err(io::ErrorKind::NotFound.into())).collect()
    }

    fn listing(&self) -> Option<&Listing> {
        Some(&self.0)
    }

    fn is_personal(&self, _: &Path) -> bool {
        false
    }

    fn is_tracked(&self, _: &Path) -> bool {
        true
    }
}

pub fn files<'a>(base: &'a Empty, input: &[u8]) -> Overlay<'a> {
    let files = FILES
        .iter()
        .zip(input.split(|&byte| byte == 0))
        .map(|(name, content)| (base.root().join(name), content.to_vec()));
    Overlay::new(base, files.collect::<BTreeMap<_, _>>())
}

/// The input names its own files: each starts with a line `==> PATH`.
pub fn named_files<'a>(base: &'a Empty, input: &[u8]) -> Overlay<'a> {
    let mut files: BTreeMap<PathBuf, Vec<u8>> = BTreeMap::new();
    let mut current = None;
    for line in input.split_inclusive(|&byte| byte == b'\n') {
        if let Some(name) = line.strip_prefix(b"==> ") {
            let path = paths::join(base.root(), String::from_utf8_lossy(name.trim_ascii()).as_ref());
            let is_taken = files.keys().any(|other| other.starts_with(&path) || path.starts_with(other));
            let is_inside = paths::is_within(base.root(), &path) && path != base.root();
            current = (is_inside && !is_taken).then_some(path);
        } else if let Some(path) = &current {
            files.entry(path.clone()).or_default().extend(line);
        }
    }
    Overlay::new(base, files)
}

pub fn config() -> Config {
    let built_in: Vec<String> = crate::clients::built_in_profiles().map(|profile| profile.name).collect();
    let text = format!("profiles = {:?}\ncustom-profiles.tiny.cap = {CAP}", [&["tiny".into()], &built_in[..]].concat());
    Config::parse(Path::new("loadlint.toml"), &text, &built_in).unwrap()
}
