//! `split`: a plan keeps every letter, and leaves nothing cut.
#![no_main]

use loadlint::edit::{Site, split};
use loadlint::load::{Selection, Survey};
use loadlint::tree::{Overlay, Tree};
use loadlint_fuzz::{Empty, FILES, config, files};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (base, config) = (Empty::default(), config());
    let (tree, selection) = (files(&base, input), Selection::of(&config));
    for (name, original) in FILES.iter().zip(input.split(|&byte| byte == 0)).take(3) {
        let site = Site { tree: &tree, config: &config, selection: &selection };
        let Ok(plan) = split::plan(site, &tree.root().join(name), split::Request::default()) else {
            continue;
        };
        if plan.changes.is_empty() {
            continue;
        }
        let written = plan.changes.iter().map(|change| (change.path.clone(), change.after.clone().into_bytes()));
        let after = selection.project(&Overlay::new(&tree, written.collect()), &config).unwrap();
        let (survey, profiles) = (Survey::new(&after), selection.profiles(&after, &config));
        let mut kept = Vec::new();
        for part in &plan.parts {
            let id = after.file_at(&part.path).unwrap();
            assert!(!survey.fate(id, &profiles[0]).loses_text());
            kept.extend_from_slice(after[id].document().unwrap().bytes());
        }
        // Links and imports are respelled, but only in what leads to the name.
        if !original.iter().any(|byte| b"@](<".contains(byte)) {
            let mut rest = kept.iter();
            assert!(
                original.iter().filter(|byte| byte.is_ascii_alphabetic()).all(|letter| rest.any(|byte| byte == letter))
            );
        }
    }
});
