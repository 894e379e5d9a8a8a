//! Where a preset's text comes from.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Options;
use crate::preset::files::{self, Files};
use crate::preset::{Document, Source, TOP_LEVEL_KEYS};
use crate::{BuiltInPreset, Error, Result};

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
        BuiltInPreset::named(&name).map(|preset| Self::Text { name: preset.name, text: preset.text.into() })
    }

    pub fn open(&self, options: &Options) -> Result<(Document, Source)> {
        let path = match self {
            Self::Text { name, text } => {
                return Ok((Document::new(Files::new(None, &options.roots)), Source::from_text(name, text)));
            }
            Self::File(path) => path,
        };
        let mut files = Files::new(path.parent(), &options.roots);
        // A link among a stranger's presets could otherwise get a private file quoted in an error.
        if !files.allows(path) {
            let cause = "it links outside the folders that presets may read; `--root FOLDER` allows another";
            return Err(Error::read(path, io::Error::other(cause)));
        }
        let bytes = files.read_trusted(path).map_err(|cause| Error::read(path, cause))?;
        Ok((Document::new(files), Source::from_file(path, &bytes)))
    }
}

/// Whether a file's name ends as a preset's does.
pub fn has_preset_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// Whether a file that was found in a folder is meant as a preset.
///
/// TOML with none of a preset's top-level keys, such as `Cargo.toml`, is not. TOML that cannot be read counts as
/// one, so that loading it reports why.
pub fn is_preset(path: &Path) -> bool {
    let is_other_toml = |bytes: Vec<u8>| {
        toml::de::DeTable::parse(&files::decode(&bytes))
            .is_ok_and(|table| TOP_LEVEL_KEYS.iter().all(|key| !table.get_ref().contains_key(*key)))
    };
    has_preset_extension(path) && !Files::default().read_trusted(path).is_ok_and(is_other_toml)
}
