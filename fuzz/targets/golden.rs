//! A golden, and an image that `diff` is given.

#![no_main]

use fizgig::golden::{self, Check, Tolerance};
use fizgig::{Effect, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let effect =
        Effect::from_toml(include_str!("../../tests/data/golden-v1/sparks.toml"), &Options::default()).unwrap();
    drop(golden::check(&effect, &file, &Check::default()));
    drop(golden::diff(&file, &file, Tolerance::default()));
});
