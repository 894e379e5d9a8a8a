//! Letters, from the built-in pixel font or a font file.

mod font;

use glam::Vec2;

use super::paint::TextureLoader;
use crate::diagnostics::{At, Problem};
use crate::limits;
use crate::picture::{Bitmap, LETTER_SIZE, pixel_text};
use crate::style::Align;
use font::Font;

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

impl Letters {
    /// A font file is drawn at `resolution` texels per canvas unit.
    pub fn new(
        text: &At<String>,
        font: &Option<At<String>>,
        size: f32,
        align: Align,
        resolution: f32,
        antialias: bool,
        loader: &mut TextureLoader,
    ) -> Result<Self, Problem> {
        loader.count_pixels(0, text.span)?;
        let too_large =
            || text.span.problem(format!("this text passes the limit of {} pixels a side", limits::TEXTURE_SIDE));
        let missing =
            |letter: char, font: &str| text.span.problem(format!("{font} has no `{}`", letter.escape_debug()));
        let longest = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
        if longest * LETTER_SIZE.width as usize > limits::TEXTURE_SIDE as usize
            || text.lines().count() * LETTER_SIZE.height as usize > limits::TEXTURE_SIDE as usize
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
            let (bitmap, side) = (pixel_text(text, align), size / LETTER_SIZE.height as f32);
            let extent = bitmap.size() * side;
            return Ok(Letters { bitmap, origin: (extent * -0.5).round(), side, extent });
        };

        let bytes = loader.read_file(file)?;
        let font =
            Font::new(&bytes).ok_or_else(|| file.span.problem(format!("`{}` is not a TTF or OTF font", file.value)))?;
        let (outline, extent) =
            font.typeset(text, size, align.indent()).map_err(|letter| missing(letter, &format!("`{}`", file.value)))?;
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
