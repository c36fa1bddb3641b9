#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| loadlint::fuzzing::hooks(input));
