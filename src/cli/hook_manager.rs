//! What pre-commit or prek is asking `check --staged` to judge.
//!
//! Both managers run a hook with the same command for a commit, a push, a range and all files. Only their variables,
//! and git's, tell these apart. `.ci/hook-commits` runs every mode in both.

use std::env;

pub enum Request {
    /// A commit is being made, or no hook manager is running.
    Index,
    /// A run by hand. With `--all-files` or `--files`, unstaged changes count. Without them, the manager has put those
    /// changes aside, so the tracked files equal the index.
    TrackedFiles,
    /// A push, or `--from-ref` and `--to-ref`. A push of a whole history has no `from`.
    Commits { from: Option<String>, to: String, is_push: bool },
}

impl Request {
    pub fn from_variables() -> Self {
        let variable = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
        // Git names the index to the hooks of every commit, and not to those of a push.
        if variable("PRE_COMMIT").is_none() || env::var_os("GIT_INDEX_FILE").is_some() {
            return Self::Index;
        }
        // For a push of a whole history, pre-commit names only the branch.
        let pushed_branch = variable("PRE_COMMIT_LOCAL_BRANCH");
        let is_push = pushed_branch.is_some();
        match variable("PRE_COMMIT_TO_REF").or(pushed_branch) {
            Some(to) => Self::Commits { from: variable("PRE_COMMIT_FROM_REF"), to, is_push },
            None => Self::TrackedFiles,
        }
    }
}
