//! A loaded preset: the library's front door, and what runs the stages in order.

mod atlas;
mod footage;
pub mod inspect;
mod lookahead;
mod manifest;
mod options;
mod origin;
mod render;
mod save;

use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use atlas::Atlas;
pub use footage::Footage;
pub use manifest::{Manifest, PresetExport};
pub use options::Options;
pub use origin::{Origin, has_preset_extension, import, is_preset};
pub use render::Renderer;

use origin::Opened;

use crate::diagnostics::Diagnostics;
use crate::disk::Guard;
use crate::encode::Timing;
use crate::error::{Error, Result};
use crate::preset::{Changes, Input, Preset};
use crate::scene::{Scene, idle_keys};
use crate::style::Clip;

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
    pub(crate) timing: Timing,
    origin: Origin,
    options: Options,
    inputs: Vec<Input>,
    pub(crate) guard: Guard,
    warnings: Diagnostics,
    notes: Vec<String>,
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

    /// Loads a preset from its text. The files that it names are found in [`Options::files`], or else relative to the
    /// current folder.
    ///
    /// ```
    /// let Err(fizgig::Error::Preset(mistakes)) = fizgig::Effect::from_toml("canvas.fsp = 30", &Default::default()) else {
    ///     panic!("the key is misspelt");
    /// };
    /// assert_eq!(mistakes.iter().next().unwrap().help.unwrap(), "did you mean `fps`?");
    /// ```
    pub fn from_toml(text: &str, options: &Options) -> Result<Self> {
        Self::new(Origin::Text { name: "preset", text: text.into() }, options)
    }

    fn new(origin: Origin, options: &Options) -> Result<Self> {
        let Opened { mut document, source, import_notes } = origin.open(options)?;
        let changes = Changes { assignments: &options.assignments(), variant: options.variant.as_deref() };
        let preset = Preset::read(&mut document, source, changes)?;
        document.problems.extend(preset.exports.iter().filter_map(manifest::unsuited));
        let scene =
            Scene::resolve(&preset, &mut document, options.scale.unwrap_or(1.0), options.clip != Some(Clip::Loop))?;
        let warnings = if import_notes.is_some() { Vec::new() } else { idle_keys(&preset, &scene) };
        Ok(Self {
            warnings: document.warnings(warnings),
            notes: import_notes.unwrap_or_default(),
            timing: options.timing(&scene, !preset.canvas.intro.is_off() || !preset.canvas.outro.is_off())?,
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
        rescaled.scene.layers.iter_mut().zip(&self.scene.layers).for_each(|(new, old)| new.is_hidden = old.is_hidden);
        Ok(rescaled)
    }

    /// Makes saving the effect, or updating its golden, spare what `guard` protects as well as its own inputs.
    pub(crate) fn set_guard(&mut self, guard: &Guard) {
        self.guard = guarding(&self.inputs, guard);
    }

    /// Tells the watcher how far a pass has come, and fails if it wants the work to stop.
    fn report(&self, done: usize, total: usize) -> Result<()> {
        let progress = Progress { done: done as u32, total: total as u32 };
        match self.watcher.as_ref().map(|watcher| watcher(progress)) {
            Some(ControlFlow::Break(())) => Err(Error::Interrupted),
            _ => Ok(()),
        }
    }

    /// Calls `watcher` as frames are rendered. If it breaks, the work stops with [`Error::Interrupted`].
    ///
    /// ```
    /// let mut effect = fizgig::Effect::load("meteor", &Default::default())?;
    /// effect.watch(|_| std::ops::ControlFlow::Break(()));
    /// assert!(matches!(effect.frame(0), Err(fizgig::Error::Interrupted)));
    /// # Ok::<(), fizgig::Error>(())
    /// ```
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

    /// Which of those frames each of its clips has. It is empty for an effect with no intro and no outro.
    pub fn clips(&self) -> Vec<(Clip, Range<u32>)> {
        self.timing.clips()
    }

    /// The name of each of the preset's layers, or its type and place if it has none.
    pub fn layer_names(&self) -> &[String] {
        &self.scene.layer_names
    }

    /// Leaves the layer at this place in [`Self::layer_names`] out of the picture, and for a group all that is in it.
    /// It is still simulated, and maps still read it.
    pub fn hide_layer(&mut self, place: usize) {
        self.scene.hide(place);
    }

    /// The files that the effect was made from.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// The keys of the preset that can have no effect.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }

    /// For another engine's file: where those textures were taken from that are not where it says.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The most particles alive in any frame rendered so far.
    pub fn peak_particles(&self) -> u64 {
        self.peak_particles.load(Ordering::Relaxed)
    }
}
