//! Sixteen pixels at once, each in one lane.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x16};

use super::nearest::Rgb;
use crate::math::simd::LANES;

pub type Pixel = [u8; 4];
pub type Pixels<S> = i32x16<S>;

#[inline(always)]
pub fn load<S: Simd>(simd: S, pixels: &[Pixel; LANES]) -> Pixels<S> {
    Pixels::load_array(simd, bytemuck::cast(*pixels))
}

/// Those from `start` on. Where some of them would lie beyond `pixels`, they are transparent.
#[inline(always)]
pub fn load_from<S: Simd>(simd: S, pixels: &[Pixel], start: usize) -> Pixels<S> {
    #[cold]
    fn padded(pixels: &[Pixel]) -> [Pixel; LANES] {
        std::array::from_fn(|lane| pixels.get(lane).copied().unwrap_or_default())
    }
    let Some(rest) = pixels.get(start..) else { return Pixels::splat(simd, 0) };
    if let Some(whole) = rest.first_chunk() { load(simd, whole) } else { load(simd, &padded(rest)) }
}

#[inline(always)]
pub fn store<S: Simd>(pixels: Pixels<S>) -> [Pixel; LANES] {
    bytemuck::cast(pixels.to_array())
}

#[inline(always)]
pub fn channel<S: Simd>(pixels: Pixels<S>, channel: usize) -> i32x16<S> {
    (pixels >> (8 * channel as u32)) & 0xFF
}

/// Which of them have one of these `colors`.
#[inline(always)]
pub fn among<S: Simd>(pixels: Pixels<S>, colors: &[Rgb]) -> mask32x16<S> {
    let mut found = mask32x16::splat(pixels.simd, false);
    for &[r, g, b] in colors {
        found |= pixels.simd_eq(i32::from_le_bytes([r, g, b, 255]));
    }
    found
}
