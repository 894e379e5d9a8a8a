//! One picture as a PNG file.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use png::{ColorType, Compression, Encoder};

use super::frame::Frame;
use super::rect::Rect;
use super::scanlines::{Scanlines, drop_alpha};
use crate::disk::write_file;
use crate::error::Result;

const IN_MEMORY: &str = "a frame has pixels, and memory takes any write";

fn is_opaque(frame: &Frame) -> bool {
    frame.pixels.chunks(1024).all(|pixels| pixels.iter().fold(255, |least, pixel| least & pixel[3]) == 255)
}

/// A file that is small and quick to read, for one that is read more often than written.
pub fn compact_png(frame: &Frame) -> Vec<u8> {
    let (mut bytes, opaque) = (Vec::new(), is_opaque(frame));
    let mut encoder = encoder(&mut bytes, frame.size(), opaque);
    encoder.set_compression(Compression::Balanced);
    encoder.set_filter(png::Filter::Up);
    let pixels = channels(frame, Rect::of_size(frame.size()), opaque);
    encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels)).expect(IN_MEMORY);
    bytes
}

/// The bytes of part of a frame, without alpha if it is `opaque`.
pub fn channels(frame: &Frame, rect: Rect, opaque: bool) -> Cow<'_, [u8]> {
    if !opaque {
        let is_whole = rect == Rect::of_size(frame.size());
        return if is_whole { frame.bytes().into() } else { frame.crop(rect).pixels.into_flattened().into() };
    }
    let mut pixels = vec![[0; 3]; rect.width as usize * rect.height as usize];
    frame.rows_in(rect).zip(pixels.chunks_mut(rect.width as usize)).for_each(|(row, opaque)| drop_alpha(row, opaque));
    pixels.into_flattened().into()
}

pub fn encoder<W: Write>(writer: W, [width, height]: [u32; 2], opaque: bool) -> Encoder<'static, W> {
    let mut encoder = Encoder::new(writer, width, height);
    encoder.set_color(if opaque { ColorType::Rgb } else { ColorType::Rgba });
    encoder
}

/// The compressed pixels of part of a frame.
pub fn image_data(frame: &Frame, rect: Rect, opaque: bool) -> Vec<u8> {
    let room = Vec::with_capacity(rect.width as usize * rect.height as usize / 2);
    let mut scanlines = Scanlines::new(room, rect.width, opaque).expect(IN_MEMORY);
    frame.rows_in(rect).try_for_each(|row| scanlines.push(row)).and_then(|()| scanlines.finish()).expect(IN_MEMORY)
}

impl Frame {
    /// The frame as a PNG file. A PNG cannot be empty, so an empty frame gives one transparent pixel.
    pub fn to_png(&self) -> Vec<u8> {
        if self.pixels.is_empty() {
            return Self::filled([1, 1], [0; 4]).to_png();
        }
        let (mut bytes, opaque) = (Vec::new(), is_opaque(self));
        let data = image_data(self, Rect::of_size(self.size()), opaque);
        let header = encoder(&mut bytes, self.size(), opaque).write_header();
        header.and_then(|mut writer| writer.write_chunk(png::chunk::IDAT, &data)).expect(IN_MEMORY);
        bytes
    }

    /// Writes a PNG file, which appears whole or not at all.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        write_file(path.as_ref(), &self.to_png())
    }
}
