//! Outlines, from each pixel's distance to where alpha crosses a half.
//!
//! Crossings lie between neighbouring pixels, in rows and in columns. Each pixel finds the nearest in its own row and
//! column, and then the best of those that the rows and columns around it found. The cost grows with the width, and
//! not with its square.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::field::{Field, Line};
use super::planes;
use super::planes::{PlanePool, Planes, tinge};
use crate::math::simd::{LANES, Lanes, channelwise, load, saturate, splat, vectorized};
use crate::style::Flank;

/// Stands for no crossing within reach.
const FAR: f32 = 1e4;
const ACROSS: [isize; 2] = [1, 0];
const DOWN: [isize; 2] = [0, 1];

#[derive(Clone, Copy)]
pub struct Outline {
    /// In pixels.
    pub width: f32,
    pub color: [f32; 4],
    pub side: Flank,
    pub corners: bool,
}

impl Outline {
    /// How many pixels away a crossing can still matter.
    pub fn reach(&self) -> usize {
        (self.width + 0.5) as usize
    }

    pub fn draw(&self, picture: &mut Planes, aliased: bool, pool: &mut PlanePool) {
        let alpha = Field::alpha(picture, 1, pool);
        if aliased {
            self.draw_exactly(picture, &alpha, pool)
        } else {
            self.draw_smoothly(picture, &alpha, pool)
        }
        alpha.recycle(pool);
    }

    fn draw_smoothly(&self, picture: &mut Planes, alpha: &Field, pool: &mut PlanePool) {
        let reach = self.reach();
        let [in_row, in_column] = [ACROSS, DOWN].map(|axis| {
            let adjacent = Field::new(picture, reach, pool, |y, line| adjacent_crossings(alpha, y, axis, line));
            let squared = Field::new(picture, reach, pool, |y, line| {
                line.fill([FAR; LANES]);
                lower_to_nearest(line, &adjacent, y, axis, reach, |steps| steps);
                vectorized!(_ => line.as_flattened_mut().iter_mut().for_each(|distance| *distance *= *distance));
            });
            adjacent.recycle(pool);
            squared
        });
        let (vectors, outwards) = (picture.stride / LANES, if self.side == Flank::Outside { 1.0 } else { -1.0 });
        picture.par_rows().for_each_init(
            || vec![[0.0; LANES]; vectors],
            |squared, (y, row)| {
                squared.fill([FAR; LANES]);
                lower_to_nearest(squared, &in_row, y, DOWN, reach, |steps| steps * steps);
                lower_to_nearest(squared, &in_column, y, ACROSS, reach, |steps| steps * steps);
                let [alpha, in_row, in_column] = [alpha, &in_row, &in_column].map(|field| field.line(y, [0, 0]));
                planes::recolor!(row, (x, colors) => {
                    let (simd, nth) = (colors[0].simd, x / LANES);
                    let (squared, alpha) = (load(simd, &squared[nth]), load(simd, &alpha[nth]));
                    if squared.simd_lt((self.width + 1.0) * (self.width + 1.0)).any_true() {
                        let distance = to_edge(squared, load(simd, &in_row[nth]), load(simd, &in_column[nth]));
                        let beyond = alpha.simd_lt(0.5).select(distance, -distance) * outwards;
                        // It runs on a little way under the picture's own smoothed edge, so that no gap shows.
                        let ring = saturate(self.width + 0.5 - beyond) * saturate((beyond + 1.0) * 2.5);
                        tinge(colors, alpha, self.color, ring * (2.0 * self.width).min(1.0), self.side)
                    } else {
                        colors
                    }
                });
            },
        );
        in_row.recycle(pool);
        in_column.recycle(pool);
    }

    /// For pixel art: counts the steps from each pixel to one on the other side.
    fn draw_exactly(&self, picture: &mut Planes, alpha: &Field, pool: &mut PlanePool) {
        let (reach, is_outside) = (self.reach(), self.side == Flank::Outside);
        let cost = |steps: f32| if self.corners { 0.0 } else { steps };
        let others = Field::new(picture, reach, pool, |y, line| {
            for (distance, alpha) in line.as_flattened_mut().iter_mut().zip(alpha.line(y, [0, 0]).as_flattened()) {
                *distance = if (*alpha >= 0.5) == is_outside { 0.0 } else { FAR };
            }
        });
        let nearest = |field: &Field, axis, pool: &mut PlanePool| {
            Field::new(picture, 0, pool, |y, line| {
                line.fill([FAR; LANES]);
                lower_to_nearest(line, field, y, axis, reach, cost);
            })
        };
        let in_row = nearest(&others, ACROSS, pool);
        let steps = nearest(&in_row, DOWN, pool);
        picture.par_rows().for_each(|(y, row)| {
            let (steps, others) = (steps.line(y, [0, 0]), others.line(y, [0, 0]));
            planes::recolor!(row, (x, colors) => {
                let simd = colors[0].simd;
                let is_near = load(simd, &steps[x / LANES]).simd_le(reach as f32);
                let is_outline = is_near & load(simd, &others[x / LANES]).simd_gt(0.0);
                channelwise!(c => is_outline.select(colors[c] * (1.0 - self.color[3]) + self.color[c], colors[c]))
            });
        });
        [others, in_row, steps].into_iter().for_each(|field| field.recycle(pool));
    }
}

/// How far along `axis` each pixel of row `y` is from a crossing between it and a neighbour.
fn adjacent_crossings(alpha: &Field, y: usize, axis: [isize; 2], line: &mut Line) {
    let [before, own, after] = [-1, 0, 1].map(|steps| alpha.line(y, axis.map(|along| along * steps)));
    vectorized!(simd => for (((distance, before), own), after) in line.iter_mut().zip(before).zip(own).zip(after) {
        let (before, own, after) = (load(simd, before), load(simd, own), load(simd, after));
        let is_inside = own.simd_ge(0.5);
        let other = is_inside.select(before.min(after), before.max(after));
        let crosses = is_inside ^ other.simd_ge(0.5);
        *distance = [FAR; LANES];
        if crosses.any_true() {
            *distance = crosses.select((own - 0.5).abs() / (own - other).abs().max(1e-12), splat(simd, FAR)).to_array();
        }
    });
}

/// Lowers `line` to the least of `field` within `reach` steps along `axis` from row `y`, each with the `cost` of its steps.
fn lower_to_nearest(
    line: &mut Line,
    field: &Field,
    y: usize,
    axis: [isize; 2],
    reach: usize,
    cost: impl Fn(f32) -> f32,
) {
    vectorized!(simd => for steps in 0..=reach as isize {
        let [before, after] = [-steps, steps].map(|steps| field.line(y, axis.map(|along| along * steps)));
        let cost = cost(steps as f32);
        for ((least, before), after) in line.iter_mut().zip(before).zip(after) {
            *least = load(simd, least).min(load(simd, before).min(load(simd, after)) + cost).to_array();
        }
    });
}

/// The distance to the edge, from the squared ones to the nearest crossing, and to those in a pixel's own row and column.
/// Close to a slanting edge, the line between those two passes nearer than any crossing does.
#[inline(always)]
fn to_edge<S: Simd>(nearest: Lanes<S>, in_row: Lanes<S>, in_column: Lanes<S>) -> Lanes<S> {
    const CLOSE: f32 = 1.45 * 1.45;
    let to_line = in_row * in_column / (in_row + in_column).max(1e-12);
    in_row.max(in_column).simd_lt(CLOSE).select(to_line.min(nearest), nearest).sqrt()
}
