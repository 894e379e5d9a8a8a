//! Several effects on one sprite sheet.

use std::path::{Path, PathBuf};

use super::Effect;
use crate::disk::Guard;
use crate::encode::{Export, Saved, Sheet};
use crate::error::{Error, Result};
use crate::picture::Format;

/// A sprite sheet that takes any number of effects, each with its own size, frame rate, loop flag and anchor.
///
/// ```
/// use fizgig::{Atlas, Effect, Export, SheetLayout};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("spells.png");
/// let packed = Export { sheet: SheetLayout { pack: true, ..Default::default() }, ..Default::default() };
/// let mut atlas = Atlas::new(&path, &packed)?;
/// for name in ["fireball", "hit-impact"] {
///     atlas.add(name, &Effect::load(name, &Default::default())?)?;
/// }
/// assert!(atlas.save()?.files[1].ends_with("spells.json"));
/// # Ok::<(), fizgig::Error>(())
/// ```
pub struct Atlas {
    path: PathBuf,
    export: Export,
    pub(crate) sheet: Sheet,
    pub(crate) guard: Guard,
}

impl Atlas {
    /// One whose first page is `path`. Fails at once if that, or its metadata, may not be replaced.
    pub fn new(path: impl AsRef<Path>, export: &Export) -> Result<Self> {
        let (path, export) =
            (path.as_ref(), Export { format: export.format.or(Some(Format::Sheet)), ..export.clone() });
        if export.format_for(Some(path))? != Format::Sheet {
            return Err(Error::Usage("an atlas is always a `Format::Sheet`".into()));
        }
        let atlas = Self { path: path.into(), sheet: Sheet::new(&export.sheet), export, guard: Guard::default() };
        atlas.check().map(|()| atlas)
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.sheet.check_first_page(&self.path, &self.guard)
    }

    /// Renders `effect` as the animation `name`, or with clips as `name-intro`, `name-loop` and `name-outro`.
    pub fn add(&mut self, name: &str, effect: &Effect) -> Result<()> {
        self.guard = self.guard.protecting(effect.inputs().iter().map(|input| &input.path));
        self.sheet.check_unprotected(&self.path, &self.guard)?;
        let footage = effect.footage(Format::Sheet, &self.export);
        self.sheet.add(name, &effect.animation(&footage, &self.export)?.cropped(self.export.crop)?)
    }

    /// Writes its pages and their metadata. On failure, no file is created or changed.
    pub fn save(self) -> Result<Saved> {
        self.sheet.save(&self.path, &self.guard)
    }
}
