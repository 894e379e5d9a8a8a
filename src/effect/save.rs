//! An effect's frames, as files.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::Effect;
use super::footage::Footage;
use crate::disk::Guard;
use crate::encode;
use crate::encode::{Animation, Export, FrameSource, Saved};
use crate::error::Result;
use crate::picture::Format;
use crate::post::OutputMode;

impl Effect {
    /// Renders the effect to `path`. On failure, no file is created or changed.
    ///
    /// A PNG sequence and a sprite sheet write several files, whose names are made from `path`.
    ///
    /// ```
    /// use fizgig::{Effect, Export, Format};
    ///
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("hit.png");
    /// let effect = Effect::load("hit-flash", &Default::default())?;
    /// let saved = effect.save(&path, &Export { format: Some(Format::Sheet), ..Default::default() })?;
    /// assert!(saved.files[1].ends_with("hit.json"));
    /// # Ok::<(), fizgig::Error>(())
    /// ```
    pub fn save(&self, path: impl AsRef<Path>, export: &Export) -> Result<Saved> {
        let (path, format) = (path.as_ref(), export.format_for(Some(path.as_ref()))?);
        let footage = self.footage(format, export);
        let mut saved = encode::save(self.animation(&footage, export)?, format, export, path, &self.guard)?;
        let is_beyond = |frame: &u32| self.scene.period.is_none() && !self.frames().contains(frame);
        if let Some(frame) = export.frame.filter(is_beyond) {
            saved.notes.push(format!("frame {frame} lies beyond the duration, whose frames are {:?}", self.frames()));
        }
        Ok(saved)
    }

    /// Renders the effect to a stream, in a format that is one file and needs no other program. Returns notes, as
    /// in [`Saved`].
    ///
    /// ```
    /// let (effect, mut gif) = (fizgig::Effect::load("hit-flash", &Default::default())?, Vec::new());
    /// effect.write(&mut gif, &fizgig::Export { quality: Some(60), ..Default::default() })?;
    /// assert!(gif.starts_with(b"GIF89a"));
    /// # Ok::<(), fizgig::Error>(())
    /// ```
    pub fn write(&self, writer: impl Write + Send, export: &Export) -> Result<Vec<String>> {
        let format = export.format_for(None)?;
        encode::write(self.animation(&self.footage(format, export), export)?, format, export, writer)
    }

    /// The files that [`Self::save`] is sure to write. Fails if `guard` protects one of them.
    pub(crate) fn planned_files(&self, path: &Path, export: &Export, guard: &Guard) -> Result<Vec<PathBuf>> {
        let format = export.format_for(Some(path))?;
        encode::planned_files(&self.animation(&self.footage(format, export), export)?, format, export, path, guard)
    }

    pub(super) fn footage(&self, format: Format, export: &Export) -> Footage<&Self> {
        let mode = OutputMode { has_backdrop: format != Format::Sheet, premultiplied: export.premultiplied };
        Footage::new(self, vec![mode]).noticing_blanks()
    }

    pub(super) fn animation<'a>(&self, source: &'a dyn FrameSource, export: &Export) -> Result<Animation<'a>> {
        let mut timing = self.timing.clone();
        if let Some(frame) = export.frame {
            self.time_of(frame)?;
            timing.frames = frame..frame + 1;
        }
        Ok(Animation {
            source,
            timing,
            crop: None,
            premultiplied: export.premultiplied,
            pixel_side: self.scene.pixel_art.then_some(self.scene.enlargement),
            anchor: self.scene.anchor,
            bleeds: self.scene.bleeds,
            is_part: self.options.range.is_some(),
        })
    }
}
