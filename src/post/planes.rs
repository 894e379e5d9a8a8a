//! A picture in floating point, with each row's channels side by side.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use crate::math::simd::{Colors, LANES, Lanes, channelwise, lanewise, rows_of, splat};
use crate::math::vectors::Vectors;
use crate::raster::{Band, TILE_HEIGHT};

#[derive(Default)]
pub struct Planes {
    pub width: usize,
    pub height: usize,
    pub channels: usize,
    /// The length of a line: one channel of one row, padded to whole vectors.
    pub stride: usize,
    pub values: Vec<f32>,
}

impl Planes {
    pub fn new(width: usize, height: usize, channels: usize) -> Self {
        let stride = width.next_multiple_of(LANES);
        Self { width, height, channels, stride, values: vec![0.0; stride * channels * height] }
    }

    pub fn row_length(&self) -> usize {
        self.stride * self.channels
    }

    /// The nearest row to `y` that exists.
    #[inline(always)]
    pub fn row(&self, y: isize) -> &[f32] {
        &self.values[y.clamp(0, self.height as isize - 1) as usize * self.row_length()..][..self.row_length()]
    }

    pub fn rows_mut(&mut self) -> rayon::slice::ChunksMut<'_, f32> {
        let length = self.row_length();
        self.values.par_chunks_mut(length)
    }

    /// Bands for the rasteriser, which add `weight` times what is drawn to what is there, or to nothing if `fresh`.
    pub fn bands(&mut self, weight: f32, fresh: bool) -> impl IndexedParallelIterator<Item = impl Band> {
        let (stride, length) = (self.stride, self.row_length());
        self.values.par_chunks_mut(length * TILE_HEIGHT).map(move |values| PlanesBand { values, stride, weight, fresh })
    }
}

/// Planes that are done with. Fresh memory for each frame would cost as much as the blur itself.
#[derive(Default)]
pub struct PlanePool(Vec<Planes>);

impl PlanePool {
    /// Its values are left over from its last use.
    pub fn take(&mut self, width: usize, height: usize, channels: usize) -> Planes {
        let place =
            self.0.iter().position(|spare| (spare.width, spare.height, spare.channels) == (width, height, channels));
        place.map_or_else(|| Planes::new(width, height, channels), |place| self.0.swap_remove(place))
    }

    pub fn give(&mut self, planes: Planes) {
        self.0.push(planes);
    }
}

struct PlanesBand<'a> {
    values: &'a mut [f32],
    stride: usize,
    weight: f32,
    fresh: bool,
}

impl Band for PlanesBand<'_> {
    #[inline(always)]
    fn put<S: Simd>(&mut self, x: usize, y: usize, blocks: [Colors<S>; 4]) {
        let channels = channelwise!(c => rows_of(channelwise!(block => blocks[block][c] * self.weight)));
        for (channel, rows) in channels.into_iter().enumerate() {
            for (below, values) in rows.into_iter().enumerate() {
                let start = ((y + below) * 4 + channel) * self.stride + x;
                if let Some(target) = self.values.get_mut(start..start + LANES) {
                    if self.fresh { values } else { values + Lanes::from_slice(values.simd, target) }
                        .store_slice(target);
                }
            }
        }
    }
}

/// The sixteen pixels from `x` of a row with four channels.
#[inline(always)]
pub fn colors<S: Simd>(simd: S, row: &[f32], x: usize) -> Colors<S> {
    channelwise!(c => Lanes::from_slice(simd, &row[c * (row.len() / 4) + x..][..LANES]))
}

/// The centres of the sixteen pixels from `x` in row `y`.
#[inline(always)]
pub fn centres<S: Simd>(simd: S, x: usize, y: usize) -> Vectors<S> {
    Vectors { x: lanewise!(simd, lane => lane as f32 + 0.5) + x as f32, y: splat(simd, y as f32 + 0.5) }
}

/// Replaces the pixels of a row with four channels, sixteen at a time.
macro_rules! recolor {
    ($row:expr, ($x:pat, $colors:ident) => $new:expr) => {
        $crate::math::simd::vectorized!(simd => {
            let stride = $row.len() / 4;
            for x in (0..stride).step_by($crate::math::simd::LANES) {
                let ($x, $colors) = (x, $crate::post::planes::colors(simd, $row, x));
                for (channel, values) in $new.into_iter().enumerate() {
                    values.store_slice(&mut $row[channel * stride + x..][..$crate::math::simd::LANES]);
                }
            }
        })
    };
}
pub(super) use recolor;
