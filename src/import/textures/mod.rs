//! The textures that a particle file needs, kept as PNG files under names of our own.

mod names;
mod pixels;
mod project;
mod search;
mod sheets;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use image::{RgbaImage, imageops};
use serde_json::{Value, json};

pub use pixels::straighten;

use super::Outcome;
use crate::picture::Frame;
use crate::preset::{BuiltIn, Files};
use names::{is_image, loose_name};
use pixels::ADVICE;
use search::{Found, Search, first};

/// The soft dot that PixiJS's particle editor starts with. A built-in texture counts as being as wide.
const EDITOR_DEFAULT: &str = "particle.png";
const BUILT_IN_WIDTH: u32 = 44;

#[derive(Clone)]
pub enum Texture {
    Image(RgbaImage),
    BuiltIn(&'static str),
}

impl Texture {
    pub fn width(&self) -> u32 {
        if let Self::Image(image) = self { image.width() } else { BUILT_IN_WIDTH }
    }
}

/// A place to look for an image.
#[derive(Clone, Copy)]
pub enum Place<'t> {
    /// A file beside the particle file.
    Beside,
    /// In the particle file, as Base64.
    Embedded(&'t str),
    /// A sprite sheet that the user gave, or that lies beside the particle file.
    Sheet,
    /// Any JSON beside the particle file, which may be a sheet.
    AnyJson,
    /// The first image that the user gave.
    Supplied,
    /// An image beside the particle file that has that file's name.
    Namesake,
    Project,
}

pub struct Textures<'a> {
    search: Search<'a>,
    particle_file: &'a Path,
    /// What the user gave as `ImportOptions::textures`.
    supplied: &'a [PathBuf],
    stem: &'a str,
    found: HashMap<String, Texture>,
    kept: Vec<RgbaImage>,
    /// The file leaves its texture to the game's code.
    has_default: bool,
}

/// The built-in texture that the user means by `path`, which is then no file.
fn built_in(path: &Path) -> Option<Texture> {
    let named = BuiltIn::NAMED.iter().find(|(name, _)| path == Path::new(name) && !path.is_file());
    named.map(|(name, _)| Texture::BuiltIn(name))
}

fn is_sheet(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["atlas", "pack", "txt", "xml", "json", "plist"].iter().any(|ending| extension.eq_ignore_ascii_case(ending))
}

impl<'a> Textures<'a> {
    /// The images that it keeps are named after `stem`.
    pub fn new(
        files: &'a mut Files,
        particle_file: &'a Path,
        roots: &'a [PathBuf],
        supplied: &'a [PathBuf],
        stem: &'a str,
    ) -> Self {
        let search = Search::new(files, particle_file.parent().unwrap_or(Path::new("")), roots);
        Self { search, particle_file, supplied, stem, found: HashMap::new(), kept: Vec::new(), has_default: false }
    }

    /// The texture called `name`, from the first of `places` that has it. The user's stands in for one that is missing
    /// or corrupt.
    pub fn named(&mut self, name: &str, places: &[Place]) -> Outcome<Texture> {
        if let Some(texture) = self.found.get(name) {
            return Ok(texture.clone());
        }
        let missing = || match name {
            "" => format!("it names no texture; {ADVICE}"),
            _ => format!(
                "cannot find the texture `{name}`; {ADVICE}, or add a folder to the search with `Options::roots`"
            ),
        };
        let own = first(places, |&place| self.look(place, name)).and_then(|image| image.ok_or_else(missing));
        let texture = own.map(Texture::Image).or_else(|why| self.stand_in(name)?.ok_or(why))?;
        self.found.insert(name.into(), texture.clone());
        Ok(texture)
    }

    /// For a PixiJS file that names none: all that the user gave, or else the likeliest image, or else a soft dot,
    /// as its editor shows it.
    pub fn unnamed(&mut self) -> Outcome<Vec<Texture>> {
        let supplied = self.supplied.iter().filter(|path| !is_sheet(path));
        let supplied = supplied.map(|path| self.read_supplied(path)).collect::<Outcome<Vec<_>>>()?;
        if !supplied.is_empty() {
            return Ok(supplied);
        }
        let guess =
            first([(Place::Namesake, ""), (Place::Project, EDITOR_DEFAULT)], |(place, name)| self.look(place, name));
        self.has_default = matches!(guess, Ok(None));
        Ok(vec![guess?.map_or(Texture::BuiltIn("glow"), Texture::Image)])
    }

