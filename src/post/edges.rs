//! The steps that turn soft values into hard edges: `ramp` and `threshold`.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::field::Field;
use super::planes;
use super::planes::{PlanePool, Planes};
use crate::math::color::EMPTY;
use crate::math::simd::{Colors, LANES, Lanes, channelwise, saturate, splat};
use crate::math::vectors::Vectors;
use crate::scene::ColorRamp;

/// How fast a value rises and falls from each pixel to its neighbours, squared.
///
/// The two are kept apart so that a cliff on one side does not make a level on the other seem near.
#[derive(Clone, Copy)]
struct Slopes<S: Simd> {
    rise: Lanes<S>,
    fall: Lanes<S>,
}

impl<S: Simd> Slopes<S> {
    /// From the `changes` to the left, right, upper and lower neighbours.
    #[inline(always)]
    fn new([left, right, up, down]: [Lanes<S>; 4]) -> Self {
        let rise = Vectors { x: left.max(right).max(0.0), y: up.max(down).max(0.0) };
        let fall = Vectors { x: left.min(right).min(0.0), y: up.min(down).min(0.0) };
        Self { rise: rise.dot(rise), fall: fall.dot(fall) }
    }

    /// The share of each pixel that reaches a level, where its centre lies `above` that. The edge is at least
    /// `softness` wide in values.
    #[inline(always)]
    fn reached(&self, above: Lanes<S>, softness: f32) -> Lanes<S> {
        let (is_above, simd) = (above.simd_ge(0.0), above.simd);
        let width = is_above.select(self.fall, self.rise).max(softness * softness);
        let whole = is_above.select(splat(simd, 1.0), splat(simd, 0.0));
        let is_near = (above * above * 4.0).simd_lt(width);
        if is_near.any_true() { is_near.select(above / width.sqrt().max(1e-12) + 0.5, whole) } else { whole }
    }
}

/// In pixel art, no edge is smoothed.
#[inline(always)]
fn slopes<S: Simd>(values: Lanes<S>, around: [Lanes<S>; 4], aliased: bool) -> Slopes<S> {
    Slopes::new(if aliased { [splat(values.simd, 0.0); 4] } else { channelwise!(side => around[side] - values) })
}

pub fn threshold(picture: &mut Planes, level: f32, softness: f32, aliased: bool, pool: &mut PlanePool) {
    let alpha = Field::alpha(picture, 1, pool);
    picture.par_rows().for_each(|(y, row)| {
        let near = alpha.neighbours(y);
        planes::recolor!(row, (x, colors) => {
            let (simd, alpha) = (colors[0].simd, near.own(colors[0].simd, x / LANES));
            // Rounding must not keep a full pixel from reaching a level of 1.
            let reached = slopes(alpha, near.around(simd, x / LANES), aliased).reached(alpha - (level - EMPTY), softness);
            let cover = alpha.simd_gt(EMPTY).select(reached, splat(simd, 0.0));
            let straighten = cover / alpha.max(EMPTY);
            [colors[0] * straighten, colors[1] * straighten, colors[2] * straighten, cover]
        });
    });
    alpha.recycle(pool);
}

impl ColorRamp {
    /// Its colours at `values`, with each jump smoothed over a pixel.
    #[inline(always)]
    fn smoothed<S: Simd>(&self, values: Lanes<S>, slopes: Slopes<S>) -> Colors<S> {
        let (mut colors, simd) = (self.colors.at_lanes(values), values.simd);
        for (level, by) in &self.jumps {
            let taken = values.simd_ge(*level).select(splat(simd, 1.0), splat(simd, 0.0));
            let change = slopes.reached(values - *level, 0.0) - taken;
            colors = channelwise!(c => colors[c] + change * by[c]);
        }
        channelwise!(c => saturate(colors[c]))
    }
}

/// `picture` may hold alpha alone, and then gains its colours.
pub fn ramp_by_alpha(picture: &mut Planes, ramp: &ColorRamp, aliased: bool, pool: &mut PlanePool) {
    let alpha = Field::alpha(picture, 1, pool);
    if picture.channels == 1 {
        let colored = pool.take(picture.width, picture.height, 4);
        pool.give(std::mem::replace(picture, colored));
    }
    let at_zero = ramp.colors.at(0.0);
    picture.par_rows().for_each(|(y, row)| {
        let near = alpha.neighbours(y);
        planes::recolor!(row, (x, colors) => {
            let (simd, alpha) = (colors[0].simd, near.own(colors[0].simd, x / LANES).min(1.0));
            let (shows, zero) = (alpha.simd_gt(EMPTY), splat(simd, 0.0));
            if shows.any_true() {
                let slopes = slopes(alpha, near.around(simd, x / LANES), aliased);
                let mut colors = ramp.smoothed(alpha, slopes);
                if at_zero[3] > 0.0 {
                    // The step from emptiness to the ramp's first colour is an edge too.
                    let bare = 1.0 - (alpha / slopes.rise.max(slopes.fall).sqrt().max(EMPTY)).min(1.0);
                    colors = channelwise!(c => (colors[c] - bare * at_zero[c]).max(0.0));
                }
                channelwise!(c => shows.select(colors[c], zero))
            } else {
                [zero; 4]
            }
        });
    });
    alpha.recycle(pool);
}

pub fn ramp_by_brightness(picture: &mut Planes, ramp: &ColorRamp, aliased: bool, pool: &mut PlanePool) {
    let (alpha, brightness) = (Field::alpha(picture, 1, pool), Field::brightness(picture, 1, pool));
    picture.par_rows().for_each(|(y, row)| {
        let (alphas, near) = (alpha.neighbours(y), brightness.neighbours(y));
        planes::recolor!(row, (x, colors) => {
            let (simd, nth) = (colors[0].simd, x / LANES);
            let (alpha, value) = (alphas.own(simd, nth), saturate(near.own(simd, nth)));
            // An empty neighbour has no brightness. Taken for black, it would leave a dark fringe.
            let (presences, around, per_alpha) = (alphas.around(simd, nth), near.around(simd, nth), 1.0 / alpha.max(EMPTY));
            let around = channelwise!(side => value + (around[side] - value) * (presences[side] * per_alpha).min(1.0));
            let new = ramp.smoothed(value, slopes(value, around, aliased));
            [new[0] * alpha, new[1] * alpha, new[2] * alpha, new[3] * colors[3]]
        });
    });
    alpha.recycle(pool);
    brightness.recycle(pool);
}
