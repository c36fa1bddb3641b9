//! Restarts the check in a network namespace that holds only loopback.

use std::env;
use std::process::{Command, ExitCode};

use crate::support::Result;

const MARKER: &str = "LOADLINT_LIVE_ISOLATED";

/// Runs this program again, with `extra_args` first, and returns how it ended.
///
/// `None` means that the caller does the work: it is the restarted program, or no namespace can be made.
pub fn restart(extra_args: &[String]) -> Result<Option<ExitCode>> {
    if env::var_os(MARKER).is_some() {
        return Ok(None);
    }
    let probe = in_namespace().arg("true").output();
    if !probe.as_ref().is_ok_and(|output| output.status.success()) {
        let cause = probe.map_or_else(|error| error.to_string(), |it| String::from_utf8_lossy(&it.stderr).into());
        eprintln!("warning: `unshare` made no network namespace ({}).", cause.trim());
        eprintln!("The clients are pointed at loopback, but nothing stops them from reaching the network.");
        return Ok(None);
    }
    let mut command = in_namespace();
    let status =
        command.arg(env::current_exe()?).args(extra_args).args(env::args_os().skip(1)).env(MARKER, "1").status()?;
    Ok(Some(ExitCode::from(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(2))))
}

fn in_namespace() -> Command {
    // `ip` is often in a folder that is not on an ordinary user's PATH.
    let script = r#"PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@""#;
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "sh", "-c", script, "sh"]);
    command
}
