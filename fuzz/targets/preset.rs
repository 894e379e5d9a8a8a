//! The text of a preset.

#![no_main]

use fizgig::{Effect, Options};

libfuzzer_sys::fuzz_target!(|text: &str| fizgig_fuzz::exercise(Effect::from_toml(text, &Options::default())));
