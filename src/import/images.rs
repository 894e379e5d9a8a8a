//! Finding the images that a particle file needs, and keeping them as PNG files under names of our own.

use std::io::Read;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use image::{RgbaImage, imageops};
use serde_json::{Value, json};

use super::{Kind, Outcome};
use crate::limits;
use crate::picture::Frame;
use crate::preset::Files;

const ADVICE: &str = "give one with `ImportOptions::textures`";

pub struct Images<'a> {
    pub files: &'a mut Files,
    /// Where the particle file is.
    pub folder: &'a Path,
    /// What the user gave as `ImportOptions::textures`.
    pub supplied: &'a [PathBuf],
    stem: &'a str,
    kept: Vec<RgbaImage>,
    /// Pixels decoded or made so far.
    pixels: u64,
}

/// A name without its folders, which are usually those of its author's machine.
pub fn base_name(name: &str) -> &str {
    name.trim().rsplit(['/', '\\']).next().unwrap_or_default()
}

/// The same for names that differ only in letter case or extension.
pub fn loose_name(name: &str) -> String {
    let name = base_name(name);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase()
}

fn is_image(path: &Path) -> bool {
    image::ImageFormat::from_path(path).is_ok()
}

impl<'a> Images<'a> {
    pub fn new(files: &'a mut Files, folder: &'a Path, stem: &'a str, supplied: &'a [PathBuf]) -> Self {
        Self { files, folder, supplied, stem, kept: Vec::new(), pixels: 0 }
    }

    /// The names of the files beside the particle file, in order.
    pub fn neighbours(&self) -> Vec<String> {
        let entries = Path::new(".").join(self.folder).read_dir().into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        names
    }

    /// Counts an image that is about to be made.
    pub fn reserve(&mut self, width: u32, height: u32) -> Outcome<()> {
        self.pixels += u64::from(width) * u64::from(height);
        let fits = self.pixels <= 2 * limits::TEXTURE_PIXELS && (1..=limits::TEXTURE_SIDE).contains(&width.max(height));
        fits.then_some(()).ok_or_else(|| {
            format!(
                "its textures pass the limit of {} pixels a side or {} in all",
                limits::TEXTURE_SIDE,
                limits::TEXTURE_PIXELS
            )
        })
    }

    pub fn decode(&mut self, bytes: &[u8], what: &str) -> Outcome<RgbaImage> {
        let image = decode::still(bytes).map_err(|cause| format!("{what} is corrupt ({cause}); {ADVICE}"))?;
        self.reserve(image.width(), image.height()).map(|()| image)
    }

    /// The image called `name`, or else the nearest namesake beside the file or among those supplied.
    pub fn find(&mut self, name: &str) -> Outcome<Option<RgbaImage>> {
        let (what, neighbours) = (format!("the texture `{name}`"), self.neighbours());
        let is_namesake = |path: &Path| is_image(path) && loose_name(&path.to_string_lossy()) == loose_name(name);
        let is_below = Path::new(name).components().all(|part| matches!(part, std::path::Component::Normal(_)));
        let below = Some(name).filter(|name| is_below && self.folder.join(name).is_file());
        let exact = neighbours.iter().find(|neighbour| *neighbour == base_name(name));
        let beside = exact.or_else(|| neighbours.iter().find(|neighbour| is_namesake(Path::new(neighbour))));
        let own = below
            .or(beside.map(String::as_str))
            .map(|file| self.files.read(self.folder, file).and_then(|bytes| self.decode(&bytes, &what)));
        match (own, self.supplied.iter().find(|path| is_namesake(path))) {
            (None | Some(Err(_)), Some(path)) => self.read_supplied(path).map(Some),
            (own, _) => own.transpose(),
        }
    }

    fn read_supplied(&mut self, path: &Path) -> Outcome<RgbaImage> {
        let bytes = self
            .files
            .read_trusted(path, limits::FILE_BYTES)
            .map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
        self.decode(&bytes, &path.display().to_string())
    }

