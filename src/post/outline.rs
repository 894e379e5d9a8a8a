//! Outlines, from each pixel's distance to where alpha crosses a half.
//!
//! Crossings lie between neighbouring pixels, in rows and in columns. Each pixel finds the nearest in its own row and
//! column, and then the best of those that the rows and columns around it found.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::field::{Field, Line, Neighbours};
use super::planes;
use super::planes::{PlanePool, Planes, tinge};
use super::search::{Axis, Search};
use crate::math::color::EMPTY;
use crate::math::simd::{LANES, Lanes, channelwise, load, saturate, splat, vectorized};
use crate::style::Flank;

/// Stands for no crossing within reach.
const FAR: f32 = 1e4;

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

    /// What each number of steps within reach adds to a distance.
    fn costs(&self, cost: impl Fn(f32) -> f32) -> Vec<f32> {
        (0..=self.reach()).map(|steps| cost(steps as f32)).collect()
    }

    fn draw_smoothly(&self, picture: &mut Planes, alpha: &Field, pool: &mut PlanePool) {
        let (reach, steps, squares) = (self.reach(), self.costs(|steps| steps), self.costs(|steps| steps * steps));
        let [in_row, in_column] = [Axis::Across, Axis::Down].map(|axis| {
            let adjacent = Field::new(picture, reach, pool, |y, line| adjacent_crossings(alpha, y, axis, line));
            let search = Search::new(&adjacent, axis, &steps, pool);
            let squared = adjacent.another(pool, |y, line| {
                search.least(y, line);
                vectorized!(_ => line.as_flattened_mut().iter_mut().for_each(|distance| *distance *= *distance));
            });
            search.recycle(pool);
            adjacent.recycle(pool);
            squared
        });
        let down = Search::new(&in_row, Axis::Down, &squares, pool);
        let across = Search::new(&in_column, Axis::Across, &squares, pool);
        let vectors = picture.stride / LANES;
        picture.par_rows().for_each_init(|| [0; 2].map(|_| vec![[0.0; LANES]; vectors]), |[rows, columns], (y, row)| {
            down.least(y, rows);
            across.least(y, columns);
            let (in_row, in_column, near) = (in_row.line(y, [0, 0]), in_column.line(y, [0, 0]), alpha.neighbours(y));
            vectorized!(simd => for nth in 0..in_row.len() {
                let squared = load(simd, &rows[nth]).min(load(simd, &columns[nth]));
                if squared.simd_lt((self.width + 1.0) * (self.width + 1.0)).any_true() {
                    let distance = to_edge(squared, load(simd, &in_row[nth]), load(simd, &in_column[nth]));
                    let (colors, share) = (planes::colors(simd, row, nth * LANES), self.share(distance, &near, nth));
                    planes::store(tinge(colors, near.own(simd, nth), self.color, share, self.side), row, nth * LANES);
                }
            });
        });
        [down, across].into_iter().for_each(|search| search.recycle(pool));
        [in_row, in_column].into_iter().for_each(|field| field.recycle(pool));
    }

    /// How much of each pixel it covers, at this `distance` from the edge. They are the `nth` vector of `alphas`.
    #[inline(always)]
    fn share<S: Simd>(&self, distance: Lanes<S>, alphas: &Neighbours, nth: usize) -> Lanes<S> {
        let (alpha, outwards) = (alphas.own(distance.simd, nth), if self.side == Flank::Outside { 1.0 } else { -1.0 });
        let beyond = alpha.simd_lt(0.5).select(distance, -distance) * outwards;
        // It runs on a little way under the picture's own smoothed edge, so that no gap shows.
        let mut ring = saturate(self.width + 0.5 - beyond) * saturate((beyond + 1.0) * 2.5);
        if self.side == Flank::Inside {
            ring =
                ring.max(tip_share(alpha, alphas.around(distance.simd, nth)) * saturate(self.width + 1.0 - distance));
        }
        ring * (2.0 * self.width).min(1.0)
    }

    /// For pixel art: counts the steps from each pixel to one on the other side.
    fn draw_exactly(&self, picture: &mut Planes, alpha: &Field, pool: &mut PlanePool) {
        let (reach, is_outside) = (self.reach(), self.side == Flank::Outside);
        let costs = self.costs(|steps| if self.corners { 0.0 } else { steps });
        let others = Field::new(picture, reach, pool, |y, line| {
            for (distance, alpha) in line.as_flattened_mut().iter_mut().zip(alpha.line(y, [0, 0]).as_flattened()) {
                *distance = if (*alpha >= 0.5) == is_outside { 0.0 } else { FAR };
            }
        });
        let nearest = |field: &Field, axis, pool: &mut PlanePool| {
            let search = Search::new(field, axis, &costs, pool);
            let nearest = Field::new(picture, 0, pool, |y, line| search.least(y, line));
            search.recycle(pool);
            nearest
        };
        let in_row = nearest(&others, Axis::Across, pool);
        let steps = nearest(&in_row, Axis::Down, pool);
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
fn adjacent_crossings(alpha: &Field, y: usize, axis: Axis, line: &mut Line) {
    let (right, down) = if let Axis::Across = axis { (1, 0) } else { (0, 1) };
    let (before, own, after) = (alpha.line(y, [-right, -down]), alpha.line(y, [0, 0]), alpha.line(y, [right, down]));
    vectorized!(simd => for (((distance, before), own), after) in line.iter_mut().zip(before).zip(own).zip(after) {
        let (before, own, after) = (load(simd, before), load(simd, own), load(simd, after));
        let is_inside = own.simd_ge(0.5);
        let other = is_inside.select(before.min(after), before.max(after));
        let crosses = is_inside ^ other.simd_ge(0.5);
        *distance = crosses.select((own - 0.5).abs() / (own - other).abs().max(1e-12), splat(simd, FAR)).to_array();
    });
}

/// How surely a pixel is of a tip that is too thin to reach half alpha, and not of a soft rim: it has an empty neighbour.
#[inline(always)]
fn tip_share<S: Simd>(alpha: Lanes<S>, [left, right, up, down]: [Lanes<S>; 4]) -> Lanes<S> {
    let faintest = left.min(right).min(up.min(down));
    saturate(1.0 - 2.0 * faintest / alpha.max(EMPTY)) * saturate((0.5 - alpha) * 20.0)
}

/// The distance to the edge, from the squared ones to the nearest crossing, and to those in a pixel's own row and column.
/// Close to a slanting edge, the line between those two passes nearer than any crossing does.
#[inline(always)]
fn to_edge<S: Simd>(nearest: Lanes<S>, in_row: Lanes<S>, in_column: Lanes<S>) -> Lanes<S> {
    const CLOSE: f32 = 1.45 * 1.45;
    let to_line = in_row * in_column / (in_row + in_column).max(1e-12);
    in_row.max(in_column).simd_lt(CLOSE).select(to_line.min(nearest), nearest).sqrt()
}
