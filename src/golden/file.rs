//! A golden: one PNG with a few frames, and under them a strip of pixels that holds a digest of every frame.
//!
//! The digests are pixels rather than metadata, so that no lossless optimiser can strip them.
//! Read backwards from the last pixel, three bytes to a pixel, the strip holds:
//! the signature, the version, a checksum of all the pixels before it, five numbers, and the digests.

use std::io::{Cursor, ErrorKind};
use std::ops::Range;
use std::path::Path;

use image::{ImageFormat, ImageReader, Limits};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::normalized;
use crate::effect::Rect;
use crate::effect::timing::spread;
use crate::encode::png_bytes;
use crate::error::within_limit;
use crate::{Error, Frame, Result, limits};

const SIGNATURE: &[u8; 6] = b"fizgig";
const VERSION: u8 = 1;
/// The pixels of the signature, the version and the checksum.
const SEAL: usize = 6;
const FRAMES_SHOWN: u32 = 3;

pub struct Golden {
    pub size: [u32; 2],
    pub frames: Range<u32>,
    /// How many frames were asked to be stored. All are, if there are no more than this.
    wanted: u32,
    /// The numbers of those that are.
    stored: Vec<u32>,
    digests: Vec<u64>,
    image: Frame,
}

pub enum Reading {
    Whole(Golden),
    Missing,
    Damaged(&'static str),
}

pub fn digest(frame: &Frame) -> u64 {
    xxh3_64(frame.bytes())
}

/// Whether the file at `path` is a golden that fizgig wrote, and is undamaged.
pub fn is_golden(path: &Path) -> bool {
    matches!(Golden::read(path), Ok(Reading::Whole(_)))
}

fn opaque(image: &image::RgbImage) -> Frame {
    let pixels = image.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 255]).collect();
    Frame { width: image.width(), height: image.height(), pixels }
}

fn seal(image: &Frame) -> Vec<u8> {
    let checksum = xxh3_64_with_seed(image.pixels[..image.pixels.len() - SEAL].as_flattened(), image.width.into());
    [&SIGNATURE[..], &[VERSION, 0, 0], &checksum.to_le_bytes(), &[0]].concat()
}

fn as_pixels(bytes: &[u8]) -> impl Iterator<Item = [u8; 4]> {
    bytes.chunks(3).map(|three| [0, 1, 2, 3].map(|c| if c == 3 { 255 } else { three.get(c).copied().unwrap_or(0) }))
}

impl Golden {
    fn new(size: [u32; 2], frames: Range<u32>, wanted: u32) -> Self {
        let stored = spread(frames.len() as u32, wanted).map(|index| frames.start + index).collect();
        Self { size, frames, wanted, stored, digests: Vec::new(), image: Frame::default() }
    }

    /// One that frames are yet to be added to.
    pub fn planned(size: [u32; 2], frames: Range<u32>, all: bool) -> Result<Self> {
        let golden = Self::new(size, frames, if all { u32::MAX } else { FRAMES_SHOWN });
        let pixels = u64::from(size[0]) * u64::from(size[1]) * golden.stored.len() as u64;
        within_limit(pixels, limits::SHEET_PIXELS, || "the pixels in a golden".into()).map(|()| golden)
    }

    pub fn holds_all(&self) -> bool {
        self.stored.len() == self.frames.len()
    }

    pub fn was_asked_for_all(&self) -> bool {
        self.wanted == u32::MAX
    }

    fn columns(&self) -> u32 {
        let count = self.stored.len() as u32;
        if count <= FRAMES_SHOWN { count } else { count.isqrt() }
    }

    /// Where the frame with this number is, if it is stored.
    fn place(&self, number: u32) -> Option<Rect> {
        let (index, [width, height]) = (self.stored.binary_search(&number).ok()? as u32, self.size);
        Some(Rect { x: index % self.columns() * width, y: index / self.columns() * height, width, height })
    }

    fn image_size(&self) -> Option<[u32; 2]> {
        let width = self.columns().checked_mul(self.size[0]).filter(|&width| width > 0)?;
        let strip = (SEAL + (20 + 8 * self.frames.len()).div_ceil(3)) as u32;
        let rows = (self.stored.len() as u32).div_ceil(self.columns());
        Some([width, rows.checked_mul(self.size[1])?.checked_add(strip.div_ceil(width))?])
    }

