//! Decoding a particle file's images, within the limit on their pixels.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use image::RgbaImage;

use crate::import::Outcome;
use crate::limits;
use crate::picture::decode;

pub const ADVICE: &str = "give an image, or a built-in texture such as `circle`, with `ImportOptions::textures`";

/// The pixels that have been decoded or made so far.
#[derive(Default)]
pub struct Allowance(u64);

impl Allowance {
    /// Counts an image that is about to be made.
    pub fn reserve(&mut self, width: u32, height: u32) -> Outcome<()> {
        self.0 = self.0.saturating_add(u64::from(width) * u64::from(height));
        let fits = self.0 <= 2 * limits::TEXTURE_PIXELS && (1..=limits::TEXTURE_SIDE).contains(&width.max(height));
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
}

/// Undoes premultiplied alpha. An image that is brighter than its alpha is the source of one that the game
/// premultiplies when it packs or loads it, and stays as it is.
pub fn straighten(image: &mut RgbaImage) {
    const ROUNDING: u8 = 2;
    if image.pixels().all(|pixel| pixel.0.iter().all(|channel| channel.saturating_sub(ROUNDING) <= pixel[3])) {
        image.pixels_mut().for_each(|pixel| pixel.0 = decode::straightened(pixel.0));
    }
}
