//! The entries that make pre-commit, prek and lefthook run the installed loadlint.

use std::path::Path;

use serde_json::Value;

use super::call::Call;
use super::yaml::Outline;
use super::{Attempt, Insertion};
use crate::paths;
use crate::text::without_bom;

pub(super) fn for_pre_commit(path: &Path, text: &str, call: &Call) -> Attempt {
    let (name, entry) = (call.name(), format!("sh -c '{}'", call.shell_line("")));
    // Any file can be imported, and a commit that only deletes gives a hook no file names. Without `verbose`, the
    // manager would hide warnings, and that loadlint is missing.
    let switches = [("always_run", true), ("pass_filenames", false), ("verbose", true)];
    if paths::extension(path).as_deref() == Some("toml") {
        let switches = switches.map(|(key, value)| format!("{key} = {value}\n")).concat();
        let lines = format!(
            "\n[[repos]]\nrepo = \"local\"\n\n[[repos.hooks]]\nid = \"{name}\"\nname = \"{name}\"\nentry = {}\n\
             language = \"system\"\nstages = [\"pre-commit\"]\n{switches}",
            Value::from(entry)
        );
        return at_end_of_toml(text, lines);
    }
    let switches = switches.map(|(key, value)| format!("      {key}: {value}\n")).concat();
    let lines = format!(
        "- repo: local\n  hooks:\n    - id: {name}\n      name: {name}\n      entry: {}\n      language: system\n      \
         stages: [pre-commit]\n{switches}",
        yaml_string(entry)
    );
    Outline::new(text)?.insertion(&["repos"], &lines)
}

pub(super) fn for_lefthook(path: &Path, text: &str, call: &Call) -> Attempt {
    let (name, run) = (call.name(), call.shell_line(""));
    match paths::extension(path).as_deref() {
        Some("toml") => {
            at_end_of_toml(text, format!("\n[pre-commit.commands.\"{name}\"]\nrun = {}\n", Value::from(run)))
        }
        Some("json" | "jsonc") => Err("loadlint edits only YAML and TOML configs".into()),
        _ => {
            let (outline, run) = (Outline::new(text)?, yaml_string(run));
            if outline.has(&["pre-commit", "jobs"]) {
                outline.insertion(&["pre-commit", "jobs"], &format!("- name: {name}\n  run: {run}\n"))
            } else if outline.has(&["pre-commit", "commands", &name]) {
                Err(format!("it has a command named `{name}` that does something else"))
            } else {
                outline.insertion(&["pre-commit", "commands"], &format!("{name}:\n  run: {run}\n"))
            }
        }
    }
}

fn yaml_string(line: String) -> String {
    if line.contains(": ") || line.contains(" #") { Value::from(line).to_string() } else { line }
}

fn at_end_of_toml(text: &str, lines: String) -> Attempt {
    let parse = |text: &str| toml::from_str::<toml::Table>(without_bom(text));
    parse(text).map_err(|cause| format!("it is not valid TOML: {}", cause.message()))?;
    let insertion = Insertion::new(text.len(), lines);
    parse(&insertion.apply(text)).map_err(|cause| format!("a new table does not fit in it: {}", cause.message()))?;
    Ok(insertion)
}
