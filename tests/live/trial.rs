//! One case put to its real client, and the answer held against the recording or against loadlint.

use crate::support::Result;
use crate::support::case::Case;
use crate::support::load::{Load, difference_in_order};
use crate::support::loadlint::Prediction;
use crate::support::scratch::Scratch;
use crate::{claude, codex};

fn observe(case: &Case, scratch: &Scratch) -> Result<Vec<Load>> {
    if case.is_codex() { codex::observe(case, scratch) } else { claude::observe(case, scratch) }
}

/// How the client now departs from the recording.
pub fn drift(case: &Case) -> Result<Option<String>> {
    let scratch = Scratch::new(case)?;
    let recorded = scratch.expected(case.recorded_loads()?);
    Ok(difference_in_order(case.ordered, ("recorded", &recorded), ("client", &observe(case, &scratch)?)))
}

pub struct Comparison {
    /// The case, with what the client loaded.
    pub recorded: Case,
    /// How loadlint departs from that, or why it gave no answer.
    pub disagreement: Option<String>,
}

pub fn compare(case: &Case) -> Result<Comparison> {
    let scratch = Scratch::new(case)?;
    if let Some(path) = case.touch.iter().find(|path| !scratch.path(path).is_file()) {
        return Err(format!("{path:?} is to be touched, but is not a file in the tree").into());
    }
    // loadlint goes first, because the client writes to HOME.
    let predicted = Prediction::of(case, &scratch);
    let seen = observe(case, &scratch)?;
    let ordered = case.has_defined_order() && claude::hooks::have_defined_order(case);
    let disagreement = predicted
        .and_then(|predicted| predicted.disagreement(case, &scratch, ordered, &seen))
        .unwrap_or_else(|error| Some(format!("  {error}")));
    let mut loads = scratch.recordable(seen);
    if !ordered {
        loads.sort();
    }
    Ok(Comparison { recorded: Case { ordered, loads: Some(loads), ..case.clone() }, disagreement })
}
