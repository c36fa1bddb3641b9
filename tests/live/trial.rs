//! One case put to its real client, and the answer held against the recording or against loadlint.

use crate::install::Agent;
use crate::support::Result;
use crate::support::case::Case;
use crate::support::listing::{self, Listing};
use crate::support::load::{Load, difference_in_order};
use crate::support::loadlint::Prediction;
use crate::support::scratch::Scratch;
use crate::{claude, codex, copilot, gemini, opencode};

/// How often a case is run at most, while its listings differ.
const ATTEMPTS: usize = 3;

/// The client looks for skills in the background after a touch. On a busy machine their listing can miss its turn, and
/// no request shows that it is still to come. So a run whose listings differ is repeated, and each repeat is printed.
/// `run` gives its result, and whether the listings differ.
fn repeat_if_late<T>(case: &Case, run: impl Fn() -> Result<(T, bool)>) -> Result<T> {
    for _ in 1..ATTEMPTS {
        let (result, listings_differ) = run()?;
        if !listings_differ || case.touch.is_empty() {
            return Ok(result);
        }
        println!("REPEAT {}: the listings differ, and one may have come late", case.name);
    }
    Ok(run()?.0)
}

fn observe(case: &Case, scratch: &Scratch) -> Result<(Vec<Load>, Vec<Listing>)> {
    match Agent::of(case) {
        Agent::Claude => claude::observe(case, scratch),
        Agent::Codex => Ok((codex::observe(case, scratch)?, Vec::new())),
        Agent::Copilot => Ok((copilot::observe(case, scratch)?, Vec::new())),
        Agent::Opencode => Ok((opencode::observe(case, scratch)?, Vec::new())),
        Agent::Gemini => Ok((gemini::observe(case, scratch)?, Vec::new())),
    }
}

/// How the client now departs from the recording.
pub fn drift(case: &Case) -> Result<Option<String>> {
    repeat_if_late(case, || drift_once(case))
}

fn drift_once(case: &Case) -> Result<(Option<String>, bool)> {
    let scratch = Scratch::new(case)?;
    let recorded = scratch.expected(case.recorded_loads()?);
    let (loads, listings) = observe(case, &scratch)?;
    let of_listings =
        case.listings.as_deref().and_then(|kept| listing::difference([("recorded", kept), ("client", &listings)]));
    let listings_differ = of_listings.is_some();
    Ok((
        difference_in_order(case.ordered, ("recorded", &recorded), ("client", &loads)).or(of_listings),
        listings_differ,
    ))
}

pub struct Comparison {
    /// The case, with what the client loaded.
    pub recorded: Case,
    /// How loadlint departs from that, or why it gave no answer.
    pub disagreement: Option<String>,
}

pub fn compare(case: &Case) -> Result<Comparison> {
    repeat_if_late(case, || compare_once(case))
}

fn compare_once(case: &Case) -> Result<(Comparison, bool)> {
    let scratch = Scratch::new(case)?;
    if let Some(path) = case.touch.iter().find(|path| !scratch.path(path).is_file()) {
        return Err(format!("{path:?} is to be touched, but is not a file in the tree").into());
    }
    // loadlint goes first, because the client writes to HOME.
    let predicted = Prediction::of(case, &scratch);
    let (seen, listings) = observe(case, &scratch)?;
    let listings: Option<Vec<_>> = case.has_listings().then(|| listings.iter().map(Listing::abridged).collect());
    let ordered =
        case.has_defined_order() && claude::hooks::have_defined_order(case) && opencode::has_defined_order(case);
    let of_listings = predicted.as_ref().ok().and_then(|predicted| predicted.listing_disagreement(listings.as_deref()));
    let listings_differ = of_listings.is_some();
    let disagreement = predicted
        .and_then(|predicted| match of_listings {
            None => predicted.disagreement(case, &scratch, ordered, &seen),
            difference => Ok(difference),
        })
        .unwrap_or_else(|error| Some(format!("  {error}")));
    let mut loads = scratch.recordable(seen);
    if case.has_cuts_by_read() {
        loads.iter_mut().for_each(Load::forget_cut_text);
    }
    if !ordered {
        loads.sort();
    }
    let recorded = Case { ordered, loads: Some(loads), listings, ..case.clone() };
    Ok((Comparison { recorded, disagreement }, listings_differ))
}
