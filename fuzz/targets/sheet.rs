//! A game's sprite sheet, in which an imported file's texture is looked for.

#![no_main]

use fizgig::{Effect, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (folder, options) = (tempfile::tempdir().unwrap(), Options { scale: Some(0.1), ..Options::default() });
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    write("a.p", include_str!("../seeds/import/a.p").replace("a.bmp", "leaf.png").as_bytes());
    write("page.bmp", include_bytes!("../../tests/data/textures/a.bmp"));
    write("page.atlas", bytes);
    fizgig_fuzz::exercise(Effect::load(folder.path().join("a.p"), &options));
});
