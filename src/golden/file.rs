//! A golden: one PNG with a few frames, and under them a strip of pixels that holds its [`Record`].
//!
//! The record is pixels rather than metadata, so that no lossless optimiser can strip it. Read backwards from the
//! last pixel, three bytes to a pixel, the strip holds the signature, the version, a checksum of all the pixels
//! before it, the record, and the sketches.
//!
//! The file's last chunk repeats the record with a checksum of the file, so that one which nothing has touched
//! need not be decoded.

use std::io::{Cursor, ErrorKind};
use std::path::Path;
use std::sync::OnceLock;

use image::{ImageFormat, ImageReader, Limits};
use rayon::prelude::*;
use twox_hash::XxHash3_64;

use super::record::{Extension, Playback, Record, VERSION};
use super::sketch::{GRIDS, Sketch};
use super::views::Views;
use super::{digest, normalized, read_image_file, sketch};
use crate::disk::Guard;
use crate::error::{Error, Result};
use crate::limits;
use crate::picture::Frame;
use crate::picture::png::compact_png;

const SIGNATURE: &[u8; 6] = b"fizgig";
const BLACK: [u8; 4] = [0, 0, 0, 255];
/// The pixels of the signature, the version and the checksum.
const SEAL: usize = 6;
/// Its letters' case marks it as private, and tells editors to drop it.
const RECORD_CHUNK: &[u8; 4] = b"fzGD";
const END_CHUNK: &[u8; 12] = b"\0\0\0\0IEND\xAE\x42\x60\x82";

pub struct Golden {
    pub record: Record,
    file: Vec<u8>,
    image: OnceLock<Option<Frame>>,
    sketches: OnceLock<Option<Vec<Sketch>>>,
}

pub enum Reading {
    Whole(Golden),
    Missing,
    Damaged(&'static str),
    /// Nothing in it says that it ever was a golden.
    Foreign,
}

/// Fails if the file at `path` is protected, or is something other than a golden, whole or damaged.
pub fn check_replaceable(path: &Path, guard: &Guard) -> Result<()> {
    guard.check_side_file(path, "image", |file| !matches!(Golden::parse(file.into()), Ok(Reading::Foreign)))
}

/// Whether the file at `path` is a golden that fizgig wrote, and is undamaged.
pub fn is_golden(path: &Path) -> bool {
    matches!(Golden::read(path), Ok(Reading::Whole(_)))
}

impl Golden {
    pub fn read(path: &Path) -> Result<Reading> {
        let file = match read_image_file(path) {
            Err(Error::Read { cause, .. }) if cause.kind() == ErrorKind::NotFound => return Ok(Reading::Missing),
            file => file?,
        };
        Self::parse(file).map_err(|version| {
            Error::Usage(format!("{} is a golden of format {version}, which needs a newer fizgig", path.display()))
        })
    }

    /// Fails with the version, if that is a later one.
    fn parse(file: Vec<u8>) -> Result<Reading, u8> {
        let whole = |record, file, image| Reading::Whole(Self { record, file, image, sketches: OnceLock::new() });
        if let Some(record) = record_if_untouched(&file) {
            return Ok(whole(record, file, OnceLock::new()));
        }
        let damaged_if = |is_ours: bool, why| {
            if is_ours || record_chunk(&file).is_some() { Reading::Damaged(why) } else { Reading::Foreign }
        };
        let Some(image) = decode(&file) else {
            if file.starts_with(b"version https://git-lfs") {
                return Ok(Reading::Damaged("it is a Git LFS pointer, not the image"));
            }
            let is_cut_short = file.is_empty() || (file.starts_with(b"\x89PNG") && !file.ends_with(END_CHUNK));
            return Ok(damaged_if(is_cut_short, "it is not a readable PNG"));
        };
        let last: Vec<_> = image.pixels.iter().rev().take(SEAL).copied().collect();
        if last.len() < SEAL || !last.iter().copied().take(2).eq(as_pixels(SIGNATURE)) {
            return Ok(damaged_if(false, "its last pixels lack fizgig's signature"));
        }
        let [version, ..] = last[2];
        if version > VERSION && last[2][1..] == [0, 0, 255] {
            return Err(version);
        }
        let is_sealed = last.into_iter().eq(as_pixels(&seal(&image, version)));
        let record = is_sealed.then(|| Record::parse(version, strip(&image))).flatten();
        Ok(match record.filter(|record| image_size(record) == Some(image.size())) {
            Some(record) => whole(record, file, Some(image).into()),
            None => Reading::Damaged("its pixels have been changed"),
        })
    }

