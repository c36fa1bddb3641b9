//! The config and the baseline: each either opens or gives an error that can be drawn.
#![no_main]

use std::path::Path;

use loadlint::config::Config;
use loadlint::lint::baseline::Baseline;
use loadlint::render::diagnostic;
use loadlint::render::terminal::Terminal;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let path = Path::new("file.toml");
    let baseline = Baseline::parse(path, text.as_bytes());
    if let Ok(baseline) = &baseline {
        assert_eq!(&Baseline::parse(path, baseline.to_toml().as_bytes()).unwrap(), baseline);
    }
    for error in [baseline.err(), Config::parse(path, text).err()].iter().flatten() {
        let drawn = diagnostic::error(Terminal { width: 80, has_colour: false }, error, |_| "file.toml".into());
        assert!(!drawn.contains(|c: char| c.is_control() && c != '\n'));
    }
});
