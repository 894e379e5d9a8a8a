//! Other engines' particle files, translated to presets. From there on they are presets like any other.

mod designer;
mod framing;
mod gdx;
mod images;
mod layer;
mod pex;
mod pixi;
mod plist;
mod tidy;

use std::path::{Path, PathBuf};

use crate::disk::{create_files, decode_text};
use crate::error::{Error, Result};
use crate::preset::Files;
use images::Images;
use layer::Layer;

/// Why a file cannot be translated.
type Outcome<T> = std::result::Result<T, String>;

/// Which way y points in a Particle Designer file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum YAxis {
    /// As in Particle Designer and cocos2d.
    Up,
    /// As in Starling.
    Down,
}

/// What another engine's file leaves open.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// Images, or a PixiJS sheet's JSON, for a file that names none or whose own is missing.
    pub textures: Vec<PathBuf>,
    /// Which way y points in a .pex or .plist; by default down only in a .pex without yCoordFlipped.
    pub y_axis: Option<YAxis>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Pex,
    Plist,
    Gdx,
    Pixi,
}

impl Kind {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_string_lossy().to_lowercase().as_str() {
            "pex" => Some(Self::Pex),
            "plist" => Some(Self::Plist),
            "p" | "emitter" => Some(Self::Gdx),
            "json" => Some(Self::Pixi),
            _ => None,
        }
    }

    fn layers(self, bytes: &[u8], images: &mut Images, options: &ImportOptions) -> Outcome<Vec<Layer>> {
        match self {
            Self::Pex => pex::read(&decode_text(bytes), options.y_axis)?.layers(images),
            Self::Plist => plist::read(bytes, options.y_axis)?.layers(images),
            Self::Gdx => gdx::layers(&decode_text(bytes), images),
            Self::Pixi => pixi::layers(&decode_text(bytes), images),
        }
    }

    /// Whether a file looks meant as one of this kind. It may still be broken.
    pub fn claims(self, bytes: &[u8]) -> bool {
        let (text, raw) = (decode_text(bytes), String::from_utf8_lossy(bytes));
        match self {
            Self::Pex => true,
            Self::Plist => text.contains("maxParticles") || raw.contains("maxParticles"),
            Self::Gdx => text.contains("- Emission -"),
            Self::Pixi => pixi::claims(&text),
        }
    }
}

/// A preset, and the images that it names.
pub struct Translation {
    pub toml: String,
    pub images: Vec<(String, Vec<u8>)>,
}

/// Reads what a translation would read, as far as it would get, so that `files` lists it.
pub fn read_inputs(kind: Kind, path: &Path, bytes: &[u8], files: &mut Files, options: &ImportOptions) {
    let mut images = Images::new(files, path.parent().unwrap_or(Path::new("")), "", &options.textures);
    let _ = kind.layers(bytes, &mut images, options);
}

/// The images are named after `stem`.
pub fn translate(
    kind: Kind,
    path: &Path,
    bytes: &[u8],
    stem: &str,
    files: &mut Files,
    options: &ImportOptions,
) -> Result<Translation> {
    let mut images = Images::new(files, path.parent().unwrap_or(Path::new("")), stem, &options.textures);
    let layers =
        kind.layers(bytes, &mut images, options).map_err(|cause| Error::Import { path: path.into(), cause })?;
    let images = images.into_files();
    framing::frame(layers, &images, path).map(|toml| Translation { toml, images })
}

/// Writes the translation of `file` as the preset `output`, with its textures beside it, and returns the files written.
pub fn convert(file: &Path, output: &Path, roots: &[PathBuf], options: &ImportOptions) -> Result<Vec<PathBuf>> {
    let kind = Kind::of(file)
        .ok_or_else(|| Error::Usage(format!("{} is not a .pex, .plist, .p or .json file", file.display())))?;
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        return Err(Error::Usage(format!("a preset's name ends in .toml, unlike {}", output.display())));
    }
    let (mut files, bytes) = Files::open(file, roots)?;
    let stem = output.file_stem().unwrap_or_default().to_string_lossy().replace(['\\', '$'], "_");
    let Translation { toml, images } = translate(kind, file, &bytes, &stem, &mut files, options)?;
    let images = images.into_iter().map(|(name, bytes)| (output.with_file_name(name), bytes));
    let all: Vec<_> = [(output.to_owned(), toml.into_bytes())].into_iter().chain(images).collect();
    create_files(&all.iter().map(|(path, bytes)| (path.as_path(), bytes.as_slice())).collect::<Vec<_>>())?;
    Ok(all.into_iter().map(|(path, _)| path).collect())
}
