//! One picture as a PNG file.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use png::{ColorType, Compression, Encoder};

use super::frame::Frame;
use super::rect::Rect;
use crate::disk::write_file;
use crate::error::Result;

pub fn png_bytes(frame: &Frame, compression: Compression) -> Vec<u8> {
    let is_opaque =
        frame.pixels.chunks(1024).all(|pixels| pixels.iter().fold(255, |least, pixel| least & pixel[3]) == 255);
    rect_bytes(frame, Rect::of_size(frame.size()), is_opaque, compression)
}

/// The bytes of part of a frame, without alpha if it is `opaque`.
pub fn channels(frame: &Frame, rect: Rect, opaque: bool) -> Cow<'_, [u8]> {
    if !opaque {
        let is_whole = rect == Rect::of_size(frame.size());
        return if is_whole { frame.bytes().into() } else { frame.crop(rect).pixels.into_flattened().into() };
    }
    let mut pixels = Vec::with_capacity(rect.width as usize * rect.height as usize);
    frame.rows_in(rect).for_each(|row| pixels.extend(row.iter().map(|&[r, g, b, _]| [r, g, b])));
    pixels.into_flattened().into()
}

pub fn encoder<W: Write>(writer: W, [width, height]: [u32; 2], opaque: bool) -> Encoder<'static, W> {
    let mut encoder = Encoder::new(writer, width, height);
    encoder.set_color(if opaque { ColorType::Rgb } else { ColorType::Rgba });
    encoder
}

pub fn rect_bytes(frame: &Frame, rect: Rect, opaque: bool, compression: Compression) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = encoder(&mut bytes, [rect.width, rect.height], opaque);
    encoder.set_compression(compression);
    // Goldens are read more often than written, and this filter is quick to undo.
    if matches!(compression, Compression::Balanced) {
        encoder.set_filter(png::Filter::Up);
    }
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&channels(frame, rect, opaque)));
    written.expect("a frame has pixels, and memory takes any write");
    bytes
}

impl Frame {
    /// The frame as a PNG file. A PNG cannot be empty, so an empty frame gives one transparent pixel.
    pub fn to_png(&self) -> Vec<u8> {
        if self.pixels.is_empty() {
            return Self::filled([1, 1], [0; 4]).to_png();
        }
        png_bytes(self, png::Compression::Fast)
    }

    /// Writes a PNG file, which appears whole or not at all.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        write_file(path.as_ref(), &self.to_png())
    }
}
