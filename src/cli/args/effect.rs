//! The options that change a preset as it is loaded.

use std::ops::Range;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use fizgig::cli_support::parse_range;
use fizgig::{Clip, ImportOptions, Options, YAxis};

#[derive(Args, Clone)]
#[command(next_help_heading = "Effect")]
pub struct EffectFlags {
    /// Render this many frames, whatever the duration
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    /// Render only the frames from A up to but not including B, counted from 0; either may be left out
    #[arg(long, value_name = "A..B", value_parser = parse_range)]
    range: Option<Range<u32>>,
    /// Frames a second; the duration stays
    #[arg(long, value_name = "N")]
    fps: Option<f64>,
    /// Render the same effect at K times the resolution
    #[arg(long, value_name = "K")]
    scale: Option<f64>,
    /// Another take of the same effect
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// A colour, a paint or "transparent"
    #[arg(long, value_name = "PAINT")]
    background: Option<String>,
    /// Change one value, as in layer.flames.rate=800 or vars.hue=red; may be repeated
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
    /// Only this one of a preset's variants, as in fire-0
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    variant: Option<String>,
    /// Only this clip of a loop that has an intro or an outro
    #[arg(long)]
    clip: Option<ClipName>,
    /// Another folder that presets may read files from; may be repeated
    #[arg(long = "root", value_name = "FOLDER")]
    roots: Vec<PathBuf>,
    #[command(flatten)]
    import: ImportFlags,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Other engines' files")]
pub struct ImportFlags {
    /// An image, a sprite sheet or a built-in texture, for a file whose own is missing; may be repeated
    #[arg(long = "texture", value_name = "FILE")]
    textures: Vec<PathBuf>,
    /// Which way y points in a Particle Designer file; by default the file tells
    #[arg(long, value_name = "WAY")]
    y_axis: Option<Way>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Way {
    /// As in Particle Designer and cocos2d
    Up,
    /// As in Starling
    Down,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ClipName {
    /// What leads up to the loop
    Intro,
    /// What repeats
    Loop,
    /// What follows the loop
    Outro,
}

impl EffectFlags {
    pub fn options(&self) -> Options {
        let Self { frames, range, fps, scale, seed, background, set, variant, clip, roots, import } = self.clone();
        let clip = clip.map(|clip| match clip {
            ClipName::Intro => Clip::Intro,
            ClipName::Loop => Clip::Loop,
            ClipName::Outro => Clip::Outro,
        });
        Options {
            frames,
            range,
            fps,
            scale,
            seed,
            background,
            set,
            variant,
            clip,
            roots,
            import: import.options(),
            ..Options::default()
        }
    }
}

impl ImportFlags {
    pub fn options(&self) -> ImportOptions {
        let y_axis = self.y_axis.map(|way| match way {
            Way::Up => YAxis::Up,
            Way::Down => YAxis::Down,
        });
        ImportOptions { textures: self.textures.clone(), y_axis }
    }
}
