//! Where a hook will find loadlint after this run has ended.
//!
//! `npx` and its kind put loadlint on PATH for one run only, sometimes from a cache that they later clear. So a hook
//! in a Node project names the project's own `node_modules/.bin`, which is the same in every teammate's clone.

use std::env;
use std::path::{Path, PathBuf};

use super::Environment;
use crate::paths;

const PROGRAMS: &str = "node_modules/.bin";

pub enum Installation {
    /// The Node project in this folder has installed loadlint.
    InPackage(PathBuf),
    OnPath,
    /// npm fetched loadlint for this run only, and the Node project in this folder has yet to install it.
    NotYetInPackage(PathBuf),
    Missing,
}

impl Installation {
    /// Looks at PATH, and for a Node project from the working folder up to `top`.
    pub fn find(environment: &Environment, top: &Path) -> Self {
        let folders = || environment.folder.ancestors().take_while(|folder| folder.starts_with(top));
        if let Some(package) = folders().find(|folder| folder.join(PROGRAMS).join("loadlint").is_file()) {
            return Self::InPackage(package.into());
        }
        if Self::is_on_path() {
            return Self::OnPath;
        }
        match folders().find(|folder| folder.join("package.json").is_file()) {
            Some(package) if came_from_npm() => Self::NotYetInPackage(package.into()),
            _ => Self::Missing,
        }
    }

    /// For a hook that serves every project.
    pub fn outside_project() -> Self {
        if Self::is_on_path() { Self::OnPath } else { Self::Missing }
    }

    /// Leaves out the folders that a package manager adds to PATH for one run.
    pub fn is_on_path() -> bool {
        let yarn_folder = env::var_os("BERRY_BIN_FOLDER").map(PathBuf::from);
        let lasts = |folder: &PathBuf| !folder.ends_with(PROGRAMS) && Some(folder) != yarn_folder.as_ref();
        // On Windows, a global npm install is a script with no extension, which the hook's shell can run.
        let names = ["loadlint".to_owned(), format!("loadlint{}", env::consts::EXE_SUFFIX)];
        let has_program = |folder: PathBuf| names.iter().any(|name| folder.join(name).is_file());
        let path = env::var_os("PATH").unwrap_or_default();
        env::split_paths(&path).filter(lasts).any(has_program)
    }

    /// In a Node project, the way from `folder` to the folder of its programs.
    pub fn programs_from(&self, folder: &Path) -> Option<String> {
        match self {
            Self::InPackage(package) | Self::NotYetInPackage(package) => {
                Some(paths::route(folder, &package.join(PROGRAMS)))
            }
            Self::OnPath | Self::Missing => None,
        }
    }

    /// What the user must do before a hook can run loadlint.
    pub fn missing_step(&self, environment: &Environment) -> Option<String> {
        match self {
            Self::InPackage(_) | Self::OnPath => None,
            Self::NotYetInPackage(package) => Some(format!(
                "This copy of loadlint is not the project's own. Add it to the devDependencies in {}, and install them \
                 into node_modules.",
                paths::route(&environment.folder, &package.join("package.json"))
            )),
            Self::Missing => Some("`loadlint` is not on PATH. Put it there.".into()),
        }
    }
}

fn came_from_npm() -> bool {
    env::current_exe().is_ok_and(|program| program.iter().any(|name| name == "node_modules"))
}
