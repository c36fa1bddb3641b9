//! Asks the loadlint binary about a case, as a user would.

use serde::Deserialize;

use super::Result;
use super::case::Case;
use super::load::{Load, Status, When};
use super::scratch::Scratch;

#[derive(Deserialize)]
struct Context {
    root: std::path::PathBuf,
    files: Vec<File>,
}

#[derive(Deserialize)]
struct File {
    path: String,
    when: When,
    status: Status,
    text: String,
}

/// What `loadlint context` says that the case's session receives.
pub fn context(case: &Case, scratch: &Scratch) -> Result<Vec<Load>> {
    let mut command = scratch.command(env!("CARGO_BIN_EXE_loadlint"));
    command.args(["context", "--format", "json"]);
    if case.is_codex() {
        command.args(["--profile", "codex"]);
    } else {
        command.args(["--model", &case.model, "--client", &case.client]);
    }
    for folder in &case.add_dirs {
        command.arg("--add-dir").arg(scratch.path(folder));
    }
    for path in &case.touch {
        command.arg("--touch").arg(scratch.path(path));
    }
    let output = command.output()?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        return Err(format!("loadlint failed ({}): {}", output.status, message.trim()).into());
    }
    let context: Context =
        serde_json::from_slice(&output.stdout).map_err(|error| format!("loadlint's output: {error}"))?;
    let load =
        |file: File| Load::new(scratch.relative(&context.root.join(&file.path)), file.when, file.status, &file.text);
    Ok(context.files.into_iter().map(load).collect())
}
