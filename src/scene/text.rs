//! Letters, from the built-in pixel font or a font file.

use std::convert::Infallible;

use embedded_graphics::mono_font::{MonoTextStyle, iso_8859_1::FONT_6X10};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{DrawTarget, Drawable, OriginDimensions, Pixel, Point, Size};
use embedded_graphics::text::{Baseline, Text};
use glam::Vec2;

use super::font::Font;
use super::{Bitmap, Resolver};
use crate::limits;
use crate::preset::figure::Align;
use crate::preset::{At, Problem};

const CELL: Size = FONT_6X10.character_size;

/// White letters about the centre of their lines.
pub struct Letters {
    pub bitmap: Bitmap,
    /// Where the bitmap's top left corner lies.
    pub origin: Vec2,
    /// The width of a texel.
    pub side: f32,
    /// The width of the longest line and the height of all.
    pub extent: Vec2,
}

impl Align {
    /// How much of the room left over goes before a line.
    fn share(self) -> f64 {
        f64::from(self as u8) / 2.0
    }
}

impl Resolver<'_> {
    /// A font file is drawn at `resolution` texels per canvas unit.
    pub(super) fn letters(
        &mut self,
        text: &At<String>,
        font: &Option<At<String>>,
        size: f32,
        align: Align,
        resolution: f32,
        antialias: bool,
    ) -> Result<Letters, Problem> {
        self.count_pixels(0, text.span)?;
        let too_large =
            || text.span.problem(format!("this text passes the limit of {} pixels a side", limits::TEXTURE_SIDE));
        let missing =
            |letter: char, font: &str| text.span.problem(format!("{font} has no `{}`", letter.escape_debug()));
        let longest = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
        if longest * CELL.width as usize > limits::TEXTURE_SIDE as usize
            || text.lines().count() * CELL.height as usize > limits::TEXTURE_SIDE as usize
        {
            return Err(too_large());
        }
        let Some(file) = font else {
            if let Some(letter) =
                text.lines().flat_map(str::chars).find(|letter| !matches!(letter, ' '..='~' | '\u{a0}'..='\u{ff}'))
            {
                return Err(
                    missing(letter, "the built-in font").help("it covers Latin-1; name a TTF or OTF file with `font`")
                );
            }
            let (bitmap, side) = (pixel_text(text, align), size / CELL.height as f32);
            let extent = bitmap.size() * side;
            return Ok(Letters { bitmap, origin: (extent * -0.5).round(), side, extent });
        };

        let bytes = self.document.read_file(file)?;
        let font =
            Font::new(&bytes).ok_or_else(|| file.span.problem(format!("`{}` is not a TTF or OTF font", file.value)))?;
        let (outline, extent) =
            font.typeset(text, size, align.share()).map_err(|letter| missing(letter, &format!("`{}`", file.value)))?;
        let [low, high] = outline.bounds().unwrap_or_default();
        let (low, high) = ((low * resolution).floor(), (high * resolution).ceil());
        let texels = (high - low).to_array().map(|side| (side as u32).max(1));
        if texels[0].max(texels[1]) > limits::TEXTURE_SIDE {
            return Err(too_large());
        }
        let origin = low / resolution;
        Ok(Letters {
            bitmap: Bitmap::white(texels, outline.coverage(origin, resolution, texels, antialias)),
            origin,
            side: 1.0 / resolution,
            extent,
        })
    }
}

/// `text` in the built-in font, one texel to a pixel. A letter that it lacks shows as `?`.
pub fn pixel_text(text: &str, align: Align) -> Bitmap {
    let width_of = |line: &str| line.chars().count() as u32 * CELL.width;
    let size =
        [text.lines().map(width_of).max().unwrap_or(0).max(1), (text.lines().count() as u32 * CELL.height).max(1)];
    let mut bitmap = Bitmap::white(size, vec![0; (size[0] * size[1]) as usize]);
    for (row, line) in (0..).zip(text.lines()) {
        let corner = Point::new((f64::from(size[0] - width_of(line)) * align.share()) as i32, row * CELL.height as i32);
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
