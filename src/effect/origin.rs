//! Where a preset's text comes from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::options::Options;
use crate::diagnostics::Source;
use crate::disk::{decode_text, read_bounded};
use crate::error::{Error, Result};
use crate::import::{Kind, Translation, convert, read_inputs, translate};
use crate::preset::{BuiltInPreset, Document, Files, gallery};
use crate::{limits, preset};

#[derive(Clone)]
pub enum Origin {
    File(PathBuf),
    Text { name: &'static str, text: Arc<str> },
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

    pub fn open(&self, options: &Options) -> Result<(Document, Source)> {
        let (mut files, source) = self.read(options)?;
        options.files.iter().for_each(|(name, bytes)| files.embed(name, bytes.clone()));
        Ok((Document::new(files), source))
    }

    fn read(&self, options: &Options) -> Result<(Files, Source)> {
        let path = match self {
            Self::Text { name, text } => {
                return Ok((Files::new(None, &options.roots), Source::from_text(name, text)));
            }
            Self::File(path) => path,
        };
        let (mut files, bytes) = Files::open(path, &options.roots)?;
        let Some(kind) = Kind::of(path) else { return Ok((files, Source::from_file(path, &decode_text(&bytes)))) };
        let Translation { toml, images } = translate(kind, path, &bytes, "texture", &mut files, &options.import)?;
        images.into_iter().for_each(|(name, bytes)| files.embed(&name, bytes.into()));
        Ok((files, Source::translated(path, &toml)))
    }

    pub fn is_imported(&self) -> bool {
        matches!(self, Self::File(path) if Kind::of(path).is_some())
    }

    /// Every file that it names, even if it has mistakes. No texture of a preset is decoded for this.
    pub fn named_files(&self, options: &Options) -> Result<Vec<PathBuf>> {
        let imported = if let Self::File(path) = self { Kind::of(path).map(|kind| (kind, path)) } else { None };
        let (files, mut named) = match imported {
            Some((kind, path)) => {
                let (mut files, bytes) = Files::open(path, &options.roots)?;
                read_inputs(kind, path, &bytes, &mut files, &options.import);
                (files, options.import.textures.clone())
            }
            None => {
                let (mut document, source) = self.open(options)?;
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
    convert(file.as_ref(), output.as_ref(), &options.roots, &options.import)
}

/// Whether a file's name ends as that of a preset or of another engine's particle file does.
pub fn has_preset_extension(path: &Path) -> bool {
    Kind::of(path).is_some() || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// Whether a file that was found in a folder is meant as a preset or a particle file.
///
/// TOML with none of a preset's top-level keys, such as `Cargo.toml`, is not. TOML that is empty, cannot be read, or
/// has one of those keys misspelt counts as one, so that loading it reports why.
pub fn is_preset(path: &Path) -> bool {
    // Projects keep these empty, to ask for a tool's defaults.
    const SETTINGS: [&str; 5] = ["rustfmt.toml", "clippy.toml", "ruff.toml", "taplo.toml", "pyproject.toml"];
    let is_other_toml = |bytes: Vec<u8>| match preset::resembles_preset(&decode_text(&bytes)) {
        Some(resembles) => !resembles,
        None => SETTINGS.iter().any(|name| path.ends_with(name)),
    };
    let read = || read_bounded(path, limits::TEXT_BYTES);
    match Kind::of(path) {
        Some(kind) => read().map_or(kind == Kind::Pex, |bytes| kind.claims(&bytes)),
        None => has_preset_extension(path) && !read().is_ok_and(is_other_toml),
    }
}
