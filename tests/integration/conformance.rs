//! `loadlint context` agrees with every recording of a real client, and no other command is more hopeful than one.
//! No client is needed.

use std::collections::HashSet;

use crate::support::case::{self, Case};
use crate::support::hopes::Session;
use crate::support::load::{Load, Status, When, difference, difference_in_order};
use crate::support::loadlint::Prediction;
use crate::support::scratch::Scratch;
use crate::support::{Result, parallel};

fn disagreement(case: &Case) -> Result<Option<String>> {
    let scratch = Scratch::new(case)?;
    let recorded = scratch.expected(case.recorded_loads()?);
    let predicted = Prediction::of(case, &scratch)?;
    let of_loads = predicted.disagreement(case, &scratch, case.ordered, &recorded)?;
    Ok(of_loads.or_else(|| predicted.listing_disagreement(case.listings.as_deref())))
}

/// `CASE=import/` narrows the run to the names that contain that text.
#[test]
fn loadlint_agrees_with_every_recorded_case() {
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
fn a_false_hope_is_noticed_in_each_command() {
    let files = [("CLAUDE.md".into(), "a".into()), ("sub/CLAUDE.md".into(), "one\ntwo".into())].into();
    let case = Case { files, client: "2.1.358".into(), ..Case::default() };
    let scratch = Scratch::new(&case).unwrap();
    let hopes = |loads: &[Load]| {
        Session { case: &case, scratch: &scratch, profile: "200k", loads, root: &scratch.root }.false_hopes().unwrap()
    };
    let root = Load::new("CLAUDE.md".into(), When::Launch, Status::Whole, "a");
    assert_eq!(hopes(std::slice::from_ref(&root)), None);

    let nothing_came = hopes(&[]).unwrap();
    assert!(nothing_came.contains("`report` says launch") && nothing_came.contains("`show` says launch"));
    let cut = hopes(&[root, Load::new("sub/CLAUDE.md".into(), When::Demand, Status::Prefix, "one")]).unwrap();
    for words in ["`report` says demand, whole", "`show` says demand, whole", "`check` is silent"] {
        assert!(cut.contains(words), "{cut}");
    }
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
