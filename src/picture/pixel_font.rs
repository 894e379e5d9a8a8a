//! The built-in pixel font.

use std::convert::Infallible;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::FONT_6X10;
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{DrawTarget, Drawable, OriginDimensions, Pixel, Point, Size};
use embedded_graphics::text::{Baseline, Text};

use super::bitmap::Bitmap;
use crate::style::Align;

/// The room that a letter takes.
pub const LETTER_SIZE: Size = FONT_6X10.character_size;

/// `text` in the built-in font, one texel to a pixel. A letter that it lacks shows as `?`.
pub fn pixel_text(text: &str, align: Align) -> Bitmap {
    let width_of = |line: &str| line.chars().count() as u32 * LETTER_SIZE.width;
    let size = [
        text.lines().map(width_of).max().unwrap_or(0).max(1),
        (text.lines().count() as u32 * LETTER_SIZE.height).max(1),
    ];
    let mut bitmap = Bitmap::white(size, vec![0; (size[0] * size[1]) as usize]);
    for (row, line) in (0..).zip(text.lines()) {
        let corner =
            Point::new((f64::from(size[0] - width_of(line)) * align.indent()) as i32, row * LETTER_SIZE.height as i32);
        let Ok(_) = Text::with_baseline(line, corner, MonoTextStyle::new(&FONT_6X10, BinaryColor::On), Baseline::Top)
            .draw(&mut bitmap);
    }
    bitmap
}

impl OriginDimensions for Bitmap {
    fn size(&self) -> Size {
        Size::new(self.width, self.height)
    }
}

impl DrawTarget for Bitmap {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        for Pixel(point, _) in pixels {
            self.texels[point.y as usize * self.width as usize + point.x as usize] = [255; 4];
        }
        Ok(())
    }
}
