//! One number for each pixel, padded so that a vector's neighbours on either side are one load away.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::planes;
use super::planes::{PlanePool, Planes};
use super::pyramid::extend_edges;
use crate::math::color::{brightness, solidity};
use crate::math::simd::{LANES, Lanes, channelwise, load, splat, vectorized};

/// A run of vectors.
pub type Line = [[f32; LANES]];

pub struct Field {
    planes: Planes,
    /// On each side. It repeats the row's end.
    padding: usize,
}

impl Field {
    /// One as large as `picture`, whose rows can be read up to `reach` pixels to the side. `fill` writes row `y`.
    pub fn new(picture: &Planes, reach: usize, pool: &mut PlanePool, fill: impl Fn(usize, &mut Line) + Sync) -> Self {
        let (width, padding) = (picture.stride, reach.next_multiple_of(LANES));
        let mut planes = pool.take(width + 2 * padding, picture.height, 1);
        planes.par_rows().for_each(|(y, row)| {
            fill(y, row[padding..][..width].as_chunks_mut().0);
            extend_edges(row, padding, width);
        });
        Self { planes, padding }
    }

    /// The alpha of `picture`, with light counted. A picture with one channel holds only that.
    pub fn alpha(picture: &Planes, reach: usize, pool: &mut PlanePool) -> Self {
        Self::new(picture, reach, pool, |y, line| match picture.row(y as isize) {
            row if picture.channels == 1 => line.as_flattened_mut().copy_from_slice(row),
            row => vectorized!(simd => for (nth, values) in line.iter_mut().enumerate() {
                *values = solidity(planes::colors(simd, row, nth * LANES)).to_array();
            }),
        })
    }

    pub fn brightness(picture: &Planes, reach: usize, pool: &mut PlanePool) -> Self {
        Self::new(picture, reach, pool, |y, line| {
            vectorized!(simd => for (nth, values) in line.iter_mut().enumerate() {
                *values = brightness(planes::colors(simd, picture.row(y as isize), nth * LANES)).to_array();
            })
        })
    }

    /// What lies `offset` from each pixel of row `y`.
    #[inline(always)]
    pub fn line(&self, y: usize, offset: [isize; 2]) -> &Line {
        let row = self.planes.row(y as isize + offset[1]);
        row[self.padding.wrapping_add_signed(offset[0])..][..row.len() - 2 * self.padding].as_chunks().0
    }

    #[inline(always)]
    pub fn neighbours(&self, y: usize) -> Neighbours<'_> {
        let around = channelwise!(side => self.line(y, [[-1, 0], [1, 0], [0, -1], [0, 1]][side]));
        Neighbours { own: self.line(y, [0, 0]), around }
    }

    /// For searching along `axis` from row `y`. `costs` are for each step, from the furthest back to the furthest on.
    #[inline(always)]
    pub fn search<'a>(&'a self, y: usize, axis: Axis, costs: &'a [f32]) -> Search<'a> {
        let (reach, Planes { stride, height, values, .. }) = (costs.len() / 2, &self.planes);
        let (pitch, back, on) = match axis {
            Axis::Across => (1, reach, reach),
            Axis::Down => (*stride, reach.min(y), reach.min(height - 1 - y)),
        };
        let first = y * stride + self.padding - back * pitch;
        Search { values: &values[first..], pitch, costs: &costs[reach - back..=reach + on] }
    }

    pub fn recycle(self, pool: &mut PlanePool) {
        pool.give(self.planes);
    }
}

/// A row, and what lies to its left, to its right, above it and below it.
pub struct Neighbours<'a> {
    own: &'a Line,
    around: [&'a Line; 4],
}

impl Neighbours<'_> {
    /// The values of the `nth` vector.
    #[inline(always)]
    pub fn own<S: Simd>(&self, simd: S, nth: usize) -> Lanes<S> {
        load(simd, &self.own[nth])
    }

    /// Those of its four neighbours.
    #[inline(always)]
    pub fn around<S: Simd>(&self, simd: S, nth: usize) -> [Lanes<S>; 4] {
        channelwise!(side => load(simd, &self.around[side][nth]))
    }
}

#[derive(Clone, Copy)]
pub enum Axis {
    Across,
    Down,
}

/// The values that lie within reach of one row's pixels, along one axis.
pub struct Search<'a> {
    values: &'a [f32],
    /// From one step's values to the next's.
    pitch: usize,
    costs: &'a [f32],
}

impl Search<'_> {
    /// The least of them for the `nth` vector, each with the cost of its steps.
    #[inline(always)]
    pub fn least<S: Simd>(&self, simd: S, nth: usize) -> Lanes<S> {
        let (mut least, mut start) = (splat(simd, f32::MAX), nth * LANES);
        for &cost in self.costs {
            least = least.min(Lanes::from_slice(simd, &self.values[start..start + LANES]) + cost);
            start += self.pitch;
        }
        least
    }
}
