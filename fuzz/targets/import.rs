//! Another engine's particle file, as each kind that it could be.

#![no_main]

use fizgig::{Effect, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (folder, mut options) = (tempfile::tempdir().unwrap(), Options { scale: Some(0.1), ..Options::default() });
    options.import.textures.push(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/data/textures/a.bmp").into());
    for name in ["a.pex", "a.plist", "a.p", "a.json"] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        fizgig_fuzz::exercise(Effect::load(folder.path().join(name), &options));
    }
});