    /// Whether the frame with this number is unchanged, given the digest of its views.
    pub fn matches(&self, number: u32, views_digest: u64, preview: impl FnOnce() -> Frame) -> bool {
        self.record.digest(number) == if self.record.version() == 1 { digest(&preview()) } else { views_digest }
    }

    fn image(&self) -> Option<&Frame> {
        let fitting = || decode(&self.file).filter(|image| image_size(&self.record) == Some(image.size()));
        self.image.get_or_init(fitting).as_ref()
    }

    /// The preview of the frame with this number, if it is stored.
    pub fn frame(&self, number: u32) -> Option<Frame> {
        let place = self.record.place(number)?;
        Some(self.image()?.crop(place))
    }

    /// Format 1 has none.
    pub fn sketch(&self, number: u32) -> Option<&Sketch> {
        let Self { record, .. } = self;
        let all = || {
            let bytes: Vec<_> =
                strip(self.image()?).skip(record.to_bytes().len()).take(record.sketch_bytes()).collect();
            sketch::decompress(&bytes, record.extension?.grid, record.frames.len())
        };
        self.sketches.get_or_init(all).as_ref()?.get((number - record.frames.start) as usize)
    }
}

/// A golden that frames are being added to.
pub struct Draft {
    pub record: Record,
    /// The stored frames, without the strip.
    grid: Frame,
    /// For each of the [`GRIDS`].
    sketches: [Vec<Sketch>; GRIDS.len()],
}

impl Draft {
    pub fn new(record: Record) -> Self {
        Self { record, grid: Frame::default(), sketches: Default::default() }
    }

    /// Adds the next `frames`, which have these `digests`.
    pub fn add(&mut self, frames: &[Frame], digests: &[u64], views: &Views) {
        let Self { record, grid, .. } = self;
        if grid.pixels.is_empty() {
            *grid = Frame::filled(record.grid_size().expect("the size was checked when it was planned"), BLACK);
        }
        for (frame, &digest) in frames.iter().zip(digests) {
            if let Some(place) = record.place(record.frames.start + record.digests.len() as u32) {
                grid.paste(&views.preview(frame), [place.x, place.y]);
            }
            record.digests.push(digest);
        }
        for all in frames.par_iter().map(|frame| Sketch::all(frame, views)).collect::<Vec<_>>() {
            let grids = GRIDS.into_iter().zip(all).zip(&mut self.sketches);
            let fitting = grids.filter(|((grid, _), _)| sketch::fits(*grid, self.record.frames.len()));
            fitting.for_each(|((_, sketch), sketches)| sketches.push(sketch));
        }
    }

    /// The sketches get the finest grid that no more than doubles the size of the file.
    pub fn into_png(mut self, playback: Playback) -> Vec<u8> {
        let (bare_size, mut file) = (self.encode(&[]).len(), Vec::new());
        let sketches = std::mem::take(&mut self.sketches);
        for (grid, sketches) in GRIDS.into_iter().zip(sketches).filter(|(_, sketches)| !sketches.is_empty()) {
            let bytes = sketch::compress(&sketches);
            if bytes.len() < bare_size || grid == 1 {
                self.record.extension = Some(Extension { playback, grid, sketch_bytes: bytes.len() as u32 });
                file = self.encode(&bytes);
                if file.len() <= 2 * bare_size {
                    break;
                }
            }
        }
        file
    }

