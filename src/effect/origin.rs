//! Where a preset's text comes from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::options::Options;
use crate::diagnostics::Source;
use crate::disk::{decode_text, read_bounded};
use crate::error::{Error, Result};
use crate::import::{Foreign, Kind, Translation};
use crate::preset::{BuiltInPreset, Document, Files, gallery};
use crate::{limits, preset};

#[derive(Clone)]
pub enum Origin {
    File(PathBuf),
    Text { name: &'static str, text: Arc<str> },
}

pub struct Opened {
    pub document: Document,
    pub source: Source,
    /// Absent unless it was translated.
    pub import_notes: Option<Vec<String>>,
}

impl Origin {
    pub fn named(path: &Path) -> Result<Self> {
        let name = path.to_string_lossy();
        if path.is_file() || name.contains(['.', '/', '\\']) {
            return Ok(Self::File(path.into()));
        }
        if gallery::find(&name).is_none() && path.with_extension("toml").is_file() {
            return Err(Error::Usage(format!(
                "no file or built-in preset is named `{name}`; did you mean `{name}.toml`?"
            )));
        }
        BuiltInPreset::named(&name).map(|preset| Self::Text { name: preset.name, text: preset.text.into() })
    }

    pub fn open(&self, options: &Options) -> Result<Opened> {
        let (mut files, source, notes) = match (self, self.foreign(options)) {
            (_, Some(foreign)) => {
                let Translation { toml, images, mut files, notes } = foreign.translate("texture")?;
                images.into_iter().for_each(|(name, bytes)| files.embed(&name, bytes.into()));
                (files, Source::translated(foreign.path, &toml), Some(notes))
            }
            (Self::File(path), _) => {
                let (files, bytes) = Files::open(path, &options.roots)?;
                (files, Source::from_file(path, &decode_text(&bytes)), None)
            }
            (Self::Text { name, text }, _) => (Files::new(None, &options.roots), Source::from_text(name, text), None),
        };
        options.files.iter().for_each(|(name, bytes)| files.embed(name, bytes.clone()));
        Ok(Opened { document: Document::new(files), source, import_notes: notes })
    }

    /// If it is another engine's file.
    pub fn foreign<'a>(&'a self, options: &'a Options) -> Option<Foreign<'a>> {
        let Self::File(path) = self else { return None };
        Some(Foreign { kind: Kind::of(path)?, path, roots: &options.roots, options: &options.import })
    }

    /// Every file that it names, even if it has mistakes. No texture of a preset is decoded for this.
    pub fn named_files(&self, options: &Options) -> Result<Vec<PathBuf>> {
        let (files, mut named) = match self.foreign(options) {
            Some(foreign) => (foreign.inputs()?, options.import.textures.clone()),
            None => {
                let Opened { mut document, source, .. } = self.open(options)?;
                let named = document.named_files(source, &options.assignments());
                (document.files, named)
            }
        };
        named.extend(files.inputs.into_iter().map(|input| input.path));
        Ok(named)
    }
}

/// Converts another engine's particle file to the preset `output`, with its textures beside it, and returns the
/// files written. If any of them exists, nothing is written. Of `options`, only `import` and `roots` count.
///
/// ```no_run
/// fizgig::import("fire.pex", "effects/fire.toml", &fizgig::Options::default())?;
/// # Ok::<(), fizgig::Error>(())
/// ```
pub fn import(file: impl AsRef<Path>, output: impl AsRef<Path>, options: &Options) -> Result<Vec<PathBuf>> {
    let origin = Origin::File(file.as_ref().into());
    let unknown = || {
        let file = file.as_ref().display();
        Error::Usage(format!("{file} is no particle file of Particle Designer, cocos2d, libGDX or PixiJS"))
    };
    origin.foreign(options).ok_or_else(unknown)?.convert(output.as_ref())
}

/// Whether a file's name ends as that of a preset or of another engine's particle file does.
pub fn has_preset_extension(path: &Path) -> bool {
    Kind::named(path).is_some() || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// Whether a file that was found in a folder is meant as a preset or a particle file.
///
/// TOML with none of a preset's top-level keys, such as `Cargo.toml`, is not. TOML that is empty, cannot be read, or
/// has one of those keys misspelt counts as one, so that loading it reports why. A particle file may have any name but
/// that of an image or a backup.
pub fn is_preset(path: &Path) -> bool {
    // Projects keep these empty, to ask for a tool's defaults.
    const SETTINGS: [&str; 5] = ["rustfmt.toml", "clippy.toml", "ruff.toml", "taplo.toml", "pyproject.toml"];
    let is_other_toml = |bytes: Vec<u8>| match preset::resembles_preset(&decode_text(&bytes)) {
        Some(resembles) => !resembles,
        None => SETTINGS.iter().any(|name| path.ends_with(name)),
    };
    let read = || read_bounded(path, limits::TEXT_BYTES);
    let is_backup = ["~", ".bak", ".orig"].iter().any(|ending| path.to_string_lossy().ends_with(ending));
    if is_backup || image::ImageFormat::from_path(path).is_ok() {
        return false;
    }
    match Kind::of(path) {
        Some(kind) => read().map_or(kind == Kind::Pex, |bytes| kind.claims(&bytes)),
        None => has_preset_extension(path) && !read().is_ok_and(is_other_toml),
    }
}
