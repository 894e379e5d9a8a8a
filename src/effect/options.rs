//! What a caller can change about a preset without editing it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use crate::encode::{Timing, frames_in};
use crate::error::{Error, Result, within_limit};
use crate::import::ImportOptions;
use crate::limits;
use crate::preset::FPS;
use crate::scene::Scene;
use crate::style::Clip;

/// Changes to a preset as it is loaded. Set those you need, and fill in the rest with `..Default::default()`.
///
/// ```
/// let options = fizgig::Options { fps: Some(25.0), set: vec!["layer.embers.rate=80".into()], ..Default::default() };
/// assert_eq!(fizgig::Effect::load("campfire", &options)?.fps(), 25.0);
/// # Ok::<(), fizgig::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Render this many frames, whatever the duration.
    pub frames: Option<u32>,
    /// Render only these frames, counted from 0.
    pub range: Option<Range<u32>>,
    /// Frames a second; the duration stays.
    pub fps: Option<f64>,
    /// Render the same effect at this many times the resolution.
    pub scale: Option<f64>,
    /// Another take of the same effect.
    pub seed: Option<u32>,
    /// A colour, a paint or "transparent".
    pub background: Option<String>,
    /// Changes to single values, as in `layer.flames.rate=800` or `vars.hue=red`.
    pub set: Vec<String>,
    /// One of the preset's [variants](crate::Manifest::variants). Without one, its variables are as `[vars]` has them.
    pub variant: Option<String>,
    /// One clip of a loop. Without one, its intro, the loop and its outro follow each other.
    pub clip: Option<Clip>,
    /// Further folders that presets may read files from.
    pub roots: Vec<PathBuf>,
    /// Textures, fonts and presets to extend, by the names that the preset calls them. They are looked for here
    /// before the disk, so an effect that has them all needs no file system.
    ///
    /// ```
    /// use fizgig::{Effect, Options};
    ///
    /// let png = Effect::from_toml("canvas = { size = [8, 8], background = 'red' }", &Options::default())?.frame(0)?.to_png();
    /// let options = Options { files: [("red.png".into(), png.into())].into(), ..Options::default() };
    /// let effect = Effect::from_toml("layer = [{ type = 'sprite', texture = 'red.png' }]", &options)?;
    /// assert_eq!(effect.frame(0)?.pixel(256, 256), [255, 0, 0, 255]);
    /// # Ok::<(), fizgig::Error>(())
    /// ```
    pub files: BTreeMap<String, Arc<[u8]>>,
    /// What another engine's file leaves open.
    pub import: ImportOptions,
}

impl Options {
    /// These where they are set, and otherwise those of a preset's `export`.
    pub(super) fn over(&self, export: &Self) -> Self {
        Self {
            frames: self.frames.or(export.frames),
            range: self.range.clone().or(export.range.clone()),
            fps: self.fps.or(export.fps),
            scale: self.scale.or(export.scale),
            seed: self.seed.or(export.seed),
            background: self.background.clone().or(export.background.clone()),
            set: [&export.set[..], &self.set].concat(),
            variant: self.variant.clone().or(export.variant.clone()),
            clip: self.clip.or(export.clip),
            ..self.clone()
        }
    }

    /// The frames of `scene` that are wanted. `has_clips` holds for the loop alone, too.
    pub(super) fn timing(&self, scene: &Scene, has_clips: bool) -> Result<Timing> {
        let fps = self.fps.unwrap_or(scene.fps);
        if !(FPS.least..=FPS.most).contains(&fps) {
            return Err(Error::Usage(format!("the frame rate must be from {} to {}, not {fps}", FPS.least, FPS.most)));
        }
        let mut timing = Timing::new(fps, scene.period, frames_in(scene.duration, fps));
        if has_clips {
            timing = timing.with_clips([scene.clips.intro, scene.clips.outro]);
        }
        if let Some(clip) = self.clip.filter(|&clip| has_clips || clip != Clip::Loop) {
            timing = timing.only(clip).ok_or_else(|| Error::Usage(format!("the preset has no `{}`", clip.name())))?;
        }
        let count = self.frames.unwrap_or(timing.count());
        within_limit(count.into(), limits::FRAMES.into(), || format!("{count} frames"))?;
        let frames = self.range.as_ref().map_or(0..count, |range| range.start..range.end.min(count));
        if frames.is_empty() {
            return Err(Error::Usage(match count {
                0 => "the number of frames must be at least 1".into(),
                _ => format!("the range holds none of the effect's frames, which are 0..{count}"),
            }));
        }
        timing.frames = frames;
        Ok(timing)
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
            ("--variant", self.variant.clone()),
            ("--clip", self.clip.map(|clip| clip.name().into())),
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
        let seed = self.seed.map(|seed| ("Options::seed", format!("canvas.seed={seed}")));
        let background =
            self.background.as_ref().map(|paint| ("Options::background", format!("canvas.background={paint}")));
        self.set.iter().map(|assignment| ("Options::set", assignment.clone())).chain(seed).chain(background).collect()
    }
}
