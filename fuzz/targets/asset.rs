//! A file that a preset names, as each thing that it could be.

#![no_main]

use fizgig::{Effect, Options};

const USES: [&str; 3] = [
    "post = [{ type = 'palette', colors = 'a.file' }]",
    "layer = [{ type = 'sprite', texture = 'a.file', size = 9 }]",
    "layer = [{ type = 'text', text = 'AV fi', font = 'a.file' }]",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = Options { files: [("a.file".into(), bytes.into())].into(), ..Options::default() };
    for keys in USES {
        fizgig_fuzz::exercise(Effect::from_toml(&format!("canvas.size = [16, 16]\n{keys}"), &options));
    }
});