    fn encode(&self, sketches: &[u8]) -> Vec<u8> {
        let (record, version, mut image) = (self.record.to_bytes(), self.record.version(), self.grid.clone());
        [_, image.height] = image_size(&self.record).expect("the size was checked when it was planned");
        image.pixels.resize(image.width as usize * image.height as usize, BLACK);
        let strip = [&record, sketches].concat();
        image.pixels.iter_mut().rev().skip(SEAL).zip(as_pixels(&strip)).for_each(|(pixel, bytes)| *pixel = bytes);
        let seal = seal(&image, version);
        image.pixels.iter_mut().rev().zip(as_pixels(&seal)).for_each(|(pixel, bytes)| *pixel = bytes);
        let mut file = compact_png(&image);
        file.truncate(file.len() - END_CHUNK.len());
        file.extend(ending(&file, version, &record));
        file
    }
}

fn image_size(record: &Record) -> Option<[u32; 2]> {
    let [width, height] = record.grid_size()?;
    let strip = SEAL + (record.to_bytes().len() + record.sketch_bytes()).div_ceil(3);
    Some([width, height.checked_add((strip as u32).div_ceil(width))?])
}

/// The bytes after the seal.
fn strip(image: &Frame) -> impl Iterator<Item = u8> {
    image.pixels.iter().rev().skip(SEAL).flat_map(|&[r, g, b, _]| [r, g, b])
}

fn decode(file: &[u8]) -> Option<Frame> {
    let (mut reader, mut bounds) = (ImageReader::with_format(Cursor::new(file), ImageFormat::Png), Limits::default());
    bounds.max_alloc = Some(limits::IMAGE_BYTES);
    reader.limits(bounds);
    Some(normalized(reader.decode().ok()?.into_rgba8()))
}

fn seal(image: &Frame, version: u8) -> Vec<u8> {
    let sealed = image.pixels[..image.pixels.len() - SEAL].as_flattened();
    let checksum = XxHash3_64::oneshot_with_seed(image.width.into(), sealed);
    [&SIGNATURE[..], &[version, 0, 0], &checksum.to_le_bytes(), &[0]].concat()
}

fn as_pixels(bytes: &[u8]) -> impl Iterator<Item = [u8; 4]> {
    bytes.chunks(3).map(|three| [0, 1, 2, 3].map(|c| if c == 3 { 255 } else { three.get(c).copied().unwrap_or(0) }))
}

/// The record's chunk and the last, for a file that starts with `before`.
fn ending(before: &[u8], version: u8, record: &[u8]) -> Vec<u8> {
    let checksum = XxHash3_64::oneshot_with_seed(XxHash3_64::oneshot_with_seed(version.into(), record), before);
    let (chunk, mut crc) = ([RECORD_CHUNK, &checksum.to_le_bytes()[..], record].concat(), flate2::Crc::new());
    crc.update(&chunk);
    let length = (chunk.len() - RECORD_CHUNK.len()) as u32;
    [&length.to_be_bytes(), &chunk[..], &crc.sum().to_be_bytes(), END_CHUNK].concat()
}

/// Where the record's chunk starts.
fn record_chunk(file: &[u8]) -> Option<usize> {
    file.windows(RECORD_CHUNK.len()).rposition(|name| name == RECORD_CHUNK)?.checked_sub(size_of::<u32>())
}

fn record_if_untouched(file: &[u8]) -> Option<Record> {
    let (before, actual) = file.split_at(record_chunk(file)?);
    let body = actual.get(size_of::<u32>() + RECORD_CHUNK.len() + size_of::<u64>()..)?;
    // Only the checksum tells the version.
    let mut readings = (1..=VERSION).rev().filter_map(|version| Record::parse(version, body.iter().copied()));
    readings.find(|record| actual == ending(before, record.version(), &record.to_bytes()))
}
