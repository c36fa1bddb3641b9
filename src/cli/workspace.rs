//! What most commands start from: a root, its files, its config, and what to model.

use std::path::{Path, PathBuf};

use super::Environment;
use crate::config::{CONFIG_FILE, Config};
use crate::error::{Error, Result, suggest};
use crate::load::{Selection, Survey};
use crate::paths;
use crate::profile::{self, Client, Profile, Variables};
use crate::project::{FileId, Project};
use crate::text::Tokens;
use crate::tree::{Disk, Git, Repository, Snapshot, Tree, real_path};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "What is modelled")]
pub struct ModelArgs {
    /// A profile: 200k, 1m, 1m-4.6, codex, or one from loadlint.toml. Repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub profile: Vec<String>,

    /// A model id or alias, as given to Claude Code
    #[arg(long, value_name = "ID")]
    pub model: Option<String>,

    /// A context window in tokens, in place of the model's own
    #[arg(long, value_name = "TOKENS", value_parser = clap::value_parser!(u32).range(1..))]
    pub window: Option<u32>,

    /// A version of Claude Code [default: the newest verified]
    #[arg(long, value_name = "VERSION")]
    pub client: Option<Client>,
}

impl ModelArgs {
    /// `variables` are those of the client that is modelled.
    pub fn selection(&self, config: &Config, variables: &Variables, environment: &Environment) -> Result<Selection> {
        let named = self.profile.iter().map(|name| profile_named(config, name));
        let mut profiles: Vec<Profile> = named.collect::<Result<_>>()?;
        if self.model.is_some() || self.window.is_some() {
            profiles.push(self.choose(self.model.as_deref(), variables, environment));
        }
        let mut seen = std::collections::HashSet::new();
        profiles.retain(|profile| seen.insert(profile.name.clone()));
        let own = Selection::of(config);
        Ok(Selection {
            is_overridden: !profiles.is_empty() || self.client.is_some(),
            client: self.client.unwrap_or(own.client),
            named: if profiles.is_empty() { own.named } else { Some(profiles) },
        })
    }

    pub fn choose(&self, model: Option<&str>, variables: &Variables, environment: &Environment) -> Profile {
        let choice = profile::choose(model, self.window.map(|tokens| Tokens(tokens as usize)), variables);
        choice.assumption.inspect(|assumption| environment.note(assumption));
        choice.profile
    }
}

pub fn profile_named(config: &Config, name: &str) -> Result<Profile> {
    config.profile(name).map_err(|help| Error::with_help(format!("unknown profile `{name}`"), help))
}

/// Where the files come from.
#[derive(Clone, Copy)]
pub enum Files {
    WorkTree { enter_ignored: bool },
    Index,
}

pub struct Workspace {
    pub git: Git,
    pub tree: Box<dyn Tree>,
    /// For the index: the paths that differ from `HEAD`, if there is one.
    pub staged_changes: Option<Vec<PathBuf>>,
    pub config: Config,
    pub selection: Selection,
    /// The folders that could not be listed.
    problems: Vec<Error>,
}

/// The nearest folder with a config or a repository, from `start` up.
pub fn marked_root(start: &Path) -> Option<&Path> {
    start
        .ancestors()
        .find(|folder| [CONFIG_FILE, ".git"].iter().any(|name| folder.join(name).symlink_metadata().is_ok()))
}

/// The root for a command that was given `path`.
pub fn root_for(path: Option<&Path>, environment: &Environment) -> PathBuf {
    let start =
        path.map_or(environment.folder.as_path(), |path| path.ancestors().find(|up| up.is_dir()).unwrap_or(path));
    // With nothing to mark a root, a file in the working folder's tree still belongs to that tree.
    let is_file_here = path.is_some_and(|path| path != start && path.starts_with(&environment.folder));
    marked_root(start).unwrap_or(if is_file_here { &environment.folder } else { start }).to_owned()
}

/// A path from the command line, made absolute, with links resolved in its folders but not in its last name.
pub fn locate(path: &Path, environment: &Environment) -> PathBuf {
    let path = environment.absolute(path);
    let folders =
        path.ancestors().skip(1).find_map(|folder| Some(real_path(folder).ok()?.join(path.strip_prefix(folder).ok()?)));
    let located = folders.unwrap_or(path);
    // A link to a whole project is that project.
    let is_project = |real: &PathBuf| {
        real.is_dir() && (marked_root(real) == Some(real) || marked_root(paths::parent(&located)).is_none())
    };
    real_path(&located).ok().filter(is_project).unwrap_or(located)
}

