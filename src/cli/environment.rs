//! The process's surroundings, read once: its folder, its variables and its terminal.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};

use super::{Exit, unless_pipe_closed};
use crate::clients;
use crate::error::{Error, Result};
use crate::model::{Machine, Variables};
use crate::paths;
use crate::render::diagnostic;
use crate::render::terminal::{Terminal, without_workflow_commands};
use crate::tree::{Git, Repository, UserFiles, real_path};

const USUAL_WIDTH: usize = 80;

/// The path in a variable that is set and not empty.
fn path_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub struct Environment {
    /// The working folder, a real path.
    pub folder: PathBuf,
    pub terminal: Terminal,
}

impl Environment {
    pub fn new() -> Result<Self> {
        let folder = real_path(Path::new("."))
            .map_err(|cause| Error::refused(format!("cannot use the working folder: {cause}")))?;
        Repository::set_named(&folder, path_in("GIT_DIR").as_deref(), path_in("GIT_WORK_TREE").as_deref());
        let stated = env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let width = stated.or_else(|| terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into()));
        let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        Ok(Self {
            folder,
            terminal: Terminal { width: width.filter(|&width| width > 0).unwrap_or(USUAL_WIDTH), has_colour },
        })
    }

    pub fn variables(&self) -> Variables {
        Variables::from_lookup(clients::clients().flat_map(|client| client.variables).copied(), |name| {
            env::var(name).ok()
        })
    }

    pub fn machine(&self) -> Result<Machine> {
        let home =
            env::home_dir().ok_or_else(|| Error::with_help("cannot tell where the home folder is", "set HOME"))?;
        Ok(Machine { home: real_path(&home).unwrap_or_else(|_| self.absolute(&home)), variables: self.variables() })
    }

    pub fn git(&self, root: &Path) -> Git {
        let home = env::home_dir().unwrap_or_default();
        let folder = path_in("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join("git");
        let configs = match path_in("GIT_CONFIG_GLOBAL") {
            Some(file) => vec![file],
            None => vec![home.join(".gitconfig"), folder.join("config")],
        };
        let attributes = vec![folder.join("attributes"), "/etc/gitattributes".into()];
        Git::new(root, UserFiles { home, configs, attributes })
    }

    /// Each thread reserves 64 MiB of address space for its heap, and a walk gains little from more than a few.
    pub fn limit_threads(&self) {
        const MOST_THREADS: usize = 6;
        let is_chosen = env::var_os("RAYON_NUM_THREADS").is_some();
        if !is_chosen && std::thread::available_parallelism().is_ok_and(|cores| cores.get() > MOST_THREADS) {
            // This fails only when the pool is already there.
            rayon::ThreadPoolBuilder::new().num_threads(MOST_THREADS).build_global().ok();
        }
    }

    pub fn absolute(&self, path: &Path) -> PathBuf {
        paths::join(&self.folder, path)
    }

    pub fn is_terminal(&self) -> bool {
        io::stdout().is_terminal()
    }

    /// Prints text that is meant for people, and so may end up in a CI log.
    pub fn print(&self, text: &str) -> Result<()> {
        let text = without_workflow_commands(text);
        if !self.terminal.has_colour {
            return self.print_exactly(&text);
        }
        // On Windows this is what switches escape codes on.
        unless_pipe_closed(AutoStream::always(io::stdout().lock()).write_all(text.as_bytes()))
    }

    pub fn print_exactly(&self, text: &str) -> Result<()> {
        let mut stdout = io::stdout().lock();
        unless_pipe_closed(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
    }

    /// Says something on standard error, where it does not disturb JSON.
    pub fn note(&self, text: &str) {
        self.print_aside(&self.terminal.paragraph(&format!("note: {text}"), 0));
    }

    pub fn complain(&self, error: &Error) {
        let terminal =
            Terminal { has_colour: AutoStream::choice(&io::stderr()) != ColorChoice::Never, ..self.terminal };
        self.print_aside(&diagnostic::error(terminal, error, |path| paths::display(&self.folder, path)));
    }

    /// Reports what could not be read. With any such, the answer may be incomplete, whatever else was found.
    pub fn finish<'a>(&self, exit: Exit, problems: impl IntoIterator<Item = &'a Error>) -> Exit {
        const MOST_SHOWN: usize = 20;
        let mut problems = problems.into_iter();
        let shown = problems.by_ref().take(MOST_SHOWN).inspect(|problem| self.complain(problem)).count();
        match problems.count() {
            0 => {}
            more => self.note(&format!("{more} more could not be read")),
        }
        if shown > 0 { Exit::Failed } else { exit }
    }

    pub fn print_aside(&self, text: &str) {
        // With standard error gone too, there is nobody left to tell.
        anstream::stderr().write_all(without_workflow_commands(text).as_bytes()).ok();
    }
}
