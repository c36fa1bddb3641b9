//! One case put to its real client, and the answer held against the recording or against loadlint.

use crate::support::Result;
use crate::support::case::Case;
use crate::support::listing::{self, Listing};
use crate::support::load::{Load, difference_in_order};
use crate::support::loadlint::Prediction;
use crate::support::scratch::Scratch;
use crate::{claude, codex};

fn observe(case: &Case, scratch: &Scratch) -> Result<(Vec<Load>, Vec<Listing>)> {
    if case.is_codex() { Ok((codex::observe(case, scratch)?, Vec::new())) } else { claude::observe(case, scratch) }
}

/// How the client now departs from the recording.
pub fn drift(case: &Case) -> Result<Option<String>> {
    let scratch = Scratch::new(case)?;
    let recorded = scratch.expected(case.recorded_loads()?);
    let (loads, listings) = observe(case, &scratch)?;
    let of_listings = || listing::difference([("recorded", case.listings.as_deref()?), ("client", &listings)]);
    Ok(difference_in_order(case.ordered, ("recorded", &recorded), ("client", &loads)).or_else(of_listings))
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
    let (seen, listings) = observe(case, &scratch)?;
    let listings: Option<Vec<_>> = case.has_listings().then(|| listings.iter().map(Listing::abridged).collect());
    let ordered = case.has_defined_order() && claude::hooks::have_defined_order(case);
    let disagreement = predicted
        .and_then(|predicted| match predicted.listing_disagreement(listings.as_deref()) {
            None => predicted.disagreement(case, &scratch, ordered, &seen),
            difference => Ok(difference),
        })
        .unwrap_or_else(|error| Some(format!("  {error}")));
    let mut loads = scratch.recordable(seen);
    if !ordered {
        loads.sort();
    }
    Ok(Comparison { recorded: Case { ordered, loads: Some(loads), listings, ..case.clone() }, disagreement })
}
