//! A picture in floating point, with each row's channels side by side.

use std::ops::{Deref, DerefMut, Range};

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use rayon::prelude::*;

use crate::math::PixelBox;
use crate::math::color::{EMPTY, solidity};
use crate::math::simd::{Colors, LANES, Lanes, channelwise, lanewise, rows_of, splat, vectorized};
use crate::math::vectors::Vectors;
use crate::raster::{
    Band, Block, Blocks, RUN_SIZE, RunSink, Surface, SurfaceTile, TILE_HEIGHT, TILE_SIZE, TilePool, first_block, runs,
};
use crate::style::Flank;

#[derive(Default)]
pub struct Planes {
    pub width: usize,
    pub height: usize,
    pub channels: usize,
    /// The length of a line: one channel of one row, padded to whole vectors.
    pub stride: usize,
    pub values: Aligned,
}

/// Numbers whose vectors each lie within one line of the cache. One that straddles two takes twice as long to move.
#[derive(Default)]
pub struct Aligned(Vec<CacheLine>);

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([f32; LANES]);

impl Deref for Aligned {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

impl Planes {
    pub fn black(width: usize, height: usize, channels: usize) -> Self {
        PlanePool::default().take(width, height, channels)
    }

    /// An `area` of `surface`, whose edges lie on multiples of [`RUN_SIZE`]. One channel holds its alpha.
    pub fn of_surface(surface: &Surface, area: PixelBox, channels: usize, pool: &mut PlanePool) -> Self {
        let mut planes = pool.take(area.size().x as usize, area.size().y as usize, channels);
        let (values, stride) = (&mut planes.values[..], planes.stride);
        if channels == 1 {
            surface.read(area, &mut AlphaBand { values, stride });
        } else {
            surface.read(area, &mut PlanesBand { values, stride, weight: 1.0, fresh: true });
        }
        planes
    }

    /// The `part` of a tile that it holds, unless that is empty. It shows `area`. `part` lies on multiples of [`RUN_SIZE`].
    pub fn tile(&self, area: PixelBox, part: PixelBox, pool: &TilePool) -> Option<SurfaceTile> {
        let (mut blocks, corner, mut is_empty) = (pool.take(), part.aligned(TILE_SIZE).low, true);
        if part.size() != TILE_SIZE {
            blocks.fill(Block::default());
        }
        vectorized!(simd => for run in part.cells(RUN_SIZE) {
            let (from, first) = (run.low - area.low, first_block(run.low - corner));
            let rows = channelwise!(below => colors(simd, self.row(from.y as isize + below as isize), from.x as usize));
            let channels = channelwise!(c => rows_of(channelwise!(below => rows[below][c])));
            for (nth, block) in blocks[first..][..4].iter_mut().enumerate() {
                let colors = channelwise!(c => channels[c][nth]);
                is_empty &= solidity(colors).simd_le(EMPTY).all_true();
                block.store(colors);
            }
        });
        if is_empty {
            pool.give(blocks);
            return None;
        }
        Some(SurfaceTile { blocks, bounds: part })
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

    /// Each row with its number. A picture that fits the cache stays with one core.
    pub fn par_rows(&mut self) -> impl IndexedParallelIterator<Item = (usize, &mut [f32])> {
        const PIXELS_PER_TASK: usize = 1 << 16;
        let least = PIXELS_PER_TASK.div_ceil(self.stride);
        self.rows_mut().enumerate().with_min_len(least)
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
        let stride = width.next_multiple_of(LANES);
        let length = stride / LANES * channels * height;
        let fitting =
            self.0.iter().enumerate().filter(|(_, spare)| (length..=2 * length).contains(&spare.values.0.capacity()));
        // The last to be given back is the likeliest to be in the cache still.
        let best = fitting.rev().min_by_key(|(_, spare)| spare.values.0.len().abs_diff(length)).map(|(place, _)| place);
        let mut values = best.map_or_else(Aligned::default, |place| self.0.remove(place).values);
        values.0.resize(length, CacheLine::default());
        Planes { width, height, channels, stride, values }
    }

    pub fn give(&mut self, planes: Planes) {
        // Pictures that change their size would otherwise leave one of every size.
        const MOST_SPARES: usize = 48;
        if self.0.len() == MOST_SPARES {
            self.0.remove(0);
        }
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
    fn put(&mut self, columns: Range<usize>, blocks: &Blocks) {
        vectorized!(simd => for ([x, y], run) in runs(blocks, columns.len()) {
            self.put_run(columns.start + x, y, channelwise!(nth => run[nth].load(simd)));
        });
    }
}

impl RunSink for PlanesBand<'_> {
    #[inline(always)]
    fn put_run<S: Simd>(&mut self, x: usize, y: usize, blocks: [Colors<S>; 4]) {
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

struct AlphaBand<'a> {
    values: &'a mut [f32],
    stride: usize,
}

impl RunSink for AlphaBand<'_> {
    #[inline(always)]
    fn put_run<S: Simd>(&mut self, x: usize, y: usize, blocks: [Colors<S>; 4]) {
        for (below, alpha) in rows_of(channelwise!(block => solidity(blocks[block]))).into_iter().enumerate() {
            alpha.store_slice(&mut self.values[(y + below) * self.stride + x..][..LANES]);
        }
    }
}

/// The sixteen pixels from `x` of a row with four channels.
#[inline(always)]
pub fn colors<S: Simd>(simd: S, row: &[f32], x: usize) -> Colors<S> {
    channelwise!(c => Lanes::from_slice(simd, &row[c * (row.len() / 4) + x..][..LANES]))
}

/// Replaces them.
#[inline(always)]
pub fn store<S: Simd>(colors: Colors<S>, row: &mut [f32], x: usize) {
    let stride = row.len() / 4;
    channelwise!(c => colors[c].store_slice(&mut row[c * stride + x..][..LANES]));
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
                $crate::post::planes::store($new, $row, x);
            }
        })
    };
}
pub(super) use recolor;

/// Adds a `share` of a premultiplied `color` to pixels with this `alpha`: beneath them, or inside as their own colour.
#[inline(always)]
pub fn tinge<S: Simd>(colors: Colors<S>, alpha: Lanes<S>, color: [f32; 4], share: Lanes<S>, side: Flank) -> Colors<S> {
    if side == Flank::Outside {
        let room = (1.0 - alpha).max(0.0) * share;
        return channelwise!(c => colors[c] + room * color[c]);
    }
    channelwise!(c => colors[c] + (if c == 3 { colors[3] } else { alpha } * color[c] - colors[c] * color[3]) * share)
}
