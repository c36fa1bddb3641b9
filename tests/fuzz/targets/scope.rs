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
    for pattern in scope.patterns() {
        if let Some(depth) = pattern.first_match(&names) {
            assert!(pattern.required_texts().iter().all(|text| names[..depth].iter().any(|name| name.contains(text))));
        }
    }
    assert!(scope.matching(file).is_none() || scope.positive_patterns().any(|it| it.first_match(&names).is_some()));
});
