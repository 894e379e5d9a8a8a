//! Reducing a frame to a few colours.

use fearless_simd::prelude::*;

use crate::math::bayer;
use crate::math::color::solidity;
use crate::math::simd::{Colors, Lanes, channelwise, lanewise, saturate, splat};
use crate::scene::Palette;

/// Of two mixes that are equally true, the one of more alike colours is less grainy.
const GRAIN_PENALTY: f32 = 0.02;

/// A palette at one instant.
pub struct Quantizer<'a> {
    colors: &'a [[f32; 4]],
    dither: f32,
}

impl<'a> Quantizer<'a> {
    pub fn new(palette: &'a Palette, seconds: f64) -> Self {
        Self { colors: &palette.colors, dither: palette.dither.at(seconds).clamp(0.0, 1.0) as f32 }
    }

    /// For the pixels from `x` in row `y`.
    #[inline(always)]
    pub fn reduce<S: Simd>(&self, colors: Colors<S>, x: usize, y: usize) -> Colors<S> {
        let (simd, alpha) = (colors[0].simd, solidity(colors));
        let pattern = lanewise!(simd, lane => f32::from(bayer(x + lane, y)) / 256.0 - 0.5);
        let (threshold, straighten) = (pattern * self.dither + 0.5, 1.0 / alpha.max(1e-9));
        let (wanted, shows) = (channelwise!(c => colors[c] * straighten), alpha.simd_ge(threshold));
        if !shows.any_true() {
            return [splat(simd, 0.0); 4];
        }

        let (mut nearest, mut least) = (wanted, splat(simd, f32::MAX));
        for color in self.colors {
            let miss = channelwise!(c => wanted[c] - color[c]);
            let is_nearer = dot(miss, miss).simd_lt(least);
            least = least.min(dot(miss, miss));
            nearest = channelwise!(c => is_nearer.select(splat(simd, color[c]), nearest[c]));
        }
        let chosen = if self.dither > 0.0 { self.dithered(wanted, nearest, threshold) } else { nearest };
        channelwise!(c => shows.select(if c == 3 { splat(simd, 1.0) } else { chosen[c] }, splat(simd, 0.0)))
    }

    /// Finds the colour that best mixes with the `nearest`, and takes it where its share reaches `threshold`.
    #[inline(always)]
    fn dithered<S: Simd>(&self, wanted: Colors<S>, nearest: Colors<S>, threshold: Lanes<S>) -> Colors<S> {
        let miss = channelwise!(c => wanted[c] - nearest[c]);
        let (mut chosen, mut least) = (nearest, splat(threshold.simd, f32::MAX));
        for color in self.colors {
            let way = channelwise!(c => color[c] - nearest[c]);
            let length = dot(way, way);
            let share = saturate(dot(miss, way) / length.max(1e-9));
            let error = dot(miss, miss) - length * share * (share - GRAIN_PENALTY);
            let is_better = error.simd_lt(least) & share.simd_gt(0.0);
            // The pattern must run the same way on both sides of the point where the two colours swap roles.
            let is_lighter = (way[0] + way[1] + way[2]).simd_gt(0.0);
            let switches = share.simd_gt(is_lighter.select(threshold, 1.0 - threshold));
            least = is_better.select(error, least);
            chosen = channelwise!(c => is_better.select(switches.select(splat(share.simd, color[c]), nearest[c]), chosen[c]));
        }
        chosen
    }
}

/// Over red, green and blue.
#[inline(always)]
fn dot<S: Simd>(a: Colors<S>, b: Colors<S>) -> Lanes<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
