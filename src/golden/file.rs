//! A golden: one PNG with a few frames, and under them a strip of pixels that holds its [`Record`].
//!
//! The record is pixels rather than metadata, so that no lossless optimiser can strip it. Read backwards from the
//! last pixel, three bytes to a pixel, the strip holds the signature, the version, a checksum of all the pixels
//! before it, and the record.
//!
//! The file's last chunk repeats the record with a checksum of the file, so that one which nothing has touched
//! need not be decoded.

use std::io::{Cursor, ErrorKind};
use std::path::Path;
use std::sync::OnceLock;

use image::{ImageFormat, ImageReader, Limits};
use twox_hash::XxHash3_64;

use super::record::Record;
use super::{normalized, read_image_file};
use crate::encode::png_bytes;
use crate::{Error, Frame, Result, limits};

const SIGNATURE: &[u8; 6] = b"fizgig";
const VERSION: u8 = 1;
/// The pixels of the signature, the version and the checksum.
const SEAL: usize = 6;
/// Its letters' case marks it as private, and tells editors to drop it.
const RECORD_CHUNK: &[u8; 4] = b"fzGD";
const END_CHUNK: &[u8; 12] = b"\0\0\0\0IEND\xAE\x42\x60\x82";

pub struct Golden {
    pub record: Record,
    file: Vec<u8>,
    image: OnceLock<Option<Frame>>,
}

pub enum Reading {
    Whole(Golden),
    Missing,
    Damaged(&'static str),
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
        if let Some(record) = record_if_untouched(&file) {
            return Ok(Reading::Whole(Self { record, file, image: OnceLock::new() }));
        }
        let Some(image) = decode(&file) else {
            let is_pointer = file.starts_with(b"version https://git-lfs");
            let why = if is_pointer { "it is a Git LFS pointer, not the image" } else { "it is not a readable PNG" };
            return Ok(Reading::Damaged(why));
        };
        let last: Vec<_> = image.pixels.iter().rev().take(SEAL).copied().collect();
        if last.len() < SEAL || !last.iter().copied().take(2).eq(as_pixels(SIGNATURE)) {
            return Ok(Reading::Damaged("its last pixels lack fizgig's signature"));
        }
        if let [version, 0, 0, 255] = last[2]
            && version > VERSION
        {
            let path = path.display();
            return Err(Error::Usage(format!("{path} is a golden of format {version}, which needs a newer fizgig")));
        }
        let strip = image.pixels.iter().rev().skip(SEAL).flat_map(|&[r, g, b, _]| [r, g, b]);
        let record = last.into_iter().eq(as_pixels(&seal(&image))).then(|| Record::parse(strip)).flatten();
        Ok(match record.filter(|record| image_size(record) == Some(image.size())) {
            Some(record) => Reading::Whole(Self { record, file, image: Some(image).into() }),
            None => Reading::Damaged("its pixels have been changed"),
        })
    }

    /// The frame with this number, if it is stored.
    pub fn frame(&self, number: u32) -> Option<Frame> {
        let place = self.record.place(number)?;
        let fitting = || decode(&self.file).filter(|image| image_size(&self.record) == Some(image.size()));
        self.image.get_or_init(fitting).as_ref().map(|image| image.crop(place))
    }
}

/// A golden that frames are being added to.
pub struct Draft {
    pub record: Record,
    image: Frame,
}

impl Draft {
    pub fn new(record: Record) -> Self {
        Self { record, image: Frame::default() }
    }

    /// Keeps the frame's pixels, if it is one of those stored.
    pub fn store(&mut self, number: u32, frame: &Frame) {
        let Some(place) = self.record.place(number) else { return };
        if self.image.pixels.is_empty() {
            let size = image_size(&self.record).expect("the size was checked when it was planned");
            self.image = Frame::filled(size, [0, 0, 0, 255]);
        }
        self.image.paste(frame, [place.x, place.y]);
    }

    pub fn into_png(self) -> Vec<u8> {
        let (record, mut image) = (self.record.to_bytes(), self.image);
        image.pixels.iter_mut().rev().skip(SEAL).zip(as_pixels(&record)).for_each(|(pixel, bytes)| *pixel = bytes);
        let seal = seal(&image);
        image.pixels.iter_mut().rev().zip(as_pixels(&seal)).for_each(|(pixel, bytes)| *pixel = bytes);
        let mut file = png_bytes(&image, png::Compression::Balanced);
        file.truncate(file.len() - END_CHUNK.len());
        file.extend(ending(&file, &record));
        file
    }
}

fn image_size(record: &Record) -> Option<[u32; 2]> {
    let ([width, height], strip) = (record.grid_size()?, SEAL + record.byte_count().div_ceil(3));
    Some([width, height.checked_add((strip as u32).div_ceil(width))?])
}

fn decode(file: &[u8]) -> Option<Frame> {
    let (mut reader, mut bounds) = (ImageReader::with_format(Cursor::new(file), ImageFormat::Png), Limits::default());
    bounds.max_alloc = Some(limits::IMAGE_BYTES);
    reader.limits(bounds);
    Some(normalized(reader.decode().ok()?.into_rgba8()))
}

fn seal(image: &Frame) -> Vec<u8> {
    let sealed = image.pixels[..image.pixels.len() - SEAL].as_flattened();
    let checksum = XxHash3_64::oneshot_with_seed(image.width.into(), sealed);
    [&SIGNATURE[..], &[VERSION, 0, 0], &checksum.to_le_bytes(), &[0]].concat()
}

fn as_pixels(bytes: &[u8]) -> impl Iterator<Item = [u8; 4]> {
    bytes.chunks(3).map(|three| [0, 1, 2, 3].map(|c| if c == 3 { 255 } else { three.get(c).copied().unwrap_or(0) }))
}

/// The record's chunk and the last, for a file that starts with `before`.
fn ending(before: &[u8], record: &[u8]) -> Vec<u8> {
    let checksum = XxHash3_64::oneshot_with_seed(XxHash3_64::oneshot_with_seed(VERSION.into(), record), before);
    let (chunk, mut crc) = ([RECORD_CHUNK, &checksum.to_le_bytes()[..], record].concat(), flate2::Crc::new());
    crc.update(&chunk);
    let length = (chunk.len() - RECORD_CHUNK.len()) as u32;
    [&length.to_be_bytes(), &chunk[..], &crc.sum().to_be_bytes(), END_CHUNK].concat()
}

fn record_if_untouched(file: &[u8]) -> Option<Record> {
    let name = file.windows(RECORD_CHUNK.len()).rposition(|name| name == RECORD_CHUNK)?;
    let (before, actual) = file.split_at(name.checked_sub(4)?);
    let record = Record::parse(actual.iter().copied().skip(4 + RECORD_CHUNK.len() + size_of::<u64>()))?;
    (actual == ending(before, &record.to_bytes())).then_some(record)
}
