//! The presets built into the program.

use crate::diagnostics::closest;
use crate::error::{Error, Result};

/// A preset that needs no file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BuiltInPreset {
    /// What commands and `extends` call it.
    pub name: &'static str,
    /// Its TOML.
    pub text: &'static str,
}

impl BuiltInPreset {
    /// The built-in preset of this name. The error suggests another.
    pub fn named(name: &str) -> Result<&'static Self> {
        find(name).ok_or_else(|| {
            let hint = closest(name, names())
                .map_or("`fizgig list` shows them".into(), |meant| format!("did you mean `{meant}`?"));
            Error::Usage(format!("no file or built-in preset is named `{name}`; {hint}"))
        })
    }

    /// What it shows, in one line.
    pub fn description(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }
}

macro_rules! gallery {
    ($($name:literal),* $(,)?) => {
        /// Every built-in preset, in alphabetical order.
        pub const GALLERY: &[BuiltInPreset] =
            &[$(BuiltInPreset { name: $name, text: include_str!(concat!("../../../presets/", $name, ".toml")) }),*];
    };
}

gallery![
    "anime-slash",
    "beam",
    "burn-away",
    "campfire",
    "confetti",
    "cursor-trail",
    "dissolve",
    "explosion",
    "fireball",
    "fireworks",
    "fountain",
    "healing-aura",
    "hit-flash",
    "hit-impact",
    "joints",
    "lightning",
    "magic-circle",
    "meteor",
    "neon-ribbons",
    "pixel-explosion",
    "pixel-flame",
    "pixel-hit",
    "pixel-puff",
    "pixel-splash",
    "portal",
    "rain",
    "shield",
    "shock-wave",
    "slime",
    "smoke-plume",
    "smoke-puff",
    "snow",
    "splash",
    "sword-slash",
    "toon-explosion",
    "toon-flame",
    "warp",
];

pub fn find(name: &str) -> Option<&'static BuiltInPreset> {
    GALLERY.iter().find(|preset| preset.name == name)
}

pub fn names() -> impl Iterator<Item = &'static str> + Clone {
    GALLERY.iter().map(|preset| preset.name)
}
