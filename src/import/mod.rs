//! Other engines' particle files, translated to presets. From there on they are presets like any other.

mod designer;
mod framing;
mod gdx;
mod json;
mod kind;
mod layer;
mod pex;
mod pixi;
mod plist;
mod textures;
mod tidy;
mod xml;

use std::path::{Path, PathBuf};

pub use kind::Kind;

use crate::disk::{create_files, decode_text};
use crate::error::{Error, Result};
use crate::preset::Files;
use layer::Layer;
use textures::Textures;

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
    /// Images, sprite sheets or names of built-in textures, for a file that names none or whose own is missing.
    pub textures: Vec<PathBuf>,
    /// Which way y points in a Particle Designer file, where the file's own signs mislead.
    pub y_axis: Option<YAxis>,
}

/// Another engine's file, and how to read it.
#[derive(Clone, Copy)]
pub struct Foreign<'a> {
    pub kind: Kind,
    pub path: &'a Path,
    /// Further folders that it may read.
    pub roots: &'a [PathBuf],
    pub options: &'a ImportOptions,
}

/// A preset, and the images that it names.
pub struct Translation {
    pub toml: String,
    pub images: Vec<(String, Vec<u8>)>,
    /// What was read for it.
    pub files: Files,
    /// Where those textures were found that are not where the file says.
    pub notes: Vec<String>,
}

impl Foreign<'_> {
    /// What a translation would read, as far as it would get.
    pub fn inputs(self) -> Result<Files> {
        let (mut files, bytes) = Files::open(self.path, self.roots)?;
        let _ = self.layers(&bytes, &mut self.textures(&mut files, ""));
        Ok(files)
    }

    /// The images are named after `stem`.
    pub fn translate(self, stem: &str) -> Result<Translation> {
        let (mut files, bytes) = Files::open(self.path, self.roots)?;
        let mut textures = self.textures(&mut files, stem);
        let layers =
            self.layers(&bytes, &mut textures).map_err(|cause| Error::Import { path: self.path.into(), cause })?;
        let (notes, images) = (textures.notes(), textures.into_files());
        framing::frame(layers, &images, self.path).map(|toml| Translation { toml, images, files, notes })
    }

    /// Writes its translation as the preset `output`, with the textures beside it, and returns the files written.
    pub fn convert(self, output: &Path) -> Result<Vec<PathBuf>> {
        if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            return Err(Error::Usage(format!("a preset's name ends in .toml, unlike {}", output.display())));
        }
        let stem = output.file_stem().unwrap_or_default().to_string_lossy().replace(['\\', '$'], "_");
        let Translation { toml, images, .. } = self.translate(&stem)?;
        let images = images.into_iter().map(|(name, bytes)| (output.with_file_name(name), bytes));
        let all: Vec<_> = [(output.to_owned(), toml.into_bytes())].into_iter().chain(images).collect();
        create_files(&all.iter().map(|(path, bytes)| (path.as_path(), bytes.as_slice())).collect::<Vec<_>>())?;
        Ok(all.into_iter().map(|(path, _)| path).collect())
    }

    fn textures<'a>(&'a self, files: &'a mut Files, stem: &'a str) -> Textures<'a> {
        Textures::new(files, self.path, self.roots, &self.options.textures, stem)
    }

    fn layers(self, bytes: &[u8], textures: &mut Textures) -> Outcome<Vec<Layer>> {
        let y_axis = self.options.y_axis;
        match self.kind {
            Kind::Pex => pex::read(&decode_text(bytes), y_axis)?.layers(textures),
            Kind::Plist => designer::Emitter::from_plist(&plist::parse(bytes)?, y_axis).layers(textures),
            Kind::Gdx => gdx::layers(&decode_text(bytes), textures),
            Kind::Json => match kind::emitter_in(&json::parse(&decode_text(bytes))?) {
                Some(config) if pixi::is_emitter(config) => pixi::layers(config, textures),
                Some(config) => designer::Emitter::from_json(config, y_axis).layers(textures),
                None => Err("it has neither PixiJS's `lifetime` and `frequency` nor Particle Designer's \
                             `particleLifespan`, so it is no particle emitter"
                    .into()),
            },
        }
    }
}