    fn look(&mut self, place: Place, name: &str) -> Found {
        match place {
            Place::Embedded("") => Ok(None),
            Place::Embedded(data) => self.search.allowance.embedded(data).map(Some),
            Place::Supplied => {
                let image = self.supplied_for(name).filter(|path| built_in(path).is_none());
                image.map(|path| self.search.supplied(path)).transpose()
            }
            Place::Namesake => self.search.namesake(self.particle_file, name),
            _ if loose_name(name).is_empty() => Ok(None),
            Place::Beside => match self.search.file_beside(name)? {
                None => self.supplied_namesake(name).map(|path| self.search.supplied(path)).transpose(),
                found => Ok(found),
            },
            Place::Sheet => self.search.region_nearby(self.supplied, name),
            Place::AnyJson => self.search.region_of_any_json(name),
            Place::Project => self.search.in_project(name),
        }
    }

    fn supplied_namesake(&self, name: &str) -> Option<&'a PathBuf> {
        self.supplied.iter().find(|path| is_image(path) && loose_name(&path.to_string_lossy()) == loose_name(name))
    }

    fn supplied_for(&self, name: &str) -> Option<&'a PathBuf> {
        self.supplied_namesake(name).or(self.supplied.iter().find(|path| !is_sheet(path)))
    }

    fn stand_in(&mut self, name: &str) -> Outcome<Option<Texture>> {
        self.supplied_for(name).map(|path| self.read_supplied(path)).transpose()
    }

    fn read_supplied(&mut self, path: &Path) -> Outcome<Texture> {
        match built_in(path) {
            Some(texture) => Ok(texture),
            None if path.extension().is_none() && !path.exists() => {
                let names: Vec<_> = BuiltIn::NAMED.iter().map(|(name, _)| *name).collect();
                Err(format!("`{}` is no file, and none of the built-in textures: {}", path.display(), names.join(", ")))
            }
            None => self.search.supplied(path).map(Texture::Image),
        }
    }

    /// What the preset calls `texture`.
    pub fn keep(&mut self, texture: Texture) -> Value {
        let image = match texture {
            Texture::Image(image) => image,
            Texture::BuiltIn(name) => return json!(name),
        };
        let index = self.kept.iter().position(|kept| *kept == image).unwrap_or(self.kept.len());
        self.kept.extend((index == self.kept.len()).then_some(image));
        json!(self.file_name(index))
    }

    /// Keeps it with empty margins that make it `width` wide, so that one size suits textures of any width.
    pub fn keep_widened(&mut self, texture: Texture, width: u32) -> Outcome<Value> {
        let Texture::Image(image) = texture else { return Ok(self.keep(texture)) };
        self.search.allowance.reserve(width, image.height())?;
        let mut wide = RgbaImage::new(width, image.height());
        imageops::replace(&mut wide, &image, ((width - image.width()) / 2).into(), 0);
        Ok(self.keep(Texture::Image(wide)))
    }

    /// Keeps it stretched to a square.
    pub fn keep_squared(&mut self, texture: Texture) -> Outcome<Value> {
        let Texture::Image(image) = texture else { return Ok(self.keep(texture)) };
        let side = image.width().max(image.height());
        self.search.allowance.reserve(side, side)?;
        Ok(self.keep(Texture::Image(imageops::resize(&image, side, side, imageops::FilterType::Nearest))))
    }

    fn file_name(&self, index: usize) -> String {
        if index == 0 { format!("{}.png", self.stem) } else { format!("{}-{}.png", self.stem, index + 1) }
    }

    pub fn notes(&self) -> Vec<String> {
        let default = "it names no texture, so it has `glow`; give the game's own with `ImportOptions::textures`";
        self.search.notes().into_iter().chain(self.has_default.then(|| default.into())).collect()
    }

    pub fn into_files(self) -> Vec<(String, Vec<u8>)> {
        let png = |image: &RgbaImage| {
            Frame { width: image.width(), height: image.height(), pixels: image.as_chunks().0.to_vec() }.to_png()
        };
        self.kept.iter().enumerate().map(|(index, image)| (self.file_name(index), png(image))).collect()
    }
}
