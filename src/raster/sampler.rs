//! Bilinear samples of a texture.

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16, u32x16};
use glam::Vec2;

use crate::draw::{Level, Texture};
use crate::math::simd::{Colors, LANES, Lanes, channelwise, saturate, splat};

/// The weight of a whole texel. Two weights fit in a lane, so one instruction mixes two neighbours.
const WHOLE: i32 = 1 << 14;

pub struct Sampler<'a> {
    level: &'a Level,
    /// How much faster than linearly one texel gives way to the next.
    sharpness: Option<Vec2>,
    nearest: bool,
}

impl<'a> Sampler<'a> {
    /// For a texture that is drawn `size` pixels wide and high.
    #[inline(always)]
    pub fn new(texture: &'a Texture, size: Vec2, nearest: bool) -> Self {
        let level = texture.level(if nearest { texture.bitmap.size() } else { size });
        Self { level, sharpness: texture.crisp.then(|| (size / level.size).max(Vec2::ONE)), nearest }
    }

    /// The premultiplied colours at `x` and `y`, which run from −1 to 1.
    #[inline(always)]
    pub fn at<S: Simd>(&self, x: Lanes<S>, y: Lanes<S>) -> Colors<S> {
        let (simd, Level { size, colors, alphas }) = (x.simd, self.level);
        let ((column, mut across), (row, mut down)) = (split(x, size.x), split(y, size.y));
        if self.nearest {
            (across, down) = ((across + 0.501).floor(), (down + 0.501).floor());
        } else if let Some(sharpness) = self.sharpness {
            (across, down) = (saturate((across - 0.5) * sharpness.x + 0.5), saturate((down - 0.5) * sharpness.y + 0.5));
        }
        let right: i32x16<S> = (across * WHOLE as f32).to_int();
        let weights = ((right << 16) | (i32x16::splat(simd, WHOLE) - right)).bitcast();
        let indices = (row * size.x as i32 + column).to_array();

        if let Some(last) = alphas.len().checked_sub(1) {
            let mut squares = [0; LANES];
            for (square, index) in squares.iter_mut().zip(indices) {
                *square = alphas[last.min(index as u32 as usize)];
            }
            return [mix(u32x16::load_array(simd, squares), weights, down); 4];
        }
        let mut texels = [[0; 4]; LANES];
        for (texel, index) in texels.iter_mut().zip(indices) {
            *texel = colors[index as u32 as usize];
        }
        let quarters = channelwise!(quarter => u32x16::from_slice(simd, texels[4 * quarter..][..4].as_flattened()));
        let (first, second) = (quarters[0].deinterleave(quarters[1]), quarters[2].deinterleave(quarters[3]));
        let ((red, blue), (green, alpha)) = (first.0.deinterleave(second.0), first.1.deinterleave(second.1));
        channelwise!(c => mix([red, green, blue, alpha][c], weights, down))
    }
}

/// The texel at or before a coordinate, and the share of the way to the next.
#[inline(always)]
fn split<S: Simd>(coordinate: Lanes<S>, texels: f32) -> (i32x16<S>, Lanes<S>) {
    let place =
        (coordinate * (texels / 2.0) + (texels / 2.0 - 0.5)).max_precise(splat(coordinate.simd, 0.0)).min(texels - 1.0);
    let whole = place.floor();
    (whole.to_int(), place - whole)
}

/// Mixes the four bytes of each lane: a texel, the one below, the one to the right, and the one below that.
#[inline(always)]
fn mix<S: Simd>(squares: u32x16<S>, weights: i16x32<S>, down: Lanes<S>) -> Lanes<S> {
    let top: Lanes<S> = (squares & 0x00FF_00FF).bitcast::<i16x32<S>>().pairwise_dot_product(weights).to_float();
    let bottom: Lanes<S> =
        ((squares >> 8) & 0x00FF_00FF).bitcast::<i16x32<S>>().pairwise_dot_product(weights).to_float();
    (top + (bottom - top) * down) * (1.0 / (255 * WHOLE) as f32)
}
