//! Premultiplied light to 8-bit pixels.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use crate::math::simd::{Colors, LANES, Lanes, channelwise, rows_of, saturate, splat};
use crate::raster::Band;

/// How a frame's bytes hold alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    /// It is known to be 255 everywhere.
    Opaque,
    Straight,
    Premultiplied,
}

/// The least alpha that can carry a pixel's light.
#[inline(always)]
pub fn solidity<S: Simd>([r, g, b, a]: Colors<S>) -> Lanes<S> {
    r.max(g).max(b.max(a))
}

impl Alpha {
    /// Each lane holds the four bytes of a pixel.
    #[inline(always)]
    pub fn export<S: Simd>(self, colors: Colors<S>) -> Lanes<S> {
        let simd = colors[0].simd;
        let colors = match self {
            Self::Opaque => [colors[0], colors[1], colors[2], splat(simd, 1.0)],
            Self::Premultiplied => colors,
            Self::Straight => {
                let alpha = solidity(colors);
                let straighten = (alpha * 255.0).simd_ge(0.5).select(1.0 / alpha.max(1e-9), splat(simd, 0.0));
                channelwise!(c => if c == 3 { alpha } else { colors[c] * straighten })
            }
        };
        let [r, g, b, a] = channelwise!(c => (saturate(colors[c]) * 255.0 + 0.5).to_int::<i32x16<S>>());
        (r | (g << 8) | (b << 16) | (a << 24)).bitcast()
    }
}

/// Writes what [`Alpha::export`] made to the start of `pixels`, as far as they go.
#[inline(always)]
pub fn store<S: Simd>(exported: Lanes<S>, pixels: &mut [[u8; 4]]) {
    let bytes: [[u8; 4]; LANES] = bytemuck::cast(exported.bitcast::<i32x16<S>>().to_array().map(i32::to_le));
    match pixels.first_chunk_mut() {
        Some(whole) => *whole = bytes,
        None => store_part(bytes, pixels),
    }
}

/// Inlined, it would turn every store into a call to `memcpy`.
#[inline(never)]
fn store_part(bytes: [[u8; 4]; LANES], pixels: &mut [[u8; 4]]) {
    pixels.copy_from_slice(&bytes[..pixels.len()]);
}

/// Rows of a finished frame, for a picture that needs no post step.
pub struct ByteBand<'a> {
    pub pixels: &'a mut [[u8; 4]],
    pub width: usize,
    pub alpha: Alpha,
}

impl Band for ByteBand<'_> {
    #[inline(always)]
    fn put<S: Simd>(&mut self, x: usize, y: usize, blocks: [Colors<S>; 4]) {
        for (below, row) in rows_of(channelwise!(block => self.alpha.export(blocks[block]))).into_iter().enumerate() {
            let start = (y + below) * self.width;
            if let Some(pixels) = self.pixels.get_mut(start + x..start + self.width) {
                store(row, pixels);
            }
        }
    }
}
