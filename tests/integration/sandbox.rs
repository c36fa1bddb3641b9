//! A scratch project with its own HOME, in which tests run loadlint and git as a user would.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const LOADLINT: &str = env!("CARGO_BIN_EXE_loadlint");

pub struct Sandbox {
    _scratch: TempDir,
    /// Holds `root` and `home`.
    pub base: PathBuf,
    pub root: PathBuf,
    pub home: PathBuf,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// A fresh git repository with these files, none of them added.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::without_git(files);
        sandbox.git(&["init", "--quiet", "--template=", "--initial-branch=main"]);
        sandbox
    }

    pub fn without_git(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let base = loadlint::real_path(scratch.path()).unwrap();
        let sandbox = Self { root: base.join("repo"), home: base.join("home"), base, _scratch: scratch };
        fs::create_dir(&sandbox.root).unwrap();
        fs::create_dir(&sandbox.home).unwrap();
        for (path, content) in files {
            sandbox.write(path, content);
        }
        sandbox
    }

    /// A path from the root, whose folders are made.
    pub fn prepare(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = loadlint::paths::join(&self.root, path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        fs::write(self.prepare(path), content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    #[cfg(unix)]
    pub fn link(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.prepare(path)).unwrap();
    }

    /// A command in the root that knows nothing of the machine but its PATH.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).stdin(Stdio::null()).env_clear();
        command.envs(["PATH", "SYSTEMROOT"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.env("HOME", &self.home).env("USERPROFILE", &self.home).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
            command.env(format!("GIT_{role}_DATE"), "2027-01-01T00:00:00Z");
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(self.command(LOADLINT).args(args))
    }

    pub fn run_in(&self, folder: &str, args: &[&str]) -> Run {
        Run::of(self.command(LOADLINT).current_dir(self.root.join(folder)).args(args))
    }

    /// The output of a command that does its job, with `--format json`.
    pub fn json(&self, args: &[&str]) -> Value {
        self.run(&[args, &["--format", "json"]].concat()).json()
    }

    /// Each finding of `check` with these options, as "severity rule path:line".
    pub fn findings(&self, args: &[&str]) -> Vec<String> {
        let output = self.json(&[&["check"], args].concat());
        let describe = |it: &Value| {
            format!("{} {} {}:{}", text(&it["severity"]), text(&it["rule"]), text(&it["path"]), it["line"])
        };
        output["findings"].as_array().unwrap().iter().map(describe).collect()
    }

    pub fn try_git(&self, args: &[&str]) -> Run {
        Run::of(self.command("git").args(args))
    }

    pub fn git(&self, args: &[&str]) -> String {
        self.try_git(args).exits(0).stdout
    }

    pub fn commit_all(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--no-verify", "--message=change"]);
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap_or_else(|| panic!("killed: {stderr}")), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Checks that either stream holds `phrase`, however its lines were wrapped.
    #[track_caller]
    pub fn says(self, phrase: &str) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        let words: Vec<&str> = all.split_whitespace().filter(|word| *word != "│").collect();
        assert!(words.join(" ").contains(phrase), "no {phrase:?} in:\n{all}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(self.code < 2, "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// Markdown of about `chars` characters in which no two lines are alike, with a heading every twenty lines.
pub fn prose(chars: usize) -> String {
    let mut text = String::new();
    for number in 0.. {
        if text.len() >= chars {
            break;
        }
        if number % 20 == 0 {
            text += &format!("{}## Section {}\n\n", if number == 0 { "" } else { "\n" }, number / 20 + 1);
        }
        text += &format!("- Rule {number} says that step {} comes before step {}.\n", number * 7 + 3, number * 11 + 5);
    }
    text
}

/// A rule that loads for the files that `pattern` matches.
pub fn scoped(pattern: &str, body: &str) -> String {
    format!("---\npaths:\n  - \"{pattern}\"\n---\n{body}")
}