impl Workspace {
    pub fn open(root: &Path, files: Files, model: &ModelArgs, environment: &Environment) -> Result<Self> {
        environment.limit_threads();
        let git = environment.git(root);
        let (tree, staged_changes, problems): (Box<dyn Tree>, _, _) = match files {
            Files::Index => {
                let (index, changes) = Snapshot::of_index(in_repository(&git, "--staged")?)?;
                (Box::new(index), changes, Vec::new())
            }
            Files::WorkTree { enter_ignored } => {
                let (disk, problems) = Disk::walked(git.clone(), enter_ignored);
                (Box::new(disk), None, problems)
            }
        };
        let config = Config::load(&*tree)?;
        let selection = model.selection(&config, &Variables::default(), environment)?;
        Ok(Self { git, tree, staged_changes, config, selection, problems })
    }

    pub fn project(&self) -> Result<Project> {
        let project = self.selection.project(&*self.tree, &self.config)?;
        let starts: Vec<String> = project.starts.iter().map(|start| project.display(&start.folder)).collect();
        match self.config.start_folders.iter().find(|globs| !starts.iter().any(|start| globs.names(start))) {
            Some(unused) if !self.tree.is_sparse() => Err(Error::with_help(
                format!("{CONFIG_FILE}: `{}` in start-folders names no folder", unused.written.concat()),
                "write a folder or a glob from the project's root, such as `packages/*`",
            )),
            _ => Ok(project),
        }
    }

    /// What could not be read, outside the excluded paths.
    pub fn problems<'a>(&'a self, project: &'a Project) -> impl Iterator<Item = &'a Error> {
        let is_excluded =
            |problem: &Error| matches!(problem, Error::File { path, .. } if self.config.excludes(&project.root, path));
        self.problems.iter().chain(&project.problems).filter(move |problem| !is_excluded(problem))
    }
}

pub fn in_repository<'a>(git: &'a Git, flag: &str) -> Result<&'a Git> {
    let not_one = || Error::file(git.root(), format!("not in a git repository, which {flag} needs"));
    Repository::containing(git.root()).map(|_| git).ok_or_else(not_one)
}

/// The PATHs of a command, which narrow what is reported and not what is analysed.
pub struct Focus {
    /// Each as named, and as resolved.
    paths: Vec<PathBuf>,
}

impl Focus {
    /// Also opens the project that the first path lies in.
    pub fn open(
        given: &[PathBuf],
        files: Files,
        model: &ModelArgs,
        environment: &Environment,
    ) -> Result<(Self, Workspace)> {
        let located: Vec<PathBuf> = given.iter().map(|path| locate(path, environment)).collect();
        let is_absent = |path: &Path| path.symlink_metadata().is_err();
        let missing =
            |is_missing: &dyn Fn(&Path) -> bool| match given.iter().zip(&located).find(|(_, path)| is_missing(path)) {
                Some((given, _)) => Err(no_such_path(given)),
                None => Ok(()),
            };
        missing(&|path| matches!(files, Files::WorkTree { .. }) && is_absent(path))?;
        let root = root_for(located.first().map(PathBuf::as_path), environment);
        if let Some(outside) = located.iter().find(|path| !path.starts_with(&root)) {
            return Err(Error::file(
                outside,
                format!("lies outside {}, the project of the first path: check each project by itself", root.display()),
            ));
        }
        let workspace = Workspace::open(&root, files, model, environment)?;
        missing(&|path| is_absent(path) && !matches!(workspace.tree.kind(path), Ok(Some(_))))?;
        let resolved: Vec<PathBuf> = located.iter().filter_map(|path| real_path(path).ok()).collect();
        Ok((Self { paths: [located, resolved].concat() }, workspace))
    }

    /// Whether a path is asked about, itself or as the target of a link that is.
    pub fn covers(&self, survey: &Survey, file: Option<FileId>, path: &Path) -> bool {
        let is_covered = |path: &Path| self.paths.iter().any(|focus| paths::is_within(focus, path));
        let mut links =
            file.iter().flat_map(|&id| survey.arrivals(id)).filter(|delivery| delivery.route.importers.is_empty());
        self.paths.is_empty() || is_covered(path) || links.any(|delivery| is_covered(&delivery.route.entry.path))
    }
}

pub fn no_such_path(given: &Path) -> Error {
    let message = format!("{}: no such file or folder", given.display());
    let commands = super::command_names();
    match suggest(&given.to_string_lossy(), commands.iter().map(String::as_str)) {
        help if help.starts_with("did you mean") && given.extension().is_none() => Error::with_help(message, help),
        _ => Error::refused(message),
    }
}