    pub fn frame(&self, number: u32) -> Option<Frame> {
        self.place(number).map(|place| self.image.crop(place))
    }

    pub fn digest(&self, number: u32) -> u64 {
        self.digests[(number - self.frames.start) as usize]
    }

    /// Takes the next frame, with its pixels if it is to be written. Returns whether it is one of those stored.
    pub fn add(&mut self, number: u32, digest: u64, frame: Option<&Frame>) -> bool {
        self.digests.push(digest);
        if let (Some(place), Some(frame)) = (self.place(number), frame) {
            if self.image.pixels.is_empty() {
                self.image =
                    Frame::filled(self.image_size().expect("the size was checked when it was planned"), [0, 0, 0, 255]);
            }
            self.image.paste(frame, [place.x, place.y]);
        }
        self.place(number).is_some()
    }

    pub fn into_png(mut self) -> Vec<u8> {
        let numbers = [self.size[0], self.size[1], self.frames.start, self.frames.end, self.wanted];
        let body: Vec<_> = numbers
            .into_iter()
            .flat_map(u32::to_le_bytes)
            .chain(self.digests.iter().flat_map(|digest| digest.to_le_bytes()))
            .collect();
        self.image.pixels.iter_mut().rev().skip(SEAL).zip(as_pixels(&body)).for_each(|(pixel, bytes)| *pixel = bytes);
        let seal = seal(&self.image);
        self.image.pixels.iter_mut().rev().zip(as_pixels(&seal)).for_each(|(pixel, bytes)| *pixel = bytes);
        png_bytes(&self.image, png::Compression::Balanced)
    }

    pub fn read(path: &Path) -> Result<Reading> {
        let bytes = match super::diff::read(path) {
            Err(Error::Read { cause, .. }) if cause.kind() == ErrorKind::NotFound => return Ok(Reading::Missing),
            bytes => bytes?,
        };
        let mut reader = ImageReader::with_format(Cursor::new(&bytes), ImageFormat::Png);
        let mut bounds = Limits::default();
        bounds.max_alloc = Some(5 * limits::SHEET_PIXELS);
        reader.limits(bounds);
        let image = match reader.decode() {
            Ok(image::DynamicImage::ImageRgb8(image)) => opaque(&image),
            Ok(image) => normalized(image.into_rgba8()),
            Err(_) if bytes.starts_with(b"version https://git-lfs") => {
                return Ok(Reading::Damaged("it is a Git LFS pointer, not the image"));
            }
            Err(_) => return Ok(Reading::Damaged("it is not a readable PNG")),
        };
        let last: Vec<_> = image.pixels.iter().rev().take(SEAL).copied().collect();
        if last.len() < SEAL || !last.iter().copied().take(2).eq(as_pixels(SIGNATURE)) {
            return Ok(Reading::Damaged("its last pixels lack fizgig's signature"));
        }
        if let [version, 0, 0, 255] = last[2]
            && version > VERSION
        {
            return Err(Error::Usage(format!(
                "{} is a golden of format {version}, which needs a newer fizgig",
                path.display()
            )));
        }
        let is_sealed = last.into_iter().eq(as_pixels(&seal(&image)));
        Ok(is_sealed
            .then(|| Self::parse(image))
            .flatten()
            .map_or(Reading::Damaged("its pixels have been changed"), Reading::Whole))
    }

    fn parse(image: Frame) -> Option<Self> {
        let mut bytes = image.pixels.iter().rev().skip(SEAL).flat_map(|&[r, g, b, _]| [r, g, b]);
        let mut take =
            |length: u32| (0..length).try_fold(0, |number, byte| Some(number | u64::from(bytes.next()?) << (8 * byte)));
        let [width, height, start, end, wanted] =
            [take(4)?, take(4)?, take(4)?, take(4)?, take(4)?].map(|number| number as u32);
        let digests = (start..end).map(|_| take(8)).collect::<Option<_>>()?;
        let golden = Self { digests, ..Self::new([width, height], start..end, wanted) };
        (golden.image_size()? == image.size()).then_some(Self { image, ..golden })
    }
}
