//! One number for each pixel, padded so that a vector's neighbours on either side are one load away.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::planes;
use super::planes::{PlanePool, Planes};
use super::pyramid::extend_edges;
use crate::math::color::{brightness, solidity};
use crate::math::simd::{LANES, Lanes, channelwise, load, vectorized};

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
        Self::padded([picture.stride, picture.height], reach.next_multiple_of(LANES), pool, fill)
    }

    /// One whose values have the same places.
    pub fn another(&self, pool: &mut PlanePool, fill: impl Fn(usize, &mut Line) + Sync) -> Self {
        Self::padded([self.row_length() - 2 * self.padding, self.height()], self.padding, pool, fill)
    }

    fn padded(
        [width, height]: [usize; 2],
        padding: usize,
        pool: &mut PlanePool,
        fill: impl Fn(usize, &mut Line) + Sync,
    ) -> Self {
        let mut planes = pool.take(width + 2 * padding, height, 1);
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

    #[inline(always)]
    pub fn height(&self) -> usize {
        self.planes.height
    }

    /// With the padding.
    #[inline(always)]
    pub fn row_length(&self) -> usize {
        self.planes.stride
    }

    /// Row by row.
    #[inline(always)]
    pub fn values(&self) -> &[f32] {
        &self.planes.values
    }

    /// Of a pixel among the values.
    #[inline(always)]
    pub fn place(&self, x: usize, y: usize) -> usize {
        y * self.row_length() + self.padding + x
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
