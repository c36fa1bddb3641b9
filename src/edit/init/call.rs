//! How a hook calls loadlint for one project, and whether a file does so already.

use std::path::Path;

use super::Existing;
use crate::error::{Error, Result};
use crate::paths;

const NOT_ON_PATH: &str = "loadlint is not on PATH";

pub(super) struct Call {
    /// The project's folder, if it is below the top of the repository.
    folder: Option<String>,
    /// In a Node project, its `node_modules/.bin`, from the top of the repository.
    programs: Option<String>,
}

impl Call {
    pub fn new(top: &Path, root: &Path, programs: Option<String>) -> Result<Self> {
        let folder = if root == top { None } else { paths::relative(top, root) };
        // The name passes through a shell, a manager's own word splitting and lefthook's templates.
        let is_special = |c: char| c.is_control() || "'\"\\$`{}\u{fffd}".contains(c);
        let in_root = folder.as_deref().filter(|folder| folder.contains(is_special));
        // A colon would split the entry in PATH.
        let in_programs = programs.as_deref().filter(|folder| folder.contains(is_special) || folder.contains(':'));
        if let Some(path) = in_root.or(in_programs) {
            return Err(Error::file(
                &top.join(path),
                "the hook was not added: this path has a character that is special in a shell",
            ));
        }
        Ok(Self { folder, programs })
    }

    /// The name of the entry in a manager's config. Each project in a repository has its own.
    pub fn name(&self) -> String {
        match &self.folder {
            Some(folder) => format!("loadlint-{}", folder.replace(|c: char| !c.is_alphanumeric() && c != '/', "-")),
            None => "loadlint".into(),
        }
    }

    /// For the user to put in a hook that we cannot edit.
    pub fn command_by_hand(&self) -> String {
        match &self.programs {
            Some(programs) => format!("{}/{}", paths::shell_word(&format!("./{programs}")), self.command()),
            None => self.command(),
        }
    }

    fn command(&self) -> String {
        match &self.folder {
            Some(folder) => format!("loadlint check --staged \"./{folder}\""),
            None => "loadlint check --staged".into(),
        }
    }

    /// A line of shell that passes for a teammate who has no loadlint, and on a branch that lacks the project.
    pub fn shell_line(&self, on_failure: &str) -> String {
        let Some(programs) = &self.programs else { return self.if_found(NOT_ON_PATH, on_failure) };
        // The parentheses keep this PATH from the rest of the script. npx is not used: it is slow, and asks a registry
        // for a package that is missing.
        let call = self.if_found("loadlint is not in node_modules or on PATH", "");
        format!("(PATH=\"./{programs}:$PATH\"; {call}){on_failure}")
    }

    fn if_found(&self, if_missing: &str, on_failure: &str) -> String {
        let skip = format!("echo \"{if_missing}, so instruction files were not checked\" >&2");
        let otherwise = match &self.folder {
            Some(folder) => format!("elif [ -d \"./{folder}\" ]; then"),
            None => "else".into(),
        };
        format!("if ! command -v loadlint >/dev/null; then {skip}; {otherwise} {}{on_failure}; fi", self.command())
    }

    /// Looks for this call in a script or a config, as we write it or as a person would.
    pub fn find_in(&self, text: &str) -> Option<Existing> {
        let mut code = text.lines().map(str::trim).filter(|line| !line.starts_with('#') && !line.starts_with("//"));
        // Our own entry for a project in the folder `system` has the same id as the published hook.
        let has_system_folder = text.contains("./system");
        let is_system_hook = |line: &str| has_id(line, "loadlint-system") && !has_system_folder;
        let line = code.find(|line| {
            let ends_path = |rest: &str| rest.is_empty() || rest.starts_with(['"', '\'', '\\', ';']);
            match &self.folder {
                Some(folder) => is_call(line) && line.split(&format!("./{folder}")).skip(1).any(ends_path),
                None if is_call(line) => !line
                    .split("--staged")
                    .skip(1)
                    .any(|rest| rest.trim_start_matches([' ', '\\', '"']).starts_with("./")),
                None => has_id(line, "loadlint") || is_system_hook(line),
            }
        })?;
        // Our own entry has the id `loadlint` too, and then a command.
        let command = std::iter::once(line).chain(code).find(|line| is_call(line));
        Some(match command {
            Some(command) if command.contains(NOT_ON_PATH) => Existing::FromPath,
            Some(_) => Existing::Other,
            None if is_system_hook(line) => Existing::FromPath,
            None => Existing::Built,
        })
    }
}

fn is_call(line: &str) -> bool {
    line.contains("loadlint") && line.contains("--staged")
}

/// Whether a line of YAML or TOML names the pre-commit hook with this id.
fn has_id(line: &str, id: &str) -> bool {
    let words: Vec<&str> = line.split(|c| " :=\"',{}[]".contains(c)).filter(|word| !word.is_empty()).collect();
    words.windows(2).any(|pair| pair == ["id", id])
}
