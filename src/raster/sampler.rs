//! Bilinear samples of a texture, in two passes: aim, and take.

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16, u32x4, u32x16};
use glam::Vec2;

use super::fragments::CHUNK;
use crate::draw::{Level, Texture, WINDOW};
use crate::math::simd::{Colors, LANES, Lanes, channelwise, saturate};
use crate::math::vectors::Vectors;

/// A texel is divided into `1 << BITS` parts each way. Two weights then fit in a lane, and one instruction mixes them.
const BITS: u32 = 7;
const PARTS: i32 = 1 << BITS;
/// Turns a sample into 0..1. Callers fold it into a factor that they need anyway.
pub const PER_SAMPLE: f32 = 1.0 / (255 * PARTS * PARTS) as f32;

#[derive(Clone, Copy)]
pub struct Sampler<'a> {
    level: &'a Level,
    /// From −1..1 to parts of texels: a factor, a shift that also rounds, and the last texel.
    scale: Vec2,
    shift: Vec2,
    last: Vec2,
    width: i32,
    /// How much faster than linearly one texel gives way to the next.
    sharpness: Option<Vec2>,
}

impl<'a> Sampler<'a> {
    /// For a texture that is drawn `size` pixels wide and high.
    #[inline(always)]
    pub fn new(texture: &'a Texture, size: Vec2, nearest: bool) -> Self {
        let level = texture.level(if nearest { texture.bitmap.size() } else { size });
        let sharpness =
            if nearest { Some(Vec2::splat(1e12)) } else { texture.crisp.then(|| (size / level.size).max(Vec2::ONE)) };
        let (scale, last) = (level.size * (PARTS / 2) as f32, (level.size - 1.0) * PARTS as f32);
        // The nearest texel to a point on a border is the later one.
        let rounding = if sharpness.is_none() { 0.5 } else { f32::from(nearest) * 0.1 };
        Self { level, scale, shift: last / 2.0 + rounding, last, width: level.size.x as i32, sharpness }
    }

    /// Coordinates on one axis, in parts of texels from the centre of the first.
    #[inline(always)]
    fn parts<S: Simd>(&self, coordinate: Lanes<S>, axis: usize) -> i32x16<S> {
        let parts = (coordinate * self.scale[axis] + self.shift[axis]).max(0.0).min(self.last[axis]);
        let Some(sharpness) = self.sharpness else { return parts.to_int() };
        let texels = parts * (1.0 / PARTS as f32);
        ((texels.floor() + saturate((texels - texels.floor() - 0.5) * sharpness[axis] + 0.5)) * PARTS as f32 + 0.5)
            .to_int()
    }
}

/// The samples of a chunk of fragments.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Samples {
    indices: [[i32; LANES]; CHUNK],
    /// For the upper two texels and the lower two.
    weights: [[[i16; 2 * LANES]; 2]; CHUNK],
}

impl Samples {
    /// `places` run from −1 to 1.
    #[inline(always)]
    pub fn aim<S: Simd>(&mut self, slot: usize, sampler: &Sampler, places: Vectors<S>) {
        let (x, y) = (sampler.parts(places.x, 0), sampler.parts(places.y, 1));
        let (right, below) = (x & (PARTS - 1), y & (PARTS - 1));
        let across: i16x32<S> = ((right << 16) - right + PARTS).bitcast();
        let lower = across * ((below << 16) | below).bitcast::<i16x32<S>>();
        self.weights[slot] = [((across << BITS) - lower).to_array(), lower.to_array()];
        self.indices[slot] =
            (((y >> BITS) * sampler.width + (x >> BITS)) << sampler.level.channels.trailing_zeros()).to_array();
    }

    /// Premultiplied, in units of [`PER_SAMPLE`].
    #[inline(always)]
    pub fn take<S: Simd>(&self, simd: S, slot: usize, sampler: &Sampler) -> Colors<S> {
        let Level { squares, channels, .. } = sampler.level;
        // Most pixels come from levels that fit a window, where the type of the index spares a check on each.
        match <&[u32; WINDOW]>::try_from(&squares[..]) {
            Ok(window) => self.gather(simd, slot, window, *channels, u16::MAX.into()),
            Err(_) => self.gather(simd, slot, squares, *channels, u32::MAX),
        }
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, slot: usize, squares: &[u32], channels: usize, mask: u32) -> Colors<S> {
        let ([upper, lower], indices) = (&self.weights[slot], &self.indices[slot]);
        let weights = [i16x32::load_array_ref(simd, upper), i16x32::load_array_ref(simd, lower)];
        if channels == 1 {
            let mut alphas = [0; LANES];
            for (alpha, &index) in alphas.iter_mut().zip(indices) {
                *alpha = squares[(index as u32 & mask) as usize];
            }
            return [weighed(u32x16::load_array(simd, alphas), weights); 4];
        }
        let quarters = channelwise!(quarter => {
            let starts = channelwise!(texel => (indices[4 * quarter + texel] as u32 & mask) as usize);
            let texels = channelwise!(texel => u32x4::from_slice(simd, &squares[starts[texel]..starts[texel] + 4]));
            texels[0].combine(texels[1]).combine(texels[2].combine(texels[3]))
        });
        let (first, second) = (quarters[0].deinterleave(quarters[1]), quarters[2].deinterleave(quarters[3]));
        let ((red, blue), (green, alpha)) = (first.0.deinterleave(second.0), first.1.deinterleave(second.1));
        channelwise!(c => weighed([red, green, blue, alpha][c], weights))
    }
}

/// Mixes the four bytes of each lane: a texel, the one below, the one to the right, and the one below that.
#[inline(always)]
fn weighed<S: Simd>(squares: u32x16<S>, [upper, lower]: [i16x32<S>; 2]) -> Lanes<S> {
    let (top, bottom): (i16x32<S>, i16x32<S>) =
        ((squares & 0x00FF_00FF).bitcast(), ((squares >> 8) & 0x00FF_00FF).bitcast());
    (top.pairwise_dot_product(upper) + bottom.pairwise_dot_product(lower)).to_float()
}
