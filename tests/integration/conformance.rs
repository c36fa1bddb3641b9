//! `loadlint context` agrees with every recording of a real client. No client is needed.

use std::collections::HashSet;

use crate::support::case::{self, Case};
use crate::support::load::{Load, Status, When, difference, difference_in_order};
use crate::support::scratch::Scratch;
use crate::support::{Result, loadlint, parallel};

fn disagreement(case: &Case) -> Result<Option<String>> {
    let scratch = Scratch::new(case)?;
    let recorded = scratch.expected(case.recorded_loads()?);
    Ok(difference_in_order(case.ordered, ("recorded", &recorded), ("loadlint", &loadlint::context(case, &scratch)?)))
}

/// `CASE=import/` narrows the run to the names that contain that text.
#[test]
fn context_agrees_with_every_recorded_case() {
    let filter = std::env::var("CASE").unwrap_or_default();
    let mut cases = case::recorded().unwrap();
    cases.retain(|case| case.name.contains(&filter));
    cases.retain(crate::support::disk::can_replay);
    assert!(!cases.is_empty(), "no case has {filter:?} in its name");

    let outcomes = parallel::map(&cases, parallel::cores(), |case| {
        let problem = disagreement(case).unwrap_or_else(|error| Some(format!("  {error}")))?;
        Some(format!("{}\n{problem}", case.name))
    });
    let failures: Vec<String> = outcomes.into_iter().flatten().collect();
    assert!(failures.is_empty(), "{}\n\n{} of {} cases fail", failures.join("\n"), failures.len(), cases.len());
}

#[test]
fn case_names_are_unique() {
    let mut names = HashSet::new();
    for case in case::recorded().unwrap() {
        assert!(names.insert(case.name.clone()), "two cases are named {}", case.name);
    }
}

#[test]
fn the_comparison_notices_every_kind_of_difference() {
    let long = "😀".repeat(200);
    let load = |path: &str, when, status, text: &str| Load::new(path.into(), when, status, text);
    let right = load("a.md", When::Demand, Status::Whole, &long);
    for expected in [right.clone(), right.clone().abridged()] {
        let differs = |actual: &[Load]| difference(("a", std::slice::from_ref(&expected)), ("b", actual)).is_some();
        assert!(!differs(std::slice::from_ref(&right)));
        assert!(differs(&[]));
        assert!(differs(&[right.clone(), right.clone()]));
        assert!(differs(&[load("b.md", When::Demand, Status::Whole, &long)]));
        assert!(differs(&[load("a.md", When::Launch, Status::Whole, &long)]));
        assert!(differs(&[load("a.md", When::Demand, Status::Prefix, &long)]));
        assert!(differs(&[load("a.md", When::Demand, Status::Whole, &"😀".repeat(199))]));
        assert!(differs(&[load("a.md", When::Demand, Status::Whole, &("😀".repeat(199) + "ab"))]));
    }
}

#[test]
fn order_counts_only_where_it_is_defined() {
    let [a, b] = ["a.md", "b.md"].map(|path| Load::new(path.into(), When::Launch, Status::Whole, "x"));
    let (forwards, backwards) = ([a.clone(), b.clone()], [b, a]);
    assert!(difference_in_order(true, ("a", &forwards), ("b", &forwards)).is_none());
    assert!(difference_in_order(true, ("a", &forwards), ("b", &backwards)).is_some());
    assert!(difference_in_order(false, ("a", &forwards), ("b", &backwards)).is_none());
}

#[test]
fn a_case_cannot_write_outside_its_scratch_folder() {
    let outside = tempfile::tempdir().unwrap();
    let link = case::Content::Link { link: outside.path().display().to_string() };
    let direct = [(outside.path().join("x").display().to_string(), "x".into())].into();
    let through_link = [("l".into(), link), ("l/x".into(), "x".into())].into();
    for files in [direct, through_link] {
        assert!(Scratch::new(&Case { files, ..Case::default() }).is_err());
        assert!(!outside.path().join("x").exists());
    }
}
