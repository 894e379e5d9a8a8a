//! What a caller can change about a preset without editing it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::preset::files::Files;

/// Changes to a preset as it is loaded. Set those you need, and fill in the rest with `..Default::default()`.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Effect", about = None, long_about = None))]
pub struct Options {
    /// Render this many frames, whatever the duration
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub frames: Option<u32>,
    /// Render only the frames from A up to but not including B, counted from 0; either may be left out
    #[cfg_attr(feature = "cli", arg(long, value_name = "A..B", value_parser = parse_range))]
    pub range: Option<Range<u32>>,
    /// Frames a second; the duration stays
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub fps: Option<f64>,
    /// Render the same effect at K times the resolution
    #[cfg_attr(feature = "cli", arg(long, value_name = "K"))]
    pub scale: Option<f64>,
    /// Another take of the same effect
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub seed: Option<u32>,
    /// A colour, a paint or "transparent"
    #[cfg_attr(feature = "cli", arg(long, value_name = "PAINT"))]
    pub background: Option<String>,
    /// Change one value, as in layer.flames.rate=800 or vars.hue=red; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "PATH=VALUE"))]
    pub set: Vec<String>,
    /// Another folder that presets may read files from; may be repeated
    #[cfg_attr(feature = "cli", arg(long = "root", value_name = "FOLDER"))]
    pub roots: Vec<PathBuf>,
    /// What another engine's file leaves open
    #[cfg_attr(feature = "cli", command(flatten))]
    pub import: crate::ImportOptions,
}

impl Options {
    /// Whether a preset in `folder` may read `path`, once its links are resolved.
    pub fn allows(&self, folder: &Path, path: &Path) -> bool {
        Files::new(Some(folder), &self.roots).allows(path)
    }

    /// The command-line arguments that mean the same.
    pub fn to_arguments(&self) -> Vec<String> {
        let single = [
            ("--frames", self.frames.map(|frames| frames.to_string())),
            ("--range", self.range.as_ref().map(|range| format!("{range:?}"))),
            ("--fps", self.fps.map(|fps| fps.to_string())),
            ("--scale", self.scale.map(|scale| scale.to_string())),
            ("--seed", self.seed.map(|seed| seed.to_string())),
            ("--background", self.background.clone()),
            ("--y-axis", self.import.y_axis.map(|axis| format!("{axis:?}").to_lowercase())),
        ];
        let sets = self.set.iter().map(|assignment| ("--set", Some(assignment.clone())));
        let paths = self
            .roots
            .iter()
            .map(|root| ("--root", root))
            .chain(self.import.textures.iter().map(|file| ("--texture", file)));
        single
            .into_iter()
            .chain(sets)
            .chain(paths.map(|(option, path)| (option, Some(path.display().to_string()))))
            .filter_map(|(option, value)| Some([option.into(), value?]))
            .flatten()
            .collect()
    }

    /// The options that stand for a change to the preset: each one's name, and a `path=value`.
    pub(super) fn assignments(&self) -> Vec<(&'static str, String)> {
        let seed = self.seed.map(|seed| ("--seed", format!("canvas.seed={seed}")));
        let background = self.background.as_ref().map(|paint| ("--background", format!("canvas.background={paint}")));
        self.set.iter().map(|assignment| ("--set", assignment.clone())).chain(seed).chain(background).collect()
    }
}

#[cfg(feature = "cli")]
fn parse_range(text: &str) -> Result<Range<u32>, String> {
    let bound = |text: &str, open: u32| if text.is_empty() { Some(open) } else { text.parse().ok() };
    let range = text.split_once("..").and_then(|(start, end)| Some(bound(start, 0)?..bound(end, u32::MAX)?));
    range.ok_or_else(|| "expected two frame numbers, as in 0..50".into())
}
