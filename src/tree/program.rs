//! Starting the `git` program, in no particular repository.

use std::io::{self, Write};
use std::process::{Child, Command, Output, Stdio};

/// Each changes how git reads the paths that we give it, or where it takes attributes from.
const UNWANTED_VARIABLES: [&str; 5] =
    ["GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_ATTR_SOURCE"];

/// Git, with the options that every call takes.
pub(super) fn git() -> Command {
    let mut command = Command::new("git");
    for name in UNWANTED_VARIABLES {
        command.env_remove(name);
    }
    // A folder in a pull request can pose as a bare repository whose config names a program to run.
    command.args(["-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit"]);
    command.arg("--no-optional-locks").stdin(Stdio::null());
    command
}

/// Runs a command with this on its standard input.
pub(super) fn feed(command: &mut Command, input: &[u8]) -> io::Result<Output> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let mut pipe = child.stdin.take().ok_or_else(|| io::Error::other("git has no pipes"))?;
    std::thread::scope(|scope| {
        scope.spawn(move || pipe.write_all(input));
        child.wait_with_output()
    })
}

/// The reason that git gave on standard error.
pub(super) fn first_line(said: &[u8]) -> String {
    String::from_utf8_lossy(said).lines().next().unwrap_or("it gave no reason").to_owned()
}

/// Ends a process that only reads, and waits for it so that the system can forget it.
pub(super) fn stop(child: &mut Child) {
    // This fails only if it has ended already.
    child.kill().and(child.wait()).ok();
}
