//! `paths` and `claudeMdExcludes`: what matches holds the texts that the search relies on.
#![no_main]

use std::path::Path;

use loadlint::project::settings::Exclude;
use loadlint::scope::{Scope, fold_case};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (patterns, file) = input.split_once('\n').unwrap_or((input, "src/a.ts"));
    Exclude::trial(patterns.into()).matches(Path::new(file));
    let Some(scope) = Scope::new(&[patterns.into()]) else { return };
    let folded = fold_case(file);
    let names: Vec<&str> = folded.split('/').collect();
    let mut is_named = false;
    for pattern in scope.patterns() {
        for depth in (1..=names.len()).filter(|&depth| pattern.matches(&names[..depth], depth < names.len())) {
            assert!(pattern.may_end_in(names[depth - 1], depth));
            assert!(pattern.required_texts().iter().all(|text| names[..depth].iter().any(|name| name.contains(text))));
            is_named = true;
        }
    }
    assert!(is_named || scope.matching(file).is_none());
});
