//! A loaded preset: the library's front door, and what runs the stages in order.

mod blank;
mod clip;
mod frame;
mod options;
mod origin;
mod scout;
pub(crate) mod timing;

use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use clip::Clip;
pub use frame::Frame;
pub(crate) use frame::{Rect, common_length};
pub use options::Options;
pub use origin::{has_preset_extension, is_preset};

use crate::error::within_limit;
use crate::preset::Preset;
use crate::preset::files::Input;
use crate::scene::{self, Scene};
use crate::{Diagnostics, Guard, Result, limits};
use origin::Origin;
use timing::Timing;

/// How far one pass over an effect's frames has come. Some formats make several passes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// Frames rendered so far.
    pub done: u32,
    /// Frames in the pass.
    pub total: u32,
}

type Watcher = dyn Fn(Progress) -> ControlFlow<()> + Send + Sync;

/// A preset that has been checked and is ready to render.
pub struct Effect {
    pub(crate) scene: Scene,
    timing: Timing,
    origin: Origin,
    options: Options,
    inputs: Vec<Input>,
    pub(crate) guard: Guard,
    warnings: Diagnostics,
    watcher: Option<Arc<Watcher>>,
    peak_particles: AtomicU64,
}

fn guarding(inputs: &[Input], guard: &Guard) -> Guard {
    guard.protecting_as(inputs.iter().map(|input| &input.path), "it is one of the preset's own inputs")
}

impl Effect {
    /// Loads a preset from a file or, if there is no such file, the built-in preset of that name.
    ///
    /// ```
    /// let effect = fizgig::Effect::load("meteor", &fizgig::Options { scale: Some(0.5), ..Default::default() })?;
    /// assert_eq!(effect.size(), [256, 256]);
    /// # Ok::<(), fizgig::Error>(())
    /// ```
    pub fn load(preset: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Self::new(Origin::named(preset.as_ref())?, options)
    }

    /// Loads a preset from its text. The files that it names are found relative to the current folder.
    pub fn from_toml(text: &str, options: &Options) -> Result<Self> {
        Self::new(Origin::Text { name: "preset", text: text.into() }, options)
    }

    /// The files that [`Self::load`] would read, for a [`Guard`]. It is quick, and goes on past mistakes.
    pub fn named_files(preset: impl AsRef<Path>, options: &Options) -> Vec<PathBuf> {
        let named = Origin::named(preset.as_ref()).and_then(|origin| origin.named_files(options));
        named.unwrap_or_else(|_| vec![preset.as_ref().into()])
    }

    fn new(origin: Origin, options: &Options) -> Result<Self> {
        let (mut document, source) = origin.open(options)?;
        let preset = Preset::read(&mut document, source, &options.assignments())?;
        let scene = Scene::resolve(&preset, &mut document, options.scale.unwrap_or(1.0))?;
        let warnings = if origin.is_imported() { Vec::new() } else { scene::idle_keys(&preset, &scene) };
        Ok(Self {
            warnings: document.warnings(warnings),
            timing: Timing::new(&scene, options)?,
            scene,
            origin,
            options: options.clone(),
            guard: guarding(&document.files.inputs, &Guard::default()),
            inputs: document.files.inputs,
            watcher: None,
            peak_particles: AtomicU64::new(0),
        })
    }

    /// The same effect at `factor` times its present scale.
    pub(crate) fn rescaled(&self, factor: f64) -> Result<Self> {
        let options = Options { scale: Some(self.options.scale.unwrap_or(1.0) * factor), ..self.options.clone() };
        let mut rescaled = Self { watcher: self.watcher.clone(), ..Self::new(self.origin.clone(), &options)? };
        self.scene.layers.iter().filter(|layer| layer.is_hidden).for_each(|layer| rescaled.hide_layer(layer.place));
        Ok(rescaled)
    }

    /// Makes saving the effect, or updating its golden, spare what `guard` protects as well as its own inputs.
    pub fn set_guard(&mut self, guard: &Guard) {
        self.guard = guarding(&self.inputs, guard);
    }

    /// Whether only a range of its frames is wanted.
    pub(crate) fn is_part(&self) -> bool {
        self.options.range.is_some()
    }

    /// Calls `watcher` as frames are rendered. If it breaks, the work stops with [`Error::Interrupted`].
    ///
    /// [`Error::Interrupted`]: crate::Error::Interrupted
    pub fn watch(&mut self, watcher: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) {
        self.watcher = Some(Arc::new(watcher));
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.scene.size.map(|side| side * self.scene.enlargement)
    }

    /// Frames a second.
    pub fn fps(&self) -> f64 {
        self.timing.fps
    }

    /// The numbers of the frames that are rendered and saved.
    pub fn frames(&self) -> Range<u32> {
        self.timing.frames.clone()
    }

    /// The name of each of the preset's layers, or its type and place if it has none.
    pub fn layer_names(&self) -> &[String] {
        &self.scene.layer_names
    }

    /// Leaves the layer at this place in [`Self::layer_names`] out of the picture. It is still simulated.
    pub fn hide_layer(&mut self, place: usize) {
        self.scene.layers.iter_mut().filter(|layer| layer.place == place).for_each(|layer| layer.is_hidden = true);
    }

    /// The files that the effect was made from.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// The keys of the preset that can have no effect.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }

    /// The most particles alive in any frame rendered so far.
    pub fn peak_particles(&self) -> u64 {
        self.peak_particles.load(Ordering::Relaxed)
    }

    /// Renders one frame, counted from 0. It may lie beyond the duration.
    pub fn frame(&self, number: u32) -> Result<Frame> {
        within_limit(number.into(), limits::FRAMES.into(), || format!("frame {number}"))?;
        Ok(Clip::new(self).collect(&[number])?.remove(0))
    }

    /// Renders every frame and hands each to `take` with its number, in order. This is much faster than
    /// [`Self::frame`] for each, and its memory does not grow with their number.
    ///
    /// ```
    /// let effect = fizgig::Effect::load("meteor", &fizgig::Options { frames: Some(3), ..Default::default() })?;
    /// let mut bytes = Vec::new();
    /// effect.for_each_frame(|_, frame| Ok(bytes.extend_from_slice(frame.bytes())))?;
    /// assert_eq!(bytes.len(), 3 * 512 * 512 * 4);
    /// # Ok::<(), fizgig::Error>(())
    /// ```
    pub fn for_each_frame(&self, mut take: impl FnMut(u32, &Frame) -> Result<()> + Send) -> Result<()> {
        let mut numbers = self.frames();
        Clip::new(self)
            .stream(|frames| frames.iter().zip(&mut numbers).try_for_each(|(frame, number)| take(number, frame)))
    }
}
