//! Adds what a real client loads from a new case to `fixtures/cases`.

use std::fs::{self, OpenOptions};
use std::io::Write;

use crate::support::Result;
use crate::support::case::{self, Case};
use crate::trial;

/// Returns how loadlint departs from the new recording. An existing case is never replaced.
pub fn record(case: &Case) -> Result<Option<String>> {
    let group = case.group();
    let is_plain = !group.is_empty() && group.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    if !is_plain || case.name.len() <= group.len() + 1 {
        return Err("the name of a case has the form GROUP/what-it-shows".into());
    }
    if case::recorded()?.iter().any(|other| other.name == case.name) {
        return Err("a case of this name is already recorded".into());
    }
    let outcome = trial::compare(case)?;
    let file = case::folder().join(format!("{group}.jsonl"));
    let is_unterminated = fs::read(&file).is_ok_and(|bytes| bytes.last().is_some_and(|last| *last != b'\n'));
    let line = format!("{}{}\n", if is_unterminated { "\n" } else { "" }, outcome.recorded.to_line());
    OpenOptions::new().create(true).append(true).open(file)?.write_all(line.as_bytes())?;

    println!("Recorded {} in fixtures/cases/{group}.jsonl", case.name);
    for load in outcome.recorded.recorded_loads()? {
        println!("  {}: {load}", load.path.escape_debug());
    }
    Ok(outcome.disagreement)
}
