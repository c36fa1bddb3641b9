//! How a hook calls loadlint for one project, and whether a file does so already.

use std::path::Path;

use crate::error::{Error, Result};
use crate::paths;

pub(super) struct Call {
    /// The project's folder, if it is below the top of the repository.
    folder: Option<String>,
}

impl Call {
    pub fn new(top: &Path, root: &Path) -> Result<Self> {
        let folder = if root == top { None } else { paths::relative(top, root) };
        // The name passes through a shell, a manager's own word splitting and lefthook's templates.
        let is_special = |c: char| c.is_control() || "'\"\\$`{}\u{fffd}".contains(c);
        if folder.as_deref().is_some_and(|folder| folder.contains(is_special)) {
            return Err(Error::file(
                root,
                "the hook was not added: this path has a character that is special in a shell",
            ));
        }
        Ok(Self { folder })
    }

    /// The name of the entry in a manager's config. Each project in a repository has its own.
    pub fn name(&self) -> String {
        match &self.folder {
            Some(folder) => format!("loadlint-{}", folder.replace(|c: char| !c.is_alphanumeric() && c != '/', "-")),
            None => "loadlint".into(),
        }
    }

    pub fn command(&self) -> String {
        match &self.folder {
            Some(folder) => format!("loadlint check --staged \"./{folder}\""),
            None => "loadlint check --staged".into(),
        }
    }

    /// A line of shell that passes for a teammate who has no loadlint, and on a branch that lacks the project.
    pub fn shell_line(&self, on_failure: &str) -> String {
        let skip = "echo \"loadlint is not on PATH, so instruction files were not checked\" >&2";
        let otherwise = match &self.folder {
            Some(folder) => format!("elif [ -d \"./{folder}\" ]; then"),
            None => "else".into(),
        };
        format!("if ! command -v loadlint >/dev/null; then {skip}; {otherwise} {}{on_failure}; fi", self.command())
    }

    /// Whether a script or a config has this call, as we write it or as a person would.
    pub fn is_in(&self, text: &str) -> bool {
        let mut code = text.lines().map(str::trim).filter(|line| !line.starts_with('#') && !line.starts_with("//"));
        code.any(|line| {
            let is_call = line.contains("loadlint") && line.contains("--staged");
            let ends_path = |rest: &str| rest.is_empty() || rest.starts_with(['"', '\'', '\\', ';']);
            match &self.folder {
                Some(folder) => is_call && line.split(&format!("./{folder}")).skip(1).any(ends_path),
                None if is_call => !line
                    .split("--staged")
                    .skip(1)
                    .any(|rest| rest.trim_start_matches([' ', '\\', '"']).starts_with("./")),
                None => is_published_hook(line),
            }
        })
    }
}

/// Whether a line of YAML or TOML names the hook in `.pre-commit-hooks.yaml`.
fn is_published_hook(line: &str) -> bool {
    let words: Vec<&str> = line.split(|c| " :=\"',{}[]".contains(c)).filter(|word| !word.is_empty()).collect();
    words.windows(2).any(|pair| pair == ["id", "loadlint"])
}
