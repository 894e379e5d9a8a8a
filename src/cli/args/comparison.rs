//! The options that say how pictures are compared.

use clap::Args;
use fizgig::golden::{Check, Tolerance};

#[derive(Args, Clone)]
pub struct CheckFlags {
    /// Write the goldens that are missing or differ
    #[arg(long)]
    pub update: bool,
    /// With --update: store the pixels of every frame, which tolerances need
    #[arg(long, requires = "update")]
    all_frames: bool,
    #[command(flatten)]
    tolerance: ToleranceFlags,
}

#[derive(Args, Clone)]
pub struct ToleranceFlags {
    /// A pixel matches if no channel differs by more than this many levels out of 255
    #[arg(long = "tolerance", value_name = "LEVELS", default_value_t)]
    levels: u8,
    /// A frame matches if no more than this share of its pixels differ, as in 0.001 or 0.1%
    #[arg(long = "max-share", value_name = "SHARE", default_value_t, value_parser = parse_share)]
    share: f64,
}

impl CheckFlags {
    pub fn settings(&self) -> Check {
        Check { update: self.update, all_frames: self.all_frames, tolerance: self.tolerance.tolerance() }
    }
}

impl ToleranceFlags {
    pub fn tolerance(&self) -> Tolerance {
        Tolerance { levels: self.levels, share: self.share }
    }
}

fn parse_share(text: &str) -> Result<f64, String> {
    let share = text
        .strip_suffix('%')
        .map_or_else(|| text.parse(), |percent| percent.parse().map(|percent: f64| percent / 100.0));
    share
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or_else(|| "expected a share from 0 to 1, or from 0% to 100%".into())
}
