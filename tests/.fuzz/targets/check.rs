//! The cut, every rule and the diagnostics, on a small project.
#![no_main]

use loadlint::lint::{Facts, lint};
use loadlint::load::{Channel, Selection, Survey, fit};
use loadlint::render::terminal::Terminal;
use loadlint::render::{check::Check, sarif, show::Show};
use loadlint::text::Chars;
use loadlint_fuzz::{CAP, Empty, config, files};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (base, config) = (Empty::default(), config());
    let (tree, selection) = (files(&base, input), Selection::of(&config));
    let project = selection.project(&tree, &config).unwrap();
    let survey = Survey::new(&project);
    let facts = Facts::new(&tree, &survey, &config, &selection);
    let terminal = Terminal { width: 60, has_colour: false };
    for (id, _) in project.files() {
        for delivery in survey.arrivals(id).iter().filter(|delivery| delivery.channel == Channel::Demand) {
            let fate = fit(&project, delivery, &facts.profiles[0]);
            assert!(fate.loaded <= Chars(CAP) && fate.cut.is_some() == (fate.whole > Chars(CAP)));
        }
        Show::new(&survey, id, &facts.profiles).human(terminal);
    }
    let findings = lint(&facts);
    let check = Check::new(&project, &facts.profiles, &findings, 1, 0);
    assert!(!check.human(terminal).contains(|c: char| c.is_control() && c != '\n'));
    sarif::log(&check, |path| project.display(path));
});
