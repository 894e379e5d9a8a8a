//! Where a preset's text comes from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Options;
use crate::import::{self, Kind, Translation};
use crate::preset::files::{self, Files};
use crate::preset::{Document, Source, TOP_LEVEL_KEYS, gallery};
use crate::{BuiltInPreset, Error, Result, limits};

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
        let path = match self {
            Self::Text { name, text } => {
                return Ok((Document::new(Files::new(None, &options.roots)), Source::from_text(name, text)));
            }
            Self::File(path) => path,
        };
        let (mut files, bytes) = Files::open(path, &options.roots)?;
        let Some(kind) = Kind::of(path) else { return Ok((Document::new(files), Source::from_file(path, &bytes))) };
        let Translation { toml, images } =
            import::translate(kind, path, &bytes, "texture", &mut files, &options.import)?;
        images.into_iter().for_each(|(name, bytes)| files.embed(name, bytes.into()));
        Ok((Document::new(files), Source::translated(path, &toml)))
    }
}

/// Whether a file's name ends as that of a preset or of another engine's particle file does.
pub fn has_preset_extension(path: &Path) -> bool {
    Kind::of(path).is_some() || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// Whether a file that was found in a folder is meant as a preset or a particle file.
///
/// TOML with none of a preset's top-level keys, such as `Cargo.toml`, is not. TOML that cannot be read counts as
/// one, so that loading it reports why.
pub fn is_preset(path: &Path) -> bool {
    let is_other_toml = |bytes: Vec<u8>| {
        toml::de::DeTable::parse(&files::decode(&bytes))
            .is_ok_and(|table| TOP_LEVEL_KEYS.iter().all(|key| !table.get_ref().contains_key(*key)))
    };
    let read = || files::read_bounded(path, limits::TEXT_BYTES);
    match Kind::of(path) {
        Some(kind) => read().map_or(kind == Kind::Pex, |bytes| kind.claims(&bytes)),
        None => has_preset_extension(path) && !read().is_ok_and(is_other_toml),
    }
}