    /// Every image that was supplied, for a file that lacks its own for the reason `why`.
    pub fn all_supplied(&mut self, why: String) -> Outcome<Vec<RgbaImage>> {
        let paths = self.supplied.iter().filter(|path| Kind::of(path).is_none());
        let images = paths.map(|path| self.read_supplied(path)).collect::<Outcome<Vec<_>>>()?;
        if !images.is_empty() {
            Ok(images)
        } else {
            Err(if why.contains(ADVICE) { why } else { format!("{why}; {ADVICE}") })
        }
    }

    /// The image that `found` holds, or else the first that was supplied.
    pub fn or_supplied(&mut self, found: Outcome<Option<RgbaImage>>, name: &str) -> Outcome<RgbaImage> {
        let missing =
            || if name.is_empty() { "it names no texture".into() } else { format!("cannot find the texture `{name}`") };
        found.and_then(|image| image.ok_or_else(missing)).or_else(|why| Ok(self.all_supplied(why)?.swap_remove(0)))
    }

    pub fn named(&mut self, name: &str) -> Outcome<RgbaImage> {
        let found = self.find(name);
        self.or_supplied(found, name)
    }

    /// An image in Base64, and perhaps compressed.
    pub fn embedded(&mut self, text: &str) -> Outcome<RgbaImage> {
        let corrupt = |cause: &dyn std::fmt::Display| format!("the embedded texture is corrupt ({cause}); {ADVICE}");
        let bytes = STANDARD_PAD_INDIFFERENT
            .decode(text.split_whitespace().collect::<String>())
            .map_err(|cause| corrupt(&cause))?;
        let reader: Box<dyn Read> = match bytes[..] {
            [0x1F, 0x8B, ..] => Box::new(flate2::read::GzDecoder::new(&bytes[..])),
            [0x78, ..] => Box::new(flate2::read::ZlibDecoder::new(&bytes[..])),
            _ => Box::new(&bytes[..]),
        };
        let mut file = Vec::new();
        if reader.take(limits::FILE_BYTES + 1).read_to_end(&mut file).map_err(|cause| corrupt(&cause))? as u64
            > limits::FILE_BYTES
        {
            return Err(format!("the embedded texture unpacks to more than the limit of {} bytes", limits::FILE_BYTES));
        }
        self.decode(&file, "the embedded texture")
    }

    fn file_name(&self, index: usize) -> String {
        if index == 0 { format!("{}.png", self.stem) } else { format!("{}-{}.png", self.stem, index + 1) }
    }

    /// The name that the preset calls `image`.
    pub fn keep(&mut self, image: RgbaImage) -> Value {
        let index = self.kept.iter().position(|kept| *kept == image).unwrap_or(self.kept.len());
        self.kept.extend((index == self.kept.len()).then_some(image));
        json!(self.file_name(index))
    }

    /// Keeps `image` with empty margins that make it `width` wide, so that one size suits textures of any width.
    pub fn keep_widened(&mut self, image: RgbaImage, width: u32) -> Outcome<Value> {
        self.reserve(width, image.height())?;
        let mut wide = RgbaImage::new(width, image.height());
        imageops::replace(&mut wide, &image, ((width - image.width()) / 2).into(), 0);
        Ok(self.keep(wide))
    }

    pub fn into_files(self) -> Vec<(String, Vec<u8>)> {
        let png = |image: &RgbaImage| {
            Frame { width: image.width(), height: image.height(), pixels: image.as_chunks().0.to_vec() }.to_png()
        };
        self.kept.iter().enumerate().map(|(index, image)| (self.file_name(index), png(image))).collect()
    }
}

/// One value as itself, and several as a list.
pub fn one_or_list(mut values: Vec<Value>) -> Value {
    if values.len() == 1 { values.remove(0) } else { values.into() }
}

use crate::picture::decode;
