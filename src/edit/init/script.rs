//! Adds loadlint to a hook that is a shell script.
//!
//! The line goes before the first command. There, no `exit`, `exec` or `cd` can get in its way, and the script's own
//! last command still gives the exit status.

use super::call::Call;
use super::{Attempt, Insertion};
use crate::text::without_bom;

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ash", "ksh", "zsh"];

/// Managers that we do not configure, each with a phrase from the hook that it writes.
const GENERATED: [(&str, &str); 6] = [
    ("simple-git-hooks", "SKIP_SIMPLE_GIT_HOOKS"),
    ("husky 4", "Created by Husky"),
    ("yorkie", "#yorkie"),
    ("cargo-husky", "set by cargo-husky"),
    ("pre-commit", super::place::PRE_COMMIT_MARK),
    ("prek", super::place::PREK_MARK),
];

pub(super) fn insertion(text: &str, call: &Call) -> Attempt {
    // The comment at the end also takes up the carriage return of a CRLF file.
    let line = format!("{} # Added by `loadlint init`.\n", call.shell_line(" || exit"));
    if text.is_empty() {
        return Ok(Insertion::new(0, format!("#!/bin/sh\n{line}")));
    }
    if let Some((manager, _)) = GENERATED.iter().find(|(_, phrase)| text.contains(phrase)) {
        return Err(would_overwrite(manager));
    }
    let body = without_bom(text);
    if text.contains('\0') || !is_shell(body) {
        return Err("it is not a shell script".into());
    }
    // Husky 8's first command runs the script again, so a line above it would run twice.
    let is_preamble = |line: &&str| line.starts_with('#') || (line.starts_with(". ") && line.contains("/husky.sh"));
    let mut at = text.len() - body.len();
    let mut offset = at;
    for line in body.split_inclusive('\n').take_while(|line| is_preamble(line) || line.trim().is_empty()) {
        // A comment below an empty line describes the command after it, and stays with that command.
        if at == offset && is_preamble(&line) || line.starts_with(". ") {
            at = offset + line.len();
        }
        offset += line.len();
    }
    Ok(Insertion::new(at, line))
}

pub(super) fn would_overwrite(manager: &str) -> String {
    format!("{manager} writes this file, and would overwrite the change")
}

/// Git and husky give a script that names no interpreter to `sh`.
fn is_shell(script: &str) -> bool {
    let Some(interpreter) = script.lines().next().and_then(|line| line.strip_prefix("#!")) else { return true };
    let mut programs = interpreter.split_whitespace().filter_map(|word| word.rsplit('/').next());
    programs.any(|program| SHELLS.contains(&program.trim_end_matches(".exe")))
}
