//! Released clients, from npm, kept in a cache folder.

use std::env::{self, consts};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fmt, fs};

use clap::ValueEnum;

use crate::support::Result;
use crate::support::case::Case;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Agent {
    Claude,
    Codex,
    Copilot,
    Opencode,
    Gemini,
}

impl Agent {
    pub fn of(case: &Case) -> Self {
        Self::from_str(&case.model, false).unwrap_or(Self::Claude)
    }

    pub fn program_name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Copilot => "copilot",
            Self::Opencode => "opencode",
            Self::Gemini => "gemini.js",
        }
    }

    fn package(self) -> &'static str {
        match self {
            Self::Claude => "@anthropic-ai/claude-code",
            Self::Codex => "@openai/codex",
            Self::Copilot => "@github/copilot",
            Self::Opencode => "opencode-ai",
            Self::Gemini => "@google/gemini-cli",
        }
    }

    pub fn newest_version(self) -> Result<String> {
        npm(Command::new("npm").args(["view", self.package(), "version"]))
    }

    /// The package that holds the native program, which needs neither Node nor an install script.
    fn native_package(self, version: &str) -> String {
        let os = if consts::OS == "macos" { "darwin" } else { consts::OS };
        let arch = if consts::ARCH == "aarch64" { "arm64" } else { "x64" };
        match self {
            Self::Claude | Self::Copilot => format!("{}-{os}-{arch}@{version}", self.package()),
            Self::Codex => format!("{}@{version}-{os}-{arch}", self.package()),
            Self::Opencode => format!("opencode-{os}-{arch}@{version}"),
            // It has none, and runs on Node.
            Self::Gemini => format!("{}@{version}", self.package()),
        }
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Copilot => "Copilot CLI",
            Self::Opencode => "OpenCode",
            Self::Gemini => "Gemini CLI",
        })
    }
}

/// The client's program, which is downloaded the first time.
pub fn program(agent: Agent, version: &str) -> Result<PathBuf> {
    let is_version = version.starts_with(|c: char| c.is_ascii_digit())
        && version.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c));
    if !is_version {
        return Err(format!("{version:?} is not a version of {agent}").into());
    }
    let cache = cache()?;
    let folder = cache.join(format!("{}-{version}", agent.program_name()));
    if !folder.exists() {
        eprintln!("Installing {agent} {version} into {}", folder.display());
        fs::create_dir_all(&cache)?;
        // Renamed when complete, so that an interrupted download is never taken for a client.
        let partial = tempfile::tempdir_in(&cache)?;
        let mut install = Command::new("npm");
        install.args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]).arg(partial.path());
        npm(install.arg(agent.native_package(version)))?;
        // Another run may have installed the same version meanwhile.
        fs::rename(partial.path(), &folder).or_else(|error| if folder.exists() { Ok(()) } else { Err(error) })?;
    }
    find_file(&folder, agent.program_name()).ok_or_else(|| format!("no {agent} program in {}", folder.display()).into())
}

fn cache() -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(cache.ok_or("set HOME or XDG_CACHE_HOME: the clients need a cache folder")?.join("loadlint-clients"))
}

fn find_file(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    let is_file = |entry: &ignore::DirEntry| entry.file_type().is_some_and(|kind| kind.is_file());
    entries.find(|entry| entry.file_name() == name && is_file(entry)).map(ignore::DirEntry::into_path)
}

fn npm(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output().map_err(|error| format!("cannot run npm: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr).trim()).into());
    }
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
