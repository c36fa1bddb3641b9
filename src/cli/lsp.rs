//! `loadlint lsp`.

use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use super::root::marked_root;
use super::{Environment, Exit, unless_pipe_closed};
use crate::error::Result;
use crate::lsp::{self, Ending, Host};
use crate::tree::Git;

#[derive(clap::Args)]
pub struct Args {
    /// Talk over standard input and output. There is no other way, but many editors pass this
    #[arg(long)]
    stdio: bool,
}

struct ThisMachine<'a> {
    environment: &'a Environment,
    home: Option<PathBuf>,
}

impl Host for ThisMachine<'_> {
    fn marked_root(&self, folder: &Path) -> Option<PathBuf> {
        marked_root(folder).map(Path::to_owned)
    }

    /// A walk of the whole home folder could take minutes, and it is no project.
    fn may_be_root(&self, folder: &Path) -> bool {
        folder.parent().is_some() && self.home.as_ref().is_none_or(|home| !home.starts_with(folder))
    }

    fn git(&self, root: &Path) -> Git {
        self.environment.git(root)
    }
}

pub fn run(environment: &Environment) -> Result<Exit> {
    environment.limit_threads();
    let host = ThisMachine { environment, home: environment.machine().ok().map(|machine| machine.home) };
    match lsp::serve(&host, BufReader::new(io::stdin()), &mut io::BufWriter::new(io::stdout().lock())) {
        Ok(Ending::AfterShutdown) => Ok(Exit::Clean),
        // The protocol asks for status 1 here.
        Ok(Ending::Abrupt) => Ok(Exit::Findings),
        Err(cause) => unless_pipe_closed(Err(cause)).map(|()| Exit::Findings),
    }
}
